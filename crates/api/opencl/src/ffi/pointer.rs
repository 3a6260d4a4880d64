//! The caller's pointers. Each is null, or valid for as much as the specification says of its parameter.

use std::ffi::{CStr, c_char, c_void};
use std::slice;

use opencl_sys::{CL_INVALID_VALUE, cl_uint};

use super::{Argument, Class, Handle, Result, require};

/// A pointer that the driver reads through.
pub struct In<T>(pub(super) *const T);

/// A pointer that the driver writes through.
pub struct Out<T>(pub(super) *mut T);

/// A pointer that the driver only hands back.
#[derive(Clone, Copy)]
pub struct UserData(*mut c_void);

macro_rules! pointers {
    ($($name:ident$(<$generic:ident>)?: $raw:ty),*) => {$(
        impl$(<$generic>)? Argument for $name$(<$generic>)? {
            type Raw = $raw;

            unsafe fn receive(raw: $raw) -> Result<Self> {
                Ok(Self(raw))
            }
        }

        // SAFETY: OpenCL lets the driver run commands and callbacks on any thread.
        unsafe impl$(<$generic>)? Send for $name$(<$generic>)? {}
        // SAFETY: as for `Send`.
        unsafe impl$(<$generic>)? Sync for $name$(<$generic>)? {}

        impl$(<$generic>)? $name$(<$generic>)? {
            pub fn raw(&self) -> $raw {
                self.0
            }

            pub fn is_null(&self) -> bool {
                self.0.is_null()
            }
        }
    )*};
}

pointers!(In<T>: *const T, Out<T>: *mut T, UserData: *mut c_void);

impl UserData {
    pub const NULL: Self = Self(std::ptr::null_mut());
}

impl<T> In<T> {
    pub const NULL: Self = Self(std::ptr::null());

    pub fn cast<U>(&self) -> In<U> {
        In(self.0.cast())
    }

    /// The same address, which is not to be read through.
    pub fn opaque(&self) -> UserData {
        UserData(self.0.cast_mut().cast())
    }

    /// The value, which need not be aligned.
    pub fn get(&self) -> Option<T> {
        // SAFETY: it is not null, so it points to a value.
        (!self.is_null()).then(|| unsafe { self.0.read_unaligned() })
    }

    pub fn slice(&self, length: usize) -> Option<&[T]> {
        // SAFETY: it is not null, so it points to as many values as the caller said.
        (!self.is_null()).then(|| unsafe { slice::from_raw_parts(self.0, length) })
    }

    /// A list that is null exactly if it is empty.
    pub fn list(&self, length: cl_uint) -> Result<&[T]> {
        require(self.is_null() == (length == 0), CL_INVALID_VALUE)?;
        Ok(self.slice(length as usize).unwrap_or_default())
    }

    /// A list of keys and values, with the zero key that ends it. Null gives an empty list.
    pub fn properties(&self) -> &[T]
    where
        T: Default + PartialEq,
    {
        let is_end = |&index: &usize| self.slice(index + 1).is_none_or(|list| list[index] == T::default());
        (0..).step_by(2).find(is_end).and_then(|end| self.slice(end + 1)).unwrap_or_default()
    }
}

impl In<c_void> {
    /// The bytes in a range that the caller has vouched for. The pointer is not null.
    pub fn bytes(&self, offset: usize, length: usize) -> &[u8] {
        assert!(!self.is_null());
        // SAFETY: the call's other arguments describe this range.
        unsafe { slice::from_raw_parts(self.0.cast::<u8>().add(offset), length) }
    }
}

impl In<c_char> {
    /// A string that ends at a zero byte.
    pub fn terminated(&self) -> Option<&[u8]> {
        // SAFETY: it is not null, so it points to a C string.
        (!self.is_null()).then(|| unsafe { CStr::from_ptr(self.0) }.to_bytes())
    }

    pub fn text(&self) -> Option<String> {
        self.terminated().map(|bytes| abreast_compile::decode(bytes).into_owned())
    }
}

impl In<*mut c_void> {
    /// The object whose handle it points to.
    pub fn object<T: Class>(&self) -> Result<Handle<T>> {
        // SAFETY: the caller passes this as a handle.
        unsafe { Handle::receive(self.get().unwrap_or_default()) }
    }

    /// A list of objects. It is null exactly if it is empty.
    pub fn objects<T: Class>(&self, length: cl_uint) -> Result<Vec<Handle<T>>> {
        self.list(length)?.iter().map(|handle| In(handle).object()).collect()
    }
}

impl<T> Out<T> {
    pub const NULL: Self = Self(std::ptr::null_mut());

    /// Writes a value, unless the caller wants none.
    pub fn set(&self, value: T) {
        if !self.is_null() {
            // SAFETY: it is not null, so there is room for a value.
            unsafe { self.0.write_unaligned(value) };
        }
    }

    /// Writes values one after another, unless the caller wants none.
    pub fn set_all(&self, values: impl IntoIterator<Item = T>) {
        if !self.is_null() {
            values.into_iter().enumerate().for_each(|(index, value)| Out(self.0.wrapping_add(index)).set(value));
        }
    }

    /// The same memory, where the caller has put something in it.
    pub fn input(&self) -> In<T> {
        In(self.0)
    }
}

impl Out<c_void> {
    /// The bytes in a range that the caller has vouched for. The pointer is not null.
    pub fn bytes(&mut self, offset: usize, length: usize) -> &mut [u8] {
        assert!(!self.is_null());
        // SAFETY: the call's other arguments describe this range, which the caller leaves alone meanwhile.
        unsafe { slice::from_raw_parts_mut(self.0.cast::<u8>().add(offset), length) }
    }

    /// The places that it lists, as `CL_PROGRAM_BINARIES` takes them.
    pub fn places(&self, length: usize) -> Vec<Self> {
        self.input().cast().slice(length).unwrap_or_default().iter().map(|&place| Self(place)).collect()
    }
}

impl<T> Out<*const T> {
    /// A list of pointers that C declares writable, and that the driver only reads. It is null exactly if it is empty.
    pub fn pointers(&self, length: cl_uint) -> Result<Vec<In<T>>> {
        Ok(self.input().list(length)?.iter().map(|&pointer| In(pointer)).collect())
    }
}
