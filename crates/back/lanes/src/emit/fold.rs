//! Simplifies a pure operation as it is emitted. The IR is optimised already: this cleans up what vectorising adds.

use abreast_ir::{self as ir, Binary, Compare, Conversion, Unary, evaluate};

use super::Emitter;
use crate::code::{Op, Type, Value};

impl Emitter {
    pub(super) fn fold(&mut self, op: Op, operands: &[Value], ty: Type) -> Option<Value> {
        if let Some(bits) = self.evaluate(op, operands, ty) {
            return Some(self.constant(ty, bits));
        }
        match (op, operands) {
            (Op::Binary(op), &[a, b]) if !ty.scalar().is_float() => self.fold_binary(op, a, b, ty),
            (Op::Unary(Unary::Not), &[a]) => self.negation_of(a),
            (Op::Compare(Compare::Equal), &[a, b]) if a == b && ty.is_uniform() => Some(self.constant(ty, 1)),
            (Op::Select, &[_, a, b]) if a == b => Some(a),
            (Op::Select, &[condition, a, b]) => match self.as_constant(condition) {
                Some(0) => Some(b),
                Some(bits) if ty.is_uniform() || bits == self.ones(self.ty(condition)) => Some(a),
                _ => self.negation_of(condition).map(|inner| self.pure(Op::Select, &[inner, b, a], ty)),
            },
            (Op::Bitcast | Op::Mask, &[a]) if self.ty(a) == ty => Some(a),
            (Op::Bitcast, &[a]) => self.operands_of(a, op).map(|[inner]| self.pure(op, &[inner], ty)),
            (Op::Convert(Conversion::Truncate), &[a]) => [Conversion::ZeroExtend, Conversion::SignExtend]
                .into_iter()
                .find_map(|extension| self.operands_of(a, Op::Convert(extension)).map(|[inner]| inner)),
            (Op::Compare(Compare::UnsignedLessEqual), &[a, _]) if ty.is_uniform() && self.as_constant(a) == Some(0) => {
                Some(self.constant(ty, 1))
            }
            (Op::Mask, &[a]) if !self.costs.predication && self.truth_of(a).is_some() => {
                let truth = self.resize(self.truth_of(a)?, false, ty.scalar());
                let truth = self.splat(truth);
                Some(self.compare_with(Compare::Equal, truth, 1))
            }
            (Op::Mask | Op::MaskBits, &[a]) => {
                if let Some([inner]) = self.operands_of(a, Op::Mask).or(self.operands_of(a, Op::MaskBits)) {
                    return Some(if self.ty(inner) == ty { inner } else { self.pure(op, &[inner], ty) });
                }
                let inner = self.negation_of(a)?;
                let converted = self.pure(op, &[inner], ty);
                Some(self.mask_not(converted))
            }
            _ => None,
        }
    }

    pub(super) fn negation_of(&self, value: Value) -> Option<Value> {
        self.operands_of(value, Op::Unary(Unary::Not)).map(|[inner]| inner)
    }

    fn evaluate(&self, op: Op, operands: &[Value], ty: Type) -> Option<u64> {
        let mut bits = [0; 3];
        for (slot, &operand) in bits.iter_mut().zip(operands) {
            *slot = self.as_constant(operand)?;
        }
        let from = self.ty(operands[0]);
        let (from_scalar, to_scalar) = match (from, ty) {
            (Type::Mask(_), _) => (ir::Scalar::I64, ir::Scalar::I64),
            _ => (from.scalar(), ty.scalar()),
        };
        let is_shift =
            |op: Binary| matches!(op, Binary::ShiftLeft | Binary::SignedShiftRight | Binary::UnsignedShiftRight);
        let op = match op {
            Op::Splat | Op::Mask | Op::MaskBits | Op::FirstLane => return Some(bits[0]),
            Op::Any => return Some((bits[0] != 0).into()),
            Op::Compare(op) => {
                let all = if ty.is_uniform() { 1 } else { u64::MAX };
                return Some(all * u64::from(evaluate::compare(op, from_scalar, bits[0], bits[1])));
            }
            Op::Binary(op) if is_shift(op) && bits[1] >= to_scalar.bits().into() => return None,
            Op::Convert(Conversion::FloatToSigned | Conversion::FloatToUnsigned) => return None,
            Op::Unary(op) => ir::Op::Unary(op),
            Op::Binary(op) => ir::Op::Binary(op),
            Op::Convert(op) => ir::Op::Convert(op),
            Op::Bitcast => ir::Op::Bitcast,
            _ => return None,
        };
        evaluate::operation(op, from_scalar, to_scalar, &bits[..operands.len()])
    }

    fn fold_binary(&mut self, op: Binary, a: Value, b: Value, ty: Type) -> Option<Value> {
        use Binary::*;
        if op.is_commutative() && self.as_constant(a).is_some() {
            return Some(self.pure(Op::Binary(op), &[b, a], ty));
        }
        let Some(bits) = self.as_constant(b) else {
            return match op {
                And | Or if a == b => Some(a),
                And if !ty.is_uniform() => {
                    let negated = |a: Value, b: Value| self.negation_of(a).map(|inner| [inner, b]);
                    negated(a, b).or(negated(b, a)).map(|operands| self.pure(Op::AndNot, &operands, ty))
                }
                _ => None,
            };
        };
        let ones = self.ones(ty);
        match (op, bits) {
            (Add | Subtract | Or | Xor | ShiftLeft | SignedShiftRight | UnsignedShiftRight | RotateLeft, 0) => Some(a),
            (And | Multiply, 0) => Some(b),
            (And, _) if bits == ones => Some(a),
            (Or, _) if bits == ones => Some(b),
            (Subtract, _) => Some(self.binary_with(Add, a, (bits as i64).wrapping_neg())),
            (Add | And | Xor, _) => {
                let [inner, earlier] = self.operands_of(a, Op::Binary(op))?;
                self.as_constant(earlier)?;
                let both = self.pure(Op::Binary(op), &[earlier, b], ty);
                Some(self.pure(Op::Binary(op), &[inner, both], ty))
            }
            _ => None,
        }
    }
}
