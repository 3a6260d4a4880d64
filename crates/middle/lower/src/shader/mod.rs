//! Turns a compute shader into an ordinary kernel, or guards it for a Vulkan device.

mod addresses;
mod arithmetic;
mod cube;
mod guard;
mod kernel;
pub mod matrix;
mod parameters;
mod rewrite;
mod sampling;
mod texture;

pub use addresses::align_byte_addresses;
pub use arithmetic::define_remainders;
pub use guard::{Limits, guard, private_bytes};
pub use kernel::{LoweredKernel, to_kernel};
pub use parameters::{Bound, referenced_resources};
