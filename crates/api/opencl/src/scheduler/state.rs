//! What the scheduler's lock guards: every queue's line, and which command waits for which event.
//!
//! Nothing here drops the last reference to an object, since that could run the program's callbacks.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::command::{Deferred, Gate, Start};
use super::flight::{Flight, Watcher};
use super::line::{Line, Running};
use super::workers::{self, Workers};
use crate::event::{Event, Failure, Place};
use crate::ffi::{Object, Shared, lock};
use crate::queue::Queue;

pub struct State {
    /// By the key of each queue that has commands.
    pub lines: FxHashMap<usize, Line>,
    /// By the key of an event, the commands that it holds back: each one's line and number. A command is under one
    /// event at a time.
    held: FxHashMap<usize, Vec<(usize, u64)>>,
    /// The lines that could start a command when they were last changed.
    pub listed: VecDeque<usize>,
    latest_number: u64,
    /// The program's threads that sleep until something changes.
    pub waiters: usize,
    pub workers: Workers,
    pub watcher: Watcher,
}

pub type Guard = MutexGuard<'static, State>;

static STATE: Mutex<State> = Mutex::new(State {
    lines: FxHashMap::with_hasher(FxBuildHasher),
    held: FxHashMap::with_hasher(FxBuildHasher),
    listed: VecDeque::new(),
    latest_number: 0,
    waiters: 0,
    workers: Workers::NONE,
    watcher: Watcher::ABSENT,
});
pub static CHANGED: Condvar = Condvar::new();

/// What tells an object from the others, while it lives.
pub fn key<T>(object: &Object<T>) -> usize {
    std::ptr::from_ref(object).addr()
}

impl State {
    pub fn lock() -> Guard {
        lock(&STATE)
    }

    /// The number of a new command.
    pub fn number(&mut self, event: Option<&Object<Event>>) -> u64 {
        self.latest_number += 1;
        event.inspect(|event| event.set_number(self.latest_number));
        self.latest_number
    }

    /// Whether a new command has nothing to wait for.
    pub fn may_start_at_once(&self, queue: &Object<Queue>, gate: Gate, waits: &[Shared<Event>]) -> bool {
        let is_free = self.lines.get(&key(queue)).is_none_or(|line| line.waiting.is_empty() && line.admits(gate));
        is_free && waits.iter().all(|awaited| gate.is_open(queue, awaited))
    }

    /// Gives this thread a queue, to start a command on.
    pub fn start(&mut self, queue: &Shared<Queue>, number: u64, event: Option<&Shared<Event>>) -> Start {
        let running = Running {
            queue: queue.clone(),
            number,
            event: event.cloned(),
            thread: workers::this_thread(),
            unbegun: None,
        };
        self.lines.entry(key(queue)).or_default().start(running)
    }

    /// Puts a command at the end of its queue's line.
    pub fn defer(&mut self, queue: &Object<Queue>, command: Deferred) {
        let number = command.event.number();
        self.lines.entry(key(queue)).or_default().push(command, queue.is_in_order());
        self.reconsider(key(queue), number);
    }

    /// Looks again at what holds back a command that waits.
    fn reconsider(&mut self, line: usize, number: u64) {
        if let Some(holder) = self.lines.get_mut(&line).and_then(|line| line.clear_waits(number)) {
            let is_in_flight = holder.flight().is_some();
            self.held.entry(key(holder)).or_default().push((line, number));
            if is_in_flight {
                self.hurry_watcher();
            }
        }
        self.review(line);
    }

    /// Acts on a change to a line.
    pub fn review(&mut self, key: usize) {
        let Some(line) = self.lines.get_mut(&key) else { return };
        if line.next().is_some() {
            if !std::mem::replace(&mut line.is_listed, true) {
                self.listed.push_back(key);
            }
        } else if line.is_empty() {
            self.lines.remove(&key);
        } else if line.running.is_none() && !line.waiting.is_empty() && !line.in_flight.is_empty() {
            self.hurry_watcher();
        }
        if self.waiters > 0 {
            CHANGED.notify_all();
        }
    }

    /// Starts a line's next command, if there is one and its number is wanted.
    pub fn take(&mut self, line: usize, is_wanted: impl Fn(u64) -> bool) -> Option<(Start, Deferred)> {
        let line = self.lines.get_mut(&line)?;
        let command = line.remove(line.next().filter(|&number| is_wanted(number))?)?;
        Some((self.start(command.event.queue()?, command.event.number(), Some(&command.event)), command))
    }

    /// Starts the next command of the line that has waited longest.
    pub fn take_any(&mut self) -> Option<(Start, Deferred)> {
        self.forget_stale_lines();
        let line = self.listed.pop_front()?;
        self.lines.get_mut(&line)?.is_listed = false;
        self.take(line, |_| true)
    }

    /// Drops the first listed lines, for as long as they have nothing to start after all.
    pub fn forget_stale_lines(&mut self) {
        while let Some(first) = self.listed.front() {
            match self.lines.get_mut(first) {
                Some(line) if line.next().is_some() => return,
                Some(line) => line.is_listed = false,
                None => {}
            }
            self.listed.pop_front();
        }
    }

    /// Frees a queue for its next command.
    pub fn stop_running(&mut self, queue: &Object<Queue>) {
        if let Some(line) = self.lines.get_mut(&key(queue)) {
            line.running = None;
        }
        self.review(key(queue));
    }

    /// Records that the command that a queue was starting is in its stream. It says whether that completes a batch.
    pub fn take_off(&mut self, queue: &Object<Queue>, flight: Flight) -> bool {
        let event = flight.event.clone();
        event.set_flight(Place { position: flight.position, has_started: flight.failure.is_none() });
        let completes_batch = self.lines.entry(key(queue)).or_default().take_off(flight);
        self.stop_running(queue);
        self.release_held(&event);
        if event.has_callbacks() {
            self.hurry_watcher()
        } else {
            self.wake_watcher()
        }
        completes_batch
    }

    /// Ends an event. Its callbacks follow, once the lock is free. It says whether any command was waiting for it.
    pub fn end(&mut self, event: &Object<Event>, failure: Option<Failure>) -> bool {
        event.end(failure);
        if self.waiters > 0 {
            CHANGED.notify_all();
        }
        self.release_held(event)
    }

    fn release_held(&mut self, event: &Object<Event>) -> bool {
        let Some(held) = self.held.remove(&key(event)) else { return false };
        held.into_iter().for_each(|(line, number)| self.reconsider(line, number));
        true
    }

    /// The event of a queue's last command, if all its commands are in flight.
    pub fn last_event(&self, queue: &Object<Queue>) -> Option<Shared<Event>> {
        let line = self.lines.get(&key(queue)).filter(|line| line.running.is_none() && line.waiting.is_empty())?;
        Some(line.in_flight.back()?.event.clone())
    }
}
