//! Turns a Rust function into a C entry point, whose type is then checked against the dispatch table's.
//!
//! OpenCL has four shapes of function, each with its trait here.

use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;

use opencl_sys::{CL_OUT_OF_HOST_MEMORY, CL_SUCCESS, cl_event, cl_int, cl_uint};

use super::{Class, In, Info, Out, Result, Shared};
use crate::commands::Order;

/// A parameter of an OpenCL function.
pub trait Argument: Sized {
    /// Its type in C.
    type Raw;

    /// Checks it.
    ///
    /// # Safety
    /// It is what the specification asks for in its place, or else something that the specification has an error for.
    unsafe fn receive(raw: Self::Raw) -> Result<Self>;
}

macro_rules! unchanged {
    ($([$($generic:ident)?] $ty:ty),*) => {$(
        impl$(<$generic>)? Argument for $ty {
            type Raw = Self;

            unsafe fn receive(raw: Self) -> Result<Self> {
                Ok(raw)
            }
        }
    )*};
}

// The `Option` is a callback.
unchanged!([] i32, [] u32, [] u64, [] usize, [T] *mut T, [T] *const T, [T] Option<T>);

/// What a creating function returns.
pub trait Created {
    fn into_raw(self) -> *mut c_void;

    fn code(&self) -> cl_int {
        CL_SUCCESS
    }
}

impl<T: Class> Created for Shared<T> {
    fn into_raw(self) -> *mut c_void {
        self.publish()
    }
}

impl Created for *mut c_void {
    fn into_raw(self) -> Self {
        self
    }
}

/// A new object that comes with a code of its own, as a program that failed to link does.
impl<T: Class> Created for (Shared<T>, cl_int) {
    fn into_raw(self) -> *mut c_void {
        self.0.publish()
    }

    fn code(&self) -> cl_int {
        self.1
    }
}

macro_rules! shapes {
    ($($(#[$doc:meta])* $name:ident::$method:ident)*) => {$(
        $(#[$doc])*
        pub trait $name<Parameters> {
            /// The type of the C function.
            type Pointer;
            /// The C function.
            fn $method(self) -> Option<Self::Pointer>;
        }
    )*};
}

shapes! {
    /// A function that returns an error code.
    Status::status
    /// A function that returns a pointer, and its error code through a last parameter.
    Creation::creation
    /// A `clGet…Info` function, whose last three parameters receive the answer.
    Query::query
    /// A `clEnqueue…` function, whose last three parameters make its [`Order`].
    Command::command
}

/// Runs the body of an entry point. No panic unwinds into C.
fn guard<F: Copy, T>(body: impl FnOnce(F) -> Result<T>) -> Result<T> {
    const { assert!(size_of::<F>() == 0) };
    // SAFETY: `F` has no bytes, and the entry point was made from a value of it, which can be copied.
    let function = unsafe { std::mem::zeroed::<F>() };
    catch_unwind(AssertUnwindSafe(|| body(function))).unwrap_or(Err(CL_OUT_OF_HOST_MEMORY))
}

fn code(result: Result) -> cl_int {
    result.err().unwrap_or(CL_SUCCESS)
}

macro_rules! entry_points {
    () => { entry_points!(@arity); };
    ($first:ident $First:ident $($name:ident $Type:ident)*) => {
        entry_points!(@arity $first $First $($name $Type)*);
        entry_points!($($name $Type)*);
    };
    (@arity $($name:ident $Type:ident)*) => {
        impl<Function: Copy + Fn($($Type),*) -> Result, $($Type: Argument),*> Status<($($Type,)*)> for Function {
            type Pointer = unsafe extern "C" fn($($Type::Raw),*) -> cl_int;

            fn status(self) -> Option<Self::Pointer> {
                unsafe extern "C" fn entry<Function: Copy + Fn($($Type),*) -> Result, $($Type: Argument),*>(
                    $($name: $Type::Raw),*
                ) -> cl_int {
                    // SAFETY: these are the arguments of an OpenCL call.
                    code(guard(|function: Function| function($(unsafe { $Type::receive($name) }?),*)))
                }
                Some(entry::<Function, $($Type),*>)
            }
        }

        impl<Function, New: Created, $($Type: Argument),*> Creation<($($Type,)*)> for Function
        where
            Function: Copy + Fn($($Type),*) -> Result<New>,
        {
            type Pointer = unsafe extern "C" fn($($Type::Raw,)* *mut cl_int) -> *mut c_void;

            fn creation(self) -> Option<Self::Pointer> {
                unsafe extern "C" fn entry<Function, New: Created, $($Type: Argument),*>(
                    $($name: $Type::Raw,)* error: *mut cl_int
                ) -> *mut c_void
                where
                    Function: Copy + Fn($($Type),*) -> Result<New>,
                {
                    // SAFETY: these are the arguments of an OpenCL call.
                    let new = guard(|function: Function| function($(unsafe { $Type::receive($name) }?),*));
                    Out(error).set(new.as_ref().map_or_else(|&error| error, New::code));
                    new.map_or(ptr::null_mut(), New::into_raw)
                }
                Some(entry::<Function, New, $($Type),*>)
            }
        }

        impl<Function: Copy + Fn($($Type),*) -> Result<Info>, $($Type: Argument),*> Query<($($Type,)*)> for Function {
            type Pointer = unsafe extern "C" fn($($Type::Raw,)* usize, *mut c_void, *mut usize) -> cl_int;

            fn query(self) -> Option<Self::Pointer> {
                unsafe extern "C" fn entry<Function: Copy + Fn($($Type),*) -> Result<Info>, $($Type: Argument),*>(
                    $($name: $Type::Raw,)* room: usize, value: *mut c_void, size: *mut usize
                ) -> cl_int {
                    code(guard(|function: Function| {
                        // SAFETY: these are the arguments of an OpenCL call.
                        function($(unsafe { $Type::receive($name) }?),*)?.answer(room, Out(value), Out(size))
                    }))
                }
                Some(entry::<Function, $($Type),*>)
            }
        }

        impl<Function: Copy + Fn($($Type,)* Order) -> Result, $($Type: Argument),*> Command<($($Type,)*)> for Function {
            type Pointer = unsafe extern "C" fn($($Type::Raw,)* cl_uint, *const cl_event, *mut cl_event) -> cl_int;

            fn command(self) -> Option<Self::Pointer> {
                unsafe extern "C" fn entry<Function: Copy + Fn($($Type,)* Order) -> Result, $($Type: Argument),*>(
                    $($name: $Type::Raw,)* count: cl_uint, waits: *const cl_event, event: *mut cl_event
                ) -> cl_int {
                    let order = Order { count, waits: In(waits), event: Out(event) };
                    // SAFETY: these are the arguments of an OpenCL call.
                    code(guard(|function: Function| function($(unsafe { $Type::receive($name) }?,)* order)))
                }
                Some(entry::<Function, $($Type),*>)
            }
        }
    };
}

entry_points!(a A b B c C d D e E f F g G h H i I j J k K);
