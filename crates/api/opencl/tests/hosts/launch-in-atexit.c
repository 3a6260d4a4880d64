// A kernel that is launched from an `atexit` handler, or a C++ static's destructor, runs.
#include "host.h"

static cl_kernel k;
static cl_mem o;
static size_t one = 1;

static void last(void) {
    int got = -1;
    cl_int a = clEnqueueNDRangeKernel(queue, k, 1, NULL, &one, NULL, 0, NULL, NULL), b = clFinish(queue);
    cl_int c = clEnqueueReadBuffer(queue, o, CL_TRUE, 0, 4, &got, 0, NULL, NULL);
    printf("expected: 11\ngot: %d (enqueue %d, finish %d, read %d)\n", got, a, b, c);
    _exit(got != 11);
}

int main(void) {
    open_device(CL_DEVICE_TYPE_CPU);
    k = make_kernel("kernel void k(global int *o) { o[0]++; }");
    o = make_buffer(4);
    int zero = 0;
    MUST(clEnqueueWriteBuffer(queue, o, CL_TRUE, 0, 4, &zero, 0, NULL, NULL));
    MUST(clSetKernelArg(k, 0, sizeof o, &o));
    for (int i = 0; i < 10; i++) {
        MUST(clEnqueueNDRangeKernel(queue, k, 1, NULL, &one, NULL, 0, NULL, NULL));
        clFinish(queue);
    }
    atexit(last);
}
