//! Inverse sines, cosines and tangents. Each finds its angle as a pair, to be rounded as it is or divided by pi.

// eighths pi/4 + t + tail, where `eighths` is a small integer and |t| is at most pi/3.
pair add_eighths(real eighths, real t, real tail) {
    real hi = fma(eighths, QUARTER_PI, t);
    return PAIR(hi, (fma(eighths, QUARTER_PI, -hi) + t) + fma(eighths, QUARTER_PI_LO, tail));
}

real over_pi(pair angle) { return fma(angle.hi, ONE_OVER_PI, fma(angle.lo, ONE_OVER_PI, angle.hi * ONE_OVER_PI_LO)); }

// eighths pi/4 + atan(a / b), for a between 0 and b, where 1 / (a + b) is normal.
pair arctangent(real a, real b, real eighths) {
    // Above one half, turn the point back by pi/4. Then a - b is exact.
    bool steep = a + a > b;
    pair divisor = ordered_sum(b, steep ? a : 0);
    real dividend = a - (steep ? b : 0);
    real inverse = tame_inverse(divisor.hi);
    real t = dividend * inverse, z = t * t;
    real t_lo = fma(-t, divisor.lo, fma(-t, divisor.hi, dividend)) * inverse;
    real tail = fma(t * z, atan_polynomial(z), fma(-z, t_lo, t_lo));
    return add_eighths(eighths + (steep ? 1 : 0), t, tail);
}

// The angle of the point (x, |y|), or its negative.
pair angle_of_point(real y, real x) {
    bool swap = fabs(y) > fabs(x);
    real a = swap ? fabs(x) : fabs(y), b = swap ? fabs(y) : fabs(x);
    bool left = bits_of(x) >= SIGN_BIT;
    real eighths = swap ? flip_sign((real)-2, bits_of(x)) : left ? -4 : 0;
    // Scaling keeps the division's residual from underflowing, and the divisor from overflowing.
    real factor = b < ROOT_LARGEST ? 4 * INVERSE_EPSILON * INVERSE_EPSILON : 0.125f;
    a *= factor;
    b *= factor;
    if (b == 0 || b == INFINITE) {
        a = a == INFINITE ? 1 : a * 0;
        b = 1;
    }
    return arctangent(a, b, eighths);
}

real real_atan2(real y, real x) { return copysign(pair_round(angle_of_point(y, x)), y); }

real real_atan2pi(real y, real x) {
    // A tiny angle is proportional to y. Magnifying it keeps its low part from underflowing.
    bool tiny = x < INFINITE && x * POWER_OF_TWO(FRACTION_BITS - BIAS) > fabs(y);
    real result = over_pi(angle_of_point(tiny ? y * INVERSE_EPSILON : y, x));
    return copysign(tiny ? result * EPSILON : result, y);
}

// atan |x|, or its negative.
pair angle_of_slope(real x) {
    real a = at_most(fabs(x), ROOT_LARGEST);
    return arctangent(at_most(a, 1), at_least(a, 1), a > 1 ? -2 : 0);
}

real real_atan(real x) { return copysign(pair_round(angle_of_slope(x)), x); }
real real_atanpi(real x) { return copysign(over_pi(angle_of_slope(x)), x); }

// asin a for a up to one half; above that, acos a, which is 2 asin sqrt((1 - a) / 2).
pair arcsine_or_arccosine(real a) {
    bool large = a > 0.5f;
    real z = large ? fma(a, (real)-0.5f, (real)0.5f) : a * a;
    pair root = pair_sqrt(PAIR(4 * z, 0));
    real s = large ? root.hi : a;
    return PAIR(s, fma(s * z, asin_polynomial(z), large ? fma(0.5f * z, root.lo, root.lo) : 0));
}

// asin |x|, or its negative.
pair arcsine(real x) {
    pair angle = arcsine_or_arccosine(fabs(x));
    return add_eighths(fabs(x) > 0.5f ? -2 : 0, angle.hi, angle.lo);
}

// acos x, or its negative.
pair arccosine(real x) {
    pair angle = arcsine_or_arccosine(fabs(x));
    return add_eighths(fabs(x) > 0.5f ? (x < 0 ? -4 : 0) : (x < 0 ? 2 : -2), angle.hi, angle.lo);
}

real real_asin(real x) { return copysign(pair_round(arcsine(x)), x); }
real real_asinpi(real x) { return copysign(over_pi(arcsine(x)), x); }
real real_acos(real x) { return fabs(pair_round(arccosine(x))); }
real real_acospi(real x) { return fabs(over_pi(arccosine(x))); }
