//! Linking, and the list of passes for each target.
//!
//! [`build`] turns a source into an [`Executable`]; [`compile`] and [`link`] do so in two steps. No kernel is optimised
//! until [`CompiledKernel::flat`] asks for it. Every entry point runs the compiler on a large stack of its own.

#![forbid(unsafe_code)]

#[cfg(feature = "jit")]
mod binary;
mod error;
#[cfg(feature = "jit")]
mod executable;
#[cfg(feature = "jit")]
mod isa;
#[cfg(feature = "jit")]
mod object;
mod options;
#[cfg(feature = "jit")]
mod recipe;
pub mod shader;
mod stack;

#[cfg(feature = "jit")]
pub use abreast_clc::{EXTENSIONS, FEATURES};
#[cfg(feature = "jit")]
pub use abreast_opt::Lanes;
#[cfg(feature = "jit")]
pub use abreast_sanitize::{Bug, Checks, Exception, Exceptions, Finding, Raised, Variable, narrowing};
pub use abreast_source::{Includes, NoIncludes, Sources, decode, encode, read_limited};
#[cfg(feature = "jit")]
pub use binary::{Binary, BinaryKind};
pub use error::{Error, ErrorKind};
#[cfg(feature = "jit")]
pub use executable::{CompiledKernel, Executable, build, link, preprocessed_text, syntax_tree_text};
#[cfg(feature = "jit")]
pub use isa::INSTRUCTION_SETS;
#[cfg(feature = "jit")]
pub use object::{Object, compile};
pub use options::{Input, Language, Options};
#[cfg(feature = "jit")]
pub use recipe::{Flat, Tuning};
pub use stack::on_large_stack;
