//! Recognises a loop that can be stretched, and how its accesses move from turn to turn.

use abreast_ir::Binary::{Add, And, Multiply, ShiftLeft, Subtract};
use abreast_ir::Conversion::{SignExtend, ZeroExtend};
use abreast_ir::{Builder, Compare, Effect, Function, Instruction, Op, Region, Scalar, Space, Unroll, Value};
use rustc_hash::FxHashSet;

use crate::edit::types_of;
use crate::memory::Place;

/// The most instructions in a loop that is stretched.
const BODY_LIMIT: usize = 120;
/// How many operations of an offset are looked through.
const DEPTH: u32 = 8;

/// How much a linear operation changes when its operands change by these steps.
pub fn linear_step(
    function: &Function,
    op: Op,
    operands: &[Value],
    step: impl Fn(Value) -> Option<i64>,
) -> Option<i64> {
    let constant = |value: Value| Some(function.ty(value).scalar().signed(function.as_constant(value)?));
    match (op, operands) {
        (Op::Binary(Add), &[a, b]) => step(a)?.checked_add(step(b)?),
        (Op::Binary(Subtract), &[a, b]) => step(a)?.checked_sub(step(b)?),
        (Op::Binary(Multiply), &[a, b]) => step(a)?.checked_mul(constant(b)?),
        (Op::Binary(ShiftLeft), &[a, b]) => step(a)?.checked_mul(1 << constant(b).filter(|it| (0..31).contains(it))?),
        _ => None,
    }
}

/// An innermost loop that counts up by one to a fixed bound, and that nothing else leaves.
pub struct Turns {
    pub construct: Instruction,
    pub body: Region,
    pub size: usize,
    pub only_reads: bool,
    /// The `if` that leaves it.
    pub test: Instruction,
    /// The position of the counter among its parameters.
    pub counter: usize,
    pub bound: Value,
    pub signed: bool,
    /// The values that it defines.
    pub inner: FxHashSet<Value>,
}

impl Turns {
    pub fn of(function: &Function, construct: Instruction) -> Option<Self> {
        let Op::Loop(body, _) = function.op(construct) else { return None };
        let region = &function.regions[body];
        let last = *region.instructions.last().filter(|&&last| function.op(last) == Op::Continue(construct))?;
        let test = *region.instructions.iter().find(|&&it| function.op(it).effect() != Effect::Pure)?;
        let Op::If(then, otherwise) = function.op(test) else { return None };
        let (&[leave], &[stay]) =
            (&function.regions[then].instructions[..], &function.regions[otherwise].instructions[..])
        else {
            return None;
        };
        let (Op::Compare(compare), &[bound, counter]) = function.as_result(function.operands(test)[0])? else {
            return None;
        };
        let signed = match compare {
            Compare::SignedLess | Compare::SignedLessEqual => true,
            Compare::UnsignedLess | Compare::UnsignedLessEqual => false,
            _ => return None,
        };
        let counter = region.parameters.iter().position(|&parameter| parameter == counter)?;
        if function.op(stay) != Op::Break(test) || function.op(leave) == Op::Break(test) {
            return None;
        }

        let (mut inner, mut constructs) = (FxHashSet::from_iter(region.parameters.iter().copied()), Vec::new());
        let (mut size, mut only_reads, mut is_plain) = (0, true, region.instructions.len() <= BODY_LIMIT);
        function.walk(body, &mut |instruction| {
            size += 1;
            is_plain &= size <= BODY_LIMIT
                && match function.op(instruction) {
                    _ if instruction == leave || instruction == last => true,
                    Op::Break(label) => constructs.contains(&label),
                    Op::If(..) | Op::Block(_) => {
                        constructs.push(instruction);
                        true
                    }
                    Op::Write(..) | Op::Call(_) => {
                        only_reads = false;
                        true
                    }
                    op => matches!(op.effect(), Effect::Pure | Effect::Reads),
                };
            if is_plain {
                inner.extend(function.results(instruction));
            }
        });
        let turns = Self { construct, body, size, only_reads, test, counter, bound, signed, inner };
        let counts = turns.parameter_step(function, region.parameters[counter]) == Some(1);
        let is_simple = function.results(test).is_empty() && function.ty(bound).scalar() >= Scalar::I32;
        (is_plain && counts && is_simple && !turns.inner.contains(&bound)).then_some(turns)
    }

