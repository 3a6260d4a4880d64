// A table that is written after a read is no constant.
// flat: 0 read(constant
kernel void test(global uint *p) {
    p += 256 * get_global_id(0);
    uint table[4] = {3, 1, 4, 1};
    for (uint i = 0; i < (p[2] & 7) + 2; i++) {
        p[0] += table[(p[1] + i) & 3];
        table[1] = 8;
    }
}
