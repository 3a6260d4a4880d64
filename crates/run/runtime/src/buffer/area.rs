//! Reads, writes, copies, fills and maps of a box of bytes in a buffer.
//!
//! Given a [`Stream`], each works on that stream's card, after what the stream has been given before. It may then still
//! be running when the call returns, and the caller keeps its buffers and its memory until the stream has passed it.
//! Given none, it has ended when the call returns.

use std::ops::Range;

use super::residence::{HOST, Places, Residence, Storage};
use super::{Extent, Layout};
use crate::cuda::Side;
use crate::{Result, Stream};

/// A box of bytes that lies within a buffer.
pub struct Area<'a> {
    storage: &'a Storage,
    /// In the whole storage.
    layout: Layout,
    extent: Extent,
}

/// Copies bytes between ranges that may overlap. A range is not copied to itself, since it may be read-only.
///
/// # Safety
/// As for [`std::ptr::copy`].
pub(super) unsafe fn copy_unless_same(from: *const u8, to: *mut u8, length: usize) {
    if from != to {
        // SAFETY: the caller's promise is the same.
        unsafe { std::ptr::copy(from, to, length) };
    }
}

impl<'a> Area<'a> {
    pub(super) fn new(storage: &'a Storage, layout: Layout, extent: Extent) -> Self {
        Self { storage, layout, extent }
    }

    /// From its first byte to its last, with the gaps between its rows.
    fn span(&self) -> Range<usize> {
        self.layout.offset..self.layout.end(self.extent)
    }

    fn host_at(&self, offset: usize) -> *mut u8 {
        self.storage.host.start().wrapping_add(offset)
    }

    /// Records that its rows are current at these places and no others. The gaps may be mapped, and are left alone.
    fn record(&self, residence: &mut Residence<'_>, places: Places) {
        if !residence.is_recorded(places, self.span()) {
            self.layout.ranges(self.extent).for_each(|range| residence.record(range, places));
        }
    }

    fn side(&self, residence: &Residence<'_>, place: Places) -> Side {
        Side::on_card(residence.memory(place).address(), self.layout)
    }

    /// Readies it to be read on a stream's card.
    fn source_on(&self, stream: &Stream) -> Result<Side> {
        let mut residence = self.storage.start_residence();
        let place = residence.settle_on(stream.device())?;
        residence.bring(place, self.span())?;
        Ok(self.side(&residence, place))
    }

    /// Readies it to be overwritten on a stream's card.
    fn target_on(&self, stream: &Stream) -> Result<Side> {
        let mut residence = self.storage.start_residence();
        let place = residence.settle_on(stream.device())?;
        // The next launch would otherwise bring the gaps one at a time.
        if !self.layout.is_unbroken(self.extent) {
            residence.bring(place, self.span())?;
        }
        self.record(&mut residence, place);
        Ok(self.side(&residence, place))
    }

    /// Readies it to be overwritten on the host.
    fn target_on_host(&self) {
        if let Some(mut residence) = self.storage.residence_for_writing() {
            self.record(&mut residence, HOST);
        }
    }

    /// Its place on a stream's card, if it is all current there and not on the host.
    fn only_on(&self, stream: &Stream) -> Option<Side> {
        let residence = self.storage.residence()?;
        let place = residence.place_of(stream.device())?;
        let is_there = residence.is_current(place, self.span()) && !residence.is_current(HOST, self.span());
        is_there.then(|| self.side(&residence, place))
    }

    /// Copies it to a box in the host's memory. On a stream, that waits for the stream unless the memory is pinned.
    ///
    /// # Safety
    /// The box of this layout at `into` can be written, and nothing else uses it until the copy has ended.
    pub unsafe fn read(&self, into: *mut u8, layout: Layout, stream: Option<&Stream>) -> Result<()> {
        if let Some(stream) = stream {
            let is_pinned = stream.is_pinned(into, layout, self.extent);
            let source = if is_pinned { Some(self.source_on(stream)?) } else { self.only_on(stream) };
            if let Some(source) = source {
                // SAFETY: the source is within the mirror, and the caller vouches for the target.
                return unsafe { stream.copy(source, Side::on_host(into, layout), self.extent) };
            }
            stream.finish()?;
        }
        let residence = self.storage.residence();
        for (from, to, length) in self.layout.runs(layout, self.extent) {
            // SAFETY: each run is within the buffer on one side, and within the caller's box on the other.
            unsafe {
                match &residence {
                    Some(residence) => residence.read(from..from + length, into.add(to))?,
                    None => copy_unless_same(self.host_at(from), into.add(to), length),
                }
            }
        }
        Ok(())
    }

