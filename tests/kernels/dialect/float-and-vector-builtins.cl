// clang's functions of floats and of vectors.
// global: 1
// expect: 0 1 0
#include "../language/check.h"
constant float folded[] = {__builtin_fabsf(-2.0f), __builtin_inff() > 1 ? 2 : 0, __builtin_copysignf(2, -1), __builtin_nanf("0x12")};
typedef struct { ushort low, high; } Halves;

kernel void test(global int *result) {
    int z = ZERO, exponent;
    float x = 2.5f + z, endless = __builtin_huge_valf() + z;
    CHECK(folded[z] == 2 && folded[z + 1] == 2 && folded[z + 2] == -2 && as_int(folded[z + 3]) == 0x7fc00012);
    CHECK(sizeof(__builtin_sqrt(x)) == 8 && sizeof(__builtin_sqrtf(4.0)) == 4 && __builtin_sqrtf(z + 9) == 3);
    CHECK(__builtin_lroundf(x) == 3 && __builtin_lrintf(x) == 2 && __builtin_nearbyint(x) == 2 && __builtin_ceil(x) == 3);
    CHECK(__builtin_powif(x, z + 2) == 6.25f && __builtin_scalbnf(x, 2) == 10 && __builtin_fmaf(x, 2, 1) == 6);
    CHECK(__builtin_frexpf(x, &exponent) == 0.625f && exponent == 2 && __builtin_erf(z) == 0 && __builtin_erff(z) == 0);
    CHECK(__builtin_isinf(endless) && __builtin_isinf_sign(-endless) == -1 && !__builtin_isinf_sign(x));
    CHECK(__builtin_isnan(endless * z) && __builtin_signbit(-x) && __builtin_isgreater(x, 2) && __builtin_isfinite(x));
    CHECK(__builtin_fpclassify(1, 2, 3, 4, 5, x) == 3 && __builtin_fpclassify(1, 2, 3, 4, 5, x * 1e-40f) == 4);
    CHECK(__builtin_fpclassify(1, 2, 3, 4, 5, x * z) == 5 && __builtin_fpclassify(1, 2, 3, 4, 5, endless) == 2);

    int4 v = (int4)(z + 1, -2, 3, -4), w = v + 10;
    SAME(__builtin_shufflevector(v, w++, 7, 0), (int2)(6, 1));
    CHECK(w.x == 12);
    SAME(__builtin_shufflevector(v, (int4)(3, 2, 5, z)), (int4)(-4, 3, -2, 1));
    SAME(__builtin_elementwise_abs(v), (int4)(1, 2, 3, 4));
    SAME(__builtin_elementwise_max(v, w - 11), v);
    SAME(__builtin_elementwise_add_sat(v, (int4)(INT_MAX)), (int4)(INT_MAX, INT_MAX - 2, INT_MAX, INT_MAX - 4));
    SAME(__builtin_elementwise_roundeven((float2)(x, -x - 1)), (float2)(2, -4));
    CHECK(__builtin_reduce_add(v) == -2 && __builtin_reduce_mul(v) == 24 && __builtin_reduce_min(v) == -4);
    CHECK(__builtin_reduce_max(as_uint4(v)) == -2u && __builtin_reduce_xor(v.xz) == 2 && __builtin_reduce_max((float2)(x, 1)) == x);
    SAME(__builtin_convertvector(v, uchar4), (uchar4)(1, 254, 3, 252));
    SAME(__builtin_astype(v.x, short2), (short2)(1, 0));
    CHECK(__builtin_bit_cast(Halves, x).high == 0x4020 && __builtin_bit_cast(uint, ((Halves){1, z + 2})) == 0x20001);
    DONE;
}
