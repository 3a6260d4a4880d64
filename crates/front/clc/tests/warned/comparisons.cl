#include "common.h"

KERNEL {
    VARIABLES;
    n = n == n; // -Wtautological-compare
    n = a == 0; // -Wtautological-pointer-compare
    n = &n != 0; // -Wtautological-pointer-compare
    if (a) {}
    if (&n) {}
    if (s.t) {}
    n = !a;
    n = uc == 256; // -Wtautological-constant-out-of-range-compare
    n = uc < 256; // -Wtautological-constant-out-of-range-compare
    n = uc <= 255;
    n = sc == 200; // -Wtautological-constant-out-of-range-compare
    n = u < 0;
    n = u >= 0;
    n = n == 0x100000000; // -Wtautological-constant-out-of-range-compare
    n = u == -1;
    n = uc == -1; // -Wtautological-constant-out-of-range-compare
    n = uc == ZERO - 1; // -Wtautological-constant-out-of-range-compare
    n = M(uc == 256); // -Wtautological-constant-out-of-range-compare
    n = b == 2; // -Wtautological-constant-out-of-range-compare
    n = (n < 1) == 2; // -Wtautological-constant-out-of-range-compare
    n = e == 5;
    n = (n & 4) == 3;
    n = n > 5 && n < 2;
    n = n < u;
    n = c == "a"; // -Wstring-compare
    n = *("abc" + n); // -Wstring-plus-int
    n = e == X;
    n = A == X;
    he(X); // -Wenum-conversion
    switch (e) { case A: break; } // -Wswitch
    switch (e) { case A: case B: case C: case 7: break; } // -Wswitch
    switch (e) { case A: break; default: break; }
    switch (b) { case 1: break; } // -Wswitch-bool
    switch (n < 1) { case 1: break; } // -Wswitch-bool
    switch (uc) { case 256: break; } // -Wswitch
    switch (n) { case 0x100000000: break; } // -Wswitch
    n = n++ + n++; // -Wunsequenced
    n = n++; // -Wunsequenced
    a[n] = n++; // -Wunsequenced
    g(n++ + n); // -Wunsequenced
    n = ++n; // -Wunsequenced
    n = n++ && n++; // -Wunsequenced
    a[n++] = a[n++]; // -Wunsequenced
    n =+ 1; // -W
    n =- 1; // -W
    n =! n;
    n = ~b;
    n = ~(n < 1);
    n = 2 ^ 8; // -Wxor-used-as-pow
    n = 10 ^ 3; // -Wxor-used-as-pow
    if (n) if (u) g(1); else g(2); // -Wdangling-else
    if (n) { if (u) g(1); else g(2); }
    if (n << 2) {}
    if (1 << 2) {}
    if (n ? 2 : 3) {}
    if (n | 4) {}
}
