// 64-bit atomics carry into their high halves.
// global: 300
// expect: 1288490233350 -2568390443008 328753976705025
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

kernel void test(global long *result) {
    long id = get_global_id(0);
    atom_add(&result[0], 0xffffffffL + id);
    atom_min(&result[1], -(id << 33));
    atom_max(&result[2], id << 40 | (300 - id));
}
