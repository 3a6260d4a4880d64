//! Threads in a process that is not ours, and the cores that they run on.

use std::{io, thread};

/// Starts a thread that is never joined. The host's handlers of asynchronous signals never run on it.
pub fn spawn(name: &str, stack_size: usize, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let builder = thread::Builder::new().name(name.into()).stack_size(stack_size);
    with_signals_blocked(|| builder.spawn(work)).map(drop)
}

/// A thread that `start` starts inherits the mask.
#[cfg(unix)]
fn with_signals_blocked<T>(start: impl FnOnce() -> T) -> T {
    use std::{mem, ptr};

    // SAFETY: both sets are plain data that these calls fill in.
    let old_mask = unsafe {
        let (mut blocked, mut old_mask) = (mem::zeroed(), mem::zeroed());
        libc::sigfillset(&mut blocked);
        for synchronous in [libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE, libc::SIGILL, libc::SIGTRAP] {
            libc::sigdelset(&mut blocked, synchronous);
        }
        libc::pthread_sigmask(libc::SIG_BLOCK, &blocked, &mut old_mask);
        old_mask
    };
    let started = start();
    // SAFETY: the set was filled in above.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &old_mask, ptr::null_mut()) };
    started
}

/// Windows runs its handlers on threads of their own.
#[cfg(windows)]
fn with_signals_blocked<T>(start: impl FnOnce() -> T) -> T {
    start()
}

/// The core that this thread is on.
#[cfg(target_os = "linux")]
pub fn current_core() -> Option<usize> {
    // SAFETY: it has no preconditions.
    unsafe { libc::sched_getcpu() }.try_into().ok()
}

/// If this thread is on `core`, moves it to another and leaves it free to go anywhere again. A thread that is woken
/// often starts on its waker's core, and Linux then takes milliseconds to part the two.
#[cfg(target_os = "linux")]
pub fn leave_core(core: usize) {
    use std::mem;

    if current_core() != Some(core) {
        return;
    }
    // SAFETY: the sets are plain data of the size that is passed, and `core` is within them.
    unsafe {
        let (mut allowed, size) = (mem::zeroed::<libc::cpu_set_t>(), size_of::<libc::cpu_set_t>());
        if core < 8 * size && libc::sched_getaffinity(0, size, &mut allowed) == 0 && libc::CPU_COUNT(&allowed) > 1 {
            let mut others = allowed;
            libc::CPU_CLR(core, &mut others);
            libc::sched_setaffinity(0, size, &others);
            libc::sched_setaffinity(0, size, &allowed);
        }
    }
}

/// Other systems are left to place threads themselves.
#[cfg(not(target_os = "linux"))]
pub fn current_core() -> Option<usize> {
    None
}

/// Does nothing; see [`current_core`].
#[cfg(not(target_os = "linux"))]
pub fn leave_core(_: usize) {}
