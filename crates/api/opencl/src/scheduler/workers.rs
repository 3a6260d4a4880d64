//! The threads that run what no thread of the program is there to run: commands, and callbacks.

use std::cell::Cell;
use std::collections::VecDeque;
use std::sync::{Condvar, PoisonError};

use abreast_runtime::{os, pool};

use super::command::{Deferred, Start};
use super::state::State;
use crate::event::Event;
use crate::ffi::Shared;

/// There are as many workers as cores, or this many, so that a few long kernels do not hold up every other queue.
const FEWEST_ALLOWED: usize = 4;
/// The host's callbacks run on these threads, and expect the stack of a main thread.
pub const STACK_SIZE: usize = 8 << 20;

static CALLED: Condvar = Condvar::new();

// It has no destructor, so it still works while the process exits.
thread_local!(static DEFERS_CALLBACKS: Cell<bool> = const { Cell::new(false) });

pub struct Workers {
    count: usize,
    /// Those that sleep and have not been called.
    idle: usize,
    /// The calls that no sleeper has answered yet.
    calls: usize,
    /// Those that are about to look for work.
    searching: usize,
    /// The events whose callbacks are due.
    pub callbacks: VecDeque<Shared<Event>>,
}

impl Workers {
    pub const NONE: Self = Self { count: 0, idle: 0, calls: 0, searching: 0, callbacks: VecDeque::new() };

    /// For the child of a `fork`.
    pub fn forget_threads(&mut self) {
        *self = Self { callbacks: std::mem::take(&mut self.callbacks), ..Self::NONE };
    }
}

/// What tells this thread from the others, while it lives.
pub fn this_thread() -> usize {
    DEFERS_CALLBACKS.with(|cell| std::ptr::from_ref(cell).addr())
}

/// Has workers run the callbacks that `work` makes due.
pub fn without_callbacks(work: impl FnOnce()) {
    let deferred = DEFERS_CALLBACKS.replace(true);
    work();
    DEFERS_CALLBACKS.set(deferred);
}

/// Runs an event's callbacks that are due. Those that a callback makes due go to a worker, since a chain of them would
/// otherwise fill the stack, or keep the program's thread for ever.
pub fn call_back(event: &Shared<Event>) {
    if !event.has_callbacks() {
        return;
    }
    if DEFERS_CALLBACKS.get() {
        let mut state = State::lock();
        state.workers.callbacks.push_back(event.clone());
        return state.call_workers();
    }
    without_callbacks(|| event.run_callbacks());
}

impl State {
    /// Sees that a worker is coming for each line and each callback that is ready, as far as there may be workers.
    pub fn call_workers(&mut self) {
        self.forget_stale_lines();
        let workers = &mut self.workers;
        while workers.searching < self.listed.len() + workers.callbacks.len() {
            if workers.idle > 0 {
                workers.idle -= 1;
                workers.calls += 1;
                CALLED.notify_one();
            } else if workers.count < pool::threads().max(FEWEST_ALLOWED)
                && os::thread::spawn("abreast queue", STACK_SIZE, serve).is_ok()
            {
                workers.count += 1;
            } else {
                return;
            }
            workers.searching += 1;
        }
    }

    /// Starts any queue's command, if the system has allowed no worker at all.
    pub(super) fn take_for_lack_of_workers(&mut self) -> Option<(Start, Deferred)> {
        if self.workers.count == 0 { self.take_any() } else { None }
    }
}

fn serve() {
    let mut state = State::lock();
    loop {
        state.workers.searching -= 1;
        loop {
            // One of each in turn, so that neither an endless chain of callbacks nor a busy queue starves the other.
            let event = state.workers.callbacks.pop_front();
            let has_called_back = event.is_some();
            if let Some(event) = event {
                state.call_workers();
                drop(state);
                call_back(&event);
                drop(event);
                state = State::lock();
            }
            match state.take_any() {
                Some(taken) => {
                    state.call_workers();
                    drop(state);
                    state = super::run(taken);
                }
                None if has_called_back => {}
                None => break,
            }
        }
        state.workers.idle += 1;
        state = CALLED.wait_while(state, |state| state.workers.calls == 0).unwrap_or_else(PoisonError::into_inner);
        state.workers.calls -= 1;
    }
}
