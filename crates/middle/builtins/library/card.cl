//! What a card computes in its own way. These replace the other files' definitions of the same names.

// The usual path of the card's own division, without the test and the branch that keep a loop's iterations apart.
real tame_divide(real a, real b) {
    real inverse = tame_inverse(b), quotient = a * inverse;
    return fma(fma(-b, quotient, a), inverse, quotient);
}

real tame_inverse(real b) {
    real guess = native_recip(b);
    return fma(fma(-b, guess, 1.0f), guess, guess);
}

#define quick_powr native_powr
