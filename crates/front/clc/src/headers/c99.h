// The parts of C99's <math.h> that OpenCL C lacks, for scalar code that is being ported.
#pragma once

#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4

#define __C99_FUNCTION static inline __attribute__((overloadable))
#define __C99_FUNCTIONS(T) \
    __C99_FUNCTION T scalbn(T x, int n) { return ldexp(x, n); } \
    __C99_FUNCTION T scalbln(T x, long n) { return ldexp(x, convert_int_sat(n)); } \
    __C99_FUNCTION T nearbyint(T x) { return rint(x); } \
    __C99_FUNCTION long lrint(T x) { return (long)rint(x); } \
    __C99_FUNCTION long llrint(T x) { return (long)rint(x); } \
    __C99_FUNCTION long lround(T x) { return (long)round(x); } \
    __C99_FUNCTION long llround(T x) { return (long)round(x); } \
    __C99_FUNCTION int fpclassify(T x) { \
        return isnan(x) ? FP_NAN : isinf(x) ? FP_INFINITE : isnormal(x) ? FP_NORMAL : x == 0 ? FP_ZERO : FP_SUBNORMAL; \
    }
__C99_FUNCTIONS(float)
__C99_FUNCTIONS(double)
#undef __C99_FUNCTIONS
#undef __C99_FUNCTION

#define acosf(x) acos((float)(x))
#define acoshf(x) acosh((float)(x))
#define asinf(x) asin((float)(x))
#define asinhf(x) asinh((float)(x))
#define atanf(x) atan((float)(x))
#define atanhf(x) atanh((float)(x))
#define cbrtf(x) cbrt((float)(x))
#define ceilf(x) ceil((float)(x))
#define cosf(x) cos((float)(x))
#define coshf(x) cosh((float)(x))
#define erff(x) erf((float)(x))
#define erfcf(x) erfc((float)(x))
#define expf(x) exp((float)(x))
#define exp2f(x) exp2((float)(x))
#define expm1f(x) expm1((float)(x))
#define fabsf(x) fabs((float)(x))
#define floorf(x) floor((float)(x))
#define ilogbf(x) ilogb((float)(x))
#define lgammaf(x) lgamma((float)(x))
#define llrintf(x) llrint((float)(x))
#define llroundf(x) llround((float)(x))
#define logf(x) log((float)(x))
#define log10f(x) log10((float)(x))
#define log1pf(x) log1p((float)(x))
#define log2f(x) log2((float)(x))
#define logbf(x) logb((float)(x))
#define lrintf(x) lrint((float)(x))
#define lroundf(x) lround((float)(x))
#define nearbyintf(x) nearbyint((float)(x))
#define rintf(x) rint((float)(x))
#define roundf(x) round((float)(x))
#define sinf(x) sin((float)(x))
#define sinhf(x) sinh((float)(x))
#define sqrtf(x) sqrt((float)(x))
#define tanf(x) tan((float)(x))
#define tanhf(x) tanh((float)(x))
#define tgammaf(x) tgamma((float)(x))
#define truncf(x) trunc((float)(x))
#define atan2f(x, y) atan2((float)(x), (float)(y))
#define copysignf(x, y) copysign((float)(x), (float)(y))
#define fdimf(x, y) fdim((float)(x), (float)(y))
#define fmaxf(x, y) fmax((float)(x), (float)(y))
#define fminf(x, y) fmin((float)(x), (float)(y))
#define fmodf(x, y) fmod((float)(x), (float)(y))
#define hypotf(x, y) hypot((float)(x), (float)(y))
#define nextafterf(x, y) nextafter((float)(x), (float)(y))
#define powf(x, y) pow((float)(x), (float)(y))
#define remainderf(x, y) remainder((float)(x), (float)(y))
#define ldexpf(x, n) ldexp((float)(x), n)
#define scalbnf(x, n) scalbn((float)(x), n)
#define scalblnf(x, n) scalbln((float)(x), n)
#define frexpf(x, out) frexp((float)(x), out)
#define modff(x, out) modf((float)(x), out)
#define remquof(x, y, out) remquo((float)(x), (float)(y), out)
#define fmaf(x, y, z) fma((float)(x), (float)(y), (float)(z))
#define nanf(tag) NAN
