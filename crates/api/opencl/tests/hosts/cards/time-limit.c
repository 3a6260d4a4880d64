// A card cannot stop a kernel, but the command ends on time and says so. The card works again when the kernel has
// ended.
#include "cards.h"

int main(void) {
    setenv("ABREAST_TIMEOUT", "0.05", 1);
    open_cards();
    cl_mem buffer = make_buffer(4);
    stand_in.holds_slow = 1;
    MUST(run(gpu, "slow", buffer, 1, NULL, NULL));
    EXPECT(clFinish(gpu), CL_OUT_OF_RESOURCES);
    EXPECT_MESSAGE("cannot stop a kernel");
    MUST(run(gpu, "next", buffer, 1, NULL, NULL));
    EXPECT(clFinish(gpu), CL_OUT_OF_RESOURCES);
    EXPECT_MESSAGE("still running");
    stand_in.holds_slow = 0;
    int word;
    AWAIT(clEnqueueReadBuffer(gpu, buffer, CL_TRUE, 0, 4, &word, 0, NULL, NULL) == CL_SUCCESS);
    EXPECT(word, 1);
}
