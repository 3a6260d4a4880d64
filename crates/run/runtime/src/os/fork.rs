//! Tells a process that it is the child of a `fork`, where only the thread that forked lives on.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

static GENERATION: AtomicU32 = AtomicU32::new(0);

type Handler = unsafe extern "C" fn();

/// Windows has no `fork`.
#[cfg_attr(windows, expect(unused_variables))]
unsafe fn register(before: Option<Handler>, in_parent: Option<Handler>, in_child: Handler) {
    // SAFETY: the caller vouches for the handlers.
    #[cfg(unix)]
    unsafe {
        libc::pthread_atfork(before, in_parent, Some(in_child));
    }
}

/// How many forks lie between the first process that asked and this one. Whatever a thread of an earlier generation
/// began, it will never finish here.
pub fn generation() -> u32 {
    static IS_COUNTING: AtomicBool = AtomicBool::new(false);
    extern "C" fn count() {
        GENERATION.fetch_add(1, Ordering::Relaxed);
    }
    // Threads that race here each register the handler. That is harmless, while going on without one is not.
    if !IS_COUNTING.load(Ordering::Acquire) {
        // SAFETY: the handler only changes an atomic, which is allowed in the child of a `fork`.
        unsafe { register(None, None, count) };
        IS_COUNTING.store(true, Ordering::Release);
    }
    GENERATION.load(Ordering::Relaxed)
}

/// Has `before` called ahead of each `fork`, and then one of the others on each side of it.
///
/// # Safety
///
/// `in_child` may use nothing that another thread could have been changing, unless `before` locked it.
pub unsafe fn around(before: extern "C" fn(), in_parent: extern "C" fn(), in_child: extern "C" fn()) {
    // The count is registered first, so that `in_child` sees the new generation.
    generation();
    // SAFETY: the caller vouches for the handlers.
    unsafe { register(Some(before), Some(in_parent), in_child) };
}
