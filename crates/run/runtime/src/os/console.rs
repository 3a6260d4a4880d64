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

/// Tells the user something that no error code can carry.
pub fn complain(message: &str) {
    // A closed standard error is no reason to fail the call.
    let _ = writeln!(io::stderr(), "abreast: {message}");
}

/// Has `last_words` called when the process exits normally.
pub fn at_exit(last_words: extern "C" fn()) {
    // SAFETY: the C library calls the function early if the library that holds it is unloaded.
    unsafe { libc::atexit(last_words) };
}
