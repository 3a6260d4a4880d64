// `fmin` and `fmax` tell the zeros apart and pass over a NaN, also where one side is known to have no sign.
// global: 4
// expect: 63 63 63 63
constant uint first[] = {0x80000000, 0x00000000, 0x7fc00000, 0xc0000000};
constant uint second[] = {0x80000000, 0x80000000, 0xbf800000, 0xffc00000};
constant uint least[] = {0x80000000, 0x00000000, 0x3f800000, 0xc0000000};
constant uint greatest[] = {0x00000000, 0x00000000, 0x3f800000, 0xc0000000};

kernel void test(global int *result) {
    int id = get_global_id(0);
    float a = as_float(first[id]), b = as_float(second[id]);
    result[id] = (as_uint(fmin(a, fabs(b))) == least[id]) | (as_uint(fmin(b * b, a)) == least[id]) << 1
        | (as_uint(fmax(fabs(b), a)) == greatest[id]) << 2 | (as_uint(fmax(a, b * b)) == greatest[id]) << 3
        | (as_uint(fmin(a, sqrt(fma(b, b, 0.0f)))) == least[id]) << 4
        | (as_uint((float)fmax((double)a, fabs((double)b))) == greatest[id]) << 5;
}
