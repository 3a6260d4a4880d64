// The names that <abreast/c99.h> adds keep C's rules for ties, subnormals and huge exponents.
// global: 1
// expect: 0 1
#include <abreast/c99.h>
#include "check.h"

kernel void test(global int *result) {
    CHECK(lrint(F(2.5f)) == 2 && lround(F(2.5f)) == 3 && llround(D(-0x1p40 - 0.5)) == -(1L << 40) - 1);
    ONE(nearbyint, -0.5, -0.0);
    SAME(scalbnf(F(3), I(-150)), 0x1p-148); SAME(scalbln(D(1), L(1L << 32)), INFINITY);
    CHECK(fpclassify(F(0x1p-140f)) == FP_SUBNORMAL && fpclassify(D(0x1p-140)) == FP_NORMAL);
    CHECK(fpclassify(F(-0.0f)) == FP_ZERO && fpclassify(D(NAN)) == FP_NAN && fpclassify(F(INFINITY)) == FP_INFINITE);
    CHECK(sizeof(powf(2.0, 3)) == 4 && powf(D(2), 3) == 8);
    result[1] = 1;
}
