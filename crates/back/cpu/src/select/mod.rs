//! Instruction selection: what it does alike for every instruction set, which is blocks, exits, calls and checks.
//!
//! A vector or mask takes one or more registers, its *parts*, the lowest lanes first. The upper half of a general
//! register that holds an `I32` is zero.

mod builder;
mod flow;
mod hoist;
mod pool;

use std::ops::DerefMut;

use abreast_lanes::code::{Definition, InstructionData, Place, Type, Value};
use smallvec::SmallVec;

pub use self::builder::{Base, Builder, Memory, Position, constant_lane};
pub use self::flow::select_blocks;
pub(crate) use self::pool::Pool;
use crate::machine::{Condition, VReg};

/// The registers of a value.
pub type Parts = SmallVec<[VReg; 8]>;

/// An instruction set's selector for one function.
pub trait Select<'a>: DerefMut<Target = Builder<'a, Self::Form>> + Sized {
    /// Its instructions.
    type Form: 'a;

    /// Emits an instruction that is not deferred, and defines its results. It is never a window, flush, fence, call
    /// or yield.
    fn select(&mut self, instruction: &InstructionData);

    /// Puts a part of a value that is a constant, or deferred, in a register.
    fn materialize(&mut self, value: Value, part: usize) -> VReg;

    /// Sets the flags from a truth. Nothing but moves may come between this and their use.
    fn set_flags(&mut self, truth: Value) -> Condition;

    /// Whether a check can compare with this constant as cheaply as with a register.
    fn compares_with(&self, _bits: u64) -> bool {
        true
    }

    /// A part of a value, in a register.
    fn register(&mut self, value: Value, part: usize) -> VReg {
        self.held(value, part).unwrap_or_else(|| self.materialize(value, part))
    }

    /// All the parts of a value, in registers.
    fn registers(&mut self, value: Value) -> Parts {
        self.each(self.ty(value), |selector, part| selector.register(value, part))
    }

    /// Each part of a result.
    fn each(&mut self, ty: Type, mut part: impl FnMut(&mut Self, usize) -> VReg) -> Parts {
        (0..self.part_count(ty)).map(|index| part(self, index)).collect()
    }

    /// A value as the start of an address.
    fn base(&mut self, value: Value) -> Base {
        match self.function.values[value].definition {
            Definition::Context => Base::Context,
            Definition::Frame => Base::Frame,
            _ => Base::Register(self.register(value, 0)),
        }
    }

    /// The address that an instruction's first two operands and its place give.
    fn memory(&mut self, operands: &[Value], place: Place) -> Memory {
        let index = (self.function.as_constant(operands[1]) != Some(0)).then(|| self.register(operands[1], 0));
        Memory { base: self.base(operands[0]), index, scale: place.scale, displacement: place.displacement }
    }
}
