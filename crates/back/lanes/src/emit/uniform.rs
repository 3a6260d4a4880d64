//! Moves work between the scalar and the vector side of a gang, where that is cheaper than the IR's own division.

use abreast_ir::{Binary, Ternary};

use super::Emitter;
use crate::code::{Op, Type, Value};

/// How many operations of an index are looked through.
const INDEX_DEPTH: u32 = 6;
/// How many operations of a float or a truth are. Each has up to three operands, so the work is at most 3 to this power.
const CHOICE_DEPTH: u32 = 6;

impl Emitter {
    /// An integer vector as the sum of another and a scalar. The other is often the same for many accesses, and in every
    /// iteration of a loop.
    pub fn split_uniform(&mut self, value: Value) -> (Value, Value) {
        self.split(value, INDEX_DEPTH)
    }

    fn split(&mut self, value: Value, depth: u32) -> (Value, Value) {
        if let Some(scalar) = self.scalar_of(value) {
            return (self.like(value, 0), scalar);
        }
        let whole = (value, self.constant(Type::Uniform(self.ty(value).scalar()), 0));
        let Some((Op::Binary(op), &[a, b])) = self.function.as_result(value).filter(|_| depth > 0) else {
            return whole;
        };
        let (a, b) = if op == Binary::Multiply && self.scalar_of(a).is_some() { (b, a) } else { (a, b) };
        let right = match (op, self.scalar_of(b)) {
            (Binary::Add | Binary::Subtract, _) => self.split(b, depth - 1),
            (Binary::Multiply, Some(factor)) => (b, factor),
            (Binary::ShiftLeft, Some(count)) if self.as_constant(count).is_some() => (b, count),
            _ => return whole,
        };
        let left = self.split(a, depth - 1);
        (self.binary(op, left.0, right.0), self.binary(op, left.1, right.1))
    }

    /// The scalar that is in every lane of a vector.
    fn scalar_of(&mut self, vector: Value) -> Option<Value> {
        match self.as_constant(vector) {
            Some(bits) => Some(self.constant(Type::Uniform(self.ty(vector).scalar()), bits)),
            None => self.operands_of(vector, Op::Splat).map(|[scalar]| scalar),
        }
    }

    /// The value in every lane, if it is uniform. A choice between floats is made anew in vectors: a scalar truth would
    /// have to go from the floats' registers to the flags and back.
    pub fn splat(&mut self, value: Value) -> Value {
        if self.ty(value).is_uniform() { self.splat_within(value, CHOICE_DEPTH) } else { value }
    }

    fn splat_within(&mut self, value: Value, depth: u32) -> Value {
        let ty = Type::Vector(self.ty(value).scalar());
        let Some((op, operands)) = self.function.as_result(value).filter(|_| self.hangs_on_floats(value, depth)) else {
            return self.pure(Op::Splat, &[value], ty);
        };
        let mut operands = operands.to_vec();
        let condition = (op == Op::Select).then(|| operands.remove(0));
        operands.iter_mut().for_each(|operand| *operand = self.splat_within(*operand, depth - 1));
        let Some(condition) = condition else { return self.pure(op, &operands, ty) };
        let mask = self.mask_within(condition, depth - 1);
        self.select(mask, operands[0], operands[1])
    }

    /// Whether a float comes, by cheap operations, from a choice that compares floats.
    fn hangs_on_floats(&self, value: Value, depth: u32) -> bool {
        use Binary::{FloatAdd, FloatMultiply, FloatSubtract};
        let made = self.function.as_result(value).filter(|_| depth > 0 && self.ty(value).scalar().is_float());
        match made {
            Some((Op::Select, operands)) => self.compares_floats(operands[0], depth - 1),
            Some((Op::Binary(FloatAdd | FloatSubtract | FloatMultiply) | Op::Ternary(Ternary::Fma), operands)) => {
                operands.iter().any(|&operand| self.hangs_on_floats(operand, depth - 1))
            }
            _ => false,
        }
    }

    /// Whether a truth is a comparison of floats, or logic on one.
    fn compares_floats(&self, truth: Value, depth: u32) -> bool {
        match self.function.as_result(truth).filter(|_| depth > 0) {
            Some((Op::Compare(_), operands)) => self.ty(operands[0]).scalar().is_float(),
            Some((Op::Binary(Binary::And | Binary::Or | Binary::Xor), operands)) => {
                operands.iter().all(|&operand| self.is_truth(operand, depth - 1))
                    && operands.iter().any(|&operand| self.compares_floats(operand, depth - 1))
            }
            _ => false,
        }
    }

    /// Whether a number is known to be 0 or 1, so that logic on it is logic on truths.
    fn is_truth(&self, value: Value, depth: u32) -> bool {
        match self.function.as_result(value) {
            Some((Op::Compare(_) | Op::Any, _)) => true,
            Some((Op::Binary(Binary::And | Binary::Or | Binary::Xor), operands)) if depth > 0 => {
                operands.iter().all(|&operand| self.is_truth(operand, depth - 1))
            }
            _ => self.as_constant(value).is_some_and(|bits| bits <= 1),
        }
    }

    /// A uniform truth in every lane.
    pub fn mask_of_truth(&mut self, truth: Value) -> Value {
        self.mask_within(truth, CHOICE_DEPTH)
    }

    fn mask_within(&mut self, truth: Value, depth: u32) -> Value {
        match self.function.as_result(truth).filter(|_| self.width > 1 && self.compares_floats(truth, depth)) {
            Some((Op::Compare(op), &[a, b])) => {
                let [a, b] = [a, b].map(|operand| self.splat_within(operand, depth - 1));
                self.compare(op, a, b)
            }
            Some((Op::Binary(Binary::Xor), &[a, one])) if self.as_constant(one) == Some(1) => {
                let mask = self.mask_within(a, depth - 1);
                self.mask_not(mask)
            }
            Some((Op::Binary(op), &[a, b])) => {
                let [a, b] = [a, b].map(|operand| self.mask_within(operand, depth - 1));
                self.mask_logic(op, a, b)
            }
            _ => {
                let (all, none) = (self.all_lanes(), self.long(0));
                self.select(truth, all, none)
            }
        }
    }
}
