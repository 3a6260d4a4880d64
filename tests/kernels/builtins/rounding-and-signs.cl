// Roundings, signs and neighbours are exact at zeros, ties, subnormals and the ends of the range.
// global: 1
// expect: 0 1
#include "check.h"

kernel void test(global int *result) {
    ONE(round, 0.5, 1); ONE(round, -2.5, -3); ONE(round, -0.25, -0.0); ONE(round, 8388609, 8388609);
    SAME(round(F(0x1.fffffep-2f)), 0); SAME(round(D(0x1.fffffffffffffp-2)), 0); SAME(round(F(FLT_MAX)), FLT_MAX);
    ONE(rint, 2.5, 2); ONE(rint, -0.5, -0.0); ONE(trunc, -0.75, -0.0); ONE(ceil, -0.5, -0.0); ONE(floor, -0.0, -0.0);
    TWO(copysign, 0, -1, -0.0); TWO(copysign, -INFINITY, 0, INFINITY); CHECK(signbit(copysign(F(NAN), F(-0.0f))));
    TWO(fmax, NAN, -1, -1); TWO(fmin, 1, NAN, 1); TWO(fmax, -0.0, 0, 0); TWO(fmin, 0, -0.0, -0.0);
    TWO(maxmag, -3, 2, -3); TWO(maxmag, -2, 2, 2); TWO(minmag, 2, -2, -2); TWO(minmag, NAN, 5, 5);
    TWO(fdim, 1, 2, 0); TWO(fdim, INFINITY, INFINITY, 0); TWO(fdim, NAN, 1, NAN); TWO(fdim, 3, 1, 2);
    ONE(sign, -0.0, -0.0); ONE(sign, NAN, 0); ONE(sign, -1e-40, -1);
    SAME(nextafter(F(0), F(-1)), -0x1p-149); SAME(nextafter(F(-0x1p-149f), F(1)), -0.0);
    SAME(nextafter(F(FLT_MAX), F(INFINITY)), INFINITY); SAME(nextafter(D(-INFINITY), D(0)), -DBL_MAX);
    SAME(nextafter(D(1), D(0)), 1 - 0x1p-53); TWO(nextafter, 0, -0.0, -0.0); TWO(nextafter, 1, NAN, NAN);
    CHECK(as_uint(nan((uint)I(5))) == 0x7fc00005); CHECK(isnan(nan((ulong)L(0))));
    float whole;
    SAME(fract(F(-0x1p-30f), &whole), 0x1.fffffep-1f); SAME(whole, -1);
    SAME(fract(F(-INFINITY), &whole), -0.0); SAME(whole, -INFINITY);
    SAME(fract(F(-0.0f), &whole), -0.0); SAME(fract(F(NAN), &whole), NAN);
    SAME(modf(F(-3), &whole), -0.0); SAME(whole, -3);
    SAME(modf(F(INFINITY), &whole), 0); SAME(modf(F(-0.5f), &whole), -0.5); SAME(whole, -0.0);
    result[1] = 1;
}
