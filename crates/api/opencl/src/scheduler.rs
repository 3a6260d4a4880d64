//! Decides when each command runs, and on which thread.
//!
//! A queue runs one command at a time. A short command that nothing holds back runs at once on the thread that
//! enqueues it. Any other waits in its queue's line, until a worker takes it or a thread that is waiting for it does.
//! One lock guards all lines. It is never held while a command, a callback or a destructor runs.

use std::cell::Cell;
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use opencl_sys::*;

use crate::event::Event;
use crate::ffi::{Object, Result, Shared, lock, require};
use crate::host;
use crate::queue::Queue;

/// What a command does. It is given its event, if it has one.
pub trait Work: FnOnce(Option<&Event>) -> Result + Send + 'static {}
impl<F: FnOnce(Option<&Event>) -> Result + Send + 'static> Work for F {}

/// What a command waits for, and what waits for it, on a queue that runs out of order.
#[derive(Clone, Copy, Default)]
pub struct Fence {
    pub after_earlier: bool,
    pub before_later: bool,
}

/// A command that could not run at once.
pub struct Deferred {
    pub event: Shared<Event>,
    pub waits: Vec<Shared<Event>>,
    pub fence: Fence,
    pub work: Box<dyn Work>,
}

/// A queue that is running a command or has some waiting.
struct Line {
    queue: usize,
    in_order: bool,
    running: bool,
    waiting: VecDeque<Deferred>,
}

struct State {
    lines: Vec<Line>,
    /// The workers that sleep and have not been called.
    idle_workers: usize,
    /// The calls that no sleeping worker has answered yet.
    calls: usize,
    /// The workers that are about to look for a command.
    searching_workers: usize,
    /// The program's threads that sleep until a command ends.
    waiters: usize,
}

type Guard = MutexGuard<'static, State>;

static STATE: Mutex<State> =
    Mutex::new(State { lines: Vec::new(), idle_workers: 0, calls: 0, searching_workers: 0, waiters: 0 });
static CALLED: Condvar = Condvar::new();
static CHANGED: Condvar = Condvar::new();

fn key(queue: &Object<Queue>) -> usize {
    queue.raw().addr()
}

impl Line {
    /// The first command that may start now.
    fn ready(&self) -> Option<usize> {
        for (index, command) in self.waiting.iter().enumerate().take_while(|_| !self.running) {
            if (index == 0 || !command.fence.after_earlier) && command.waits.iter().all(|event| event.has_ended()) {
                return Some(index);
            }
            if self.in_order || command.fence.before_later {
                break;
            }
        }
        None
    }
}

impl State {
    fn line(&self, queue: usize) -> Option<usize> {
        self.lines.iter().position(|line| line.queue == queue)
    }

    fn open_line(&mut self, queue: &Object<Queue>, running: bool) -> usize {
        self.lines.push(Line { queue: key(queue), in_order: queue.is_in_order(), running, waiting: VecDeque::new() });
        self.lines.len() - 1
    }

    /// Starts a command that is ready, on one queue or on any.
    fn take(&mut self, queue: Option<usize>) -> Option<(usize, Deferred)> {
        self.lines.iter_mut().filter(|line| queue.is_none_or(|queue| queue == line.queue)).find_map(|line| {
            let command = line.waiting.remove(line.ready()?)?;
            line.running = true;
            Some((line.queue, command))
        })
    }

    /// Records the end of the command that a queue was running.
    fn end(&mut self, queue: usize, event: Option<&Event>, result: Result) {
        if let Some(event) = event {
            event.set_status(result.err().unwrap_or(CL_COMPLETE));
        }
        match self.line(queue) {
            Some(index) if self.lines[index].waiting.is_empty() => drop(self.lines.swap_remove(index)),
            Some(index) => self.lines[index].running = false,
            None => {}
        }
        self.wake_waiters();
    }

    fn wake_waiters(&self) {
        if self.waiters > 0 {
            CHANGED.notify_all();
        }
    }

    /// Sees that a worker is coming for each queue that could start a command.
    fn call_workers(&mut self) {
        let ready = self.lines.iter().filter_map(Line::ready).count();
        while self.searching_workers < ready {
            if self.idle_workers > 0 {
                (self.idle_workers, self.calls) = (self.idle_workers - 1, self.calls + 1);
                CALLED.notify_one();
            } else if host::spawn("abreast queue", worker).is_err() {
                // Whoever waits for the command will run it.
                return;
            }
            self.searching_workers += 1;
        }
    }
}

/// Runs a command whose wait list has ended.
fn execute(event: Option<&Object<Event>>, waits: &[Shared<Event>], work: impl Work) -> Result {
    require(!waits.iter().any(|event| event.has_failed()), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)?;
    if let Some(event) = event {
        event.set_status(CL_RUNNING);
        event.call_back();
        event.start_clock();
    }
    let result = catch_unwind(AssertUnwindSafe(|| work(event.map(|event| &**event))));
    event.inspect(|event| event.stop_clock());
    result.unwrap_or(Err(CL_OUT_OF_HOST_MEMORY))
}

