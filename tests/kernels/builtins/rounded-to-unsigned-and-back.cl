// A conversion to unsigned that is undone and done again keeps the first one's rounding.
// global: 2
// expect: 2 1 2 3 2 2
kernel void test(global uint *result) {
    int id = get_global_id(0);
    float x = id * 0.75f + 1.5f;
    vstore3(convert_uint3(convert_float3((uint3)(ceil(x), floor(x), rint(x)))), id, result);
}
