//! Exponentials and hyperbolic functions. Each writes its argument as k log 2 + r, with |r| at most (log 2) / 2.

// A "shifted" k is k + SHIFTER: an integer whose low bits are the sum of two biased exponents.
#define SHIFTER (ROUNDER + 2 * BIAS)

// x 2^k in two steps, so that k may pass the exponent's range and the result still overflow or underflow properly.
real scale(real x, real shifted) {
    word first = bits_of(shifted) >> 1 << FRACTION_BITS;
    word second = (bits_of(shifted) << FRACTION_BITS) - first;
    return x * real_from_bits(first) * real_from_bits(second);
}

real exp_reduced(real r) { return fma(fma(fma(exp_polynomial(r), r, (real)0.5f), r, (real)1), r, (real)1); }

real real_exp(real x) {
    x = at_most(at_least(x, EXP_LOW), EXP_HIGH);
    real shifted = fma(x, LOG2_E, SHIFTER);
    real k = shifted - SHIFTER;
    return scale(exp_reduced(fma(k, -LN2_LO, fma(k, -LN2, x))), shifted);
}

// e^(r + small) - 1, with several bits to spare.
pair expm1_reduced(real r, real small) {
    real half_r = 0.5f * r;
    real hi = fma(half_r, r, r);
    real lo = fma(half_r, r, r - hi);
    real cubic = r * r * r * expm1_polynomial(r);
    return PAIR(hi, fma(small, (1 + hi) + cubic, lo) + cubic);
}

// e^(r + small), for a result that must have room for an error in the argument.
real precise_exp_reduced(real r, real small) {
    real whole = r + small;
    real tail = fma(whole * whole, fma(exp_polynomial(whole), whole, (real)0.5f), small);
    pair head = ordered_sum(1, r);
    return head.hi + (head.lo + tail);
}

// x.lo may be anything, even NaN, where x.hi is out of range.
real exp_of_pair(pair x) {
    real clamped = at_most(at_least(x.hi, EXP_LOW), EXP_HIGH);
    real lo = clamped == x.hi ? x.lo : 0;
    real shifted = fma(clamped, LOG2_E, SHIFTER);
    real k = shifted - SHIFTER;
    return scale(precise_exp_reduced(fma(k, -LN2, clamped), fma(k, -LN2_LO, lo)), shifted);
}

real real_exp2(real x) {
    x = at_most(at_least(x, -(BIAS + FRACTION_BITS + 2)), BIAS + 2);
    real shifted = x + SHIFTER;
    real fraction = x - (shifted - SHIFTER);
    return scale(exp_reduced(fma(fraction, LN2, fraction * LN2_LO)), shifted);
}

real real_exp10(real x) { return exp_of_pair(pair_multiply_real(PAIR(LN10, LN10_LO), x)); }

real real_expm1(real x) {
    real clamped = at_most(at_least(x, -40), EXP_HIGH);
    real shifted = fma(clamped, LOG2_E, SHIFTER);
    real k = shifted - SHIFTER;
    pair rest = expm1_reduced(fma(k, -LN2, clamped), k * -LN2_LO);
    // e^x - 1 = 2^k (1 - 2^-k + rest)
    pair head = exact_sum(1, -scale(1, SHIFTER - at_most(k, 100)));
    pair sum = ordered_sum(head.hi, rest.hi);
    return copysign(scale(sum.hi + (sum.lo + (head.lo + rest.lo)), shifted), x);
}

// (e^a + sign e^-a) / 2^k. Built from cosh r and sinh r, it needs no division and does not cancel near zero.
pair hyperbolic(real a, real k, real sign) {
    real r = fma(k, -LN2, a), small = k * -LN2_LO;
    real whole = r + small, z = whole * whole;
    real sinh_tail = fma(whole * z, sinh_polynomial(z), small);
    real cosh_tail = z * cosh_polynomial(z);
    real w = sign * real_from_bits(bits_of(fma(at_most(k, 60), (real)-2, ROUNDER + BIAS)) << FRACTION_BITS);
    pair even = ordered_sum(1, w), odd = ordered_sum(1, -w);
    real hi = fma(odd.hi, r, even.hi);
    real lo = fma(odd.hi, r, even.hi - hi) + fma(odd.lo, r, even.lo);
    return PAIR(hi, fma(even.hi, cosh_tail, fma(odd.hi, sinh_tail, lo)));
}

real half_hyperbolic(real x, real sign) {
    real a = at_most(fabs(x), EXP_HIGH + 1);
    real shifted = fma(a, LOG2_E, SHIFTER);
    return scale(pair_round(hyperbolic(a, shifted - SHIFTER, sign)), shifted - 1);
}

real real_sinh(real x) { return copysign(half_hyperbolic(x, -1), x); }
real real_cosh(real x) { return half_hyperbolic(x, 1); }

real real_tanh(real x) {
    real a = at_most(fabs(x), 20);
    real shifted = fma(a, 2 * LOG2_E, ROUNDER + BIAS);
    real k = shifted - (ROUNDER + BIAS);
    real power = real_from_bits(bits_of(shifted) << FRACTION_BITS);
    pair rest = expm1_reduced(fma(k, -LN2, a + a), k * -LN2_LO);
    // tanh a = m / (m + 2), where m = e^2a - 1. Once power - 1 is inexact, the quotient no longer feels it.
    pair head = ordered_sum(power - 1, power * rest.hi);
    pair m = ordered_sum(head.hi, fma(power, rest.lo, head.lo));
    pair divisor = exact_sum(m.hi, 2);
    return copysign(pair_round(pair_tame_divide(m, PAIR(divisor.hi, divisor.lo + m.lo))), x);
}
