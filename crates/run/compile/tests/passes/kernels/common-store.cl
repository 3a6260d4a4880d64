// Arms that end by storing to one place choose a value instead.
// flat: 1 write(global; 0 if %
kernel void test(global uint *p) {
    p += 256 * get_global_id(0);
    global uchar *out = (global uchar *)p + 64;
    int x = p[0], at = p[1] & 31;
    if (x < 0) out[at] = 0;
    else if (x > 255) out[at] = 255;
    else out[at] = x;
}
