// A forward sweep along each row: every element needs the one before it.
// global: 1024
// local: 256
// arg: a float[1024*512] random 0 1
// out: b float[1024*512] random 3 4
// out: x float[1024*512] random 0 1
// arg: n int 512
kernel void run(global const float *a, global float *b, global float *x, int n) {
    int i = get_global_id(0);
    for (int j = 1; j < n; j++) {
        x[i * n + j] -= x[i * n + j - 1] * a[i * n + j] / b[i * n + j - 1];
        b[i * n + j] -= a[i * n + j] * a[i * n + j] / b[i * n + j - 1];
    }
}
