//! Values and pure operations: each is computed as a scalar if its shape allows, and widened only where needed.

use abreast_ir::{self as ir, Binary, Compare, Conversion, Definition, Op, Scalar, Unary};

use super::Gang;
use crate::code::{Type, Value};
use crate::emit::{INT, LONG, held_as};
use abreast_analysis::range::Range;
use abreast_analysis::uniformity::Shape;

/// Bounds within which the difference of two `I64`s cannot overflow.
const HALF_RANGE: i64 = 1 << 61;

/// A `float` holds every natural number below this.
const EXACT_IN_FLOAT: u64 = 1 << f32::MANTISSA_DIGITS;

impl Gang<'_> {
    pub(super) fn scalar(&self, value: ir::Value) -> Scalar {
        self.function.ty(value).scalar()
    }

    pub(super) fn shape(&self, value: ir::Value) -> Shape {
        self.instance.uniformity.shapes[value]
    }

    pub(super) fn range(&self, value: ir::Value) -> Range {
        self.facts.ranges[value]
    }

    /// The type in which the gang holds a value of this shape. A mask may also be held in another form.
    pub(super) fn held_type(scalar: Scalar, shape: Shape) -> Type {
        match (scalar, shape) {
            (Scalar::Bool, Shape::Varying) => Type::Mask(Scalar::I32),
            (_, Shape::Varying) => Type::Vector(held_as(scalar)),
            _ => Type::Uniform(held_as(scalar)),
        }
    }

    /// Records what the gang holds of a value. A uniform number may stand for a varying one.
    pub(super) fn define(&mut self, value: ir::Value, held: Value) {
        let widen = self.shape(value) == Shape::Varying && self.scalar(value) != Scalar::Bool;
        self.values[value] = Some(if widen { self.emit.splat(held) } else { held });
    }

    /// What the gang holds of a value.
    pub(super) fn held(&mut self, value: ir::Value) -> Value {
        self.values[value].unwrap_or_else(|| {
            let ty = Self::held_type(self.scalar(value), self.shape(value));
            self.emit.constant(ty, self.function.as_constant(value).unwrap_or(0))
        })
    }

    /// What the gang would hold of a value if it had this shape, which is its own or `Varying`.
    pub(super) fn held_as(&mut self, value: ir::Value, shape: Shape) -> Option<Value> {
        match shape {
            _ if self.function.definition(value) == Definition::Undefined => None,
            Shape::Varying => Some(self.whole(value)),
            _ => Some(self.held(value)),
        }
    }

    /// A value as a vector or mask.
    pub(super) fn whole(&mut self, value: ir::Value) -> Value {
        self.vector_of(value, held_as(self.scalar(value)))
    }

    /// A value as a scalar if it is uniform, else as a vector or mask.
    pub(super) fn natural(&mut self, value: ir::Value) -> Value {
        if self.shape(value) == Shape::Uniform { self.held(value) } else { self.whole(value) }
    }

    /// A value as a vector of its own type or, if it is an `I64`, of its low halves.
    pub(super) fn vector_of(&mut self, value: ir::Value, ty: Scalar) -> Value {
        let mut held = self.held(value);
        if ty != held_as(self.scalar(value)) {
            held = self.emit.resize(held, false, ty);
        }
        let steps = match self.shape(value) {
            Shape::Varying => return held,
            Shape::Uniform if self.scalar(value) == Scalar::Bool => return self.emit.mask_of_truth(held),
            Shape::Uniform => return self.emit.splat(held),
            Shape::Affine(stride) => self.emit.lanes(ty, |lane| stride.wrapping_mul(lane)),
            Shape::Indexed { index, signed, scale } => {
                let index = self.index(index, signed);
                let index = self.emit.resize(index, signed, ty);
                self.emit.binary_with(Binary::Multiply, index, scale)
            }
        };
        let first = self.emit.splat(held);
        self.emit.binary(Binary::Add, steps, first)
    }

    /// The index of an `Indexed` shape, as a vector of at least 32 bits.
    pub(super) fn index(&mut self, index: ir::Value, signed: bool) -> Value {
        let vector = self.whole(index);
        self.extended(vector, self.scalar(index), signed)
    }

    pub(super) fn operation(&mut self, op: Op, operands: &[ir::Value], result: ir::Value) -> Value {
        let (from, to, shape) = (self.scalar(operands[0]), self.scalar(result), self.shape(result));
        let varying = shape == Shape::Varying;
        if varying && let Some(value) = self.shortcut(op, operands, to) {
            return value;
        }
        if matches!((op, shape), (Op::Convert(_), Shape::Indexed { .. })) {
            return self.emit.long(0);
        }
        let mut held = [self.mask; 3];
        for (held, &operand) in held.iter_mut().zip(operands) {
            *held = match self.shape(operand) {
                _ if varying => self.whole(operand),
                // A product on its way to a quotient that all lanes share.
                Shape::Varying if shape == Shape::Uniform && matches!(op, Op::Binary(Binary::UnsignedShiftRight)) => {
                    let (product, first) = (self.held(operand), self.emit.long(0));
                    self.emit.extract(product, first)
                }
                // It is the result's index.
                Shape::Varying => self.emit.long(0),
                _ => self.held(operand),
            };
        }
        let op = if varying { self.as_signed(op, operands) } else { op };
        let [a, b, c] = held;
        match op {
            Op::Select if to == Scalar::Bool && varying => self.emit.mask_select(a, b, c),
            Op::Select => self.emit.select(a, b, c),
            Op::Unary(Unary::Not) if from == Scalar::Bool && varying => self.emit.mask_not(a),
            Op::Unary(Unary::Not) if from == Scalar::Bool => self.emit.binary_with(Binary::Xor, a, 1),
            Op::Binary(op) if from == Scalar::Bool && varying => self.emit.mask_logic(op, a, b),
            Op::Binary(op) if from == Scalar::Bool => self.emit.binary(op, a, b),
            Op::Convert(conversion) if from == Scalar::Bool => {
                let ty = Self::held_type(to, shape);
                let one = if conversion == Conversion::SignExtend { to.mask() } else { 1 };
                let (one, zero) = (self.emit.constant(ty, one), self.emit.constant(ty, 0));
                self.emit.select(a, one, zero)
            }
            _ if from.bits() < 32 || (to.bits() < 32 && to != Scalar::Bool) => self.narrow(op, from, to, held),
            _ => self.ordinary(op, to, held),
        }
    }

    /// An operation on 32- or 64-bit numbers.
    pub(super) fn ordinary(&mut self, op: Op, to: Scalar, [a, b, c]: [Value; 3]) -> Value {
        match op {
            Op::Unary(op) => self.emit.unary(op, a),
            Op::Binary(op) => self.emit.binary(op, a, b),
            Op::Ternary(op) => self.emit.ternary(op, a, b, c),
            Op::Compare(op) => self.emit.compare(op, a, b),
            Op::Convert(op) => self.emit.convert(op, a, to),
            Op::Bitcast => self.emit.bitcast(a, to),
            _ => unreachable!("{op:?} is not in the flat form"),
        }
    }

    /// The signed form of an operation, which is cheaper on vectors, if no operand is negative.
    fn as_signed(&self, op: Op, operands: &[ir::Value]) -> Op {
        match op {
            _ if operands.iter().any(|&operand| self.range(operand).min < 0) => op,
            Op::Compare(Compare::UnsignedLess) => Op::Compare(Compare::SignedLess),
            Op::Compare(Compare::UnsignedLessEqual) => Op::Compare(Compare::SignedLessEqual),
            Op::Convert(Conversion::UnsignedToFloat) => Op::Convert(Conversion::SignedToFloat),
            _ => op,
        }
    }

    /// A varying result by a cheaper way than the operation on whole vectors.
    fn shortcut(&mut self, op: Op, operands: &[ir::Value], to: Scalar) -> Option<Value> {
        if let Op::Compare(op) = op
            && let Some(bits) = self.compare_lanes(op, operands[0], operands[1])
        {
            return Some(bits);
        }
        if let Some(clamped) = self.clamped_conversion(op, operands) {
            return Some(clamped);
        }
        if self.scalar(operands[0]) != Scalar::I64 {
            return None;
        }
        let within = |min: i64| operands.iter().all(|&operand| self.range(operand).within(min, i32::MAX.into()));
        let is_long_vector = |&operand: &ir::Value| self.shape(operand) == Shape::Varying;
        let op = match self.as_signed(op, operands) {
            Op::Convert(Conversion::Truncate) => op,
            op @ Op::Convert(Conversion::SignedToFloat) if within(i32::MIN.into()) => op,
            op @ Op::Compare(_) if within(i32::MIN.into()) && !operands.iter().any(is_long_vector) => op,
            Op::Binary(Binary::SignedDivide | Binary::UnsignedDivide) if within(0) => Op::Binary(Binary::SignedDivide),
            Op::Binary(Binary::SignedRemainder | Binary::UnsignedRemainder) if within(0) => {
                Op::Binary(Binary::SignedRemainder)
            }
            _ => return None,
        };
        let [a, b] = [operands[0], operands[operands.len() - 1]].map(|value| self.vector_of(value, Scalar::I32));
        Some(match op {
            Op::Convert(Conversion::Truncate) => self.emit.binary_with(Binary::And, a, to.mask() as i64),
            Op::Binary(op) => {
                let result = self.emit.binary(op, a, b);
                self.emit.resize(result, true, to)
            }
            _ => self.ordinary(op, to, [a, b, b]),
        })
    }

    /// A float that is converted and then clamped from zero up, as a pixel is. Clamping it first leaves no special case.
    fn clamped_conversion(&mut self, op: Op, operands: &[ir::Value]) -> Option<Value> {
        let function = self.function;
        let (Op::Binary(Binary::SignedMin | Binary::UnsignedMin), &[natural, greatest]) = (op, operands) else {
            return None;
        };
        let greatest = function.as_constant(greatest).filter(|&greatest| greatest < EXACT_IN_FLOAT)?;
        let float = match function.as_result(natural)? {
            (Op::Binary(Binary::SignedMax), &[integer, least]) if function.as_constant(least) == Some(0) => {
                function.as_result(integer).filter(|made| made.0 == Op::Convert(Conversion::FloatToSigned))?.1[0]
            }
            (Op::Convert(Conversion::FloatToUnsigned), &[float]) if op == Op::Binary(Binary::UnsignedMin) => float,
            _ => return None,
        };
        if (self.scalar(float), self.scalar(natural)) != (Scalar::F32, Scalar::I32)
            || self.emit.costs.saturating_conversions
        {
            return None;
        }
        let float = self.whole(float);
        Some(self.emit.clamped_to_integer(float, greatest as f64))
    }

    /// Whether [`Self::compare_lanes`] applies.
    pub(super) fn compares_lanes(&self, op: Compare, a: ir::Value, b: ir::Value) -> bool {
        let rising = match (self.shape(a), self.shape(b)) {
            (Shape::Affine(1), Shape::Uniform) => a,
            (Shape::Uniform, Shape::Affine(1)) => b,
            _ => return false,
        };
        let (range, signed) = (self.range(rising), matches!(op, Compare::SignedLess | Compare::SignedLessEqual));
        matches!(op, Compare::Equal | Compare::NotEqual)
            || range.never_wraps(1, signed) && range.within(-1 << 40, 1 << 40)
    }

    /// Compares a value that counts the lanes with a uniform one, in scalar code. Gives a bit for each lane.
    fn compare_lanes(&mut self, op: Compare, a: ir::Value, b: ir::Value) -> Option<Value> {
        if !self.compares_lanes(op, a, b) {
            return None;
        }
        let swapped = self.shape(a) == Shape::Uniform;
        let [first, bound] = if swapped { [b, a] } else { [a, b] }.map(|value| self.held(value));
        let emit = &mut self.emit;
        let (bits, negate) = if matches!(op, Compare::Equal | Compare::NotEqual) {
            let lane = emit.binary(Binary::Subtract, bound, first);
            let (lane, one, none) = (emit.resize(lane, false, Scalar::I64), emit.long(1), emit.long(0));
            let inside = emit.compare_with(Compare::UnsignedLess, lane, emit.width.into());
            let bit = emit.binary(Binary::ShiftLeft, one, lane);
            (emit.select(inside, bit, none), op == Compare::NotEqual)
        } else {
            let signed = matches!(op, Compare::SignedLess | Compare::SignedLessEqual);
            let bound = match (emit.ty(bound), signed) {
                (INT, _) => emit.resize(bound, signed, Scalar::I64),
                (_, false) => emit.binary_with(Binary::UnsignedMin, bound, HALF_RANGE),
                (_, true) => {
                    let bound = emit.binary_with(Binary::SignedMin, bound, HALF_RANGE);
                    emit.binary_with(Binary::SignedMax, bound, -HALF_RANGE)
                }
            };
            let inclusive = matches!(op, Compare::SignedLessEqual | Compare::UnsignedLessEqual) != swapped;
            let (end, first) =
                (emit.binary_with(Binary::Add, bound, inclusive.into()), emit.resize(first, signed, Scalar::I64));
            let count = emit.binary(Binary::Subtract, end, first);
            (emit.lanes_before(count), swapped)
        };
        debug_assert_eq!(emit.ty(bits), LONG);
        Some(if negate { emit.mask_not(bits) } else { bits })
    }
}
