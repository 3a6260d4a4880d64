// Rotates and funnel shifts are found behind shifts.
// flat: 4 rotate_left; 2 funnel_right; 0 shift_right
kernel void test(global uint *p) {
    p += 256 * get_global_id(0);
    uint a = p[0], b = p[1], n = p[2];
    p[3] = (a << 7) | (a >> 25);
    p[4] = (a >> 3) + (a << 29);
    p[5] = (a << n) | (a >> (32 - n));
    p[6] = (b << (n & 31)) | (b >> (-n & 31));
    p[7] = (a << 5) | (b >> 27);
    p[8] = (((ulong)a << 32) | b) >> (n & 31);
}
