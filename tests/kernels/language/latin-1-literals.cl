// Bytes that are not UTF-8 stay as they are in literals: größe.
// global: 1
// expect: 233 2 -23 223 3 246
#include "latin-1.h"
#define QUOTE(x) #x
kernel void test(global int *result) {
    result[0] = (uchar)"é"[0], result[1] = sizeof("é"), result[2] = 'é';
    result[3] = (uchar)IN_HEADER[1], result[4] = sizeof IN_HEADER, result[5] = (uchar)QUOTE("ö")[1];
}
