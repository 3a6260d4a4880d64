//! The functions of optional features that no device has. Each checks its first handle, and gives the specified error.

use std::ffi::c_void;
use std::ptr;

use opencl_sys::{CL_INVALID_OPERATION, cl_int};

use crate::ffi::{Argument, Class, Handle};

/// The type of a C function whose first parameter is a handle.
pub trait Refusal {
    /// A function of this type that fails with `ERROR`, if the handle is a `T`.
    fn refusal<T: Class, const ERROR: cl_int>() -> Self;
}

/// For a feature that is absent, the usual error is `CL_INVALID_OPERATION`.
pub fn absent<T: Class, F: Refusal>() -> Option<F> {
    refuse::<T, CL_INVALID_OPERATION, F>()
}

pub fn refuse<T: Class, const ERROR: cl_int, F: Refusal>() -> Option<F> {
    Some(F::refusal::<T, ERROR>())
}

/// # Safety
/// `handle` is the first argument of an OpenCL call.
unsafe fn code<T: Class>(handle: *mut c_void, error: cl_int) -> cl_int {
    // SAFETY: the caller's promise is the same.
    unsafe { Handle::<T>::receive(handle) }.err().unwrap_or(error)
}

macro_rules! refusals {
    () => {};
    ($First:ident $($Type:ident)*) => {
        impl<$($Type),*> Refusal for unsafe extern "C" fn(*mut c_void, $($Type),*) -> cl_int {
            fn refusal<T: Class, const ERROR: cl_int>() -> Self {
                unsafe extern "C" fn entry<T: Class, const ERROR: cl_int, $($Type),*>(
                    handle: *mut c_void, $(_: $Type),*
                ) -> cl_int {
                    // SAFETY: this is an OpenCL call.
                    unsafe { code::<T>(handle, ERROR) }
                }
                entry::<T, ERROR, $($Type),*>
            }
        }

        impl<$($Type),*> Refusal for unsafe extern "C" fn(*mut c_void, $($Type,)* *mut cl_int) -> *mut c_void {
            fn refusal<T: Class, const ERROR: cl_int>() -> Self {
                unsafe extern "C" fn entry<T: Class, const ERROR: cl_int, $($Type),*>(
                    handle: *mut c_void, $(_: $Type,)* error: *mut cl_int
                ) -> *mut c_void {
                    if !error.is_null() {
                        // SAFETY: this is an OpenCL call, and it has given a place for the code.
                        unsafe { error.write(code::<T>(handle, ERROR)) };
                    }
                    ptr::null_mut()
                }
                entry::<T, ERROR, $($Type),*>
            }
        }

        refusals!($($Type)*);
    };
}

refusals!(A B C D E F G H);
