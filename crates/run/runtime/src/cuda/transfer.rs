//! Copies and fills of boxes of bytes, on a stream.

use std::{ptr, slice};

use super::driver::{self, BoxCopy, BoxSide, Driver};
use super::staging;
use super::stream::Stream;
use crate::{Extent, Layout, Result};

/// The largest pitch that every card copies with.
const MOST_PITCH: usize = i32::MAX as usize;

/// A box on the host or on the card. Its layout's offset is its address.
#[derive(Clone, Copy)]
pub struct Side {
    is_on_host: bool,
    layout: Layout,
}

impl Side {
    pub fn on_host(start: *mut u8, layout: Layout) -> Self {
        Self { is_on_host: true, layout: layout.shifted(start.expose_provenance()) }
    }

    pub fn on_card(start: u64, layout: Layout) -> Self {
        Self { is_on_host: false, layout: layout.shifted(start as usize) }
    }

    fn shifted(self, by: usize) -> Self {
        Self { layout: self.layout.shifted(by), ..self }
    }

    /// As the driver describes it, if it can.
    fn described(self) -> Option<BoxSide> {
        let Layout { offset, row_pitch: pitch, slice_pitch } = self.layout;
        let memory_type = if self.is_on_host { driver::HOST_MEMORY } else { driver::DEVICE_MEMORY };
        let (host, device) = if self.is_on_host { (offset, 0) } else { (0, offset as u64) };
        let side = BoxSide { memory_type, host, device, pitch, height: slice_pitch / pitch, ..BoxSide::default() };
        (pitch <= MOST_PITCH && slice_pitch.is_multiple_of(pitch)).then_some(side)
    }
}

impl Stream {
    /// The most bytes of pageable memory that the driver takes at once, without waiting for the stream.
    pub const IMMEDIATE_WRITE: usize = 64 << 10;

    /// Copies a box. At least one side is on the card. If the target is pageable, the copy has ended on return.
    ///
    /// # Safety
    /// Each side is valid until the copy has ended, and they do not overlap.
    pub(crate) unsafe fn copy(&self, source: Side, target: Side, extent: Extent) -> Result<()> {
        if extent[0] == 0 {
            return Ok(());
        }
        let is_pageable = |side: Side| side.is_on_host && !self.is_pinned(ptr::null(), side.layout, extent);
        let is_unbroken = source.layout.is_unbroken(extent) && target.layout.is_unbroken(extent);
        let (from, to, length) = (source.layout.offset, target.layout.offset, extent.iter().product());
        if is_unbroken && length >= staging::SMALLEST {
            if is_pageable(source) {
                // SAFETY: the caller vouches for both sides.
                return unsafe { staging::upload(&self.raw, to as u64, slice::from_raw_parts(host(from), length)) };
            }
            if is_pageable(target) {
                // SAFETY: the caller vouches for both sides.
                return unsafe {
                    staging::download(&self.raw, from as u64, slice::from_raw_parts_mut(host(to), length))
                };
            }
        }
        match source.described().zip(target.described()).filter(|_| !is_unbroken) {
            Some((source, target)) => {
                let copy = BoxCopy { source, target, extent };
                // SAFETY: the caller vouches for both sides.
                let start = |driver: &Driver, stream| unsafe { (driver.start_box_copy)(&copy, stream) };
                self.raw.issue("copy a rectangle", start)?;
            }
            None => {
                for (from, to, length) in source.layout.runs(target.layout, extent) {
                    // SAFETY: the caller vouches for both sides.
                    self.raw.issue("copy a buffer", |driver, stream| unsafe {
                        match (source.is_on_host, target.is_on_host) {
                            (true, _) => (driver.start_upload)(to as u64, host(from), length, stream),
                            (_, true) => (driver.start_download)(host(to), from as u64, length, stream),
                            _ => (driver.start_copy)(to as u64, from as u64, length, stream),
                        }
                    })?;
                }
            }
        }
        if is_pageable(target) { self.raw.synchronize() } else { Ok(()) }
    }

    /// Repeats a pattern along each row of a box on the card.
    ///
    /// # Safety
    /// The box and the pattern are valid until the fill has ended.
    pub(crate) unsafe fn fill(&self, target: Side, mut extent: Extent, pattern: &[u8]) -> Result<()> {
        if target.layout.is_unbroken(extent) {
            extent = [extent.iter().product(), 1, 1];
        }
        // SAFETY: the row is within the box.
        let mut done = [unsafe { self.start_row(target, extent[0], pattern) }?, 1, 1];
        // The part that is done doubles: along the row, then down the slice, then through the slices.
        let pitches = [1, target.layout.row_pitch, target.layout.slice_pitch];
        for axis in 0..3 {
            while done[axis] < extent[axis] {
                let mut part = done;
                part[axis] = done[axis].min(extent[axis] - done[axis]);
                // SAFETY: both parts are within the box, and the second starts where the first ends.
                unsafe { self.copy(target, target.shifted(done[axis] * pitches[axis]), part) }?;
                done[axis] += part[axis];
            }
        }
        Ok(())
    }

    /// Fills the start of a row, and says how many bytes that was. The card itself repeats only bytes and words.
    ///
    /// # Safety
    /// The row and the pattern are valid until the fill has ended.
    unsafe fn start_row(&self, row: Side, length: usize, pattern: &[u8]) -> Result<usize> {
        let address = row.layout.offset as u64;
        let repeats_after = |period: usize| {
            let cycle = || pattern.iter().cycle();
            cycle().zip(cycle().skip(period)).take(pattern.len()).all(|(first, second)| first == second)
        };
        let has_words = repeats_after(4) && address.is_multiple_of(4) && length.is_multiple_of(4);
        if length == 0 {
            Ok(0)
        } else if has_words {
            let word = u32::from_le_bytes(std::array::from_fn(|index| pattern[index % pattern.len()]));
            // SAFETY: the caller vouches for the row.
            self.raw.issue("fill a buffer", |driver, on| unsafe {
                (driver.start_word_fill)(address, word, length / 4, on)
            })?;
            Ok(length)
        } else if repeats_after(1) {
            // SAFETY: the caller vouches for the row.
            self.raw.issue("fill a buffer", |driver, on| unsafe {
                (driver.start_byte_fill)(address, pattern[0], length, on)
            })?;
            Ok(length)
        } else {
            let length = length.min(pattern.len());
            // SAFETY: the caller vouches for the row and the pattern.
            self.raw.issue("fill a buffer", |driver, on| unsafe {
                (driver.start_upload)(address, pattern.as_ptr(), length, on)
            })?;
            Ok(length)
        }
    }
}

fn host(address: usize) -> *mut u8 {
    ptr::with_exposed_provenance_mut(address)
}
