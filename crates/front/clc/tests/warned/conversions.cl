#include "common.h"

KERNEL {
    VARIABLES;
    uc = 256; // -Wconstant-conversion
    uc = 255; sc = 255; sc = 0xff; uc = -1; uc = -128; // -Wconstant-conversion
    uc = -129; // -Wconstant-conversion
    sh = 40000; // -Wconstant-conversion
    sh = 0x9000;
    sh = 100 * 400; // -Wconstant-conversion
    sc = 128 + 0; // -Wconstant-conversion
    n = 3000000000; // -Wconstant-conversion
    n = 0xffffffff; u = -1; n = 4294967295u; u = ~0UL; // -Wconstant-conversion
    n = 0x100000000; // -Wconstant-conversion
    u = 0xffffffffffffffffUL; // -Wconstant-conversion
    n = M(0x100000000); // -Wconstant-conversion
    uc += 256;
    uc &= ~0x80; uc &= 0x100;
    { char z[] = {200, 0xc8}; uchar y[] = {256}; } // -Wconstant-conversion
    { uchar4 z = 256; z = (uchar4)(256, 1, 1, 1); } // -Wconstant-conversion
    n = 1.5; // -Wliteral-conversion
    n = 1.5f; // -Wliteral-conversion
    n = 2.0;
    n = -1.5; // -Wliteral-conversion
    n = 1e20; // -Wliteral-conversion
    n = 1.5 + 1;
    n = 1e20 * 2;
    u = -1.0; // -Wliteral-conversion
    n *= 1.5;
    b = 1.5; // -Wliteral-conversion
    b = 2;
    g(1.5f); // -Wliteral-conversion
    n = min(n, (int)1.5);
    r[0] = mad24(n, n, 1.5f); // -Wliteral-conversion
    x = 16777217; // -Wimplicit-const-int-float-conversion
    x = 2147483647; // -Wimplicit-const-int-float-conversion
    x = x / 2147483647; // -Wimplicit-const-int-float-conversion
    x = x / UINT_MAX; // -Wimplicit-const-int-float-conversion
    n = x < 0xffffffff; // -Wimplicit-const-int-float-conversion
    d = 0x7fffffffffffffffL; // -Wimplicit-const-int-float-conversion
    x = 0.1;
    x = 1e40;
    x = 1e40f; // -Wliteral-range
    x = 1e-50f; // -Wliteral-range
    d = 1e400; // -Wliteral-range
    UL = 18446744073709551615;
    n = 'ab'; // -Wmultichar
    n = 'abcd';
    n = '\q'; // -Wunknown-escape-sequence
}
