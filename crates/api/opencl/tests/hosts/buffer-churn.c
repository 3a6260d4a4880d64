// A buffer that is made, filled and released in each step takes few page faults, and still starts as zeros.
#include "host.h"

#include <sys/resource.h>

enum { SIZE = 1 << 20, STEPS = 20 };

static long faults(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_minflt;
}

static void step(int number) {
    static char zeros[SIZE], bytes[SIZE];
    size_t size = SIZE - number % 3 * 5000;
    cl_mem buffer = make_buffer(size);
    MUST(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, bytes, 0, NULL, NULL));
    EXPECT(memcmp(bytes, zeros, size), 0);
    memset(bytes, 0x5e, size);
    MUST(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, size, bytes, 0, NULL, NULL));
    MUST(clFinish(queue));
    MUST(clReleaseMemObject(buffer));
}

int main(void) {
    open_device(CL_DEVICE_TYPE_CPU);
    for (int number = 0; number < 3; number++) step(number);
    long before = faults();
    for (int number = 0; number < STEPS; number++) step(number);
    // Fresh pages would take 256 in each step, or twice that.
    EXPECT((faults() - before) / STEPS < 64, 1);
    open_device(CL_DEVICE_TYPE_CPU);
    step(0);
}
