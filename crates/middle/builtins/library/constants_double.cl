//! Constants and polynomials in double. Written by scripts/coefficients.py: do not edit.

#define LN2 0x1.62e42fefa39efp-1
#define LN2_LO 0x1.abc9e3b39803fp-56
#define LN10 0x1.26bb1bbb55516p+1
#define LN10_LO -0x1.f48ad494ea3e9p-53
#define LOG2_E 0x1.71547652b82fep+0
#define LOG2_E_LO 0x1.777d0ffda0d24p-56
#define LOG10_E 0x1.bcb7b1526e50ep-2
#define LOG10_E_LO 0x1.95355baaafad3p-57
#define LOG10_2 0x1.34413509f79ffp-2
#define LOG10_2_LO -0x1.9dc1da994fd21p-59
#define PI 0x1.921fb54442d18p+1
#define PI_LO 0x1.1a62633145c07p-53
#define HALF_PI 0x1.921fb54442d18p+0
#define HALF_PI_LO 0x1.1a62633145c07p-54
#define HALF_PI_LOWER -0x1.f1976b7ed8fbcp-110
#define ONE_OVER_PI 0x1.45f306dc9c883p-2
#define ONE_OVER_PI_LO -0x1.6b01ec5417056p-56
#define TWO_OVER_PI 0x1.45f306dc9c883p-1
#define SQRT_HALF 0x1.6a09e667f3bcdp-1
#define ONE_THIRD 0x1.5555555555555p-2
#define TWO_THIRDS 0x1.5555555555555p-1
#define TWO_THIRDS_LO 0x1.5555555555555p-55
#define CBRT_HALF 0x1.965fea53d6e3dp-1
#define CBRT_QUARTER 0x1.428a2f98d728bp-1
#define LGAMMA_SLOPE 0x1.b0ee6072093cep-2
#define LGAMMA_SLOPE_LO 0x1.6cb90701fbfabp-58
#define HALF_LOG_TWO_PI 0x1.d67f1c864beb5p-1
#define HALF_LOG_TWO_PI_LO -0x1.65b5a1b7ff5dfp-55
// These end in enough zeros that multiplying them by an exponent, or by up to 4, is exact.
#define SHORT_LN2 0x1.62e42fefa38p-1
#define SHORT_LN2_LO 0x1.ef35793c7673p-45
#define QUARTER_PI 0x1.921fb54442d18p-1
#define QUARTER_PI_LO 0x1.1a62633145c07p-55

// A word of zeros, then the binary digits of 2/pi.
constant word two_over_pi_words[20] = {
    0x0000000000000000ul, 0xa2f9836e4e441529ul, 0xfc2757d1f534ddc0ul, 0xdb6295993c439041ul,
    0xfe5163abdebbc561ul, 0xb7246e3a424dd2e0ul, 0x06492eea09d1921cul, 0xfe1deb1cb129a73eul,
    0xe88235f52ebb4484ul, 0xe99c7026b45f7e41ul, 0x3991d639835339f4ul, 0x9c845f8bbdf9283bul,
    0x1ff897ffde05980ful, 0xef2f118b5a0a6d1ful, 0x6d367ecf27cb09b7ul, 0x4f463f669e5fea2dul,
    0x7527bac7ebe5f17bul, 0x3d0739f78a5292eaul, 0x6bfb5fb11f8d5d08ul, 0x56033046fc7b6babul,
};

