// A lock leaves the code before it as it was, and gives way to the group's other gangs.
// vector: 1 i32x8 = multiply; 2 yield
// remarks: 1 waits; 1 width; 0 scalar
kernel void test(global const int *in, global int *p) {
    int own = in[get_global_id(0)] * 12345;
    while (atomic_cmpxchg(p, 0, 1) != 0);
    atomic_add(p + 1, own);
    atomic_xchg(p, 0);
}
