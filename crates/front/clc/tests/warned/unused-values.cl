#include "common.h"

KERNEL {
    VARIABLES;
    n == 1; // -Wunused-comparison
    n < 1; // -Wunused-comparison
    n + 1; // -Wunused-value
    n; // -Wunused-value
    1; // -Wunused-value
    (void)n;
    *r; // -Wunused-value
    r[0]; // -Wunused-value
    -n; // -Wunused-value
    g(1) + 1; // -Wunused-value
    n && g(1);
    g(1) && n;
    n ? g(1) : 0;
    n ? 1 : 0; // -Wunused-value
    (long)g(1); // -Wunused-value
    (long)n; // -Wunused-value
    &n; // -Wunused-value
    sizeof(n); // -Wunused-value
    "a"; // -Wunused-value
    s.a; // -Wunused-value
    w.x; // -Wunused-value
    w == w; // -Wunused-comparison
    CMP(n);
    ID(n); // -Wunused-value
    M(n); // -Wunused-value
    ZERO;
    M(n + 1); // -Wunused-value
    M(n == 1); // -Wunused-comparison
    n = (1, 2); // -Wunused-value
    n = (n, g(1)); // -Wunused-value
    g(1), n; // -Wunused-value
    n = (g(1), n);
    n = (ZERO, 1);
    for (n; n; n) {} // -Wunused-value
    ({ n; }); // -Wunused-value
    n = ({ n; n; }); // -Wunused-value
    min(n, n); // -Wunused-value
    get_global_id(0); // -Wunused-value
    sqrt(x); // -Wunused-value
    atomic_add(r, 1);
    convert_int(x); // -Wunused-value
    as_int(x);
    pure(1); // -Wunused-value
    wur(); // -Wunused-result
    n = dep(); // -Wdeprecated-declarations
    (float4)(x, x, x, x); // -Wunused-value
    w = (float4)((1, 2)); // -Wunused-value
}
