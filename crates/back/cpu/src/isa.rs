//! An instruction set, as the rest of the compiler and the runtime see it.

use std::fmt;

use abreast_ir::Costs;
use abreast_lanes::code::Code;

use crate::machine::{Class, RegisterSets};
use crate::{Machine, MachineCode, UnwindTable};

/// An instruction set. Its code can be generated and printed on any host.
pub trait Isa: Sync {
    /// What follows `cpu:` in its device's name.
    fn name(&self) -> &'static str;

    /// What its makers call it.
    fn title(&self) -> &'static str;

    /// What it has, and what things cost on it.
    fn costs(&self) -> &'static Costs;

    /// The registers that values may have.
    fn registers(&self) -> RegisterSets;

    /// A register's name in listings.
    fn register_name(&self, class: Class, register: u8) -> String;

    /// Chooses the instructions for a kernel that was vectorised for [`Self::costs`].
    fn select(&'static self, code: Code) -> Machine;

    /// Writes instructions, one a line, each after its position. The first is at `start`.
    fn disassemble(&self, bytes: &[u8], start: u32, out: &mut fmt::Formatter<'_>) -> fmt::Result;

    /// See [`MachineCode::unwind_table`]. Only an instruction set that runs on Windows needs one.
    fn unwind_table(&self, _code: &MachineCode, _position: u32) -> UnwindTable {
        UnwindTable::default()
    }

    /// How to run its code, if this CPU does.
    fn native(&self) -> Option<&'static dyn Native> {
        None
    }

    /// Whether this CPU runs it.
    fn is_present(&self) -> bool {
        self.native().is_some()
    }
}

/// How the host and generated code call each other.
pub trait Native: Sync {
    /// The address of a function that calls [`crate::slow_path()`], in the convention that generated code uses.
    fn slow_path(&self) -> usize;

    /// What [`crate::host::SAVED`] holds when the trampoline starts.
    fn saved(&self) -> [u64; 2] {
        [0; 2]
    }

    /// Calls the trampoline at the start of a kernel's code.
    ///
    /// # Safety
    ///
    /// The code must be executable, and the context and the frame prepared for it.
    unsafe fn enter(&self, trampoline: *const u8, context: *mut u8, frame: *mut u8);

    /// Orders this thread's stores past the caches before its later stores, if they are not ordered like any other.
    fn finish_streaming(&self) {}
}
