//! Devices, buffers and launches.
//!
//! A [`Device`] turns a compiled kernel into a [`Kernel`], which validates each launch, lays out its arguments, and
//! hands a [`Launch`] to the device's [`Backend`]. Launches are synchronous, unless they are given to a card's
//! [`Stream`]. A [`Buffer`] belongs to no device: each range of it goes to wherever it is used.

mod account;
mod backend;
mod buffer;
mod cpu;
mod cuda;
mod device;
mod environment;
mod error;
mod geometry;
mod image;
mod interpreter;
mod kernel;
mod memory;
pub mod os;
mod policy;
pub mod pool;
pub mod sync;
mod time_limit;
mod variables;
mod variants;
mod vulkan;

pub use account::{Activity, Clock, Profile};
pub use backend::{Backend, DeviceInfo, DeviceKind, DeviceMemory, Fault, Launch, Prepared, Settings};
pub use buffer::{Area, Buffer, Extent, Layout, Sharing};
pub use cuda::{Running, Stream, Timestamp};
pub use device::{ContextId, Device};
pub use environment::trace_from_environment;
pub use error::{Error, ErrorKind, Result};
pub use geometry::{Grid, Range, largest_local_size};
pub use image::ImageDescription;
pub use kernel::{Argument, Kernel, Started};
pub use time_limit::parse_time_limit;
pub use variables::Variables;
pub use variants::Variants;
