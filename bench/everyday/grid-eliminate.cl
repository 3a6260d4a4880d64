// One step of Gaussian elimination, with x going down the rows.
// global: 1024,1024
// arg: factors float[1024] random 0 1
// out: a float[1024*1024] random 0 1
// arg: n int 1024
// arg: step int 3
kernel void eliminate(global const float *factors, global float *a, int n, int step) {
    int row = get_global_id(0), column = get_global_id(1);
    if (row < n - 1 - step && column < n - step)
        a[n * (row + 1 + step) + column + step] -= factors[row + 1 + step] * a[n * step + column + step];
}
