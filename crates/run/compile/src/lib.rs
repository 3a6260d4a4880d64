//! Linking, and the list of passes for each target.
//!
//! [`build`] turns a source into an [`Executable`]; [`compile`] and [`link`] do so in two steps. No kernel is optimised
//! until [`CompiledKernel::flat`] asks for it. Every entry point runs the compiler on a large stack of its own,
//! in the default floating-point mode.

#![deny(unsafe_code)]

#[cfg(feature = "jit")]
mod binary;
mod driver;
mod error;
#[cfg(feature = "jit")]
mod executable;
mod explanation;
#[allow(unsafe_code)]
mod float_mode;
#[cfg(feature = "jit")]
mod isa;
#[cfg(feature = "jit")]
mod object;
mod options;
pub mod shader;
#[cfg(not(target_arch = "wasm32"))]
mod stack;
pub mod targets;
mod trace;

#[cfg(feature = "jit")]
pub use abreast_clc::{FEATURES, Feature, SUB_GROUP_SIZE, SUB_GROUP_SIZES};
#[cfg(feature = "jit")]
pub use abreast_sanitize::{Bug, Checks, Exception, Exceptions, Finding, Raised};
/// SPIR-V as input.
#[cfg(feature = "jit")]
pub mod spirv {
    pub use abreast_spirv_reader::{
        Binary, CAPABILITIES, EXTENSIONS, INSTRUCTION_SETS, LATEST_MINOR_VERSION, is_spirv,
    };
}
pub use abreast_source::{IncludeRequest, Includes, NoIncludes, Sources, decode, encode, read_limited};
#[cfg(feature = "jit")]
pub use binary::{Binary, BinaryKind};
pub use driver::Driver;
pub use error::{Error, ErrorKind};
#[cfg(feature = "jit")]
pub use executable::{
    CompiledKernel, Executable, build, build_opencl, build_spirv, link, preprocessed_text, syntax_tree_text,
};
pub use explanation::Explanation;
pub use float_mode::in_default_float_mode;
#[cfg(feature = "jit")]
pub use isa::INSTRUCTION_SETS;
#[cfg(feature = "jit")]
pub use object::{Object, compile, compile_spirv};
pub use options::{Input, Language, Options};
#[cfg(not(target_arch = "wasm32"))]
pub use stack::on_large_stack;
#[cfg(feature = "jit")]
pub use targets::flat::{Flat, Variant};
pub use trace::{Event, Trace};

/// Runs `work`. On WebAssembly the linker sets the stack's size.
#[cfg(target_arch = "wasm32")]
pub fn on_large_stack<T, E: From<Error>>(work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    work()
}
