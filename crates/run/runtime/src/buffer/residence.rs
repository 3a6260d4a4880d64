//! Which bytes of a buffer are current where.
//!
//! A buffer has memory on the host, and a mirror on each device that has used it. Each range is current in one or more
//! of those places. Sub-buffers are only ranges, so several devices can work on parts of one buffer at once.
//!
//! A range is recorded as written when the command that writes it starts. That is soon enough, because whatever reads
//! it next is behind that command in a stream, or waits for its end. Bringing a range somewhere ends before the call
//! returns, since commands that only read it do not wait for each other.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use rangemap::RangeMap;

use crate::cuda::Pinned;
use crate::memory::HostMemory;
use crate::sync::{Guard, Lock};
use crate::{Backend, DeviceMemory, Error, ErrorKind, Result, Sharing, Stream};

/// A set of places, a bit for each.
pub(super) type Places = u128;

pub(super) const HOST: Places = 1;
/// The bytes are zeros that nothing has written, so a device can make them for itself.
const ZEROS: Places = 2;
const FIRST_MIRROR: Places = 4;

/// A smaller buffer may share its pages with other data, and is copied in microseconds anyway.
const SMALLEST_PINNED: usize = 256 << 10;

/// The bytes that a buffer and its parts share.
pub(super) struct Storage {
    /// It is first, so that the host's pages are unpinned before they are freed.
    state: Lock<State>,
    pub host: HostMemory,
    pub size: usize,
    pub may_be_read_only: bool,
    pub sharing: Option<Sharing>,
    /// Whether a device has used it. Until then every byte is on the host, and nothing takes the lock.
    is_mirrored: AtomicBool,
    /// Whether the host's bytes may have become other than zeros before that.
    is_touched: AtomicBool,
}

#[derive(Default)]
struct State {
    current: RangeMap<usize, Places>,
    mirrors: Vec<Mirror>,
    /// The place of the latest launch, if it was not on the host.
    home: Option<Places>,
    pinned: Option<Pinned>,
}

struct Mirror {
    device: &'static dyn Backend,
    memory: Arc<dyn DeviceMemory>,
}

/// The record of a storage, while its lock is held.
pub(super) struct Residence<'a> {
    storage: &'a Storage,
    state: Guard<'a, State>,
}

impl Storage {
    pub fn new(host: HostMemory, size: usize, may_be_read_only: bool) -> Self {
        let is_touched = host.is_borrowed().into();
        Self {
            state: Lock::default(),
            host,
            size,
            may_be_read_only,
            sharing: None,
            is_mirrored: false.into(),
            is_touched,
        }
    }

    /// Its record, unless all of it has always been on the host.
    pub fn residence(&self) -> Option<Residence<'_>> {
        self.is_mirrored.load(SeqCst).then(|| self.start_residence())
    }

    /// As [`Self::residence`], for a caller that may write the host's bytes.
    pub fn residence_for_writing(&self) -> Option<Residence<'_>> {
        // A thread that makes the first mirror meanwhile either sees this store, or is seen by the load that follows.
        if !self.is_touched.load(SeqCst) {
            self.is_touched.store(true, SeqCst);
        }
        self.residence()
    }

    /// Its record, which begins now if it has none.
    pub fn start_residence(&self) -> Residence<'_> {
        let mut residence = Residence { storage: self, state: self.state.lock() };
        if residence.state.current.is_empty() {
            self.is_mirrored.store(true, SeqCst);
            let places = if self.is_touched.load(SeqCst) { HOST } else { HOST | ZEROS };
            residence.record(0..self.size, places);
        }
        residence
    }

    /// Readies a range for code that runs on the host.
    pub fn use_on_host(&self, range: Range<usize>, is_written: bool) -> Result<()> {
        let Some(mut residence) = self.residence_for_writing() else { return Ok(()) };
        residence.state.home = None;
        residence.use_at(HOST, range, is_written)
    }

    /// Readies a range for a launch on a device, and gives the address of the storage there.
    pub fn use_on(&self, device: &'static dyn Backend, range: Range<usize>, is_written: bool) -> Result<u64> {
        let mut residence = self.start_residence();
        let place = residence.settle_on(device)?;
        residence.state.home = Some(place);
        residence.use_at(place, range, is_written)?;
        Ok(residence.memory(place).address())
    }

    pub fn pin(&self, stream: &Stream) {
        if self.size < SMALLEST_PINNED || self.host.is_borrowed() {
            return;
        }
        let mut state = self.state.lock();
        if state.pinned.is_none() {
            // SAFETY: the pages are this storage's own, and it drops the pin before them.
            state.pinned = unsafe { stream.pin(self.host.start(), self.size) };
        }
    }
}

