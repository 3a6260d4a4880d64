//! Keeps the scheduler usable in the child of a `fork`, which has none of the parent's other threads and no card.

use std::cell::Cell;
use std::mem::{self, ManuallyDrop};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use abreast_runtime::os;
use opencl_sys::CL_OUT_OF_RESOURCES;

use super::command::Deferred;
use super::flight::Watcher;
use super::line::Running;
use super::state::{Guard, State, key};
use super::workers;
use crate::event::Failure;

static HAS_FORKED: AtomicBool = AtomicBool::new(false);

// The lock, from before a fork until after it. With no destructor, this still works while the process exits.
thread_local!(static HELD: Cell<Option<ManuallyDrop<Guard>>> = const { Cell::new(None) });

/// Whether this process is a child, whose waiting commands get workers only when it next calls the driver. Most
/// children only go on to `exec`.
pub fn has_forked() -> bool {
    HAS_FORKED.load(Relaxed)
}

pub fn survive_forks() {
    extern "C" fn before() {
        HELD.set(Some(ManuallyDrop::new(State::lock())));
    }
    extern "C" fn in_parent() {
        drop(HELD.take().map(ManuallyDrop::into_inner));
    }
    extern "C" fn in_child() {
        if let Some(mut state) = HELD.take().map(ManuallyDrop::into_inner) {
            HAS_FORKED.store(true, Relaxed);
            state.waiters = 0;
            state.workers.forget_threads();
            state.watcher = Watcher::ABSENT;
            state.fail_orphans();
        }
    }
    // SAFETY: the child's handler uses only what the lock guards, and locks that survive a fork.
    unsafe { os::fork::around(before, in_parent, in_child) };
}

/// Prepares a host's command that this thread has taken from its line. Meanwhile a child would find it there.
pub(super) fn prepare(command: Deferred) -> Deferred {
    let Some(line) = command.event.queue().filter(|queue| queue.stream.is_none()).map(|queue| key(queue)) else {
        return command;
    };
    let Some(preparation) = command.work.preparation() else { return command };
    let swap = |command: Option<Deferred>| {
        let mut state = State::lock();
        let running = state.lines.get_mut(&line).and_then(|line| line.running.as_mut());
        mem::replace(&mut running.expect("this thread has the line").unbegun, command)
    };
    swap(Some(command));
    // The command meets any failure again when it runs, and tells of it then.
    _ = catch_unwind(AssertUnwindSafe(preparation));
    swap(None).expect("only a child takes it")
}

impl State {
    /// Fails the commands that another thread was running, and those that a card was. One that had not begun waits again.
    fn fail_orphans(&mut self) {
        let (mut orphans, mut unbegun) = (Vec::new(), Vec::new());
        for line in self.lines.values_mut() {
            line.is_retiring = false;
            for flight in mem::take(&mut line.in_flight) {
                let event = flight.event.clone();
                orphans.extend(event.queue().cloned().map(|queue| (queue, event.number(), Some(event.clone()))));
                // Its destructors would call CUDA, and the program.
                mem::forget(flight);
            }
            match line.running.take_if(|running| running.thread != workers::this_thread()) {
                Some(Running { queue, unbegun: Some(command), .. }) => unbegun.push((queue, command)),
                orphan => orphans.extend(orphan.map(|running| (running.queue, running.number, running.event))),
            }
        }
        unbegun.into_iter().for_each(|(queue, command)| self.defer(&queue, command));
        for (queue, number, event) in &orphans {
            queue.note_failure(*number);
            if let Some(event) = event {
                self.end(event, Some(Failure { code: CL_OUT_OF_RESOURCES, is_fault: true }));
                self.workers.callbacks.extend(event.has_callbacks().then(|| event.clone()));
            }
        }
        let lines: Vec<_> = self.lines.keys().copied().collect();
        lines.into_iter().for_each(|line| self.review(line));
    }
}
