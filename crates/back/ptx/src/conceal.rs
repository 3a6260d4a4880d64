//! Keeps the arguments of calls out of a warp's uniform registers, where lanes may overtake each other.
//!
//! In a loop that polls memory, `ptxas` lets the lanes that have finished go on without the rest. Version 13.0 also
//! keeps what every call passes in a uniform register, which those lanes overwrite before the rest have called.

use abreast_ir::{FunctionId, IdVec, Op, Program};

use crate::function::Emitter;
use crate::parameters::Slot;
use crate::writer::{Class, Operand, value};

/// Whether a loop holds an atomic operation or a volatile read, or calls a function that does.
pub fn has_polling_loop(program: &Program) -> bool {
    let mut polls: IdVec<FunctionId, bool> = IdVec::default();
    program.module.functions.items.iter().any(|function| {
        let (mut pending, mut has_poll, mut is_in_loop) = (vec![(function.body, false)], false, false);
        while let Some((region, repeats)) = pending.pop() {
            for &instruction in &function.regions[region].instructions {
                let op = function.op(instruction);
                let is_poll = match op {
                    Op::Read(_, access) => access.volatile,
                    Op::Call(callee) => polls[callee],
                    _ => matches!(op, Op::Atomic(..)),
                };
                (has_poll, is_in_loop) = (has_poll || is_poll, is_in_loop || (is_poll && repeats));
                pending.extend(function.children(instruction).map(|it| (it, repeats || matches!(op, Op::Loop(..)))));
            }
        }
        polls.push(has_poll);
        is_in_loop
    })
}

impl Emitter<'_, '_> {
    /// An argument, which in such a program seems to differ between lanes.
    pub fn concealed(&mut self, argument: Operand) -> Operand {
        if !self.unit.conceals {
            return argument;
        }
        let lane = self.out.fetch(Class::Word, "mov", format_args!("%laneid"));
        let zero = value!(self.out, Word, "and.b32", lane, self.slot(Slot::Zero, Class::Word));
        let zero = if argument.class() == Class::Long { self.out.join([zero; 2]) } else { zero };
        let ty = argument.class().name();
        value!(self.out, argument.class(), "xor.{ty}", argument, zero)
    }
}
