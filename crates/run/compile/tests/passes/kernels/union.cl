// Accesses of different sizes to one variable become shifts and masks.
// flat: 0 private
kernel void test(global uint *p) {
    p += 256 * get_global_id(0);
    union { ulong wide[2]; uint words[4]; uchar bytes[16]; float real; } u;
    u.words[0] = p[0];
    u.words[1] = p[1];
    u.wide[1] = p[2] * 0x100000001ul;
    u.bytes[9] = 7;
    if (p[3] & 1) u.real = 2.5f;
    p[4] = u.wide[0] >> 20;
    p[5] = u.words[2] + u.bytes[3];
}
