// global: 48
// local: 48
// expect: 3
kernel void test(global int *result) {
    int turn = get_num_sub_groups() - 1 - get_sub_group_id();
    if (sub_group_elect())
        while (atomic_or(result, 0) != turn) {}
    sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
    if (sub_group_elect()) atomic_inc(result);
}
