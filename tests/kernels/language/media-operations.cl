// The AMD media operations.
// global: 1
// expect: 0 1 0
#include "check.h"

#pragma OPENCL EXTENSION cl_amd_media_ops : enable
#pragma OPENCL EXTENSION cl_amd_media_ops2 : enable

kernel void test(global int *result) {
    uint z = ZERO, a = 0x11223344 + z, b = 0x80ff0001 + z;
    CHECK(amd_bitalign(a, b, z + 36) == 0x480ff000 && amd_bytealign(a, b, z + 7) == 0x22334480 && amd_bitalign(a, b, z) == b);
    CHECK(amd_pack((float4)(1, 2, 3, 255 + z)) == 0xff030201 && amd_unpack0(a) == 0x44 && amd_unpack3(b) == 128);
    CHECK(amd_lerp(a, b, 0x00000101u) == 0x48901a23 && amd_sad(a, b, 1u) == 451 && amd_sadhi(a, b, 1u) == (450 << 16) + 1);
    CHECK(amd_msad(a, b, 0u) == 399 && amd_sadw(a, b, 0u) == 0x6fdd + 0x3343 && amd_sadd(a, b, 2u) == b - a + 2);
    CHECK(amd_sad4((uint4)(a), (uint4)(b, a, b, a), 5u) == 905);
    CHECK(amd_qsad(0x0007060504030201ul + z, 0x01000101u, 0x0004000300020001ul) == 0x00170012000d0008);
    CHECK(amd_mqsad(0x0007060504030201ul + z, 0x01000101u, 0ul) == 0x000d000a00070004);
    CHECK(amd_bfm(z + 36, 8u) == 0xf00 && amd_bfe(a, 4u, z + 8) == 0x34 && amd_bfe(a, 4u, z + 32) == 0 && amd_bfe(b, 24u, 20u) == 0x80);
    CHECK(amd_bfe((int)b, 16u, 8u) == -1 && amd_bfe((int)b, 24u, 20u) == -128 && amd_bfe((int)b, 0u, 2u) == 1 && amd_bfe((int)b, 31u, z) == 0);
    CHECK(amd_median3(a, b, 5u) == a && amd_median3((int)a, (int)b, 5) == 5 && amd_min3(2.0f, z + 1.0f, 3.0f) == 1);
    SAME(amd_max3((uint2)(a, 1), (uint2)(b, 2), (uint2)(3)), (uint2)(b, 3));
    DONE;
}
