// Sub-groups take turns, last first. On a card, each needs a warp of its own for that.
// global: 96
// local: 96
// expect: 3
__attribute__((intel_reqd_sub_group_size(32))) kernel void test(global int *result) {
    int turn = get_num_sub_groups() - 1 - get_sub_group_id();
    while (sub_group_broadcast(atomic_or(result, 0), 0) != turn) {}
    sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
    if (sub_group_elect()) atomic_inc(result);
}
