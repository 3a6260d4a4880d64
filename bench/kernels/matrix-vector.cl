// A matrix times a vector, with one work-item for each row.
// global: 1536
// arg: matrix float[1536*1200] random -1 1
// arg: x float[1200] random -1 1
// out: y float[1536] zeros
// arg: columns int 1200
// bytes: 4*1536*1200
kernel void multiply(global const float *matrix, global const float *x, global float *y, int columns) {
    int row = get_global_id(0);
    float sum = 0;
    for (int k = 0; k < columns; k++)
        sum += matrix[row * columns + k] * x[k];
    y[row] = sum;
}
