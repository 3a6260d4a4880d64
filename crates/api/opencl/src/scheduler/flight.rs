//! Commands that are in a card's stream, and how their end is noticed.
//!
//! A card tells nobody that it has done something. A thread that waits for a command asks the card itself. For the
//! rest, one thread, the watcher, asks about every stream: often while a callback or another device is waiting, and
//! seldom otherwise. It leaves a queue alone while a loop of launches does the asking.

use std::sync::{Condvar, PoisonError};
use std::time::{Duration, Instant};

use abreast_runtime::sync::Lock;
use abreast_runtime::{Stream, Timestamp, os};
use opencl_sys::CL_OUT_OF_HOST_MEMORY;

use super::command::{Waits, Work, attempt, inherited_failure};
use super::line::Line;
use super::state::{State, key};
use super::workers;
use crate::event::{Event, Failure};
use crate::ffi::{Object, Result, Shared, lock};
use crate::queue::Queue;

/// The watcher's longest pause while commands are in flight.
const LONGEST_PAUSE: Duration = Duration::from_millis(1);
/// A shorter sleep would last longer than asked, so the watcher only yields its core.
const SHORTEST_PAUSE: Duration = Duration::from_micros(50);
/// A pause is one part in so many of the time that somebody has been waiting.
const PAUSES_IN_WAIT: u32 = 8;
/// How long the watcher goes on looking after the last command. Waking it costs more than a launch.
const LINGER: Duration = Duration::from_millis(100);

static ROUSED: Condvar = Condvar::new();
/// Whether the process is exiting, and CUDA with it. The watcher holds this while it calls CUDA.
static IS_EXITING: Lock<bool> = Lock::new(false);

/// A command that is in its queue's stream.
pub struct Flight {
    pub event: Shared<Event>,
    /// The card has waited for them, but whether they failed may not be known yet.
    pub waits: Waits,
    /// The stream's position after it.
    pub position: u64,
    pub failure: Option<Failure>,
    /// The thread that retires it takes this and the timing.
    pub work: Option<Box<dyn Work>>,
    pub timing: Option<Timing>,
}

/// When a command ran, if its event is timed.
pub struct Timing {
    /// On the host's clock.
    pub submitted: u64,
    pub start: Timestamp,
    pub end: Timestamp,
}

/// The end of the latest command that was timed on a stream, and that moment on the host's clock.
pub type Anchor = Option<(Timestamp, u64)>;

impl Timing {
    /// Its start and end on the host's clock. The card gives only intervals. A command started when it was submitted if
    /// the stream was idle, and otherwise at the card's interval after the one before it.
    fn resolve(self, anchor: &mut Anchor) -> abreast_runtime::Result<(u64, u64)> {
        let length = self.end.since(&self.start)?;
        let (previous_end, gap) = match anchor {
            Some((previous, time)) => (*time, self.start.since(previous)?),
            None => (0, 0),
        };
        // The two clocks drift apart, and a command that has ended cannot end in the future.
        let latest = os::clock::now().saturating_sub(length);
        let start = (previous_end + gap).min(latest).max(previous_end).max(self.submitted);
        *anchor = Some((self.end, start + length));
        Ok((start, start + length))
    }
}

impl Flight {
    /// An event of another queue that it followed on the card, and that has not been ended.
    fn pending_wait(&self) -> Option<&Shared<Event>> {
        self.waits.iter().find(|awaited| !awaited.has_ended() && awaited.queue() != self.event.queue())
    }
}

pub struct Watcher {
    exists: bool,
    is_asleep: bool,
    is_hurried: bool,
}

impl Watcher {
    pub const ABSENT: Self = Self { exists: false, is_asleep: false, is_hurried: false };
}

impl State {
    /// Has the watcher look now and then.
    pub fn wake_watcher(&mut self) {
        if std::mem::take(&mut self.watcher.is_asleep) {
            ROUSED.notify_one();
        }
    }

    /// Has the watcher look at once, and often.
    pub fn hurry_watcher(&mut self) {
        self.watcher.is_asleep = false;
        if !std::mem::replace(&mut self.watcher.is_hurried, true) {
            ROUSED.notify_one();
        }
    }

    /// A queue, and a position that its stream must be seen to pass before an event can end. `None` if no card is in
    /// the event's way, or if another thread is seeing to it. An event that is not in flight needs the whole stream.
    pub fn obstacle<'a>(&'a self, mut event: &'a Object<Event>) -> Option<(Shared<Queue>, u64)> {
        // Each turn goes to a command that started earlier.
        loop {
            let queue = event.queue()?;
            let line = self.lines.get(&key(queue)).filter(|line| !line.is_retiring)?;
            match line.in_flight.front()?.pending_wait() {
                Some(awaited) => event = awaited,
                None => return Some((queue.clone(), event.flight().map_or(u64::MAX, |place| place.position))),
            }
        }
    }

    /// The event of the last command in flight, of each chosen queue that has one.
    fn last_in_flight(&mut self, mut is_chosen: impl FnMut(&mut Line) -> bool) -> Vec<Shared<Event>> {
        let lines = self.lines.values_mut().filter_map(|line| is_chosen(line).then_some(line));
        lines.filter_map(|line| Some(line.in_flight.back()?.event.clone())).collect()
    }
}

