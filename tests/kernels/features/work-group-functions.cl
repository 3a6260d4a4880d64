// Collective functions in a loop and in a call, over a group that ends in a short sub-group.
// options: --options=-cl-std=CL2.0 --check
// global: 14,5
// local: 7,5
// expect: 0 70
#define CHECK(...) if (!(__VA_ARGS__)) atomic_max(result, __LINE__)
__attribute__((noinline)) double total(double x) { return work_group_reduce_add(x); }

__attribute__((intel_reqd_sub_group_size(32))) kernel void test(global int *result) {
    int item = get_local_linear_id();
    for (int round = 1; round < 3; round++) CHECK(total(item * round) == 595 * round);
    CHECK(work_group_scan_inclusive_add((char)100) == 100 * (item + 1));
    CHECK(work_group_scan_exclusive_max((float)item) == (item ? item - 1 : -INFINITY));
    CHECK(work_group_scan_exclusive_min(100UL - item) == (item ? 101 - item : ULONG_MAX));
    CHECK(work_group_reduce_min((half)-item) == -34);
    CHECK(work_group_broadcast(item, 3, 4) == 31);
    CHECK(work_group_any(item == 34) + work_group_all(item != 33) + work_group_all(item + 2) == 2);
    atomic_inc(result + 1);
}
