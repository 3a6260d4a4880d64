//! Events: the state of a command, its times, and the callbacks that wait for it.

use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU64};
use std::sync::{Mutex, OnceLock};

use abreast_runtime::os;
use opencl_sys::*;

use crate::context::Context;
use crate::ffi::{Class, Handle, In, Info, Object, Result, Shared, UserData, lock, require};
use crate::queue::Queue;
use crate::scheduler;

type Notify = unsafe extern "C" fn(cl_event, cl_int, *mut c_void);

pub struct Event {
    owner: Owner,
    command: cl_command_type,
    /// Whether the call that enqueued its command waits for it, and so returns its failure.
    pub is_blocking: bool,
    /// Whether the program can ask for its times. On a card, taking them costs as much as a launch.
    pub is_timed: bool,
    /// It rises in the order of enqueuing.
    number: AtomicU64,
    /// It only falls, from `CL_SUBMITTED` to `CL_COMPLETE` or an error. The scheduler's lock is held when it ends.
    status: AtomicI32,
    is_fault: AtomicBool,
    flight: OnceLock<Place>,
    /// When the command was queued, started and ended, if it is timed.
    times: [AtomicU64; 3],
    /// Each callback with the status that it waits for.
    callbacks: Mutex<Vec<(cl_int, Notify, UserData)>>,
    has_callbacks: AtomicBool,
}

/// Why an event did not complete.
#[derive(Clone, Copy)]
pub struct Failure {
    pub code: cl_int,
    /// Whether the program must be told. It need not be of what it has itself cancelled through a user event.
    pub is_fault: bool,
}

/// Where a command is in its queue's stream.
#[derive(Clone, Copy)]
pub struct Place {
    pub position: u64,
    /// Whether its work is there too. If not, it has failed, and only keeps its place.
    pub has_started: bool,
}

enum Owner {
    Queue(Shared<Queue>),
    User(Shared<Context>),
}

impl Class for Event {
    const INVALID: cl_int = CL_INVALID_EVENT;
}

impl Event {
    fn with_owner(owner: Owner, command: cl_command_type, is_blocking: bool, is_timed: bool) -> Shared<Self> {
        let (number, is_fault, flight, times, callbacks, has_callbacks) = Default::default();
        let status = CL_SUBMITTED.into();
        Object::new(Self {
            owner,
            command,
            is_blocking,
            is_timed,
            number,
            status,
            is_fault,
            flight,
            times,
            callbacks,
            has_callbacks,
        })
    }

    /// `is_wanted` says that the program gets it.
    pub fn of_command(
        queue: Shared<Queue>,
        command: cl_command_type,
        is_blocking: bool,
        is_wanted: bool,
    ) -> Shared<Self> {
        let is_timed = is_wanted && queue.is_profiled();
        let event = Self::with_owner(Owner::Queue(queue), command, is_blocking, is_timed);
        if is_timed {
            event.times[0].store(os::clock::now(), Relaxed);
        }
        event
    }

    pub fn queue(&self) -> Option<&Shared<Queue>> {
        match &self.owner {
            Owner::Queue(queue) => Some(queue),
            Owner::User(_) => None,
        }
    }

    pub fn context(&self) -> &Shared<Context> {
        match &self.owner {
            Owner::Queue(queue) => &queue.context,
            Owner::User(context) => context,
        }
    }

    pub fn status(&self) -> cl_int {
        self.status.load(SeqCst)
    }

    pub fn has_ended(&self) -> bool {
        self.status() <= CL_COMPLETE
    }

    pub fn has_failed(&self) -> bool {
        self.status() < CL_COMPLETE
    }

    pub fn has_callbacks(&self) -> bool {
        self.has_callbacks.load(SeqCst)
    }

    pub fn failure(&self) -> Option<Failure> {
        self.has_failed().then(|| Failure { code: self.status(), is_fault: self.is_fault.load(Relaxed) })
    }

    pub fn number(&self) -> u64 {
        self.number.load(Relaxed)
    }

    pub fn set_number(&self, number: u64) {
        self.number.store(number, Relaxed);
    }

    /// Its place, once it is in a stream.
    pub fn flight(&self) -> Option<Place> {
        self.flight.get().copied()
    }

