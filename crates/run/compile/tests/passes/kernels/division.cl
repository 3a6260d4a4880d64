// Division by a constant needs no divider.
// flat: 0 divide; 0 remainder
kernel void test(global uint *p) {
    p += 256 * get_global_id(0);
    global long *wide = (global long *)p;
    for (int i = 0; i < 20; i++) {
        int x = p[i];
        p[40 + i] = x / 7 + x % -10 + x / 8 + (uint)x / 7 + (uint)x % 1000 + (x & 255) / 3;
        wide[40 + i] = wide[i] / 1000000007 + (ulong)wide[i] % 7 + wide[i] % 16;
    }
}
