//! The CPU, as macOS's `sysctl` describes it.

use std::ffi::CStr;
use std::ptr;

fn number(name: &CStr) -> Option<u64> {
    // A shorter number fills in the low bytes.
    let (mut number, mut size) = (0u64, size_of::<u64>());
    // SAFETY: the name is a C string, and the number as long as is said.
    let status = unsafe { libc::sysctlbyname(name.as_ptr(), (&raw mut number).cast(), &mut size, ptr::null_mut(), 0) };
    (status == 0).then_some(number)
}

/// The bytes in its largest cache. Level 0 is the fastest kind of core.
pub fn cache_size() -> Option<u64> {
    [c"hw.l3cachesize", c"hw.perflevel0.l2cachesize", c"hw.l2cachesize"].into_iter().filter_map(number).max()
}

/// Its clock in MHz, which Apple's own chips do not tell.
pub fn frequency() -> Option<u32> {
    number(c"hw.cpufrequency").map(|hertz| (hertz / 1_000_000) as u32)
}
