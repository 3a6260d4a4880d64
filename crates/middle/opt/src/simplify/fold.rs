//! Folds operations on constants, and hands all others to their rules. The rules for vectors and pointers are here.

use abreast_ir::shader::ShaderOp;
use abreast_ir::{Binary, Compare, Conversion, Definition, Op, Scalar, Space, Type, Unary, Value, evaluate};

use super::Simplifier;
use super::known::Node;
use crate::Form;

/// Whether a pointer type is the generic one, and holds every pointer of another type.
fn is_generic_for(ty: Type, other: Type) -> bool {
    ty == Type::Pointer(Space::Generic) && other != Type::Pointer(Space::Constant)
}

impl Simplifier<'_> {
    pub(super) fn unary(&mut self, op: Unary, a: Value) -> Value {
        self.pure(Op::Unary(op), &[a], self.out.ty(a))
    }

    pub(super) fn binary(&mut self, op: Binary, a: Value, b: Value) -> Value {
        self.pure(Op::Binary(op), &[a, b], self.out.ty(a))
    }

    /// A binary operation with a constant on the right.
    pub(super) fn with(&mut self, op: Binary, a: Value, bits: u64) -> Value {
        let b = self.out.constant(self.out.ty(a), bits);
        self.binary(op, a, b)
    }

    pub(super) fn compare(&mut self, op: Compare, a: Value, b: Value) -> Value {
        self.pure(Op::Compare(op), &[a, b], self.out.ty(a).with_scalar(Scalar::Bool))
    }

    pub(super) fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        self.pure(Op::Select, &[condition, then, otherwise], self.out.ty(then))
    }

    /// A conversion, or the value itself if it has that type.
    pub(super) fn convert(&mut self, op: Conversion, a: Value, to: Scalar) -> Value {
        if self.scalar(a) == to { a } else { self.pure(Op::Convert(op), &[a], self.out.ty(a).with_scalar(to)) }
    }

    /// The result of a primitive operation whose operands are all constants.
    #[inline]
    pub(super) fn fold(&mut self, op: Op, operands: &[Value], ty: Type) -> Option<Value> {
        if !matches!(op, Op::Unary(_) | Op::Binary(_) | Op::Ternary(_) | Op::Compare(_) | Op::Convert(_)) {
            return None;
        }
        let from = self.scalar(operands[0]);
        let component = |this: &Self, index: u8| {
            let mut bits = [0; 3];
            for (bits, &operand) in bits.iter_mut().zip(operands) {
                *bits = this.component_bits(operand, index)?;
            }
            evaluate::operation(op, from, ty.scalar(), &bits[..operands.len()])
        };
        let first = component(self, 0)?;
        if ty.count() == 1 {
            return Some(self.out.constant(ty, first));
        }
        let all: Option<Vec<u64>> = (0..ty.count()).map(|index| component(self, index)).collect();
        Some(self.constant_vector(ty, &all?))
    }

    #[inline]
    fn component_bits(&self, value: Value, index: u8) -> Option<u64> {
        match self.out.as_result(value) {
            Some((Op::Construct, components)) => self.bits(components[usize::from(index)]),
            Some(_) => None,
            None => self.bits(value),
        }
    }

    fn constant_vector(&mut self, ty: Type, bits: &[u64]) -> Value {
        let components: Vec<_> = bits.iter().map(|&bits| self.out.constant(ty.scalar(), bits)).collect();
        if let [only] = components[..] { only } else { self.pure(Op::Construct, &components, ty) }
    }

    /// The simplest value that the rules find for a pure operation that does not fold.
    pub(super) fn rewrite(&mut self, op: Op, operands: &[Value], ty: Type) -> Value {
        let simpler = match (op, operands) {
            (Op::Binary(op), &[a, b]) => {
                let (a, b) = (self.define(a), self.define(b));
                let rank = |value: Value| (self.out.as_constant(value).is_some(), value);
                let (a, b) = if op.is_commutative() && rank(a) > rank(b) { (b, a) } else { (a, b) };
                return self.rewrite_binary(op, a, b).unwrap_or_else(|| self.keep(Op::Binary(op), &[a, b], ty));
            }
            (Op::Compare(op), &[a, b]) => {
                let (a, b) = (self.define(a), self.define(b));
                return self.rewrite_compare(op, a, b, ty);
            }
            (Op::Unary(op), &[a]) => self.rewrite_unary(op, a),
            (Op::Ternary(op), &[a, b, c]) => self.rewrite_ternary(op, a, b, c),
            (Op::Select, &[condition, a, b]) => self.rewrite_select(condition, a, b),
            (Op::Convert(op), &[a]) => self.rewrite_convert(op, a, ty.scalar()),
            (Op::Bitcast, &[a]) => self.rewrite_bitcast(a, ty),
            (Op::Construct, _) => self.rewrite_construct(operands, ty),
            (Op::Extract(index), &[vector]) => self.rewrite_extract(vector, index, ty),
            (Op::CastSpace, &[pointer]) => self.rewrite_cast(pointer, ty),
            (Op::Offset, &[pointer, bytes]) => self.rewrite_offset(pointer, bytes),
            (Op::Shader(ShaderOp::Mark(_)), &[a]) => {
                let is_constant = (0..ty.count()).all(|index| self.component_bits(a, index).is_some());
                (is_constant || self.is_undefined(a)).then_some(a)
            }
            (Op::IntegerToPointer, &[a]) => match self.out.as_result(a) {
                Some((Op::PointerToInteger, &[pointer])) if self.out.ty(pointer) == ty => Some(pointer),
                Some((Op::PointerToInteger, &[pointer])) if is_generic_for(ty, self.out.ty(pointer)) => {
                    Some(self.pure(Op::CastSpace, &[pointer], ty))
                }
                _ => (self.bits(a) == Some(0)).then(|| self.out.constant(ty, 0)),
            },
            (Op::PointerToInteger, &[a]) => (self.bits(a) == Some(0)).then(|| self.out.constant(ty, 0)),
            _ => None,
        };
        simpler.unwrap_or_else(|| self.keep(op, operands, ty))
    }

    /// Zero for an undefined number, so that the rules for constants apply; any other value itself.
    #[inline]
    fn define(&mut self, value: Value) -> Value {
        if self.is_undefined(value) { self.out.constant(self.out.ty(value), 0) } else { value }
    }

    fn rewrite_bitcast(&mut self, a: Value, ty: Type) -> Option<Value> {
        let from = self.out.ty(a);
        if from == ty {
            return Some(a);
        }
        if let Node::Bitcast(original) = self.node(a) {
            return Some(self.pure(Op::Bitcast, &[original], ty));
        }
        self.component_bits(a, 0)?;
        let mut bytes = Vec::new();
        for index in 0..from.count() {
            bytes.extend(&self.component_bits(a, index)?.to_le_bytes()[..from.scalar().size() as usize]);
        }
        let number = |bytes: &[u8]| bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let components: Vec<u64> = bytes.chunks(ty.scalar().size() as usize).map(number).collect();
        Some(self.constant_vector(ty, &components))
    }

    fn rewrite_construct(&mut self, components: &[Value], ty: Type) -> Option<Value> {
        if components.iter().all(|&component| component == components[0])
            && let definition @ (Definition::Constant(_) | Definition::Undefined) = self.out.definition(components[0])
        {
            return Some(self.out.intern(ty, definition));
        }
        let Some((Op::Extract(0), &[vector])) = self.out.as_result(components[0]) else { return None };
        let is_in_place =
            |(index, &it): (usize, &Value)| self.out.as_result(it) == Some((Op::Extract(index as u8), &[vector]));
        (self.out.ty(vector) == ty && components.iter().enumerate().all(is_in_place)).then_some(vector)
    }

    fn rewrite_extract(&mut self, vector: Value, index: u8, ty: Type) -> Option<Value> {
        match self.out.definition(vector) {
            definition @ (Definition::Constant(_) | Definition::Undefined) => Some(self.out.intern(ty, definition)),
            _ => match self.out.as_result(vector)? {
                (Op::Construct, components) => Some(components[usize::from(index)]),
                _ => None,
            },
        }
    }

    /// Keeps a pointer's constant offset in one step, the last.
    fn rewrite_offset(&mut self, pointer: Value, bytes: Value) -> Option<Value> {
        let ty = self.out.ty(pointer);
        if self.bits(bytes) == Some(0) {
            return Some(pointer);
        }
        if let Some(named) = self.named(pointer) {
            let moved = self.pure(Op::Offset, &[named, bytes], self.out.ty(named));
            return Some(self.pure(Op::CastSpace, &[moved], ty));
        }
        let (base, variable, constant) = match (self.out.as_result(pointer), self.node(bytes)) {
            (Some((Op::Offset, &[base, first])), Node::Constant(second)) => {
                let sum = self.out.constant(Type::I64, self.out.as_constant(first)?.wrapping_add(second));
                return Some(self.pure(Op::Offset, &[base, sum], ty));
            }
            _ if self.context.options.form == Form::Shader => return None,
            (Some((Op::Offset, &[base, first])), _) if self.bits(first).is_some() => (base, bytes, first),
            (_, Node::With(Binary::Add, variable, constant)) => {
                (pointer, variable, self.out.constant(Type::I64, constant))
            }
            _ => return None,
        };
        let inner = self.pure(Op::Offset, &[base, variable], ty);
        Some(self.pure(Op::Offset, &[inner, constant], ty))
    }
}
