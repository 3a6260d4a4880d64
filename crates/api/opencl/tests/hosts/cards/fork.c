// In the child of a `fork`, a command that was on a card fails, and so does a new one. The CPU works.
#include "cards.h"

int main(void) {
    open_cards();
    cl_mem buffer = make_buffer(4);
    cl_event slow;
    stand_in.holds_slow = 1;
    MUST(run(gpu, "slow", buffer, 1, NULL, &slow));
    AWAIT(stand_in.launches == 1);
    if (!fork()) {
        alarm(20);
        EXPECT(status_of(slow), CL_OUT_OF_RESOURCES);
        EXPECT(clFinish(gpu), CL_OUT_OF_RESOURCES);
        MUST(run(gpu, "next", make_buffer(4), 1, NULL, NULL));
        EXPECT(clFinish(gpu), CL_OUT_OF_RESOURCES);
        EXPECT_MESSAGE("child of a `fork`");
        cl_mem own = make_buffer(4);
        MUST(run(cpu, "seven", own, 1, NULL, NULL));
        EXPECT(read_word(cpu, own, 0), 7);
        _exit(0);
    }
    stand_in.holds_slow = 0;
    EXPECT(read_word(gpu, buffer, 0), 1);
    int status;
    wait(&status);
    EXPECT(status, 0);
}
