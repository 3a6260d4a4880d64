// A barrier under a condition that the whole group shares.
// options: --check
// global: 4
// local: 4
// expect: 1 1 1 1
kernel void test(global int *result) {
    if (get_group_id(0) < 3)
        barrier(CLK_LOCAL_MEM_FENCE);
    result[get_global_id(0)] = 1;
}
