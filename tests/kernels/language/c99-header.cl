// The names of C99's math.h that OpenCL C lacks.
// global: 1
// expect: 0 1 0
#include "check.h"

#include <abreast/c99.h>

kernel void test(global int *result) {
    float x = 2.5f + ZERO;
    CHECK(scalbn(x, 2) == 10 && scalbln((double)x, 1L << 40) == INFINITY && scalblnf(x, -(1L << 40)) == 0);
    CHECK(lrint(x) == 2 && lround(x) == 3 && llround(-x) == -3 && llrint(x + 1.0) == 4 && nearbyintf(x) == 2);
    CHECK(fpclassify(x) == FP_NORMAL && fpclassify(x * 0) == FP_ZERO && fpclassify(x * 0x1p-140f) == FP_SUBNORMAL);
    CHECK(fpclassify(x / 0) == FP_INFINITE && fpclassify(x * nanf("")) == FP_NAN && fpclassify(x * 0x1p-140) == FP_NORMAL);
    CHECK(sqrtf(4) == 2 && sizeof(sqrtf(4.0)) == 4 && fmaxf(x, 3) == 3 && fmaf(x, 2, 1) == 6);
    DONE;
}
