// Logic on three values is one operation.
// costs: card
// flat: 4 logic; 0 = xor; 0 = or; 0 = not
kernel void test(global uint *p) {
    p += 256 * get_global_id(0);
    uint a = p[0], b = p[1], c = p[2], d = p[3], e = p[4];
    p[6] = c ^ (a & (b ^ c));
    p[8] = (b & d) | (e & (b | d)) | ~(b | d | e);
    p[10] = a ^ e ^ d ^ p[5] ^ b;
}
