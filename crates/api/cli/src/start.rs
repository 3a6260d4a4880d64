//! The entry point with glibc, which leaves out what Rust's own does and the command does not need.
//!
//! Rust's reads `/proc/self/maps` and maps a signal stack, only to name a stack overflow. The compiler has a stack of its
//! own, so that message could never come from it.

#![allow(unsafe_code)]

use std::ffi::c_int;

/// The status of a Rust program that panics.
const PANICKED: u8 = 101;

#[unsafe(no_mangle)]
extern "C" fn main() -> c_int {
    // SAFETY: none of these calls touches this process's memory, but to read a constant.
    unsafe {
        // A closed pipe is then an error, which the command handles.
        libc::signal(libc::SIGPIPE, libc::SIG_IGN);
        // An output file must not get the number of a closed standard stream, and with it the warnings.
        for stream in 0..3 {
            if libc::fcntl(stream, libc::F_GETFD) < 0 {
                libc::open(c"/dev/null".as_ptr(), libc::O_RDWR);
            }
        }
    }
    // Unlike returning, this flushes standard output.
    std::process::exit(std::panic::catch_unwind(crate::command_status).unwrap_or(PANICKED).into())
}

/// The parser of `.npy` headers wants this one function of the C library's `libm`, which is then not loaded at all.
#[unsafe(no_mangle)]
extern "C" fn log2(number: f64) -> f64 {
    libm::log2(number)
}
