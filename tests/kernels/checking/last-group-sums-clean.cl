// One work-item speaks for its group at a counter, and the whole of the last group then reads what all have written.
// options: --check
// global: 16
// local: 4
// arg: parts=zeros:16
// arg: done=0
// expect: 24 28 32 36
kernel void test(global int *result, global int *parts, global int *done) {
    local int is_last;
    int lane = get_local_id(0);
    parts[get_global_id(0)] = get_global_id(0);
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (lane == 0) is_last = atomic_inc(done) == get_num_groups(0) - 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (!is_last) return;
    for (int group = 0; group < 4; group++) result[lane] += parts[4 * group + lane];
    if (lane == 0) *done = 0;
}
