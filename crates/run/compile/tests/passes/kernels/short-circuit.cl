// Each side of a loop's `&&` leaves it by itself, and the body reuses what the test read.
// flat: 1 read(private; 0 else; 2 loop
kernel void test(global uint *p) {
    p += 256 * get_global_id(0);
    uint sorted[24];
    for (int i = 0; i < 24; i++) {
        uint value = p[i];
        int j = i;
        for (; j > 0 && sorted[j - 1] > value; j--) sorted[j] = sorted[j - 1];
        sorted[j] = value;
        p[32 + i] = j;
    }
}
