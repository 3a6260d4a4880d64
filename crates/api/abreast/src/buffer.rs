//! Arrays that kernels read and write.

use std::cell::Cell;
use std::marker::PhantomData;

use crate::{Error, ErrorKind, Pod, Result};

/// An array that kernels read and write. It belongs to no device, and moves to wherever it is used.
///
/// Like a [`Cell`], it changes through a shared reference, and so may be sent to another thread but not shared.
pub struct Buffer<T> {
    pub(crate) bytes: abreast_runtime::Buffer,
    length: usize,
    elements: PhantomData<Cell<T>>,
}

impl<T: Pod> Buffer<T> {
    /// `length` zeros. Large buffers take memory only as they are touched.
    pub fn zeros(length: usize) -> Result<Self> {
        const { assert!(align_of::<T>() <= 128, "a buffer is aligned to 128 bytes") };
        let too_long = || Error::new(ErrorKind::Invalid, format!("a buffer of {length} elements is too large"));
        let bytes = abreast_runtime::Buffer::zeroed(length.checked_mul(size_of::<T>()).ok_or_else(too_long)?)?;
        Ok(Self { bytes, length, elements: PhantomData })
    }

    /// A copy of `elements`.
    pub fn from_slice(elements: &[T]) -> Result<Self> {
        let buffer = Self::zeros(elements.len())?;
        buffer.write(0, elements)?;
        Ok(buffer)
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.length
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// Copies `elements` in, from the index `start` on.
    pub fn write(&self, start: usize, elements: &[T]) -> Result<()> {
        Ok(self.bytes.write(start.saturating_mul(size_of::<T>()), bytemuck::cast_slice(elements))?)
    }

    /// Fills `elements`, from the index `start` on.
    pub fn read(&self, start: usize, elements: &mut [T]) -> Result<()> {
        Ok(self.bytes.read(start.saturating_mul(size_of::<T>()), bytemuck::cast_slice_mut(elements))?)
    }

    /// A copy of every element.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut elements = vec![T::zeroed(); self.length];
        self.read(0, &mut elements)?;
        Ok(elements)
    }

    /// The elements themselves. Nothing is copied unless a GPU has them.
    pub fn as_mut_slice(&mut self) -> Result<&mut [T]> {
        let start = self.bytes.host_pointer()?.cast();
        // SAFETY: the memory is aligned, initialised and this long, and any bits are a `T`. Nothing else shares it,
        // and launches, which end before they return, cannot borrow the buffer while the slice lives.
        Ok(unsafe { std::slice::from_raw_parts_mut(start, self.length) })
    }
}

impl<T> std::fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Buffer<{}>[{}]", std::any::type_name::<T>(), self.length)
    }
}
