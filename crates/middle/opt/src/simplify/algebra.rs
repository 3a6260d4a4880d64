//! The rules for arithmetic and logic. None changes the value of a float operation, and none turns a sum into an `Or`.

use abreast_ir::Binary::{self, *};
use abreast_ir::{Conversion, Op, Scalar, Ternary, Unary, Value, evaluate};

use super::Simplifier;
use super::known::Node;
use crate::Form;

impl Simplifier<'_> {
    pub(super) fn rewrite_unary(&mut self, op: Unary, a: Value) -> Option<Value> {
        use Unary::*;
        Some(match (op, self.node(a)) {
            (Not | Negate | ByteSwap | BitReverse | FloatNegate, Node::Unary(inner, x)) if inner == op => x,
            (FloatAbs, Node::Unary(FloatAbs | FloatNegate, x)) => self.unary(op, x),
            (Floor | Ceiling | Trunc | RoundEven, Node::Unary(Floor | Ceiling | Trunc | RoundEven, _)) => a,
            (Abs, _) if self.is_non_negative(a) => a,
            (Negate, Node::Binary(Subtract, x, y)) => self.binary(Subtract, y, x),
            (Not, Node::Compare(compare, x, y)) => {
                let (opposite, x, y) = super::compare::opposite(compare, x, y)?;
                self.compare(opposite, x, y)
            }
            _ => return None,
        })
    }

    pub(super) fn rewrite_ternary(&mut self, op: Ternary, a: Value, b: Value, c: Value) -> Option<Value> {
        match op {
            Ternary::Fma => {
                let one = Some(evaluate::float_bits(self.scalar(a), 1.0));
                let factor = [(a, b), (b, a)].into_iter().find(|pair| self.out.as_constant(pair.0) == one)?.1;
                Some(self.binary(FloatAdd, factor, c))
            }
            Ternary::FunnelLeft | Ternary::FunnelRight => self.rewrite_funnel(op, a, b, c),
            _ => None,
        }
    }

    /// A constant operand of a commutative operation is on the right.
    pub(super) fn rewrite_binary(&mut self, op: Binary, a: Value, b: Value) -> Option<Value> {
        let scalar = self.scalar(a);
        match self.out.as_constant(b) {
            constant if scalar.is_float() => self.rewrite_float(op, a, b, constant),
            Some(k) => self.rewrite_with(op, a, k).or_else(|| self.narrow_binary(op, a, b)),
            None => self
                .accumulate(op, a, b)
                .or_else(|| self.rewrite_pair(op, a, b))
                .or_else(|| self.narrow_binary(op, a, b)),
        }
    }

    /// A dot product takes in what it is added to. Adding a complement, as LLVM writes `n - 1 - i`, is subtracting.
    fn accumulate(&mut self, op: Binary, a: Value, b: Value) -> Option<Value> {
        [(a, b), (b, a)].into_iter().filter(|_| op == Add).find_map(|(sum, term)| match self.node(term) {
            Node::Ternary(dot @ Ternary::Dot(_), x, y, zero) if self.bits(zero) == Some(0) => {
                Some(self.pure(Op::Ternary(dot), &[x, y, sum], self.out.ty(sum)))
            }
            Node::Unary(Unary::Not, x) if self.scalar(x) != Scalar::Bool => {
                let difference = self.binary(Subtract, sum, x);
                Some(self.with(Add, difference, self.scalar(x).mask()))
            }
            _ => None,
        })
    }

    fn rewrite_float(&mut self, op: Binary, a: Value, b: Value, constant: Option<u64>) -> Option<Value> {
        let scalar = self.scalar(a);
        let Some(k) = constant else {
            return match (op, self.node(b)) {
                (FloatAdd, Node::Unary(Unary::FloatNegate, y)) => Some(self.binary(FloatSubtract, a, y)),
                (FloatSubtract, Node::Unary(Unary::FloatNegate, y)) => Some(self.binary(FloatAdd, a, y)),
                _ => None,
            };
        };
        let number = evaluate::float_value(scalar, k);
        let largest = if scalar == Scalar::F16 { 1e4 } else { 1e37 };
        match op {
            FloatAdd if k == scalar.sign_bit() => Some(a),
            FloatSubtract if k == 0 => Some(a),
            FloatMultiply | FloatDivide if number == 1.0 => Some(a),
            // Dividing by a power of two is multiplying by its reciprocal, exactly, if that is a normal number.
            FloatDivide if number.to_bits() << 12 == 0 && (1.0 / largest..=largest).contains(&number.abs()) => {
                Some(self.with(FloatMultiply, a, evaluate::float_bits(scalar, 1.0 / number)))
            }
            _ => None,
        }
    }

    /// An integer or truth value, and a constant.
    fn rewrite_with(&mut self, op: Binary, a: Value, k: u64) -> Option<Value> {
        let (ty, scalar) = (self.out.ty(a), self.scalar(a));
        let (all, ones) = (scalar.mask(), self.ones(a));
        // LLVM writes `2 * i + 1` with an `or`, which hides that it is next to `2 * i`.
        if op == Or
            && scalar.bits() >= 32
            && (1..16).contains(&k)
            && ones & k == 0
            && self.context.options.form == Form::Flat
        {
            return Some(self.with(Add, a, k));
        }
        let combine = |op, c| evaluate::binary(op, scalar, c, k);
        Some(match (op, self.node(a)) {
            (ShiftLeft | UnsignedShiftRight | SignedShiftRight | RotateLeft, _) => return self.rewrite_shift(op, a, k),
            (SignedDivide | UnsignedDivide | SignedRemainder | UnsignedRemainder, _) => return self.divide(op, a, k),
            (Add | Or | Xor | UnsignedMax, _) if k == 0 => a,
            (Subtract, _) => self.with(Add, a, k.wrapping_neg()),
            (Multiply, _) if k == 0 => self.out.constant(ty, 0),
            (Multiply, _) if k == all => self.unary(Unary::Negate, a),
            (And, _) if ones & k == 0 => self.out.constant(ty, 0),
            (And, _) if ones & !k == 0 => a,
            (Or, _) if ones & !k == 0 => self.out.constant(ty, k),
            (Xor, _) if k == all => self.unary(Unary::Not, a),
            (UnsignedMin, _) if self.greatest(a) <= k => a,
            (SignedMin, _) if self.is_non_negative(a) && self.greatest(a) as i64 <= scalar.signed(k) => a,
            (SignedMax, _) if self.is_non_negative(a) && scalar.signed(k) <= 0 => a,
            (Add | Multiply | And | Or | Xor, Node::With(inner, x, c)) if inner == op => {
                self.with(op, x, combine(op, c))
            }
            (Add, Node::Binary(Subtract, c, x)) if self.bits(c).is_some() => {
                let sum = self.with(Add, c, k);
                self.binary(Subtract, sum, x)
            }
            (Multiply, _) if k.is_power_of_two() => self.with(ShiftLeft, a, k.trailing_zeros().into()),
            (Multiply, Node::With(ShiftLeft, x, count)) => self.with(Multiply, x, k << count),
            (Multiply, Node::With(Add, x, c)) if self.is_displacement(scalar, c) => {
                let product = self.with(Multiply, x, k);
                self.with(Add, product, combine(Multiply, c))
            }
            (And, Node::Binary(Or | Xor, x, y)) if self.ones(y) & k == 0 => self.with(And, x, k),
            (And, Node::Binary(Or | Xor, x, y)) if self.ones(x) & k == 0 => self.with(And, y, k),
            (And, Node::With(Or | Xor, x, c)) if c & k == 0 => self.with(And, x, k),
            (And, Node::With(Or, _, c)) if c & k == k => self.out.constant(ty, k),
            (And, Node::Convert(Conversion::SignExtend, x)) if k & !self.scalar(x).mask() == 0 => {
                let extended = self.convert(Conversion::ZeroExtend, x, scalar);
                self.with(And, extended, k)
            }
            (Xor, Node::Unary(Unary::Not, x)) => self.with(Xor, x, !k),
            (_, Node::Select(condition, x, y)) if self.bits(x).is_some() && self.bits(y).is_some() => {
                let (x, y) = (self.with(op, x, k), self.with(op, y, k));
                self.select(condition, x, y)
            }
            _ => return None,
        })
    }

    /// Whether a constant looks like the distance between two addresses. Such a term is moved to the end of its sum,
    /// where accesses near each other then share all the rest.
    fn is_displacement(&self, scalar: Scalar, constant: u64) -> bool {
        scalar == Scalar::I64 && self.context.options.form != Form::Shader && (constant as i64).unsigned_abs() < 1 << 24
    }

    fn rewrite_shift(&mut self, op: Binary, a: Value, count: u64) -> Option<Value> {
        let (ty, scalar) = (self.out.ty(a), self.scalar(a));
        let width = u64::from(scalar.bits());
        let shifted = |bits| evaluate::binary(op, scalar, bits, count);
        Some(match (op, self.node(a)) {
            _ if count >= width => self.with(op, a, count % width),
            _ if count == 0 => a,
            (SignedShiftRight, _) if self.is_non_negative(a) => self.with(UnsignedShiftRight, a, count),
            (_, Node::With(inner, x, first)) if inner == op => match op {
                SignedShiftRight => self.with(op, x, (first + count).min(width - 1)),
                _ if op == RotateLeft || first + count < width => self.with(op, x, first + count),
                _ => self.out.constant(ty, 0),
            },
            (ShiftLeft, Node::With(UnsignedShiftRight | SignedShiftRight, x, first))
            | (UnsignedShiftRight, Node::With(ShiftLeft, x, first))
                if first == count =>
            {
                self.with(And, x, shifted(scalar.mask()))
            }
            (ShiftLeft, Node::With(Multiply, x, factor)) => self.with(Multiply, x, shifted(factor)),
            (ShiftLeft, Node::With(Add, x, c)) if self.is_displacement(scalar, c) => {
                let product = self.with(op, x, count);
                self.with(Add, product, shifted(c))
            }
            (RotateLeft | SignedShiftRight, _) => return None,
            (_, Node::Binary(Or | Xor, x, y)) if shifted(self.ones(y)) == 0 => self.with(op, x, count),
            (_, Node::Binary(Or | Xor, x, y)) if shifted(self.ones(x)) == 0 => self.with(op, y, count),
            (_, Node::With(Or | Xor, x, c)) if shifted(c) == 0 => self.with(op, x, count),
            (_, Node::With(And, x, c)) if shifted(self.ones(x) & !c) == 0 => self.with(op, x, count),
            _ => return None,
        })
    }

    /// Integers or truth values, of which the second is no constant.
    fn rewrite_pair(&mut self, op: Binary, a: Value, b: Value) -> Option<Value> {
        let (ty, scalar) = (self.out.ty(a), self.scalar(a));
        let low = u64::from(scalar.bits() - 1);
        let are_non_negative = || self.is_non_negative(a) && self.is_non_negative(b);
        Some(match (op, self.node(a), self.node(b)) {
            (And | Or | SignedMin | SignedMax | UnsignedMin | UnsignedMax, ..) if a == b => a,
            (Subtract | Xor, ..) if a == b => self.out.constant(ty, 0),
            (Subtract, Node::Constant(0), _) => self.unary(Unary::Negate, b),
            (Subtract, Node::Binary(Add, x, y), _) if x == b || y == b => [x, y][usize::from(x == b)],
            (Subtract, Node::With(Add, x, c), _) if x == b => self.out.constant(ty, c),
            (Subtract, _, Node::Unary(Unary::Negate, y)) => self.binary(Add, a, y),
            (Subtract, Node::Constant(c), Node::With(Add, y, d)) => {
                let difference = self.out.constant(ty, c.wrapping_sub(d));
                self.binary(Subtract, difference, y)
            }
            (Add | Subtract, Node::With(Add, x, c), Node::With(Add, y, d)) => {
                let variable = self.binary(op, x, y);
                self.with(Add, variable, evaluate::binary(op, scalar, c, d))
            }
            (Subtract, Node::With(Add, x, c), _) if self.is_displacement(scalar, c) => {
                let variable = self.binary(op, x, b);
                self.with(Add, variable, c)
            }
            (ShiftLeft | UnsignedShiftRight | SignedShiftRight | RotateLeft, Node::Constant(0), _) => a,
            (ShiftLeft | UnsignedShiftRight | SignedShiftRight | RotateLeft, _, Node::With(And, count, mask))
                if mask & low == low =>
            {
                self.binary(op, a, count)
            }
            (SignedShiftRight, ..) if self.is_non_negative(a) => self.binary(UnsignedShiftRight, a, b),
            (SignedDivide, ..) if are_non_negative() => self.binary(UnsignedDivide, a, b),
            (SignedRemainder, ..) if are_non_negative() => self.binary(UnsignedRemainder, a, b),
            (Add | And | Or | Xor, left, right) => {
                return (self.rewrite_ordered(op, a, left, b, right))
                    .or_else(|| self.rewrite_ordered(op, b, right, a, left))
                    .or_else(|| self.join_bits(op, a, b));
            }
            _ => return None,
        })
    }

    /// The rules for a commutative operation that are tried with its operands in both orders.
    fn rewrite_ordered(&mut self, op: Binary, a: Value, left: Node, b: Value, right: Node) -> Option<Value> {
        let (ty, scalar) = (self.out.ty(a), self.scalar(a));
        Some(match (op, left, right) {
            (Add, Node::Unary(Unary::Negate, x), _) => self.binary(Subtract, b, x),
            (Add, Node::Binary(Subtract, x, y), _) if y == b => x,
            (Add, Node::With(Add, x, c), _) if self.is_displacement(scalar, c) => {
                let variable = self.binary(Add, x, b);
                self.with(Add, variable, c)
            }
            (Xor, Node::Binary(Xor, x, y), _) if x == b || y == b => [x, y][usize::from(x == b)],
            (And, Node::Binary(Or, x, y), _) | (Or, Node::Binary(And, x, y), _) if x == b || y == b => b,
            (And | Or, Node::Binary(inner, x, y), _) if inner == op && (x == b || y == b) => a,
            (And, Node::Unary(Unary::Not, x), _) if x == b => self.out.constant(ty, 0),
            (Or | Xor, Node::Unary(Unary::Not, x), _) if x == b => self.out.constant(ty, u64::MAX),
            (Or | Xor, Node::With(And, x, c), Node::With(And, y, d)) if x == y => {
                self.with(And, x, evaluate::binary(op, scalar, c, d))
            }
            _ => return None,
        })
    }

    /// Does an operation on extended values before extending, where that gives the same.
    fn narrow_binary(&mut self, op: Binary, a: Value, b: Value) -> Option<Value> {
        let Node::Convert(extension @ (Conversion::ZeroExtend | Conversion::SignExtend), x) = self.node(a) else {
            return None;
        };
        let (narrow, wide) = (self.scalar(x), self.scalar(a));
        let is_signed = extension == Conversion::SignExtend;
        // Narrower integers than these take as much room in a vector, and cost more.
        let fits = match (narrow, op) {
            (Scalar::Bool | Scalar::I32, And | Or | Xor) => true,
            (Scalar::I32, SignedMin | SignedMax) => is_signed,
            (Scalar::I32, UnsignedMin | UnsignedMax | UnsignedRemainder) => !is_signed,
            (Scalar::I32, UnsignedDivide) => !is_signed && self.bits(b).is_some_and(|divisor| divisor != 0),
            (Scalar::I32, UnsignedShiftRight) => !is_signed && self.bits(b).is_some_and(|count| count < 32),
            _ => false,
        };
        let y = if fits { self.unextend(b, narrow, is_signed)? } else { return None };
        let result = self.pure(Op::Binary(op), &[x, y], self.out.ty(x));
        Some(self.convert(extension, result, wide))
    }
}
