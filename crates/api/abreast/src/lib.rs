//! Compiles OpenCL C and HLSL, and runs it on the CPU's SIMD lanes, on CUDA or on Vulkan.
//!
//! ```
//! # #[cfg(feature = "jit")] {
//! use abreast::{Buffer, Device, Source};
//!
//! let text = "kernel void saxpy(float a, global const float *x, global float *y) {
//!     y[get_global_id(0)] += a * x[get_global_id(0)];
//! }";
//! let saxpy = Source::new("saxpy.cl", text).build()?.kernel("saxpy", Device::preferred()?)?;
//! let x = Buffer::from_slice(&[1.0f32, 2.0, 3.0, 4.0])?;
//! let y = Buffer::<f32>::zeros(4)?;
//! saxpy.launch([4], &[&2.0f32, &x, &y])?;
//! assert_eq!(y.to_vec()?, [2.0, 4.0, 6.0, 8.0]);
//! # }
//! # Ok::<(), abreast::Error>(())
//! ```
//!
//! Launching is safe whatever the kernel does: each access is checked against its buffer.
//!
//! The `jit` feature, on by default, brings OpenCL C and the devices. Without it only HLSL to SPIR-V remains.

#[cfg(feature = "jit")]
mod argument;
#[cfg(feature = "jit")]
mod buffer;
#[cfg(feature = "jit")]
mod device;
mod error;
#[cfg(feature = "jit")]
mod image;
#[cfg(feature = "jit")]
mod kernel;
#[cfg(feature = "jit")]
mod program;
#[cfg(feature = "jit")]
mod range;
pub mod shader;
mod source;

pub use abreast_compile::Language;
#[cfg(feature = "jit")]
#[doc(hidden)]
pub use abreast_runtime::{Activity, parse_time_limit};
pub use error::{Error, ErrorKind, Result};
pub use source::Source;
#[cfg(feature = "jit")]
pub use {
    abreast_runtime::Profile,
    argument::{Argument, Bytes, Local, Null},
    buffer::Buffer,
    bytemuck::Pod,
    device::Device,
    image::{Addressing, Channel, Comparison, ComparisonSampler, Image, Sampler},
    kernel::Kernel,
    program::Program,
    range::Range,
};

/// Looking inside the compiler, with [`Source::trace`]. The names of passes and of choices may change with any release.
pub mod trace {
    pub use abreast_compile::{Event, Explanation, Trace};
    pub use abreast_ir::{Choice, Remark};
}

/// What a kernel's parameters take, for callers that learn it at run time.
#[cfg(feature = "jit")]
pub mod reflect {
    pub use abreast_ir::{DataType, ImageAccess, ImageShape, Member, Parameter, ParameterKind, Qualifiers, Scalar};
}