    pub fn parameter_step(&self, function: &Function, parameter: Value) -> Option<i64> {
        let region = &function.regions[self.body];
        let position = region.parameters.iter().position(|&other| other == parameter)?;
        match function.as_result(function.operands(*region.instructions.last()?)[position])? {
            (Op::Binary(Add), &[same, step]) if same == parameter => {
                Some(function.ty(step).scalar().signed(function.as_constant(step)?))
            }
            _ => None,
        }
    }

    /// How much a term of an offset grows in each turn. As in `simplify::address`, an index that wraps as a signed number
    /// is out of range on both sides; an unsigned one may be read as signed if its term `is_alone`.
    pub fn step(&self, function: &Function, term: Value, is_alone: bool, depth: u32) -> Option<i64> {
        if !self.inner.contains(&term) {
            return Some(0);
        }
        let Some((op, operands)) = function.as_result(term) else { return self.parameter_step(function, term) };
        let depth = depth.checked_sub(1)?;
        let is_int = |value: Value| function.ty(value).scalar() == Scalar::I32;
        match (op, operands) {
            (Op::Convert(SignExtend), &[index]) if is_int(index) => self.step(function, index, false, depth),
            (Op::Convert(ZeroExtend), &[index]) if is_int(index) && (is_alone || self.is_unsigned(function, index)) => {
                self.step(function, index, false, depth)
            }
            _ => {
                let is_alone = is_alone && matches!(op, Op::Binary(Multiply | ShiftLeft));
                linear_step(function, op, operands, |operand| self.step(function, operand, is_alone, depth))
            }
        }
    }

    /// Whether a value is the counter, and cannot wrap as an unsigned number.
    pub fn is_unsigned(&self, function: &Function, value: Value) -> bool {
        !self.signed && value == function.regions[self.body].parameters[self.counter]
    }

    /// The length of an access that each turn makes just after the last turn's.
    pub fn walks(&self, function: &Function, access: Instruction) -> Option<i64> {
        let place = Place::of(function, access).filter(|place| place.space != Space::Private && place.size <= 8)?;
        let step = self.step(function, function.operands(access)[1], true, DEPTH)?;
        (step == place.size.into() && !self.inner.contains(&place.object)).then_some(step)
    }

    /// Appends a loop that does the turns in blocks of `count`, and makes the old one start where that ends.
    ///
    /// `start` prepares the first block's parameters. `block` appends one block: it gets the parameters and the number of
    /// turns done, and returns the next parameters. `finish` gets the last parameters and the number of turns done and left.
    pub fn in_blocks(
        &self,
        builder: &mut Builder,
        count: i64,
        start: impl FnOnce(&mut Builder, &mut [Value]),
        block: impl FnOnce(&mut Builder, Vec<Value>, Value) -> Vec<Value>,
        finish: impl FnOnce(&mut Builder, Vec<Value>, [Value; 2]) -> Vec<Value>,
    ) {
        let initial = builder.function.operands(self.construct).to_vec();
        let (types, first) = (types_of(builder.function, &initial), initial[self.counter]);
        builder.span = builder.function.instructions[self.construct].span;
        // Counting from zero to a difference keeps the loop uniform if each row has its own start but all one length.
        let all = builder.binary(Subtract, self.bound, first);
        let (end, left) = (builder.binary_with(And, all, -count), builder.binary_with(And, all, count - 1));
        let less = if self.signed { Compare::SignedLess } else { Compare::UnsignedLess };
        let mut runs = builder.compare(less, first, self.bound);
        if count > super::rows::TURNS {
            let zero = builder.constant(types[self.counter], 0);
            let has_block = builder.compare(Compare::NotEqual, end, zero);
            runs = builder.binary(And, runs, has_block);
        }
        let guard = builder.begin_if(runs, &types);
        let mut values = initial.clone();
        start(builder, &mut values);
        values[self.counter] = builder.constant(types[self.counter], 0);
        let (blocks, mut values) = builder.begin_loop(&values, &types, Unroll::Never);
        let done = values[self.counter];
        let is_done = builder.compare(Compare::UnsignedLessEqual, end, done);
        builder.break_if(is_done, blocks, &values);
        values[self.counter] = builder.binary(Add, first, done);
        let mut values = block(builder, values, done);
        values[self.counter] = builder.binary_with(Add, done, count);
        builder.continue_(blocks, &values);
        let mut values = builder.end();
        values[self.counter] = builder.binary(Add, first, end);
        let values = finish(builder, values, [end, left]);
        builder.break_(guard, &values);
        builder.begin_else();
        builder.break_(guard, &initial);
        let values = builder.end();
        builder.function.set_operands(self.construct, &values);
    }
}
