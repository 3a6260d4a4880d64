// A float that is stored in parts, and also computed with, keeps its bits.
// global: 2
// local: 2
// expect: 1077936128 0 1074266112 18 1082130432 0 1074790400 32
typedef struct __attribute__((packed)) { uchar tag; float value; } Single;
typedef struct __attribute__((packed, aligned(4))) { uint tag; double value; } Double;
kernel void test(global uint *result) {
    local Single singles[2];
    local Double doubles[2];
    int id = get_global_id(0);
    float single = singles[id].value = id + 3;
    double twice = doubles[id].value = id + 3;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint2 words = vload2(0, (local uint *)&doubles[id] + 1);
    vstore4((uint4)(as_uint(vload4(0, &singles[id].tag + 1)), words, single * single + twice * twice), id, result);
}
