//! What only shaders need: the choice of calls to inline, and turning a compute shader into an ordinary kernel.

pub(crate) mod inlining;
mod kernel;
pub(crate) mod matrix;
mod parameters;
mod texture;
mod wave;

pub use kernel::{LoweredKernel, to_kernel};
pub use parameters::{Bound, referenced_resources};
