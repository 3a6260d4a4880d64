//! Guesses the stride that a varying index has in most gangs, such as a coordinate clamped to an image's edge.
//!
//! The guess is tested when the code runs, so a wrong one only costs time.

use std::cell::Cell;

use abreast_ir::{Binary, Conversion, Definition, Function, IdVec, Op, Region, Unary, Value, WorkItem};

use super::Shape;
use crate::loops::{ExitTest, Loops, exit_tests};

/// How many operations back the guess looks.
const DEPTH: u32 = 14;

/// A quotient that changes less often than in one lane of this many is taken not to change within a gang.
const LONG_ROW: f64 = 14.5;

/// A guess at the step from lane to lane. Code that relies on it must test it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LikelyStride {
    /// The step.
    pub stride: i64,
    /// Whether the value comes from a row and a column, so that it jumps where a gang passes the end of a row.
    pub has_seams: bool,
}

impl LikelyStride {
    /// The guess for a value, if there is one.
    pub fn of(function: &Function, loops: &Loops, shapes: &IdVec<Value, Shape>, value: Value) -> Option<Self> {
        let guess = Guess { function, loops, shapes, has_seams: Cell::new(false) };
        let stride = guess.stride(value, DEPTH)?;
        (stride.fract() == 0.0 && stride.abs() < f64::from(i32::MAX))
            .then_some(Self { stride: stride as i64, has_seams: guess.has_seams.get() })
    }
}

struct Guess<'a> {
    function: &'a Function,
    loops: &'a Loops,
    shapes: &'a IdVec<Value, Shape>,
    has_seams: Cell<bool>,
}

/// The stride of a choice between two values. Most lanes are away from the edge at which an index is clamped or mirrored.
fn either(a: f64, b: f64) -> Option<f64> {
    match () {
        () if a == 0.0 || a == b => Some(b),
        () if a == -b => Some(a.abs()),
        () => (b == 0.0).then_some(a),
    }
}

impl Guess<'_> {
    /// The stride of an `if`'s result. An arm that passes a value on is taken to be the usual one.
    fn brought(&self, result: Value, depth: u32) -> Option<f64> {
        let function = self.function;
        let Definition::Result(branch) = function.definition(result) else { return None };
        let position = function.results(branch).iter().position(|&it| it == result)?;
        function.children(branch).find_map(|arm| match function.regions[arm].instructions[..] {
            [jump] if function.op(jump) == Op::Break(branch) => {
                self.stride(function.operands(jump)[position], depth).filter(|&stride| stride != 0.0)
            }
            _ => None,
        })
    }

    /// Whether a loop only changes one value until it passes a test, as one that mirrors an index at an edge does. Most
    /// lanes pass at once.
    fn is_correction(&self, body: Region) -> bool {
        let (function, parameters) = (self.function, &self.function.regions[body].parameters);
        let gives_it = |test: ExitTest| {
            let arm = &function.regions[test.leaving].instructions;
            matches!(arm[..], [exit] if function.operands(exit) == &parameters[..])
        };
        parameters.len() == 1 && exit_tests(function, body).next().is_some_and(gives_it)
    }

    /// The mean step from lane to lane.
    fn stride(&self, value: Value, depth: u32) -> Option<f64> {
        use Binary::*;
        match self.shapes[value] {
            Shape::Uniform => return Some(0.0),
            Shape::Affine(stride) => return Some(stride as f64),
            _ if depth == 0 => return None,
            _ => {}
        }
        // What all lanes add in each iteration leaves the stride as it was.
        if let Some(induction) = self.loops.induction(self.function, value) {
            return self.stride(induction.initial, depth - 1).filter(|_| self.shapes[induction.step] == Shape::Uniform);
        }
        let (op, operands) = self.function.as_result(value)?;
        let stride = |index: usize| self.stride(operands[index], depth - 1);
        let ty = self.function.ty(value).scalar();
        let bits = || self.function.as_constant(operands[1]);
        let constant = || bits().map(|bits| ty.signed(bits));
        let in_rows = |stride: f64| {
            self.has_seams.set(true);
            stride
        };
        let quotient = |stride: f64| if stride.abs() * LONG_ROW < 1.0 { in_rows(0.0) } else { stride };
        match op {
            Op::Convert(Conversion::SignExtend | Conversion::ZeroExtend | Conversion::Truncate) => stride(0),
            Op::WorkItem(WorkItem::GlobalId | WorkItem::LocalId, dimension) => Some(in_rows((dimension == 0).into())),
            Op::WorkItem(WorkItem::GroupId, _) => Some(in_rows(0.0)),
            Op::Unary(Unary::Negate) => stride(0).map(|stride| -stride),
            Op::Unary(Unary::Abs) => stride(0).map(f64::abs),
            Op::If(..) => self.brought(value, depth - 1),
            Op::Loop(body, _) if self.is_correction(body) => stride(0),
            Op::Select => either(stride(1)?, stride(2)?),
            Op::Binary(op) => match (op, stride(0)?, stride(1)?) {
                (_, 0.0, 0.0) => Some(0.0),
                (Add, a, b) => Some(a + b),
                (Subtract, a, b) => Some(a - b),
                (Multiply, a, 0.0) => Some(a * constant()? as f64),
                (ShiftLeft, a, 0.0) => Some(a * f64::from(1u32 << (constant()? & 31))),
                (SignedMin | SignedMax | UnsignedMin | UnsignedMax, a, b) => either(a, b),
                (SignedShiftRight | UnsignedShiftRight, a, 0.0) => {
                    Some(quotient(a / (1u64 << (constant()? & 63)) as f64))
                }
                (UnsignedMultiplyHigh, a, 0.0) => Some(quotient(a * bits()? as f64 / (ty.mask() as f64 + 1.0))),
                (SignedMultiplyHigh, a, 0.0) => Some(quotient(a * constant()? as f64 / (ty.mask() as f64 + 1.0))),
                // The partners of a butterfly are two runs, one shifted each way.
                (Xor, 1.0, 0.0) | (Xor, 0.0, 1.0) if bits().is_none_or(u64::is_power_of_two) => Some(in_rows(1.0)),
                // A divisor is taken to be the length of a row, longer than a gang, unless it is known to be short.
                (_, _, 0.0) if constant().is_some_and(|constant| (0..15).contains(&constant)) => None,
                (SignedRemainder | UnsignedRemainder, 1.0, 0.0) => Some(in_rows(1.0)),
                (And, 1.0, 0.0) => Some(in_rows(constant().map_or(1, |mask| mask & 1) as f64)),
                (Xor | Or, 1.0, 0.0) | (Xor | Or, 0.0, 1.0) => Some(1.0),
                (SignedDivide | UnsignedDivide, 1.0, 0.0) => Some(in_rows(0.0)),
                _ => None,
            },
            _ => None,
        }
    }
}
