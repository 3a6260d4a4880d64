//! A card's memory. Blocks that are released are kept for the next buffer of their size, because `cuMemFree` waits for
//! every stream and `cuMemAlloc` takes up to a millisecond.

use std::collections::HashMap;
use std::sync::Arc;

use super::card::Context;
use super::driver::{DEFAULT_STREAM, Driver, Need, Status};
use super::staging;
use super::stream::RawStream;
use crate::sync::Lock;
use crate::{DeviceMemory, ErrorKind, Result};

/// The driver's own steps: of small blocks, and of those that have pages to themselves.
const FINEST_STEP: usize = 512;
const COARSEST_STEP: usize = 2 << 20;
/// A block is rounded up by at most one part in so many, so that buffers of nearly one size share blocks.
const STEPS_IN_SIZE: usize = 8;
/// At most one part in so many of the card's memory is kept from other programs while nothing uses it.
const IDLE_SHARE: usize = 16;

/// The blocks that nothing uses.
pub struct Pool {
    idle: Lock<Idle>,
    most_bytes: usize,
}

#[derive(Default)]
struct Idle {
    /// The addresses of each size.
    blocks: HashMap<usize, Vec<u64>>,
    bytes: usize,
}

impl Pool {
    pub fn new(card_bytes: usize) -> Self {
        Self { idle: Lock::default(), most_bytes: card_bytes / IDLE_SHARE }
    }

    fn take(&self, size: usize) -> Option<u64> {
        let mut idle = self.idle.lock();
        let address = idle.blocks.get_mut(&size)?.pop()?;
        idle.bytes -= size;
        Some(address)
    }

    /// Keeps a block, if there is room for it.
    fn keep(&self, address: u64, size: usize) -> bool {
        let mut idle = self.idle.lock();
        let has_room = idle.bytes + size <= self.most_bytes;
        if has_room {
            idle.blocks.entry(size).or_default().push(address);
            idle.bytes += size;
        }
        has_room
    }

    /// Gives every block back to the driver. Their context is current.
    pub fn free_all(&self, driver: &Driver) {
        let idle = std::mem::take(&mut *self.idle.lock());
        for address in idle.blocks.into_values().flatten() {
            // SAFETY: the pool owned the block.
            _ = unsafe { (driver.free)(address) };
        }
    }
}

/// A block on a card. Whoever gives a stream work on it keeps it until that has ended.
pub struct Memory {
    context: Arc<Context>,
    address: u64,
    size: usize,
}

impl Memory {
    /// At least `wanted` bytes, which may hold anything.
    pub fn allocate(context: Arc<Context>, wanted: usize) -> Result<Self> {
        let step = (1usize << wanted.max(1).ilog2()) / STEPS_IN_SIZE;
        let size = wanted.checked_next_multiple_of(step.clamp(FINEST_STEP, COARSEST_STEP)).unwrap_or(wanted);
        if let Some(address) = context.pool.take(size) {
            return Ok(Self { context, address, size });
        }
        let (_current, driver, mut address) = (context.enter()?, context.driver, 0);
        // SAFETY: the pointer is to an address.
        let mut ask =
            || driver.check(unsafe { (driver.allocate)(&mut address, size) }, format_args!("allocate {size} bytes"));
        match ask() {
            Err(error) if error.kind == ErrorKind::OutOfMemory => {
                context.pool.free_all(driver);
                ask()?;
            }
            outcome => outcome?,
        }
        Ok(Self { context, address, size })
    }

    /// Makes a call that changes the block, and waits for its effect. The call alone may return before that.
    fn change(&self, action: &str, call: impl FnOnce(&Driver) -> Status) -> Result<()> {
        self.context.call(action, call)?;
        // SAFETY: it takes no pointer.
        self.context.call(action, |driver| unsafe { (driver.wait_for_stream)(DEFAULT_STREAM) })
    }

    fn is_worth_staging(&self, length: usize) -> bool {
        length >= staging::SMALLEST && self.context.driver.has(Need::Streams)
    }
}

impl DeviceMemory for Memory {
    fn address(&self) -> u64 {
        self.address
    }

    fn read(&self, offset: usize, into: &mut [u8]) -> Result<()> {
        let address = self.address + offset as u64;
        if self.is_worth_staging(into.len()) {
            // SAFETY: the caller keeps the range within the block.
            return unsafe { staging::download(&RawStream::default_of(&self.context), address, into) };
        }
        // SAFETY: it writes the slice, and is done when it returns.
        self.context
            .call("read a buffer", |driver| unsafe { (driver.download)(into.as_mut_ptr(), address, into.len()) })
    }

    fn write(&self, offset: usize, from: &[u8]) -> Result<()> {
        let address = self.address + offset as u64;
        if self.is_worth_staging(from.len()) {
            // SAFETY: the caller keeps the range within the block.
            return unsafe { staging::upload(&RawStream::default_of(&self.context), address, from) };
        }
        // SAFETY: it reads the slice, and is done with it when it returns.
        self.change("write a buffer", |driver| unsafe { (driver.upload)(address, from.as_ptr(), from.len()) })
    }

    fn clear(&self, offset: usize, length: usize) -> Result<()> {
        // SAFETY: the caller keeps the range within the block.
        self.change("clear a buffer", |driver| unsafe { (driver.fill)(self.address + offset as u64, 0, length) })
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        let Self { context, address, size } = self;
        if context.pool.keep(*address, *size) {
            return;
        }
        let Ok(_current) = context.enter() else { return };
        // The pool is full of sizes that have not been asked for again, so it starts afresh.
        context.pool.free_all(context.driver);
        if !context.pool.keep(*address, *size) {
            // SAFETY: this owns the block, and work on it has ended.
            _ = unsafe { (context.driver.free)(*address) };
        }
    }
}
