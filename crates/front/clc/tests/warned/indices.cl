#include "common.h"

KERNEL {
    VARIABLES;
    a[4] = 1; // -Warray-bounds
    a[-1] = 1; // -Warray-bounds
    hp(&a[4]);
    hp(&a[5]); // -Warray-bounds
    hp(a + 5);
    n = *(a + 4);
    n = sizeof(a[4]);
    n = m[2][0] + m[0][3]; // -Warray-bounds
    hp(m[2]); // -Warray-bounds
    hp(&m[2][0]);
    n = s.t[1];
    n = s2.t[2] + s2.z[1]; // -Warray-bounds
    IDX(a) = 1; // -Warray-bounds
    a[FOUR] = 1; // -Warray-bounds
    if (0) a[4] = 1;
    n = 0 ? a[4] : 0;
    n = 0 && a[4];
    if (0) n = n / 0;
    if (sizeof(int) == 8) n = 1 << 40;
    if (0) h(300);
    if (0) uc = 300;
    n = "ab"[3]; // -Warray-bounds
    { const int i = 4; a[i] = 0; n = n / (i - 4); } // -Warray-bounds -Wdivision-by-zero
}
