//! Zeroed, aligned host memory for buffers.

use std::alloc::{self, Layout};
use std::sync::atomic::{AtomicUsize, Ordering};

use memmap2::MmapMut;

use crate::{Error, ErrorKind, Result};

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
    Mapping(#[expect(dead_code, reason = "it is held to be dropped")] MmapMut),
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
        let mut mapping = MmapMut::map_anon(length).map_err(|_| refuse())?;
        #[cfg(target_os = "linux")]
        if page == HUGE_PAGE {
            // Only advice: a system without huge pages still gives small ones.
            let _ = mapping.advise(memmap2::Advice::HugePage);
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

/// The size of the machine's memory.
pub(crate) fn physical_bytes() -> u64 {
    // SAFETY: `sysconf` has no preconditions.
    let (pages, page_size) = unsafe { (libc::sysconf(libc::_SC_PHYS_PAGES), libc::sysconf(libc::_SC_PAGESIZE)) };
    pages.max(0) as u64 * page_size.max(0) as u64
}

/// How many bytes a launch can expect the caches to keep for it: a third of the last level, which it shares with other
/// cores and perhaps other virtual machines, and from 8 to 32 MiB.
pub(crate) fn cache_share() -> u64 {
    static SHARE: std::sync::LazyLock<u64> = std::sync::LazyLock::new(|| {
        let size = std::fs::read_to_string("/sys/devices/system/cpu/cpu0/cache/index3/size").unwrap_or_default();
        let kibibytes: u64 = size.trim_end().trim_end_matches('K').parse().unwrap_or(0);
        (kibibytes * 1024 / 3).clamp(8 << 20, 32 << 20)
    });
    *SHARE
}
