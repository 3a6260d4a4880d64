//! Finds the store to [sink](crate::sink) out of both arms of an `if`.

use abreast_ir::{Choice, Effect, Instruction, Op, Space, Type, Value};

use super::Simplifier;
use super::control::Label;
use crate::Form;
use crate::sink::{TrailingStore, pass_values};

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
        let options = self.context.options;
        if options.checked || options.form == Form::Shader {
            return None;
        }
        let first = TrailingStore::of(&self.out, label.instruction, &arms[0])?;
        let second = TrailingStore::of(&self.out, label.instruction, &arms[1])?;
        let is_full = self.out.operands(first.end).len() >= RESULT_LIMIT;
        if is_full || label.jumps != [first.end, second.end] || !first.is_like(&self.out, second) {
            return None;
        }
        let [address, twin] = [first, second].map(|store| store.address(&self.out).to_vec());
        if self.out.ty(address[0]) == Type::Pointer(Space::Generic) {
            return None;
        }
        let mut fuel = FUEL;
        if !address.iter().zip(&twin).all(|(&a, &b)| self.are_twins(a, b, &mut fuel)) {
            return None;
        }

        self.span = self.out.instructions[first.store].span;
        self.remarks.note(Choice::Sunk, self.span, "both arms end by storing to one place");
        for (arm, store) in arms.iter_mut().zip([first, second]) {
            arm.retain(|&instruction| instruction != store.store);
        }
        let count = pass_values(&mut self.out, &[first, second], &[]).len();
        Some(Sunk { op: self.out.op(first.store), address, twin, count })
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
