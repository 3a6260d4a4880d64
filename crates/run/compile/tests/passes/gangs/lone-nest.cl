// The lanes of a lone work-item share out the outer loop of a nest, since the inner one's sum must keep its order.
// global: 1
// local: 1
// remarks: 1 vectorized; 0 gather
kernel void test(global const float *matrix, global const float *vector, global float *out, int n) {
    for (int column = 0; column < n; column++) {
        float sum = 0;
        for (int row = 0; row < n; row++)
            sum += vector[row] * matrix[row * n + column];
        out[column] = sum;
    }
}
