//! What is known about a value: how it is made, and which of its bits are zero.
//!
//! For a vector, a fact holds for every component.

use abreast_ir::{Binary, Compare, Conversion, Definition, Id, Op, Scalar, Ternary, Type, Unary, Value, evaluate};

use super::{Form, Simplifier};

/// How a value is made, in a shape that is easy to match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Node {
    Constant(u64),
    Unary(Unary, Value),
    /// The second operand is not a constant.
    Binary(Binary, Value, Value),
    /// The second operand is this constant.
    With(Binary, Value, u64),
    Ternary(Ternary, Value, Value, Value),
    Compare(Compare, Value, Value),
    Select(Value, Value, Value),
    Convert(Conversion, Value),
    Bitcast(Value),
    Other,
}

/// The bits above the highest one of a bound.
pub(super) fn above(bound: u64) -> u64 {
    !u64::MAX.checked_shr(bound.leading_zeros()).unwrap_or(0)
}

/// The lowest `count` bits.
fn below(count: u32) -> u64 {
    !u64::MAX.checked_shl(count).unwrap_or(0)
}

impl Simplifier<'_> {
    #[inline]
    pub(super) fn node(&self, value: Value) -> Node {
        let instruction = match self.out.definition(value) {
            Definition::Result(instruction) => instruction,
            Definition::Constant(bits) => return Node::Constant(bits),
            _ => return Node::Other,
        };
        match (self.out.op(instruction), self.out.operands(instruction)) {
            (Op::Binary(op), &[a, b]) => {
                self.out.as_constant(b).map_or(Node::Binary(op, a, b), |k| Node::With(op, a, k))
            }
            (Op::Unary(op), &[a]) => Node::Unary(op, a),
            (Op::Ternary(op), &[a, b, c]) => Node::Ternary(op, a, b, c),
            (Op::Compare(op), &[a, b]) => Node::Compare(op, a, b),
            (Op::Select, &[condition, a, b]) => Node::Select(condition, a, b),
            (Op::Convert(op), &[a]) => Node::Convert(op, a),
            (Op::Bitcast, &[a]) => Node::Bitcast(a),
            _ => Node::Other,
        }
    }

    #[inline]
    pub(super) fn scalar(&self, value: Value) -> Scalar {
        self.out.ty(value).scalar()
    }

    pub(super) fn is_undefined(&self, value: Value) -> bool {
        self.out.definition(value) == Definition::Undefined
    }

    /// The bits of a constant. An undefined value is taken to be zero.
    #[inline]
    pub(super) fn bits(&self, value: Value) -> Option<u64> {
        match self.out.definition(value) {
            Definition::Constant(bits) => Some(bits),
            Definition::Undefined => Some(0),
            _ => None,
        }
    }

    /// The bits of a value that are known to be zero.
    #[inline]
    pub(super) fn zeros(&self, value: Value) -> u64 {
        match self.out.as_constant(value) {
            Some(bits) => !bits & self.scalar(value).mask(),
            None => self.zeros.get(value.index()).copied().unwrap_or(0),
        }
    }

    /// The bits of a value that may be one, which is also its greatest value.
    #[inline]
    pub(super) fn ones(&self, value: Value) -> u64 {
        !self.zeros(value) & self.scalar(value).mask()
    }

    /// The greatest that a value can be, read as unsigned.
    pub(super) fn greatest(&self, value: Value) -> u64 {
        self.ones(value).min(self.bounds.get(value.index()).copied().unwrap_or(u64::MAX))
    }

    pub(super) fn set_bound(&mut self, value: Value, bound: Option<u64>) {
        if let Some(bound) = bound {
            if self.bounds.len() <= value.index() {
                self.bounds.resize(2 * self.out.value_count(), u64::MAX);
            }
            self.bounds[value.index()] = bound;
        }
    }

    /// The greatest result of a pure operation, where the launch's sizes may say more than its bits do.
    pub(super) fn find_bound(&self, op: Op, operands: &[Value], ty: Type) -> Option<u64> {
        use Binary::*;
        let launch = self.context.launch?;
        let greatest = |index: usize| self.greatest(operands[index]);
        let constant = || self.out.as_constant(operands[1]);
        let bound = match op {
            Op::WorkItem(question, dimension) => u64::from(launch.ids(question, dimension)?) - 1,
            Op::Convert(Conversion::ZeroExtend | Conversion::Truncate) => greatest(0),
            Op::Binary(Add) => greatest(0).checked_add(greatest(1))?,
            Op::Binary(Multiply) => greatest(0).checked_mul(greatest(1))?,
            Op::Binary(ShiftLeft) => greatest(0).checked_mul(1 << constant().filter(|&count| count < 32)?)?,
            Op::Binary(UnsignedShiftRight) => {
                evaluate::binary(UnsignedShiftRight, ty.scalar(), greatest(0), constant()?)
            }
            Op::Binary(UnsignedMin) => greatest(0).min(greatest(1)),
            _ => return None,
        };
        (bound < ty.scalar().mask()).then_some(bound)
    }

    pub(super) fn is_non_negative(&self, value: Value) -> bool {
        self.zeros(value) & self.scalar(value).sign_bit() != 0
    }

    pub(super) fn set_zeros(&mut self, value: Value, zeros: u64) {
        if zeros != 0 {
            if self.zeros.len() <= value.index() {
                self.zeros.resize(2 * self.out.value_count(), 0);
            }
            self.zeros[value.index()] = zeros;
        }
    }

    /// The bits that are known to be zero in the result of a pure operation.
    pub(super) fn find_zeros(&self, op: Op, operands: &[Value], ty: Type) -> u64 {
        let scalar = ty.scalar();
        if !scalar.is_integer() {
            return 0;
        }
        let ones = |index: usize| self.ones(operands[index]);
        scalar.mask()
            & match op {
                Op::Binary(op) => self.binary_zeros(op, scalar, operands[0], operands[1]),
                Op::Select => !(ones(1) | ones(2)),
                Op::Convert(op @ (Conversion::Truncate | Conversion::ZeroExtend | Conversion::SignExtend)) => {
                    !evaluate::convert(op, self.scalar(operands[0]), scalar, ones(0))
                }
                Op::Unary(op @ (Unary::ByteSwap | Unary::BitReverse)) => !evaluate::unary(op, scalar, ones(0)),
                Op::Unary(Unary::LeadingZeros | Unary::TrailingZeros | Unary::PopulationCount) => {
                    above(scalar.bits().into())
                }
                Op::Ternary(op @ (Ternary::FunnelLeft | Ternary::FunnelRight | Ternary::BytePermute)) => {
                    self.bits(operands[2]).map_or(0, |k| !evaluate::ternary(op, scalar, ones(0), ones(1), k))
                }
                Op::WorkItem(..) if self.context.form == Form::Flat && scalar == Scalar::I32 => scalar.sign_bit(),
                _ => 0,
            }
    }

    fn binary_zeros(&self, op: Binary, scalar: Scalar, a: Value, b: Value) -> u64 {
        use Binary::*;
        let (x, y, constant) = (self.ones(a), self.ones(b), self.out.as_constant(b));
        let bounded = |bound: Option<u64>| bound.filter(|&bound| bound <= scalar.mask()).map_or(0, above);
        match (op, constant) {
            (And, _) => !(x & y),
            (Or | Xor | SignedMin | SignedMax | UnsignedMax, _) => !(x | y),
            (Add, _) if x & y == 0 => !(x | y),
            (Add, _) => bounded(x.checked_add(y)) | below((x | y).trailing_zeros()),
            (Subtract, _) => below((x | y).trailing_zeros()),
            (Multiply, _) => bounded(x.checked_mul(y)) | below(x.trailing_zeros() + y.trailing_zeros()),
            (ShiftLeft | UnsignedShiftRight | SignedShiftRight | RotateLeft, Some(count)) => {
                !evaluate::binary(op, scalar, x, count)
            }
            (ShiftLeft, None) => below(x.trailing_zeros()),
            (UnsignedShiftRight | UnsignedRemainder, None) => above(x),
            (UnsignedMultiplyHigh, _) => above(evaluate::binary(op, scalar, x, y)),
            (UnsignedMin, _) => above(x.min(y)),
            (UnsignedDivide, Some(divisor @ 1..)) => above(x / divisor),
            (UnsignedRemainder, Some(divisor @ 1..)) => above(x.min(divisor - 1)),
            _ => 0,
        }
    }
}
