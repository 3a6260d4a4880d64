// The deviation of each column from its mean.
// global: 2048
// local: 256
// arg: data float[2048*1024] random 0 1
// arg: mean float[2048] random 0 1
// out: spread float[2048] zeros
// arg: m int 2048
// arg: n int 1024
kernel void run(global const float *data, global const float *mean, global float *spread, int m, int n) {
    int j = get_global_id(0);
    if (j < m) {
        spread[j] = 0;
        for (int i = 0; i < n; i++) spread[j] += (data[i * m + j] - mean[j]) * (data[i * m + j] - mean[j]);
        spread[j] = sqrt(spread[j] / n);
        if (spread[j] <= 0.005f) spread[j] = 1;
    }
}
