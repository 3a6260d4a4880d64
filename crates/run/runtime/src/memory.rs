//! Zeroed, aligned host memory for buffers.
//!
//! Fresh pages each take a fault, which costs several times as much as clearing them. Programs make and release buffers
//! in every step, so the latest large ones are kept for reuse.

use std::alloc::{self, Layout};
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::os::memory::Pages;
use crate::sync::{Lock, Once};
use crate::{Error, ErrorKind, Result, os};

/// The alignment of every buffer, which is that of `long16`. As many spare bytes follow it.
pub(crate) const ALIGNMENT: usize = 128;
/// From this size on the operating system supplies the zeros, page by page as they are touched.
const MAPPED: usize = 128 << 10;
const HUGE_PAGE: usize = 2 << 20;

/// The longest buffer that is kept. One thread clears a longer one no sooner than a launch's threads fault it in.
const LONGEST_KEPT: usize = 32 << 20;
/// The most bytes that are kept, and the share of the process's memory that they may be.
const MOST_KEPT: usize = 128 << 20;
const KEPT_SHARE: u64 = 16;

/// The pages of a large buffer.
struct Block {
    pages: Pages,
    /// Where the buffer starts in them, and how long it may be.
    start: usize,
    capacity: usize,
}

/// The blocks that await reuse, the latest last.
static KEPT: Lock<Vec<Block>> = Lock::new(Vec::new());

impl Block {
    fn fresh(size: usize) -> Option<Self> {
        // Buffers that all start on a page would compete for the same cache sets, element for element.
        static COLOUR: AtomicUsize = AtomicUsize::new(0);
        let shift = COLOUR.fetch_add(1, Ordering::Relaxed) % 32 * (4096 + 5 * ALIGNMENT) % (MAPPED / 2);
        let page = if size >= HUGE_PAGE { HUGE_PAGE } else { 4096 };
        let length = size.checked_add(shift + ALIGNMENT + 2 * page)?;
        let pages = Pages::new(length).or_else(|_| {
            KEPT.lock().clear();
            Pages::new(length)
        });
        let pages = pages.ok()?;
        if page == HUGE_PAGE {
            pages.prefer_huge();
        }
        let start = pages.as_ptr().align_offset(page) + shift;
        Some(Self { pages, start, capacity: size })
    }

    /// The latest kept block that this size fills by more than half, cleared. It is the likeliest to be in a cache.
    fn reused(size: usize) -> Option<Self> {
        let mut kept = KEPT.lock();
        let index = kept.iter().rposition(|block| (size..size.saturating_mul(2)).contains(&block.capacity))?;
        let mut block = kept.remove(index);
        drop(kept);
        block.pages[block.start..][..size + ALIGNMENT].fill(0);
        Some(block)
    }

    fn release(self) {
        static BOUND: Once<usize> = Once::new();
        // Clearing a block that was hardly touched would cost more than its few faults.
        if self.capacity > LONGEST_KEPT || 2 * self.pages.resident_bytes() < self.capacity {
            return;
        }
        let bound = *BOUND.get_or_init(|| MOST_KEPT.min((os::memory::limit() / KEPT_SHARE) as usize));
        let mut kept = KEPT.lock();
        kept.push(self);
        let mut total: usize = kept.iter().map(|block| block.pages.len()).sum();
        while total > bound {
            total -= kept.remove(0).pages.len();
        }
    }
}

/// The host's side of a buffer.
pub(crate) struct HostMemory {
    start: *mut u8,
    owner: Owner,
}

enum Owner {
    Heap(*mut u8, Layout),
    Mapping(Block),
    Caller,
}

// SAFETY: it is plain bytes that no thread owns; `Buffer`'s methods say who may touch them when.
unsafe impl Send for HostMemory {}
// SAFETY: as for `Send`.
unsafe impl Sync for HostMemory {}

impl HostMemory {
    pub(crate) fn zeroed(size: usize) -> Result<Self> {
        let refuse = || Error::new(ErrorKind::OutOfMemory, format!("there is no memory for a buffer of {size} bytes"));
        if size < MAPPED {
            // Aligning by hand keeps to `calloc`, which is far quicker than an aligned allocation.
            let layout = Layout::array::<u8>(size + 2 * ALIGNMENT).map_err(|_| refuse())?;
            // SAFETY: the layout is not empty.
            let block = unsafe { alloc::alloc_zeroed(layout) };
            if block.is_null() {
                return Err(refuse());
            }
            let start = block.map_addr(|address| address.next_multiple_of(ALIGNMENT));
            return Ok(Self { start, owner: Owner::Heap(block, layout) });
        }

        let mut block = Block::reused(size).or_else(|| Block::fresh(size)).ok_or_else(refuse)?;
        Ok(Self { start: block.pages[block.start..].as_mut_ptr(), owner: Owner::Mapping(block) })
    }

    pub(crate) fn borrowed(start: *mut u8) -> Self {
        Self { start, owner: Owner::Caller }
    }

    pub(crate) fn start(&self) -> *mut u8 {
        self.start
    }

    pub(crate) fn is_borrowed(&self) -> bool {
        matches!(self.owner, Owner::Caller)
    }
}

impl Drop for HostMemory {
    fn drop(&mut self) {
        match std::mem::replace(&mut self.owner, Owner::Caller) {
            // SAFETY: `zeroed` allocated this block with this layout.
            Owner::Heap(block, layout) => unsafe { alloc::dealloc(block, layout) },
            Owner::Mapping(block) => block.release(),
            Owner::Caller => {}
        }
    }
}

/// How many bytes a launch can expect the caches to keep for it: a third of the last level, which it shares with other
/// cores and perhaps other virtual machines, and from 8 to 32 MiB.
pub(crate) fn cache_share() -> u64 {
    static SHARE: Once<u64> = Once::new();
    *SHARE.get_or_init(|| (os::processor::cache_size().unwrap_or(0) / 3).clamp(8 << 20, 32 << 20))
}
