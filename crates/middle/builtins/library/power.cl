//! Powers and roots.

// |x|^y, except for 0^0, infinity^0 and 1^infinity.
real power_of_magnitude(real x, pair y) {
    pair parts = split(fabs(x));
    pair logarithm = precise_log(parts);
    real hi = fabs(parts.hi) == INFINITE ? parts.hi : logarithm.hi;
    return exp_of_pair(pair_multiply(PAIR(hi, logarithm.lo), y));
}

real real_pow(real x, real y) {
    // One test sets aside every argument that needs more than e^(y log x).
    pair parts = split_normal(x, 0);
    bool unusual = is_unusual(parts) || !(fabs(y) < INFINITE);
    if (unusual) parts = split_unusual(fabs(x));
    real result = exp_of_pair(pair_multiply_real(precise_log(parts), y));
    if (unusual) {
        real a = fabs(x);
        bool whole = trunc(y) == y;
        if ((a == 0 || a == INFINITE) && y == y) result = (a == 0) == (y < 0) ? INFINITE : 0;
        if (whole && is_odd(y)) result = copysign(result, x);
        if (!whole && x < 0 && a < INFINITE) result = NOT_A_NUMBER;
        if (y == 0 || x == 1 || (x == -1 && fabs(y) == INFINITE)) result = 1;
    }
    return result;
}

real real_powr(real x, real y) {
    real result = power_of_magnitude(x, PAIR(y, 0));
    return x < 0 ? NOT_A_NUMBER : result;
}

// A float cannot hold every int, but a pair of them can.
pair int_to_pair(int n) { return DOUBLE ? PAIR(n, 0) : ordered_sum((real)(n & ~255), (real)(n & 255)); }

real real_pown(real x, int n) {
    real result = power_of_magnitude(x, int_to_pair(n));
    return n == 0 ? 1 : n & 1 ? copysign(result, x) : result;
}

real real_rootn(real x, int n) {
    real result = power_of_magnitude(x, pair_divide(PAIR(1, 0), int_to_pair(n)));
    return n & 1 ? copysign(result, x) : n == 0 || x < 0 ? NOT_A_NUMBER : result;
}

real real_rsqrt(real x) {
    real y = 1 / sqrt(x);
    // Two roundings leave up to 1.5 ULP; two terms of the series in the residual round a float correctly.
    pair root = exact_product(x, y);
    real residual = fma(-root.lo, y, fma(-root.hi, y, (real)1));
    return residual == residual ? fma(fma(residual, (real)0.375f, (real)0.5f), residual * y, y) : y;
}

real real_cbrt(real x) {
    // |x| = 2^(3k + j) m, with m in [1, 2) and j in {0, 1, 2}.
    word a = bits_of(fabs(normalized(x)));
    real e = small_to_real(a >> FRACTION_BITS) - (fabs(x) < SMALLEST_NORMAL ? BIAS + FRACTION_BITS : BIAS);
    real shifted = fma(e - 1, ONE_THIRD, ROUNDER + BIAS);
    real j = fma(shifted - (ROUNDER + BIAS), (real)-3, e);
    real m = real_from_bits((a & FRACTION_MASK) | ONE_BITS);
    real inverse = cbrt_polynomial(m - 1) * (j == 0 ? 1 : j == 1 ? CBRT_HALF : CBRT_QUARTER);
    m *= j == 0 ? 1 : j + j;
    if (DOUBLE) {
        real error = fma(-m * inverse, inverse * inverse, (real)1);
        inverse = fma(inverse * error, fma(error, (real)2 / 9, ONE_THIRD), inverse);
    }
    // The last Newton step has an exact residual, so a cube gives its root exactly.
    real root = m * (inverse * inverse);
    pair square = exact_product(root, root);
    real residual = fma(-square.lo, root, fma(-square.hi, root, m));
    root = fma(residual, inverse * inverse * ONE_THIRD, root);
    real result = copysign(root * real_from_bits(bits_of(shifted) << FRACTION_BITS), x);
    return is_finite_nonzero(x) ? result : x;
}

// A normal power of two that brings `largest` near 1, so that squares neither overflow nor underflow.
real unit_scale(real largest) {
    real bounded = fmin(fmax(largest, SMALLEST_NORMAL), POWER_OF_TWO(BIAS - 1));
    return real_from_bits(2 * ONE_BITS - (bits_of(bounded) & INFINITY_BITS));
}

real inverse_of_power(real power) { return real_from_bits(2 * ONE_BITS - bits_of(power)); }

real real_hypot(real x, real y) {
    real largest = fmax(fabs(x), fabs(y)), factor = unit_scale(largest);
    pair xx = exact_product(x * factor, x * factor), yy = exact_product(y * factor, y * factor);
    pair sum = exact_sum(xx.hi, yy.hi);
    real result = pair_round(pair_sqrt(PAIR(sum.hi, sum.lo + (xx.lo + yy.lo)))) * inverse_of_power(factor);
    return largest == INFINITE ? INFINITE : result;
}
