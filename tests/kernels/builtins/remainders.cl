// Remainders are exact however far apart their operands are, and remquo keeps seven bits of the quotient.
// global: 1
// expect: 0 1
#include "check.h"

kernel void test(global int *result) {
    TWO(fmod, -6, 3, -0.0); TWO(fmod, -7, -3, -1); TWO(fmod, 1, 0, NAN); TWO(fmod, INFINITY, 1, NAN);
    TWO(fmod, -2, INFINITY, -2); TWO(fmod, 0, 0, NAN); TWO(fmod, 1, NAN, NAN); TWO(fmod, 0x1p127, 3, 2);
    SAME(fmod(F(0x1p127f), F(0x3p-149f)), 0x1p-149); SAME(fmod(D(0x1p1023), D(0x3p-1074)), 0x2p-1074);
    TWO(remainder, 5, 2, 1); TWO(remainder, 7, 2, -1); TWO(remainder, -4, 2, -0.0); TWO(remainder, 1, INFINITY, 1);
    SAME(remainder(F(FLT_MAX), F(0x1p127f)), -0x1p104); SAME(remainder(D(0x3p-1074), D(0x2p-1074)), -0x1p-1074);
    int quotient;
    SAME(remquo(F(-7), F(2), &quotient), 1); CHECK(quotient == -4);
    SAME(remquo(F(0x1p100f), F(3), &quotient), 1); CHECK(quotient == 0x55);
    SAME(remquo(D(0x1p1001), D(-3), &quotient), -1); CHECK(quotient == -0x2b);
    SAME(remquo(D(INFINITY), D(3), &quotient), NAN); CHECK(quotient == 0);
    result[1] = 1;
}
