//! The host's standard streams, and its exit.

use std::io::{self, Write};

/// Writes to standard output, after what the host's C library has buffered so far.
#[cfg(unix)]
pub fn print(text: &[u8]) {
    unsafe extern "C" {
        #[cfg_attr(target_os = "macos", link_name = "__stdoutp")]
        static stdout: *mut libc::FILE;
    }
    // SAFETY: `text` has this many bytes, and C's streams lock themselves.
    unsafe {
        libc::fwrite(text.as_ptr().cast(), 1, text.len(), stdout);
        libc::fflush(stdout);
    }
}

/// Writes to standard error. That it is closed is no reason to fail a call.
pub fn report(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

/// Writes to standard output. The host may have a C library of its own, whose buffers cannot be reached.
#[cfg(windows)]
pub fn print(text: &[u8]) {
    // SAFETY: a null pointer stands for every stream.
    unsafe { libc::fflush(std::ptr::null_mut()) };
    let mut out = io::stdout().lock();
    // As in C, a closed standard output is no reason to fail.
    let _ = out.write_all(text).and_then(|()| out.flush());
}

/// Tells the user something that no error code can carry.
pub fn complain(message: &str) {
    report(&format!("abreast: {message}\n"));
}

/// Has `last_words` called when the process exits normally.
pub fn at_exit(last_words: extern "C" fn()) {
    // SAFETY: the C library calls the function early if the library that holds it is unloaded.
    unsafe { libc::atexit(last_words) };
}
