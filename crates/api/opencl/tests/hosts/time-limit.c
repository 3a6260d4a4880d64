// Under `ABREAST_TIMEOUT`, a kernel that never ends fails, and its queue goes on.
#include "host.h"

int main(void) {
    setenv("ABREAST_TIMEOUT", "0.2", 1);
    open_device(CL_DEVICE_TYPE_CPU);
    cl_mem buffer = make_buffer(8);
    MUST(launch(queue, kernel_on(buffer, "kernel void k(volatile global int *a) { a[1] = 7; while (!a[0]) {} }"), 1,
                NULL, NULL));
    EXPECT(clFinish(queue), CL_OUT_OF_RESOURCES);
    EXPECT(read_word(queue, buffer, 1), 7);
}
