// So does a comparison.
// bytes: 65536
// width: 1
// neon: 1 casal
// baseline: 1 ldaxr; 1 stlxr; 0 casal
kernel void test(global int *a) {
    a[1] = atomic_cmpxchg(a, 1, 2);
}
