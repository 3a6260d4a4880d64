//! What the scheduler knows of a command, and how it starts one.

use std::panic::{AssertUnwindSafe, catch_unwind};

use abreast_runtime::{ErrorKind, Stream, os};
use opencl_sys::*;
use smallvec::SmallVec;

use super::flight::{self, Flight, Timing};
use crate::event::{Event, Failure};
use crate::ffi::Shared;
use crate::queue::Queue;

type Result = abreast_runtime::Result<()>;

/// A wait list.
pub type Waits = SmallVec<[Shared<Event>; 2]>;

/// What a command does. It is kept, with all that it uses, until the command has ended.
pub trait Work: Send + 'static {
    /// Does what should not count toward the command's time.
    fn prepare(&mut self) -> Result {
        Ok(())
    }

    /// The same as a job of its own, if it may take long. It changes nothing that the program can see.
    fn preparation(&self) -> Option<Box<dyn FnOnce() -> Result>> {
        None
    }

    /// Does the work, or gives it to the queue's stream. It is called again if it lacked memory that is free later.
    fn run(&mut self, stream: Option<&Stream>) -> Result;

    /// Says how it went, once the stream has passed it.
    fn conclude(&mut self) -> Result {
        Ok(())
    }

    /// The same work on the heap, where it may be already.
    fn boxed(self) -> Box<dyn Work>
    where
        Self: Sized,
    {
        Box::new(self)
    }
}

impl<F: FnMut(Option<&Stream>) -> Result + Send + 'static> Work for F {
    fn run(&mut self, stream: Option<&Stream>) -> Result {
        self(stream)
    }
}

impl Work for Box<dyn Work> {
    fn prepare(&mut self) -> Result {
        (**self).prepare()
    }

    fn preparation(&self) -> Option<Box<dyn FnOnce() -> Result>> {
        (**self).preparation()
    }

    fn run(&mut self, stream: Option<&Stream>) -> Result {
        (**self).run(stream)
    }

    fn conclude(&mut self) -> Result {
        (**self).conclude()
    }

    fn boxed(self) -> Box<dyn Work> {
        self
    }
}

/// The work of a command that only orders others.
pub fn nothing(_: Option<&Stream>) -> Result {
    Ok(())
}

/// How a command relates to the thread that enqueues it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    /// The call returns when the command has ended.
    Blocking,
    /// Handing it to another thread would cost more than it gains.
    Short,
    /// The caller has better things to do than to run it.
    Long,
}

/// How far the commands that it follows on its own card must have come. All others must have ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gate {
    /// They are in their streams. Its own work goes after them on the card.
    Started,
    /// They have ended. Its work needs the host, and a thread would otherwise be held while the card is busy.
    Ended,
}

/// What a command waits for, and what waits for it, on a queue that runs out of order.
#[derive(Clone, Copy)]
pub struct Fence {
    pub after_earlier: bool,
    pub before_later: bool,
}

impl Fence {
    pub const NONE: Self = Self { after_earlier: false, before_later: false };
}

/// When a command may start, and where.
#[derive(Clone, Copy)]
pub struct Manner {
    pub pace: Pace,
    pub gate: Gate,
    pub fence: Fence,
}

impl From<Pace> for Manner {
    fn from(pace: Pace) -> Self {
        Self { pace, gate: Gate::Started, fence: Fence::NONE }
    }
}

impl Gate {
    /// Whether an event in its wait list no longer holds back a command on a queue.
    pub(super) fn is_open(self, queue: &Queue, awaited: &Event) -> bool {
        let is_on_same_card = awaited.queue().is_some_and(|other| other.device == queue.device);
        let is_on_its_way = awaited.flight().is_some_and(|flight| flight.has_started);
        awaited.has_ended() || (self == Self::Started && is_on_same_card && is_on_its_way)
    }
}

