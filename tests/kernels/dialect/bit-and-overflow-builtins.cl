// clang's functions of integers, folded and at run time.
// global: 1
// expect: 0 1 0
#include "../language/check.h"
enum { FOLDED = __builtin_clz(1) + __builtin_popcountl(7) + __builtin_ffs(8) + __builtin_clrsb(-1) + __builtin_parity(7) };
constant uint swapped = __builtin_bswap32(0x01020304);

kernel void test(global int *result) {
    int z = ZERO, i;
    uint u, carry;
    long l;
    ulong ul;
    uchar byte;
    CHECK(FOLDED == 31 + 3 + 4 + 31 + 1 && swapped == 0x04030201);
    CHECK(__builtin_clzl(1 + z) == 63 && __builtin_clzs(1 + z) == 15 && __builtin_ctzl(1L << 40 | z) == 40);
    CHECK(__builtin_ffs(z) == 0 && __builtin_ffs(INT_MIN + z) == 32 && __builtin_ffsl(LONG_MIN + z) == 64);
    CHECK(__builtin_clrsb(z) == 31 && __builtin_clrsb(z - 2) == 30 && __builtin_clrsbl(z + 1) == 62);
    CHECK(__builtin_parity(z + 3) == 0 && __builtin_abs(z - 3) - 4 < 0 && __builtin_labs(z - 5L) == 5);
    CHECK(__builtin_bitreverse8(z + 1) == 128 && __builtin_bitreverse16(z + 2) == 0x4000 && __builtin_bswap16(z + 1) == 256);
    CHECK(__builtin_rotateleft8(z + 0x81, 9) == 3 && __builtin_rotateright32(z + 1, 1) == 0x80000000);
    CHECK(__builtin_rotateright64(z + 1, z) == 1);

    CHECK(!__builtin_add_overflow(z + 1, 2, &i) && i == 3 && __builtin_sadd_overflow(INT_MAX, z + 1, &i) && i == INT_MIN);
    CHECK(__builtin_sub_overflow(z, 1, &u) && u == UINT_MAX && !__builtin_sub_overflow((uint)z, 1u, &i) && i == -1);
    CHECK(!__builtin_add_overflow(UINT_MAX, z - 1, &u) && __builtin_add_overflow(z + 255, 1, &byte) && byte == 0);
    CHECK(!__builtin_mul_overflow(UINT_MAX, z - 2, &l) && l == -2L * UINT_MAX && __builtin_umul_overflow(z + 65536, 65536, &u));
    CHECK(__builtin_mul_overflow(ULONG_MAX + z, ULONG_MAX, &l) && l == 1 && __builtin_mul_overflow(ULONG_MAX, z - 1, &ul));
    CHECK(!__builtin_mul_overflow(LONG_MIN, z - 1, &ul) && ul == 1UL << 63 && __builtin_smull_overflow(LONG_MIN, z - 1, &l));
    CHECK(!__builtin_mul_overflow(1UL << 63, z - 1, &l) && !__builtin_mul_overflow(z, LONG_MIN, &byte));
    CHECK(__builtin_addc(UINT_MAX, z, 1, &carry) == 0 && carry == 1 && __builtin_addc(1, z + 2, 0, &carry) == 3 && !carry);
    CHECK(__builtin_subcl(z, 0, 1, &ul) == ULONG_MAX && ul == 1);
    DONE;
}
