// A kernel in a new context reads nothing that another context's kernel left in local or private memory.
#include "host.h"

static int run(const char *source) {
    open_device(CL_DEVICE_TYPE_CPU);
    cl_kernel k = make_kernel(source);
    cl_mem o = make_buffer(4 * 4096);
    size_t size = 64;
    static unsigned got[4096];
    MUST(clSetKernelArg(k, 0, sizeof o, &o));
    MUST(clEnqueueNDRangeKernel(queue, k, 1, NULL, &size, &size, 0, NULL, NULL));
    MUST(clEnqueueReadBuffer(queue, o, CL_TRUE, 0, sizeof got, got, 0, NULL, NULL));
    clReleaseMemObject(o);
    clReleaseKernel(k);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    int seen = 0;
    for (int i = 0; i < 4096; i++) seen += got[i] == 0x5ec2e7;
    return seen;
}

int main(void) {
    int local = 0, private = 0;
    for (int turn = 0; turn < 8; turn++) {
        run("kernel void k(global uint *o) { local uint t[4096]; for (int i = get_local_id(0); i < 4096; i += 64) t[i] "
            "= 0x5ec2e7;"
            " barrier(CLK_LOCAL_MEM_FENCE); o[0] = t[o[1]] == 1; }");
        int a = run("kernel void k(global uint *o) { local uint t[4096]; if (o[0] == 1) t[o[1]] = 1; "
                    "barrier(CLK_LOCAL_MEM_FENCE);"
                    " for (int i = get_local_id(0); i < 4096; i += 64) o[i] = t[i]; }");
        run("kernel void k(global uint *o) { uint t[512]; for (int i = 0; i < 512; i++) t[i ^ o[2]] = 0x5ec2e7; o[0] = "
            "t[o[1]] == 1; }");
        int b = run("kernel void k(global uint *o) { uint t[512]; int g = get_global_id(0); t[o[g] & 511] = 0;"
                    " for (int i = 0; i < 64; i++) o[64 * i + g] = t[8 * i + 1]; }");
        if (a > local) local = a;
        if (b > private) private = b;
    }
    printf("expected: 0 words of the other context's data\ngot: %d of 4096 from local memory, %d of 4096 from private "
           "memory\n",
           local, private);
    return local || private;
}
