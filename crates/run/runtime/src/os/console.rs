//! The host's standard streams, and its exit.

use std::io::{self, Write};

/// Writes to standard output, after what the host's C library has buffered so far.
pub fn print(text: &[u8]) {
    unsafe extern "C" {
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

/// Tells the user something that no error code can carry.
pub fn complain(message: &str) {
    report(&format!("abreast: {message}\n"));
}

/// Has `last_words` called when the process exits normally.
pub fn at_exit(last_words: extern "C" fn()) {
    // SAFETY: the C library calls the function early if the library that holds it is unloaded.
    unsafe { libc::atexit(last_words) };
}
