// Extremes and saturating sums of bytes stay in 8-bit lanes.
// width: 32
// remarks: 2 packed
// vector: 1 packed_unsigned_min(i8); 1 packed_saturating_add(i8)
kernel void test(global const uchar *a, global const uchar *b, global uchar *least, global uchar *sum) {
    int i = get_global_id(0);
    uchar x = a[i], y = b[i];
    least[i] = min(x, y);
    sum[i] = convert_uchar_sat(x + y);
}
