// With ids beyond 32 bits, gathers and scatters use 64-bit offsets.
// global: 8
// local: 4
// offset: 8589934592
// arg: order=3,0,7,100,1,6,2,5
// arg: pairs=0,1,10,11,20,21,30,31,40,41,50,51,60,61,70,71
// strays: one index is past the buffer
// expect: 2 22 42 61 0 102 122 141
kernel void test(global int *result, global const uint *order, global const short2 *pairs) {
    size_t id = get_global_id(0) - get_global_offset(0);
    short2 pair = pairs[order[id]];
    if (order[id] < 8)
        result[order[id]] = pair.x + pair.y + (get_group_id(0) == 1 || id == 1);
}
