//! Lengths and directions that neither overflow nor underflow on the way. Shorter vectors are padded with zeros.

real squared_length(real4 v) { return fma(v.x, v.x, fma(v.y, v.y, fma(v.z, v.z, v.w * v.w))); }

// Whether a sum of squares has lost nothing to the ends of the range.
bool is_safe_square(real square) { return square >= SMALLEST_NORMAL * INVERSE_EPSILON && square < INFINITE; }

real largest_component(real4 v) { return fmax(fmax(fabs(v.x), fabs(v.y)), fmax(fabs(v.z), fabs(v.w))); }

real real_length(real4 v) {
    real square = squared_length(v), result = sqrt(square);
    if (!is_safe_square(square)) {
        real factor = unit_scale(largest_component(v));
        result = sqrt(squared_length(v * factor)) * inverse_of_power(factor);
    }
    return result;
}

// Beside an infinite component, a finite one counts as zero.
real direction_at_infinity(real x) { return fabs(x) == INFINITE ? copysign((real)1, x) : 0 * x; }

real4 real_normalize(real4 v) {
    real square = squared_length(v);
    if (!is_safe_square(square)) {
        real largest = largest_component(v);
        if (largest == INFINITE) {
            v = (real4)(direction_at_infinity(v.x), direction_at_infinity(v.y), direction_at_infinity(v.z),
                        direction_at_infinity(v.w));
        } else {
            v *= unit_scale(largest);
        }
        square = squared_length(v);
        square = square == 0 ? 1 : square;
    }
    return v / sqrt(square);
}
