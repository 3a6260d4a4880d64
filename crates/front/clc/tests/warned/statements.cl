#include "common.h"

KERNEL {
    VARIABLES;
    if (n = 1) {} // -Wparentheses
    if ((n = 1)) {}
    if (n |= 1) {} // -Wparentheses
    if (n += 1) {}
    while (n = 1) {} for (;n = 1;) {} do {} while (n = 1); // -Wparentheses
    n = (n = 1) ? 1 : 2; n = !(n = 1); // -Wunsequenced
    if ((n == 1)) {} // -Wparentheses-equality
    if ((1 == n)) {}
    if (EQ(n, 1)) {}
    if ((M(n) == 1)) {} // -Wparentheses-equality
    if ((n == ZERO)) {} // -Wparentheses-equality
    ASG(n) // -Wparentheses
    if (n); g(1); // -Wempty-body
    if (n); else g(1);
    if (n) NOTHING;
    switch (n); // -Wempty-body
    for (;n;); { g(1); } // -Wempty-body
    while (n); g(1); // -Wempty-body
}
