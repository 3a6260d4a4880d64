// The atomics and linear ids of OpenCL C 3.0.
// options: --options=-cl-std=CL3.0
// global: 4,2
// local: 4,2
// expect: 28 7 8 1 300
kernel void test(global int *result) {
    local atomic_int sum, greatest, count;
    local atomic_flag taken;
    int me = get_local_linear_id();
    if (get_global_linear_id() == 0) {
        atomic_init(&sum, 0);
        atomic_init(&greatest, -1);
        atomic_store_explicit(&count, 0, memory_order_relaxed, memory_scope_work_group);
        atomic_flag_clear_explicit(&taken, memory_order_relaxed, memory_scope_work_group);
    }
    work_group_barrier(CLK_LOCAL_MEM_FENCE);
    atomic_fetch_add_explicit(&sum, me, memory_order_relaxed, memory_scope_work_group);
    atomic_fetch_max_explicit(&greatest, me, memory_order_relaxed, memory_scope_work_group);
    int seen = 0;
    while (!atomic_compare_exchange_strong_explicit(&count, &seen, seen + 1, memory_order_relaxed, memory_order_relaxed,
                                                    memory_scope_work_group)) {}
    if (!atomic_flag_test_and_set_explicit(&taken, memory_order_relaxed, memory_scope_work_group)) atomic_inc(result + 3);
    work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_work_group);
    if (me == 0) {
        result[0] = atomic_load_explicit(&sum, memory_order_relaxed, memory_scope_work_group);
        result[1] = atomic_load_explicit(&greatest, memory_order_relaxed, memory_scope_work_group);
        result[2] = atomic_exchange_explicit(&count, 0, memory_order_relaxed, memory_scope_work_group);
        result[4] = __OPENCL_C_VERSION__;
    }
}
