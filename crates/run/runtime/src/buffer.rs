//! Bytes that kernels read and write, on whichever device last used them.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::memory::HostMemory;
use crate::{Backend, DeviceKind, DeviceMemory, Error, ErrorKind, Result};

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

struct Storage {
    host: HostMemory,
    size: usize,
    /// Whether the mirror has the current bytes, and the host stale ones. It changes only under the mirror's lock.
    away: AtomicBool,
    /// Whether the host's bytes may be other than zeros.
    touched: AtomicBool,
    mirror: Mutex<Option<Mirror>>,
}

struct Mirror {
    device: &'static dyn Backend,
    memory: Arc<dyn DeviceMemory>,
}

impl Buffer {
    /// `size` zero bytes, aligned to 128.
    pub fn zeroed(size: usize) -> Result<Self> {
        Ok(Self::whole(HostMemory::zeroed(size)?, size))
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
        Self::whole(HostMemory::borrowed(start), size)
    }

    fn whole(host: HostMemory, size: usize) -> Self {
        let touched = host.is_borrowed().into();
        let storage = Storage { host, size, away: false.into(), touched, mirror: Mutex::new(None) };
        Self { storage: Arc::new(storage), offset: 0, size }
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

    /// Brings the bytes to the host, to be read or written there until the next launch on a device with its own memory.
    pub fn host_pointer(&self) -> Result<*mut u8> {
        let storage = &*self.storage;
        if storage.away.load(Ordering::Acquire) {
            storage.fetch(&storage.lock())?;
        }
        if !storage.touched.load(Ordering::Relaxed) {
            storage.touched.store(true, Ordering::Relaxed);
        }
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
        self.locate(offset, into.len())?;
        if let Some((memory, start)) = self.device_memory() {
            return memory.read(start + offset, into);
        }
        // SAFETY: the range is within the buffer. `into` may overlap a borrowed one, which `copy` allows.
        unsafe { std::ptr::copy(self.host_pointer()?.add(offset), into.as_mut_ptr(), into.len()) };
        Ok(())
    }

    /// Copies bytes in, to wherever the buffer is.
    pub fn write(&self, offset: usize, from: &[u8]) -> Result<()> {
        self.locate(offset, from.len())?;
        if let Some((memory, start)) = self.device_memory() {
            return memory.write(start + offset, from);
        }
        // SAFETY: the range is within the buffer. `from` may overlap a borrowed one, which `copy` allows.
        unsafe { std::ptr::copy(from.as_ptr(), self.host_pointer()?.add(offset), from.len()) };
        Ok(())
    }

    /// Copies `size` bytes from `source`. The ranges may overlap.
    pub fn copy_from(&self, offset: usize, source: &Buffer, source_offset: usize, size: usize) -> Result<()> {
        self.locate(offset, size)?;
        source.locate(source_offset, size)?;
        if self.device_memory().is_some() || source.device_memory().is_some() {
            let mut bytes = vec![0; size];
            source.read(source_offset, &mut bytes)?;
            return self.write(offset, &bytes);
        }
        // SAFETY: each range is within its buffer.
        unsafe { std::ptr::copy(source.host_pointer()?.add(source_offset), self.host_pointer()?.add(offset), size) };
        Ok(())
    }

    /// Repeats `pattern` over `size` bytes.
    pub fn fill(&self, offset: usize, size: usize, pattern: &[u8]) -> Result<()> {
        self.locate(offset, size)?;
        let step = if self.device_memory().is_some() { 4 << 20 } else { 16 << 10 };
        let block = pattern.repeat(size.min(step).div_ceil(pattern.len().max(1)));
        (0..size)
            .step_by(block.len().max(1))
            .try_for_each(|done| self.write(offset + done, &block[..block.len().min(size - done)]))
    }

    /// The device memory that holds it now, and its offset there; `None` while it is on the host.
    pub fn device_memory(&self) -> Option<(Arc<dyn DeviceMemory>, usize)> {
        if !self.storage.away.load(Ordering::Acquire) {
            return None;
        }
        Some((self.storage.lock().as_ref()?.memory.clone(), self.offset))
    }

    /// Moves it to a device, and gives its address there.
    pub(crate) fn address_on(&self, device: &'static dyn Backend) -> Result<u64> {
        if matches!(device.info().kind, DeviceKind::Cpu | DeviceKind::Interpreter) {
            return Ok(self.host_pointer()?.expose_provenance() as u64);
        }
        let storage = &*self.storage;
        let mut mirror = storage.lock();
        if mirror.as_ref().is_some_and(|mirror| mirror.device.info().id != device.info().id) {
            storage.fetch(&mirror)?;
            *mirror = None;
        }
        let mirror = match &mut *mirror {
            Some(mirror) => mirror,
            empty => {
                let missing = || Error::new(ErrorKind::Device, "the device has no memory of its own");
                empty.insert(Mirror { device, memory: device.allocate(storage.size)?.ok_or_else(missing)?.into() })
            }
        };
        if !storage.away.load(Ordering::Relaxed) && storage.touched.load(Ordering::Relaxed) && storage.size > 0 {
            // SAFETY: the host's memory has this size, and the caller keeps other accesses away during a launch.
            mirror.memory.write(0, unsafe { std::slice::from_raw_parts(storage.host.start(), storage.size) })?;
        }
        storage.away.store(true, Ordering::Release);
        Ok(mirror.memory.address() + self.offset as u64)
    }

    /// Whether reading four bytes at its start, as generated code may, could touch a page that is not the caller's.
    pub(crate) fn needs_padding(&self) -> bool {
        let start = self.host_address().addr();
        self.size < 4 && self.storage.host.is_borrowed() && (self.size == 0 || start % 4096 > 4092)
    }
}

impl Storage {
    fn lock(&self) -> MutexGuard<'_, Option<Mirror>> {
        self.mirror.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes the host's bytes current.
    fn fetch(&self, mirror: &Option<Mirror>) -> Result<()> {
        if let Some(mirror) = mirror.as_ref().filter(|_| self.away.load(Ordering::Relaxed) && self.size > 0) {
            // SAFETY: the host's memory has this size, and nobody uses it while the bytes are away.
            mirror.memory.read(0, unsafe { std::slice::from_raw_parts_mut(self.host.start(), self.size) })?;
            self.touched.store(true, Ordering::Relaxed);
        }
        self.away.store(false, Ordering::Release);
        Ok(())
    }
}
