// A matrix product with one work-item for each element.
// global: 384,384
// arg: a float[384*384] random -1 1
// arg: b float[384*384] random -1 1
// out: c float[384*384] zeros
// arg: n int 384
// flops: 2*384*384*384
kernel void multiply(global const float *a, global const float *b, global float *c, int n) {
    int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}
