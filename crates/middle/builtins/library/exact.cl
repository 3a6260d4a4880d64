//! The functions whose result is exact, or is rounded only once: fractions, exponents and remainders.

real real_round(real x) {
    // With the largest number below one half, the sum reaches the next integer only from a tie or above.
    return trunc(x + copysign((real)(0.5f - EPSILON / 4), x));
}

real real_fdim(real x, real y) { return x <= y ? 0 : x - y; }

real real_maxmag(real x, real y) { return fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y); }
real real_minmag(real x, real y) { return fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y); }

real real_modf(real x) { return copysign(fabs(x) == INFINITE ? 0 : x - trunc(x), x); }
real real_modf_whole(real x) { return trunc(x); }

real real_fract(real x) {
    real fraction = at_most(x - floor(x), 1 - EPSILON / 2);
    return fabs(x) == INFINITE || x == 0 ? copysign((real)0, x) : fraction;
}

real real_fract_whole(real x) { return floor(x); }

bool is_finite_nonzero(real x) { return fabs(x) < INFINITE && x != 0; }

// x times the power of two that makes a subnormal normal.
real normalized(real x) { return fabs(x) < SMALLEST_NORMAL ? x * INVERSE_EPSILON : x; }

// The floor of log2 |x|, for a finite x other than zero.
int exponent_of(real x) {
    int field = (int)(bits_of(fabs(normalized(x))) >> FRACTION_BITS);
    return field - (fabs(x) < SMALLEST_NORMAL ? BIAS + FRACTION_BITS : BIAS);
}

int real_ilogb(real x) { return is_finite_nonzero(x) ? exponent_of(x) : x == 0 ? -0x7fffffff - 1 : 0x7fffffff; }

real real_logb(real x) { return is_finite_nonzero(x) ? (real)exponent_of(x) : x == 0 ? -INFINITE : fabs(x); }

real real_frexp(real x) {
    word fraction = (bits_of(normalized(x)) & ~INFINITY_BITS) | bits_of((real)0.5f);
    return is_finite_nonzero(x) ? real_from_bits(fraction) : x;
}

int real_frexp_exponent(real x) { return is_finite_nonzero(x) ? exponent_of(x) + 1 : 0; }

real real_ldexp(real x, int n) {
    // The largest step comes last: if an earlier one rounded, the last gives zero or infinity, so nothing rounds twice.
    int last = clamp(n, 1 - BIAS, BIAS);
    if (n != last) {
        int middle = clamp(n - last, 1 - BIAS, BIAS);
        x = x * POWER_OF_TWO(clamp(n - last - middle, 1 - BIAS, BIAS)) * POWER_OF_TWO(middle);
    }
    return x * POWER_OF_TWO(last);
}

// The whole quotient (hi) and the remainder (lo) of positive numbers, for a quotient below 2^FRACTION_BITS.
pair divide_once(real a, real d) {
    real quotient = trunc(a / d);
    real rest = fma(-quotient, d, a);
    return PAIR(rest < 0 ? quotient - 1 : quotient, rest < 0 ? rest + d : rest);
}

// Takes multiples of 128 d from a until divide_once can finish, which keeps the quotient's last seven bits.
RARE real shorten_dividend(real a, real d) {
    while (a >= d * INVERSE_EPSILON) {
        int shift = max(exponent_of(a) - exponent_of(d) - (FRACTION_BITS - 2), 7);
        a = divide_once(a, real_ldexp(d, shift)).lo;
    }
    return a;
}

pair divide_magnitudes(real x, real y) {
    real a = fabs(x), d = fabs(y);
    if (a >= d * INVERSE_EPSILON) a = a < INFINITE && d > 0 ? shorten_dividend(a, d) : NOT_A_NUMBER;
    pair result = divide_once(a, d);
    return PAIR(result.hi, a < d ? a : result.lo);
}

real real_fmod(real x, real y) { return copysign(divide_magnitudes(x, y).lo, x); }

// Like divide_magnitudes, with the quotient rounded to the nearest, ties to even.
pair divide_to_nearest(real x, real y) {
    pair down = divide_magnitudes(x, y);
    real gap = fabs(y) - down.lo;
    bool up = gap < down.lo || (gap == down.lo && is_odd(down.hi));
    return PAIR(up ? down.hi + 1 : down.hi, up ? -gap : down.lo);
}

real real_remainder(real x, real y) { return flip_sign(divide_to_nearest(x, y).lo, bits_of(x)); }

int real_remquo_quotient(real x, real y) {
    pair result = divide_to_nearest(x, y);
    int low_bits = result.lo == result.lo ? (int)bits_of(result.hi + INVERSE_EPSILON) & 127 : 0;
    return (x < 0) != (y < 0) ? -low_bits : low_bits;
}
