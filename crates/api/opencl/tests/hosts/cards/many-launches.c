// A long run of launches needs no wait, and few marks. A buffer that is made again takes a pooled block, and reads
// as zeros.
#include "cards.h"

enum { LAUNCHES = 2000 };

int main(void) {
    open_cards();
    cl_mem buffer = make_buffer(4);
    cl_uint expected = 0;
    cl_event event;
    stand_in.holds_slow = 1;
    for (int i = 0; i < LAUNCHES; i++, expected = 3 * expected + 1) MUST(run(gpu, "slow", buffer, 1, NULL, &event));
    AWAIT(stand_in.launches == LAUNCHES);
    stand_in.holds_slow = 0;
    EXPECT((cl_uint)read_word(gpu, buffer, 0), expected);
    EXPECT(stand_in.marks < LAUNCHES / 2, 1);

    int allocations = stand_in.allocations;
    for (int round = 0; round < 10; round++) {
        cl_mem temporary = make_buffer(100000 + round);
        MUST(run(gpu, "slow", temporary, 1, NULL, NULL));
        EXPECT(read_word(gpu, temporary, 0), 1);
        MUST(clReleaseMemObject(temporary));
    }
    EXPECT(stand_in.allocations, allocations + 1);
}
