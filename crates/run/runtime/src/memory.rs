//! Zeroed, aligned host memory for buffers.

use std::alloc::{self, Layout};
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::os::memory::Pages;
use crate::sync::Once;
use crate::{Error, ErrorKind, Result, os};

/// The alignment of every buffer, which is that of `long16`. As many spare bytes follow it.
const ALIGNMENT: usize = 128;
/// From this size on the operating system supplies the zeros, page by page as they are touched.
const MAPPED: usize = 128 << 10;
const HUGE_PAGE: usize = 2 << 20;

/// The host's side of a buffer.
pub(crate) struct HostMemory {
    start: *mut u8,
    owner: Owner,
}

enum Owner {
    Heap(*mut u8, Layout),
    Mapping(#[expect(dead_code, reason = "it is held to be dropped")] Pages),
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

        // Buffers that all start on a page would compete for the same cache sets, element for element.
        static COLOUR: AtomicUsize = AtomicUsize::new(0);
        let shift = COLOUR.fetch_add(1, Ordering::Relaxed) % 32 * (4096 + 5 * ALIGNMENT) % (MAPPED / 2);
        let page = if size >= HUGE_PAGE { HUGE_PAGE } else { 4096 };
        let length = size.checked_add(shift + ALIGNMENT + 2 * page).ok_or_else(refuse)?;
        let mut mapping = Pages::new(length).map_err(|_| refuse())?;
        if page == HUGE_PAGE {
            mapping.prefer_huge();
        }
        let start = mapping.as_mut_ptr().map_addr(|address| address.next_multiple_of(page) + shift);
        Ok(Self { start, owner: Owner::Mapping(mapping) })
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
        if let Owner::Heap(block, layout) = self.owner {
            // SAFETY: `zeroed` allocated this block with this layout.
            unsafe { alloc::dealloc(block, layout) };
        }
    }
}

/// How many bytes a launch can expect the caches to keep for it: a third of the last level, which it shares with other
/// cores and perhaps other virtual machines, and from 8 to 32 MiB.
pub(crate) fn cache_share() -> u64 {
    static SHARE: Once<u64> = Once::new();
    *SHARE.get_or_init(|| (os::processor::cache_size().unwrap_or(0) / 3).clamp(8 << 20, 32 << 20))
}
