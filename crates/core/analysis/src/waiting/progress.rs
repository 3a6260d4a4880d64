//! Proves that a loop which polls ends whatever other work-items do, or else that one of them gets on.
//!
//! - A *retry* goes round only after it lost a race: its compare-and-swap found another value than the one that it had
//!   just seen there.
//! - A *draw* goes round only while a counter that it raises in each iteration is below a bound.

use abreast_ir::{
    Atomic, Binary, Compare, Conversion, Definition, Effect, Function, Instruction, Op, Region, Unary, Value,
};

use crate::calls::CallGraph;
use crate::loops::{Loop, Loops};

/// How many operations of a condition or an address are looked through.
const DEPTH: u32 = 6;

/// Whether every way round a loop is a retry, or every way a draw.
pub(super) fn is_certain(function: &Function, loops: &Loops, calls: &CallGraph, data: &Loop) -> bool {
    let mut proof = Proof { function, loops, data, known: Vec::new(), continues: Vec::new() };
    proof.region(data.body);
    let holds_on_every_way = |holds: &dyn Fn(Comparison) -> bool| {
        proof.continues.iter().all(|(_, known)| known.iter().any(|&comparison| holds(comparison)))
    };
    holds_on_every_way(&|comparison| proof.is_lost_race(comparison))
        || (proof.only_raises(calls) && holds_on_every_way(&|comparison| proof.is_early_draw(comparison)))
}

/// A comparison of two values, and its outcome.
#[derive(Clone, Copy)]
struct Comparison {
    op: Compare,
    operands: [Value; 2],
    truth: bool,
}

struct Proof<'a> {
    function: &'a Function,
    loops: &'a Loops,
    data: &'a Loop,
    /// What the tests that lead here say.
    known: Vec<Comparison>,
    /// The loop's `Continue`s, each with what is known there.
    continues: Vec<(Instruction, Vec<Comparison>)>,
}

