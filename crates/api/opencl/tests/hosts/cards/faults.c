// A fault on the card reaches its own event, those that wait for it, and the next blocking call. The others succeed.
#include "cards.h"

int main(void) {
    open_cards();
    cl_command_queue second = make_queue(0);
    cl_mem buffer = make_buffer(4);
    cl_event before, stray, behind, follower;
    stand_in.holds_slow = 1;
    MUST(run(gpu, "slow", buffer, 1, NULL, &before));
    MUST(run(gpu, "stray", buffer, 1, NULL, &stray));
    MUST(run(gpu, "next", buffer, 1, NULL, &behind));
    MUST(run(second, "seven", make_buffer(4), 1, &stray, &follower));
    AWAIT(stand_in.launches == 4);
    stand_in.holds_slow = 0;
    EXPECT(clFinish(second), CL_OUT_OF_RESOURCES);
    EXPECT_MESSAGE("the kernel `stray` wrote outside the 4 bytes of `o`");
    MUST(clWaitForEvents(1, &before));
    int word;
    EXPECT(clEnqueueReadBuffer(gpu, buffer, CL_TRUE, 0, 4, &word, 0, NULL, NULL),
           CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    EXPECT(read_word(gpu, buffer, 0), 4);
    EXPECT(status_of(stray), CL_OUT_OF_RESOURCES);
    EXPECT(status_of(behind), CL_COMPLETE);
    EXPECT(status_of(follower), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}
