//! Shared libraries: the one that holds this code, and the GPUs' drivers.

pub use libloading::Library;

#[cfg_attr(unix, path = "library/unix.rs")]
#[cfg_attr(windows, path = "library/windows.rs")]
mod system;

pub use system::{own_path, stay_loaded};

/// The name under which NVIDIA's driver is installed.
pub const CUDA: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };
