//! The commands of one queue that have not ended, and which of them is next. Each step costs the logarithm of their
//! number, at most.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::command::{Deferred, Gate, Start};
use super::flight::Flight;
use crate::event::Event;
use crate::ffi::Shared;
use crate::queue::Queue;

/// So many commands in a row get a mark each if the program holds their events. A longer run that nobody has asked
/// about is probably a loop of launches, which the marks would slow.
const MARKED_RUN: u64 = 32;
/// In such a loop, the thread that starts the commands ends them too, so many at a time. If the watcher did, the two
/// threads would share their memory and the allocator's lock.
const BATCH: u64 = 64;

/// A queue that has commands. They are known by their numbers, which rise in the order of enqueuing.
#[derive(Default)]
pub struct Line {
    pub running: Option<Running>,
    pub waiting: BTreeMap<u64, Deferred>,
    /// Out of order: those that wait, and that may pass earlier ones now.
    ready: BTreeSet<u64>,
    /// Out of order: those that wait, and that no later one may pass.
    barriers: BTreeSet<u64>,
    /// In the order of the stream.
    pub in_flight: VecDeque<Flight>,
    /// Whether a thread is ending the first of those.
    pub is_retiring: bool,
    /// Whether it is among the lines that the workers will look at.
    pub is_listed: bool,
    /// Whether the thread that starts its commands has asked the card about them since the watcher last came by.
    pub is_tended: bool,
    /// How many commands it has started.
    started: u64,
}

/// The command that a thread is starting.
pub struct Running {
    pub queue: Shared<Queue>,
    pub number: u64,
    pub event: Option<Shared<Event>>,
    pub thread: usize,
    /// The command itself, while it is only being prepared. The child of a `fork` can then start it afresh.
    pub unbegun: Option<Deferred>,
}

impl Line {
    pub fn is_empty(&self) -> bool {
        self.running.is_none() && self.waiting.is_empty() && self.in_flight.is_empty()
    }

    pub fn push(&mut self, command: Deferred, is_in_order: bool) {
        let number = command.event.number();
        if command.manner.fence.before_later && !is_in_order {
            self.barriers.insert(number);
        }
        self.waiting.insert(number, command);
    }

    /// Goes on through a command's wait list, and gives the event that still holds it back.
    pub fn clear_waits(&mut self, number: u64) -> Option<&Shared<Event>> {
        let command = self.waiting.get_mut(&number)?;
        let queue = command.event.queue()?;
        let rest = &command.waits[command.cleared..];
        command.cleared += rest.iter().take_while(|awaited| command.manner.gate.is_open(queue, awaited)).count();
        let holder = command.waits.get(command.cleared);
        if holder.is_none() && !queue.is_in_order() && !command.manner.fence.after_earlier {
            self.ready.insert(number);
        }
        holder
    }

    /// Whether a command with this gate may start after the others that have.
    pub fn admits(&self, gate: Gate) -> bool {
        self.running.is_none() && (gate == Gate::Started || self.in_flight.is_empty())
    }

    /// The command that may start now.
    pub fn next(&self) -> Option<u64> {
        let (&first, command) = self.waiting.first_key_value()?;
        let number = if command.cleared == command.waits.len() {
            first
        } else {
            *self.ready.first().filter(|&ready| self.barriers.first().is_none_or(|barrier| ready <= barrier))?
        };
        self.admits(self.waiting[&number].manner.gate).then_some(number)
    }

    pub fn remove(&mut self, number: u64) -> Option<Deferred> {
        self.ready.remove(&number);
        self.barriers.remove(&number);
        self.waiting.remove(&number)
    }

    pub fn start(&mut self, running: Running) -> Start {
        self.started += 1;
        let is_held = self.in_flight.back().is_some_and(|previous| previous.event.references() > 0);
        let marks_previous = is_held && (self.started <= MARKED_RUN || running.queue.stream().has_lacked_mark());
        self.running = Some(running);
        Start { marks_previous }
    }

    /// Adds a command to those in flight, and says whether it completes a batch.
    pub fn take_off(&mut self, flight: Flight) -> bool {
        self.in_flight.push_back(flight);
        let completes_batch = self.started.is_multiple_of(BATCH);
        self.is_tended |= completes_batch;
        completes_batch
    }
}
