//! The rules for conversions between integers, which also keep index arithmetic in 32 bits.

use abreast_ir::Binary::*;
use abreast_ir::Conversion::{self, *};
use abreast_ir::{Definition, Op, Scalar, Value, evaluate};

use super::Simplifier;
use super::known::Node;

/// How deep an expression is searched for the extensions that make it worth narrowing.
const DEPTH: u32 = 4;

impl Simplifier<'_> {
    pub(super) fn rewrite_convert(&mut self, op: Conversion, a: Value, to: Scalar) -> Option<Value> {
        let from = self.scalar(a);
        Some(match (op, self.node(a)) {
            (SignExtend, _) if from != Scalar::Bool && self.is_non_negative(a) => self.convert(ZeroExtend, a, to),
            (ZeroExtend | SignExtend, Node::Convert(inner, x)) if inner == op => self.convert(op, x, to),
            (ZeroExtend, Node::Convert(Truncate, x)) if self.ones(x) <= from.mask() => self.resize(ZeroExtend, x, to),
            (ZeroExtend, Node::Convert(Truncate, x)) if from < Scalar::I32 => {
                let resized = self.resize(ZeroExtend, x, to);
                self.with(And, resized, from.mask())
            }
            (Truncate, Node::Convert(inner @ (Truncate | ZeroExtend | SignExtend), x)) => self.resize(inner, x, to),
            (Truncate, Node::With(And, x, k)) if k & to.mask() == to.mask() => self.convert(op, x, to),
            (Truncate, Node::With(Or | Xor | Add, x, k)) if k & to.mask() == 0 => self.convert(op, x, to),
            (Truncate, Node::Binary(Or | Xor | Add, x, y)) if self.ones(y) & to.mask() == 0 => self.convert(op, x, to),
            (Truncate, Node::Binary(Or | Xor | Add, x, y)) if self.ones(x) & to.mask() == 0 => self.convert(op, y, to),
            (Truncate, _) if to == Scalar::I32 => return self.narrow(a),
            (SignedToFloat, Node::Convert(SignExtend, x)) | (UnsignedToFloat, Node::Convert(ZeroExtend, x))
                if self.scalar(x) == Scalar::I32 =>
            {
                self.convert(op, x, to)
            }
            (SignedToFloat, Node::Convert(ZeroExtend, x)) if self.scalar(x) == Scalar::I32 => {
                self.convert(UnsignedToFloat, x, to)
            }
            // Few processors convert unsigned integers in one instruction.
            (UnsignedToFloat, _) if self.is_non_negative(a) => self.convert(SignedToFloat, a, to),
            (FloatToFloat, Node::Convert(FloatToFloat, x)) if self.scalar(x) == to && to < from => x,
            _ => return None,
        })
    }

    /// Truncates an integer, or extends it in the given way.
    fn resize(&mut self, extension: Conversion, a: Value, to: Scalar) -> Value {
        self.convert(if to < self.scalar(a) { Truncate } else { extension }, a, to)
    }

    /// The low half of a 64-bit operation, as a 32-bit one.
    fn narrow(&mut self, a: Value) -> Option<Value> {
        if let Some(funnel) = self.find_wide_funnel(a) {
            return Some(funnel);
        }
        if !self.is_cheap_to_narrow(a, DEPTH) {
            return None;
        }
        let (op @ Op::Binary(_), &[x, y]) = self.out.as_result(a)? else { return None };
        let operands = [x, y].map(|operand| self.convert(Truncate, operand, Scalar::I32));
        Some(self.pure(op, &operands, self.out.ty(operands[0])))
    }

    /// Whether the low half of a 64-bit value can be had without 64-bit arithmetic.
    fn is_cheap_to_narrow(&self, a: Value, depth: u32) -> bool {
        match self.node(a) {
            Node::Constant(_) | Node::Convert(ZeroExtend | SignExtend, _) => true,
            _ if depth == 0 => false,
            Node::With(Add | Multiply | And | Or | Xor, x, _) | Node::With(ShiftLeft, x, 0..32) => {
                self.is_cheap_to_narrow(x, depth - 1)
            }
            Node::Binary(Add | Subtract | Multiply | And | Or | Xor, x, y) => {
                self.is_cheap_to_narrow(x, depth - 1) && self.is_cheap_to_narrow(y, depth - 1)
            }
            _ => match self.out.definition(a) {
                Definition::Result(it) => {
                    matches!(self.out.op(it), Op::WorkItem(..) | Op::Argument(_) | Op::Describe(_))
                }
                _ => false,
            },
        }
    }

    /// The value of the narrower type that `a` is the extension of, if that is at hand.
    pub(super) fn unextend(&mut self, a: Value, narrow: Scalar, is_signed: bool) -> Option<Value> {
        let extension = if is_signed { SignExtend } else { ZeroExtend };
        match self.node(a) {
            Node::Constant(k) if evaluate::convert(extension, narrow, self.scalar(a), k & narrow.mask()) == k => {
                Some(self.out.constant(self.out.ty(a).with_scalar(narrow), k))
            }
            Node::Convert(found @ (ZeroExtend | SignExtend), x) if self.scalar(x) == narrow => {
                (found == extension || self.is_non_negative(x)).then_some(x)
            }
            _ => None,
        }
    }
}
