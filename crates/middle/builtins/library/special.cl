//! The error function and the gamma function.

real erfc_of_magnitude(real x) {
    real a = at_most(fabs(x), ERFC_END);
    real scaled = erfc_polynomial(tame_divide(a - ERFC_CENTRE, a + ERFC_CENTRE));
    pair factor = pair_tame_divide(ordered_sum(1, scaled), exact_sum(1, a + a));
    real gaussian = exp_of_pair(exact_product(-a, a));
    return fma(gaussian, factor.hi, gaussian * factor.lo);
}

real real_erfc(real x) {
    real small = fma(-x, erf_polynomial(x * x), 1 - x), large = erfc_of_magnitude(x);
    return fabs(x) < 0.5f ? small : x < 0 ? 2 - large : large;
}

real real_erf(real x) {
    // Beside 1, erfc needs few correct digits, and its logarithm is nearly a parabola.
    real logarithm = log_erfc_polynomial(at_most(fabs(x), ERF_END) - 1);
    real shifted = fma(logarithm, LOG2_E, ROUNDER + BIAS), k = shifted - (ROUNDER + BIAS);
    real power = real_from_bits(bits_of(shifted) << FRACTION_BITS);
    real large = copysign(fma(-exp_reduced(fma(k, -LN2, logarithm)), power, (real)1), x);
    real small = fma(x, erf_polynomial(x * x), x);
    return fabs(x) < 1 ? small : large;
}

pair log_of_pair(pair x) { return pair_add_real(precise_log(split(fabs(x.hi))), x.lo / x.hi); }

// lgamma x, for a finite x of at least -1/2. Its absolute error is small enough for tgamma to be its exponential.
pair lgamma_right(real x) {
    pair result;
    if (x < 8) {
        // Step to 2 + t. The product holds the factors between gamma(x) and gamma(2 + t).
        real whole = rint(x), t = x - whole;
        pair product = whole == 0 ? pair_multiply_real(ordered_sum(1, t), t) : PAIR(whole == 1 ? x : 1, 0);
        for (real factor = x - 1; factor > t + 1.5f; factor -= 1) product = pair_multiply_real(product, factor);
        pair slope = pair_add(PAIR(LGAMMA_SLOPE, LGAMMA_SLOPE_LO), exact_product(t, lgamma_polynomial(t)));
        pair steps = log_of_pair(product);
        result = pair_add(pair_multiply_real(slope, t), whole < 2 ? -steps : steps);
    } else {
        // Stirling's series, as (x - 1/2)(log x - 1) + ..., which overflows only if the result does.
        real inverse = 1 / x;
        pair lead = pair_multiply(pair_add_real(precise_log(split_normal(x, 0)), -1), ordered_sum(x, -0.5f));
        real series = fma(inverse, stirling_polynomial(inverse * inverse), HALF_LOG_TWO_PI_LO);
        result = pair_add(lead, ordered_sum(HALF_LOG_TWO_PI - 0.5f, series));
        if (lead.hi == INFINITE) result = PAIR(INFINITE, 0);
    }
    return result;
}

// log |gamma x|, for a finite x that is not a pole.
pair lgamma_pair(real x) {
    pair result = lgamma_right(x < -0.5f ? -x : x);
    if (x < -0.5f) {
        // |gamma(x) gamma(-x)| = pi / |x sin(pi x)|
        real distance = fabs(x - rint(x));
        pair s = distance > 0.25f ? cos_reduced(times_pi(0.5f - distance)) : sin_reduced(times_pi(distance));
        pair ratio = pair_multiply(pair_multiply_real(ordered_sum(s.hi, s.lo), x), PAIR(ONE_OVER_PI, ONE_OVER_PI_LO));
        result = -pair_add(result, log_of_pair(ratio));
    }
    return result;
}

// lgamma x near one of its zeros below -2, where the reflection above cancels. With the zero at x - d, it is
// lgamma(y + d) - lgamma(y) less the logarithms of the factors that step the zero up to y. Each is a multiple of d.
RARE real lgamma_near_zero(real x) {
    int index = 2 * ((int)(-2 * x) - 4);
    pair zero = PAIR(lgamma_zeros[index], lgamma_zeros[index + 1]);
    pair d = exact_sum(x - zero.hi, -zero.lo), excess = PAIR(0, 0), y = zero;
    for (real steps = 1; y.hi < 64; steps += 1) {
        // excess is the product of the (1 + d / y) so far, less one.
        pair ratio = pair_divide(d, y);
        excess = pair_add(pair_add(excess, ratio), pair_multiply(excess, ratio));
        y = pair_add_real(exact_sum(zero.hi, steps), zero.lo);
    }
    // d psi(m) + d^3 psi''(m) / 24 + ..., about the middle m of y and y + d, with psi by its asymptotic series.
    pair middle = pair_add(y, PAIR(0.5f * d.hi, 0));
    real v = 1 / (middle.hi - 0.5f), w = v * v, dd = d.hi * d.hi;
    real series = w * fma(w, fma(w, fma(w, (real)-127 / 30720, (real)31 / 8064), (real)-7 / 960), (real)1 / 24);
    real cubic = w * fma(w, fma(w, (real)-7 / 48, (real)0.25f), (real)-1) / 24;
    real quintic = w * w * fma(w, (real)5, (real)-6) / 1920;
    pair slope = pair_add_real(log_of_pair(pair_add_real(middle, -0.5f)), fma(dd, fma(dd, quintic, cubic), series));
    pair parts = fabs(excess.hi) < 0.25f ? PAIR(0, excess.hi) : split_normal(1 + excess.hi, 0);
    real lost = fabs(excess.hi) < 0.25f ? excess.lo : exact_sum(1, excess.hi).lo + excess.lo;
    pair logarithm = pair_add_real(precise_log(parts), lost / (1 + excess.hi));
    return pair_add(pair_multiply(slope, d), -logarithm).hi;
}

bool is_gamma_pole(real x) { return x <= 0 && trunc(x) == x; }

int real_lgamma_sign(real x) {
    if (x == 0) return bits_of(x) >= SIGN_BIT ? -1 : 1;
    return is_gamma_pole(x) || x != x ? 0 : x < 0 && is_odd(floor(x)) ? -1 : 1;
}

RARE real real_lgamma(real x) {
    if (is_gamma_pole(x) || !(x < INFINITE)) return x == x ? INFINITE : x;
    real result = lgamma_pair(x).hi + 0;
    return x < -2 && fabs(result) < 0.25f ? lgamma_near_zero(x) : result;
}

RARE real real_tgamma(real x) {
    if (is_gamma_pole(x) || !(x < INFINITE)) return x == 0 ? 1 / x : x < 0 ? NOT_A_NUMBER : x;
    real magnitude = exp_of_pair(lgamma_pair(x));
    return real_lgamma_sign(x) < 0 ? -magnitude : magnitude;
}
