//! Division by a constant, as shifts or as a multiplication by a scaled reciprocal (Granlund and Montgomery's method).

use abreast_ir::Binary::{self, *};
use abreast_ir::{Conversion, Scalar, Unary, Value};

use super::Simplifier;
use super::known::Node;
use crate::Form;

/// The least `shift` from `width` on, and the factor, with `x * factor >> shift == x / divisor` for all `x <= bound`.
fn reciprocal(divisor: u64, bound: u64, width: u32) -> Option<(u128, u32)> {
    (width..128).find_map(|shift| {
        let factor = (1u128 << shift).div_ceil(divisor.into());
        let excess = factor * u128::from(divisor) - (1 << shift);
        (excess * u128::from(bound) < 1 << shift).then_some((factor, shift))
    })
}

impl Simplifier<'_> {
    pub(super) fn divide(&mut self, op: Binary, a: Value, divisor: u64) -> Option<Value> {
        let (ty, scalar) = (self.out.ty(a), self.scalar(a));
        let is_positive = scalar.signed(divisor) > 0 && self.is_non_negative(a);
        Some(match op {
            _ if divisor == 0 => return None,
            SignedDivide | UnsignedDivide if divisor == 1 => a,
            SignedRemainder | UnsignedRemainder if divisor == 1 => self.out.constant(ty, 0),
            SignedDivide if is_positive => self.with(UnsignedDivide, a, divisor),
            SignedRemainder if is_positive => self.with(UnsignedRemainder, a, divisor),
            UnsignedDivide if divisor.is_power_of_two() => self.with(UnsignedShiftRight, a, divisor.ilog2().into()),
            UnsignedRemainder if divisor.is_power_of_two() => self.with(And, a, divisor - 1),
            UnsignedRemainder if self.greatest(a) < divisor => a,
            // The rest waits for flat form, so that bounds and narrowing have had their turn; a driver does its own.
            _ if self.context.options.form != Form::Flat || scalar < Scalar::I32 => return None,
            UnsignedRemainder if self.greatest(a) / 2 < divisor => {
                let wrapped = self.with(Subtract, a, divisor);
                self.binary(UnsignedMin, a, wrapped)
            }
            UnsignedDivide | UnsignedRemainder if scalar == Scalar::I64 && (self.ones(a) | divisor) >> 32 == 0 => {
                let narrow = self.convert(Conversion::Truncate, a, Scalar::I32);
                let result = self.with(op, narrow, divisor);
                self.convert(Conversion::ZeroExtend, result, scalar)
            }
            SignedDivide | SignedRemainder if (2..1 << 31).contains(&divisor) && self.is_extended_int(a) => {
                let narrow = self.convert(Conversion::Truncate, a, Scalar::I32);
                let result = self.with(op, narrow, divisor);
                self.convert(Conversion::SignExtend, result, scalar)
            }
            UnsignedDivide => self.unsigned_quotient(a, divisor)?,
            SignedDivide => self.signed_quotient(a, scalar.signed(divisor))?,
            _ => {
                let quotient = match op {
                    SignedRemainder => self.signed_quotient(a, scalar.signed(divisor))?,
                    _ => self.unsigned_quotient(a, divisor)?,
                };
                let multiple = self.with(Multiply, quotient, divisor);
                self.binary(Subtract, a, multiple)
            }
        })
    }

    fn is_extended_int(&self, a: Value) -> bool {
        self.scalar(a) == Scalar::I64 && matches!(self.node(a), Node::Convert(Conversion::SignExtend, _))
    }

    fn unsigned_quotient(&mut self, a: Value, divisor: u64) -> Option<Value> {
        let width = self.scalar(a).bits();
        let bound = self.greatest(a);
        // For a small dividend the whole product fits, and a plain multiplication is much the cheaper.
        if let Some((factor, shift)) = reciprocal(divisor, bound, 0)
            && shift < width
            && factor * u128::from(bound) < 1 << width
        {
            let product = self.with(Multiply, a, factor as u64);
            return Some(self.with(UnsignedShiftRight, product, shift.into()));
        }
        let (factor, shift) = reciprocal(divisor, bound, width)?;
        let high = self.with(UnsignedMultiplyHigh, a, factor as u64);
        if factor >> width == 0 {
            return (shift < 2 * width).then(|| self.with(UnsignedShiftRight, high, (shift - width).into()));
        }
        // The factor has one bit too many: add the dividend for it, halving first so that the sum cannot overflow.
        let difference = self.binary(Subtract, a, high);
        let half = self.with(UnsignedShiftRight, difference, 1);
        let sum = self.binary(Add, half, high);
        Some(self.with(UnsignedShiftRight, sum, (shift - width - 1).into()))
    }

    fn signed_quotient(&mut self, a: Value, divisor: i64) -> Option<Value> {
        let scalar = self.scalar(a);
        let (width, magnitude) = (scalar.bits(), divisor.unsigned_abs());
        let sign = self.with(SignedShiftRight, a, (width - 1).into());
        let quotient = if magnitude.is_power_of_two() {
            let bias = match magnitude {
                2 => self.with(UnsignedShiftRight, a, (width - 1).into()),
                _ => self.with(And, sign, magnitude - 1),
            };
            let biased = self.binary(Add, a, bias);
            self.with(SignedShiftRight, biased, magnitude.ilog2().into())
        } else {
            let (factor, shift) = reciprocal(magnitude, scalar.sign_bit(), width).filter(|it| it.0 >> width == 0)?;
            let mut high = self.with(SignedMultiplyHigh, a, factor as u64);
            if factor as u64 & scalar.sign_bit() != 0 {
                high = self.binary(Add, high, a);
            }
            let floor = self.with(SignedShiftRight, high, (shift - width).into());
            self.binary(Subtract, floor, sign)
        };
        Some(if divisor < 0 { self.unary(Unary::Negate, quotient) } else { quotient })
    }
}
