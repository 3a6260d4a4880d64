//! Unrolls short counted loops that read buffers, so that many reads are in flight at once.
//!
//! The copies run first, for as long as all of them would pass the loop's test. The loop itself then makes the turns
//! that are left; `ptxas` unrolls that one four times at most. It moves no read past a branch, and even a division
//! has one, so the reads that need nothing from an earlier turn are made for all the copies first.

use abreast_ir::{Binary, Compare, Definition, Effect, Function, Instruction, Op, Scalar, Space, Unroll, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::address::Residue;
use crate::function::Emitter;
use crate::writer::{Operand, emit, value, word};

/// The instructions that the copies may have together, and the numbers of copies that are worth making.
const BUDGET: usize = 320;
const COPIES: [usize; 3] = [4, 8, 16];

/// A loop that starts with its only test, of a counter against an invariant, and has no other way out or round.
struct Counted<'a> {
    /// The comparison and the body, without the `if` that leaves; and what the `Continue` passes.
    instructions: Vec<Instruction>,
    next: &'a [Value],
    parameters: &'a [Value],
    counter: Value,
    step: u32,
    bound: Value,
    /// Leaves the loop when true of the bound and the counter.
    compare: Compare,
    copies: u32,
}

impl<'a> Counted<'a> {
    fn of(function: &'a Function, construct: Instruction) -> Option<Self> {
        let Op::Loop(region, Unroll::Default | Unroll::Fully | Unroll::Times(2..)) = function.op(construct) else {
            return None;
        };
        let (instructions, parameters) =
            (&function.regions[region].instructions[..], &function.regions[region].parameters[..]);
        let &[test, exit, ref body @ .., last] = instructions else { return None };
        let (Op::Compare(compare), &[bound, counter]) = (function.op(test), function.operands(test)) else {
            return None;
        };
        let Op::If(then, otherwise) = function.op(exit) else { return None };
        let only = |arm, op| matches!(function.regions[arm].instructions[..], [only] if function.op(only) == op);
        let leaves = function.operands(exit) == function.results(test)
            && function.results(exit).is_empty()
            && only(then, Op::Break(construct))
            && only(otherwise, Op::Break(exit));
        let shaped = leaves && function.op(last) == Op::Continue(construct);

        let index = parameters.iter().position(|&parameter| parameter == counter).filter(|_| shaped)?;
        let (Op::Binary(Binary::Add), &[from, step]) = function.as_result(function.operands(last)[index])? else {
            return None;
        };
        let step = function.as_constant(step).filter(|step| from == counter && (1..1 << 16).contains(step))? as u32;
        let fits = function.ty(counter).scalar() == Scalar::I32
            && function.definition(bound) != Definition::Parameter(region)
            && !matches!(compare, Compare::Equal | Compare::NotEqual);
        let reads = body.iter().any(|&each| matches!(function.op(each), Op::Read(Space::Global | Space::Constant, _)));
        let all = contents(function, body).filter(|_| fits && reads)?;
        let worthwhile = &COPIES[usize::from(all.len() == body.len())..];
        let copies = *worthwhile.iter().rfind(|&copies| copies * all.len() <= BUDGET)? as u32;
        let (instructions, next) = ([&[test], body].concat(), function.operands(last));
        Some(Self { instructions, next, parameters, counter, step, bound, compare, copies })
    }
}

/// These instructions and all that they hold, if they are few, simple, and jump only among themselves.
fn contents(function: &Function, instructions: &[Instruction]) -> Option<Vec<Instruction>> {
    let (mut all, mut done) = (instructions.to_vec(), 0);
    while let Some(&instruction) = all.get(done) {
        let is_simple = match function.op(instruction) {
            Op::Break(label) => all.contains(&label),
            Op::Loop(..) | Op::Call(_) | Op::Barrier(_) | Op::Wave(_) => false,
            op => !op.is_terminator(),
        };
        if !is_simple || all.len() > BUDGET {
            return None;
        }
        all.extend(function.children(instruction).flat_map(|region| &function.regions[region].instructions));
        done += 1;
    }
    Some(all)
}

fn is_access(op: Op) -> bool {
    matches!(op, Op::Read(..) | Op::Write(..) | Op::Atomic(..))
}

