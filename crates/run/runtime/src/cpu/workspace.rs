//! The memory in which one thread runs a kernel: its local and private memory, and its stack.
//!
//! Each worker keeps a workspace. The host's threads borrow one for the length of a launch, so they may come and go,
//! have small stacks, and launch while they end. A workspace is cleared only when another context gets it.

use std::cell::Cell;

use abreast_cpu::Executable;
use corosensei::stack::DefaultStack;

use crate::os::memory::Pages;
use crate::sync::Lock;
use crate::{ContextId, Error, ErrorKind, Result, pool};

/// The least of each kind of memory, so that all small kernels share one workspace. Beyond it, fresh pages are cheaper
/// than clearing, since a kernel seldom touches them all.
const SMALLEST: usize = 1 << 20;

/// The stack that is cleared in place. It covers a kernel with small frames.
const CLEARED_STACK: usize = 96 << 10;

/// The stack for the frames between [`borrow`] and the kernel's.
const OWN_FRAMES: usize = 128 << 10;

/// Bytes of each kind.
#[derive(Clone, Copy, Default)]
struct Sizes {
    scratch: usize,
    stack: usize,
}

struct Workspace {
    scratch: Pages,
    stack: DefaultStack,
    capacity: Sizes,
    context: ContextId,
    /// The most that the context's kernels may have written.
    used: Sizes,
}

thread_local!(static WORKERS_OWN: Cell<Option<Workspace>> = const { Cell::new(None) });

/// Those that the host's threads have returned.
static IDLE: Lock<Vec<Workspace>> = Lock::new(Vec::new());

/// Calls `work` with scratch memory for `code`, on a stack that is large enough for it.
pub fn borrow<T>(code: &Executable, context: ContextId, work: impl FnOnce(&mut [u8]) -> T) -> Result<T> {
    let needs = Sizes { scratch: code.workspace_bytes(), stack: code.stack_bytes() };
    let is_worker = pool::is_worker();
    let idle = if is_worker { WORKERS_OWN.take() } else { IDLE.lock().pop() };
    let mut workspace = match idle.and_then(|workspace| workspace.reused(needs, context)) {
        Some(workspace) => workspace,
        None => Workspace::new(needs, context)?,
    };
    let Workspace { scratch, stack, used, .. } = &mut workspace;
    *used = Sizes { scratch: used.scratch.max(needs.scratch), stack: used.stack.max(needs.stack) };

    let outcome = corosensei::on_stack(stack, || work(scratch));

    if is_worker {
        WORKERS_OWN.set(Some(workspace));
    } else {
        let mut idle = IDLE.lock();
        // One more than can run at once, since a thread may be interrupted while it has one.
        if idle.len() <= pool::threads() {
            idle.push(workspace);
        }
    }
    Ok(outcome)
}

impl Workspace {
    fn new(needs: Sizes, context: ContextId) -> Result<Self> {
        let capacity = Sizes { scratch: needs.scratch.max(SMALLEST), stack: needs.stack.max(SMALLEST) };
        let refuse = |size: usize, purpose: &str, cause| {
            Error::new(ErrorKind::OutOfMemory, format!("no room for {size} bytes of {purpose}: {cause}"))
        };
        let scratch =
            Pages::new(capacity.scratch).map_err(|cause| refuse(capacity.scratch, "private memory", cause))?;
        let stack = DefaultStack::new(capacity.stack + OWN_FRAMES);
        let stack = stack.map_err(|cause| refuse(capacity.stack, "stack for the kernel's calls", cause))?;
        Ok(Self { scratch, stack, capacity, context, used: Sizes::default() })
    }

    /// The same, with nothing in it of any other context, unless a new one is needed or cheaper.
    fn reused(mut self, needs: Sizes, context: ContextId) -> Option<Self> {
        if needs.scratch > self.capacity.scratch || needs.stack > self.capacity.stack {
            return None;
        }
        if self.context != context {
            if self.used.scratch > SMALLEST || self.used.stack > CLEARED_STACK {
                return None;
            }
            self.scratch[..self.used.scratch].fill(0);
            corosensei::on_stack(&mut self.stack, || _ = std::hint::black_box(&mut [0u8; CLEARED_STACK]));
            (self.context, self.used) = (context, Sizes::default());
        }
        Some(self)
    }
}
