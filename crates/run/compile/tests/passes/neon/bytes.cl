// Bytes are widened and narrowed a register at a time.
// bytes: 65536
// width: 16
// neon: 1 ldr q; 1 str q; 3 uzp1
kernel void test(global uchar *a) {
    size_t i = get_global_id(0);
    a[i] = a[i] * 77 >> 8;
}
