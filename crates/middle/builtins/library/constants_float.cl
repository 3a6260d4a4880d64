//! Constants and polynomials in float. Written by scripts/coefficients.py: do not edit.

#define LN2 0x1.62e43p-1f
#define LN2_LO -0x1.05c61p-29f
#define LN10 0x1.26bb1cp+1f
#define LN10_LO -0x1.12aabap-25f
#define LOG2_E 0x1.715476p+0f
#define LOG2_E_LO 0x1.4ae0cp-26f
#define LOG10_E 0x1.bcb7b2p-2f
#define LOG10_E_LO -0x1.5b235ep-27f
#define LOG10_2 0x1.344136p-2f
#define LOG10_2_LO -0x1.ec10cp-27f
#define PI 0x1.921fb6p+1f
#define PI_LO -0x1.777a5cp-24f
#define HALF_PI 0x1.921fb6p+0f
#define HALF_PI_LO -0x1.777a5cp-25f
#define HALF_PI_LOWER -0x1.ee59dap-50f
#define ONE_OVER_PI 0x1.45f306p-2f
#define ONE_OVER_PI_LO 0x1.b9391p-27f
#define TWO_OVER_PI 0x1.45f306p-1f
#define SQRT_HALF 0x1.6a09e6p-1f
#define ONE_THIRD 0x1.555556p-2f
#define TWO_THIRDS 0x1.555556p-1f
#define TWO_THIRDS_LO -0x1.555556p-26f
#define CBRT_HALF 0x1.965feap-1f
#define CBRT_QUARTER 0x1.428a3p-1f
#define LGAMMA_SLOPE 0x1.b0ee6p-2f
#define LGAMMA_SLOPE_LO 0x1.c824f4p-28f
#define HALF_LOG_TWO_PI 0x1.d67f1cp-1f
#define HALF_LOG_TWO_PI_LO 0x1.0c97d6p-26f
// These end in enough zeros that multiplying them by an exponent, or by up to 4, is exact.
#define SHORT_LN2 0x1.62e4p-1f
#define SHORT_LN2_LO 0x1.7f7d1cp-20f
#define QUARTER_PI 0x1.921fb8p-1f
#define QUARTER_PI_LO -0x1.5dde98p-24f

// A word of zeros, then the binary digits of 2/pi.
constant word two_over_pi_words[8] = {
    0x00000000u, 0xa2f9836eu, 0x4e441529u, 0xfc2757d1u, 0xf534ddc0u, 0xdb629599u, 0x3c439041u, 0xfe5163abu,
};

// The zero of lgamma in each half-unit interval below -2, as a high and a low part.
constant real lgamma_zeros[40] = {
    -0x1.3a7fcap+1f, 0x1.3fe0f2p-24f, -0x1.5fb41p+1f, -0x1.437b2p-24f,
    -0x1.9260dcp+1f, 0x1.b0d328p-26f, -0x1.fa4716p+1f, 0x1.707a04p-24f,
    -0x1.0284e8p+2f, 0x1.e99aap-24f, -0x1.3f7578p+2f, 0x1.64454p-24f,
    -0x1.4086a6p+2f, 0x1.01e924p-23f, -0x1.7fe93p+2f, 0x1.4dc17ep-23f,
    -0x1.8016b2p+2f, -0x1.625f24p-24f, -0x1.bffccp+2f, 0x1.128f22p-23f,
    -0x1.c0034p+2f, 0x1.0900fp-25f, -0x1.ffff98p+2f, 0x1.fa98c4p-28f,
    -0x1.000034p+3f, -0x1.459fcap-28f, -0x1.1ffffap+3f, -0x1.c425e8p-24f,
    -0x1.200006p+3f, 0x1.c44b82p-24f, -0x1.4p+3f, 0x1.27e508p-22f,
    -0x1.4p+3f, -0x1.27e4eep-22f, -0x1.6p+3f, 0x1.ae6458p-26f,
    -0x1.6p+3f, -0x1.ae6454p-26f, -0x1.8p+3f, 0x1.1eed9p-29f,
};

// e^r = 1 + r + r^2/2 + r^3 P(r), for P on [-0.3468, 0.3468]; error 2^-28.0.
real exp_polynomial(real x) {
    real p = fma(0x1.6b7f18p-10f, x, 0x1.123044p-7f);
    p = fma(p, x, 0x1.555678p-5f);
    p = fma(p, x, 0x1.5554a2p-3f);
    return p;
}

