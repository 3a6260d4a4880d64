// Sub-groups partition the group, whatever their size: their sums, sizes and maxima add up to the whole.
// options: --options=-cl-std=CL3.0
// global: 40
// local: 20
// expect: 190 20 19 1 590 20 39 1
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
kernel void test(global int *result) {
    global int *mine = result + 4 * get_group_id(0);
    int id = get_global_id(0);
    int sum = sub_group_reduce_add(id), top = sub_group_reduce_max(id);
    if (get_sub_group_local_id() == 0) {
        atomic_add(mine, sum);
        atomic_add(mine + 1, (int)get_sub_group_size());
        atomic_max(mine + 2, top);
        if (get_sub_group_id() == get_num_sub_groups() - 1) atomic_inc(mine + 3);
    }
}
