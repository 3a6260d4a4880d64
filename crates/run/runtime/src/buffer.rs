//! Bytes that kernels read and write, on whichever devices use them.

mod area;
mod layout;
mod residence;

use std::sync::Arc;

pub use area::Area;
pub use layout::{Extent, Layout};
use residence::Storage;

use crate::memory::{ALIGNMENT, HostMemory};
use crate::{Backend, DeviceMemory, Error, ErrorKind, Result, Stream};

/// A buffer, or part of one. Clones share the bytes.
///
/// Nothing here orders accesses: the caller keeps transfers apart from launches that use the same bytes, as an
/// OpenCL queue does. The `abreast` crate has the type system do so.
#[derive(Clone)]
pub struct Buffer {
    storage: Arc<Storage>,
    offset: usize,
    size: usize,
}

/// How the host reaches a shared allocation, whose address is the same in the host and in every kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sharing {
    /// Through maps and transfers, as with any buffer. On a card it stays there between launches.
    Mapped,
    /// At any time between launches, so each one on a card ends by bringing it back.
    Direct,
}

impl Buffer {
    /// A shared allocation of zeros, aligned to a power of two.
    pub fn shared(size: usize, align: usize, sharing: Sharing) -> Result<Self> {
        let padded = size.saturating_add(if align > ALIGNMENT { align } else { 0 });
        let mut storage = Storage::new(HostMemory::zeroed(padded)?, padded, false);
        storage.sharing = Some(sharing);
        let start = storage.host.start().addr();
        let buffer = Self::whole(storage).part(start.next_multiple_of(align) - start, size)?;
        if sharing == Sharing::Direct {
            buffer.host_pointer()?;
        }
        Ok(buffer)
    }

    /// How the host reaches it, if it is a shared allocation or part of one.
    pub fn sharing(&self) -> Option<Sharing> {
        self.storage.sharing
    }

    /// `size` zero bytes, aligned to 128.
    pub fn zeroed(size: usize) -> Result<Self> {
        Ok(Self::whole(Storage::new(HostMemory::zeroed(size)?, size, false)))
    }

    /// A copy of `bytes`.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let buffer = Self::zeroed(bytes.len())?;
        buffer.write(0, bytes)?;
        Ok(buffer)
    }

    /// A buffer in the caller's memory, which is current after [`Self::host_pointer`] and after launches on the host.
    ///
    /// # Safety
    /// `size` bytes at `start` stay valid, for reading and for whatever kernels write, while any clone or part is used.
    pub unsafe fn borrowed(start: *mut u8, size: usize) -> Self {
        Self::whole(Storage::new(HostMemory::borrowed(start), size, false))
    }

    /// As [`Self::borrowed`], for memory that may be read-only. Bytes that come back from a device are stored only if
    /// they have changed.
    ///
    /// # Safety
    /// As for [`Self::borrowed`].
    pub unsafe fn borrowed_for_reading(start: *mut u8, size: usize) -> Self {
        Self::whole(Storage::new(HostMemory::borrowed(start), size, true))
    }

    fn whole(storage: Storage) -> Self {
        Self { size: storage.size, offset: 0, storage: Arc::new(storage) }
    }

    /// Its length in bytes.
    pub fn size(&self) -> usize {
        self.size
    }

    /// A sub-buffer. Kernels cannot reach the rest through it.
    pub fn part(&self, offset: usize, size: usize) -> Result<Self> {
        Ok(Self { storage: self.storage.clone(), offset: self.locate(offset, size)?, size })
    }

    /// Where a range is in the storage.
    fn locate(&self, offset: usize, size: usize) -> Result<usize> {
        if offset.checked_add(size).is_none_or(|end| end > self.size) {
            let message = format!("{size} bytes at offset {offset} do not fit in a buffer of {} bytes", self.size);
            return Err(Error::new(ErrorKind::OutOfRange, message));
        }
        Ok(self.offset + offset)
    }

    /// A box of its bytes.
    pub fn area(&self, layout: Layout, extent: Extent) -> Result<Area<'_>> {
        let offset = self.locate(layout.offset, layout.end(extent) - layout.offset)?;
        Ok(Area::new(&self.storage, Layout { offset, ..layout }, extent))
    }

    /// A range of its bytes.
    pub fn range(&self, offset: usize, size: usize) -> Result<Area<'_>> {
        let extent = [size, 1, 1];
        Ok(Area::new(&self.storage, Layout::packed(self.locate(offset, size)?, extent), extent))
    }

    /// Brings the bytes to the host, to be read or written there until the next launch on a device with its own memory.
    pub fn host_pointer(&self) -> Result<*mut u8> {
        self.storage.use_on_host(self.offset..self.offset + self.size, true)?;
        Ok(self.host_address())
    }

    /// Where its bytes are when they are on the host. They are not brought there.
    pub fn host_address(&self) -> *mut u8 {
        self.storage.host.start().wrapping_add(self.offset)
    }

    /// Whether the two share a byte.
    pub fn overlaps(&self, other: &Buffer) -> bool {
        let (start, other_start) = (self.host_address().addr(), other.host_address().addr());
        start.max(other_start) < (start + self.size).min(other_start + other.size)
    }

    /// Copies bytes out, from wherever they are.
    pub fn read(&self, offset: usize, into: &mut [u8]) -> Result<()> {
        let layout = Layout::packed(0, [into.len(), 1, 1]);
        // SAFETY: the slice is a box of this layout.
        unsafe { self.range(offset, into.len())?.read(into.as_mut_ptr(), layout, None) }
    }

    /// Copies bytes in, to the device that last used the buffer.
    pub fn write(&self, offset: usize, from: &[u8]) -> Result<()> {
        let layout = Layout::packed(0, [from.len(), 1, 1]);
        // SAFETY: the slice is a box of this layout.
        unsafe { self.range(offset, from.len())?.write(from.as_ptr(), layout, None) }
    }

    /// Locks its pages on the host, so that a card copies to and from them by itself. It is only advice.
    pub fn pin(&self, stream: &Stream) {
        self.storage.pin(stream);
    }

    /// The memory that it has on a device, and its offset there.
    pub(crate) fn memory_on(&self, device: &dyn Backend) -> Option<(Arc<dyn DeviceMemory>, usize)> {
        Some((self.storage.residence()?.memory_on(device)?, self.offset))
    }

    /// Makes its bytes current on a device, and gives their address there. If they are to be written, every other
    /// copy of them becomes stale.
    pub(crate) fn address_on(&self, device: &'static dyn Backend, is_written: bool) -> Result<u64> {
        let range = self.offset..self.offset + self.size;
        if device.info().is_host() {
            self.storage.use_on_host(range, is_written)?;
            return Ok(self.host_address().expose_provenance() as u64);
        }
        Ok(self.storage.use_on(device, range, is_written)? + self.offset as u64)
    }

    /// Whether reading four bytes at its start, as generated code may, could touch a page that is not the caller's.
    pub(crate) fn needs_padding(&self) -> bool {
        let start = self.host_address().addr();
        self.size < 4 && self.storage.host.is_borrowed() && (self.size == 0 || start % 4096 > 4092)
    }
}
