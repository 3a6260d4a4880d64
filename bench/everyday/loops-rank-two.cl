// Adds two outer products to a matrix of doubles.
// global: 1024,1024
// local: 32,8
// arg: u double[2048] random 0 1
// arg: v double[2048] random 0 1
// out: a double[1024*1024] random 0 1
// arg: n int 1024
kernel void run(global const double *u, global const double *v, global double *a, int n) {
    int j = get_global_id(0), i = get_global_id(1);
    if (i < n && j < n) a[i * n + j] += u[i] * v[j] + u[n + i] * v[n + j];
}
