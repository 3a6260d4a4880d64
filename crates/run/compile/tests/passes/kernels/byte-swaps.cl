// Byte swaps are found however they are spelled.
// flat: 4 byte_swap; 0 shift_right; 0 rotate
kernel void test(global uint *p) {
    p += 256 * get_global_id(0);
    uint a = p[0], b = p[1];
    global ulong *wide = (global ulong *)p;
    ulong w = wide[2];
    p[10] = (a >> 24) | ((a >> 8) & 0xff00) | ((a & 0xff00) << 8) | (a << 24);
    p[12] = rotate(b & 0x00ff00ffu, 24u) | rotate(b & 0xff00ff00u, 8u);
    p[14] = as_uint(as_uchar4(p[2]).s3210);
    w = (w & 0x00ff00ff00ff00fful) << 8 | (w >> 8 & 0x00ff00ff00ff00fful);
    w = (w & 0x0000ffff0000fffful) << 16 | (w >> 16 & 0x0000ffff0000fffful);
    wide[10] = w << 32 | w >> 32;
}
