// Vector literals, swizzles on both sides of an assignment, and operators that work component by component.
// global: 1
// expect: 0 1 0
#include "check.h"

float4 twice(float4 v) { return v + v; }

kernel void test(global int *result) {
    int z = ZERO;
    int4 v = (int4)(1, 2, 3, 4) + z;
    int8 w = (int8)(v.wz, 9, v.xyz, (int2)(7));
    SAME(w, (int8)(4, 3, 9, 1, 2, 3, 7, 7));
    SAME(w.odd, (int4)(3, 1, 3, 7));
    SAME(w.hi.even, (int2)(2, 7));
    SAME(((int16)(w, w * 2)).sFa08, (int4)(14, 18, 4, 8));
    v.wx = v.xw;
    v.yz.y += 10;
    v.lo++;
    SAME(v, (int4)(5, 3, 13, 1));
    SAME(v > 3, (int4)(-1, 0, -1, 0));
    SAME(!(v - 3), (int4)(0, -1, 0, 0));
    SAME((v - 3) && (v - 1), (int4)(-1, 0, -1, 0));
    SAME(v > 3 ? v : -v, (int4)(5, -3, 13, -1));
    SAME(v ? 1 : 2, (int4)(2));
    SAME(v << (int4)(1, 32, 33, 31), (int4)(10, 3, 26, INT_MIN));
    uchar4 bytes = (uchar4)(200, 100, 1, 0) + (uchar)(100 + z);
    SAME(bytes, (uchar4)(44, 200, 101, 100));
    SAME(bytes >> 9, (uchar4)(22, 100, 50, 50));
    CHECK(sizeof(bytes == bytes) == 4 && sizeof((double2)(z) < 1.0) == 16 && as_uint(bytes) == 0x6465c82c);
    float3 three = (float3)(1, 2, 3) * (z + 2);
    three.hi.x = 10;
    CHECK(sizeof(three) == 16 && vec_step(three) == 4 && vec_step(int) == 1 && three.z == 10 && three.lo.y == 4);
    SAME(as_float4(three).xyz, three);
    SAME(as_ushort4(as_long(v.xy)), (ushort4)(5, 0, 3, 0));
    CHECK(twice((float4)(z, 1, 2, 3)).w == 6 && (float2)(5, 6).y == 6 && v[z + 2] == 13 && (v + 1)[z + 1] == 4);
    v[z + 3] = 8;
    int4 braces = {v.zw, 1, 2}, table[2] = {1, 2};
    SAME(braces, (int4)(13, 8, 1, 2));
    SAME(table[1], (int4)(2));
    SAME((int2)(bool)(z + 1), (int2)(-1));
    DONE;
}
