// The extensions of other compilers that real programs lean on.
// kernel: test
// global: 1
// expect: 0 1 0
#include "check.h"

#define SQUARE(x) ({ __typeof__(x) once = (x); once * once; })
typedef float pair __attribute__((ext_vector_type(2)));
_Static_assert(sizeof(pair) == 8, "two floats");

int __attribute__((overloadable)) kind(int x) { return 1; }
int __attribute__((overloadable)) kind(float x) { return 2; }
int __attribute__((overloadable)) kind(global int *x) { return 3; }
int __attribute__((overloadable)) kind(int2 x) { return 4; }
inline __attribute__((always_inline)) int (identity)(int x) { return x; }

kernel void helper(global int *out) { *out = 1; }

kernel void test(global int *result) {
    int z = ZERO, n = 2 + z, total = 0;
    CHECK(SQUARE(++n) == 9 && n == 3 && ((pair)(1, 2)).y == 2 && (identity)(4) == 4);
    CHECK(kind((char)1) == 1 && kind(1.0f) == 2 && kind(result) == 3 && kind((int2)(0)) == 4);
#pragma unroll 2
    for (int i = 0; i < 6; i++) total += ({ if (i == 1) continue; if (__builtin_expect(i == 4, 0)) break; i; });
    __attribute__((opencl_unroll_hint)) while (n--) total += 10;
    CHECK(total == 35 && __builtin_bswap32(0x01020304 + z) == 0x04030201 && __func__[1] == 'e');
    switch (z + 7) {
    case 1 ... 5: total = 0; break;
    case 6 ... 9: total = 1;
    }
    CHECK(total == 1);
    helper(result + 1);
}