impl Emitter<'_, '_> {
    /// Makes most turns of a loop ahead of it, if it is such a loop. Its parameters are in these registers.
    #[inline(never)]
    pub fn unroll(&mut self, construct: Instruction, registers: &[Operand]) {
        let Some(counted) = Counted::of(self.function, construct) else { return };
        let Counted { ref instructions, next, parameters, counter, step, bound, compare, copies } = counted;
        let signed = matches!(compare, Compare::SignedLess | Compare::SignedLessEqual);
        let (letter, least) = if signed { ('s', i32::MIN as u32) } else { ('u', 0) };
        // The counter stays below the limit. A bound so low that this would wrap gives the least number, and no turn.
        let reach = step * (copies - 1) - u32::from(matches!(compare, Compare::SignedLess | Compare::UnsignedLess));
        let raised = value!(self.out, Word, "max.{letter}32", self.operand(bound), word(least + reach));
        let limit = value!(self.out, Word, "sub.u32", raised, word(reach));

        let (head, end, first, accesses) =
            (self.out.label(), self.out.label(), self.values[counter], self.unit.accesses);
        self.out.place(head);
        emit!(self.out, ".pragma \"nounroll\"");
        let finished = value!(self.out, Predicate, "setp.ge.{letter}32", first, limit);
        emit!(self.out, "@{finished} bra {end}");
        for (copy, mut read) in (0..copies).zip(self.read_ahead(&counted)) {
            self.residues.insert(counter, Residue { variable: Some(first), constant: (copy * step) as i32 });
            for &instruction in instructions {
                let Some(scalars) = read.remove(&instruction) else {
                    self.instructions(&[instruction]);
                    continue;
                };
                self.function.results(instruction).iter().zip(scalars).for_each(|(&to, from)| self.values[to] = from);
                self.unit.accesses += 1;
            }
            self.unit.accesses = accesses;
            if copy + 1 < copies {
                let passed: Vec<Operand> = next.iter().map(|&value| self.operand(value)).collect();
                parameters.iter().zip(passed).for_each(|(&parameter, operand)| self.values[parameter] = operand);
            }
        }
        self.pass(registers, next);
        emit!(self.out, "bra {head}");
        self.out.place(end);
        self.residues.remove(&counter);
        parameters.iter().zip(registers).for_each(|(&parameter, &register)| self.values[parameter] = register);
    }

    /// The reads that depend on no other parameter than the counter and on no write, with all that they need.
    fn independent_reads(&self, counted: &Counted) -> FxHashSet<Instruction> {
        let function = self.function;
        let mut late: FxHashSet<Value> =
            counted.parameters.iter().copied().filter(|&it| it != counted.counter).collect();
        let mut early = Vec::new();
        for &instruction in &counted.instructions {
            let (op, operands) = (function.op(instruction), function.operands(instruction));
            let may_move = match op {
                Op::Read(space, access) => !access.volatile && self.is_read_only(space, operands[0]),
                _ => op.effect() == Effect::Pure,
            };
            match may_move && !operands.iter().any(|operand| late.contains(operand)) {
                true => early.push(instruction),
                false => late.extend(function.results(instruction)),
            }
        }
        let (mut wanted, mut found) = (FxHashSet::<Value>::default(), FxHashSet::default());
        for instruction in early.into_iter().rev() {
            if is_access(function.op(instruction)) || wanted.contains(&function.result(instruction)) {
                wanted.extend(function.operands(instruction));
                found.insert(instruction);
            }
        }
        found
    }

    /// Makes the independent reads of each copy, and returns their results.
    fn read_ahead(&mut self, counted: &Counted) -> Vec<FxHashMap<Instruction, Vec<Operand>>> {
        let (function, early) = (self.function, self.independent_reads(counted));
        let (first, accesses) = (self.values[counted.counter], self.unit.accesses);
        let read_copy = |copy| {
            let (mut read, advance) = (FxHashMap::default(), copy * counted.step);
            self.values[counted.counter] = value!(self.out, Word, "add.u32", first, word(advance));
            self.residues.insert(counted.counter, Residue { variable: Some(first), constant: advance as i32 });
            for &instruction in &counted.instructions {
                if !early.contains(&instruction) {
                    let skipped = contents(function, &[instruction]).expect("the loop is simple");
                    self.unit.accesses += skipped.into_iter().filter(|&each| is_access(function.op(each))).count();
                    continue;
                }
                self.instruction(instruction);
                if is_access(function.op(instruction)) {
                    read.insert(instruction, function.results(instruction).iter().map(|&it| self.values[it]).collect());
                }
            }
            self.unit.accesses = accesses;
            read
        };
        let reads = (0..counted.copies).map(read_copy).collect();
        self.values[counted.counter] = first;
        reads
    }
}
