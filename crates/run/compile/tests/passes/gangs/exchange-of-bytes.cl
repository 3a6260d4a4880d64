// C compares bytes as `int`s, and an exchange that follows is still a minimum and a maximum of bytes.
// width: 64
// remarks: 2 packed
// vector: 1 unsigned_min; 1 unsigned_max
kernel void test(global const uchar *x, global const uchar *y, global uchar *low, global uchar *high) {
    size_t id = get_global_id(0);
    uchar a = x[id], b = y[id];
    if (b < a) {
        uchar least = b;
        b = a, a = least;
    }
    low[id] = a, high[id] = b;
}
