// y += a * x, with the usual guard, on arrays that fit in the last cache.
// global: 1000192
// local: 256
// arg: a float 0.5
// arg: x float[1000000] random -1 1
// out: y float[1000000] random -1 1
// arg: n int 1000000
// bytes: 12*1000000
kernel void saxpy(float a, global const float *x, global float *y, int n) {
    int i = get_global_id(0);
    if (i < n)
        y[i] += a * x[i];
}
