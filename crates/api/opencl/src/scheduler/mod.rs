//! Decides when each command starts, and on which thread.
//!
//! A queue starts one command at a time. A short command that nothing holds back starts at once on the thread that
//! enqueues it. Any other waits in its queue's [line](line), until a [worker](workers) takes it or a thread that is
//! waiting for it does. A command that waits takes no thread.
//!
//! On the host's devices, a command has ended when its work returns. On a card, the work only goes into the queue's
//! stream, and the command is then [in flight](flight). What follows it on that card need not wait for its end.
//!
//! One lock guards all lines. It is never held while a command, a callback or a destructor runs.

mod command;
mod flight;
mod fork;
mod line;
mod state;
mod workers;

use opencl_sys::*;

pub use command::{Fence, Gate, Manner, Pace, Work, nothing};
pub use flight::{Anchor, start_watcher};
pub use fork::survive_forks;
pub use workers::call_back;

use crate::event::{Event, Failure};
use crate::ffi::{Object, Result, Shared, require};
use crate::queue::Queue;
use command::{Deferred, Waits};
use state::{CHANGED, Guard, State, key};

/// Enqueues a command, and gives its event if one is wanted. A blocking command has ended on return.
pub fn submit(
    queue: &Shared<Queue>,
    kind: cl_command_type,
    wants_event: bool,
    waits: Waits,
    manner: Manner,
    work: impl Work,
) -> Result<Option<Shared<Event>>> {
    let is_blocking = manner.pace == Pace::Blocking;
    let new_event = || Event::of_command(queue.clone(), kind, is_blocking, wants_event);
    let mut event = (wants_event || queue.stream.is_some()).then(new_event);
    let mut state = State::lock();
    let number = state.number(event.as_deref());
    let mut failure = None;
    if manner.pace != Pace::Long && state.may_start_at_once(queue, manner.gate, &waits) {
        let start = state.start(queue, number, event.as_ref());
        drop(state);
        let outcome = command::execute(start, queue, event.as_ref(), waits, work);
        failure = outcome.failure();
        leave(outcome, queue, number, event.as_ref(), is_blocking).call_workers();
    } else {
        let event = event.get_or_insert_with(new_event);
        event.set_number(number);
        state.defer(queue, Deferred::new(event.clone(), waits, manner, Box::new(work)));
        state.call_workers();
        drop(state);
    }
    if is_blocking {
        if let Some(event) = &event {
            help(event, queue.is_in_order());
            failure = event.failure();
        }
        // PyOpenCL takes `CL_OUT_OF_RESOURCES` for a lack of memory, and quietly tries again.
        require(!queue.hear_failures(number), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)?;
        failure.map_or(Ok(()), |failure| Err(failure.code))?;
    }
    Ok(event.filter(|_| wants_event))
}

/// Records what became of the command that a queue was starting. The caller sees to the commands that this readies.
fn leave(
    outcome: command::Outcome,
    queue: &Shared<Queue>,
    number: u64,
    event: Option<&Shared<Event>>,
    is_blocking: bool,
) -> Guard {
    let mut state = State::lock();
    match outcome {
        command::Outcome::Ended(failure) => {
            if failure.is_some_and(|failure| failure.is_fault) && !is_blocking {
                queue.note_failure(number);
            }
            if let Some(event) = event {
                state.end(event, failure);
            }
            state.stop_running(queue);
            if let Some(event) = event.filter(|event| event.has_callbacks()) {
                // A callback may take long, and the next command does not wait for it.
                state.call_workers();
                drop(state);
                call_back(event);
                return State::lock();
            }
        }
        command::Outcome::InFlight(flight) => {
            let has_passed = queue.stream().passed() >= flight.position;
            let completes_batch = state.take_off(queue, flight);
            if has_passed || completes_batch {
                drop(state);
                // The caller may hold a lock that an earlier command's callback needs.
                workers::without_callbacks(|| flight::glance(queue, u64::MAX));
                return State::lock();
            }
        }
    }
    state
}

