// In every other group, the first work-items wait for nearly all of the rest. A function that stays a call asks for the id.
// global: 384
// local: 96
// expect: 96 96 96 96 18240
__attribute__((noinline)) int place(void) { return get_local_id(0); }

kernel void test(global int *result) {
    volatile global int *served = result + get_group_id(0);
    if (get_group_id(0) % 2 && get_local_id(0) < 3)
        while (*served < 90);
    atomic_add(result + 4, place());
    atomic_inc(served);
}
