// Any other shuffle of the bytes of two words is one permute.
// flat: 1 byte_permute; 0 shift_right
kernel void test(global uint *p) {
    p += 256 * get_global_id(0);
    uchar4 a = as_uchar4(p[0]), b = as_uchar4(p[1]);
    p[2] = as_uint((uchar4)(a.z, b.x, a.x, b.w));
}
