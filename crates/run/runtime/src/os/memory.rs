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

    /// About how many of its bytes take memory, because they were touched.
    #[cfg(unix)]
    pub fn resident_bytes(&self) -> usize {
        let mut pages = vec![0u8; self.len().div_ceil(page_size())];
        // SAFETY: the range is this mapping, and there is a byte for each of its pages.
        unsafe { libc::mincore(self.as_ptr().cast_mut().cast(), self.len(), pages.as_mut_ptr().cast()) };
        pages.iter().filter(|&page| page & 1 == 1).count() * page_size()
    }

    /// All its bytes, since Windows commits them at once.
    #[cfg(windows)]
    pub fn resident_bytes(&self) -> usize {
        self.len()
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

#[cfg(unix)]
fn page_size() -> usize {
    // SAFETY: `sysconf` has no preconditions.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// Whether a cap on the address space, if there is one, leaves room for so many more bytes.
#[cfg(unix)]
pub fn has_room(bytes: usize) -> bool {
    let mut cap = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: the call only fills in `cap`.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut cap) };
    cap.rlim_cur == libc::RLIM_INFINITY || Pages::new(bytes).is_ok()
}

/// The bytes of memory that the process may use: the machine's, or less if its control group says so.
#[cfg(unix)]
pub fn limit() -> u64 {
    // SAFETY: `sysconf` has no preconditions.
    let physical = unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) }.max(0) as u64 * page_size() as u64;
    let allowed = super::cgroup::memory_limit(|path| std::fs::read_to_string(path).ok());
    allowed.map_or(physical, |allowed| allowed.min(physical))
}

/// Windows has no cap on the address space.
#[cfg(windows)]
pub fn has_room(_: usize) -> bool {
    true
}

/// The bytes of the machine's memory.
#[cfg(windows)]
pub fn limit() -> u64 {
    use windows_sys::Win32::System::SystemInformation::{GlobalMemoryStatusEx, MEMORYSTATUSEX};

    let mut status = MEMORYSTATUSEX { dwLength: size_of::<MEMORYSTATUSEX>() as u32, ..MEMORYSTATUSEX::default() };
    // SAFETY: the record says how long it is.
    unsafe { GlobalMemoryStatusEx(&mut status) };
    status.ullTotalPhys
}
