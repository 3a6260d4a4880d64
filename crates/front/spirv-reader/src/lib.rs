//! The SPIR-V front end: the modules that OpenCL takes → IR.
//!
//! A [`Binary`] is a module's words. [`lower`] links modules by name, and makes IR of only what their kernels reach. It
//! trusts nothing: what is damaged, or past a [limit](limits), or not supported, gets an [`Error`] that names it.

#![forbid(unsafe_code)]

mod binary;
mod constants;
mod decorations;
mod environment;
mod function;
mod kernel;
mod link;
mod primitive;
mod types;
mod unit;

use std::fmt;

pub use binary::{Binary, is_spirv};
pub use environment::{CAPABILITIES, EXTENSIONS, INSTRUCTION_SETS, LATEST_MINOR_VERSION};
pub use link::lower;

/// What the front end refuses to go beyond.
pub mod limits {
    /// The bound on a module's ids, which is SPIR-V's own.
    pub const IDS: u32 = (1 << 22) - 1;
    /// Types, or loops, inside one another.
    pub const NESTING: u32 = 1024;
    /// The bytes of one object.
    pub const OBJECT_SIZE: u32 = 1 << 30;
    /// The bytes of all initializers, each up to its last value that is given.
    pub const CONSTANT_DATA: u64 = 1 << 28;
    /// The alignment of a variable.
    pub const ALIGNMENT: u32 = 1 << 16;
}

/// Why a module was refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The cause, in lower case and without a full stop.
    pub message: String,
    /// Whether it says where.
    is_placed: bool,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

type Result<T> = std::result::Result<T, Error>;

/// An id of a module.
type Id = u32;

#[cold]
fn refuse<T>(message: impl Into<String>) -> Result<T> {
    Err(Error { message: message.into(), is_placed: false })
}

fn require(holds: bool, otherwise: &str) -> Result<()> {
    if holds { Ok(()) } else { refuse(otherwise) }
}

/// The cause for operands, or a result, of a type that an instruction does not take.
const WRONG_TYPES: &str = "its types do not fit";
