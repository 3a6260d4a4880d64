// A series: nothing but math functions.
// global: 1048576
// out: results float[1048576] zeros
// tolerance: 1e-3
kernel void series(global float *results) {
    float x = get_global_id(0) * 1e-6f + 0.1f, sum = 9;
    for (int k = 1; k < 17; k++) sum += tanh(x * k) + log(x + k) + exp(-x * k);
    results[get_global_id(0)] = sum;
}
