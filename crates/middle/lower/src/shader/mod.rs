//! Turns a compute shader into an ordinary kernel.

mod kernel;
pub mod matrix;
mod parameters;
mod texture;
mod wave;

pub use kernel::{LoweredKernel, to_kernel};
pub use parameters::{Bound, referenced_resources};
