// Transcendental functions at zeros, poles and infinities, and the multiples of pi that OpenCL fixes.
// global: 1
// expect: 0 1
#include "check.h"

kernel void test(global int *result) {
    ONE(exp, -INFINITY, 0); ONE(exp, 1000, INFINITY); ONE(expm1, -0.0, -0.0); ONE(expm1, -INFINITY, -1); ONE(exp2, NAN, NAN);
    ONE(log, -0.0, -INFINITY); ONE(log, 1, 0); ONE(log, -1, NAN); ONE(log1p, -1, -INFINITY); ONE(log1p, -0.0, -0.0);
    ONE(sin, -0.0, -0.0); ONE(tan, -0.0, -0.0); ONE(cos, INFINITY, NAN); ONE(acos, 1, 0); ONE(asin, 2, NAN);
    ONE(sinpi, 3, 0); ONE(sinpi, -3, -0.0); ONE(sinpi, 0x1p100, 0); ONE(cospi, 1.5, 0); ONE(cospi, -0.5, 0); ONE(cospi, 7, -1);
    ONE(tanpi, 2, 0); ONE(tanpi, 3, -0.0); ONE(tanpi, -3, 0); ONE(tanpi, 0.5, INFINITY); ONE(tanpi, -0.5, -INFINITY);
    ONE(tanpi, 1.5, -INFINITY); ONE(atanpi, -INFINITY, -0.5); ONE(acospi, -1, 1); ONE(asinpi, -0.0, -0.0);
    TWO(atan2, -0.0, 0, -0.0); TWO(atan2, -1, INFINITY, -0.0); TWO(atan2, NAN, 0, NAN); TWO(atan2, INFINITY, NAN, NAN);
    TWO(atan2pi, -0.0, -0.0, -1); TWO(atan2pi, INFINITY, -INFINITY, 0.75); TWO(atan2pi, -1, 0, -0.5);
    SAME(atan2(F(0), F(-0.0f)), M_PI_F); SAME(atan2(D(-INFINITY), D(INFINITY)), -M_PI_4);
    ONE(sinh, -INFINITY, -INFINITY); ONE(cosh, 0, 1); ONE(tanh, -INFINITY, -1); ONE(tanh, -0.0, -0.0);
    ONE(asinh, -0.0, -0.0); ONE(acosh, 1, 0); ONE(acosh, 0.5, NAN); ONE(atanh, -1, -INFINITY);
    ONE(erf, -0.0, -0.0); ONE(erf, INFINITY, 1); ONE(erfc, -INFINITY, 2); ONE(erfc, INFINITY, 0); ONE(erfc, 0, 1);
    ONE(tgamma, -0.0, -INFINITY); ONE(tgamma, -1, NAN); ONE(tgamma, -INFINITY, NAN); ONE(tgamma, 11, 3628800);
    ONE(lgamma, 1, 0); ONE(lgamma, 2, 0); ONE(lgamma, -3, INFINITY); ONE(lgamma, -INFINITY, INFINITY);
    int gamma_sign;
    lgamma_r(F(-0.5f), &gamma_sign); CHECK(gamma_sign == -1);
    lgamma_r(D(-1.5), &gamma_sign); CHECK(gamma_sign == 1);
    lgamma_r(F(-2), &gamma_sign); CHECK(gamma_sign == 0);
    float3 cosines, angles = (float3)(F(1), F(1e30f), F(-4));
    CHECK(all(sincos(angles, &cosines) == sin(angles)) && all(cosines == cos(angles)));
    SAME(native_exp(F(-INFINITY)), 0); SAME(native_exp2(F(128)), INFINITY); SAME(half_log(F(0)), -INFINITY);
    SAME(half_log2(F(-1)), NAN); SAME(native_sin(F(-0.0f)), -0.0); SAME(native_cos(F(0)), 1);
    result[1] = 1;
}
