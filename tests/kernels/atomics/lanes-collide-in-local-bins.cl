// Lanes of one gang that update the same local bin all count.
// global: 128
// local: 64
// expect: 390 781 0 0 845 1235 2470 0 0 2407
kernel void test(global int *result) {
    int id = get_global_id(0);
    local int bins[5];
    int lane = get_local_id(0);
    if (lane < 5)
        bins[lane] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&bins[id * id % 5], id);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < 5)
        result[get_group_id(0) * 5 + lane] = bins[lane];
}
