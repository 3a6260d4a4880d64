//! Makes `real` single precision. The other files are written once for both precisions, in these terms.

#define DOUBLE 0
typedef float real;
typedef uint word;
typedef float2 pair;
typedef float3 real3;
typedef float4 real4;
#define bits_of as_uint
#define real_from_bits as_float

#define WIDTH 32
#define FRACTION_BITS 23
#define BIAS 127
#define SMALLEST_NORMAL 0x1p-126f
// The distance from 1 to the next number, its inverse, and roughly its square root.
#define EPSILON 0x1p-23f
#define INVERSE_EPSILON 0x1p23f
#define ROOT_EPSILON 0x1p-12f
// Roughly the square root of the largest number.
#define ROOT_LARGEST 0x1p62f

// Just past the arguments where e^x overflows and where it rounds to zero; the same for 10^x.
#define EXP_HIGH 89.0f
#define EXP_LOW -104.0f
#define EXP10_HIGH 39.0f
#define EXP10_LOW -46.0f
// Below this, three parts of pi/2 reduce an angle accurately.
#define TRIG_LIMIT 0x1p17f
// These two are the ones that erfc_polynomial was fitted with.
#define ERFC_CENTRE 2.0f
#define ERF_END 4
#define ERFC_END 10.1f

// For a positive normal x = 2^e (1 + f), with 1 + f within a factor of sqrt 2 of one: e + offset (hi) and f (lo).
pair split_normal(real x, int offset) {
    int e = as_int(bits_of(x) - bits_of(SQRT_HALF)) >> FRACTION_BITS;
    return PAIR(e + offset, real_from_bits(bits_of(x) - ((word)e << FRACTION_BITS)) - 1);
}
