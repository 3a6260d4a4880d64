//! Sines, cosines and tangents. Each writes its argument as a whole number of quarter turns and a rest, which is a
//! pair of at most pi/4. The quarter turns are the low bits of a word.

// The WIDTH binary digits of 2/pi that start at bit `position` of the table.
word two_over_pi_at(uint position) {
    uint index = position / WIDTH, shift = position % WIDTH;
    return two_over_pi_words[index] << shift | two_over_pi_words[index + 1] >> 1 >> (WIDTH - 1 - shift);
}

// Payne and Hanek's reduction of a finite a above TRIG_LIMIT: the fraction of a turn, as two words of fixed point.
// Digits of 2/pi that would only add whole turns are skipped. A call returns the upper or the lower word.
RARE word huge_turns(real a, bool upper) {
    word m = (bits_of(a) & FRACTION_MASK) | (FRACTION_MASK + 1);
    uint position = (uint)(bits_of(a) >> FRACTION_BITS) - (BIAS + FRACTION_BITS + 2 - WIDTH);
    word second = two_over_pi_at(position + WIDTH);
    word carried = mul_hi(m, two_over_pi_at(position + 2 * WIDTH));
    word lower = m * second + carried;
    return upper ? m * two_over_pi_at(position) + mul_hi(m, second) + (lower < carried ? 1 : 0) : lower;
}

#define HALF_WIDTH (WIDTH / 2)
#define HALF_MASK (((word)1 << HALF_WIDTH) - 1)

// The high or low part of the rest of a huge angle, from its turns with an eighth added.
RARE real huge_rest(word upper, word lower, bool high) {
    real unit = POWER_OF_TWO(-HALF_WIDTH);
    pair turns = PAIR(small_to_real(upper << 2 >> (HALF_WIDTH + 2)) * unit - 0.125f, 0);
    turns = pair_add_real(turns, small_to_real(upper & HALF_MASK) * unit * unit);
    turns = pair_add_real(turns, small_to_real(lower >> HALF_WIDTH) * unit * unit * unit);
    turns = pair_add_real(turns, small_to_real(lower & HALF_MASK) * unit * unit * unit * unit);
    pair rest = pair_multiply(turns, PAIR(2 * PI, 2 * PI_LO));
    return high ? rest.hi : rest.lo;
}

// Declares `rest` and `quarters` for |x|. An infinity or a NaN leaves a rest of NaN.
#define REDUCE_ANGLE(x, rest, quarters) \
    real a = fabs(x), shifted = fma(a, TWO_OVER_PI, ROUNDER); \
    pair rest = subtract_quarters(a, shifted - ROUNDER); \
    word quarters = bits_of(shifted); \
    if (a > TRIG_LIMIT && a < INFINITE) { \
        word upper = huge_turns(a, true) + (SIGN_BIT >> 2), lower = huge_turns(a, false); \
        rest = PAIR(huge_rest(upper, lower, true), huge_rest(upper, lower, false)); \
        quarters = upper >> (WIDTH - 2); \
    }

pair subtract_quarters(real a, real k) {
    // `coarse` is exact, and has no digits below the last of `fine.hi`.
    real coarse = fma(k, -HALF_PI, a);
    pair fine = exact_product(k, -HALF_PI_LO);
    pair rest = ordered_sum(coarse, fine.hi);
    return PAIR(rest.hi, rest.lo + fma(k, -HALF_PI_LOWER, fine.lo));
}

pair cos_reduced(pair r) {
    real z = r.hi * r.hi, half_r = -0.5f * r.hi;
    real hi = fma(half_r, r.hi, (real)1);
    return PAIR(hi, fma(z * z, cos_polynomial(z), fma(-r.hi, r.lo, fma(half_r, r.hi, 1 - hi))));
}

pair sin_reduced(pair r) {
    real z = r.hi * r.hi;
    real slope = fma(-0.5f * r.hi, r.hi, (real)1);
    return PAIR(r.hi, fma(r.hi * z, sin_polynomial(z), r.lo * slope));
}

real sine(pair rest, word quarters) {
    real even = pair_round(sin_reduced(rest)), odd = pair_round(cos_reduced(rest));
    return flip_sign(quarters & 1 ? odd : even, quarters << (WIDTH - 2));
}

real tangent(pair rest, word quarters) {
    pair c = cos_reduced(rest);
    c = ordered_sum(c.hi, c.lo);
    // The quotient magnifies the sine's error, so its cubic term is formed exactly.
    pair z = exact_product(rest.hi, rest.hi);
    pair cubic = pair_multiply_real(pair_multiply_real(z, rest.hi), sin_polynomial(z.hi));
    pair s = ordered_sum(rest.hi, cubic.hi);
    s = ordered_sum(s.hi, s.lo + fma(rest.lo, c.hi, cubic.lo));
    bool odd = quarters & 1;
    pair dividend = PAIR(odd ? c.hi : s.hi, odd ? c.lo : s.lo), divisor = PAIR(odd ? s.hi : c.hi, odd ? s.lo : c.lo);
    return flip_sign(pair_round(pair_divide(dividend, divisor)), quarters << (WIDTH - 1));
}

real real_sin(real x) {
    REDUCE_ANGLE(x, rest, quarters)
    return flip_sign(sine(rest, quarters), bits_of(x));
}

real real_cos(real x) {
    REDUCE_ANGLE(x, rest, quarters)
    return sine(rest, quarters + 1);
}

// The sine is component 0.
pair real_sincos(real x) {
    REDUCE_ANGLE(x, rest, quarters)
    return PAIR(sine(rest, quarters + 1), flip_sign(sine(rest, quarters), bits_of(x)));
}

real real_tan(real x) {
    REDUCE_ANGLE(x, rest, quarters)
    return flip_sign(tangent(rest, quarters), bits_of(x));
}

// Declares `rest` and `quarters` for the angle pi |x|. Both steps of the reduction are exact.
#define REDUCE_HALF_TURNS(x, rest, quarters) \
    real within_turn = fma(rint(0.5f * fabs(x)), (real)-2, fabs(x)), shifted = fma(within_turn, (real)2, ROUNDER); \
    pair rest = times_pi(fma(shifted - ROUNDER, (real)-0.5f, within_turn)); \
    word quarters = bits_of(shifted);

pair times_pi(real x) { return pair_multiply_real(PAIR(PI, PI_LO), x); }

// Adding zero makes a zero positive, as OpenCL asks of these at every multiple of a half.
real real_sinpi(real x) {
    REDUCE_HALF_TURNS(x, rest, quarters)
    return flip_sign(sine(rest, quarters) + 0, bits_of(x));
}

real real_cospi(real x) {
    REDUCE_HALF_TURNS(x, rest, quarters)
    return sine(rest, quarters + 1) + 0;
}

real real_tanpi(real x) {
    REDUCE_HALF_TURNS(x, rest, quarters)
    real at_multiple = flip_sign(quarters & 1 ? INFINITE : 0, quarters << (WIDTH - 2));
    real result = tangent(rest, quarters);
    return flip_sign(rest.hi == 0 ? at_multiple : result, bits_of(x));
}
