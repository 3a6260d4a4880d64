// A float that is made of a few random bits is neither subnormal nor huge, so tests like the math library's go. One that may
// be any number keeps its comparison.
// flat: 0 signed_less; 1 float_less
kernel void test(global uint *p) {
    p += 256 * get_global_id(0);
    float uniform = ((p[0] >> 8) + 1) * 0x1p-24f;
    p[1] = fabs(2 * M_PI_F * uniform) > 1e5f ? 1 : as_int(uniform) < 0x00800000 ? 2 : 3;
    p[2] = fabs(as_float(p[2])) < INFINITY;
}
