//! The quick float versions behind native_*, half_* and -cl-fast-relaxed-math. They may flush a subnormal result
//! to zero, and have no path for huge angles.

real fast_exp2(real x) {
    // The ends of this range have the exponent fields of zero and of infinity.
    x = at_most(at_least(x, -BIAS), BIAS + 1);
    real k = floor(x), r = x - k;
    return fma(fast_exp2_polynomial(r), r, 1.0f) * real_from_bits(bits_of(k + (ROUNDER + BIAS)) << FRACTION_BITS);
}

real fast_exp(real x) { return fast_exp2(x * LOG2_E); }
real fast_exp10(real x) { return fast_exp2(x * (LN10 / LN2)); }

real fast_log2(real x) {
    pair parts = split(x);
    return fma(fast_log2_polynomial(parts.lo), parts.lo, parts.hi);
}

real fast_log(real x) { return fast_log2(x) * LN2; }
real fast_log10(real x) { return fast_log2(x) * LOG10_2; }

real fast_powr(real x, real y) { return fast_exp2(y * fast_log2(x)); }

// The half_powr of a card is the function above, but its other powers use the card's logarithm.
#define quick_powr fast_powr

real fast_pow(real x, real y) {
    real result = y == 0 ? 1 : quick_powr(fabs(x), y);
    if (x < 0) result = trunc(y) != y ? NOT_A_NUMBER : is_odd(y) ? -result : result;
    return result;
}

real fast_pown(real x, int n) {
    real result = quick_powr(fabs(x), (real)n);
    return n == 0 ? 1 : n & 1 ? copysign(result, x) : result;
}

// sin(a - quarters pi/2), where that angle is at most pi/2.
real fast_sine(real a, real quarters) {
    real r = fma(quarters, -HALF_PI_LOWER, fma(quarters, -HALF_PI_LO, fma(quarters, -HALF_PI, a))), z = r * r;
    // The bounds keep the result a sine where the polynomial overshoots, or the angle is too large to reduce.
    return at_most(at_least(fma(r * z, fast_sin_polynomial(z), r), -1), 1);
}

real fast_sin(real x) {
    real shifted = fma(fabs(x), ONE_OVER_PI, ROUNDER);
    return flip_sign(fast_sine(fabs(x), 2 * (shifted - ROUNDER)), bits_of(shifted) << (WIDTH - 1) ^ bits_of(x));
}

real fast_cos(real x) {
    real shifted = fma(x, ONE_OVER_PI, 0.5f) + ROUNDER;
    return flip_sign(fast_sine(x, fma(shifted - ROUNDER, 2.0f, -1.0f)), bits_of(shifted) << (WIDTH - 1));
}

real fast_tan(real x) { return fast_sin(x) / fast_cos(x); }

real fast_arctangent(real t) { return fma(t * t * t, fast_atan_polynomial(t * t), t); }

real fast_atan(real x) {
    real a = fabs(x), angle = fast_arctangent(at_most(a, 1 / a));
    return copysign(a > 1 ? HALF_PI - angle : angle, x);
}

real fast_atan2(real y, real x) {
    bool swap = fabs(y) > fabs(x);
    real a = swap ? fabs(x) : fabs(y), b = swap ? fabs(y) : fabs(x);
    real angle = fast_arctangent(a / at_least(b, SMALLEST_NORMAL));
    angle = swap ? HALF_PI - angle : angle;
    return copysign(bits_of(x) >= SIGN_BIT ? PI - angle : angle, y);
}
