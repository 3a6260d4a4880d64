//! Events: the state of a command, its times, and the callbacks that wait for it.

use std::ffi::c_void;
use std::ptr;
use std::sync::Mutex;
use std::sync::atomic::Ordering::{Acquire, Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU64};

use opencl_sys::*;

use crate::context::Context;
use crate::ffi::{Class, Handle, In, Info, Object, Result, Shared, UserData, lock, require};
use crate::queue::Queue;
use crate::{host, scheduler};

type Notify = unsafe extern "C" fn(cl_event, cl_int, *mut c_void);

pub struct Event {
    owner: Owner,
    command: cl_command_type,
    /// It only falls, from `CL_SUBMITTED` to `CL_COMPLETE` or an error. The scheduler's lock is held when it ends.
    status: AtomicI32,
    /// When the command was queued, started and ended, on a queue that is profiled.
    times: [AtomicU64; 3],
    /// Each callback with the status that it waits for.
    callbacks: Mutex<Vec<(cl_int, Notify, UserData)>>,
    has_callbacks: AtomicBool,
}

enum Owner {
    Queue(Shared<Queue>),
    User(Shared<Context>),
}

impl Class for Event {
    const INVALID: cl_int = CL_INVALID_EVENT;
}

impl Event {
    fn with_owner(owner: Owner, command: cl_command_type) -> Shared<Self> {
        let (times, callbacks, has_callbacks) = Default::default();
        Object::new(Self { owner, command, status: CL_SUBMITTED.into(), times, callbacks, has_callbacks })
    }

    pub fn of_command(queue: Shared<Queue>, command: cl_command_type) -> Shared<Self> {
        let event = Self::with_owner(Owner::Queue(queue), command);
        event.note_time(0);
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

    /// Sets the status. [`Object::call_back`] follows, once no lock is held.
    pub fn set_status(&self, status: cl_int) {
        self.status.store(status, SeqCst);
    }

    fn is_profiled(&self) -> bool {
        self.queue().is_some_and(|queue| queue.is_profiled())
    }

    fn note_time(&self, index: usize) {
        if self.is_profiled() {
            self.times[index].store(host::now(), Relaxed);
        }
    }

    /// Starts the profiling clock, perhaps again.
    pub fn start_clock(&self) {
        self.note_time(1);
    }

    pub fn stop_clock(&self) {
        self.note_time(2);
    }
}

impl Object<Event> {
    /// Runs the callbacks whose status has been reached.
    pub fn call_back(&self) {
        if !self.has_callbacks() {
            return;
        }
        let status = self.status();
        let due: Vec<_> = lock(&self.callbacks).extract_if(.., |&mut (awaited, ..)| status <= awaited).collect();
        for (awaited, notify, data) in due {
            // SAFETY: the program gave this callback for this event.
            unsafe { notify(self.raw(), if status < CL_COMPLETE { status } else { awaited }, data.raw()) };
        }
    }
}

pub fn create_user_event(context: Handle<Context>) -> Result<Shared<Event>> {
    Ok(Event::with_owner(Owner::User(context.keep()), CL_COMMAND_USER))
}

pub fn set_user_status(event: Handle<Event>, status: cl_int) -> Result {
    require(event.queue().is_none(), CL_INVALID_EVENT)?;
    require(status <= CL_COMPLETE, CL_INVALID_VALUE)?;
    // A thread that this wakes may release the event.
    let event = event.keep();
    scheduler::end_user_event(&event, status)?;
    event.call_back();
    Ok(())
}

pub fn set_callback(event: Handle<Event>, awaited: cl_int, notify: Option<Notify>, data: UserData) -> Result {
    require(matches!(awaited, CL_SUBMITTED | CL_RUNNING | CL_COMPLETE), CL_INVALID_VALUE)?;
    // The callback may release the event, on this thread or another.
    let event = event.keep();
    lock(&event.callbacks).push((awaited, notify.ok_or(CL_INVALID_VALUE)?, data));
    event.has_callbacks.store(true, SeqCst);
    event.call_back();
    Ok(())
}

pub fn wait(count: cl_uint, list: In<cl_event>) -> Result {
    require(count > 0, CL_INVALID_VALUE)?;
    let events: Vec<_> = list.objects::<Event>(count)?.iter().map(Handle::keep).collect();
    require(events.iter().all(|event| event.context() == events[0].context()), CL_INVALID_CONTEXT)?;
    let failures = events.iter().filter(|event| scheduler::wait(event).is_err()).count();
    require(failures == 0, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
}

pub fn info(event: Handle<Event>, name: cl_event_info) -> Result<Info> {
    Ok(match name {
        CL_EVENT_COMMAND_QUEUE => event.queue().map_or(ptr::null_mut(), |queue| queue.raw()).into(),
        CL_EVENT_CONTEXT => event.context().raw().into(),
        CL_EVENT_COMMAND_TYPE => event.command.into(),
        CL_EVENT_COMMAND_EXECUTION_STATUS => event.status().into(),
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
    require(event.is_profiled() && event.status() == CL_COMPLETE, CL_PROFILING_INFO_NOT_AVAILABLE)?;
    Ok(event.times[index].load(Acquire).into())
}
