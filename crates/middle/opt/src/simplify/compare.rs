//! The rules for comparisons and selects.

use abreast_analysis::floats::FloatRange;
use abreast_analysis::range::Range;
use abreast_ir::Compare::{self, *};
use abreast_ir::{Binary, Conversion, Definition, Op, Scalar, Type, Unary, Value, evaluate};

use super::Simplifier;
use super::known::Node;
use crate::Form;
use abreast_analysis::memory::split_pointer;

/// The comparison that is true exactly when this one is false, if there is one.
pub(super) fn opposite(op: Compare, a: Value, b: Value) -> Option<(Compare, Value, Value)> {
    Some(match op {
        Equal => (NotEqual, a, b),
        NotEqual => (Equal, a, b),
        FloatEqual => (FloatNotEqual, a, b),
        FloatNotEqual => (FloatEqual, a, b),
        SignedLess => (SignedLessEqual, b, a),
        SignedLessEqual => (SignedLess, b, a),
        UnsignedLess => (UnsignedLessEqual, b, a),
        UnsignedLessEqual => (UnsignedLess, b, a),
        FloatLess | FloatLessEqual => return None,
    })
}

fn unsigned(op: Compare) -> Compare {
    match op {
        SignedLess => UnsignedLess,
        SignedLessEqual => UnsignedLessEqual,
        other => other,
    }
}

