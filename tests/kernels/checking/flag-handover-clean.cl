// Each work-item waits for the one before it to raise a flag, and only then reads its result.
// options: --check
// global: 8
// local: 8
// arg: flags=zeros:8
// expect: 0 1 3 6 10 15 21 28
kernel void test(global int *result, volatile global int *flags) {
    int id = get_global_id(0), before = 0;
    if (id > 0) {
        while (!atomic_or(flags + id - 1, 0)) {}
        before = result[id - 1];
    }
    result[id] = before + id;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    flags[id] = 1;
}