/// Runs a command that has been taken from its line. The caller sees to the commands that this readies.
fn run((start, command): (command::Start, Deferred)) -> Guard {
    let Deferred { event, waits, work, .. } = fork::prepare(command);
    let queue = event.queue().expect("a command has a queue");
    let outcome = command::execute(start, queue, Some(&event), waits, work);
    let state = leave(outcome, queue, event.number(), Some(&event), event.is_blocking);
    // The last reference may take the queue and its context with it.
    drop(state);
    drop(event);
    State::lock()
}

/// Returns once an event has ended. Meanwhile it starts the event's own command, or all that are in its queue, rather
/// than wait for a worker to wake; and it asks the card itself.
fn help(event: &Object<Event>, starts_all: bool) {
    if event.has_ended() {
        return;
    }
    let mut state = State::lock();
    while !event.has_ended() {
        let own =
            event.queue().and_then(|queue| state.take(key(queue), |number| starts_all || number == event.number()));
        state.call_workers();
        if let Some(taken) = own.or_else(|| state.take_for_lack_of_workers()) {
            drop(state);
            state = run(taken);
        } else if let Some((queue, position)) = state.obstacle(event) {
            drop(state);
            flight::retire(&queue, |stream| stream.wait(position));
            drop(queue);
            state = State::lock();
        } else {
            state.waiters += 1;
            state = CHANGED.wait(state).unwrap_or_else(std::sync::PoisonError::into_inner);
            state.waiters -= 1;
        }
    }
    state.call_workers();
}

/// Returns once an event has ended. It says whether that command has failed, or an earlier one in its queue of which
/// the program has not heard.
pub fn wait(event: &Object<Event>) -> bool {
    // Out of order, the command that is ready may be a long one that this thread has no need of.
    help(event, event.queue().is_some_and(|queue| queue.is_in_order()));
    event.queue().is_some_and(|queue| queue.hear_failures(event.number())) || event.has_failed()
}

/// Returns once every command that is now in a queue has ended. It fails if one has, and the program has not heard.
pub fn finish(queue: &Shared<Queue>) -> Result {
    let mut state = State::lock();
    let number = state.number(None);
    if let Some(last) = state.last_event(queue) {
        drop(state);
        help(&last, true);
    } else if state.lines.contains_key(&key(queue)) {
        // A marker, so that what other threads enqueue meanwhile is not waited for.
        let marker = Event::of_command(queue.clone(), CL_COMMAND_MARKER, true, false);
        marker.set_number(number);
        let fence = Fence { after_earlier: true, before_later: false };
        let manner = Manner { fence, ..Pace::Blocking.into() };
        state.defer(queue, Deferred::new(marker.clone(), Waits::new(), manner, Box::new(nothing)));
        drop(state);
        help(&marker, true);
    }
    require(!queue.hear_failures(number), CL_OUT_OF_RESOURCES)
}

/// Brings an event's status up to date, without waiting.
pub fn refresh(event: &Object<Event>) {
    let is_on_card = event.queue().is_some_and(|queue| queue.stream.is_some());
    if event.has_ended() || !(is_on_card || fork::has_forked()) {
        return;
    }
    let mut state = State::lock();
    state.call_workers();
    let obstacle = state.obstacle(event);
    drop(state);
    if let Some((queue, position)) = obstacle {
        flight::glance(&queue, position);
    }
}

/// Sees that the end of an event is noticed soon, because it has a callback.
pub fn watch(event: &Object<Event>) {
    if !event.has_ended() && event.flight().is_some() {
        State::lock().hurry_watcher();
    }
}

/// Ends a user event, which can happen only once.
pub fn end_user_event(event: &Shared<Event>, status: cl_int) -> Result {
    let mut state = State::lock();
    require(!event.has_ended(), CL_INVALID_OPERATION)?;
    state.end(event, (status != CL_COMPLETE).then_some(Failure { code: status, is_fault: false }));
    state.call_workers();
    drop(state);
    call_back(event);
    Ok(())
}
