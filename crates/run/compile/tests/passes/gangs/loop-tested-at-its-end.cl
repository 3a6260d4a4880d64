// A loop as LLVM writes it, with a test before it and one at its end, still goes to the lanes.
// global: 1
// remarks: 1 vectorized
kernel void test(global float *x, int n) {
    if (n <= 0) return;
    int i = 0;
    do x[i] = x[i] * 2 + 1;
    while (++i < n);
}
