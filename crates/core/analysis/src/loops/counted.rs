//! Recognises a loop that tests an induction variable against a bound in every iteration.

use abreast_ir::{Compare, Definition, Effect, Function, Op, Unary, Value};

use super::{ExitTest, Induction, Loop, Loops, exit_tests};

/// How many operations of a bound are looked through: enough for `(long)n * 2 + 1`.
const BOUND_DEPTH: u32 = 4;

/// A loop that goes on only while its counter has not reached a bound. It may have other exits too.
#[derive(Clone, Copy, Debug)]
pub struct Counted {
    /// The test. The arm that leaves does nothing else.
    pub test: ExitTest,
    /// What is tested.
    pub counter: Induction,
    /// What it is tested against, which need not be invariant.
    pub bound: Value,
    /// Whether the loop goes on while the counter is below the bound, rather than above it.
    pub ascends: bool,
    /// Whether it also goes on while they are equal.
    pub is_inclusive: bool,
    /// Whether they compare as signed.
    pub is_signed: bool,
}

impl Loops {
    /// A loop's first such test.
    pub fn counted(&self, function: &Function, of: &Loop) -> Option<Counted> {
        of.latch?;
        exit_tests(function, of.body).find_map(|test| self.counted_by(function, of, test))
    }

    /// Whether a loop is proved to start only so many iterations: its counter reaches a fixed bound before it wraps.
    pub fn ends(&self, function: &Function, of: &Loop) -> bool {
        let has_fixed_bound = |counted: &Counted| self.is_fixed(function, of, counted.bound, BOUND_DEPTH);
        let Some(counted) = self.counted(function, of).filter(has_fixed_bound) else { return false };
        let Some(step) = counted.counter.constant_step(function) else { return false };
        let advance = if counted.ascends { i128::from(step) } else { -i128::from(step) };
        // How far past the bound the counter may be when the test fails, and how far past it the type goes.
        let overshoot = advance - i128::from(!counted.is_inclusive);
        let scalar = function.ty(counted.bound).scalar();
        let room = function.as_constant(counted.bound).map_or(0, |bits| {
            // With its sign flipped, a signed number counts from the type's lowest value as an unsigned one does.
            let from_lowest = bits ^ u64::from(counted.is_signed) << (scalar.bits() - 1);
            if counted.ascends { scalar.mask() - from_lowest } else { from_lowest }
        });
        advance > 0 && overshoot <= room.into()
    }

    /// Whether a value is the same in every iteration, although it may not have been moved out of the loop yet.
    fn is_fixed(&self, function: &Function, within: &Loop, value: Value, depth: u32) -> bool {
        let is_made_of_fixed = |(op, operands): (Op, &[Value])| {
            op.effect() == Effect::Pure && operands.iter().all(|&it| self.is_fixed(function, within, it, depth - 1))
        };
        self.is_invariant(within, value) || (depth > 0 && function.as_result(value).is_some_and(is_made_of_fixed))
    }

    fn counted_by(&self, function: &Function, of: &Loop, test: ExitTest) -> Option<Counted> {
        if function.regions[test.leaving].instructions.len() != 1 {
            return None;
        }
        let (comparison, stays_if) = match function.as_result(test.condition)? {
            (Op::Unary(Unary::Not), &[inner]) => (function.as_result(inner)?, test.leaves_if),
            comparison => (comparison, !test.leaves_if),
        };
        let (Op::Compare(compare), &[a, b]) = comparison else { return None };
        let (allows_equal, is_signed) = match compare {
            Compare::SignedLess => (false, true),
            Compare::SignedLessEqual => (true, true),
            Compare::UnsignedLess => (false, false),
            Compare::UnsignedLessEqual => (true, false),
            _ => return None,
        };
        // The negation of `a < b` is `b <= a`.
        let (less, greater, is_inclusive) = if stays_if { (a, b, allows_equal) } else { (b, a, !allows_equal) };

        let own_induction = |value: Value| {
            let is_own = function.definition(value) == Definition::Parameter(of.body);
            is_own.then(|| self.induction(function, value)).flatten()
        };
        let (counter, bound, ascends) = match own_induction(less) {
            Some(counter) => (counter, greater, true),
            None => (own_induction(greater)?, less, false),
        };
        Some(Counted { test, counter, bound, ascends, is_inclusive, is_signed })
    }
}
