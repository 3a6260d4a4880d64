//! Large transfers to and from pageable memory, which a card cannot reach.
//!
//! They go through a few pinned stages. The pool's threads copy to or from one stage while the card works on another.
//! The driver would do the same on one thread, which is several times slower than the bus.

use std::collections::VecDeque;
use std::slice;

use super::event::Event;
use super::pinned::{STAGE_SIZE, Stage};
use super::stream::RawStream;
use crate::{Result, pool};

/// Below this, the driver's own staging is as quick as waking the threads.
pub const SMALLEST: usize = 2 * STAGE_SIZE;
/// One for the host, one for the card, and one so that neither waits when the other is late.
const STAGES: usize = 3;
/// So many threads fill the bus.
const MOST_THREADS: usize = 8;

/// # Safety
/// `from` can be read, and `to` written, for `length` bytes. They do not overlap.
unsafe fn copy_on_threads(from: *const u8, to: *mut u8, length: usize) {
    let share = length.div_ceil(pool::threads().min(MOST_THREADS)).next_multiple_of(4096);
    let (from, to) = (from.expose_provenance(), to.expose_provenance());
    pool::run(length.div_ceil(share), &|index| {
        let (start, length) = (index * share, share.min(length - index * share));
        // SAFETY: each call has its own part of the two ranges.
        unsafe {
            let from = slice::from_raw_parts(std::ptr::with_exposed_provenance::<u8>(from + start), length);
            slice::from_raw_parts_mut(std::ptr::with_exposed_provenance_mut(to + start), length).copy_from_slice(from);
        }
    });
}

/// Runs a transfer, and keeps its stages until the card has done with them, even if it fails.
fn with_stages(stream: &RawStream, transfer: impl FnOnce(&[Stage<'_>]) -> Result<()>) -> Result<()> {
    let stages: Vec<_> = (0..STAGES).map(|_| Stage::new(&stream.context)).collect::<Result<_>>()?;
    transfer(&stages).and(stream.synchronize())
}

/// Copies to the card, after the stream's earlier work, and waits for the end.
///
/// # Safety
/// The range at `address` is within a block.
pub unsafe fn upload(stream: &RawStream, address: u64, from: &[u8]) -> Result<()> {
    with_stages(stream, |stages| {
        let mut in_flight: VecDeque<Event> = VecDeque::new();
        for (index, chunk) in from.chunks(STAGE_SIZE).enumerate() {
            if in_flight.len() == STAGES {
                in_flight.pop_front().map_or(Ok(()), |oldest| oldest.wait())?;
            }
            let (stage, target) = (stages[index % STAGES].start(), address + (index * STAGE_SIZE) as u64);
            // SAFETY: the card has done with this stage, and the caller vouches for the target.
            unsafe {
                copy_on_threads(chunk.as_ptr(), stage, chunk.len());
                stream.issue("write a buffer", |driver, on| (driver.start_upload)(target, stage, chunk.len(), on))?;
            }
            in_flight.push_back(stream.record()?);
        }
        Ok(())
    })
}

/// Copies from the card, after the stream's earlier work, and waits for the end.
///
/// # Safety
/// The range at `address` is within a block.
pub unsafe fn download(stream: &RawStream, address: u64, into: &mut [u8]) -> Result<()> {
    with_stages(stream, |stages| {
        let mut chunks = into.chunks_mut(STAGE_SIZE).enumerate();
        let mut in_flight = VecDeque::new();
        loop {
            for (index, chunk) in chunks.by_ref().take(STAGES - in_flight.len()) {
                let (stage, source) = (stages[index % STAGES].start(), address + (index * STAGE_SIZE) as u64);
                // SAFETY: the host has done with this stage, and the caller vouches for the source.
                stream.issue("read a buffer", |driver, on| unsafe {
                    (driver.start_download)(stage, source, chunk.len(), on)
                })?;
                in_flight.push_back((stream.record()?, stage, chunk));
            }
            let Some((filled, stage, chunk)) = in_flight.pop_front() else { return Ok(()) };
            filled.wait()?;
            // SAFETY: the card has filled this much of the stage.
            unsafe { copy_on_threads(stage, chunk.as_mut_ptr(), chunk.len()) };
        }
    })
}
