//! Bit fields of a real, and arithmetic on pairs: unevaluated sums `hi + lo` with about twice a real's precision.

// Marks a path that few arguments take, to keep it out of the kernel's loop.
#define RARE __attribute__((noinline))

#define SIGN_BIT ((word)1 << (WIDTH - 1))
#define FRACTION_MASK (((word)1 << FRACTION_BITS) - 1)
#define ONE_BITS ((word)BIAS << FRACTION_BITS)
#define INFINITY_BITS ((word)(2 * BIAS + 1) << FRACTION_BITS)
#define INFINITE real_from_bits(INFINITY_BITS)
#define NOT_A_NUMBER real_from_bits(INFINITY_BITS | (word)1 << (FRACTION_BITS - 1))
// Adding this rounds to an integer and leaves it in the low bits, with no conversion instruction.
#define ROUNDER (1.5f * INVERSE_EPSILON)
#define POWER_OF_TWO(n) real_from_bits((word)((n) + BIAS) << FRACTION_BITS)

// x, negated where the top bit of `sign` is set.
#define flip_sign(x, sign) real_from_bits(bits_of(x) ^ ((sign) & SIGN_BIT))

// Unlike fmin and fmax, these two pass on a NaN in x.
real at_most(real x, real limit) { return limit < x ? limit : x; }
real at_least(real x, real limit) { return limit > x ? limit : x; }

// Where `b`, and `a` unless it is +0, are far from the ends of the range, a card has a shorter way to the same bits.
#define tame_divide(a, b) ((a) / (b))
#define tame_inverse(b) (1 / (b))

// For n below 2^FRACTION_BITS.
real small_to_real(word n) { return real_from_bits(bits_of(INVERSE_EPSILON) | n) - INVERSE_EPSILON; }

// For an integer n, or an infinity, which is even.
bool is_odd(real n) { return trunc(0.5f * n) != 0.5f * n; }

#define PAIR(hi, lo) ((pair)((real)(lo), (real)(hi)))

// Exact if a is zero or its exponent is at least b's.
pair ordered_sum(real a, real b) {
    real sum = a + b;
    return PAIR(sum, (a - sum) + b);
}

pair exact_sum(real a, real b) {
    real sum = a + b;
    real from_b = sum - a;
    return PAIR(sum, (a - (sum - from_b)) + (b - from_b));
}

pair exact_product(real a, real b) {
    real product = a * b;
    return PAIR(product, fma(a, b, -product));
}

pair pair_add(pair a, pair b) {
    pair sum = exact_sum(a.hi, b.hi);
    return ordered_sum(sum.hi, sum.lo + (a.lo + b.lo));
}

pair pair_add_real(pair a, real b) {
    pair sum = exact_sum(a.hi, b);
    return ordered_sum(sum.hi, sum.lo + a.lo);
}

pair pair_multiply(pair a, pair b) {
    real product = a.hi * b.hi;
    return PAIR(product, fma(a.lo, b.hi, fma(a.hi, b.lo, fma(a.hi, b.hi, -product))));
}

pair pair_multiply_real(pair a, real b) {
    real product = a.hi * b;
    return PAIR(product, fma(a.lo, b, fma(a.hi, b, -product)));
}

// b.lo must be tiny beside b.hi, as ordered_sum leaves it.
pair pair_divide(pair a, pair b) { return pair_divide_by_inverse(a, b, 1 / b.hi); }
pair pair_tame_divide(pair a, pair b) { return pair_divide_by_inverse(a, b, tame_inverse(b.hi)); }

pair pair_divide_by_inverse(pair a, pair b, real inverse) {
    real quotient = a.hi * inverse;
    return PAIR(quotient, fma(-quotient, b.lo, fma(-quotient, b.hi, a.hi) + a.lo) * inverse);
}

pair pair_sqrt(pair a) {
    real root = sqrt(a.hi);
    return PAIR(root, (fma(-root, root, a.hi) + a.lo) / at_least(root + root, SMALLEST_NORMAL));
}

real pair_round(pair a) { return a.hi + a.lo; }