impl Residence<'_> {
    /// The place of a device's mirror, if it has one.
    pub fn place_of(&self, device: &dyn Backend) -> Option<Places> {
        let index = self.state.mirrors.iter().position(|mirror| std::ptr::addr_eq(mirror.device, device))?;
        Some(FIRST_MIRROR << index)
    }

    /// The place of a device's mirror, which is allocated if need be.
    pub fn settle_on(&mut self, device: &'static dyn Backend) -> Result<Places> {
        if let Some(place) = self.place_of(device) {
            return Ok(place);
        }
        let missing = || Error::new(ErrorKind::Device, "the device has no memory of its own");
        let memory = device.allocate(self.storage.size)?.ok_or_else(missing)?.into();
        let place = FIRST_MIRROR << self.state.mirrors.len();
        self.state.mirrors.push(Mirror { device, memory });
        Ok(place)
    }

    /// The mirror that the latest launch used, unless that was on the host.
    pub fn home(&self) -> Option<Places> {
        self.state.home
    }

    /// The memory of the first mirror among some places.
    pub fn memory(&self, places: Places) -> &Arc<dyn DeviceMemory> {
        &self.state.mirrors[(places / FIRST_MIRROR).trailing_zeros() as usize].memory
    }

    pub fn memory_on(&self, device: &dyn Backend) -> Option<Arc<dyn DeviceMemory>> {
        Some(self.memory(self.place_of(device)?).clone())
    }

    /// The pieces of a range, each with the places where it is current.
    fn pieces(&self, range: Range<usize>) -> impl Iterator<Item = (Range<usize>, Places)> {
        let (start, end) = (range.start, range.end);
        let pieces = self.state.current.overlapping(range).filter(move |_| start < end);
        pieces.map(move |(piece, &places)| (piece.start.max(start)..piece.end.min(end), places))
    }

    /// Whether all of a range is current at a place.
    pub fn is_current(&self, place: Places, range: Range<usize>) -> bool {
        self.pieces(range).all(|(_, places)| places & place != 0)
    }

    /// Whether the record of all of a range is just these places.
    pub fn is_recorded(&self, places: Places, range: Range<usize>) -> bool {
        self.pieces(range).all(|(_, recorded)| recorded == places)
    }

    /// Records that a range is current at these places and no others.
    pub fn record(&mut self, range: Range<usize>, places: Places) {
        if !range.is_empty() {
            self.state.current.insert(range, places);
        }
    }

    fn use_at(&mut self, place: Places, range: Range<usize>, is_written: bool) -> Result<()> {
        if !self.is_recorded(place, range.clone()) {
            self.bring(place, range.clone())?;
            if is_written {
                self.record(range, place);
            }
        }
        Ok(())
    }

    /// Makes a range current at a place. Bytes go from one device to another through the host.
    pub fn bring(&mut self, place: Places, range: Range<usize>) -> Result<()> {
        let stale: Vec<_> = self.pieces(range).filter(|(_, places)| places & place == 0).collect();
        for (piece, places) in stale {
            if places & HOST == 0 {
                self.download(self.memory(places).as_ref(), piece.clone())?;
            }
            if places & ZEROS != 0 {
                self.memory(place).clear(piece.start, piece.len())?;
            } else if place != HOST {
                // SAFETY: the piece is within the host's memory, and commands that write it are kept away.
                let bytes = unsafe { std::slice::from_raw_parts(self.host_at(piece.start), piece.len()) };
                self.memory(place).write(piece.start, bytes)?;
            }
            self.record(piece, places | HOST | place);
        }
        Ok(())
    }

    fn host_at(&self, offset: usize) -> *mut u8 {
        self.storage.host.start().wrapping_add(offset)
    }

    fn download(&self, memory: &dyn DeviceMemory, piece: Range<usize>) -> Result<()> {
        let host = std::ptr::slice_from_raw_parts_mut(self.host_at(piece.start), piece.len());
        if !self.storage.may_be_read_only {
            // SAFETY: the piece is within the host's memory, where nobody uses it while it is stale.
            return memory.read(piece.start, unsafe { &mut *host });
        }
        let mut bytes = vec![0; piece.len()];
        memory.read(piece.start, &mut bytes)?;
        // SAFETY: as above. Memory that a kernel has changed can be written.
        unsafe {
            if *host != *bytes {
                (*host).copy_from_slice(&bytes);
            }
        }
        Ok(())
    }

    /// Copies a range out, each piece from wherever it is current.
    ///
    /// # Safety
    /// `into` can be written for the range's length.
    pub unsafe fn read(&self, range: Range<usize>, into: *mut u8) -> Result<()> {
        for (piece, places) in self.pieces(range.clone()) {
            let into = into.wrapping_add(piece.start - range.start);
            if places & HOST != 0 {
                // SAFETY: the piece is within the host's memory, which the caller's may overlap if it is borrowed.
                unsafe { super::area::copy_unless_same(self.host_at(piece.start), into, piece.len()) };
            } else {
                // SAFETY: the caller vouches for these bytes.
                self.memory(places).read(piece.start, unsafe { std::slice::from_raw_parts_mut(into, piece.len()) })?;
            }
        }
        Ok(())
    }
}
