// SHA-1's compression of one block for each work-item, with rotates spelled as shifts.
// global: 65536
// arg: blocks uint[65536*16] random 0 4294967296
// out: digests uint[65536*5] zeros
#define ROTATE(x, n) ((x) << (n) | (x) >> (32 - (n)))

kernel void compress(global const uint *blocks, global uint *digests) {
    size_t id = get_global_id(0);
    uint w[80];
    for (int t = 0; t < 16; t++)
        w[t] = blocks[id * 16 + t];
    for (int t = 16; t < 80; t++)
        w[t] = ROTATE(w[t - 3] ^ w[t - 8] ^ w[t - 14] ^ w[t - 16], 1);

    const uint start[5] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
    uint a = start[0], b = start[1], c = start[2], d = start[3], e = start[4];
    for (int t = 0; t < 80; t++) {
        uint mixed;
        if (t < 20)
            mixed = ((b & c) | (~b & d)) + 0x5a827999;
        else if (t < 40)
            mixed = (b ^ c ^ d) + 0x6ed9eba1;
        else if (t < 60)
            mixed = ((b & c) | (b & d) | (c & d)) + 0x8f1bbcdc;
        else
            mixed = (b ^ c ^ d) + 0xca62c1d6;
        uint next = ROTATE(a, 5) + mixed + e + w[t];
        e = d, d = c, c = ROTATE(b, 30), b = a, a = next;
    }
    const uint end[5] = {a, b, c, d, e};
    for (int i = 0; i < 5; i++)
        digests[id * 5 + i] = start[i] + end[i];
}
