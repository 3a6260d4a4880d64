//! The value of every primitive operation, for the constant folder and the interpreter alike.
//!
//! Values are a scalar's bits, zero-extended to 64.

use half::f16;

use crate::{Atomic, Binary, Compare, Conversion, Op, Scalar, Ternary, Unary};

/// The result of a primitive pure operation on scalars, or `None` for any other operation.
/// `from` is the type of the first operand, and `to` that of the result.
pub fn operation(op: Op, from: Scalar, to: Scalar, operands: &[u64]) -> Option<u64> {
    Some(match (op, operands) {
        (Op::Unary(op), &[a]) => unary(op, to, a),
        (Op::Binary(op), &[a, b]) => binary(op, to, a, b),
        (Op::Ternary(op), &[a, b, c]) => ternary(op, to, a, b, c),
        (Op::Compare(op), &[a, b]) => compare(op, from, a, b).into(),
        (Op::Convert(op), &[a]) => convert(op, from, to, a),
        (Op::Select, &[0, _, otherwise]) => otherwise,
        (Op::Select, &[_, then, _]) => then,
        (Op::Bitcast, &[a]) if from.bits() == to.bits() => a,
        _ => return None,
    })
}

/// A float's value, exactly.
#[inline]
pub fn float_value(ty: Scalar, bits: u64) -> f64 {
    match ty {
        Scalar::F16 => f16::from_bits(bits as u16).to_f64(),
        Scalar::F32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

/// Whether a float is neither zero, subnormal, infinite nor a NaN. Arithmetic with such a result raised no exception.
pub fn is_normal(ty: Scalar, bits: u64) -> bool {
    let exponent = float_bits(ty, f64::INFINITY);
    bits & exponent != 0 && bits & exponent != exponent
}

/// The bits of the float nearest to a number.
#[inline]
pub fn float_bits(ty: Scalar, number: f64) -> u64 {
    match ty {
        Scalar::F16 => f16::from_f32(round_to_odd(number)).to_bits().into(),
        Scalar::F32 => (number as f32).to_bits().into(),
        _ => number.to_bits(),
    }
}

/// Rounds so that a second, coarser rounding gives what a single one would.
fn round_to_odd(number: f64) -> f32 {
    let nearest = number as f32;
    if number.is_nan() || f64::from(nearest) == number {
        return nearest;
    }
    let toward_zero = nearest.to_bits() - u32::from(f64::from(nearest).abs() > number.abs());
    f32::from_bits(toward_zero | 1)
}

/// [`Op::Unary`].
#[inline]
pub fn unary(op: Unary, ty: Scalar, a: u64) -> u64 {
    let spare = 64 - ty.bits();
    let float = |function: fn(f64) -> f64| float_bits(ty, function(float_value(ty, a)));
    ty.mask()
        & match op {
            Unary::Not => !a,
            Unary::Negate => a.wrapping_neg(),
            Unary::Abs => ty.signed(a).unsigned_abs(),
            Unary::LeadingZeros => (a.leading_zeros() - spare).into(),
            Unary::TrailingZeros => a.trailing_zeros().min(ty.bits()).into(),
            Unary::PopulationCount => a.count_ones().into(),
            Unary::ByteSwap => a.swap_bytes() >> spare,
            Unary::BitReverse => a.reverse_bits() >> spare,
            Unary::FloatNegate => a ^ ty.sign_bit(),
            Unary::FloatAbs => a & !ty.sign_bit(),
            Unary::FloatSqrt => float(f64::sqrt),
            Unary::Floor => float(f64::floor),
            Unary::Ceiling => float(f64::ceil),
            Unary::Trunc => float(f64::trunc),
            Unary::RoundEven => float(f64::round_ties_even),
        }
}

/// [`Op::Binary`].
#[inline]
pub fn binary(op: Binary, ty: Scalar, a: u64, b: u64) -> u64 {
    let (x, y) = (ty.signed(a), ty.signed(b));
    let count = b as u32 & (ty.bits() - 1);
    // A double has more than twice a float's digits, so rounding twice is harmless for these operations.
    let float = |function: fn(f64, f64) -> f64| float_bits(ty, function(float_value(ty, a), float_value(ty, b)));
    ty.mask()
        & match op {
            Binary::Add => a.wrapping_add(b),
            Binary::Subtract => a.wrapping_sub(b),
            Binary::Multiply => a.wrapping_mul(b),
            Binary::SignedMultiplyHigh => ((i128::from(x) * i128::from(y)) >> ty.bits()) as u64,
            Binary::UnsignedMultiplyHigh => ((u128::from(a) * u128::from(b)) >> ty.bits()) as u64,
            Binary::SignedDivide | Binary::UnsignedDivide if b == 0 => u64::MAX,
            Binary::SignedRemainder | Binary::UnsignedRemainder if b == 0 => a,
            Binary::SignedDivide => x.wrapping_div(y) as u64,
            Binary::UnsignedDivide => a / b,
            Binary::SignedRemainder => x.wrapping_rem(y) as u64,
            Binary::UnsignedRemainder => a % b,
            Binary::SignedMin => x.min(y) as u64,
            Binary::SignedMax => x.max(y) as u64,
            Binary::UnsignedMin => a.min(b),
            Binary::UnsignedMax => a.max(b),
            Binary::And => a & b,
            Binary::Or => a | b,
            Binary::Xor => a ^ b,
            Binary::ShiftLeft => a << count,
            Binary::SignedShiftRight => (x >> count) as u64,
            Binary::UnsignedShiftRight => a >> count,
            Binary::RotateLeft => ternary(Ternary::FunnelLeft, ty, a, a, b),
            Binary::FloatAdd => float(|a, b| a + b),
            Binary::FloatSubtract => float(|a, b| a - b),
            Binary::FloatMultiply => float(|a, b| a * b),
            Binary::FloatDivide => float(|a, b| a / b),
            Binary::FloatMin | Binary::FloatMax => float_extreme(op == Binary::FloatMin, ty, a, b),
        }
}

fn float_extreme(least: bool, ty: Scalar, a: u64, b: u64) -> u64 {
    let (x, y) = (float_value(ty, a), float_value(ty, b));
    if y.is_nan() || (!x.is_nan() && x.total_cmp(&y).is_lt() == least) { a } else { b }
}

/// [`Op::Ternary`].
#[inline]
pub fn ternary(op: Ternary, ty: Scalar, a: u64, b: u64, c: u64) -> u64 {
    let joined = u128::from(a) << ty.bits() | u128::from(b);
    let count = c as u32 & (ty.bits() - 1);
    ty.mask()
        & match op {
            Ternary::Fma if ty == Scalar::F32 => {
                let [a, b, c] = [a, b, c].map(|bits| f32::from_bits(bits as u32));
                a.mul_add(b, c).to_bits().into()
            }
            // A double holds the exact result of halves, unless that is too far from a tie for it to matter.
            Ternary::Fma => {
                let [a, b, c] = [a, b, c].map(|bits| float_value(ty, bits));
                float_bits(ty, a.mul_add(b, c))
            }
            Ternary::FunnelLeft => (joined << count >> ty.bits()) as u64,
            Ternary::FunnelRight => (joined >> count) as u64,
            Ternary::BytePermute => {
                (0..4).map(|byte| ((b << 32 | a) >> (8 * (c >> (4 * byte) & 7)) & 0xff) << (8 * byte)).sum()
            }
            Ternary::Dot(signs) => (0..4).fold(c, |sum, byte| {
                let [a, b] = [(a, 1), (b, 2)].map(|(word, sign)| match (word >> (8 * byte) & 0xff, signs & sign) {
                    (bits, 0) => bits as i64,
                    (bits, _) => Scalar::I8.signed(bits),
                });
                sum.wrapping_add_signed(a * b)
            }),
            Ternary::Logic(table) => (0..8).filter(|row| table >> row & 1 == 1).fold(0, |result, row| {
                let input = |value: u64, bit: i32| if row & bit == 0 { !value } else { value };
                result | input(a, 4) & input(b, 2) & input(c, 1)
            }),
        }
}

/// [`Op::Compare`].
#[inline]
pub fn compare(op: Compare, ty: Scalar, a: u64, b: u64) -> bool {
    match op {
        Compare::Equal => a == b,
        Compare::NotEqual => a != b,
        Compare::SignedLess => ty.signed(a) < ty.signed(b),
        Compare::SignedLessEqual => ty.signed(a) <= ty.signed(b),
        Compare::UnsignedLess => a < b,
        Compare::UnsignedLessEqual => a <= b,
        Compare::FloatEqual => float_value(ty, a) == float_value(ty, b),
        Compare::FloatNotEqual => float_value(ty, a) != float_value(ty, b),
        Compare::FloatLess => float_value(ty, a) < float_value(ty, b),
        Compare::FloatLessEqual => float_value(ty, a) <= float_value(ty, b),
    }
}

/// [`Op::Convert`].
#[inline]
pub fn convert(op: Conversion, from: Scalar, to: Scalar, a: u64) -> u64 {
    to.mask()
        & match op {
            Conversion::Truncate | Conversion::ZeroExtend => a,
            Conversion::SignExtend => from.signed(a) as u64,
            Conversion::FloatToSigned => {
                (float_value(from, a) as i64).clamp(to.signed(to.sign_bit()), (to.sign_bit() - 1) as i64) as u64
            }
            Conversion::FloatToUnsigned => (float_value(from, a) as u64).min(to.mask()),
            Conversion::SignedToFloat if to == Scalar::F32 => (from.signed(a) as f32).to_bits().into(),
            Conversion::UnsignedToFloat if to == Scalar::F32 => (a as f32).to_bits().into(),
            Conversion::SignedToFloat => float_bits(to, from.signed(a) as f64),
            Conversion::UnsignedToFloat => float_bits(to, a as f64),
            Conversion::FloatToFloat => float_bits(to, float_value(from, a)),
        }
}

/// Whether converting a float may raise an exception other than inexact.
pub fn may_raise(op: Conversion, from: Scalar, to: Scalar, a: u64) -> bool {
    let result = convert(op, from, to, a);
    match op {
        Conversion::FloatToFloat => to < from && float_value(from, a) != 0.0 && !is_normal(to, result),
        Conversion::FloatToSigned => {
            to.signed(result) as f64 != float_value(from, a).trunc() || result == to.sign_bit() - 1
        }
        Conversion::FloatToUnsigned => result as f64 != float_value(from, a).trunc() || result == to.mask(),
        _ => false,
    }
}

impl Atomic {
    /// The operation that combines the stored value with the operand; `None` for the two exchanges.
    pub fn as_binary(self) -> Option<Binary> {
        Some(match self {
            Self::Add => Binary::Add,
            Self::Subtract => Binary::Subtract,
            Self::SignedMin => Binary::SignedMin,
            Self::SignedMax => Binary::SignedMax,
            Self::UnsignedMin => Binary::UnsignedMin,
            Self::UnsignedMax => Binary::UnsignedMax,
            Self::And => Binary::And,
            Self::Or => Binary::Or,
            Self::Xor => Binary::Xor,
            Self::Exchange | Self::CompareExchange => return None,
        })
    }
}

/// What [`Op::Atomic`] leaves in memory that held `old`.
pub fn atomic(op: Atomic, ty: Scalar, old: u64, operands: &[u64]) -> u64 {
    match op.as_binary() {
        Some(op) => binary(op, ty, old, operands[0]),
        None if op == Atomic::CompareExchange && old != operands[0] => old,
        None => operands[operands.len() - 1],
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Scalar::*;

    #[test]
    fn division_is_total() {
        assert_eq!(binary(Binary::SignedDivide, I32, 0x8000_0000, 0xffff_ffff), 0x8000_0000);
        assert_eq!(binary(Binary::SignedRemainder, I64, 1 << 63, u64::MAX), 0);
        assert_eq!(binary(Binary::UnsignedDivide, I8, 7, 0), 0xff);
        assert_eq!(binary(Binary::SignedRemainder, I16, 7, 0), 7);
    }

    #[test]
    fn conversions_saturate() {
        assert_eq!(convert(Conversion::FloatToSigned, F32, I32, float_bits(F32, 3e9)), 0x7fff_ffff);
        assert_eq!(convert(Conversion::FloatToSigned, F32, I8, float_bits(F32, -200.0)), 0x80);
        assert_eq!(convert(Conversion::FloatToUnsigned, F64, I32, f64::NAN.to_bits()), 0);
    }

    #[test]
    fn a_double_rounds_to_half_once() {
        let tie = 1.0 + 2f64.powi(-11);
        assert_eq!(float_bits(F16, tie), 0x3c00);
        assert_eq!(float_bits(F16, tie + 2f64.powi(-40)), 0x3c01);
    }

    #[test]
    fn extremes_order_zeros_and_ignore_nan() {
        let (zero, negative_zero, nan) = (0, 0x8000_0000, 0x7fc0_0000);
        assert_eq!(binary(Binary::FloatMin, F32, zero, negative_zero), negative_zero);
        assert_eq!(binary(Binary::FloatMax, F32, negative_zero, zero), zero);
        assert_eq!(binary(Binary::FloatMax, F32, nan, negative_zero), negative_zero);
    }

    #[test]
    fn bit_operations_on_three_values() {
        assert_eq!(ternary(Ternary::FunnelRight, I32, 0x1122_3344, 0x5566_7788, 40), 0x4455_6677);
        assert_eq!(ternary(Ternary::BytePermute, I32, 0x3322_1100, 0x7766_5544, 0x0527), 0x0055_2277);
        assert_eq!(
            [0, 1, 2, 3].map(|signs| ternary(Ternary::Dot(signs), I32, 0xff02, 0xfe03, 1000)),
            [65776, 752, 496, 1008]
        );
        assert_eq!(ternary(Ternary::Logic(0xca), I8, 0xf0, 0xcc, 0xaa), 0xca);
    }
}
