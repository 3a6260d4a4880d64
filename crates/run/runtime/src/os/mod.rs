//! All that the runtime and the OpenCL driver ask of the operating system, one file a concern.
//!
//! Nothing outside this module calls the system other than through `std`, so a port changes only these files.

#[cfg(unix)]
mod cgroup;
pub mod clock;
pub mod code;
pub mod console;
pub mod fork;
pub mod library;
pub mod memory;
pub mod perf;
pub mod processor;
pub mod thread;
