// The three bytes of a pixel are worked on together, in a word.
// remarks: 1 packed
kernel void test(global const uchar *a, global const uchar *b, global const uchar *c, global uchar *out) {
    int i = get_global_id(0);
    uchar3 x = vload3(i, a), y = vload3(i, b), z = vload3(i, c);
    vstore3(max(min(x, y), min(max(x, y), z)), i, out);
}
