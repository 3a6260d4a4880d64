//! What is known about a value: how it is made, and its range.
//!
//! For a vector, a fact holds for every component.

use abreast_analysis::floats::FloatRange;
use abreast_analysis::range::Range;
use abreast_ir::{Binary, Compare, Conversion, Definition, Id, Op, Scalar, Ternary, Unary, Value};

use super::Simplifier;
use crate::Form;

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

    #[inline]
    pub(super) fn range(&self, value: Value) -> Range {
        match self.out.as_constant(value) {
            Some(bits) => Range::exactly(self.scalar(value), bits),
            None => {
                self.ranges.get(value.index()).copied().flatten().unwrap_or_else(|| Range::full(self.scalar(value)))
            }
        }
    }

    /// The bounds of a float, unless the target may round in its own way.
    pub(super) fn float_range(&self, value: Value) -> Option<FloatRange> {
        (self.context.options.form != Form::Shader).then(|| FloatRange::of(&self.out, value, &|it| self.range(it)))
    }

    pub(super) fn set_range(&mut self, value: Value, range: Option<Range>) {
        if range.is_some() {
            if self.ranges.len() <= value.index() {
                self.ranges.resize(2 * self.out.value_count(), None);
            }
            self.ranges[value.index()] = range;
        }
    }

    /// The range of a pure operation's result, if anything is known of it.
    pub(super) fn find_range(&self, op: Op, operands: &[Value], ty: Scalar) -> Option<Range> {
        let range = match op {
            _ if !ty.is_integer() => return None,
            Op::WorkItem(question, dimension) if self.context.options.form == Form::Flat && ty == Scalar::I32 => {
                let count = self.context.options.launch.and_then(|launch| launch.ids(question, dimension));
                Range::up_to(ty, count.map_or(i32::MAX.into(), |count| i64::from(count) - 1))
            }
            Op::Bitcast if self.scalar(operands[0]).is_float() && self.scalar(operands[0]).as_integer() == ty => {
                self.float_range(operands[0])?.bits(self.scalar(operands[0]))?
            }
            _ => Range::of(op, self.scalar(*operands.first()?), ty, |index| self.range(operands[index])),
        };
        (range != Range::full(ty)).then_some(range)
    }

    /// The bits of a value that are known to be zero.
    #[inline]
    pub(super) fn zeros(&self, value: Value) -> u64 {
        self.range(value).zeros()
    }

    /// The bits of a value that may be one.
    #[inline]
    pub(super) fn ones(&self, value: Value) -> u64 {
        self.range(value).ones(self.scalar(value))
    }

    /// The greatest that a value can be, read as unsigned.
    pub(super) fn greatest(&self, value: Value) -> u64 {
        self.range(value).unsigned(self.scalar(value)).1
    }

    pub(super) fn is_non_negative(&self, value: Value) -> bool {
        self.range(value).min >= 0
    }
}
