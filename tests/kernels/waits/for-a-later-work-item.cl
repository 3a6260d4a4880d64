// Each work-item waits for the one after it in its group.
// global: 64
// local: 32
// expect: 32 32 1568
kernel void test(global int *result) {
    volatile global int *served = result + get_group_id(0);
    int id = get_local_id(0);
    while (*served != 31 - id);
    atomic_add(result + 2, id * *served / 4 - 14);
    atomic_inc(served);
}
