//! CUDA's events: points in a stream that the host or another stream can wait for, and that may note the time.

use std::sync::Arc;

use super::card::Context;
use super::driver::{self, Driver, Handle, Status};
use crate::Result;
use crate::sync::Lock;

/// A context's idle events: those that note no time, and those that do.
#[derive(Default)]
pub struct Events([Lock<Vec<Handle>>; 2]);

impl Events {
    /// Their context is current.
    pub fn destroy_all(&self, driver: &Driver) {
        for handle in self.0.iter().flat_map(|idle| std::mem::take(&mut *idle.lock())) {
            // SAFETY: nothing else holds the event.
            _ = unsafe { (driver.destroy_event)(handle) };
        }
    }
}

/// A point in a stream.
pub struct Event {
    context: Arc<Context>,
    pub(super) handle: Handle,
    is_timed: bool,
}

impl Event {
    /// The point after all that a stream has been given.
    pub(super) fn record(context: &Arc<Context>, stream: Handle, is_timed: bool) -> Result<Self> {
        let idle = context.events.0[usize::from(is_timed)].lock().pop();
        let mut handle = idle.unwrap_or_default();
        if idle.is_none() {
            let flags = if is_timed { 0 } else { driver::DISABLE_TIMING };
            // SAFETY: the pointer is to a handle.
            context.call("make an event", |driver| unsafe { (driver.create_event)(&mut handle, flags) })?;
        }
        let event = Self { context: context.clone(), handle, is_timed };
        // SAFETY: both are of this context. Streams that wait for the event's earlier point are not affected.
        context.call("run a command", |driver| unsafe { (driver.record_event)(handle, stream) })?;
        Ok(event)
    }

    pub(super) fn has_passed(&self) -> Result<bool> {
        let (_current, driver) = (self.context.enter()?, self.context.driver);
        // SAFETY: the event exists.
        match unsafe { (driver.query_event)(self.handle) } {
            Status::NOT_READY => Ok(false),
            status => driver.check(status, "run a command").map(|()| true),
        }
    }

    /// Gives up the event, which is then never used again.
    pub(super) fn into_handle(mut self) -> Handle {
        std::mem::take(&mut self.handle)
    }

    pub(super) fn wait(&self) -> Result<()> {
        // SAFETY: the event exists.
        self.context.call("run a command", |driver| unsafe { (driver.wait_for_event)(self.handle) })
    }

    /// The nanoseconds on the card's clock since an earlier event. Both note the time, and both have passed.
    pub fn since(&self, earlier: &Self) -> Result<u64> {
        let mut milliseconds = 0.0;
        // SAFETY: the events exist, and the pointer is to a float.
        let measure =
            |driver: &Driver| unsafe { (driver.elapsed_time)(&mut milliseconds, earlier.handle, self.handle) };
        self.context.call("time a command", measure)?;
        Ok((f64::from(milliseconds) * 1e6) as u64)
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        if self.handle != Handle::default() {
            self.context.events.0[usize::from(self.is_timed)].lock().push(self.handle);
        }
    }
}
