// A function that stays loses what all calls agree on, and what none uses.
// flat: 2 call; 0 divide; 0 switch
__attribute__((noinline)) uint scale(uint x, uint by, uint unused, int mode) {
    switch (mode) {
    case 0: return unused / x;
    case 1: return x / by;
    }
    return 0;
}
kernel void test(global uint *p) {
    p += 256 * get_global_id(0);
    p[0] = scale(p[1], 10, p[2], 1) + scale(p[3], 10, p[4], 1);
}
