// Locks by counting and by exchange, nested and taken again and again.
// global: 64
// local: 32
// expect: 0 0 160 160
kernel void test(global int *result) {
    volatile global int *r = result;
    for (int i = 0; i <= get_global_id(0) % 4; i++) {
        while (atomic_xchg(r, 1));
        r[2]++;
        while (atomic_inc(r + 1) != 0) atomic_dec(r + 1);
        r[3]++;
        atomic_dec(r + 1);
        atomic_xchg(r, 0);
    }
}