// e^r - 1 = r + r^2/2 + r^3 P(r), for P on [-0.3468, 0.3468]; error 2^-31.1.
real expm1_polynomial(real x) {
    real p = fma(0x1.9e71dcp-13f, x, 0x1.6d3a5cp-10f);
    p = fma(p, x, 0x1.1112d8p-7f);
    p = fma(p, x, 0x1.5554f8p-5f);
    p = fma(p, x, 0x1.555554p-3f);
    return p;
}

// sinh r = r + r^3 P(r^2), for P on [0.0, 0.1203]; error 2^-34.3.
real sinh_polynomial(real x) {
    real p = fma(0x1.a2e30ep-13f, x, 0x1.110fbep-7f);
    p = fma(p, x, 0x1.555556p-3f);
    return p;
}

// cosh r = 1 + r^2 P(r^2), for P on [0.0, 0.1203]; error 2^-33.2.
real cosh_polynomial(real x) {
    real p = fma(0x1.6d4f18p-10f, x, 0x1.5554e6p-5f);
    p = fma(p, x, 0x1p-1f);
    return p;
}

// log((1 + s) / (1 - s)) = 2s + s^3 P(s^2), for P on [0.0, 0.02944]; error 2^-30.2.
real log_polynomial(real x) {
    real p = fma(0x1.31e03cp-2f, x, 0x1.995ed8p-2f);
    p = fma(p, x, 0x1.55557ap-1f);
    return p;
}

// log((1 + s) / (1 - s)) = 2s + TWO_THIRDS s^3 + s^5 P(s^2), for P on [0.0, 0.02944]; error 2^-43.7.
real precise_log_polynomial(real x) {
    real p = fma(0x1.9082d2p-3f, x, 0x1.c63daep-3f);
    p = fma(p, x, 0x1.2493b6p-2f);
    p = fma(p, x, 0x1.999998p-2f);
    return p;
}

// sin r = r + r^3 P(r^2), for P on [0.0, 0.6263]; error 2^-27.8.
real sin_polynomial(real x) {
    real p = fma(-0x1.991c2ep-13f, x, 0x1.1106c6p-7f);
    p = fma(p, x, -0x1.555544p-3f);
    return p;
}

// cos r = 1 - r^2/2 + r^4 P(r^2), for P on [0.0, 0.6263]; error 2^-32.8.
real cos_polynomial(real x) {
    real p = fma(0x1.99e146p-16f, x, -0x1.6c0c1ap-10f);
    p = fma(p, x, 0x1.55554ap-5f);
    return p;
}

// atan t = t + t^3 P(t^2), for P on [0.0, 0.25]; error 2^-31.7.
real atan_polynomial(real x) {
    real p = fma(0x1.3fd546p-5f, x, -0x1.480d3cp-4f);
    p = fma(p, x, 0x1.c07268p-4f);
    p = fma(p, x, -0x1.24503p-3f);
    p = fma(p, x, 0x1.999744p-3f);
    p = fma(p, x, -0x1.555552p-2f);
    return p;
}

// asin s = s + s^3 P(s^2), for P on [0.0, 0.25]; error 2^-31.7.
real asin_polynomial(real x) {
    real p = fma(0x1.34c596p-5f, x, 0x1.d522fcp-7f);
    p = fma(p, x, 0x1.04d2e6p-5f);
    p = fma(p, x, 0x1.6ca754p-5f);
    p = fma(p, x, 0x1.3338acp-4f);
    p = fma(p, x, 0x1.55554cp-3f);
    return p;
}

// (1 + f)^(-1/3) = P(f), for P on [0.0, 1.0]; error 2^-17.4.
real cbrt_polynomial(real x) {
    real p = fma(-0x1.16e31cp-6f, x, 0x1.22c066p-4f);
    p = fma(p, x, -0x1.26788cp-3f);
    p = fma(p, x, 0x1.bb34ep-3f);
    p = fma(p, x, -0x1.54dffp-2f);
    p = fma(p, x, 0x1.ffff4p-1f);
    return p;
}

// erf x = x + x P(x^2), for P on [0.0, 1.0]; error 2^-29.1.
real erf_polynomial(real x) {
    real p = fma(0x1.4773a2p-14f, x, -0x1.a351dp-11f);
    p = fma(p, x, 0x1.53f22ep-8f);
    p = fma(p, x, -0x1.b7f71ap-6f);
    p = fma(p, x, 0x1.ce2ce6p-4f);
    p = fma(p, x, -0x1.81273ep-2f);
    p = fma(p, x, 0x1.06eba8p-3f);
    return p;
}