    pub fn set_flight(&self, place: Place) {
        self.flight.get_or_init(|| place);
    }

    pub fn set_running(&self) {
        self.status.store(CL_RUNNING, SeqCst);
    }

    /// Sets its last status. Its callbacks follow, once no lock is held.
    pub fn end(&self, failure: Option<Failure>) {
        self.is_fault.store(failure.is_some_and(|failure| failure.is_fault), Relaxed);
        self.status.store(failure.map_or(CL_COMPLETE, |failure| failure.code), SeqCst);
    }

    pub fn set_times(&self, start: u64, end: u64) {
        self.times[1].store(start, Relaxed);
        self.times[2].store(end, Relaxed);
    }
}

impl Object<Event> {
    /// Runs the callbacks whose status has been reached.
    pub fn run_callbacks(&self) {
        let status = self.status();
        let due: Vec<_> = lock(&self.callbacks).extract_if(.., |&mut (awaited, ..)| status <= awaited).collect();
        for (awaited, notify, data) in due {
            // SAFETY: the program gave this callback for this event.
            unsafe { notify(self.raw(), if status < CL_COMPLETE { status } else { awaited }, data.raw()) };
        }
    }
}

pub fn create_user_event(context: Handle<Context>) -> Result<Shared<Event>> {
    Ok(Event::with_owner(Owner::User(context.keep()), CL_COMMAND_USER, false, false))
}

pub fn set_user_status(event: Handle<Event>, status: cl_int) -> Result {
    require(event.queue().is_none(), CL_INVALID_EVENT)?;
    require(status <= CL_COMPLETE, CL_INVALID_VALUE)?;
    // A thread that this wakes may release the event.
    scheduler::end_user_event(&event.keep(), status)
}

pub fn set_callback(event: Handle<Event>, awaited: cl_int, notify: Option<Notify>, data: UserData) -> Result {
    require(matches!(awaited, CL_SUBMITTED | CL_RUNNING | CL_COMPLETE), CL_INVALID_VALUE)?;
    // The callback may release the event, on this thread or another.
    let event = event.keep();
    lock(&event.callbacks).push((awaited, notify.ok_or(CL_INVALID_VALUE)?, data));
    event.has_callbacks.store(true, SeqCst);
    scheduler::watch(&event);
    scheduler::call_back(&event);
    Ok(())
}

pub fn wait(count: cl_uint, list: In<cl_event>) -> Result {
    require(count > 0, CL_INVALID_VALUE)?;
    let events: Vec<_> = list.objects::<Event>(count)?.iter().map(Handle::keep).collect();
    require(events.iter().all(|event| event.context() == events[0].context()), CL_INVALID_CONTEXT)?;
    let failures = events.iter().filter(|event| scheduler::wait(event)).count();
    require(failures == 0, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
}

pub fn info(event: Handle<Event>, name: cl_event_info) -> Result<Info> {
    Ok(match name {
        CL_EVENT_COMMAND_QUEUE => event.queue().map_or(ptr::null_mut(), |queue| queue.raw()).into(),
        CL_EVENT_CONTEXT => event.context().raw().into(),
        CL_EVENT_COMMAND_TYPE => event.command.into(),
        CL_EVENT_COMMAND_EXECUTION_STATUS => {
            scheduler::refresh(&event);
            event.status().into()
        }
        CL_EVENT_REFERENCE_COUNT => event.references().into(),
        _ => return Err(CL_INVALID_VALUE),
    })
}

pub fn profiling_info(event: Handle<Event>, name: cl_profiling_info) -> Result<Info> {
    let index = match name {
        CL_PROFILING_COMMAND_QUEUED | CL_PROFILING_COMMAND_SUBMIT => 0,
        CL_PROFILING_COMMAND_START => 1,
        CL_PROFILING_COMMAND_END | CL_PROFILING_COMMAND_COMPLETE => 2,
        _ => return Err(CL_INVALID_VALUE),
    };
    scheduler::refresh(&event);
    require(event.is_timed && event.status() == CL_COMPLETE, CL_PROFILING_INFO_NOT_AVAILABLE)?;
    Ok(event.times[index].load(Relaxed).into())
}
