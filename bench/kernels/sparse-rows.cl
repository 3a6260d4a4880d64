// A sparse matrix in compressed rows of 0 to 31 entries, times a vector.
// global: 65536
// arg: starts int[65537] sums 0 32
// arg: columns int[65536*32] random 0 65536
// arg: entries float[65536*32] random -1 1
// arg: x float[65536] random -1 1
// out: y float[65536] zeros
// bytes: 8*65536*16
kernel void multiply(global const int *starts, global const int *columns, global const float *entries,
                     global const float *x, global float *y) {
    int row = get_global_id(0);
    float sum = 0;
    for (int k = starts[row]; k < starts[row + 1]; k++)
        sum += entries[k] * x[columns[k]];
    y[row] = sum;
}
