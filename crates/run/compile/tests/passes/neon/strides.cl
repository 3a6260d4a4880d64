// Records of two to four scalars are taken apart as they are read.
// bytes: 65536
// neon: 2 ld2; 2 ld3; 2 st4; 0 zip
kernel void test(global int *a, global const int *b, global const int *c) {
    size_t i = get_global_id(0);
    int x = b[2 * i] + b[2 * i + 1], y = c[3 * i] * c[3 * i + 1] * c[3 * i + 2];
    vstore4((int4)(x, y, x ^ y, x - y), i, a);
}
