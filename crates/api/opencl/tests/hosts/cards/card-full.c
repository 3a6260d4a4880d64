// A launch on a full card fails the next `clFinish`, once. Memory that is pooled, or that only commands in flight
// still hold, does not count as used.
#include "cards.h"

int main(void) {
    open_cards();
    cl_mem buffer = make_buffer(1 << 20);
    stand_in.room = 1 << 16;
    MUST(run(gpu, "seven", buffer, 1, NULL, NULL));
    EXPECT(clFinish(gpu), CL_OUT_OF_RESOURCES);
    EXPECT_MESSAGE("out of memory");
    MUST(clFinish(gpu));

    stand_in.room = 4 << 20;
    MUST(run(gpu, "seven", buffer, 1, NULL, NULL));
    EXPECT(read_word(gpu, buffer, 0), 7);
    for (int round = 0; round < 20; round++) {
        cl_mem temporary = make_buffer((1 << 20) + round * 80000);
        MUST(run(gpu, "seven", temporary, 1, NULL, NULL));
        MUST(clReleaseMemObject(temporary));
    }
    MUST(clFinish(gpu));
}
