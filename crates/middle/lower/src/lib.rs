//! The changes of form that a back end needs: a [`shader`] to a kernel, and a kernel from pointer form to flat form.
//!
//! [`extract`] cuts a kernel out of its module, so that passes see nothing else. [`flatten`] makes a
//! [`Program`](abreast_ir::Program) of it, and [`specialize`] folds facts about launches into that.
//! None of them needs optimised IR.

#![forbid(unsafe_code)]

mod alignment;
mod arithmetic;
mod coroutines;
mod extract;
mod flatten;
mod memory;
mod origins;
mod placement;
mod pointer;
pub mod shader;
mod specialize;
mod stop;
mod variables;
mod waterfall;

use std::fmt;

use abreast_ir::Span;

pub use coroutines::interleave_waits;
pub use extract::extract;
pub use flatten::{flatten, flatten_with};
pub use placement::MEMORY_LIMIT;
pub use specialize::specialize;
pub use stop::add_stop_polls;
pub use variables::detach_variables;
pub use waterfall::make_large_switches_uniform;

/// Why a kernel has no flat form.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LowerError {
    /// The cause, for the kernel's author.
    pub message: String,
    /// Where it is.
    pub span: Span,
}

impl fmt::Display for LowerError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for LowerError {}

fn refuse<T>(span: Span, message: String) -> Result<T, LowerError> {
    Err(LowerError { message, span })
}