// The zero of lgamma in each half-unit interval below -2, as a high and a low part.
constant real lgamma_zeros[68] = {
    -0x1.3a7fc9600f86cp+1, -0x1.55f64f98af8dp-55, -0x1.5fb410a1bd901p+1, 0x1.a19a96d2e6f85p-54,
    -0x1.9260dbc9e59afp+1, -0x1.f717cd335a7b3p-53, -0x1.fa471547c2fe5p+1, -0x1.70d4561291237p-56,
    -0x1.0284e78599581p+2, 0x1.e78c1e9e43cfep-53, -0x1.3f7577a6eeafdp+2, 0x1.5de5eab7f12cfp-53,
    -0x1.4086a57f0b6d9p+2, -0x1.95262b72ca9cap-55, -0x1.7fe92f591f40dp+2, -0x1.7dd4ed62cbd32p-52,
    -0x1.8016b25897c8dp+2, 0x1.27e0f49a4ba72p-54, -0x1.bffcbf76b86fp+2, 0x1.853b29347b806p-57,
    -0x1.c0033fdedfe1fp+2, 0x1.20bb7d2324678p-52, -0x1.ffff97f8159cfp+2, -0x1.e54f415a91586p-55,
    -0x1.000034028b3f9p+3, -0x1.f60cb3cec1cedp-52, -0x1.1ffffa3884bdp+3, -0x1.ff90c9d2ae925p-53,
    -0x1.200005c7768fbp+3, -0x1.b5b610ffb70d4p-54, -0x1.3fffff6c0d7cp+3, 0x1.197cea8c42d7dp-51,
    -0x1.40000093f2777p+3, -0x1.927b45d95e154p-52, -0x1.5ffffff28cdd4p+3, 0x1.c9924a65aa486p-53,
    -0x1.6000000d7322ap+3, -0x1.8aecb2d37ff52p-51, -0x1.7ffffffee1127p+3, -0x1.ce1f7906b30f5p-54,
    -0x1.800000011eed9p+3, 0x1.19d5307e1fb5ep-53, -0x1.9fffffffe9edcp+3, 0x1.84f40342d001cp-51,
    -0x1.a000000016124p+3, -0x1.84e03341ee8ddp-51, -0x1.bffffffffe6c7p+3, 0x1.d2a30f3dae0fbp-51,
    -0x1.c000000001939p+3, -0x1.d2a2f4a73af63p-51, -0x1.dfffffffffe52p+3, 0x1.fcf9ccfd8867ep-51,
    -0x1.e0000000001aep+3, -0x1.fcf9ccde8721p-51, -0x1.fffffffffffe5p+3, -0x1.80c18cc43ea26p-53,
    -0x1.000000000000dp+4, -0x1.cfe7ce6768509p-50, -0x1.0ffffffffffffp+4, -0x1.ab4e23f3d49f1p-51,
    -0x1.1000000000001p+4, 0x1.ab4e23f3d4bbcp-51, -0x1.2p+4, 0x1.6827863b97d9ap-53,
    -0x1.2p+4, -0x1.6827863b97d95p-53, -0x1.3p+4, 0x1.2f49b46814157p-57,
};

// e^r = 1 + r + r^2/2 + r^3 P(r), for P on [-0.3468, 0.3468]; error 2^-57.4.
real exp_polynomial(real x) {
    real square = x * x;
    real even = fma(0x1.ad1fd215deee7p-26, square, 0x1.71df55b7a0e66p-19);
    even = fma(even, square, 0x1.a01a011bd383ep-13);
    even = fma(even, square, 0x1.1111111128993p-7);
    real odd = fma(0x1.289fb524811cap-22, square, 0x1.a019ab066489dp-16);
    odd = fma(odd, square, 0x1.6c16c17cce483p-10);
    real p = fma(fma(odd, x, even), x, 0x1.55555555531e8p-5);
    p = fma(p, x, 0x1.5555555555501p-3);
    return p;
}

// e^r - 1 = r + r^2/2 + r^3 P(r), for P on [-0.3468, 0.3468]; error 2^-61.6.
real expm1_polynomial(real x) {
    real square = x * x;
    real even = fma(0x1.af5d3b8f7da4ap-26, square, 0x1.71ddf92171869p-19);
    even = fma(even, square, 0x1.a01a01afa22b8p-13);
    even = fma(even, square, 0x1.111111110f705p-7);
    real odd = fma(0x1.1f307739a235bp-29, square, 0x1.27e4fe8e274e7p-22);
    odd = fma(odd, square, 0x1.a01a019b7f2c8p-16);
    odd = fma(odd, square, 0x1.6c16c16c170cfp-10);
    real p = fma(fma(odd, x, even), x, 0x1.5555555555558p-5);
    p = fma(p, x, 0x1.5555555555559p-3);
    return p;
}

// sinh r = r + r^3 P(r^2), for P on [0.0, 0.1203]; error 2^-61.7.
real sinh_polynomial(real x) {
    real p = fma(0x1.af601c6ab06a6p-26, x, 0x1.71ddf79e16f81p-19);
    p = fma(p, x, 0x1.a01a01b0250d4p-13);
    p = fma(p, x, 0x1.111111110f624p-7);
    p = fma(p, x, 0x1.5555555555559p-3);
    return p;
}

