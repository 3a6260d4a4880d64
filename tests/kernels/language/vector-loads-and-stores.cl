// vload and vstore step by whole vectors, need only their element's alignment, and convert halves.
// global: 1
// expect: 0 1 0
#include "check.h"

constant ushort halves[] = {0x3c00, 0xc000, 0x0001, 0x7c00, 0x4200, 0x4400, 0x4500, 0x4600};

kernel void test(global int *result) {
    int z = ZERO;
    uchar bytes[12] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
    SAME(vload3(z + 1, bytes + 1), (uchar3)(4, 5, 6));
    vstore3((uchar3)(20, 21, 22), z + 2, bytes);
    SAME(vload8(0, bytes + z + 3), (uchar8)(3, 4, 5, 20, 21, 22, 9, 10));
    constant half *in = (constant half *)halves;
    CHECK(vload_half(z + 2, in) == 0x1p-24f);
    SAME(vload_half3(z + 1, in), (float3)(INFINITY, 3, 4));
    ushort out[8] __attribute__((aligned(16))) = {0};
    vstorea_half3((float3)(3, 4, 5), z + 1, (half *)out);
    SAME(vloada_half3(z + 1, (half *)out), (float3)(3, 4, 5));
    float between = 1 + 0x1p-11f + z;
    vstore_half(between, 0, (half *)out);
    vstore_half_rtp(between, 1, (half *)out);
    vstore_half_rtz(1e6f + z, 2, (half *)out);
    vstore_half(between + 0x1p-40, 3, (half *)out);
    SAME(vload8(0, out), (ushort8)(0x3c00, 0x3c01, 0x7bff, 0x3c01, 0x4200, 0x4400, 0x4500, 0));
    DONE;
}
