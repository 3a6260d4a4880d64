// Two products of matrices with one vector, each summed in memory.
// global: 1024
// local: 256
// arg: a float[1024*1024] random 0 1
// arg: b float[1024*1024] random 0 1
// arg: x float[1024] random 0 1
// out: y float[1024] zeros
// out: t float[1024] zeros
// arg: n int 1024
kernel void run(global const float *a, global const float *b, global const float *x, global float *y, global float *t, int n) {
    int i = get_global_id(0);
    if (i < n) {
        for (int j = 0; j < n; j++) {
            t[i] += a[i * n + j] * x[j];
            y[i] += b[i * n + j] * x[j];
        }
        y[i] = 3 * t[i] + 2 * y[i];
    }
}
