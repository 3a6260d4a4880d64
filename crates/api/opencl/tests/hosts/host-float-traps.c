// A host that traps floating-point exceptions does not die inside the driver.
#include "host.h"

#include <fenv.h>

int main(void) {
    const char *sources[] = {
        "kernel void k(global float *o) { o[get_global_id(0)] += 1; }",
        "kernel void k(global float *o) { o[get_global_id(0)] = exp(o[0]) + sin(o[1]) + pow(o[2], o[3]) + log(o[4]); }",
        "kernel void k(global float *o) { o[get_global_id(0)] = INFINITY; }",
        "kernel void k(global float *o) { o[get_global_id(0)] = 1.0f / 0.0f; }",
        "kernel void k(global float *o) { o[get_global_id(0)] = o[0] < 0 ? NAN : tgamma(o[1]); }"};
    int bad = 0;
    for (int i = 0; i < 5; i++) {
        fflush(stdout);
        if (!fork()) {
            feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
            open_device(CL_DEVICE_TYPE_CPU);
            cl_kernel k = make_kernel(sources[i]);
            size_t size = 1 << 16;
            cl_mem o = make_buffer(4 * size);
            MUST(clSetKernelArg(k, 0, sizeof o, &o));
            for (int n = 0; n < 200; n++) MUST(clEnqueueNDRangeKernel(queue, k, 1, NULL, &size, NULL, 0, NULL, NULL));
            _exit(clFinish(queue) != 0);
        }
        int status;
        wait(&status);
        printf("%s\n  expected: exit 0; got: %s %d\n", sources[i], WIFSIGNALED(status) ? "signal" : "exit",
               WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status));
        bad |= status != 0;
    }
    return bad;
}