impl Proof<'_> {
    fn region(&mut self, region: Region) {
        let (function, mark) = (self.function, self.known.len());
        for &instruction in &function.regions[region].instructions {
            match function.op(instruction) {
                Op::If(then, otherwise) => self.branch(instruction, [(then, true), (otherwise, false)]),
                op if op == Op::Continue(self.data.construct) => self.continues.push((instruction, self.known.clone())),
                _ => function.children(instruction).for_each(|child| self.region(child)),
            }
        }
        self.known.truncate(mark);
    }

    fn branch(&mut self, branch: Instruction, arms: [(Region, bool); 2]) {
        let function = self.function;
        let (condition, mark) = (function.operands(branch)[0], self.known.len());
        let goes_on = arms.map(|(arm, truth)| {
            self.assume(condition, truth, DEPTH);
            self.region(arm);
            self.known.truncate(mark);

            let mut breaks = false;
            function.walk(arm, &mut |inner| breaks |= function.op(inner) == Op::Break(branch));
            breaks
        });
        if goes_on[0] != goes_on[1] {
            self.assume(condition, goes_on[0], DEPTH);
        }
    }

    fn assume(&mut self, condition: Value, truth: bool, depth: u32) {
        match (self.function.as_result(condition).filter(|_| depth > 0), truth) {
            (Some((Op::Unary(Unary::Not), &[inner])), _) => self.assume(inner, !truth, depth - 1),
            (Some((Op::Binary(Binary::And), parts)), true) | (Some((Op::Binary(Binary::Or), parts)), false) => {
                parts.iter().for_each(|&part| self.assume(part, truth, depth - 1));
            }
            (Some((Op::Compare(op), &[a, b])), _) => self.known.push(Comparison { op, operands: [a, b], truth }),
            _ => {}
        }
    }

    /// A value without the casts that keep its bits.
    fn bits(&self, value: Value) -> Value {
        match self.function.as_result(value) {
            Some((Op::Bitcast, &[inner])) => inner,
            _ => value,
        }
    }

    /// Whether a comparison says that a compare-and-swap failed, though it expected what had just been seen there.
    fn is_lost_race(&self, Comparison { op, operands: [a, b], truth }: Comparison) -> bool {
        let differ = match op {
            Compare::Equal | Compare::FloatEqual => !truth,
            Compare::NotEqual | Compare::FloatNotEqual => truth,
            _ => false,
        };
        let failed = |found: Value, expected: Value| match self.function.as_result(self.bits(found)) {
            Some((Op::Atomic(Atomic::CompareExchange, _), operands)) => {
                self.bits(operands[2]) == self.bits(expected) && self.is_fresh(expected, &operands[..2])
            }
            _ => false,
        };
        differ && (failed(a, b) || failed(b, a))
    }

    /// Whether a value was seen at an address in this iteration, or in the one before.
    fn is_fresh(&self, value: Value, address: &[Value]) -> bool {
        let (function, value) = (self.function, self.bits(value));
        let parameters = &function.regions[self.data.body].parameters;
        match parameters.iter().position(|&parameter| parameter == value) {
            Some(position) => {
                let stays = address.iter().all(|&part| self.is_invariant(part, DEPTH));
                let mut passed = self.continues.iter().map(|&(jump, _)| function.operands(jump)[position]);
                stays && passed.all(|passed| self.is_seen_at(passed, address))
            }
            None => self.is_seen_at(value, address),
        }
    }

    /// Whether a value is what the loop found at an address.
    fn is_seen_at(&self, value: Value, address: &[Value]) -> bool {
        let (function, value) = (self.function, self.bits(value));
        let Definition::Result(access) = function.definition(value) else { return false };
        let only_looks = match function.op(access) {
            Op::Read(..) => function.result(access) == value,
            Op::Atomic(Atomic::CompareExchange, _) => true,
            Op::Atomic(Atomic::Add | Atomic::Or, _) => function.as_constant(function.operands(access)[2]) == Some(0),
            _ => false,
        };
        only_looks && !self.loops.is_invariant(self.data, value) && function.operands(access)[..2] == *address
    }

    /// Whether a value is the same in every iteration, even if it is computed in each.
    fn is_invariant(&self, value: Value, depth: u32) -> bool {
        self.loops.is_invariant(self.data, value)
            || self.function.as_result(value).is_some_and(|(op, operands)| {
                let is_pure = op.effect() == Effect::Pure;
                is_pure && depth > 0 && operands.iter().all(|&operand| self.is_invariant(operand, depth - 1))
            })
    }

    /// Whether a comparison says that a number which this iteration or the last drew is below a fixed bound.
    fn is_early_draw(&self, Comparison { op, operands: [a, b], truth }: Comparison) -> bool {
        use Compare::{SignedLess, SignedLessEqual, UnsignedLess, UnsignedLessEqual};
        let (less, greater) = if truth { (a, b) } else { (b, a) };
        let is_order = matches!(op, SignedLess | SignedLessEqual | UnsignedLess | UnsignedLessEqual);

        let function = self.function;
        let less = match function.as_result(less) {
            Some((Op::Convert(Conversion::SignExtend | Conversion::ZeroExtend), &[narrow])) => narrow,
            _ => less,
        };
        let is_drawn = match function.regions[self.data.body].parameters.iter().position(|&it| it == less) {
            Some(position) => self.continues.iter().all(|&(jump, _)| self.is_draw(function.operands(jump)[position])),
            None => self.is_draw(less),
        };
        is_order && is_drawn && self.is_invariant(greater, DEPTH)
    }

    fn is_draw(&self, value: Value) -> bool {
        let Definition::Result(atomic) = self.function.definition(value) else { return false };
        self.raises(atomic) && !self.loops.is_invariant(self.data, value)
    }

    /// Whether an instruction adds a positive constant atomically.
    fn raises(&self, instruction: Instruction) -> bool {
        let function = self.function;
        let Op::Atomic(Atomic::Add, _) = function.op(instruction) else { return false };
        let step = function.operands(instruction)[2];
        function.as_constant(step).is_some_and(|bits| function.ty(step).scalar().signed(bits) > 0)
    }

    /// Whether nothing in the loop could take a draw back.
    fn only_raises(&self, calls: &CallGraph) -> bool {
        let mut only_raises = true;
        self.function.walk(self.data.body, &mut |instruction| {
            only_raises &= match self.function.op(instruction) {
                Op::Atomic(..) => self.raises(instruction),
                Op::Write(_, access) => !access.volatile,
                Op::Call(callee) => !calls[callee].polls,
                _ => true,
            };
        });
        only_raises
    }
}
