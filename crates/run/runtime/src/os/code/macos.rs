//! Executable memory on macOS, where each thread sees `MAP_JIT` pages as either writable or executable.

use std::ffi::c_void;
use std::{io, ptr, slice};

use abreast_cpu::MachineCode;

unsafe extern "C" {
    fn sys_icache_invalidate(start: *mut c_void, length: usize);
}

pub struct Pages {
    start: *mut c_void,
    length: usize,
}

// SAFETY: nothing writes to the pages once `map` has returned.
unsafe impl Send for Pages {}
// SAFETY: as for `Send`.
unsafe impl Sync for Pages {}

pub fn map(code: &MachineCode) -> io::Result<Pages> {
    let (bytes, length) = (code.bytes(), code.bytes().len());
    let protection = libc::PROT_READ | libc::PROT_WRITE | libc::PROT_EXEC;
    let flags = libc::MAP_PRIVATE | libc::MAP_ANON | libc::MAP_JIT;
    // SAFETY: it asks for new pages.
    let start = unsafe { libc::mmap(ptr::null_mut(), length, protection, flags, -1, 0) };
    if start == libc::MAP_FAILED {
        let cause = io::Error::last_os_error();
        let message = format!(
            "the system makes no memory executable ({cause}); give the program the entitlement \
             `com.apple.security.cs.allow-jit`, or use the device `interp`"
        );
        return Err(io::Error::new(cause.kind(), message));
    }
    // SAFETY: the pages are as long as the code, and this thread runs no generated code while it can write to them.
    unsafe {
        libc::pthread_jit_write_protect_np(0);
        start.cast::<u8>().copy_from_nonoverlapping(bytes.as_ptr(), length);
        libc::pthread_jit_write_protect_np(1);
        sys_icache_invalidate(start, length);
    }
    Ok(Pages { start, length })
}

impl AsRef<[u8]> for Pages {
    fn as_ref(&self) -> &[u8] {
        // SAFETY: the pages are mapped until this is dropped.
        unsafe { slice::from_raw_parts(self.start.cast(), self.length) }
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: `map` made this mapping, and nothing borrows it.
        unsafe { libc::munmap(self.start, self.length) };
    }
}
