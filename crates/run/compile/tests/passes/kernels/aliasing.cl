// A write through another index may change what was read.
// flat: 3 read(global
kernel void test(global uint *p) {
    p += 256 * get_global_id(0);
    uint first = p[0];
    p[p[2] & 1] = first + 1;
    p[4] = p[0];
}
