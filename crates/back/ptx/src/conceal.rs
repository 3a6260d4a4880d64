//! Keeps the arguments of calls out of a warp's uniform registers, where lanes may overtake each other.
//!
//! In a loop that polls memory, `ptxas` lets the lanes that have finished go on without the rest. Version 13.0 also
//! keeps what every call passes in a uniform register, which those lanes overwrite before the rest have called. Only
//! a huge kernel still has such calls.

use crate::function::Emitter;
use crate::parameters::Slot;
use crate::writer::{Class, Operand, value};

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
