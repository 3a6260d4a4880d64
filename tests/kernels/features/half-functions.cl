// Halves in vectors, conversions, built-in functions, constants and arguments.
// global: 1
// arg: given=1.5,-2
// prints: 1.5 1.5,-2.0
// expect: 0 1 0
#include "../language/check.h"
#define BITS(x) as_ushort((half)(x))
constant half table[] = {0.5h, 3, HALF_MAX};
typedef struct { char tag; half value; } Tagged;
__attribute__((noinline)) half twice(half x) { return x + x; }

kernel void test(global int *result, half2 given) {
    int z = ZERO, exponent;
    half x = given.x, one = 1 + z, whole;
    printf("%.1f %.1v2hf\n", x, given);
    CHECK(sizeof(x + 1) == 2 && sizeof(x + 1.0f) == 4 && sizeof(fmax(x, 0)) == 2 && sizeof(fmax(x, 0.0f)) == 4);
    CHECK(twice(x) == 3 && table[z + 2] == 65504 && table[z] == 0.5f && sizeof(Tagged) == 4 && BITS(M_PI_H) == 0x4248);
    // 1 + 2^-10, times 2^-11 - 2^-21, plus 1 + 2^-10, is just below a tie. A float would round it onto the tie.
    half a = as_half((ushort)(0x3c01 + z)), b = as_half((ushort)0x0ffe);
    CHECK(BITS(fma(a, b, a)) == 0x3c01 && BITS(fma(0x1.004p0h, 0x1.ff8p-12h, 0x1.004p0h)) == 0x3c01);
    CHECK(BITS(1.00048828125 + 0x1p-40 + z) == 0x3c01 && BITS(2049 + z) == 0x6800 && (int)-x == -1);
    CHECK(BITS(convert_half_rtp(2049 + z)) == 0x6801 && BITS(convert_half_rtz(1e6f + z)) == 0x7bff);
    CHECK(BITS(convert_half_rtn(-1e-9 - z)) == 0x8001 && convert_half_rtz(ULONG_MAX - z) == HALF_MAX);
    CHECK(convert_half_rtz((ushort)(65535 - z)) == HALF_MAX && convert_int_rte(x) == 2 && convert_char_sat(x * 1000) == 127);
    SAME(convert_float2(given * given - x), (float2)(0.75f, 2.5f));
    SAME(given < 0, (short2)(0, -1));
    SAME(select(given, -given, signbit(given)), fabs(given));
    CHECK(isinf(HALF_MAX * x) && isnan(nan((ushort)z)) && isnormal(HALF_MIN * one) && !isnormal(HALF_MIN / x) && isfinite(x));
    CHECK(BITS(nextafter(one, 2)) == 0x3c01 && BITS(sqrt(one * 2)) == 0x3da8 && BITS(exp(one)) == 0x4170 && floor(-x) == -2);
    CHECK(frexp(x, &exponent) == 0.75h && exponent == 1 && modf(x, &whole) == 0.5h && whole == 1 && ldexp(x, -24) == 0x1p-23h);
    CHECK(BITS(fract(-0x1p-20h * one, &whole)) == 0x3bff && ilogb(0x1p-24h * one) == -24 && pown(x, 3) == 3.375h);
    CHECK(length(given * 200) == 500 && dot(given, given) == 6.25h && clamp(x, 0, 1) == 1 && mix(one, 3, 0.5h) == 2);

    half memory[5] = {1, 2, 3, 4, x};
    memory[z]++;
    vstore2(vload2(0, memory + 3), z, memory + 1);
    CHECK(memory[0] == 2 && memory[2] == x && vload_half(z + 1, memory) == 4);
    DONE;
}
