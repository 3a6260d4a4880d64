//! Host memory that a card reaches by itself: words that it sets, stages for transfers, and buffers' own pages.

use std::collections::BTreeMap;
use std::ops::Range;
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use super::card::Context;
use super::driver::{self, Driver};
use crate::Result;
use crate::sync::Lock;

/// The bytes of a stage: about a tenth of a millisecond on the bus, beside which a call of the driver is cheap.
pub const STAGE_SIZE: usize = 4 << 20;
const WORDS_IN_BLOCK: usize = 1024;

/// A context's pinned memory. Allocating some takes a millisecond, so none is freed until the context goes.
#[derive(Default)]
pub struct HostBlocks {
    all: Lock<Vec<usize>>,
    /// The address of each on the host, and on the card.
    idle_words: Lock<Vec<(usize, u64)>>,
    idle_stages: Lock<Vec<usize>>,
    /// The end of each range that a [`Pinned`] holds, by its start.
    registered: Lock<BTreeMap<usize, usize>>,
}

impl HostBlocks {
    /// Whether the card can reach all of these addresses.
    pub fn holds(&self, addresses: Range<usize>) -> bool {
        self.registered.lock().range(..=addresses.start).next_back().is_some_and(|(_, &end)| addresses.end <= end)
    }

    /// Gives every block back to the driver. Their context is current.
    pub fn free_all(&self, driver: &Driver) {
        for start in self.all.lock().drain(..) {
            // SAFETY: the driver allocated this block, and the words and stages in it have gone.
            _ = unsafe { (driver.free_on_host)(ptr::with_exposed_provenance_mut(start)) };
        }
    }
}

fn allocate(context: &Context, size: usize) -> Result<usize> {
    let (mut start, flags) = (ptr::null_mut(), driver::PORTABLE | driver::MAPPED);
    // SAFETY: the pointer is to a pointer.
    context.call("pin host memory", |driver| unsafe { (driver.allocate_on_host)(&mut start, size, flags) })?;
    context.host_blocks.all.lock().push(start.expose_provenance());
    Ok(start.addr())
}

/// A word that starts as zero, and that the card may set. It is kept until the card can no longer do so.
pub struct Word {
    context: Arc<Context>,
    on_host: usize,
    pub on_card: u64,
}

impl Word {
    pub fn new(context: &Arc<Context>) -> Result<Self> {
        let mut idle = context.host_blocks.idle_words.lock();
        if idle.is_empty() {
            let (on_host, mut on_card) = (allocate(context, 4 * WORDS_IN_BLOCK)?, 0);
            let start = ptr::with_exposed_provenance_mut(on_host);
            // SAFETY: one pointer is to an address, and the other to mapped memory.
            context.call("map host memory", |driver| unsafe { (driver.address_on_device)(&mut on_card, start, 0) })?;
            idle.extend((0..WORDS_IN_BLOCK).map(|index| (on_host + 4 * index, on_card + 4 * index as u64)));
        }
        let (on_host, on_card) = idle.pop().expect("a block has words");
        let word = Self { context: context.clone(), on_host, on_card };
        word.cell().store(0, Ordering::SeqCst);
        Ok(word)
    }

    fn cell(&self) -> &AtomicU32 {
        // SAFETY: the word is aligned, and its block lasts as long as the context.
        unsafe { AtomicU32::from_ptr(ptr::with_exposed_provenance_mut(self.on_host)) }
    }

    pub fn get(&self) -> u32 {
        self.cell().load(Ordering::Acquire)
    }
}

impl Drop for Word {
    fn drop(&mut self) {
        self.context.host_blocks.idle_words.lock().push((self.on_host, self.on_card));
    }
}

/// [`STAGE_SIZE`] bytes that pageable memory is copied through.
pub struct Stage<'a> {
    blocks: &'a HostBlocks,
    start: usize,
}

impl<'a> Stage<'a> {
    pub fn new(context: &'a Context) -> Result<Self> {
        let idle = context.host_blocks.idle_stages.lock().pop();
        let start = idle.map_or_else(|| allocate(context, STAGE_SIZE), Ok)?;
        Ok(Self { blocks: &context.host_blocks, start })
    }

    pub fn start(&self) -> *mut u8 {
        ptr::with_exposed_provenance_mut(self.start)
    }
}

impl Drop for Stage<'_> {
    fn drop(&mut self) {
        self.blocks.idle_stages.lock().push(self.start);
    }
}

/// Pages of someone else's, which stay pinned until this is dropped.
pub struct Pinned {
    context: Arc<Context>,
    start: usize,
}

impl Pinned {
    /// # Safety
    /// The bytes stay allocated while this lasts.
    pub unsafe fn new(context: &Arc<Context>, start: *mut u8, size: usize) -> Result<Self> {
        // SAFETY: the caller vouches for the range.
        context.call("pin a buffer", |driver| unsafe { (driver.pin)(start, size, driver::PORTABLE) })?;
        context.host_blocks.registered.lock().insert(start.addr(), start.addr() + size);
        Ok(Self { context: context.clone(), start: start.expose_provenance() })
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        self.context.host_blocks.registered.lock().remove(&self.start);
        let start = ptr::with_exposed_provenance_mut(self.start);
        // SAFETY: this registered the range that starts here.
        _ = self.context.call("unpin a buffer", |driver| unsafe { (driver.unpin)(start) });
    }
}
