// Fields of no bits and of all bits, at each width, and dot products of packed bytes.
// global: 1
// expect: 0 1 0
#include "../language/check.h"
kernel void test(global int *result) {
    uint z = ZERO, word = 0x80f0a5ff + z;
    CHECK(bitfield_insert(word, 0x13u, 8, 4) == 0x80f0a3ff && bitfield_insert(word, 7u, 32, z) == word);
    CHECK(bitfield_insert(word, 7u, z, z + 32) == 7 && bitfield_insert((uchar)z, (uchar)255, 6, 2) == 0xc0);
    CHECK(bitfield_extract_unsigned(word, 8, 8) == 0xa5 && bitfield_extract_signed(word, 8, 8) == -91);
    CHECK(bitfield_extract_signed(word, z, z + 32) == (int)word && bitfield_extract_signed(word, 5, z) == 0);
    CHECK(bitfield_extract_unsigned(-1L + z, 60, 4) == 15 && bitfield_extract_signed((short)(z + 0x70), 4, 4) == 7);
    SAME(bitfield_extract_signed((uchar2)(0xf0, 0x70 + z), 4, 4), (char2)(-1, 7));
    SAME(bit_reverse((ushort2)(1, 6 + z)), (ushort2)(0x8000, 0x6000));
    CHECK(bit_reverse((char)(z + 1)) == -128 && bit_reverse(2UL + z) == 1UL << 62);

    uint other = 0x01ff0002;
    CHECK(dot_4x8packed_uu_uint(word, other) == 128 + 240 * 255 + 255 * 2);
    CHECK(dot_4x8packed_ss_int(word, other) == -128 + 16 - 2 && dot_4x8packed_us_int(word, other) == 128 - 240 + 510);
    CHECK(dot_4x8packed_su_int(word, other) == -128 - 16 * 255 - 2);
    CHECK(dot_acc_sat_4x8packed_ss_int(word, other, INT_MIN) == INT_MIN && dot_acc_sat_4x8packed_us_int(word, other, 2) == 400);
    DONE;
}
