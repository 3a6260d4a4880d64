// `fmin` and `fmax` pass over a NaN of either kind, and tell the zeros apart: in vectors, and in what all lanes share.
// global: 6
// expect: 15 15 15 15 15 15
constant uint first[] = {0x7f800001, 0x40000000, 0xffc00000, 0x00000000, 0x80000000, 0xc0400000};
constant uint second[] = {0xc0000000, 0xffa00000, 0x3f800000, 0x80000000, 0x00000000, 0x3f800000};
constant uint least[] = {0xc0000000, 0x40000000, 0x3f800000, 0x80000000, 0x80000000, 0xc0400000};
constant uint greatest[] = {0xc0000000, 0x40000000, 0x3f800000, 0x00000000, 0x00000000, 0x3f800000};

int holds(int row) {
    float a = as_float(first[row]), b = as_float(second[row]);
    bool in_floats = as_uint(fmin(a, b)) == least[row] && as_uint(fmax(a, b)) == greatest[row];
    bool in_doubles = as_uint((float)fmin((double)a, b)) == least[row] && as_uint((float)fmax((double)a, b)) == greatest[row];
    return in_floats + 2 * in_doubles;
}

kernel void test(global int *result) {
    int id = get_global_id(0), shared = 3;
    for (int row = 0; row < 6 + (int)get_global_offset(0); row++)
        shared &= holds(row);
    result[id] = holds(id) + 4 * shared;
}
