// Rounds of 64-bit multiplies, shifts and rotates.
// global: 131072
// out: hashes ulong[131072] zeros
// arg: rounds int 32
kernel void scramble(global ulong *hashes, int rounds) {
    ulong h = get_global_id(0);
    for (int i = 0; i < rounds; i++) {
        h = (h ^ h >> 31) * 0x9e3779b97f4a7c15UL;
        h = rotate(h, 23UL) + i;
    }
    hashes[get_global_id(0)] = h;
}
