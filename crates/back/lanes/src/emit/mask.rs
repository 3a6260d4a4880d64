//! Masks. One is held as a uniform `I64` with a bit for each lane, or in a form that suits vectors, whichever it was
//! made in; it is converted where it is used.

use abreast_ir::{Binary, Compare, Scalar, Unary};

use super::{Emitter, INT, LONG};
use crate::code::{Op, Type, Value};

impl Emitter {
    /// The mask with every lane on.
    pub fn all_lanes(&mut self) -> Value {
        self.constant(LONG, u64::MAX >> (64 - self.width))
    }

    pub fn is_all_lanes(&self, mask: Value) -> bool {
        self.as_constant(mask) == Some(u64::MAX >> (64 - self.width))
    }

    pub fn mask_as(&mut self, mask: Value, ty: Type) -> Value {
        match ty {
            _ if self.ty(mask) == ty => mask,
            Type::Mask(_) => self.pure(Op::Mask, &[mask], ty),
            _ => self.pure(Op::MaskBits, &[mask], LONG),
        }
    }

    pub fn mask_bits(&mut self, mask: Value) -> Value {
        self.mask_as(mask, LONG)
    }

    /// The mask in the form that suits vectors of a scalar.
    pub fn mask_for(&mut self, mask: Value, scalar: Scalar) -> Value {
        self.mask_as(mask, Type::Mask(scalar.as_integer()))
    }

    /// The uniform truth that a mask was made from.
    pub(super) fn truth_of(&self, mask: Value) -> Option<Value> {
        let [truth, then, otherwise] = self.operands_of(mask, Op::Select)?;
        (self.is_all_lanes(then) && self.as_constant(otherwise) == Some(0)).then_some(truth)
    }

    /// The lanes before a uniform `I64`, which may be any number.
    pub fn lanes_before(&mut self, count: Value) -> Value {
        let count = self.binary_with(Binary::SignedMax, count, 0);
        let partial = self.compare_with(Compare::SignedLess, count, self.width.into());
        let (one, all) = (self.long(1), self.all_lanes());
        let bit = self.binary(Binary::ShiftLeft, one, count);
        let below = self.binary_with(Binary::Add, bit, -1);
        self.select(partial, below, all)
    }

    /// `And`, `Or` or `Xor`.
    pub fn mask_logic(&mut self, op: Binary, a: Value, b: Value) -> Value {
        match op {
            Binary::And if self.is_all_lanes(a) => return b,
            Binary::And if self.is_all_lanes(b) => return a,
            _ => {}
        }
        let ty = if self.ty(a) == LONG { self.ty(b) } else { self.ty(a) };
        let operands = [a, b].map(|mask| self.mask_as(mask, ty));
        self.pure(Op::Binary(op), &operands, ty)
    }

    pub fn mask_and(&mut self, a: Value, b: Value) -> Value {
        self.mask_logic(Binary::And, a, b)
    }

    pub fn mask_not(&mut self, mask: Value) -> Value {
        if self.ty(mask) == LONG {
            let all = self.all_lanes();
            return self.binary(Binary::Xor, mask, all);
        }
        self.pure(Op::Unary(Unary::Not), &[mask], self.ty(mask))
    }

    /// The lanes of `a` that are not in `b`.
    pub fn mask_without(&mut self, a: Value, b: Value) -> Value {
        let others = self.mask_not(b);
        self.mask_and(a, others)
    }

    /// Takes the lanes of a mask from one mask, and the rest from another.
    pub fn mask_select(&mut self, mask: Value, then: Value, otherwise: Value) -> Value {
        let (then, otherwise) = (self.mask_and(then, mask), self.mask_without(otherwise, mask));
        self.mask_logic(Binary::Or, then, otherwise)
    }

    pub fn any(&mut self, mask: Value) -> Value {
        let of_bits = self.operands_of::<1>(mask, Op::Mask).is_some() || self.negation_of(mask).is_some();
        if self.ty(mask) == LONG || of_bits {
            let bits = self.mask_bits(mask);
            return self.compare_with(Compare::NotEqual, bits, 0);
        }
        self.pure(Op::Any, &[mask], INT)
    }

    /// Whether any lane of a vector is at least a limit that they all share, unsigned.
    pub fn any_reaches(&mut self, mut vector: Value, limit: Value) -> Value {
        let ty = self.ty(vector);
        if ty.scalar() == Scalar::I32 && self.width > self.costs.lanes() {
            vector = self.pure(Op::FoldParts, &[vector], ty);
        }
        let reaching = if ty.scalar() == Scalar::I32 && self.is_basic(ty) {
            let greater = self.binary(Binary::UnsignedMax, vector, limit);
            self.compare(Compare::Equal, greater, vector)
        } else {
            self.compare(Compare::UnsignedLessEqual, limit, vector)
        };
        self.any(reaching)
    }

    pub fn all(&mut self, mask: Value) -> Value {
        let (bits, all) = (self.mask_bits(mask), self.all_lanes());
        self.compare(Compare::Equal, bits, all)
    }
}
