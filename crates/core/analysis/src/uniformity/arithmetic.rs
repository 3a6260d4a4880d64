//! The shape of each operation's result.

use abreast_ir::{Binary, Conversion, Function, IdVec, Op, Scalar, Space, Unary, Value, Wave, WorkItem};

use super::{Lanes, Shape};
use crate::range::{Ranges, as_quotient};

pub(super) struct Rules<'a> {
    pub function: &'a Function,
    pub ranges: Option<&'a Ranges>,
    pub lanes: &'a Lanes,
    pub shapes: &'a IdVec<Value, Shape>,
}

impl Rules<'_> {
    pub fn operation(&self, op: Op, ty: Scalar, operands: &[Value]) -> Shape {
        let shape = |index: usize| self.shapes[operands[index]];
        match op {
            _ if self.lanes.width == 1 => Shape::Uniform,
            Op::WorkItem(query, dimension) => self.lanes.shape(query, dimension),
            Op::Wave(Wave::LaneIndex) => Shape::Affine(1),
            Op::Wave(Wave::ReadLane) if shape(0) != Shape::Uniform && shape(1) != Shape::Uniform => Shape::Varying,
            Op::Wave(_) | Op::Agrees => Shape::Uniform,
            Op::Atomic(..) | Op::Read(Space::Private, _) => Shape::Varying,
            Op::Read(Space::Local, _) if self.lanes.spans_local_blocks => Shape::Varying,
            _ if (0..operands.len()).all(|index| shape(index) == Shape::Uniform) => Shape::Uniform,
            _ if matches!(ty, Scalar::I32 | Scalar::I64) => {
                self.linear(op, ty, operands).or_else(|| self.aligned(op, ty, operands)).unwrap_or(Shape::Varying)
            }
            _ => Shape::Varying,
        }
    }

    /// The shape of an operation that splits a number that counts the lanes, where no gang can span the split.
    fn aligned(&self, op: Op, ty: Scalar, operands: &[Value]) -> Option<Shape> {
        let (function, width) = (self.function, u64::from(self.lanes.width));
        let is = |value: Value, shape: Shape| self.shapes[value] == shape && self.is_aligned(value, 8);
        let quotient = self.ranges.and_then(|ranges| as_quotient(function, |value| ranges[value], op, operands));
        if let Some((dividend, divisor)) = quotient {
            return ((divisor as u64).is_multiple_of(width) && is(dividend, Shape::Affine(1)))
                .then_some(Shape::Uniform);
        }
        let (Op::Binary(op), &[a, b]) = (op, operands) else { return None };
        let shape = match (op, function.as_constant(b)) {
            (Binary::SignedShiftRight | Binary::UnsignedShiftRight, Some(count))
                if (width.ilog2().into()..ty.bits().into()).contains(&count) =>
            {
                Shape::Uniform
            }
            (Binary::And, Some(mask)) if mask % width == 0 => Shape::Uniform,
            (Binary::And, Some(mask)) if mask % width == width - 1 => Shape::Affine(1),
            (Binary::Or | Binary::Xor, _) if is(b, Shape::Uniform) => Shape::Affine(1),
            _ => return None,
        };
        is(a, Shape::Affine(1)).then_some(shape)
    }

    /// Whether lane 0 of a value is a multiple of the width.
    fn is_aligned(&self, value: Value, depth: u32) -> bool {
        let (function, width) = (self.function, self.lanes.width);
        let Some((op, operands)) = function.as_result(value).filter(|_| depth > 0) else {
            return function.as_constant(value).is_some_and(|bits| bits.is_multiple_of(width.into()));
        };
        let aligned = |index: usize| self.is_aligned(operands[index], depth - 1);
        match op {
            Op::Wave(Wave::LaneIndex) => true,
            Op::WorkItem(query, _) if self.shapes[value] == Shape::Affine(1) => {
                query != WorkItem::GlobalId || self.lanes.is_aligned
            }
            Op::Convert(Conversion::SignExtend | Conversion::ZeroExtend | Conversion::Truncate) => {
                function.ty(operands[0]).scalar() >= Scalar::I32 && aligned(0)
            }
            Op::Binary(Binary::Add | Binary::Subtract | Binary::Or | Binary::Xor) => aligned(0) && aligned(1),
            Op::Binary(Binary::Multiply | Binary::And) => aligned(1) || aligned(0),
            Op::Binary(Binary::ShiftLeft) => {
                let count = function.as_constant(operands[1]).map(|count| count % 32);
                count >= Some(width.ilog2().into()) || aligned(0)
            }
            _ => false,
        }
    }

    /// The shape of an integer operation whose scalar part is the same operation on its operands' scalar parts, with
    /// zero for an operand that becomes the index.
    fn linear(&self, op: Op, ty: Scalar, operands: &[Value]) -> Option<Shape> {
        let function = self.function;
        let shape = |index: usize| match self.shapes[operands[index]] {
            Shape::Varying if function.ty(operands[index]).scalar() == Scalar::I64 && ty == Scalar::I64 => {
                Shape::Indexed { index: operands[index], signed: true, scale: 1 }
            }
            shape => shape,
        };
        let scaled = |shape: Shape, factor: i64| match shape {
            Shape::Uniform => Some(shape),
            Shape::Affine(stride) => Some(Shape::affine(ty, stride.wrapping_mul(factor))),
            Shape::Indexed { index, signed, scale } => {
                Some(Shape::Indexed { index, signed, scale: scale.wrapping_mul(factor) })
            }
            Shape::Varying => None,
        };
        let sum = |a: Shape, b: Shape| match (a, b) {
            (Shape::Uniform, other) | (other, Shape::Uniform) => Some(other),
            (Shape::Affine(a), Shape::Affine(b)) => Some(Shape::affine(ty, a.wrapping_add(b))),
            _ => None,
        };
        let constant = |index: usize| function.as_constant(operands[index]);
        match op {
            Op::Binary(Binary::Add) => sum(shape(0), shape(1)),
            Op::Binary(Binary::Subtract) => sum(shape(0), scaled(shape(1), -1)?),
            Op::Binary(Binary::Multiply) if constant(0).is_some() => scaled(shape(1), constant(0)? as i64),
            Op::Binary(Binary::Multiply) => scaled(shape(0), constant(1)? as i64),
            Op::Binary(Binary::ShiftLeft) => scaled(shape(0), 1 << (constant(1)? & u64::from(ty.bits() - 1))),
            Op::Unary(Unary::Negate) => scaled(shape(0), -1),
            Op::Select if shape(0) == Shape::Uniform && shape(1) == shape(2) => Some(shape(1)),
            Op::Convert(Conversion::Truncate) => scaled(shape(0).exported(), 1),
            Op::Convert(conversion @ (Conversion::SignExtend | Conversion::ZeroExtend))
                if ty == Scalar::I64 && function.ty(operands[0]).scalar() != Scalar::Bool =>
            {
                let signed = conversion == Conversion::SignExtend;
                let never_wraps = |stride| self.ranges.is_some_and(|it| it[operands[0]].never_wraps(stride, signed));
                Some(match shape(0) {
                    Shape::Affine(stride) if never_wraps(stride) => shape(0),
                    _ => Shape::Indexed { index: operands[0], signed, scale: 1 },
                })
            }
            _ => None,
        }
    }
}
