//! Operations on 8- and 16-bit numbers, which the gang holds zero-extended to 32 bits.

use abreast_ir::{Binary, Compare, Conversion, Op, Scalar, Ternary, Unary};

use super::Gang;
use crate::code::{self, Value};
use crate::emit::held_as;

impl Gang<'_> {
    /// A narrow number, sign-extended to 32 bits if it is signed.
    pub(super) fn extended(&mut self, value: Value, scalar: Scalar, signed: bool) -> Value {
        if !signed || scalar.bits() >= 32 {
            return value;
        }
        let spare = i64::from(32 - scalar.bits());
        let raised = self.emit.binary_with(Binary::ShiftLeft, self.emit.low_bits(value, scalar), spare);
        self.emit.binary_with(Binary::SignedShiftRight, raised, spare)
    }

    pub(super) fn narrow(&mut self, op: Op, from: Scalar, to: Scalar, [a, b, c]: [Value; 3]) -> Value {
        let bits = i64::from(from.bits());
        let wide = match op {
            Op::Bitcast => return a,
            Op::Convert(Conversion::FloatToFloat) => {
                let op = if to == Scalar::F16 { code::Op::FloatToHalf } else { code::Op::HalfToFloat };
                return self.emit.pure(op, &[a], self.emit.ty(a).with(held_as(to)));
            }
            Op::Convert(Conversion::ZeroExtend) => return self.emit.resize(a, false, held_as(to)),
            Op::Convert(conversion) => {
                let value = self.extended(a, from, conversion == Conversion::SignExtend);
                self.emit.resize(value, true, held_as(to))
            }
            Op::Compare(op) => {
                let signed = matches!(op, Compare::SignedLess | Compare::SignedLessEqual);
                let [a, b] = [a, b].map(|value| self.extended(value, from, signed));
                let op = match op {
                    Compare::UnsignedLess => Compare::SignedLess,
                    Compare::UnsignedLessEqual => Compare::SignedLessEqual,
                    other => other,
                };
                return self.emit.compare(op, a, b);
            }
            Op::Unary(op) => self.narrow_unary(op, from, a),
            Op::Binary(Binary::RotateLeft) => {
                return self.narrow(Op::Ternary(Ternary::FunnelLeft), from, to, [a, a, b]);
            }
            Op::Binary(op) => self.narrow_binary(op, from, a, b),
            Op::Ternary(op @ (Ternary::FunnelLeft | Ternary::FunnelRight)) => {
                let high = self.emit.binary_with(Binary::ShiftLeft, a, bits);
                let (both, count) =
                    (self.emit.binary(Binary::Or, high, b), self.emit.binary_with(Binary::And, c, bits - 1));
                if op == Ternary::FunnelRight {
                    self.emit.binary(Binary::UnsignedShiftRight, both, count)
                } else {
                    let shifted = self.emit.binary(Binary::ShiftLeft, both, count);
                    self.emit.binary_with(Binary::UnsignedShiftRight, shifted, bits)
                }
            }
            _ => self.ordinary(op, Scalar::I32, [a, b, c]),
        };
        self.emit.binary_with(Binary::And, wide, to.mask() as i64)
    }

    fn narrow_unary(&mut self, op: Unary, scalar: Scalar, a: Value) -> Value {
        let spare = i64::from(32 - scalar.bits());
        let a = match op {
            Unary::Abs => self.extended(a, scalar, true),
            Unary::TrailingZeros => self.emit.binary_with(Binary::Or, a, 1 << scalar.bits()),
            _ => a,
        };
        let wide = self.emit.unary(op, a);
        match op {
            Unary::LeadingZeros => self.emit.binary_with(Binary::Subtract, wide, spare),
            Unary::ByteSwap | Unary::BitReverse => self.emit.binary_with(Binary::UnsignedShiftRight, wide, spare),
            _ => wide,
        }
    }

    fn narrow_binary(&mut self, op: Binary, scalar: Scalar, a: Value, b: Value) -> Value {
        use Binary::*;
        let signed = matches!(op, SignedMultiplyHigh | SignedDivide | SignedRemainder | SignedMin | SignedMax);
        let a = self.extended(a, scalar, signed || op == SignedShiftRight);
        let b = self.extended(b, scalar, signed);
        let bits = i64::from(scalar.bits());
        match op {
            ShiftLeft | SignedShiftRight | UnsignedShiftRight => {
                let count = self.emit.binary_with(And, b, bits - 1);
                self.emit.binary(op, a, count)
            }
            SignedMultiplyHigh | UnsignedMultiplyHigh => {
                let product = self.emit.binary(Multiply, a, b);
                self.emit.binary_with(UnsignedShiftRight, product, bits)
            }
            UnsignedDivide => self.emit.binary(SignedDivide, a, b),
            UnsignedRemainder => self.emit.binary(SignedRemainder, a, b),
            _ => self.emit.binary(op, a, b),
        }
    }
}
