//! The system's clock.

/// Nanoseconds on the clock that `clock_gettime` calls monotonic, which hosts compare OpenCL's timestamps with.
#[cfg(unix)]
pub fn now() -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` can be written.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

/// Nanoseconds on the performance counter, which hosts compare OpenCL's timestamps with.
#[cfg(windows)]
pub fn now() -> u64 {
    use windows_sys::Win32::System::Performance::{QueryPerformanceCounter, QueryPerformanceFrequency};

    let (mut ticks, mut per_second) = (0, 0);
    // SAFETY: both numbers can be written, and neither call fails.
    unsafe {
        QueryPerformanceCounter(&mut ticks);
        QueryPerformanceFrequency(&mut per_second);
    }
    (ticks as u128 * 1_000_000_000 / per_second as u128) as u64
}
