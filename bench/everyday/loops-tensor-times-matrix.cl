// Each fibre of a tensor times a matrix.
// global: 128,512
// local: 32,8
// arg: a float[512*128] random 0 1
// arg: c float[128*128] random 0 1
// out: sum float[512*128] zeros
// arg: n int 128
kernel void run(global const float *a, global const float *c, global float *sum, int n) {
    int j = get_global_id(0), i = get_global_id(1);
    sum[i * n + j] = 0;
    for (int s = 0; s < n; s++) sum[i * n + j] = sum[i * n + j] + a[i * n + s] * c[s * n + j];
}
