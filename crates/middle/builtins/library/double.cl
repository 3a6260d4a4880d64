//! Makes `real` double precision. float.cl says what each name means.

#define DOUBLE 1
typedef double real;
typedef ulong word;
typedef double2 pair;
typedef double3 real3;
typedef double4 real4;
#define bits_of as_ulong
#define real_from_bits as_double

#define WIDTH 64
#define FRACTION_BITS 52
#define BIAS 1023
#define SMALLEST_NORMAL 0x1p-1022
#define EPSILON 0x1p-52
#define INVERSE_EPSILON 0x1p52
#define ROOT_EPSILON 0x1p-27
#define ROOT_LARGEST 0x1p510

#define EXP_HIGH 711.0
#define EXP_LOW -746.0
#define EXP10_HIGH 309.0
#define EXP10_LOW -324.0
#define TRIG_LIMIT 0x1p36
#define ERFC_CENTRE 4.0
#define ERF_END 6
#define ERFC_END 27.3

// AVX2 can neither shift a signed 64-bit integer nor convert one, so the exponent stays biased.
pair split_normal(real x, int offset) {
    word moved = bits_of(x) + (ONE_BITS - bits_of(SQRT_HALF));
    real shifted = real_from_bits(bits_of(INVERSE_EPSILON) | moved >> FRACTION_BITS);
    real f = real_from_bits((moved & FRACTION_MASK) + bits_of(SQRT_HALF)) - 1;
    return PAIR(shifted + (offset - (INVERSE_EPSILON + BIAS)), f);
}
