// A small table is looked up in registers.
// bytes: 65536
// neon: 2 tbl
kernel void test(global uint *a, global const uint *table) {
    size_t i = get_global_id(0);
    a[i] = table[a[i] & 15];
}
