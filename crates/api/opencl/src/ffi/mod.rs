//! The boundary with C.
//!
//! The handles and pointers here are made only from the arguments of an OpenCL call. They are safe to use in the ways
//! that the specification gives for that argument, because the caller has promised as much.

mod entry;
mod info;
mod object;
mod pointer;

use std::sync::{Mutex, MutexGuard, PoisonError};

use opencl_sys::cl_int;

pub use entry::{Argument, Command, Creation, Query, Status};
pub use info::Info;
pub use object::{Class, Handle, Maybe, Object, Shared, release, retain};
pub use pointer::{In, Out, UserData};

/// A value, or one of OpenCL's error codes.
pub type Result<T = ()> = std::result::Result<T, cl_int>;

/// Gives an error unless a condition holds.
pub fn require(condition: bool, error: cl_int) -> Result {
    if condition { Ok(()) } else { Err(error) }
}

/// Locks a mutex. A panic fails the call that met it, and not those that follow.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
