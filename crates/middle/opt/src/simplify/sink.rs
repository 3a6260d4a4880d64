//! Moves a store that ends both arms of an `if` to after it, so that one store of a chosen value is left.
//!
//! Where lanes disagree that is a blend and a whole store, in place of two masked ones.

use abreast_ir::{Effect, Instruction, Op, Value};

use super::control::Label;
use super::{Form, Simplifier};

/// The most operations that are compared to show two addresses equal.
const FUEL: u32 = 24;
/// The results of an `if` beyond which it gets no more, since each takes a register.
const RESULT_LIMIT: usize = 4;

/// A store that has been taken out of both arms. Its values are the last results of the `if`.
pub(super) struct Sunk {
    op: Op,
    /// The address operands, as the first arm computed them.
    address: Vec<Value>,
    /// The same in the second arm.
    twin: Vec<Value>,
    count: usize,
}

impl Simplifier<'_> {
    /// Takes the stores out of the arms, if both end with one to the same place, and has their breaks pass the values.
    pub(super) fn take_common_store(&mut self, label: &Label, arms: &mut [Vec<Instruction>; 2]) -> Option<Sunk> {
        let (&[.., first, first_end], &[.., second, second_end]) = (&arms[0][..], &arms[1][..]) else { return None };
        let op = self.out.op(first);
        let split = match op {
            _ if self.context.checked => return None,
            Op::Store(access) if !access.volatile && self.context.form != Form::Shader => 1,
            Op::Write(_, access) if !access.volatile => 2,
            _ => return None,
        };
        let is_full = self.out.operands(first_end).len() >= RESULT_LIMIT;
        if op != self.out.op(second) || label.jumps != [first_end, second_end] || is_full {
            return None;
        }
        let ((address, values), (twin, others)) =
            (self.out.operands(first).split_at(split), self.out.operands(second).split_at(split));
        let mut fuel = FUEL;
        if (values.len(), self.out.ty(values[0])) != (others.len(), self.out.ty(others[0]))
            || !address.iter().zip(twin).all(|(&a, &b)| self.are_twins(a, b, &mut fuel))
        {
            return None;
        }
        let sunk = Sunk { op, address: address.to_vec(), twin: twin.to_vec(), count: values.len() };
        self.span = self.out.instructions[first].span;
        for arm in arms {
            let store = arm.remove(arm.len() - 2);
            let end = arm[arm.len() - 1];
            let operands = [self.out.operands(end), &self.out.operands(store)[split..]].concat();
            self.out.set_operands(end, &operands);
        }
        Some(sunk)
    }

    /// Does the store after the `if`, with the results that were added for it.
    pub(super) fn finish_store(&mut self, sunk: Sunk, results: &mut Vec<Value>) {
        let mut operands: Vec<_> = sunk.address.iter().zip(sunk.twin).map(|(&a, b)| self.recompute(a, b)).collect();
        operands.extend(results.drain(results.len() - sunk.count..));
        self.write(sunk.op, &operands);
        self.is_unsettled = true;
    }

    /// Whether two arms compute the same from values that both can see.
    fn are_twins(&self, a: Value, b: Value, fuel: &mut u32) -> bool {
        match (self.out.as_result(a), self.out.as_result(b)) {
            _ if a == b => true,
            (Some((op, left)), Some((other, right))) if op == other && op.effect() == Effect::Pure && *fuel > 0 => {
                *fuel -= 1;
                !matches!(op, Op::Math(_) | Op::Shader(_))
                    && (self.out.ty(a), left.len()) == (self.out.ty(b), right.len())
                    && left.iter().zip(right).all(|(&a, &b)| self.are_twins(a, b, fuel))
            }
            _ => false,
        }
    }

    /// What two twins compute, computed here.
    fn recompute(&mut self, a: Value, b: Value) -> Value {
        let (Some((op, left)), Some((_, right)), false) = (self.out.as_result(a), self.out.as_result(b), a == b) else {
            return a;
        };
        let pairs: Vec<_> = left.iter().copied().zip(right.iter().copied()).collect();
        let operands: Vec<_> = pairs.into_iter().map(|(a, b)| self.recompute(a, b)).collect();
        self.pure(op, &operands, self.out.ty(a))
    }
}
