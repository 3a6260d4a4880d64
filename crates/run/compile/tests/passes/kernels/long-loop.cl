// A loop with many iterations and no private array stays.
// flat: 1 loop
kernel void test(global uint *p) {
    p += 256 * get_global_id(0);
    uint x = p[0];
    for (int i = 0; i < 500; i++) x = x * 33 + i;
    p[1] = x;
}
