// Every work-item updates the same floats, in global and in local memory.
// options: --options=-cl-std=CL3.0
// global: 120
// local: 40
// expect: 3570 -120 -7 119 117
kernel void test(global float *result) {
    global atomic_float *totals = (global atomic_float *)result;
    local atomic_double largest;
    float id = get_global_id(0);
    if (get_local_id(0) == 0) atomic_init(&largest, -1);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_fetch_add_explicit(totals, id / 2, memory_order_relaxed, memory_scope_device);
    atomic_fetch_sub(totals + 1, 1);
    atomic_fetch_min(totals + 2, id - 7);
    atomic_fetch_max(totals + 3, id == 5 ? NAN : id);
    atomic_fetch_max(&largest, (double)get_local_id(0));
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) atomic_fetch_add(totals + 4, (float)atomic_load(&largest));
}
