// A product of two 32-bit numbers needs neither to be extended.
// bytes: 65536
// neon: 4 umull; 0 ushll
kernel void test(global ulong *a, global const uint *b) {
    size_t i = get_global_id(0);
    a[i] = (ulong)b[i] * b[i + 1];
}
