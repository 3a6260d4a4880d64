// Halves are converted in vectors.
// bytes: 65536
// neon: 2 fcvtl; 2 fcvtn
kernel void test(global half *a) {
    size_t i = get_global_id(0);
    vstore_half(vload_half(i, a) * 3, i, a);
}
