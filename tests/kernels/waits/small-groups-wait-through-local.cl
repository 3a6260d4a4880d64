// Chained groups: one work-item polls, and tells its group through local memory. Groups of 1 or 2 share a gang.
// global: 64
// local: 2
// expect: 64 32
kernel void test(global int *result) {
    volatile global int *r = result;
    local int seen;
    int group = get_group_id(0);
    do {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (get_local_id(0) == 0) seen = r[1];
        barrier(CLK_LOCAL_MEM_FENCE);
    } while (seen != group);
    if (get_local_id(0) == 0) { r[0] += 2; atomic_inc(r + 1); }
}
