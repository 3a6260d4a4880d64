// Atomic operations do not race.
// options: --check
// global: 4
// local: 4
// expect: 4 0 0 0
kernel void test(global int *result) {
    atomic_inc(result);
}
