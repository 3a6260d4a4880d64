// A barrier orders each write with the neighbour's read.
// options: --check
// global: 4
// local: 4
// expect: 1 2 3 0
kernel void test(global int *result) {
    local int tile[4];
    int id = get_local_id(0);
    tile[id] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    tile[id] = id;
    barrier(CLK_LOCAL_MEM_FENCE);
    result[id] = tile[(id + 1) % 4];
}
