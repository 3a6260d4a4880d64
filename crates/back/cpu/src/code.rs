//! A kernel's finished machine code, and its listing.

use std::fmt;
use std::ops::Range;

use abreast_lanes::Plan;
use abreast_lanes::check::Check;
use abreast_lanes::context::Layout;

use crate::Isa;

/// The most stack that a kernel's calls may take.
pub(crate) const STACK_LIMIT: usize = 32 << 20;

/// A kernel's machine code, which can be run wherever it is put.
pub struct MachineCode {
    pub(crate) isa: &'static dyn Isa,
    pub(crate) bytes: Vec<u8>,
    /// The trampoline, the entry, the other functions and the thunks.
    pub(crate) symbols: Vec<Symbol>,
    /// The bytes below a frame that the entry spills into.
    pub(crate) spill_bytes: u32,
    pub(crate) plan: Plan,
    pub(crate) layout: Layout,
    pub(crate) context_size: u32,
    pub(crate) checks: Vec<Check>,
}

/// A function of the machine code.
#[derive(Clone, Debug)]
pub struct Symbol {
    /// Its name in the source, or one in angle brackets if it has none.
    pub name: String,
    /// Where its instructions are.
    pub range: Range<u32>,
    /// The stack that it takes, with its return address and without its callees.
    pub stack_bytes: u32,
}

/// What tells Windows how to walk the stack frames of some code.
#[derive(Default)]
pub struct UnwindTable {
    /// An entry for each function, and then what they refer to.
    pub bytes: Vec<u8>,
    /// The number of entries.
    pub functions: u32,
}

/// A kernel is too large for a CPU. A narrower gang is smaller.
#[derive(Clone, Copy, Debug)]
pub enum TooLarge {
    /// Its calls need too much stack.
    Stack,
    /// Its instructions cannot reach one another.
    Code,
}

impl fmt::Display for TooLarge {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stack => write!(out, "its calls need more than {} MiB of stack", STACK_LIMIT >> 20),
            Self::Code => out.write_str("its code is longer than this CPU's jumps reach"),
        }
    }
}

impl MachineCode {
    /// The instructions, and then their data. They must be put at a multiple of 64.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Its functions, in the order of their addresses.
    pub fn symbols(&self) -> &[Symbol] {
        &self.symbols
    }

    /// Its unwind table, for a place at a multiple of 4, `position` bytes after its start.
    pub fn unwind_table(&self, position: u32) -> UnwindTable {
        self.isa.unwind_table(self, position)
    }

    /// The most stack that it takes itself. No function is recursive, so this counts each once.
    pub(crate) fn stack_bytes(&self) -> usize {
        self.symbols.iter().map(|symbol| symbol.stack_bytes as usize).sum()
    }

    /// Where the entry function starts.
    pub(crate) fn entry(&self) -> u32 {
        self.symbols[1].range.start
    }
}

impl fmt::Display for MachineCode {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "; {}", self.plan)?;
        for Symbol { name, range, .. } in &self.symbols {
            writeln!(out, "\n{name}:")?;
            self.isa.disassemble(&self.bytes[range.start as usize..range.end as usize], range.start, out)?;
        }
        Ok(())
    }
}
