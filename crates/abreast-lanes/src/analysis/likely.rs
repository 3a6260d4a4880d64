//! Guesses the stride that a varying index has in most gangs, such as a coordinate clamped to an image's edge.
//!
//! The guess is tested when the code runs, so a wrong one only costs time.

use abreast_ir::{Binary, Conversion, Function, IdVec, Op, Value, WorkItem};

use super::shape::Shape;

/// How many operations back the guess looks.
const DEPTH: u32 = 10;

pub fn likely_stride(function: &Function, shapes: &IdVec<Value, Shape>, value: Value) -> Option<i64> {
    Guess { function, shapes }.stride(value, DEPTH)
}

struct Guess<'a> {
    function: &'a Function,
    shapes: &'a IdVec<Value, Shape>,
}

impl Guess<'_> {
    fn stride(&self, value: Value, depth: u32) -> Option<i64> {
        match self.shapes[value] {
            Shape::Uniform => return Some(0),
            Shape::Affine(stride) => return Some(stride),
            _ if depth == 0 => return None,
            _ => {}
        }
        let (op, operands) = self.function.as_result(value)?;
        let stride = |index: usize| self.stride(operands[index], depth - 1);
        let ty = self.function.ty(value).scalar();
        let constant = |index: usize| self.function.as_constant(operands[index]).map(|bits| ty.signed(bits));
        let either = |a: i64, b: i64| if a == 0 || a == b { Some(b) } else { (b == 0).then_some(a) };
        match op {
            Op::Convert(Conversion::SignExtend | Conversion::ZeroExtend | Conversion::Truncate) => stride(0),
            Op::WorkItem(WorkItem::GlobalId, dimension) => Some((dimension == 0).into()),
            Op::Select => either(stride(1)?, stride(2)?),
            Op::Binary(op) => match (op, stride(0)?, stride(1)?) {
                (_, 0, 0) => Some(0),
                (Binary::Add, a, b) => a.checked_add(b),
                (Binary::Subtract, a, b) => a.checked_sub(b),
                (Binary::Multiply, a, 0) => a.checked_mul(constant(1)?),
                (Binary::ShiftLeft, a, 0) => a.checked_mul(1 << (constant(1)? & 31)),
                (Binary::SignedMin | Binary::SignedMax | Binary::UnsignedMin | Binary::UnsignedMax, a, b) => {
                    either(a, b)
                }
                // A divisor is taken to be the length of a row, longer than a gang, unless it is known to be short.
                (Binary::SignedShiftRight | Binary::UnsignedShiftRight, 1, 0) => (constant(1)? >= 4).then_some(0),
                (_, _, 0) if constant(1).is_some_and(|constant| (0..15).contains(&constant)) => None,
                (Binary::SignedRemainder | Binary::UnsignedRemainder, 1, 0) => Some(1),
                (Binary::And, 1, 0) => Some(constant(1).map_or(1, |mask| mask & 1)),
                (Binary::Xor | Binary::Or, a @ 1, 0) | (Binary::Xor | Binary::Or, 0, a @ 1) => Some(a),
                (Binary::SignedDivide | Binary::UnsignedDivide, 1, 0) => Some(0),
                (Binary::SignedMultiplyHigh | Binary::UnsignedMultiplyHigh, 1, 0) => Some(1),
                _ => None,
            },
            _ => None,
        }
    }
}
