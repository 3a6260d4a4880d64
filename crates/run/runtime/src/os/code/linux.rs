//! Executable memory on Linux.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::FromRawFd;

use abreast_cpu::MachineCode;
pub use memmap2::Mmap as Pages;
use memmap2::{MmapMut, MmapOptions};

pub fn map(code: &MachineCode) -> io::Result<Pages> {
    let mut pages = MmapMut::map_anon(code.bytes().len())?;
    pages.copy_from_slice(code.bytes());
    let pages = pages.make_exec().or_else(|refusal| {
        through_file(code.bytes()).map_err(|cause| {
            let message = format!(
                "the system makes no memory executable ({refusal}) and maps no code from a file in memory ({cause}); \
                 allow `memfd_create`, or use the device `interp`"
            );
            io::Error::new(cause.kind(), message)
        })
    })?;
    #[cfg(target_arch = "aarch64")]
    flush_instruction_cache(&pages);
    Ok(pages)
}

/// Under `MemoryDenyWriteExecute` no mapping may become executable, but a file may be mapped so from the start. The
/// file is then closed, so nothing changes it afterwards, in this process or in a child.
fn through_file(code: &[u8]) -> io::Result<Pages> {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: the call only fills in `limit`.
    if unsafe { libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit) } == 0 && limit.rlim_cur < code.len() as u64 {
        // Writing past the limit would end the process with a signal.
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    // SAFETY: the name is a C string.
    let descriptor = unsafe { libc::memfd_create(c"abreast-kernel".as_ptr(), libc::MFD_CLOEXEC) };
    if descriptor < 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the descriptor is new, and so has no other owner.
    let mut file = unsafe { File::from_raw_fd(descriptor) };
    file.write_all(code)?;
    // SAFETY: the file has no name, and is closed when this returns.
    unsafe { MmapOptions::new().map_exec(&file) }
}

/// ARM's instruction caches do not see stores.
#[cfg(target_arch = "aarch64")]
fn flush_instruction_cache(code: &[u8]) {
    unsafe extern "C" {
        /// The C compiler's own support library has it.
        fn __clear_cache(start: *const u8, end: *const u8);
    }
    let range = code.as_ptr_range();
    // SAFETY: the range is mapped.
    unsafe { __clear_cache(range.start, range.end) };
}
