// All 32 iterations of `<= 31` go to the lanes, and none is left for a scalar store.
// global: 1
// remarks: 1 vectorized; 0 uniform-access
kernel void test(global float *x) {
    for (int i = 0; i <= 31; i++) x[i] = sqrt(x[i]) * x[i] + 3;
}
