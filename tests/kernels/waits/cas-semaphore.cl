// A semaphore whose wait loop is a compare-and-swap with a variable expected value.
// global: 64
// expect: 64 0
kernel void test(global int *result) {
    volatile global int *r = result;
    for (;;) { int held = r[1]; if (held < 1 && atomic_cmpxchg(r + 1, held, held + 1) == held) break; }
    r[0]++;
    atomic_dec(r + 1);
}
