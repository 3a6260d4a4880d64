// Two locks guard one sum, so they order nothing.
// options: --check
// global: 2
// local: 2
// arg: locks=0,0
// arg: result=0
// fault: has a data race
kernel void test(global int *result, global int *locks) {
    global int *lock = locks + get_global_id(0);
    for (int round = 0; round < 2; round++) {
        while (atomic_cmpxchg(lock, 0, 1)) {}
        result[0] += get_global_id(0) + 1;
        atomic_xchg(lock, 0);
    }
}
