// After a fork while a worker generates a kernel's code, the child makes that launch itself, and then its own.
#include "host.h"

int main(void) {
    open_device(CL_DEVICE_TYPE_CPU);
    static char source[1 << 20];
    char *at = source + sprintf(source, "kernel void k(global uint *o) { uint x = o[get_global_id(0)];");
    for (int i = 0; i < 8000; i++) at += sprintf(at, "x = x * %du + o[x & 63];", 2 * i + 3);
    strcpy(at, "o[get_global_id(0)] = x; }");
    cl_kernel k = make_kernel(source);
    cl_mem o = make_buffer(256);
    size_t size = 64;
    MUST(clSetKernelArg(k, 0, sizeof o, &o));
    MUST(clEnqueueNDRangeKernel(queue, k, 1, NULL, &size, NULL, 0, NULL, NULL));
    usleep(10000);
    if (!fork()) {
        alarm(30);
        cl_event own;
        MUST(clEnqueueNDRangeKernel(queue, k, 1, NULL, &size, NULL, 0, NULL, &own));
        MUST(clFinish(queue));
        _exit(status_of(own) != CL_COMPLETE);
    }
    clFinish(queue);
    int status;
    wait(&status);
    printf("expected: the child's own launch ends\ngot: %s\n", WIFSIGNALED(status) ? "it hung" : "it ended");
    return status != 0;
}
