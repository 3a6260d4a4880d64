// A series of the functions for which a program asks for speed.
// global: 4194304
// out: results float[4194304] zeros
// tolerance: 1e-3
kernel void series(global float *results) {
    float x = get_global_id(0) * 1e-7f + 0.1f, sum = 9;
    for (int k = 1; k < 33; k++)
        sum += native_divide(native_sin(x * k) + native_log(x + k), native_sqrt(x + k)) + native_exp(-x * k);
    results[get_global_id(0)] = sum;
}
