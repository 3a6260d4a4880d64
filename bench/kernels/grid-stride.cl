// A triad in which each work-item strides over the array, as code from GPUs does.
// global: 16384
// local: 128
// out: a double[2*1024*1024] zeros
// arg: b double[2*1024*1024] random 0 1
// arg: c double[2*1024*1024] random 0 1
// arg: n uint 2097152
// bytes: 24*2*1024*1024
kernel void triad(global double *a, global const double *b, global const double *c, uint n) {
    for (size_t i = get_global_id(0); i < n; i += get_global_size(0))
        a[i] = b[i] + 3.0 * c[i];
}
