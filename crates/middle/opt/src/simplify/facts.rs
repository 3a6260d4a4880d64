//! What the tests of enclosing branches, and of guards that have been passed, say about values.

use abreast_ir::{Binary, Compare, Id, Op, Type, Unary, Value};

use super::Simplifier;
use crate::edit::NO_VALUE;

/// How many levels of logic in a condition are taken apart.
const DEPTH: u32 = 3;

impl Simplifier<'_> {
    /// The constant that a value is known to equal here, or the value itself.
    #[inline]
    pub(super) fn refine(&self, value: Value) -> Value {
        self.equals.get(value.index()).copied().filter(|&constant| constant != NO_VALUE).unwrap_or(value)
    }

    /// Notes what a condition is from here to the end of the region, and what follows from that.
    pub(super) fn assume(&mut self, condition: Value, truth: bool) {
        self.assume_within(condition, truth, DEPTH);
    }

    fn assume_within(&mut self, condition: Value, truth: bool, depth: u32) {
        self.assume_equal(condition, truth.into());
        if let Some(depth) = depth.checked_sub(1) {
            match (self.out.as_result(condition), truth) {
                (Some((Op::Unary(Unary::Not), &[a])), _) => self.assume_within(a, !truth, depth),
                (Some((Op::Binary(Binary::And), &[a, b])), true) | (Some((Op::Binary(Binary::Or), &[a, b])), false) => {
                    self.assume_within(a, truth, depth);
                    self.assume_within(b, truth, depth);
                }
                (Some((Op::Compare(Compare::Equal), &[a, b])), true)
                | (Some((Op::Compare(Compare::NotEqual), &[a, b])), false) => {
                    if let (Some(bits), Type::Scalar(_)) = (self.out.as_constant(b), self.out.ty(b)) {
                        self.assume_equal(a, bits);
                    }
                }
                _ => {}
            }
        }
    }

    pub(super) fn assume_equal(&mut self, value: Value, bits: u64) {
        if self.refine(value) == value && self.bits(value).is_none() {
            if self.equals.len() <= value.index() {
                self.equals.resize(self.out.value_count(), NO_VALUE);
            }
            self.equals[value.index()] = self.out.constant(self.out.ty(value), bits);
            self.assumed.push(value);
        }
    }

    /// Drops all but the oldest `count` facts.
    pub(super) fn forget(&mut self, count: usize) {
        for value in self.assumed.drain(count.min(self.assumed.len())..) {
            self.equals[value.index()] = NO_VALUE;
        }
    }
}