impl Simplifier<'_> {
    pub(super) fn rewrite_compare(&mut self, op: Compare, a: Value, b: Value, ty: Type) -> Value {
        let rank = |value: Value| (self.out.as_constant(value).is_some(), value);
        let is_symmetric = matches!(op, Equal | NotEqual | FloatEqual | FloatNotEqual);
        let (a, b) = if is_symmetric && rank(a) > rank(b) { (b, a) } else { (a, b) };
        if let Some(truth) = self.decide(op, a, b).or_else(|| self.recall_opposite(op, a, b, ty)) {
            return self.out.constant(ty, truth.into());
        }
        self.reduce_compare(op, a, b, ty).unwrap_or_else(|| self.keep(Op::Compare(op), &[a, b], ty))
    }

    /// The outcome, if the operands' bounds give it.
    fn decide(&self, op: Compare, a: Value, b: Value) -> Option<bool> {
        let scalar = self.scalar(a);
        if scalar.is_float() {
            return FloatRange::decide(op, self.float_range(a)?, self.float_range(b)?);
        }
        if a == b {
            return Some(evaluate::compare(op, scalar, 0, 0));
        }
        if let Type::Pointer(_) = self.out.ty(a) {
            let ((x, i), (y, j)) = (split_pointer(&self.out, a), split_pointer(&self.out, b));
            let is_object = matches!(self.out.definition(x), Definition::Slot(_) | Definition::Global(_));
            return match self.bits(b) {
                Some(0) if is_object && i >= 0 => Some(evaluate::compare(op, scalar, 1, 0)),
                _ if x == y && is_object && i >= 0 && j >= 0 => Some(evaluate::compare(op, scalar, i as u64, j as u64)),
                _ => None,
            };
        }
        Range::decide(op, scalar, self.range(a), self.range(b))
    }

    /// The outcome, if an enclosing test has given that of the opposite comparison.
    fn recall_opposite(&self, op: Compare, a: Value, b: Value, ty: Type) -> Option<bool> {
        let (op, a, b) = opposite(op, a, b).filter(|_| !self.assumed.is_empty())?;
        let (op, operands) = (Op::Compare(op), [a, b]);
        let found = self.find(super::hash(op, &operands, Some(ty)), op, &operands, &[ty])?;
        self.out.as_constant(self.refine(self.out.result(found))).map(|bits| bits == 0)
    }

    fn reduce_compare(&mut self, op: Compare, a: Value, b: Value, ty: Type) -> Option<Value> {
        let (left, right) = (self.node(a), self.node(b));
        // A comparison of a choice between two constants with a third is the condition, its opposite, or a constant.
        for (choice, other, is_first) in [(a, right, true), (b, left, false)] {
            if let (Node::Constant(k), Some((condition, x, y))) = (other, self.as_choice(choice))
                && self.out.ty(condition) == ty
            {
                let scalar = self.scalar(a);
                let [x, y] = [x, y].map(|it| if is_first { (it, k) } else { (k, it) });
                let [x, y] = [x, y].map(|(a, b)| self.out.constant(ty, evaluate::compare(op, scalar, a, b).into()));
                return Some(self.select(condition, x, y));
            }
        }
        match (op, left, right) {
            (Equal | NotEqual, Node::Binary(Binary::Subtract | Binary::Xor, x, y), Node::Constant(0)) => {
                return Some(self.compare(op, x, y));
            }
            (Equal | NotEqual, Node::Convert(extension, x), Node::Convert(other, y))
                if extension == other && self.scalar(x) == Scalar::Bool && self.scalar(y) == Scalar::Bool =>
            {
                let differ = self.binary(Binary::Xor, x, y);
                return Some(if op == Equal { self.unary(Unary::Not, differ) } else { differ });
            }
            (UnsignedLess, Node::Constant(0), _) => return Some(self.compare(NotEqual, b, a)),
            (UnsignedLessEqual, _, Node::Constant(0)) => return Some(self.compare(Equal, a, b)),
            _ => {}
        }
        if self.scalar(a) != Scalar::I64 || !matches!((left, right), (Node::Convert(..), _) | (_, Node::Convert(..))) {
            return None;
        }
        // Sign extension keeps both orders; zero extension turns both into the unsigned one.
        for (is_signed, op) in [(true, op), (false, unsigned(op))] {
            if let (Some(x), Some(y)) =
                (self.unextend(a, Scalar::I32, is_signed), self.unextend(b, Scalar::I32, is_signed))
            {
                return Some(self.compare(op, x, y));
            }
        }
        None
    }

    /// The comparison of two values that says the same as one of their extensions, if that is what it compares.
    fn unextended_order(
        &self,
        op: Compare,
        compared: [Value; 2],
        [a, b]: [Value; 2],
    ) -> Option<(Compare, Value, Value)> {
        let [Node::Convert(how, x), Node::Convert(other, y)] = compared.map(|value| self.node(value)) else {
            return None;
        };
        match how {
            _ if how != other || ![(a, b), (b, a)].contains(&(x, y)) => None,
            Conversion::SignExtend => Some((op, x, y)),
            Conversion::ZeroExtend => Some((unsigned(op), x, y)),
            _ => None,
        }
    }

    /// A value that is one of two constants, as its condition and them.
    fn as_choice(&self, value: Value) -> Option<(Value, u64, u64)> {
        match self.node(value) {
            Node::Select(condition, x, y) => Some((condition, self.out.as_constant(x)?, self.out.as_constant(y)?)),
            Node::Convert(op @ (Conversion::ZeroExtend | Conversion::SignExtend), x)
                if self.scalar(x) == Scalar::Bool =>
            {
                Some((x, evaluate::convert(op, Scalar::Bool, self.scalar(value), 1), 0))
            }
            _ => None,
        }
    }

    pub(super) fn rewrite_select(&mut self, condition: Value, a: Value, b: Value) -> Option<Value> {
        let ty = self.out.ty(a);
        let is_parallel = self.out.ty(condition) == ty.with_scalar(Scalar::Bool);
        let is_logic = is_parallel && ty.scalar() == Scalar::Bool;
        let is_number = is_parallel && ty.scalar().is_integer() && matches!(ty, Type::Scalar(_) | Type::Vector(..));
        let extends = is_number && self.context.options.form != Form::Shader;
        if let Some(truth) = self.bits(condition) {
            return Some(if truth == 1 { a } else { b });
        }
        Some(match (self.node(condition), self.node(a), self.node(b)) {
            _ if a == b || self.is_undefined(b) => a,
            _ if self.is_undefined(a) => b,
            (Node::Unary(Unary::Not, opposite), ..) => self.select(opposite, b, a),
            (Node::Compare(NotEqual, x, y), Node::Select(..), _) => {
                let opposite = self.compare(Equal, x, y);
                self.select(opposite, b, a)
            }
            (_, Node::Select(inner, x, _), _) if inner == condition => self.select(condition, x, b),
            (_, _, Node::Select(inner, _, y)) if inner == condition => self.select(condition, a, y),
            (_, then, _) if is_logic && (then == Node::Constant(1) || a == condition) => {
                self.binary(Binary::Or, condition, b)
            }
            (.., otherwise) if is_logic && (otherwise == Node::Constant(0) || b == condition) => {
                self.binary(Binary::And, condition, a)
            }
            (_, Node::Constant(0), _) if is_logic => {
                let opposite = self.unary(Unary::Not, condition);
                self.binary(Binary::And, opposite, b)
            }
            (_, _, Node::Constant(1)) if is_logic => {
                let opposite = self.unary(Unary::Not, condition);
                self.binary(Binary::Or, opposite, a)
            }
            (_, Node::Constant(1), Node::Constant(0)) if extends => {
                self.convert(Conversion::ZeroExtend, condition, ty.scalar())
            }
            (_, Node::Convert(Conversion::ZeroExtend, x), Node::Constant(0))
                if is_number && self.scalar(x) == Scalar::Bool =>
            {
                let both = self.binary(Binary::And, condition, x);
                self.convert(Conversion::ZeroExtend, both, ty.scalar())
            }
            (_, Node::Constant(1), Node::Convert(Conversion::ZeroExtend, y))
                if is_number && self.scalar(y) == Scalar::Bool =>
            {
                let either = self.binary(Binary::Or, condition, y);
                self.convert(Conversion::ZeroExtend, either, ty.scalar())
            }
            (Node::Compare(op, x, y), ..) if is_number && ((x, y) == (a, b) || (x, y) == (b, a)) => {
                let (least, greatest) = match op {
                    Equal => return Some(b),
                    NotEqual => return Some(a),
                    SignedLess | SignedLessEqual => (Binary::SignedMin, Binary::SignedMax),
                    _ => (Binary::UnsignedMin, Binary::UnsignedMax),
                };
                self.binary(if x == a { least } else { greatest }, a, b)
            }
            // C compares bytes and shorts as `int`s.
            (Node::Compare(op @ (SignedLess | SignedLessEqual | UnsignedLess | UnsignedLessEqual), x, y), ..)
                if is_number && self.unextended_order(op, [x, y], [a, b]).is_some() =>
            {
                let (op, x, y) = self.unextended_order(op, [x, y], [a, b])?;
                let narrow = self.compare(op, x, y);
                self.select(narrow, a, b)
            }
            (Node::Compare(SignedLess | SignedLessEqual, x, zero), Node::Unary(Unary::Negate, y), _)
                if x == y && x == b && self.bits(zero) == Some(0) =>
            {
                self.unary(Unary::Abs, x)
            }
            (Node::Compare(Equal, ..), ..) if extends => return self.find_chosen_funnel(condition, a, b),
            _ => return None,
        })
    }
}
