// The lanes of a lone work-item share out its loop.
// global: 1
// local: 1
// remarks: 1 vectorized; 1 scalar
kernel void test(global const int *in, global int *out, int count) {
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += in[i];
    *out = sum;
}
