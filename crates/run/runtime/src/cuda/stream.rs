//! Streams: work that a card does in order, while the host goes on.
//!
//! A stream counts the operations that it is given, and a *position* is such a count. The host learns how far the card
//! has come from *marks*, which are events at some positions. A mark costs about a third of a launch, so there is one
//! only where somebody has asked.

use std::collections::VecDeque;
use std::fmt::Display;
use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

use super::backlog::Backlog;
use super::card::Context;
use super::driver::{self, DEFAULT_STREAM, Driver, Handle, Status};
use super::event::Event;
use super::grid::Grid;
use super::pinned::{Pinned, Word};
use crate::sync::Lock;
use crate::{Backend, Error, Extent, Layout, Result};

/// How long the host watches for a stream's end before it asks the driver.
const SHORT_WAIT: Duration = Duration::from_micros(500);
/// Under a time limit it then sleeps, for one part in so many of the time that it has waited.
const PAUSES_IN_WAIT: u32 = 32;

/// A `CUstream`, and the count of its operations.
pub(super) struct RawStream {
    pub context: Arc<Context>,
    /// It is used through [`Self::flushed`].
    handle: Handle,
    /// The default stream has none, nor has any on a machine with few cores.
    backlog: Option<Arc<Backlog>>,
    issued: AtomicU64,
    /// The position that the card is known to have passed.
    passed: AtomicU64,
}

impl RawStream {
    /// The default stream, for work that the host waits for at once. No [`Stream`] waits for it, nor it for them.
    pub fn default_of(context: &Arc<Context>) -> Self {
        Self { context: context.clone(), handle: DEFAULT_STREAM, backlog: None, issued: 0.into(), passed: 0.into() }
    }

    /// Its handle, once CUDA has all that the stream has been given.
    fn flushed(&self) -> Result<Handle> {
        self.backlog.iter().try_for_each(|backlog| backlog.flush())?;
        Ok(self.handle)
    }

    fn end_run(&self) {
        self.backlog.iter().for_each(|backlog| backlog.end_run());
    }

    /// Gives it a launch. One that `is_proven` cannot be refused while the card works, so it may be left in the backlog.
    ///
    /// # Safety
    /// As for [`Grid::issue`].
    pub unsafe fn launch(&self, grid: Grid, is_proven: bool) -> Result<()> {
        let (_current, driver) = (self.context.enter()?, self.context.driver);
        // SAFETY: the caller's promise is the same.
        unsafe {
            let left = match self.backlog.as_ref().filter(|_| is_proven) {
                Some(backlog) => backlog.offer(grid),
                None => Some(grid),
            };
            left.map_or(Ok(()), |grid| driver.check(grid.issue(driver, self.flushed()?), "start the kernel"))?;
        }
        self.issued.fetch_add(1, AcqRel);
        Ok(())
    }

    /// Gives it any other operation. `action` completes "CUDA could not".
    pub fn issue(&self, action: impl Display, call: impl FnOnce(&Driver, Handle) -> Status) -> Result<()> {
        self.end_run();
        let handle = self.flushed()?;
        self.context.call(action, |driver| call(driver, handle))?;
        self.issued.fetch_add(1, AcqRel);
        Ok(())
    }

    /// An event after all that it has been given.
    pub fn record(&self) -> Result<Event> {
        Event::record(&self.context, self.flushed()?, false)
    }

    /// Waits for all that it has been given. Watching for a word from the card is a microsecond quicker than asking
    /// the driver, which is left for long waits and for work that fails.
    pub fn finish(&self) -> Result<()> {
        let position = self.issued.load(Acquire);
        if self.passed.load(Acquire) >= position {
            return Ok(());
        }
        self.end_run();
        let (word, handle) = (Word::new(&self.context)?, self.flushed()?);
        // SAFETY: the address is that of a word, which is written after all earlier writes of the stream.
        let write = |driver: &Driver| unsafe { (driver.write_word)(handle, word.on_card, 1, 0) };
        if self.context.call("write a word", write).is_ok() {
            let start = Instant::now();
            while start.elapsed() < SHORT_WAIT {
                if word.get() != 0 {
                    self.passed.fetch_max(position, AcqRel);
                    return Ok(());
                }
            }
        }
        self.synchronize()
    }

    /// As [`Self::finish`], but gives up after a time. A card cannot stop a kernel, so it is of no use until that ends.
    pub fn finish_within(&self, limit: Duration) -> Result<()> {
        let (end, start) = (self.record()?, Instant::now());
        while !end.has_passed()? {
            let waited = start.elapsed();
            if waited >= limit {
                self.context.abandon_until(end.into_handle());
                return Err(Error::timeout());
            }
            if waited > SHORT_WAIT {
                std::thread::sleep((waited / PAUSES_IN_WAIT).min(limit - waited));
            }
        }
        Ok(())
    }

    /// As [`Self::finish`], through the driver. That is quicker if the stream has probably ended.
    pub fn synchronize(&self) -> Result<()> {
        let (position, handle) = (self.issued.load(Acquire), self.flushed()?);
        // SAFETY: the stream exists.
        self.context.call("run a command", |driver| unsafe { (driver.wait_for_stream)(handle) })?;
        self.passed.fetch_max(position, AcqRel);
        Ok(())
    }
}

