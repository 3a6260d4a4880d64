// A product fuses with the sum around it, unless a pragma or a statement's end comes between.
// global: 1
// expect: 0 1 0
#include "check.h"

kernel void test(global int *result) {
    float x = 1 + 0x1p-12f + ZERO, rounded = 1 + 0x1p-11f, sum = -rounded, square = x * x;
    sum += x * x;
    CHECK(x * x - rounded == 0x1p-24f && rounded - x * x == -0x1p-24f && sum == 0x1p-24f && square - rounded == 0);
    {
#pragma OPENCL FP_CONTRACT OFF
        CHECK(x * x - rounded == 0);
    }
    CHECK(-rounded + x * x == 0x1p-24f);
    DONE;
}
