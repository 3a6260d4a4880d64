// Removes one column from all later ones.
// global: 1024
// local: 256
// arg: q float[1024*1024] random 0 1
// out: r float[1024] zeros
// out: a float[1024*1024] random 0 1
// arg: k int 5
// arg: n int 1024
kernel void run(global const float *q, global float *r, global float *a, int k, int n) {
    int j = get_global_id(0);
    if (j > k && j < n) {
        r[j] = 0;
        for (int i = 0; i < n; i++) r[j] += q[i * n + k] * a[i * n + j] / n;
        for (int i = 0; i < n; i++) a[i * n + j] -= q[i * n + k] * r[j];
    }
}
