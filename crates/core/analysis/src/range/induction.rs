//! The ranges of a counted loop's induction variables, from the most iterations that it can make.
//!
//! A lane that is off advances with the others, so these ranges hold in any lane.

use abreast_ir::{Instruction, Region, Scalar, Value};

use super::domain::below;
use super::solver::Solver;
use super::{Fact, Range};
use crate::loops::{Counted, Induction};

/// What is known of a counted loop before its body is walked.
pub(super) struct Progress {
    /// The `if` that tests its counter.
    pub test: Instruction,
    /// The induction variables that do not wrap, in the order of the parameters.
    pub inductions: Vec<Bounded>,
}

pub(super) struct Bounded {
    pub parameter: Value,
    pub before_test: Fact,
    after_test: Fact,
}

/// The values that a variable takes in up to `steps` steps.
fn advanced(ty: Scalar, initial: Range, step: Range, steps: i128) -> Range {
    let ((low, high), (least_step, greatest_step)) = (initial.bounds(), step.bounds());
    let low = low.saturating_add(least_step.min(0).saturating_mul(steps));
    let high = high.saturating_add(greatest_step.max(0).saturating_mul(steps));
    let alignment = below((initial.zeros() & step.zeros()).trailing_ones());
    Range::wrapping(ty, low, high, alignment)
}

impl Solver<'_> {
    pub fn progress(&self, body: Region) -> Option<Progress> {
        let (function, loops) = (self.function, self.loops);
        let data = loops.with_body(body)?;
        let counted = loops.counted(function, data)?;
        let ty = self.scalar(counted.bound);
        let is_fixed = loops.is_invariant(data, counted.bound);
        let bound = if is_fixed { self.facts[counted.bound].active } else { Range::full(ty) };
        let (passes, counter) = self.count(&counted, bound)?;

        let bounded = |Induction { parameter, initial, step, .. }: Induction| {
            let (ty, initial, step) = (self.scalar(parameter), self.facts[initial], self.facts[step]);
            let [mut before_test, after_test] = [passes, (passes - 1).max(0)].map(|steps| Fact {
                active: advanced(ty, initial.active, step.active, steps),
                any_lane: advanced(ty, initial.any_lane, step.any_lane, steps),
            });
            if parameter == counted.counter.parameter {
                before_test.active = before_test.active.intersection(counter);
            }
            let wraps = before_test.active.min == Range::full(ty).min;
            (!wraps).then_some(Bounded { parameter, before_test, after_test })
        };
        Some(Progress {
            test: counted.test.branch,
            inductions: loops.inductions(function, data).filter_map(bounded).collect(),
        })
    }

    /// How often the test can pass at most, and the counter's range before it; unless the counter may wrap.
    fn count(&self, counted: &Counted, bound: Range) -> Option<(i128, Range)> {
        let (initial, step) = (self.facts[counted.counter.initial].active, self.facts[counted.counter.step].active);
        let ((first_low, first_high), (step_low, step_high)) = (initial.bounds(), step.bounds());
        let gap = i128::from(!counted.is_inclusive);
        let (distance, least_step, low, high) = if counted.ascends {
            let last = i128::from(bound.max) - gap;
            (last - first_low, step_low, first_low, first_high.max(last + step_high))
        } else {
            let last = i128::from(bound.min) + gap;
            (first_high - last, -step_high, first_low.min(last + step_low), first_high)
        };

        let (least, most) = Range::full(self.scalar(counted.bound)).bounds();
        let compares_as_signed = counted.is_signed || (low >= 0 && bound.min >= 0);
        if least_step <= 0 || low < least || high > most || !compares_as_signed {
            return None;
        }
        let passes = if distance < 0 { 0 } else { distance / least_step + 1 };
        Some((passes, Range::between(low as i64, high as i64)))
    }

    /// Narrows the induction variables to the iterations that pass the test.
    pub fn pass_test(&mut self, progress: &Progress) {
        for &Bounded { parameter, after_test, .. } in &progress.inductions {
            let active = self.facts[parameter].active.intersection(after_test.active);
            self.refine(parameter, Fact { active, any_lane: after_test.any_lane });
        }
    }
}
