//! Pages of memory, and how much of it the process may use.

use std::io;

use memmap2::MmapMut;

/// Zeroed pages that can be read and written. Only those that are touched take memory.
pub struct Pages(MmapMut);

impl Pages {
    /// At least `length` bytes, from the start of a page.
    pub fn new(length: usize) -> io::Result<Self> {
        MmapMut::map_anon(length).map(Self)
    }

    /// Asks for huge pages. A system without them still gives small ones.
    pub fn prefer_huge(&self) {
        #[cfg(target_os = "linux")]
        let _ = self.0.advise(memmap2::Advice::HugePage);
    }
}

impl std::ops::Deref for Pages {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl std::ops::DerefMut for Pages {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.0
    }
}

/// The bytes of memory that the process may use: the machine's, or less if its control group says so.
pub fn limit() -> u64 {
    // SAFETY: `sysconf` has no preconditions.
    let (pages, page_size) = unsafe { (libc::sysconf(libc::_SC_PHYS_PAGES), libc::sysconf(libc::_SC_PAGESIZE)) };
    let physical = pages.max(0) as u64 * page_size.max(0) as u64;
    let allowed = super::cgroup::memory_limit(|path| std::fs::read_to_string(path).ok());
    allowed.map_or(physical, |allowed| allowed.min(physical))
}
