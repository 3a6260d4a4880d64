// Bytes of the same sign take one dot product, and those of different signs two.
// bytes: 65536
// width: 4
// neon: 1 udot; 3 sdot; 0 mla
// baseline: 0 udot; 0 sdot
kernel void test(global int *out, global const uint *a, global const uint *b) {
    size_t i = get_global_id(0);
    out[i] = dot_4x8packed_uu_uint(a[i], b[i]) ^ dot_4x8packed_ss_int(a[i], b[i]) ^ dot_4x8packed_su_int(a[i], b[i]);
}
