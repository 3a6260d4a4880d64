// Promotions, the usual arithmetic conversions and the types of literals follow C99.
// global: 1
// expect: 0 1 0
#include "check.h"

kernel void test(global int *result) {
    int z = ZERO;
    uchar big = 200 + z;
    char small = -100 + z;
    CHECK(big + big == 400 && (uchar)(big + big) == 144 && ~big == -201 && -small == 100);
    CHECK(big << 4 == 3200 && small >> 2 == -25 && (uint)small >> 28 == 15);
    CHECK((z - 1 < 1u) == 0 && (z - 1 < 1L) == 1 && (z - 1u) / 2 == 0x7fffffff && (z - 1L + 0u) / 2 == 0);
    CHECK((z - 7) / 2 == -3 && (z - 7) % 2 == -1 && (z + 7) % -2 == 1);
    CHECK((1 + z) << 33 == 2 && (1L + z) << 33 == 8589934592 && 1 << (65 + z) == 2);
    CHECK(sizeof(2147483648) == 8 && sizeof(0x80000000) == 4 && sizeof('a') == 4 && sizeof(1.0) == 8 && sizeof(1.f) == 4);
    CHECK(-2147483648 < 0 && -0x80000000 > 0 && 010 == 8 && 0b101 == 5 && '\377' == -1 && '\n' == 10 && '\x41' == 'A');
    CHECK(0x1.8p1f == 3 && 1e2 == 100 && .5f == 0x.8p0 && as_uint(0x1p-149f) == 1 && as_uint(FLT_MAX) == 0x7f7fffff);
    CHECK((int)(z - 2.9f) == -2 && (uint)(z + 3e9f) == 3000000000u && (float)(z + 0xffffffffu) == 0x1p32f);
    CHECK((double)(z + 0.1f) != 0.1 && (float)(z + 0.1) == 0.1f && (long)(z + 1e18) == 1000000000000000000);
    bool truth = 256 + z;
    CHECK(truth == 1 && (bool)(0.5f + z) && !(bool)(-0.0f * (z + 1)) && (float)truth == 1.0f && sizeof(z < 1) == 4);
    truth += 2;
    CHECK(truth == 1);
    truth -= 1;
    CHECK(!truth);
    int n = 3 + z;
    n *= 1.5f;
    big += 100;
    small >>= 1;
    big /= -2;
    CHECK(n == 4 && big == 234 && small == -50);
    CHECK(sizeof(z ? big : small) == 4 && (z ? 1 : 2.5f) == 2.5f && (!z ? -1 : 0u) > 0);
    DONE;
}