// cosh r = 1 + r^2 P(r^2), for P on [0.0, 0.1203]; error 2^-70.0.
real cosh_polynomial(real x) {
    real p = fma(0x1.1f8bef13a7f45p-29, x, 0x1.27e4cc090bffcp-22);
    p = fma(p, x, 0x1.a01a01ad81047p-16);
    p = fma(p, x, 0x1.6c16c16c14ffap-10);
    p = fma(p, x, 0x1.5555555555558p-5);
    p = fma(p, x, 0x1p-1);
    return p;
}

// log((1 + s) / (1 - s)) = 2s + s^3 P(s^2), for P on [0.0, 0.02944]; error 2^-59.5.
real log_polynomial(real x) {
    real p = fma(0x1.2f02f316c6514p-3, x, 0x1.39a1fd04ed1a7p-3);
    p = fma(p, x, 0x1.74663c2477192p-3);
    p = fma(p, x, 0x1.c71c5217ff817p-3);
    p = fma(p, x, 0x1.24924941dd518p-2);
    p = fma(p, x, 0x1.999999997ff4cp-2);
    p = fma(p, x, 0x1.5555555555592p-1);
    return p;
}

// log((1 + s) / (1 - s)) = 2s + TWO_THIRDS s^3 + s^5 P(s^2), for P on [0.0, 0.02944]; error 2^-73.5.
real precise_log_polynomial(real x) {
    real p = fma(0x1.eac4848487824p-4, x, 0x1.de3d97c19427ep-4);
    p = fma(p, x, 0x1.11206e309d789p-3);
    p = fma(p, x, 0x1.3b1364cfe54bp-3);
    p = fma(p, x, 0x1.745d18293ea2ap-3);
    p = fma(p, x, 0x1.c71c71c596bb9p-3);
    p = fma(p, x, 0x1.2492492492f5p-2);
    p = fma(p, x, 0x1.9999999999996p-2);
    return p;
}

// sin r = r + r^3 P(r^2), for P on [0.0, 0.617]; error 2^-57.9.
real sin_polynomial(real x) {
    real p = fma(0x1.5d8b558d03d1p-33, x, -0x1.ae5e4b83e084p-26);
    p = fma(p, x, 0x1.71de35552b66dp-19);
    p = fma(p, x, -0x1.a01a019be9219p-13);
    p = fma(p, x, 0x1.111111110f73p-7);
    p = fma(p, x, -0x1.5555555555548p-3);
    return p;
}

// cos r = 1 - r^2/2 + r^4 P(r^2), for P on [0.0, 0.617]; error 2^-63.9.
real cos_polynomial(real x) {
    real p = fma(-0x1.8fa65e5db69efp-37, x, 0x1.1ee9db8dce203p-29);
    p = fma(p, x, -0x1.27e4f7f1409d5p-22);
    p = fma(p, x, 0x1.a01a019c8ed02p-16);
    p = fma(p, x, -0x1.6c16c16c15013p-10);
    p = fma(p, x, 0x1.555555555554bp-5);
    return p;
}

// atan t = t + t^3 P(t^2), for P on [0.0, 0.25]; error 2^-61.8.
real atan_polynomial(real x) {
    real square = x * x;
    real even = fma(-0x1.123eb6a879adcp-7, square, -0x1.301da9b07a58bp-5);
    even = fma(even, square, -0x1.ac72b9e87603fp-5);
    even = fma(even, square, -0x1.110c713638207p-4);
    even = fma(even, square, -0x1.745d138f62308p-4);
    even = fma(even, square, -0x1.249249245365ep-3);
    real odd = fma(0x1.83aa490554fcbp-6, square, 0x1.77fc51c987287p-5);
    odd = fma(odd, square, 0x1.e182d8f9bd8c5p-5);
    odd = fma(odd, square, 0x1.3b1360b202dacp-4);
    odd = fma(odd, square, 0x1.c71c71aaf04ecp-4);
    real p = fma(fma(odd, x, even), x, 0x1.99999999990d6p-3);
    p = fma(p, x, -0x1.5555555555552p-2);
    return p;
}

