// clang's macros agree with the types and limits that they describe, and a program may still define them.
// global: 1
// expect: 0 1 0
#include "check.h"
#define JOIN(a, b) a##b
#if !defined __clang__ || defined __GNUC__ || !defined _LP64 || __INT_MAX__ != 2147483647 || !__LITTLE_ENDIAN__
#error
#endif
#undef __SIZEOF_INT__
#ifdef __SIZEOF_INT__
#error
#endif
#define __SHRT_MAX__ 7
typedef struct { char c; } __attribute__((aligned)) Bare;
kernel void test(global int *result) {
    CHECK(sizeof(__SIZE_TYPE__) == __SIZEOF_SIZE_T__ && sizeof(long long) == __SIZEOF_LONG_LONG__ && sizeof(Bare) == 16);
    CHECK((__UINT16_TYPE__)-1 == __UINT16_MAX__ && (__INT8_TYPE__)-1 < 0 && JOIN(__LONG, _MAX__) == LONG_MAX);
    CHECK(__FLT_MAX__ == FLT_MAX && __DBL_EPSILON__ == DBL_EPSILON && as_int(__FLT_DENORM_MIN__) == 1);
    CHECK(__FLT_MIN_EXP__ == FLT_MIN_EXP && __DBL_MIN__ == DBL_MIN && __SHRT_MAX__ == 7 && __ATOMIC_SEQ_CST == 5);
    DONE;
}