/// A command that could not start at once.
pub(super) struct Deferred {
    pub event: Shared<Event>,
    pub waits: Waits,
    /// How many of its waits, from the first, are known not to hold it back.
    pub cleared: usize,
    pub manner: Manner,
    pub work: Box<dyn Work>,
}

impl Deferred {
    pub fn new(event: Shared<Event>, waits: Waits, manner: Manner, work: Box<dyn Work>) -> Self {
        Self { event, waits, cleared: 0, manner, work }
    }
}

/// The right to start a queue's next command.
pub(super) struct Start {
    /// Whether the program may wait for the command before this one, which then needs a mark in the stream.
    pub marks_previous: bool,
}

/// What has become of a command when its work returns.
pub(super) enum Outcome {
    Ended(Option<Failure>),
    InFlight(Flight),
}

impl Outcome {
    pub fn failure(&self) -> Option<Failure> {
        match self {
            Self::Ended(failure) => *failure,
            Self::InFlight(flight) => flight.failure,
        }
    }
}

/// The failure of a command because of its wait list.
pub(super) fn inherited_failure(waits: &[Shared<Event>]) -> Option<Failure> {
    let is_fault = waits.iter().filter_map(|event| event.failure()).map(|failure| failure.is_fault).max()?;
    Some(Failure { code: CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, is_fault })
}

/// Runs part of a command, and tells the user if it fails.
pub(super) fn attempt(queue: &Queue, step: impl FnOnce() -> Result) -> Option<Failure> {
    let code = match catch_unwind(AssertUnwindSafe(step)) {
        Ok(result) => queue.context.report_aloud(result.err()?),
        Err(_) => CL_OUT_OF_HOST_MEMORY,
    };
    Some(Failure { code, is_fault: true })
}

/// Starts a command that nothing holds back.
pub(super) fn execute(
    start: Start,
    queue: &Queue,
    event: Option<&Shared<Event>>,
    waits: Waits,
    mut work: impl Work,
) -> Outcome {
    let inherited = inherited_failure(&waits);
    let (Some(stream), Some(event)) = (&queue.stream, event) else {
        return Outcome::Ended(inherited.or_else(|| attempt(queue, || run_on_host(event, &mut work))));
    };
    let mut timing = None;
    let failure = inherited.or_else(|| {
        attempt(queue, || {
            if start.marks_previous {
                stream.mark(stream.position())?;
            }
            follow_other_streams(stream, &waits)?;
            if !event.is_timed {
                return run_on_card(stream, &mut work);
            }
            work.prepare()?;
            let (submitted, start) = (os::clock::now(), stream.timestamp()?);
            run_on_card(stream, &mut work)?;
            timing = Some(Timing { submitted, start, end: stream.timestamp()? });
            Ok(())
        })
    });
    let (event, work, position) = (event.clone(), Some(work.boxed()), stream.position());
    Outcome::InFlight(Flight { event, waits, position, failure, work, timing })
}

fn run_on_host(event: Option<&Shared<Event>>, work: &mut impl Work) -> Result {
    let Some(event) = event else { return work.run(None) };
    event.set_running();
    super::call_back(event);
    if !event.is_timed {
        return work.run(None);
    }
    work.prepare()?;
    let start = os::clock::now();
    let result = work.run(None);
    event.set_times(start, os::clock::now());
    result
}

fn follow_other_streams(stream: &Stream, waits: &[Shared<Event>]) -> Result {
    for awaited in waits.iter().filter(|event| !event.has_ended()) {
        if let Some((queue, flight)) = awaited.queue().zip(awaited.flight())
            && !std::ptr::eq(queue.stream(), stream)
        {
            stream.follow(queue.stream(), flight.position)?;
        }
    }
    Ok(())
}

/// Commands in flight may hold buffers that the program has released, so a full card waits for those.
fn run_on_card(stream: &Stream, work: &mut impl Work) -> Result {
    match work.run(Some(stream)) {
        Err(error) if error.kind == ErrorKind::OutOfMemory && flight::land_all() => work.run(Some(stream)),
        result => result,
    }
}
