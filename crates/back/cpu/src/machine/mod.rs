//! Machine IR: functions of an instruction set's own instructions, on virtual registers.
//!
//! It is SSA over basic blocks, each of which follows its dominators. Only a jump carries arguments, and the successors
//! of any other exit have no other predecessor.
//!
//! An [`Instruction`] is what the allocator sees: a list of operands. Its [`Form`]s are what the CPU sees, and name
//! those operands by their positions in the list.

#[cfg(test)]
pub(crate) mod examples;
mod function;
mod operand;
mod print;
mod verify;

pub use function::*;
pub use operand::*;
pub(crate) use print::Listing;
pub(crate) use verify::verify;
