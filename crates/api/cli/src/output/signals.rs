//! Puts off the signals that would end the process, until its temporary files are gone.

#![allow(unsafe_code)]

use std::ffi::c_int;
use std::io::{self, Write};
use std::sync::atomic::{AtomicI32, Ordering};

/// Those that come from outside, or from a limit on resources, and end a process by default.
#[cfg(unix)]
const SIGNALS: [c_int; 11] = {
    use libc::*;
    [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ, SIGVTALRM, SIGPROF]
};
#[cfg(not(unix))]
const SIGNALS: [c_int; 2] = [libc::SIGINT, libc::SIGTERM];

/// The signal that has come, or 0. A handler is needed since a mask would hold for only one thread.
static PENDING: AtomicI32 = AtomicI32::new(0);

extern "C" fn note(signal: c_int) {
    PENDING.store(signal, Ordering::Relaxed);
}

/// While it lives, signals are only noted. Dropping it delivers the one that came.
pub struct Deferral {
    handlers: [libc::sighandler_t; SIGNALS.len()],
}

impl Deferral {
    pub fn begin() -> Self {
        // SAFETY: the handler only stores to an atomic.
        let handlers = SIGNALS.map(|signal| unsafe {
            let handler = libc::signal(signal, note as extern "C" fn(c_int) as libc::sighandler_t);
            // What is ignored, as under `nohup`, stays so.
            if handler == libc::SIG_IGN {
                libc::signal(signal, handler);
            }
            handler
        });
        Self { handlers }
    }

    /// A writer that fails once a signal has come, so that a long write ends early.
    pub fn watch(&self, writer: impl Write) -> impl Write {
        Watched(writer)
    }
}

impl Drop for Deferral {
    fn drop(&mut self) {
        // SAFETY: each signal gets back the handler that it had, and then takes its usual course.
        unsafe {
            for (signal, handler) in SIGNALS.into_iter().zip(self.handlers) {
                libc::signal(signal, handler);
            }
            if let signal @ 1.. = PENDING.swap(0, Ordering::Relaxed) {
                libc::raise(signal);
            }
        }
    }
}

struct Watched<W>(W);

impl<W: Write> Write for Watched<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match PENDING.load(Ordering::Relaxed) {
            0 => self.0.write(bytes),
            signal => Err(io::Error::other(format!("stopped by signal {signal}"))),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
