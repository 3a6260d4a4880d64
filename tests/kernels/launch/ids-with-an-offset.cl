// Every work-item function sees the offset and the sizes, and a dimension past the last has its default.
// global: 4,2
// local: 2,1
// offset: 100,7
// expect: 10007 22200 10107 21210 10207 21101 10307 22211 10008 21200 10108 21110 10208 22201 10308 21211
kernel void test(global int *result) {
    int at = (get_global_id(1) - get_global_offset(1)) * get_global_size(0) + get_global_id(0) - get_global_offset(0);
    result[2 * at] = get_global_id(0) * 100 + get_global_id(1);
    result[2 * at + 1] = get_group_id(0) + 10 * get_local_id(0) + 100 * get_num_groups(at % 3) +
                         1000 * get_local_size(at % 3) + 10000 * get_work_dim();
}
