// The four bytes of a pixel are worked on together, as two pairs of shorts where a step needs more than 8 bits.
// remarks: 1 packed
// vector: 2 packed_multiply(i16)
kernel void test(global const uchar4 *a, global const uchar4 *b, global uchar4 *out) {
    int i = get_global_id(0);
    out[i] = convert_uchar4(convert_int4(a[i]) * convert_int4(b[i]) >> 8);
}
