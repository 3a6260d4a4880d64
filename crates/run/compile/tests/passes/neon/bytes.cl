// Bytes stay packed, sixteen in a register.
// bytes: 65536
// width: 16
// neon: 1 uqadd; 1 str q; 0 uzp1
kernel void test(global uchar *a, global const uchar *b) {
    size_t i = get_global_id(0);
    a[i] = min(a[i] + b[i], 255);
}
