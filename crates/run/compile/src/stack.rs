//! Large stacks for the compiler, whose recursion follows the source's nesting. The host's own may be as small as
//! 64 KiB.
//!
//! A thread has one only while it compiles, about as many threads as there are cores compile at once, and one stack is
//! kept in between. So the address space that they take does not grow with the host's threads.

use std::cell::Cell;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use corosensei::stack::DefaultStack;

use crate::{Error, ErrorKind, in_default_float_mode};

/// The first suits any source within the stated limits, and only its touched pages take memory. The others are for a
/// process whose address space is capped.
const SIZES: [usize; 3] = [256 << 20, 64 << 20, 16 << 20];

/// The address space that must be left for the compiler's heap, since an allocation that fails ends the process.
const HEAP_ROOM: usize = 16 << 20;

/// How long a thread that waits for its turn sleeps before it looks again: about the shortest compilation.
const NAP: Duration = Duration::from_micros(500);

/// A stack of the full size. It is never waited for, so a `fork` while it is locked does no harm.
static SPARE: Mutex<Option<DefaultStack>> = Mutex::new(None);

/// The threads that are compiling, in the low half. The high half is their process's id, since the child of a `fork`
/// has none of them.
static COMPILING: AtomicU64 = AtomicU64::new(0);

thread_local! {
    // It has no destructor, and so still works while the thread or the process ends.
    static HAS_TURN: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` on a large stack, in the default floating-point mode. It fails if the process is out of address space.
pub fn on_large_stack<T, E: From<Error>>(work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    if HAS_TURN.get() {
        return work();
    }
    let _turn = Turn::wait();
    let refuse = || Error::new(ErrorKind::Memory, "there is no memory left for the compiler; is `ulimit -v` too low?");
    let (mut stack, size) = find_stack().ok_or_else(refuse)?;
    let result = in_default_float_mode(|| corosensei::on_stack(&mut stack, work));
    if size == SIZES[0]
        && let Ok(mut spare) = SPARE.try_lock()
    {
        spare.get_or_insert(stack);
    }
    result
}

/// A stack and its size.
fn find_stack() -> Option<(DefaultStack, usize)> {
    let has_room = |size: usize| !is_capped() || DefaultStack::new(size).is_ok();
    let spare = SPARE.try_lock().ok().and_then(|mut spare| spare.take());
    if let Some(spare) = spare.filter(|_| has_room(HEAP_ROOM)) {
        return Some((spare, SIZES[0]));
    }
    // A new stack leaves the host at least as much as it takes.
    SIZES.into_iter().find_map(|size| {
        let stack = DefaultStack::new(size).ok()?;
        has_room(size).then_some((stack, size))
    })
}

/// Whether the process may have a limit on its address space. Asking is far cheaper than trying a mapping.
fn is_capped() -> bool {
    #[cfg(target_os = "linux")]
    {
        use rustix::process::{Resource, getrlimit};
        [Resource::As, Resource::Data].into_iter().any(|resource| getrlimit(resource).current.is_some())
    }
    #[cfg(not(target_os = "linux"))]
    false
}

/// One thread's leave to compile.
struct Turn {
    process: u32,
}

impl Turn {
    fn wait() -> Self {
        let process = std::process::id();
        let try_within = |limit: u64| {
            let join = |state: u64| {
                let count = if state >> 32 == u64::from(process) { u64::from(state as u32) } else { 0 };
                (count < limit).then_some(u64::from(process) << 32 | (count + 1))
            };
            COMPILING.fetch_update(Ordering::Relaxed, Ordering::Relaxed, join).is_ok()
        };
        if !try_within(1) {
            let cores = std::thread::available_parallelism().map_or(1, usize::from) as u64;
            let start = Instant::now();
            // The limit creeps up, since the caller's code for includes might be waiting for this thread.
            while !try_within(cores + start.elapsed().as_secs()) {
                std::thread::sleep(NAP);
            }
        }
        HAS_TURN.set(true);
        Self { process }
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        HAS_TURN.set(false);
        let leave = |state: u64| (state >> 32 == u64::from(self.process)).then(|| state - 1);
        let _ = COMPILING.fetch_update(Ordering::Relaxed, Ordering::Relaxed, leave);
    }
}
