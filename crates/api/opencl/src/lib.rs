//! An OpenCL 3.1 driver, which programs reach through the ICD loader.
//!
//! Each OpenCL function is a plain Rust function that returns a `Result`. The `ffi` module checks its handles, wraps its
//! pointers and catches its panics, and `dispatch` lists them all. Commands go through the `scheduler`.

#![allow(clippy::too_many_arguments, reason = "OpenCL fixes the parameters")]

mod commands;
mod context;
mod device;
mod dispatch;
mod event;
mod ffi;
mod kernel;
mod memory;
mod platform;
mod program;
mod queue;
mod sampler;
mod scheduler;
mod shared;
mod sub_group;
mod unsupported;
