// A rotation is two instructions or a table lookup, and a choice of bits is one.
// bytes: 65536
// neon: 2 sri; 2 tbl; 2 rev32; 2 cnt; 0 eor; 0 bic
kernel void test(global uint *a, global const uint *b) {
    size_t i = get_global_id(0);
    uint x = a[i], y = b[i];
    a[i] = bitselect(rotate(x, 7u), rotate(y, 8u), rotate(x, 16u)) + popcount(y);
}