    /// Overwrites it with a box in the host's memory. With no stream, the bytes go to the device that last used them.
    ///
    /// # Safety
    /// The box of this layout at `from` can be read, and stays the same until the copy has ended.
    pub unsafe fn write(&self, from: *const u8, layout: Layout, stream: Option<&Stream>) -> Result<()> {
        if let Some(stream) = stream {
            let source = Side::on_host(from.cast_mut(), layout);
            // SAFETY: the target is within the mirror, and the caller vouches for the source.
            return unsafe { stream.copy(source, self.target_on(stream)?, self.extent) };
        }
        let mut memory = None;
        if let Some(mut residence) = self.storage.residence_for_writing() {
            let home = residence.home();
            self.record(&mut residence, home.unwrap_or(HOST));
            memory = home.map(|home| residence.memory(home).clone());
        }
        for (to, at, length) in self.layout.runs(layout, self.extent).filter(|&(.., length)| length > 0) {
            // SAFETY: each run is within the buffer on one side, and within the caller's box on the other.
            unsafe {
                match &memory {
                    Some(memory) => memory.write(to, std::slice::from_raw_parts(from.add(at), length))?,
                    None => copy_unless_same(from.add(at), self.host_at(to), length),
                }
            }
        }
        Ok(())
    }

    /// Whether the two share a byte of one buffer.
    pub fn overlaps(&self, other: &Area<'_>) -> bool {
        std::ptr::eq(self.storage, other.storage) && self.layout.overlaps(self.extent, other.layout, other.extent)
    }

    /// Overwrites it with an area of the same extent that it does not overlap.
    pub fn copy_from(&self, source: &Area<'_>, stream: Option<&Stream>) -> Result<()> {
        assert_eq!(self.extent, source.extent);
        if let Some(stream) = stream {
            // SAFETY: each side is within its mirror.
            return unsafe { stream.copy(source.source_on(stream)?, self.target_on(stream)?, self.extent) };
        }
        self.target_on_host();
        // SAFETY: this area is within the host's memory, and commands that use it are kept away.
        unsafe { source.read(self.host_at(0), self.layout, None) }
    }

    /// Repeats a pattern along each row.
    ///
    /// # Safety
    /// The pattern lasts until the fill has ended.
    pub unsafe fn fill(&self, pattern: &[u8], stream: Option<&Stream>) -> Result<()> {
        /// The source of the host's copies, which stays in the first cache.
        const BLOCK: usize = 16 << 10;

        if let Some(stream) = stream {
            // SAFETY: the target is within the mirror, and the caller vouches for the pattern.
            return unsafe { stream.fill(self.target_on(stream)?, self.extent, pattern) };
        }
        self.target_on_host();
        let block = pattern.repeat(self.span().len().min(BLOCK).div_ceil(pattern.len()).max(1));
        for range in self.layout.ranges(self.extent) {
            // SAFETY: the range is within the host's memory, and commands that use it are kept away.
            let bytes = unsafe { std::slice::from_raw_parts_mut(self.host_at(range.start), range.len()) };
            bytes.chunks_mut(block.len()).for_each(|chunk| chunk.copy_from_slice(&block[..chunk.len()]));
        }
        Ok(())
    }

    /// Makes it current on a stream's card, or else on the host.
    pub fn migrate(&self, stream: Option<&Stream>) -> Result<()> {
        match stream {
            Some(stream) => self.source_on(stream).map(drop),
            None => self.storage.use_on_host(self.span(), false),
        }
    }

    /// Puts its bytes at their address on the host. On a stream, that may wait for the stream unless they are pinned.
    pub fn map(&self, stream: Option<&Stream>) -> Result<()> {
        if self.storage.residence_for_writing().is_none_or(|residence| residence.is_current(HOST, self.span())) {
            return Ok(());
        }
        if let Some(stream) = stream {
            // They are not recorded as being on the host, since they may not be there yet.
            if let Some(source) = self.only_on(stream).filter(|_| !self.storage.may_be_read_only) {
                // SAFETY: one side is within the mirror, and the other within the host's memory.
                return unsafe { stream.copy(source, Side::on_host(self.host_at(0), self.layout), self.extent) };
            }
            stream.finish()?;
        }
        let mut residence = self.storage.start_residence();
        self.layout.ranges(self.extent).try_for_each(|range| residence.bring(HOST, range))
    }

    /// Takes in what the host has written at its address. A stream's card gets the bytes now, if it has the buffer.
    pub fn unmap(&self, stream: Option<&Stream>) -> Result<()> {
        let Some(mut residence) = self.storage.residence_for_writing() else { return Ok(()) };
        let card = stream.and_then(|stream| residence.place_of(stream.device()));
        self.record(&mut residence, HOST | card.unwrap_or(0));
        let Some((stream, card)) = stream.zip(card) else { return Ok(()) };
        let target = self.side(&residence, card);
        drop(residence);
        // SAFETY: one side is within the host's memory, and the other within the mirror.
        unsafe { stream.copy(Side::on_host(self.host_at(0), self.layout), target, self.extent) }
    }
}
