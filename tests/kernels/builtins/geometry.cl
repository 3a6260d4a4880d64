// Lengths and directions survive components whose squares overflow or underflow.
// global: 1
// expect: 0 1
#include "check.h"

kernel void test(global int *result) {
    SAME(length((float2)(F(0x3p100f), 0x4p100f)), 0x5p100); SAME(length((float3)(F(0x2p-149f), 0x3p-149f, 0x6p-149f)), 0x7p-149);
    SAME(length((double4)D(0x1p1000)), 0x1p1001); ONE(length, -3, 3); SAME(length((float2)(F(INFINITY), 1)), INFINITY);
    SAME(distance((float2)(F(4), 6), (float2)(1, 2)), 5); SAME(fast_distance((float2)(F(4), 6), (float2)(1, 2)), 5);
    CHECK(all(normalize((float4)F(0x1p-140f)) == 0.5f)); CHECK(all(normalize((double4)D(-0x1p1000)) == -0.5));
    CHECK(all(normalize((float3)F(0)) == 0)); CHECK(all(fast_normalize((float3)F(0)) == 0));
    CHECK(all(normalize((float2)(F(-INFINITY), 5)) == (float2)(-1, 0))); CHECK(all(isnan(normalize((float2)(F(NAN), 0)))));
    CHECK(all(cross((float4)(F(1), 2, 3, 9), (float4)(4, 5, 6, 9)) == (float4)(-3, 6, -3, 0)));
    SAME(dot((float3)(F(1), 2, 3), (float3)(4, 5, 6)), 32);
    CHECK(all(smoothstep(F(1), F(3), (float4)(0, 2, 2.5f, 4)) == (float4)(0, 0.5f, 0.84375f, 1)));
    CHECK(all(step(F(1), (float2)(0.5f, 1)) == (float2)(0, 1))); CHECK(all(mix((float2)F(2), (float2)6, 0.25f) == 3));
    SAME(clamp(F(NAN), 1.0f, 2.0f), 1); SAME(degrees(D(M_PI)), 180); SAME(radians(F(90)), M_PI_2_F);
    result[1] = 1;
}
