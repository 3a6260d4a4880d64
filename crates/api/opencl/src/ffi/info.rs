//! The answer to a `clGet…Info` query.

use std::ffi::c_void;

use opencl_sys::{CL_INVALID_VALUE, CL_NAME_VERSION_MAX_NAME_SIZE, cl_version};
use smallvec::SmallVec;

use super::{Out, Result, require};

/// The bytes of an answer.
#[derive(Default)]
pub struct Info(SmallVec<[u8; 24]>);

impl Info {
    /// An array of numbers.
    pub fn list<T: bytemuck::NoUninit>(values: &[T]) -> Self {
        Self(bytemuck::cast_slice::<T, u8>(values).into())
    }

    /// An array of handles.
    pub fn handles(handles: impl IntoIterator<Item = *mut c_void>) -> Self {
        Self(handles.into_iter().flat_map(|handle| handle.expose_provenance().to_ne_bytes()).collect())
    }

    /// A null pointer.
    pub fn null() -> Self {
        0usize.into()
    }

    /// An array of `cl_name_version`.
    pub fn versioned<'a>(entries: impl IntoIterator<Item = (&'a str, cl_version)>) -> Self {
        let entry = |(name, version): (&'a str, cl_version)| {
            let name = name.bytes().chain(std::iter::repeat(0)).take(CL_NAME_VERSION_MAX_NAME_SIZE);
            version.to_ne_bytes().into_iter().chain(name)
        };
        Self(entries.into_iter().flat_map(entry).collect())
    }

    /// A string that need not be UTF-8.
    pub fn terminated(bytes: &[u8]) -> Self {
        let mut info = Self(bytes.into());
        info.0.push(0);
        info
    }

    /// Gives the caller the answer and its size, if it wants them.
    pub fn answer(&self, room: usize, mut value: Out<c_void>, size: Out<usize>) -> Result {
        if !value.is_null() {
            require(room >= self.0.len(), CL_INVALID_VALUE)?;
            value.bytes(0, self.0.len()).copy_from_slice(&self.0);
        }
        size.set(self.0.len());
        Ok(())
    }
}

macro_rules! conversions {
    ($($($ty:ty),* => |$value:ident| $info:expr;)*) => {$($(
        impl From<$ty> for Info {
            fn from($value: $ty) -> Self {
                $info
            }
        }
    )*)*};
}

conversions! {
    i32, u32, u64, usize => |number| Self::list(&[number]);
    bool => |truth| u32::from(truth).into();
    &str, &String, String => |text| Self::terminated(text.as_bytes());
    *mut c_void => |handle| Self::handles([handle]);
}
