// A symmetric update of rank k, summed in memory.
// global: 256,256
// local: 32,8
// arg: a float[256*256] random 0 1
// out: c float[256*256] random 0 1
// arg: n int 256
kernel void run(global const float *a, global float *c, int n) {
    int j = get_global_id(0), i = get_global_id(1);
    if (i < n && j < n) {
        c[i * n + j] *= 0.5f;
        for (int k = 0; k < n; k++) c[i * n + j] += 1.5f * a[i * n + k] * a[j * n + k];
    }
}
