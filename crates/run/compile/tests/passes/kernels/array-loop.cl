// Loops that index a private array are unrolled, the inner one after the outer, and the array goes.
// flat: 0 private; 0 loop
kernel void test(global uint *p) {
    p += 256 * get_global_id(0);
    uint a[24];
    for (int i = 0; i < 24; i++) a[i] = p[i];
    for (int i = 0; i < 24; i++)
        for (int j = i; j < 24 && j < i + 3; j++) a[i] += a[j] * 3;
    for (uint *at = a; at < a + 24; at++) p[30] ^= *at;
}
