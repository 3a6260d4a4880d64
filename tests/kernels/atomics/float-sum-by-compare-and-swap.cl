// A retry loop adds a float from every work-item.
// global: 1000
// expect: 1500
kernel void test(global float *result) {
    volatile global uint *bits = (volatile global uint *)result;
    uint old;
    do
        old = *bits;
    while (atomic_cmpxchg(bits, old, as_uint(as_float(old) + get_global_id(0) % 4)) != old);
}
