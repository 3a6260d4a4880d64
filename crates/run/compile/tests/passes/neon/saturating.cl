// A conversion saturates by itself, and a clamp needs no comparison.
// bytes: 65536
// neon: 2 fcvtzs; 2 fminnm; 0 fcm
kernel void test(global int *a, global const float *b) {
    size_t i = get_global_id(0);
    a[i] = convert_int_sat(fmin(b[i] * 3, 1e10f));
}
