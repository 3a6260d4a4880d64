// One triangle of a covariance matrix: each work-item starts at its own column.
// global: 256
// local: 32
// arg: data float[256*256] random 0 1
// out: out float[256*256] zeros
// arg: m int 256
// arg: n int 256
kernel void run(global const float *data, global float *out, int m, int n) {
    int a = get_global_id(0);
    for (int b = a; b < m; b++) {
        float sum = 0;
        for (int i = 0; i < n; i++) sum += data[i * m + a] * data[i * m + b];
        out[a * m + b] = out[b * m + a] = sum;
    }
}
