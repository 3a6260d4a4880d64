// A card that is too old is named, and does not hide the one after it.
#include "cards.h"

int main(void) {
    stand_in.cards = 2;
    stand_in.capability[0] = 6;
    EXPECT(count_cards(), 1);
    EXPECT_MESSAGE("`cuda:0`, stand-in, has compute capability 6.0");
    open_cards();
    cl_mem buffer = make_buffer(4);
    MUST(run(gpu, "seven", buffer, 1, NULL, NULL));
    EXPECT(read_word(gpu, buffer, 0), 7);
}
