// A ticket lock, whose holder returns early or late.
// global: 64
// local: 32
// expect: 64 64 64
kernel void test(global int *result) {
    volatile global int *r = result;
    int ticket = atomic_inc(r), seen[4];
    do seen[ticket & 3] = r[1]; while (seen[ticket % 4] != ticket);
    r[2]++;
    if (ticket & 1) {
        atomic_inc(r + 1);
        return;
    }
    r[1] = ticket + 1;
}
