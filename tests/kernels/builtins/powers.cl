// Powers and roots at the special values of C99 Annex F and OpenCL, and where the result is a whole number.
// global: 1
// expect: 0 1
#include "check.h"

kernel void test(global int *result) {
    TWO(pow, NAN, 0, 1); TWO(pow, 1, NAN, 1); TWO(pow, -1, INFINITY, 1); TWO(pow, -8, 0.5, NAN); TWO(pow, -2, 3, -8);
    TWO(pow, -0.0, -3, -INFINITY); TWO(pow, -0.0, -2, INFINITY); TWO(pow, -0.0, 3, -0.0); TWO(pow, -0.0, 0.5, 0);
    TWO(pow, 0.5, -INFINITY, INFINITY); TWO(pow, -2, -INFINITY, 0); TWO(pow, -INFINITY, -1, -0.0);
    TWO(pow, -INFINITY, 0.5, INFINITY); TWO(pow, 0, NAN, NAN); TWO(pow, -1, 0x1p100, 1); TWO(pow, 2, -149, 0x1p-149);
    TWO(powr, -1, 2, NAN); TWO(powr, 0, 0, NAN); TWO(powr, INFINITY, 0, NAN); TWO(powr, 1, INFINITY, NAN);
    TWO(powr, -0.0, -1, INFINITY); TWO(powr, -0.0, 1, 0); TWO(powr, 1, NAN, NAN); TWO(powr, 5, 0, 1);
    WITH_INT(pown, NAN, 0, 1); WITH_INT(pown, -0.0, -1, -INFINITY); WITH_INT(pown, -1, INT_MAX, -1);
    WITH_INT(rootn, -27, 3, -3); WITH_INT(rootn, -4, 2, NAN); WITH_INT(rootn, 4, 0, NAN); WITH_INT(rootn, -0.0, -2, INFINITY);
    ONE(rsqrt, -0.0, -INFINITY); ONE(rsqrt, INFINITY, 0); ONE(rsqrt, -1, NAN); ONE(cbrt, -0.0, -0.0);
    TWO(hypot, NAN, -INFINITY, INFINITY); TWO(hypot, 0x3p-149, 0x4p-149, 0x5p-149); TWO(hypot, 0x3p125, 0x4p125, 0x5p125);
    for (int n = I(-255); n < 256; n++) CHECK(cbrt((float)(n * n * n)) == n && pow((float)n, F(3)) == n * n * n);
    for (double n = D(1); n < 208000; n += 101) CHECK(cbrt(n * n * n) == n);
    for (int n = I(0), power = 1; n < 9; n++, power *= 10) {
        CHECK(log10((float)power) == n && log10((double)power) == n && pown(10.0, n) == power);
        CHECK(exp10((float)n) == power && exp10((double)n) == power);
    }
    result[1] = 1;
}
