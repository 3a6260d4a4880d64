// A card that is lost fails its commands and hangs none. Its context goes with its last user, and then the card
// works again.
#include "cards.h"

static void close_cards(cl_mem buffer) {
    MUST(clReleaseContext(context));
    MUST(clReleaseProgram(program));
    MUST(clReleaseCommandQueue(cpu));
    MUST(clReleaseCommandQueue(gpu));
    EXPECT(stand_in.open_contexts, 1);
    MUST(clReleaseMemObject(buffer));
    AWAIT(stand_in.open_contexts == 0);
    EXPECT(stand_in.live_blocks, 0);
    EXPECT(stand_in.live_objects, 0);
}

int main(void) {
    open_cards();
    cl_mem buffer = make_buffer(4);
    cl_event behind;
    MUST(run(gpu, "crash", buffer, 1, NULL, NULL));
    MUST(run(gpu, "next", buffer, 1, NULL, &behind));
    EXPECT(clFinish(gpu), CL_OUT_OF_RESOURCES);
    EXPECT(status_of(behind), CL_OUT_OF_RESOURCES);
    EXPECT_MESSAGE("the device is lost");
    MUST(clReleaseEvent(behind));
    close_cards(buffer);

    open_cards();
    buffer = make_buffer(4);
    MUST(run(gpu, "seven", buffer, 1, NULL, NULL));
    EXPECT(read_word(gpu, buffer, 0), 7);
    close_cards(buffer);
}