// asin s = s + s^3 P(s^2), for P on [0.0, 0.25]; error 2^-59.9.
real asin_polynomial(real x) {
    real square = x * x;
    real even = fma(0x1.0b473363ab743p-5, square, 0x1.639d8b8d2e407p-6);
    even = fma(even, square, 0x1.613cc97d26952p-7);
    even = fma(even, square, 0x1.ca1f8ea411bd6p-7);
    even = fma(even, square, 0x1.6e8bdee0c7a1fp-6);
    even = fma(even, square, 0x1.6db6db72126cbp-5);
    real odd = fma(-0x1.57ff01bac6407p-6, square, 0x1.e5f1e40204144p-9);
    odd = fma(odd, square, 0x1.75857f22e21fep-7);
    odd = fma(odd, square, 0x1.1c49f0516406p-6);
    odd = fma(odd, square, 0x1.f1c71a94ef717p-6);
    real p = fma(fma(odd, x, even), x, 0x1.333333332e131p-4);
    p = fma(p, x, 0x1.5555555555577p-3);
    return p;
}

// (1 + f)^(-1/3) = P(f), for P on [0.0, 1.0]; error 2^-17.4.
real cbrt_polynomial(real x) {
    real p = fma(-0x1.16d82facf5e04p-6, x, 0x1.22b8ce14d5769p-4);
    p = fma(p, x, -0x1.2674bba85081p-3);
    p = fma(p, x, 0x1.bb33377eeaabcp-3);
    p = fma(p, x, -0x1.54dfca725df86p-2);
    p = fma(p, x, 0x1.ffff3f1253788p-1);
    return p;
}

// erf x = x + x P(x^2), for P on [0.0, 1.0]; error 2^-56.3.
real erf_polynomial(real x) {
    real square = x * x;
    real even = fma(0x1.3bfdc41b70c95p-33, square, 0x1.1329a66de85f5p-26);
    even = fma(even, square, 0x1.ba693ad178c4dp-20);
    even = fma(even, square, 0x1.f9a3b96e8942cp-14);
    even = fma(even, square, 0x1.565bcd2c65e8ap-8);
    even = fma(even, square, 0x1.ce2f21a0458d9p-4);
    real odd = fma(-0x1.c4f8449871a27p-30, square, -0x1.63923dad0cc75p-23);
    odd = fma(odd, square, -0x1.f4dcf3db7d73ep-17);
    odd = fma(odd, square, -0x1.c02db933d675p-11);
    odd = fma(odd, square, -0x1.b82ce31354da7p-6);
    real p = fma(fma(odd, x, even), x, -0x1.812746b037a25p-2);
    p = fma(p, x, 0x1.06eba8214db69p-3);
    return p;
}

// log erfc(1 + t) = P(t), as far as erf needs it, for P on [0.0, 5.0]; error 2^-57.0.
real log_erfc_polynomial(real x) {
    real square = x * x;
    real even = fma(0x1.0a5eaf6729a5ap-33, square, 0x1.284f89fd51e9bp-27);
    even = fma(even, square, 0x1.fbf67d57e14fdp-25);
    even = fma(even, square, -0x1.1db5ff710da64p-19);
    even = fma(even, square, -0x1.c84702849a94p-16);
    even = fma(even, square, 0x1.f1b0a1fc5f051p-13);
    even = fma(even, square, 0x1.48c9d39250896p-7);
    even = fma(even, square, -0x1.afabc11a2a71cp-1);
    real odd = fma(-0x1.5c1e59bf9ad42p-38, square, -0x1.6f7fa8f8b8261p-30);
    odd = fma(odd, square, -0x1.2259d85f0b34dp-25);
    odd = fma(odd, square, 0x1.b30e9a3542422p-23);
    odd = fma(odd, square, 0x1.4466ce7d0297cp-17);
    odd = fma(odd, square, 0x1.b9272b6bd1647p-16);
    odd = fma(odd, square, -0x1.033f5b9f2034cp-9);
    odd = fma(odd, square, -0x1.5477f09a40177p-5);
    real p = fma(fma(odd, x, even), x, -0x1.51c9b0006c22ap+1);
    p = fma(p, x, -0x1.d97fbf27aa2a1p+0);
    return p;
}

