//! What all instruction sets share on the way from a gang's vector code to machine code that runs.
//!
//! [`Isa::select`] gives a [`Machine`], whose instructions use virtual registers. [`Machine::allocate`] gives them real
//! ones, and [`Machine::assemble`] makes [`MachineCode`]. The caller puts that in executable memory, and runs it as an
//! [`Executable`] on a workspace of its own: this crate never calls the operating system.
//!
//! One register always points to the context and one to the gang's frame; a call keeps no other. The entry function
//! spills into its frame, so that gangs can switch by changing that register.
//!
//! An instruction set implements [`Isa`], [`select::Select`], [`machine::Form`] and [`assemble::Encode`].

mod allocate;
pub mod assemble;
mod code;
pub mod host;
mod isa;
pub mod machine;
mod run;
pub mod select;
mod slow_path;
mod stages;

pub use abreast_lanes::context::Header;
pub use code::{MachineCode, Symbol, TooLarge, UnwindTable};
pub use isa::{Isa, Native};
pub use run::{Executable, Inputs, Runner};
pub use slow_path::{Fault, slow_path};
pub use stages::Machine;
