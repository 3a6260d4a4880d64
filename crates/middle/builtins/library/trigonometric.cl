//! Sines, cosines and tangents. Each writes its argument as a whole number of quarter turns and a rest, which is a
//! pair of at most pi/4.

// A reduced angle: `.xy` is the rest, and the low bits of `.z` count the quarter turns.
#define ANGLE(rest, shifted) ((real3)(rest, shifted))

// The WIDTH bits that start `shift` bits into two words.
word window(word first, word second, word shift) { return first << shift | second >> 1 >> (WIDTH - 1 - shift); }

#define HALF_WIDTH (WIDTH / 2)
#define HALF_MASK (((word)1 << HALF_WIDTH) - 1)

// Payne and Hanek's reduction of an a above TRIG_LIMIT. It skips the digits of 2/pi that only add whole turns.
// For an infinity, the result means nothing.
real3 reduce_huge_angle(real a) {
    word m = (bits_of(a) & FRACTION_MASK) | (FRACTION_MASK + 1);
    word position = (bits_of(a) >> FRACTION_BITS) - (BIAS + FRACTION_BITS + 2 - WIDTH), shift = position % WIDTH;
    // Every lane walks the whole table and keeps its own four words, which is less work and code than gathering them.
    word w0 = 0, w1 = 0, w2 = 0, w3 = 0;
    #pragma nounroll
    for (word i = 0; i < sizeof two_over_pi_words / sizeof(word); i++) {
        word next = two_over_pi_words[i];
        bool wanted = i <= position / WIDTH + 3;
        w0 = wanted ? w1 : w0;
        w1 = wanted ? w2 : w1;
        w2 = wanted ? w3 : w2;
        w3 = wanted ? next : w3;
    }
    word second = window(w1, w2, shift), carried = mul_hi(m, window(w2, w3, shift));
    // The fraction of a turn in two words of fixed point, with an eighth added so that the top two bits are rounded.
    word lower = m * second + carried;
    word upper = m * window(w0, w1, shift) + mul_hi(m, second) + (lower < carried ? 1 : 0) + (SIGN_BIT >> 2);
    real unit = POWER_OF_TWO(-HALF_WIDTH);
    pair turns = ordered_sum(small_to_real(upper << 2 >> (HALF_WIDTH + 2)) * unit - 0.125f,
                             small_to_real(upper & HALF_MASK) * (unit * unit));
    turns = pair_add_real(turns, small_to_real(lower >> HALF_WIDTH) * (unit * unit * unit));
    turns.lo += small_to_real(lower & HALF_MASK) * (unit * unit * unit * unit);
    turns = ordered_sum(turns.hi, turns.lo);
    return ANGLE(pair_multiply(turns, PAIR(2 * PI, 2 * PI_LO)), real_from_bits(ONE_BITS | upper >> (WIDTH - 2)));
}

// Reduces |x|, up to TRIG_LIMIT. An infinity or a NaN leaves a rest of NaN.
real3 reduce_angle(real x) {
    real a = fabs(x), shifted = fma(a, TWO_OVER_PI, ROUNDER), k = shifted - ROUNDER;
    // `coarse` is exact, and has no digits below the last of `fine.hi`.
    real coarse = fma(k, -HALF_PI, a);
    pair fine = exact_product(k, -HALF_PI_LO);
    pair rest = ordered_sum(coarse, fine.hi);
    return ANGLE(PAIR(rest.hi, rest.lo + fma(k, -HALF_PI_LOWER, fine.lo)), shifted);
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

// The sine of the angle, after a further number of quarter turns.
real sine(real3 angle, word further) {
    pair rest = angle.xy;
    word quarters = bits_of(angle.z) + further;
    real even = pair_round(sin_reduced(rest)), odd = pair_round(cos_reduced(rest));
    return flip_sign(quarters & 1 ? odd : even, quarters << (WIDTH - 2));
}

real tangent(real3 angle) {
    pair rest = angle.xy;
    word quarters = bits_of(angle.z);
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

bool is_huge_angle(real x) { return fabs(x) > TRIG_LIMIT; }

// No result is zero, and `x - x` makes a NaN of that of an infinity.
RARE real huge_sine(real x, word further) { return sine(reduce_huge_angle(fabs(x)), further) + (x - x); }
RARE real huge_tangent(real x) { return tangent(reduce_huge_angle(fabs(x))) + (x - x); }

// The rare path comes last, so that the sine and the cosine of one angle share all the rest.
real sine_of_magnitude(real x, word further) {
    real result = sine(reduce_angle(x), further);
    if (is_huge_angle(x)) result = huge_sine(x, further);
    return result;
}

real real_sin(real x) { return flip_sign(sine_of_magnitude(x, 0), bits_of(x)); }
real real_cos(real x) { return sine_of_magnitude(x, 1); }

real real_tan(real x) {
    real result = tangent(reduce_angle(x));
    if (is_huge_angle(x)) result = huge_tangent(x);
    return flip_sign(result, bits_of(x));
}

pair times_pi(real x) { return pair_multiply_real(PAIR(PI, PI_LO), x); }

// Reduces the angle pi |x|, exactly until it multiplies by pi.
real3 reduce_half_turns(real x) {
    real within_turn = fma(rint(0.5f * fabs(x)), (real)-2, fabs(x)), shifted = fma(within_turn, (real)2, ROUNDER);
    return ANGLE(times_pi(fma(shifted - ROUNDER, (real)-0.5f, within_turn)), shifted);
}

// Adding zero makes a zero positive, as OpenCL asks of these at every multiple of a half.
real real_sinpi(real x) { return flip_sign(sine(reduce_half_turns(x), 0) + 0, bits_of(x)); }
real real_cospi(real x) { return sine(reduce_half_turns(x), 1) + 0; }

real real_tanpi(real x) {
    real3 angle = reduce_half_turns(x);
    real at_multiple = flip_sign(bits_of(angle.z) & 1 ? INFINITE : 0, bits_of(angle.z) << (WIDTH - 2));
    real result = tangent(angle);
    return flip_sign(angle.y == 0 ? at_multiple : result, bits_of(x));
}