/// Runs a command that was taken from its line. The caller sees to the commands that its end makes ready.
fn run(queue: usize, Deferred { event, waits, work, .. }: Deferred) -> Guard {
    let result = execute(Some(&event), &waits, work);
    drop(waits);
    let mut state = lock(&STATE);
    state.end(queue, Some(&event), result);
    // A callback may take long, and the next command does not wait for it.
    if event.has_callbacks() {
        state.call_workers();
    }
    drop(state);
    event.call_back();
    drop(event);
    lock(&STATE)
}

fn worker() {
    let mut state = lock(&STATE);
    loop {
        state.searching_workers -= 1;
        while let Some((queue, command)) = state.take(None) {
            state.call_workers();
            drop(state);
            state = run(queue, command);
        }
        state.idle_workers += 1;
        state = CALLED.wait_while(state, |state| state.calls == 0).unwrap_or_else(PoisonError::into_inner);
        state.calls -= 1;
    }
}

/// Runs a command on this thread, if its queue is idle and its wait list has ended. Otherwise gives it back.
pub fn run_now<W: Work>(
    queue: &Object<Queue>,
    event: Option<&Object<Event>>,
    waits: &[Shared<Event>],
    work: W,
) -> std::result::Result<Result, W> {
    let mut state = lock(&STATE);
    if state.line(key(queue)).is_some() || !waits.iter().all(|event| event.has_ended()) {
        return Err(work);
    }
    state.open_line(queue, true);
    drop(state);
    let result = execute(event, waits, work);
    let mut state = lock(&STATE);
    state.end(key(queue), event.map(|event| &**event), result);
    state.call_workers();
    Ok(result)
}

/// Puts a command at the end of its queue's line.
pub fn defer(queue: &Object<Queue>, command: Deferred) {
    let mut state = lock(&STATE);
    let index = state.line(key(queue)).unwrap_or_else(|| state.open_line(queue, false));
    state.lines[index].waiting.push_back(command);
    state.call_workers();
}

/// Returns once an event has ended, and meanwhile runs the queue's commands rather than wait for a worker to wake.
fn help(queue: Option<&Object<Queue>>, event: &Event) {
    let mut state = lock(&STATE);
    while !event.has_ended() {
        let taken = queue.and_then(|queue| state.take(Some(key(queue))));
        state.call_workers();
        if let Some((queue, command)) = taken {
            drop(state);
            state = run(queue, command);
        } else {
            state.waiters += 1;
            state = CHANGED.wait(state).unwrap_or_else(PoisonError::into_inner);
            state.waiters -= 1;
        }
    }
    state.call_workers();
}

/// Returns once an event has ended, with its error if it has one.
pub fn wait(event: &Event) -> Result {
    if !event.has_ended() {
        // Out of order, the command that is ready may be a long one that this thread has no need of.
        help(event.queue().map(|queue| &**queue).filter(|queue| queue.is_in_order()), event);
    }
    require(!event.has_failed(), event.status())
}

/// Returns once every command that is now in a queue has ended.
pub fn finish(queue: &Shared<Queue>) {
    if lock(&STATE).line(key(queue)).is_none() {
        return;
    }
    // A marker, so that what other threads enqueue meanwhile is not waited for.
    let event = Event::of_command(queue.clone(), CL_COMMAND_MARKER);
    let fence = Fence { after_earlier: true, before_later: false };
    defer(
        queue,
        Deferred { event: event.clone(), waits: Vec::new(), fence, work: Box::new(|_: Option<&Event>| Ok(())) },
    );
    help(Some(queue), &event);
}

/// Ends a user event, which can happen only once.
pub fn end_user_event(event: &Event, status: cl_int) -> Result {
    let mut state = lock(&STATE);
    require(!event.has_ended(), CL_INVALID_OPERATION)?;
    event.set_status(status);
    state.wake_waiters();
    state.call_workers();
    Ok(())
}

/// Keeps the scheduler usable in the child of a `fork`, which has none of the parent's other threads.
pub fn survive_forks() {
    thread_local!(static HELD: Cell<Option<Guard>> = const { Cell::new(None) });
    extern "C" fn before() {
        HELD.set(Some(lock(&STATE)));
    }
    extern "C" fn in_parent() {
        HELD.take();
    }
    extern "C" fn in_child() {
        if let Some(mut state) = HELD.take() {
            (state.idle_workers, state.calls, state.searching_workers, state.waiters) = (0, 0, 0, 0);
            // A command that was running never ends here, but its queue goes on.
            state.lines.iter_mut().for_each(|line| line.running = false);
            state.lines.retain(|line| !line.waiting.is_empty());
        }
    }
    // SAFETY: the handlers stay loaded, and take only the scheduler's lock.
    unsafe { libc::pthread_atfork(Some(before), Some(in_parent), Some(in_child)) };
}
