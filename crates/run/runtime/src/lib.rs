//! Devices, buffers and launches.
//!
//! A [`Device`] turns a compiled kernel into a [`Kernel`], which validates each launch, lays out its arguments, and
//! hands a [`Launch`] to the device's [`Backend`]. Launches are synchronous. A [`Buffer`] belongs to no device: it
//! moves to wherever it is used.

mod backend;
mod buffer;
mod cpu;
mod cuda;
mod device;
mod error;
mod geometry;
mod image;
mod interpreter;
mod kernel;
mod memory;
pub mod os;
pub mod pool;
pub mod sync;
mod variants;
mod vulkan;

pub use backend::{Backend, DeviceInfo, DeviceKind, DeviceMemory, Fault, Launch, Prepared, Settings};
pub use buffer::Buffer;
pub use device::{ContextId, Device};
pub use error::{Error, ErrorKind, Result};
pub use geometry::{Grid, Range, largest_local_size};
pub use image::ImageDescription;
pub use kernel::{Argument, Kernel};
pub use variants::Variants;
