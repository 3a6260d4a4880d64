// A private table that is only read is not built by each work-item.
// flat: 0 private; 1 read(constant
kernel void test(global uint *p) {
    p += 256 * get_global_id(0);
    uint table[8] = {3, 1, 4, 1, 5, 9};
    table[7] = 6;
    p[0] = table[p[1] & 7];
}
