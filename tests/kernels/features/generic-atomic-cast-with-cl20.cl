// A plain buffer cast to `atomic_uint *` with no address space, which OpenCL C 2.0 programs write (needs generic pointers).
// options: --options=-cl-std=CL2.0
// global: 8
// local: 4
// expect: 8
kernel void test(global int *result) { atomic_fetch_add((atomic_uint *)result, 1); }
