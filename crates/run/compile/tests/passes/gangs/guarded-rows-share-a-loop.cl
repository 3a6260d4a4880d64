// Rows that all pass a guard share a loop. Otherwise each has its own.
// rows: 256
// remarks: 1 jammed
// vector: 8 fma
kernel void test(global const float *a, global const float *b, global float *c, int n) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= n || y >= n)
        return;
    float sum = 0;
#pragma unroll 1
    for (int k = 0; k < n; k++)
        sum += a[y * n + k] * b[k * n + x];
    c[y * n + x] = sum;
}
