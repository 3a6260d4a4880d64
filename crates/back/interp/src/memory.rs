//! Checked access to bytes: a launch's buffers, which other threads share, and the blocks that a group owns.

use std::marker::PhantomData;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU32, AtomicU64};

use abreast_ir::{Extent, Origin, Scalar};

/// Bytes that may be read and written for `'a`.
#[derive(Clone, Copy)]
pub struct Bytes<'a> {
    base: *mut u8,
    size: u64,
    lifetime: PhantomData<&'a mut [u8]>,
}

/// A table of origins whose bytes are there.
#[derive(Clone, Copy)]
pub struct Buffers<'a>(&'a [Origin]);

impl<'a> Buffers<'a> {
    /// # Safety
    ///
    /// As for [`crate::Interpreter::run`].
    pub unsafe fn new(origins: &'a [Origin]) -> Self {
        Self(origins)
    }

    /// A buffer's bytes. There are none for one that does not exist.
    #[inline]
    pub fn bytes(self, index: u32) -> Bytes<'a> {
        match self.0.get(index as usize) {
            Some(origin) => Bytes { base: origin.base as *mut u8, size: origin.size, lifetime: PhantomData },
            None => Bytes::of(&mut []),
        }
    }
}

impl<'a> Bytes<'a> {
    /// The bytes of a block.
    #[inline]
    pub fn of(block: &'a mut [u64]) -> Self {
        Self { base: block.as_mut_ptr().cast(), size: size_of_val(block) as u64, lifetime: PhantomData }
    }

    /// Those of one of a block's variables.
    #[inline]
    pub fn variable(self, extent: Extent) -> Self {
        assert!(extent.end() <= self.size, "a variable lies outside its block");
        Self { base: self.base.wrapping_add(extent.place as usize), size: extent.size.into(), ..self }
    }

    #[inline]
    fn pointer(self, offset: u64, scalar: Scalar) -> Option<*mut u8> {
        let inside = offset < self.size && u64::from(scalar.size()) <= self.size - offset;
        inside.then(|| self.base.wrapping_add(offset as usize))
    }

    #[inline]
    pub fn read(self, offset: u64, scalar: Scalar) -> Option<u64> {
        let pointer = self.pointer(offset, scalar)?;
        // SAFETY: the scalar is inside the bytes. A kernel that races reads some bits, and any bits are a number.
        Some(unsafe {
            match scalar.size() {
                1 => pointer.read().into(),
                2 => pointer.cast::<u16>().read_unaligned().into(),
                4 => pointer.cast::<u32>().read_unaligned().into(),
                _ => pointer.cast::<u64>().read_unaligned(),
            }
        })
    }

    #[inline]
    pub fn write(self, offset: u64, scalar: Scalar, bits: u64) -> Option<()> {
        let pointer = self.pointer(offset, scalar)?;
        // SAFETY: the scalar is inside the bytes.
        unsafe {
            match scalar.size() {
                1 => pointer.write(bits as u8),
                2 => pointer.cast::<u16>().write_unaligned(bits as u16),
                4 => pointer.cast::<u32>().write_unaligned(bits as u32),
                _ => pointer.cast::<u64>().write_unaligned(bits),
            }
        }
        Some(())
    }

    /// Updates an integer atomically and returns its old value. One that is misaligned counts as out of range.
    pub fn update(self, offset: u64, scalar: Scalar, new: impl Fn(u64) -> u64) -> Option<u64> {
        let pointer =
            self.pointer(offset, scalar).filter(|pointer| pointer.addr().is_multiple_of(scalar.size() as usize))?;
        if scalar == Scalar::I32 {
            // SAFETY: the integer is inside the bytes, and aligned.
            let atomic = unsafe { AtomicU32::from_ptr(pointer.cast()) };
            return atomic.fetch_update(SeqCst, SeqCst, |old| Some(new(old.into()) as u32)).ok().map(u64::from);
        }
        // SAFETY: as above.
        unsafe { AtomicU64::from_ptr(pointer.cast()) }.fetch_update(SeqCst, SeqCst, |old| Some(new(old))).ok()
    }
}
