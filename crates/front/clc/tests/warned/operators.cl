#include "common.h"

KERNEL {
    VARIABLES;
    n = n / 0; // -Wdivision-by-zero
    n %= 0; // -Wdivision-by-zero
    x = x / 0;
    x = n / 0.0f;
    v = v / 0;
    n = DIV(n); // -Wdivision-by-zero
    n = n & 1 == 0; // -Wparentheses
    n = n == 1 & n; // -Wparentheses
    n = n == 1 & n == 2;
    n = n == 1 | n & 2 ;
    n = n == 1 & n == 2 & n == 3;
    n = n ^ 1 < 2; // -Wparentheses
    n = AND(n, n); // -Wparentheses
    n = M(n & 1 == 0); // -Wparentheses
    n = n & n | n;
    n = n && n || n;
    n = n << 1 + n; // -Wshift-op-parentheses
    n = n - 1 >> n; // -Wshift-op-parentheses
    n = M(n << 1 + n); // -Wshift-op-parentheses
    n = n + (n > 1) ? 1 : 2; // -Wparentheses
    n = n + b ? 1 : 2; // -Wparentheses
    n = n & (n > 1) ? 1 : 2; // -Wbitwise-conditional-parentheses
    n = n * !n ? 1 : 2; // -Wparentheses
    n = !n == 1; // -Wlogical-not-parentheses
    n = !n < n; // -Wlogical-not-parentheses
    n = !n == b;
    n = !b == 1;
    n = !n & 1; // -Wlogical-not-parentheses
    n = !n == (n < 2);
    n = n < n < 2; // -Wtautological-compare -Wtautological-constant-out-of-range-compare
    n = n && 2; // -Wconstant-logical-operand
    n = n || 2; // -Wconstant-logical-operand
    n = n && 1; // -Wconstant-logical-operand
    n = n || 0; // -Wconstant-logical-operand
    n = n && FOUR; // -Wconstant-logical-operand
    n = (n < 1) && 2; // -Wconstant-logical-operand
    n = x && 2;
    n = n << 32;
    n = n << -1;
    n = 1 << 31;
    n = 2 << 31;
    n = 4 << 30;
    L = 1 << 32;
    n = -1 << 2;
    n = 2147483647 + 1; // -Winteger-overflow
    n = 65536 * 65536; // -Winteger-overflow
    L = 65536 * 65536; // -Winteger-overflow
    n = n + 65536 * 65536; // -Winteger-overflow
    if (65536 * 65536) {} // -Winteger-overflow
    g(65536 * 65536); // -Winteger-overflow
    n = -(-2147483647 - 1);
}
