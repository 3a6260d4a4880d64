//! Executable memory for generated code. No thread can ever write to pages that it can run.

use std::io;
use std::ops::Deref;

use memmap2::{Mmap, MmapMut};

/// A copy of some machine code that can be run, from the start of a page.
pub struct CodePages(Mmap);

impl CodePages {
    /// Maps a copy of `code`. The error says what the system refused.
    pub fn new(code: &[u8]) -> io::Result<Self> {
        let mut pages = MmapMut::map_anon(code.len())?;
        pages.copy_from_slice(code);
        let pages = pages.make_exec().or_else(|refusal| {
            through_file(code).map_err(|cause| {
                let message = format!(
                    "the system makes no memory executable ({refusal}) and maps no code from a file in memory \
                     ({cause}); allow `memfd_create`, or use the device `interp`"
                );
                io::Error::new(cause.kind(), message)
            })
        })?;
        Ok(Self(pages))
    }
}

impl Deref for CodePages {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

/// Under `MemoryDenyWriteExecute` no mapping may become executable, but a file may be mapped so from the start. The
/// file is then closed, so nothing changes it afterwards, in this process or in a child.
fn through_file(code: &[u8]) -> io::Result<Mmap> {
    use std::io::Write;
    use std::os::fd::FromRawFd;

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
    let mut file = unsafe { std::fs::File::from_raw_fd(descriptor) };
    file.write_all(code)?;
    // SAFETY: the file has no name, and is closed when this returns.
    unsafe { memmap2::MmapOptions::new().map_exec(&file) }
}
