// A small launch starts early on a card that can do that, and not on an older one.
#include "cards.h"

int main(void) {
    stand_in.cards = 2;
    stand_in.capability[1] = 8;
    open_cards();
    cl_mem buffer = make_buffer(4);
    MUST(run(gpu, "next", buffer, 1, NULL, NULL));
    EXPECT(read_word(gpu, buffer, 0), 1);
    EXPECT(stand_in.early_starts, 1);

    device = devices[2];
    cl_command_queue older = make_queue(0);
    MUST(run(older, "next", buffer, 1, NULL, NULL));
    EXPECT(read_word(older, buffer, 0), 4);
    EXPECT(stand_in.early_starts, 1);
}
