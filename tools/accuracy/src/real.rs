//! What `float` and `double` have in common.

/// `f32` or `f64`.
pub trait Real: abreast::Pod + Into<f64> {
    /// Its name in OpenCL C.
    const NAME: &str;
    /// The bits in its significand.
    const PRECISION: i32;
    /// Every finite number is below two to this power.
    const MAX_EXPONENT: i32;

    /// The nearest number.
    fn nearest(number: f64) -> Self;
    /// The number with these low bits.
    fn with_bits(bits: u64) -> Self;

    /// The power of two that is one ULP for a number of at least half of two to the power `exponent`, and below it.
    fn ulp_exponent(exponent: i32) -> i32 {
        exponent.max(3 - Self::MAX_EXPONENT) - Self::PRECISION
    }
}

impl Real for f32 {
    const NAME: &str = "float";
    const PRECISION: i32 = Self::MANTISSA_DIGITS as i32;
    const MAX_EXPONENT: i32 = Self::MAX_EXP;

    fn nearest(number: f64) -> Self {
        number as f32
    }

    fn with_bits(bits: u64) -> Self {
        Self::from_bits(bits as u32)
    }
}

impl Real for f64 {
    const NAME: &str = "double";
    const PRECISION: i32 = Self::MANTISSA_DIGITS as i32;
    const MAX_EXPONENT: i32 = Self::MAX_EXP;

    fn nearest(number: f64) -> Self {
        number
    }

    fn with_bits(bits: u64) -> Self {
        Self::from_bits(bits)
    }
}
