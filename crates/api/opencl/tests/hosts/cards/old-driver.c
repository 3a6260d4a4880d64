// A driver that is too old gives no card, and the reason.
#include "cards.h"

int main(void) {
    stand_in.version = 11020;
    EXPECT(count_cards(), 0);
    EXPECT_MESSAGE("CUDA 11.2; update it");
}
