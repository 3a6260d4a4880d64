// A value is not read back, and a write that is overwritten goes.
// flat: 1 read(global; 1 write(global
kernel void test(global uint *p) {
    p += 256 * get_global_id(0);
    p[2] = p[0];
    p[2] += p[0];
    p[2] *= 3;
}
