// Global ids may need 64 bits.
// global: 4
// offset: 4294967294
// expect: 4294967294 4294967295 4294967296 4294967297
kernel void test(global ulong *result) {
    result[get_global_id(0) - get_global_offset(0)] = get_global_id(0);
}
