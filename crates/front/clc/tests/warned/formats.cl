#include "common.h"

KERNEL {
    VARIABLES;
    printf("%d", x); // -Wformat
    printf("%f", n); // -Wformat
    printf("%d", L); // -Wformat
    printf("%ld", n); // -Wformat
    printf("%lu", n); // -Wformat
    printf("%u %x %c %d %hhd %hd", n, n, n, u, sc, sh);
    printf("%d %d %c %u", uc, b, sc, e);
    printf("%zu %zd %lu %td", sizeof n, L, sizeof n, L);
    printf("%d", sizeof n); // -Wformat
    printf("%s", n); // -Wformat
    printf("%s %s", c, "a");
    printf("%s", r); // -Wformat
    printf("%p %p", r, (global void *)r);
    printf("%p", n); // -Wformat
    printf("%d", r); // -Wformat
    printf("%v4hlf %v4hld", w, v);
    printf("%v4f", w); // -Wformat
    printf("%v4d", v);
    printf("%v2hlf", w); // -Wformat
    printf("%v4hld", w); // -Wformat
    printf("%f", w); // -Wformat
    printf("%v4hlf", x); // -Wformat
    printf("%v4lf", w); // -Wformat
    printf("%hlf", x); // -Wformat
    printf("%d"); // -Wformat-insufficient-args
    printf("a", n); // -Wformat-extra-args
    printf("%y", n); // -Wformat-invalid-specifier
    printf("%"); // -Wformat
    printf("");
    printf("%*d %.*f", n, n, n, x);
    printf("%*d", x, n); // -Wformat
    printf("%hf", x); // -Wformat
    printf("%n", &n); // -Wformat-invalid-specifier
    printf("%1$d", n);
    printf("%%");
#pragma wibble
#pragma OPENCL EXTENSION cl_none : enable // -Wignored-pragmas
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_byte_addressable_store : enable
#pragma pack(3) // -Wignored-pragmas
}
