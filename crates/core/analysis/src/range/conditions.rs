//! What the conditions that guard some code say about the ranges there.

use abreast_ir::{Binary, Compare, Conversion, Op, Region, Unary, Value};

use super::solver::{DEPTH, Solver};
use super::{Fact, Range};

impl Solver<'_> {
    /// Replaces a value's fact until [`Self::rewind`].
    pub fn refine(&mut self, value: Value, mut fact: Fact) {
        if !self.environment.has_idle_lanes {
            fact.any_lane = fact.active;
        }
        self.undo.push((value, std::mem::replace(&mut self.facts[value], fact)));
    }

    /// Forgets all but the oldest `count` refinements.
    pub fn rewind(&mut self, count: usize) {
        for (value, before) in self.undo.drain(count..).rev() {
            self.facts[value] = before;
        }
    }

    /// A value's fact under the conditions that have been met since it was computed.
    pub fn here(&self, value: Value, depth: u32) -> Fact {
        let active = self.recomputed(value, depth);
        Fact { active, any_lane: if self.environment.has_idle_lanes { self.facts[value].any_lane } else { active } }
    }

    fn recomputed(&self, value: Value, depth: u32) -> Range {
        let known = self.facts[value].active;
        let is_final = depth == 0 || known.min == known.max || self.undo.is_empty();
        match self.function.as_result(value).filter(|_| !is_final) {
            Some((op @ (Op::Unary(_) | Op::Binary(_) | Op::Convert(_)), operands)) => {
                let (from, to) = (self.scalar(operands[0]), self.scalar(value));
                known.intersection(Range::of(op, from, to, |index| self.recomputed(operands[index], depth - 1)))
            }
            _ => known,
        }
    }

    /// Narrows what a condition compares, for as long as it is known to have this truth.
    pub fn assume(&mut self, condition: Value, truth: bool, depth: u32) {
        let Some((op, operands)) = self.function.as_result(condition).filter(|_| depth > 0) else { return };
        match (op, truth) {
            (Op::Unary(Unary::Not), _) => self.assume(operands[0], !truth, depth - 1),
            (Op::Binary(Binary::And), true) | (Op::Binary(Binary::Or), false) => {
                operands.iter().for_each(|&part| self.assume(part, truth, depth - 1));
            }
            // `&&` and `||` with a second half that is not pure: the arm that gives the other truth was not taken.
            (Op::If(then, otherwise), _) => {
                for (arm, taken) in [(then, true), (otherwise, false)] {
                    if self.constant_given(arm, condition) == Some((!truth).into()) {
                        self.assume(operands[0], !taken, depth - 1);
                    }
                }
            }
            (Op::Compare(compare @ (Compare::Equal | Compare::NotEqual)), _) => {
                self.assume_equality(operands[0], operands[1], (compare == Compare::Equal) == truth);
            }
            (Op::Compare(compare), _) if self.scalar(operands[0]).is_integer() => {
                let is_strict = matches!(compare, Compare::SignedLess | Compare::UnsignedLess);
                let is_signed = matches!(compare, Compare::SignedLess | Compare::SignedLessEqual);
                // The negation of `a < b` is `b <= a`.
                let (less, greater) = if truth { (operands[0], operands[1]) } else { (operands[1], operands[0]) };
                self.assume_order(less, greater, i128::from(is_strict == truth), is_signed);
            }
            _ => {}
        }
    }

    /// The constant that an arm gives for one of its construct's results, if it does nothing else.
    fn constant_given(&self, arm: Region, result: Value) -> Option<u64> {
        let function = self.function;
        let [only] = function.regions[arm].instructions[..] else { return None };
        let Op::Break(construct) = function.op(only) else { return None };
        let position = function.results(construct).iter().position(|&it| it == result)?;
        function.as_constant(function.operands(only)[position])
    }

    /// `less + gap <= greater`
    fn assume_order(&mut self, less: Value, greater: Value, gap: i128, is_signed: bool) {
        let (less_low, less_high) = self.facts[less].active.bounds();
        let (greater_low, greater_high) = self.facts[greater].active.bounds();
        if is_signed || greater_low >= 0 {
            let less_low = if is_signed { less_low } else { less_low.max(0) };
            self.narrow(less, less_low, less_high.min(greater_high - gap), DEPTH);
            self.narrow(greater, greater_low.max(less_low + gap), greater_high, DEPTH);
        }
    }

    fn assume_equality(&mut self, a: Value, b: Value, are_equal: bool) {
        for (value, other) in [(a, b), (b, a)] {
            let (low, high) = self.facts[value].active.bounds();
            let (other_low, other_high) = self.facts[other].active.bounds();
            if are_equal {
                self.narrow(value, other_low, other_high, DEPTH);
            } else if other_low == other_high {
                self.note_stop(value, other_low as i64);
                self.narrow(value, low + i128::from(low == other_low), high - i128::from(high == other_low), DEPTH);
            }
        }
    }

    fn note_stop(&mut self, value: Value, stop: i64) {
        let Some(guesses) = &mut self.guesses else { return };
        guesses.stops.insert(value, stop);
        if let Some((Op::Binary(Binary::Add), &[counter, step])) = self.function.as_result(value) {
            let ty = self.function.ty(counter).scalar();
            let before = stop.wrapping_sub(self.facts[step].active.min);
            guesses.stops.insert(counter, ty.signed(before as u64));
        }
    }

    /// Narrows a value, and those that it is a copy of but for its width or a sum that does not wrap.
    fn narrow(&mut self, value: Value, low: i128, high: i128, depth: u32) {
        let before = self.facts[value];
        let Some(active) = before.active.clamp(low, high).filter(|&active| active != before.active) else { return };
        self.refine(value, Fact { active, ..before });

        let Some((op, operands)) = self.function.as_result(value).filter(|_| depth > 0) else { return };
        let bounds = |index: usize| self.facts[operands[index]].active.bounds();
        let (added_low, added_high) = match op {
            Op::Convert(Conversion::SignExtend | Conversion::Truncate) => (0, 0),
            Op::Convert(Conversion::ZeroExtend) if bounds(0).0 >= 0 => (0, 0),
            Op::Binary(Binary::Add) => bounds(1),
            _ => return,
        };
        let (least, most) = Range::full(self.scalar(value)).bounds();
        if bounds(0).0 + added_low >= least && bounds(0).1 + added_high <= most {
            let (low, high) = active.bounds();
            self.narrow(operands[0], low - added_high, high - added_low, depth - 1);
        }
    }
}