/// Asks a queue's card how far it has come, and ends the commands that it has passed. If the asking fails, the card is
/// lost, and so are all the others.
pub fn retire(queue: &Shared<Queue>, ask: impl FnOnce(&Stream) -> abreast_runtime::Result<()>) {
    let mut loss = ask(queue.stream()).err();
    let passed = queue.stream().passed();
    let mut state = State::lock();
    let Some(line) = state.lines.get_mut(&key(queue)).filter(|line| !line.is_retiring) else { return };
    let is_due =
        |flight: &&mut Flight| (flight.position <= passed || loss.is_some()) && flight.pending_wait().is_none();
    let due = line.in_flight.iter_mut().take_while(is_due);
    let due: Vec<_> =
        due.map(|it| (it.event.clone(), it.position, it.failure, it.work.take(), it.timing.take())).collect();
    if due.is_empty() {
        return;
    }
    line.is_retiring = true;
    drop(state);

    // The program is told what went wrong, and its objects are let go, before it can see that a command has ended.
    let mut loss_failure = None;
    let mut failures = Vec::with_capacity(due.len());
    for (event, position, failure, work, timing) in due {
        let conclude = || {
            if let Some(timing) = timing {
                let (start, end) = timing.resolve(&mut lock(&queue.anchor))?;
                event.set_times(start, end);
            }
            work.map_or(Ok(()), |mut work| work.conclude())
        };
        failures.push(if position <= passed {
            failure.or_else(|| attempt(queue, conclude))
        } else {
            loss_failure = loss.take().map_or(loss_failure, |error| attempt(queue, || Err(error)));
            loss_failure
        });
    }

    let mut state = State::lock();
    let mut ended = Vec::with_capacity(failures.len());
    let mut was_awaited = false;
    for failure in failures {
        let Some(flight) = state.lines.get_mut(&key(queue)).and_then(|line| line.in_flight.pop_front()) else { break };
        let failure = inherited_failure(&flight.waits).or(failure);
        if failure.is_some_and(|failure| failure.is_fault) && !flight.event.is_blocking {
            queue.note_failure(flight.event.number());
        }
        was_awaited |= state.end(&flight.event, failure) || flight.event.has_callbacks();
        ended.push(flight);
    }
    if let Some(line) = state.lines.get_mut(&key(queue)) {
        line.is_retiring = false;
    }
    state.review(key(queue));
    state.call_workers();
    if was_awaited {
        // What follows is likely to be awaited too.
        state.hurry_watcher();
    }
    drop(state);
    ended.iter().for_each(|flight| super::call_back(&flight.event));
}

/// Ends the commands that a queue's card has passed, without waiting. A later glance can tell if it has passed `position`.
pub fn glance(queue: &Shared<Queue>, position: u64) {
    retire(queue, |stream| stream.mark(position).and_then(|()| stream.poll()));
}

/// Ends every command that is in flight, and says whether there was any.
pub fn land_all() -> bool {
    let last_events = State::lock().last_in_flight(|_| true);
    last_events.iter().for_each(|event| super::help(event, false));
    !last_events.is_empty()
}

/// Starts the watcher, unless it is there. Every queue with a stream needs it.
pub fn start_watcher() -> Result {
    let mut state = State::lock();
    if !state.watcher.exists {
        // A slow callback would hold up every card.
        let work = || workers::without_callbacks(watch);
        os::thread::spawn("abreast cards", workers::STACK_SIZE, work).map_err(|_| CL_OUT_OF_HOST_MEMORY)?;
        state.watcher.exists = true;
        // CUDA has registered its own handler by now, so this one runs first.
        os::console::at_exit(stop_watcher);
    }
    Ok(())
}

extern "C" fn stop_watcher() {
    *IS_EXITING.lock() = true;
}

fn watch() {
    let (mut hurried, mut busy) = (None, Instant::now());
    loop {
        let mut state = State::lock();
        if std::mem::take(&mut state.watcher.is_hurried) {
            hurried = Some(Instant::now());
        }
        let last_events = state.last_in_flight(|line| !std::mem::take(&mut line.is_tended) || hurried.is_some());
        if state.lines.values().all(|line| line.in_flight.is_empty()) {
            hurried = None;
            if busy.elapsed() > LINGER {
                state.watcher.is_asleep = true;
                drop(ROUSED.wait_while(state, |state| state.watcher.is_asleep));
                busy = Instant::now();
                continue;
            }
        } else {
            busy = Instant::now();
        }
        drop(state);
        let is_exiting = IS_EXITING.lock();
        if *is_exiting {
            return;
        }
        for last in last_events {
            if let Some((queue, place)) = last.queue().zip(last.flight()) {
                glance(queue, place.position);
            }
        }
        drop(is_exiting);
        let pause = hurried.map_or(LONGEST_PAUSE, |since| LONGEST_PAUSE.min(since.elapsed() / PAUSES_IN_WAIT));
        if pause < SHORTEST_PAUSE {
            std::thread::yield_now();
        } else {
            let paused = ROUSED.wait_timeout_while(State::lock(), pause, |state| !state.watcher.is_hurried);
            drop(paused.unwrap_or_else(PoisonError::into_inner));
        }
    }
}