// log erfc(1 + t) = P(t), as far as erf needs it, for P on [0.0, 3.0]; error 2^-26.9.
real log_erfc_polynomial(real x) {
    real p = fma(0x1.7a3ffp-14f, x, -0x1.844df6p-10f);
    p = fma(p, x, 0x1.35c02ap-7f);
    p = fma(p, x, -0x1.520532p-5f);
    p = fma(p, x, -0x1.afb44ap-1f);
    p = fma(p, x, -0x1.51c988p+1f);
    p = fma(p, x, -0x1.d97fcp+0f);
    return p;
}

// (1 + 2x) e^(x^2) erfc x = 1 + P((x - 2) / (x + 2)), for P on [-1.0, 0.6694]; error 2^-25.5.
real erfc_polynomial(real x) {
    real square = x * x;
    real even = fma(0x1.dc1474p-15f, square, -0x1.46c97cp-10f);
    even = fma(even, square, 0x1.1a4ce2p-7f);
    even = fma(even, square, -0x1.bbfb62p-5f);
    even = fma(even, square, -0x1.5408aap-3f);
    real odd = fma(-0x1.3ac39p-12f, square, 0x1.3e3d5ep-10f);
    odd = fma(odd, square, -0x1.0703e6p-7f);
    odd = fma(odd, square, 0x1.4ffa0cp-3f);
    real p = fma(fma(odd, x, even), x, -0x1.7bf5eep-4f);
    p = fma(p, x, 0x1.1ba03ap-2f);
    return p;
}

// lgamma(2 + t) = LGAMMA_SLOPE t + t^2 P(t), for P on [-0.5, 0.5]; error 2^-30.2.
real lgamma_polynomial(real x) {
    real square = x * x;
    real even = fma(0x1.cc048p-14f, square, 0x1.0bab34p-11f);
    even = fma(even, square, 0x1.7abce2p-9f);
    even = fma(even, square, 0x1.5132b8p-6f);
    real odd = fma(-0x1.036a34p-12f, square, -0x1.37af9cp-10f);
    odd = fma(odd, square, -0x1.e4079ep-8f);
    real p = fma(fma(odd, x, even), x, -0x1.13e002p-4f);
    p = fma(p, x, 0x1.4a34ccp-2f);
    return p;
}

// lgamma x = (x - 1/2) log x - x + log(2 pi)/2 + P(1 / x^2) / x, for P on [0.0, 0.01562]; error 2^-33.8.
real stirling_polynomial(real x) {
    real p = fma(0x1.a9ccdp-11f, x, -0x1.6c296ep-9f);
    p = fma(p, x, 0x1.555556p-4f);
    return p;
}

// 2^r = 1 + r P(r), for P on [0.0, 1.0]; error 2^-23.5.
real fast_exp2_polynomial(real x) {
    real p = fma(0x1.e96c54p-10f, x, 0x1.277b3cp-7f);
    p = fma(p, x, 0x1.c91c36p-5f);
    p = fma(p, x, 0x1.ebdb68p-3f);
    p = fma(p, x, 0x1.62e4bap-1f);
    return p;
}

// log2(1 + f) = f P(f), for P on [-0.2929, 0.4142]; error 2^-22.4.
real fast_log2_polynomial(real x) {
    real p = fma(-0x1.2a112cp-3f, x, 0x1.de6112p-3f);
    p = fma(p, x, -0x1.fd8888p-3f);
    p = fma(p, x, 0x1.26107p-2f);
    p = fma(p, x, -0x1.70e662p-2f);
    p = fma(p, x, 0x1.ec7628p-2f);
    p = fma(p, x, -0x1.715518p-1f);
    p = fma(p, x, 0x1.715476p+0f);
    return p;
}

// sin r = r + r^3 P(r^2), for P on [0.0, 2.486]; error 2^-27.2.
real fast_sin_polynomial(real x) {
    real p = fma(0x1.5db322p-19f, x, -0x1.9f6fbcp-13f);
    p = fma(p, x, 0x1.110ed6p-7f);
    p = fma(p, x, -0x1.55554cp-3f);
    return p;
}

// atan t = t + t^3 P(t^2), for P on [0.0, 1.0]; error 2^-25.7.
real fast_atan_polynomial(real x) {
    real p = fma(0x1.7eb78cp-9f, x, -0x1.0c1e2ap-6f);
    p = fma(p, x, 0x1.61f238p-5f);
    p = fma(p, x, -0x1.3551cp-4f);
    p = fma(p, x, 0x1.b4dee4p-4f);
    p = fma(p, x, -0x1.230a96p-3f);
    p = fma(p, x, 0x1.9978ecp-3f);
    p = fma(p, x, -0x1.5554dcp-2f);
    return p;
}
