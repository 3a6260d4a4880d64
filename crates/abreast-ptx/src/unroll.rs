//! Unrolls short counted loops that read buffers, so that many reads are in flight at once.
//!
//! The copies run first, for as long as all of them would pass the loop's test. The loop itself then makes the turns
//! that are left; `ptxas` unrolls that one four times at most.

use abreast_ir::{Binary, Compare, Definition, Effect, Function, Instruction, Op, Scalar, Space, Unroll, Value};

use crate::address::Residue;
use crate::function::Emitter;
use crate::writer::{Operand, emit, value, word};

/// The instructions that the copies may have together, and the least and most copies that are worth making.
const BUDGET: usize = 320;
const COPIES: [usize; 2] = [8, 16];

/// A loop that starts with its only test, of a counter against an invariant, and goes on in a straight line.
struct Counted<'a> {
    /// The comparison, the `if` that leaves, the body, and the `Continue`.
    instructions: &'a [Instruction],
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
        let mut ops = body.iter().map(|&instruction| function.op(instruction));
        let straight =
            ops.clone().all(|op| !op.is_construct() && !matches!(op, Op::Call(_) | Op::Barrier(_) | Op::Wave(_)));
        let reads = ops.any(|op| matches!(op, Op::Read(Space::Global | Space::Constant, _)));
        let shaped = leaves && straight && reads && function.op(last) == Op::Continue(construct);

        let index = parameters.iter().position(|&parameter| parameter == counter).filter(|_| shaped)?;
        let (Op::Binary(Binary::Add), &[from, step]) = function.as_result(function.operands(last)[index])? else {
            return None;
        };
        let step = function.as_constant(step).filter(|step| from == counter && (1..1 << 16).contains(step))? as u32;
        let fits = function.ty(counter).scalar() == Scalar::I32
            && function.definition(bound) != Definition::Parameter(region)
            && !matches!(compare, Compare::Equal | Compare::NotEqual);
        let copies = COPIES.into_iter().rfind(|copies| fits && copies * body.len() <= BUDGET)? as u32;
        Some(Self { instructions, parameters, counter, step, bound, compare, copies })
    }
}

impl Emitter<'_, '_> {
    /// Makes most turns of a loop ahead of it, if it is such a loop. Its parameters are in these registers.
    #[inline(never)]
    pub fn unroll(&mut self, construct: Instruction, registers: &[Operand]) {
        let Some(Counted { instructions, parameters, counter, step, bound, compare, copies }) =
            Counted::of(self.function, construct)
        else {
            return;
        };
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
        let next = self.function.operands(instructions[instructions.len() - 1]);
        for copy in 0..copies {
            self.residues.insert(counter, Residue { variable: Some(first), constant: (copy * step) as i32 });
            let function = self.function;
            for &instruction in instructions.iter().filter(|&&each| function.op(each).effect() != Effect::Control) {
                self.instruction(instruction);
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
}