impl Drop for RawStream {
    fn drop(&mut self) {
        if self.handle != DEFAULT_STREAM {
            _ = self.flushed();
            // SAFETY: this owns the stream.
            _ = self.context.call("end a stream", |driver| unsafe { (driver.destroy_stream)(self.handle) });
        }
    }
}

/// Work that a card does in order. One thread at a time gives it work, and any may wait for it.
pub struct Stream {
    pub(super) raw: RawStream,
    device: &'static dyn Backend,
    /// In rising order of position.
    marks: Lock<VecDeque<(u64, Arc<Event>)>>,
    has_lacked_mark: AtomicBool,
}

impl Stream {
    pub(super) fn new(device: &'static dyn Backend, context: Arc<Context>) -> Result<Self> {
        let mut handle = Handle::default();
        // SAFETY: the pointer is to a handle.
        context.call("make a stream", |driver| unsafe { (driver.create_stream)(&mut handle, driver::NON_BLOCKING) })?;
        let backlog = Backlog::new(&context, handle);
        let raw = RawStream { context, handle, backlog, issued: 0.into(), passed: 0.into() };
        Ok(Self { raw, device, marks: Lock::default(), has_lacked_mark: false.into() })
    }

    pub(crate) fn device(&self) -> &'static dyn Backend {
        self.device
    }

    /// The position after all that it has been given.
    pub fn position(&self) -> u64 {
        self.raw.issued.load(Acquire)
    }

    /// The position that the card is known to have passed.
    pub fn passed(&self) -> u64 {
        self.raw.passed.load(Acquire)
    }

    /// Whether a wait has ever had to take in later work too, for want of a mark.
    pub fn has_lacked_mark(&self) -> bool {
        self.has_lacked_mark.load(Relaxed)
    }

    /// Sees that there is a mark at a position, or as soon after it as there still can be.
    pub fn mark(&self, position: u64) -> Result<()> {
        self.mark_from(position.min(self.position())).map(drop)
    }

    /// The first mark from a position on, with its own position. `None` if the card has passed there.
    fn mark_from(&self, position: u64) -> Result<Option<(u64, Arc<Event>)>> {
        let mut marks = self.marks.lock();
        let passed = self.passed();
        if passed >= position {
            return Ok(None);
        }
        while marks.front().is_some_and(|&(at, _)| at <= passed) {
            marks.pop_front();
        }
        let index = marks.partition_point(|&(at, _)| at < position);
        if index == marks.len() {
            let at = self.position();
            self.raw.end_run();
            marks.push_back((at, Arc::new(self.raw.record()?)));
        }
        Ok(Some(marks[index].clone()))
    }

    /// As [`Self::mark_from`], for a wait.
    fn awaited_mark(&self, position: u64) -> Result<Option<(u64, Arc<Event>)>> {
        let mark = self.mark_from(position)?;
        if mark.as_ref().is_some_and(|&(at, _)| at > position) {
            self.has_lacked_mark.store(true, Relaxed);
        }
        Ok(mark)
    }

    /// Asks the card which marks it has passed.
    pub fn poll(&self) -> Result<()> {
        let mut marks = self.marks.lock();
        while let Some((at, event)) = marks.front() {
            if *at > self.passed() && !event.has_passed()? {
                break;
            }
            self.raw.passed.fetch_max(*at, AcqRel);
            marks.pop_front();
        }
        Ok(())
    }

    /// Returns once the card has passed a position, or all that it has been given if that is less.
    pub fn wait(&self, position: u64) -> Result<()> {
        if position >= self.position() {
            return self.finish();
        }
        if let Some((at, event)) = self.awaited_mark(position)? {
            event.wait()?;
            self.raw.passed.fetch_max(at, AcqRel);
        }
        Ok(())
    }

    /// Returns once the card has done all that the stream has been given.
    pub fn finish(&self) -> Result<()> {
        self.raw.finish()
    }

    /// Has later work wait, on the card, until another of its streams has passed a position.
    pub fn follow(&self, other: &Self, position: u64) -> Result<()> {
        let Some((_, event)) = other.awaited_mark(position)? else { return Ok(()) };
        // SAFETY: the stream and the event exist.
        self.raw.issue("order two queues", |driver, stream| unsafe { (driver.follow_event)(stream, event.handle, 0) })
    }

    /// Has the card note when it gets here.
    pub fn timestamp(&self) -> Result<Event> {
        let event = Event::record(&self.raw.context, self.raw.flushed()?, true)?;
        self.raw.issued.fetch_add(1, AcqRel);
        Ok(event)
    }

    /// Whether the card reaches a box of the host's memory by itself, so that a copy needs nothing of the host.
    pub fn is_pinned(&self, start: *const u8, layout: Layout, extent: Extent) -> bool {
        let address = |offset| start.addr().wrapping_add(offset);
        self.raw.context.host_blocks.holds(address(layout.offset)..address(layout.end(extent)))
    }

    /// Pins some of the host's memory, if the system allows.
    ///
    /// # Safety
    /// The bytes stay allocated while the pin lasts.
    pub(crate) unsafe fn pin(&self, start: *mut u8, size: usize) -> Option<Pinned> {
        // SAFETY: the caller's promise is the same.
        unsafe { Pinned::new(&self.raw.context, start, size) }.ok()
    }
}
