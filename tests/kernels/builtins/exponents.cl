// Taking exponents apart and putting them back is exact, and rounds a subnormal result once.
// global: 1
// expect: 0 1
#include "check.h"

kernel void test(global int *result) {
    CHECK(ilogb(F(0x1p-149f)) == -149 && ilogb(D(0x1p-1074)) == -1074 && ilogb(F(-FLT_MAX)) == 127);
    CHECK(ilogb(F(0)) == FP_ILOGB0 && ilogb(D(NAN)) == FP_ILOGBNAN && ilogb(F(-INFINITY)) == INT_MAX);
    ONE(logb, -0.0, -INFINITY); ONE(logb, -INFINITY, INFINITY); ONE(logb, NAN, NAN); ONE(logb, 0x1.8p-140, -140);
    int e;
    SAME(frexp(F(-0x1.8p-140f), &e), -0.75); CHECK(e == -139);
    SAME(frexp(D(DBL_MAX), &e), 1 - 0x1p-53); CHECK(e == 1024);
    SAME(frexp(F(-0.0f), &e), -0.0); CHECK(e == 0);
    SAME(frexp(D(INFINITY), &e), INFINITY); CHECK(e == 0);
    SAME(ldexp(F(0x1p-149f), I(276)), 0x1p127); SAME(ldexp(F(0x1p127f), I(-276)), 0x1p-149);
    SAME(ldexp(F(1), I(-150)), 0); SAME(ldexp(F(0x1.000002p0f), I(-150)), 0x1p-149); SAME(ldexp(F(3), I(-150)), 0x1p-148);
    SAME(ldexp(D(0x1p-1074), I(2097)), 0x1p1023); SAME(ldexp(D(0x1.7ffffffffffffp0), I(-1074)), 0x1p-1074);
    WITH_INT(ldexp, -1, INT_MAX, -INFINITY); WITH_INT(ldexp, -1, INT_MIN, -0.0); WITH_INT(ldexp, 0, INT_MAX, 0);
    for (int n = I(-149); n < 128; n++) CHECK(log2(ldexp(1.0f, n)) == n && exp2((float)n) == ldexp(1.0f, n));
    for (int n = I(-1074); n < 1024; n++) CHECK(log2(ldexp(1.0, n)) == n && exp2((double)n) == ldexp(1.0, n));
    result[1] = 1;
}
