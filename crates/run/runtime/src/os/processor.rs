//! What the system tells of the CPU.

#[cfg_attr(target_os = "macos", path = "processor/macos.rs")]
#[cfg_attr(windows, path = "processor/windows.rs")]
#[cfg_attr(not(any(target_os = "macos", windows)), path = "processor/linux.rs")]
mod system;

pub use system::{cache_size, frequency};
