// Kernels run under systemd's MemoryDenyWriteExecute (PR_SET_MDWE, Linux 6.3).
#include "host.h"

#include <sys/prctl.h>

int main(void) {
    if (prctl(65, 1, 0, 0, 0)) return puts("this kernel has no PR_SET_MDWE"), 77;
    open_device(CL_DEVICE_TYPE_CPU);
    cl_kernel k = make_kernel("kernel void k(global int *o) { o[0] = 7; }");
    cl_mem o = make_buffer(4);
    int got;
    size_t one = 1;
    MUST(clSetKernelArg(k, 0, sizeof o, &o));
    cl_int a = clEnqueueNDRangeKernel(queue, k, 1, NULL, &one, NULL, 0, NULL, NULL), b = clFinish(queue);
    cl_int c = clEnqueueReadBuffer(queue, o, CL_TRUE, 0, 4, &got, 0, NULL, NULL);
    printf("expected: 7\ngot: %d (enqueue %d, finish %d, read %d)\n", got, a, b, c);
    return got != 7 || a || b || c;
}
