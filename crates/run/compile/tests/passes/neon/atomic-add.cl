// An atomic operation acquires and releases.
// bytes: 65536
// width: 1
// neon: 1 ldaddal; 1 swpal x; 0 ldaxr
// baseline: 2 ldaxr; 2 stlxr; 0 ldaddal; 0 swpal
kernel void test(global int *a, global long *b) {
    atom_xchg(b, (long)atomic_add(a, 3));
}
