//! Recognises a division by a constant after the optimiser has made it a multiplication and a shift.

use abreast_ir::{Binary, Function, Op, Scalar, Value};

use super::Range;

/// The dividend and the divisor, if an operation gives their quotient for all dividends in their range.
pub(crate) fn as_quotient(
    function: &Function,
    range_of: impl Fn(Value) -> Range,
    op: Op,
    operands: &[Value],
) -> Option<(Value, i64)> {
    let (product, mut shift) = match op {
        Op::Binary(Binary::UnsignedShiftRight) => {
            (function.as_result(operands[0])?, function.as_constant(operands[1])?)
        }
        _ => ((op, operands), 0),
    };
    let (Op::Binary(op), &[dividend, factor]) = product else { return None };
    let (factor, range) = (function.as_constant(factor)?, range_of(dividend));
    if function.ty(dividend).scalar() != Scalar::I32 || range.min < 0 || factor == 0 || shift >= 32 {
        return None;
    }
    match op {
        Binary::UnsignedMultiplyHigh => shift += 32,
        Binary::Multiply if (factor * range.max as u64) >> 32 == 0 => {}
        _ => return None,
    }
    let divisor = (1u64 << shift).div_ceil(factor);
    let excess = u128::from(factor) * u128::from(divisor) - (1 << shift);
    (excess * (range.max as u128) < 1 << shift && divisor >> 31 == 0).then_some((dividend, divisor as i64))
}

/// The divisor, if `a - b` is what is left of `a` after dividing by it.
pub(super) fn as_remainder(function: &Function, range_of: impl Fn(Value) -> Range, a: Value, b: Value) -> Option<i64> {
    let (Op::Binary(Binary::Multiply), &[quotient, factor]) = function.as_result(b)? else { return None };
    let (op, operands) = function.as_result(quotient)?;
    let (dividend, divisor) = as_quotient(function, range_of, op, operands)?;
    (dividend == a && function.as_constant(factor) == Some(divisor as u64)).then_some(divisor)
}
