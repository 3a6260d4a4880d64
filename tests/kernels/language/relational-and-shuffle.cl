// Relational functions give 1 for scalars and -1 for vectors; selections and shuffles pick the right parts.
// global: 1
// expect: 0 1 0
#include "check.h"

kernel void test(global int *result) {
    int z = ZERO;
    float4 odd = (float4)(NAN, -INFINITY, -0x1p-130f, 1) * (z + 1), one = 1;
    SAME(isnan(odd), (int4)(-1, 0, 0, 0));
    SAME(isinf(odd), (int4)(0, -1, 0, 0));
    SAME(isfinite(odd), (int4)(0, 0, -1, -1));
    SAME(isnormal(odd), (int4)(0, 0, 0, -1));
    SAME(isnormal(convert_double4(odd)), (long4)(0, 0, -1, -1));
    SAME(signbit(odd).yzw, (int3)(-1, -1, 0));
    SAME(islessgreater(odd, one), (int4)(0, -1, -1, 0));
    SAME(isnotequal(odd, one), (int4)(-1, -1, -1, 0));
    SAME(isgreaterequal(odd, one), (int4)(0, 0, 0, -1));
    SAME(isunordered(one, odd), ~isordered(odd, one));
    CHECK(isnan(odd.x) == 1 && isless((double)odd.y, 0.0) == 1 && isgreater(odd.x, 0.0f) == 0 && isordered(odd.x, 1.0f) == 0);
    CHECK(any((char2)(1, z - 1)) == 1 && all((long2)(1, z - 1)) == 0 && any((int2)(z + 1)) == 0);
    CHECK(select(1, 2, z + 1) == 2 && bitselect(0xf0f0, 0x1234, z + 0xff) == 0xf034 && bitselect(2.0f, odd.y, -0.0f) == -2);
    SAME(select((int2)(1), (int2)(2), (uint2)(z + 1, 1u << 31)), (int2)(1, 2));
    int4 v = (int4)(10, 11, 12, 13) + z;
    SAME(shuffle(v, (uint2)(7, z + 1)), (int2)(13, 11));
    SAME(shuffle2(v, -v, (uint4)(4, 15, z + 6, z + 8)), (int4)(-10, -13, -12, 10));
    DONE;
}
