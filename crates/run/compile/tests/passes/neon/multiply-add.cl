// Vectors move in pairs, and a uniform factor needs no splat.
// bytes: 65536
// neon: 2 ldp q; 1 stp q; 2 fmla; 0 dup
kernel void test(global float *y, global const float *x, float a) {
    size_t i = get_global_id(0);
    y[i] += a * x[i];
}
