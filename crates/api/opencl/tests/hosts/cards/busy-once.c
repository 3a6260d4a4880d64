// A card that another process holds can be used once it is free.
#include "cards.h"

int main(void) {
    open_context();
    stand_in.is_busy = 1;
    EXPECT(clCreateCommandQueueWithProperties(context, devices[1], NULL, &err), NULL);
    EXPECT(err, CL_OUT_OF_RESOURCES);
    EXPECT_MESSAGE("could not open the device");
    stand_in.is_busy = 0;
    device = devices[1];
    cl_mem buffer = make_buffer(4);
    gpu = make_queue(0);
    MUST(run(gpu, "seven", buffer, 1, NULL, NULL));
    EXPECT(read_word(gpu, buffer, 0), 7);
}
