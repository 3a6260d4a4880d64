// Whole gangs return early, as programs that guard against the end of their data do. Groups must not run into each other.
// global: 96
// local: 32
// expect: 7 6 5 4 3 2 1 0 39 38 37 36 35 34 33 32 71 70 69 68 67 66 65 64
kernel void test(global int *result) {
    local int ids[8];
    int own = get_local_id(0);
    if (own >= 8)
        return;
    ids[own] = get_global_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    result[get_group_id(0) * 8 + own] = ids[7 - own];
}
