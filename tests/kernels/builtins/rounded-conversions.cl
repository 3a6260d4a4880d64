// Conversions to float, double and half round in the direction asked, up to the ends of each range.
// global: 1
// expect: 0 1
#include "check.h"

kernel void test(global int *result) {
    SAME(convert_float_rtz(I(INT_MAX)), 0x1.fffffep30); SAME(convert_float_rtp(I(INT_MAX)), 0x1p31);
    SAME(convert_float_rtn(I(-16777217)), -16777218); SAME(convert_float_rtp(I(-16777219)), -16777218);
    SAME(convert_float_rtz(I(INT_MIN)), -0x1p31); SAME(convert_float_rtp(I(16777217)), 16777218);
    SAME(convert_float_rtn((uint)I(-1)), 0x1.fffffep31); SAME(convert_float_rtz((ulong)L(-1)), 0x1.fffffep63);
    SAME(convert_double_rtn(L(LONG_MAX)), 0x1.fffffffffffffp62); SAME(convert_double_rtp(L((1L << 53) + 1)), 0x1p53 + 2);
    SAME(convert_float_rtz(D(1e300)), FLT_MAX); SAME(convert_float_rtp(D(-1e300)), -FLT_MAX);
    SAME(convert_float_rtz(D(INFINITY)), INFINITY); SAME(convert_float_rtn(D(NAN)), NAN);
    SAME(convert_float_rtp(D(1e-300)), 0x1p-149); SAME(convert_float_rtn(D(-1e-300)), -0x1p-149);
    SAME(convert_float_rtp(D(-1e-300)), -0.0);
    CHECK(all(convert_float2_rtp((double2)(D(1 + 0x1p-40), D(-1 - 0x1p-40))) == (float2)(0x1.000002p0f, -1)));
    ushort bits;
    vstore_half_rtz(F(1e10f), 0, (half *)&bits); CHECK(bits == 0x7bff);
    vstore_half_rtp(F(65505), 0, (half *)&bits); CHECK(bits == 0x7c00);
    vstore_half_rtn(F(-1e-30f), 0, (half *)&bits); CHECK(bits == 0x8001);
    vstore_half_rtp(D(1 + 0x1p-50), 0, (half *)&bits); CHECK(bits == 0x3c01);
    vstore_half_rte(D(1 + 0x1p-11 + 0x1p-50), 0, (half *)&bits); CHECK(bits == 0x3c01);
    result[1] = 1;
}
