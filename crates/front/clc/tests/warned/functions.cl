#include "common.h"

int r1(int n) { if (n) return 1; } // -Wreturn-type
int r2(int n) { } // -Wreturn-type
int r3(int n) { while (1) { if (n) return 1; } }
int r4(enum E n) { switch (n) { case A: case B: case C: return 1; } }
int r5(int n) { __builtin_unreachable(); }
int r6(int n) { if (1) return 1; }
int *r7(int n) { return &n; } // -Wreturn-stack-address
int *r8(int n) { int a[2]; return a; } // -Wreturn-stack-address
int r9(int a[4]) { return sizeof(a) + a[4]; } // -Wsizeof-array-argument
int r10(int n) { return r10(n); }
extern constant int ex = 1; // -Wextern-initializer
int r16(int n) { if (n) return 1; if (!n) return 2; } // -Wreturn-type
void r18(void) { return g(1), h(1); }
uchar r20(void) { return 256; } // -Wconstant-conversion
constant uchar t1[] = {256, 1.5, 1 / 0.0 > 1}; // -Wconstant-conversion -Wliteral-conversion
constant int t2 = 65536 * 65536; // -Winteger-overflow
const int r21(void);
int r22(enum E *n) { switch (*n) { case A: case B: case C: return 1; } }
int r23(int n) { switch (n) { case A: case B: case C: return 1; } } // -Wreturn-type
int r24(int n) { switch (n) { case 1: break; default: return 1; } } // -Wreturn-type
int r25(int n) { do { if (n) continue; return 1; } while (0); } // -Wreturn-type
int r26(int n) { for (;;) { switch (n) { case 1: break; } if (0) break; } }
int r27(int n) { again: if (n--) goto again; else return 1; }
int r28(int n) { int a[2]; switch (sizeof n) { case 8: return a[2]; case 4: return a[1]; } }
typedef int Twice;
typedef int Twice; // -Wtypedef-redefinition
static untyped(int n) { return n; } // -Wimplicit-int
constant int old[] = {[1] 2}; // -Wgnu-designator
void r29(global int *p, global float *q, int n) {
    n = p == q; // -Wcompare-distinct-pointer-types
    n = p == 1; // -Wpointer-integer-compare
    p = n ? p : q; // -Wpointer-type-mismatch
    p = n ? p : 1; // -Wconditional-type-mismatch
    p = n; // -Wint-conversion
    p = (global void *)n; // -Wint-to-void-pointer-cast
    __builtin_assume(n++); // -Wassume
}
