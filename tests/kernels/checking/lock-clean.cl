// A lock orders the updates of a sum.
// options: --check
// global: 32
// local: 8
// arg: locks=0,0
// expect: 1056
kernel void test(global int *result, global int *locks) {
    global int *lock = locks;
    for (int round = 0; round < 2; round++) {
        while (atomic_cmpxchg(lock, 0, 1)) {}
        result[0] += get_global_id(0) + 1;
        atomic_xchg(lock, 0);
    }
}
