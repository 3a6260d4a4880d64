//! Logarithms and inverse hyperbolic functions. Each writes its argument as 2^e (1 + f), with 1 + f within a
//! factor of sqrt 2 of one, and sums the series of log(1 + f) in s = f / (2 + f).

// Given anything but a positive normal number, split_normal leaves an e at or past the end of the range.
bool is_unusual(pair parts) { return fabs(parts.hi) > BIAS - 2; }

// e (hi) and f (lo), for any x. Where the logarithm is infinite or NaN, e is that value.
pair split(real x) {
    pair parts = split_normal(x, 0);
    if (is_unusual(parts)) parts = split_unusual(x);
    return parts;
}

pair split_unusual(real x) {
    pair parts = split_normal(x < 1 ? x * INVERSE_EPSILON : x, 0);
    real special = x == 0 ? -INFINITE : x < 0 ? NOT_A_NUMBER : x;
    return PAIR(x > 0 && x < INFINITE ? parts.hi - (x < 1 ? (real)FRACTION_BITS : 0) : special, parts.lo);
}

// log(1 + f), with a few bits to spare.
pair log_reduced(real f) {
    real s = tame_divide(f, 2 + f), z = s * s;
    real half_f = 0.5f * f;
    real hi = fma(-half_f, f, f);
    return PAIR(hi, fma(s, fma(z, log_polynomial(z), half_f * f), fma(-half_f, f, f - hi)));
}

real real_log(real x) {
    pair parts = split(x);
    real e = parts.hi, f = parts.lo;
    real s = tame_divide(f, 2 + f), z = s * s;
    real half_f = 0.5f * f;
    real tail = fma(s, fma(z, log_polynomial(z), half_f * f), e * SHORT_LN2_LO);
    return fma(e, SHORT_LN2, f + fma(-half_f, f, tail));
}

real real_log2(real x) {
    pair parts = split(x);
    pair fraction = pair_multiply(log_reduced(parts.lo), PAIR(LOG2_E, LOG2_E_LO));
    pair sum = ordered_sum(parts.hi, fraction.hi);
    return fabs(parts.hi) == INFINITE ? parts.hi : sum.hi + (sum.lo + fraction.lo);
}

// e log 2 + fraction, where |fraction| is less than log 2.
pair add_exponent(real e, pair fraction) {
    real hi = fma(e, SHORT_LN2, fraction.hi);
    return PAIR(hi, fma(e, SHORT_LN2_LO, (fma(e, SHORT_LN2, -hi) + fraction.hi) + fraction.lo));
}

real real_log10(real x) {
    pair parts = split(x);
    pair natural = add_exponent(parts.hi, log_reduced(parts.lo));
    real result = fma(natural.hi, LOG10_E, fma(natural.lo, LOG10_E, natural.hi * LOG10_E_LO));
    return fabs(parts.hi) == INFINITE ? parts.hi : result;
}

// The logarithm of what was split, with about 12 bits to spare: a power multiplies its error by up to EXP_HIGH.
pair precise_log(pair parts) {
    real f = parts.lo;
    real inverse = tame_inverse(2 + f);
    real s = f * inverse;
    real s_lo = fma(-s, f, fma(s, (real)-2, f)) * inverse;
    pair z = exact_product(s, s);
    real p = precise_log_polynomial(z.hi);
    real factor = fma(z.hi, p, TWO_THIRDS);
    real factor_lo = fma(z.lo, p, fma(z.hi, p, TWO_THIRDS - factor) + TWO_THIRDS_LO);
    pair cubic = pair_multiply(pair_multiply_real(z, s), PAIR(factor, factor_lo));
    pair sum = ordered_sum(s + s, cubic.hi);
    // The series' slope, 2 / (1 - s^2), accounts for s_lo.
    real lo = fma(s_lo + s_lo, fma(z.hi, z.hi, z.hi + 1), cubic.lo) + sum.lo;
    pair whole = add_exponent(parts.hi, PAIR(sum.hi, lo));
    return ordered_sum(whole.hi, whole.lo);
}

// log(1 + v) + offset log 2, for a finite v above -1.
real log1p_of_pair(pair v, int offset) {
    pair u = exact_sum(1, v.hi);
    pair parts = split_normal(u.hi, offset);
    bool near_one = parts.hi == 0;
    pair fraction = log_reduced(near_one ? v.hi : parts.lo);
    // Where the inverse is subnormal, and so differs on a card, the correction is far too small to count.
    real corrected = fma(near_one ? v.lo : u.lo + v.lo, tame_inverse(u.hi), fraction.lo);
    return pair_round(add_exponent(parts.hi, PAIR(fraction.hi, corrected)));
}

real real_log1p(real x) {
    real result = copysign(log1p_of_pair(PAIR(x, 0), 0), x);
    return x > -1 && x < INFINITE ? result : x == -1 ? -INFINITE : x < -1 ? NOT_A_NUMBER : x;
}

// log(a + sqrt(a^2 + sign)), for a finite a that is not tiny.
real log_with_root(real a, real sign) {
    pair v = pair_add(pair_sqrt(pair_add_real(exact_product(a, a), sign)), exact_sum(a, -1));
    bool huge = a > ROOT_LARGEST;
    return log1p_of_pair(PAIR(huge ? a : v.hi, huge ? 0 : v.lo), huge ? 1 : 0);
}

real real_asinh(real x) {
    real a = fabs(x), result = copysign(log_with_root(a, 1), x);
    return a > ROOT_EPSILON && a < INFINITE ? result : x;
}

real real_acosh(real x) {
    real result = log_with_root(x, -1);
    return x >= 1 && x < INFINITE ? result : x < 1 ? NOT_A_NUMBER : x;
}

real real_atanh(real x) {
    real a = fabs(x);
    real result = 0.5f * log1p_of_pair(pair_divide(PAIR(a + a, 0), ordered_sum(1, -a)), 0);
    return copysign(a < 1 ? result : a == 1 ? INFINITE : NOT_A_NUMBER, x);
}
