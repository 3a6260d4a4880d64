// Four rows of a product go round one loop, which reads the second matrix once for all of them.
// global: 256
// rows: 256
// bytes: 262144
// remarks: 1 jammed; 0 check
// vector: 5 load(f32); 4 fma
kernel void test(global const float *a, global const float *b, global float *c) {
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int k = 0; k < 256; k++)
        sum += a[y * 256 + k] * b[k * 256 + x];
    c[y * 256 + x] = sum;
}
