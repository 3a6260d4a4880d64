#include "common.h"

KERNEL {
    VARIABLES;
    n = *(int *)0; // -Wnull-dereference
    n = *(global int *)0; // -Wnull-dereference
    hu(&n); // -Wpointer-sign
    hp(&x); // -Wincompatible-pointer-types
    { const int z = 1; hp(&z); } // -Wincompatible-pointer-types-discards-qualifiers
    n = sizeof(r) / sizeof(r[0]); // -Wsizeof-pointer-div
    n = sizeof(a) / sizeof(short); // -Wsizeof-array-div
    n = sizeof(n++); // -Wunevaluated-expression
    { int z = z + 1; }
    { int z; g(z); }
    { int z[2] = {[0] = 1, [0] = 2}; } // -Winitializer-overrides
    { char z[2] = "abc"; char y[2] = "ab"; } // -Wexcess-initializers
    { int z = {1}; struct S y = {{1}}; } // -Wbraced-scalar-init
    { const const int z = 1; } // -Wduplicate-decl-specifier
    { int; } // -Wmissing-declarations
    { struct S; struct { int a; }; typedef int; } // -Wmissing-declarations
    { int z __attribute__((wibble)); } // -Wunknown-attributes
    n = (int)r; r = (global int *)n; // -Wint-to-pointer-cast -Wpointer-to-int-cast
    n = (int)(global void *)r; // -Wvoid-pointer-to-int-cast
    n = abs(u);
    n = n / 2 * 1.0f;
    x = 1 / 2;
}
