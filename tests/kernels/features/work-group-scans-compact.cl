// An exclusive scan packs the multiples of 3 of each group; a reduction counts them.
// options: --options=-cl-std=CL3.0
// global: 24
// local: 12
// expect: 0 3 6 9 4 12 15 18 21 4
kernel void test(global int *result) {
    int id = get_global_id(0), keep = id % 3 == 0;
    global int *mine = result + 5 * get_group_id(0);
    int place = work_group_scan_exclusive_add(keep), count = work_group_reduce_add(keep);
    if (keep) mine[place] = id;
    if (get_local_id(0) == 11) mine[4] = count;
}
