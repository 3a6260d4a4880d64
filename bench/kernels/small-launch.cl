// Adds two short vectors, as array libraries do for each small operation.
// global: 2048
// arg: a float[2000] random 0 1
// arg: b float[2000] random 0 1
// out: sum float[2000] zeros
// arg: n int 2000
// launches: 200
kernel void add(global const float *a, global const float *b, global float *sum, int n) {
    int i = get_global_id(0);
    if (i < n)
        sum[i] = a[i] + b[i];
}