// (1 + 2x) e^(x^2) erfc x = 1 + P((x - 4) / (x + 4)), for P on [-1.0, 0.7444]; error 2^-56.0.
real erfc_polynomial(real x) {
    real square = x * x;
    real even = fma(-0x1.ef33e64f17d05p-30, square, -0x1.10409d28f88cep-27);
    even = fma(even, square, 0x1.0f16a7b13728fp-24);
    even = fma(even, square, 0x1.433360b3b3801p-22);
    even = fma(even, square, -0x1.78a2fc35cdcbfp-17);
    even = fma(even, square, 0x1.3be0b082032a2p-13);
    even = fma(even, square, -0x1.8d4a9ddb2b921p-11);
    even = fma(even, square, -0x1.09623882f0c16p-6);
    even = fma(even, square, -0x1.0fb06dfe4ab53p-4);
    even = fma(even, square, -0x1.9ddb23c3e9598p-4);
    even = fma(even, square, 0x1.f7f5df66fd96ap-7);
    real odd = fma(-0x1.d62f7681fa9p-27, square, 0x1.eebe77f7851c5p-24);
    odd = fma(odd, square, -0x1.c01fa791517ffp-21);
    odd = fma(odd, square, 0x1.7faf481f70ad8p-18);
    odd = fma(odd, square, -0x1.99695ad407316p-16);
    odd = fma(odd, square, -0x1.a1de8e1add442p-13);
    odd = fma(odd, square, 0x1.49c671aa59164p-8);
    odd = fma(odd, square, 0x1.3079edf978ddcp-5);
    odd = fma(odd, square, 0x1.7fee004dfc554p-4);
    odd = fma(odd, square, 0x1.16ecefcfa5c74p-4);
    real p = fma(fma(odd, x, even), x, -0x1.1df1ad154a295p-3);
    p = fma(p, x, 0x1.dd2c8b74febf6p-3);
    return p;
}

// lgamma(2 + t) = LGAMMA_SLOPE t + t^2 P(t), for P on [-0.5, 0.5]; error 2^-59.8.
real lgamma_polynomial(real x) {
    real square = x * x;
    real even = fma(0x1.ec36e43287eadp-24, square, 0x1.31387879057f3p-23);
    even = fma(even, square, 0x1.096153b1e312cp-20);
    even = fma(even, square, 0x1.24fd57c45b7bep-18);
    even = fma(even, square, 0x1.5814063f2d72bp-16);
    even = fma(even, square, 0x1.a12789fa6bdccp-14);
    even = fma(even, square, 0x1.0b36afce3017cp-11);
    even = fma(even, square, 0x1.7add6ead2688p-9);
    even = fma(even, square, 0x1.51322ac7d889fp-6);
    real odd = fma(-0x1.1de6c139e5dbbp-23, square, -0x1.cf70f0d3ba558p-22);
    odd = fma(odd, square, -0x1.12606a8a2b762p-19);
    odd = fma(odd, square, -0x1.3cb54f3e07dfdp-17);
    odd = fma(odd, square, -0x1.78de8a91de642p-15);
    odd = fma(odd, square, -0x1.d3fd4bc8b70abp-13);
    odd = fma(odd, square, -0x1.38ac5c2ca5271p-10);
    odd = fma(odd, square, -0x1.e404fc218ecaep-8);
    real p = fma(fma(odd, x, even), x, -0x1.13e001a557607p-4);
    p = fma(p, x, 0x1.4a34cc4a60fa6p-2);
    return p;
}

// lgamma x = (x - 1/2) log x - x + log(2 pi)/2 + P(1 / x^2) / x, for P on [0.0, 0.01562]; error 2^-58.6.
real stirling_polynomial(real x) {
    real p = fma(-0x1.ac3e98387f87dp-10, x, 0x1.b68cc3a2338e4p-11);
    p = fma(p, x, -0x1.380d071306315p-11);
    p = fma(p, x, 0x1.a019fa3476c0bp-11);
    p = fma(p, x, -0x1.6c16c16b2d27p-9);
    p = fma(p, x, 0x1.5555555555545p-4);
    return p;
}
