// A work-item that holds a lock gets to release it, though its neighbours wait in the same loop.
// global: 40
// local: 20
// expect: 0 780
kernel void test(global int *result) {
    int id = get_global_id(0);
    volatile global int *total = &result[1];
    for (bool done = false; !done;) {
        if (atomic_xchg(&result[0], 1) == 0) {
            *total += id;
            mem_fence(CLK_GLOBAL_MEM_FENCE);
            atomic_xchg(&result[0], 0);
            done = true;
        }
    }
}
