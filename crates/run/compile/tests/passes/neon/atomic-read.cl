// One that may change nothing still acquires.
// bytes: 65536
// width: 1
// neon: 1 ldar w; 1 casal
kernel void test(global int *a, int n) {
    a[1] = atomic_max(a, n);
}
