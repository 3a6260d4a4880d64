// A divergent loop on 64-bit integers, with a branch inside.
// global: 65536
// out: steps uint[65536] zeros
kernel void collatz(global uint *steps) {
    ulong n = get_global_id(0) + 1;
    uint count = 0;
    for (; n != 1; count++) {
        if (n % 2 == 0)
            n /= 2;
        else
            n = 3 * n + 1;
    }
    steps[get_global_id(0)] = count;
}
