// A choice among shifts by 0, 8, 16 and 24 bits is one shift by a variable count.
// flat: 1 funnel_right; 1 funnel_left; 0 select
kernel void test(global uint *p) {
    p += 256 * get_global_id(0);
    uint a = p[0], b = p[1], n = p[2] & 3, r = 0;
    if (n == 0) r = b;
    else if (n == 1) r = a << 24 | b >> 8;
    else if (n == 2) r = a << 16 | b >> 16;
    else if (n == 3) r = a << 8 | b >> 24;
    p[3] = r;
    switch (n) {
    case 0: r = b; break;
    case 1: r = b << 8 | a >> 24; break;
    case 2: r = b << 16 | a >> 16; break;
    case 3: r = b << 24 | a >> 8; break;
    }
    p[5] = r;
}
