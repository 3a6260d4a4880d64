// The host's rounding and flush modes change no result, folded or computed.
#include "host.h"

#include <fenv.h>
#include <xmmintrin.h>

static void run(unsigned *out) {
    cl_kernel k =
        make_kernel("kernel void k(global float *o, int n) { o[0] = 1.0f / 3.0f; o[1] = FLT_MIN / 4; o[2] = 1e-40f;"
                    " o[3] = 0.1f; o[4] = (float)n; o[5] = exp(o[7] + 1.0f); o[6] = (float)(16777217); }");
    cl_mem o = make_buffer(32);
    int n = 16777217;
    size_t one = 1;
    MUST(clSetKernelArg(k, 0, sizeof o, &o));
    MUST(clSetKernelArg(k, 1, 4, &n));
    MUST(clEnqueueNDRangeKernel(queue, k, 1, NULL, &one, NULL, 0, NULL, NULL));
    MUST(clEnqueueReadBuffer(queue, o, CL_TRUE, 0, 28, out, 0, NULL, NULL));
}

int main(int argc, char **argv) {
    const char *names[] = {"1.0f/3.0f", "FLT_MIN/4", "1e-40f", "0.1f", "(float)n", "exp(1)", "(float)16777217"};
    const unsigned want[] = {0x3eaaaaab, 0x00200000, 0x000116c2, 0x3dcccccd, 0x4b800000, 0x402df854, 0x4b800000};
    const char *modes[] = {"default", "FTZ and DAZ, as after loading a -ffast-math library", "FE_DOWNWARD",
                           "FE_UPWARD"};
    int bad = 0;
    for (int mode = 0; mode < 4; mode++) {
        fflush(stdout);
        if (!fork()) {
            if (mode == 1) _mm_setcsr(_mm_getcsr() | 0x8040);
            if (mode > 1) fesetround(mode == 2 ? FE_DOWNWARD : FE_UPWARD);
            open_device(CL_DEVICE_TYPE_CPU);
            unsigned got[7];
            run(got);
            for (int i = 0; i < 7; i++)
                if (got[i] != want[i])
                    printf("%s: %s expected %08x, got %08x\n", modes[mode], names[i], want[i], got[i]), bad = 1;
            _exit(bad & 1);
        }
        int status;
        wait(&status);
        bad |= status != 0 ? 2 : 0;
    }
    return bad != 0;
}
