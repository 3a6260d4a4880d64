//! What all commands share, and those that only order others.

pub mod launch;
pub mod map;
pub mod transfer;

use opencl_sys::*;

use crate::event::Event;
use crate::ffi::{Handle, In, Out, Result, Shared, require};
use crate::memory::Memory;
use crate::queue::Queue;
use crate::scheduler::{self, Deferred, Fence, Work};

/// A command's wait list, and the place for its event.
pub struct Order {
    pub count: cl_uint,
    pub waits: In<cl_event>,
    pub event: Out<cl_event>,
}

/// How a command relates to the thread that enqueues it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pace {
    /// The call returns when the command has ended.
    Blocking,
    /// Handing it to another thread would cost more than it gains.
    Short,
    /// The caller has better things to do than to run it.
    Long,
}

impl Pace {
    fn of(blocking: cl_bool) -> Self {
        if blocking == CL_FALSE { Self::Short } else { Self::Blocking }
    }
}

impl Order {
    fn submit(self, queue: &Handle<Queue>, command: cl_command_type, pace: Pace, work: impl Work) -> Result {
        self.submit_fenced(queue, command, pace, Fence::default(), work)
    }

    fn submit_fenced(
        self,
        queue: &Handle<Queue>,
        command: cl_command_type,
        pace: Pace,
        fence: Fence,
        mut work: impl Work,
    ) -> Result {
        let waits = self.waits.objects::<Event>(self.count).map_err(|_| CL_INVALID_EVENT_WAIT_LIST)?;
        waits.iter().try_for_each(|event| queue.accepts(event.context()))?;
        let waits: Vec<_> = waits.iter().map(Handle::keep).collect();
        let new_event = || Event::of_command(queue.keep(), command);
        let event = (!self.event.is_null()).then(new_event);
        if pace != Pace::Long {
            match scheduler::run_now(queue, event.as_deref(), &waits, work) {
                Ok(result) => return self.conclude(event, if pace == Pace::Blocking { result } else { Ok(()) }),
                Err(held_back) => work = held_back,
            }
        }
        let event = event.unwrap_or_else(new_event);
        scheduler::defer(queue, Deferred { event: event.clone(), waits, fence, work: Box::new(work) });
        let result = if pace == Pace::Blocking { scheduler::wait(&event) } else { Ok(()) };
        self.conclude(Some(event), result)
    }

    /// Gives the caller its event, if it wants one and the call succeeds.
    fn conclude(&self, event: Option<Shared<Event>>, result: Result) -> Result {
        if let Some(event) = event.filter(|_| result.is_ok() && !self.event.is_null()) {
            self.event.set(event.publish());
        }
        result
    }

    /// A command that does nothing. With no wait list, it waits for all that came before.
    fn synchronize(self, queue: &Handle<Queue>, command: cl_command_type) -> Result {
        let fence = Fence { after_earlier: self.count == 0, before_later: command == CL_COMMAND_BARRIER };
        self.submit_fenced(queue, command, Pace::Short, fence, |_: Option<&Event>| Ok(()))
    }
}

pub fn marker(queue: Handle<Queue>, order: Order) -> Result {
    order.synchronize(&queue, CL_COMMAND_MARKER)
}

pub fn barrier(queue: Handle<Queue>, order: Order) -> Result {
    order.synchronize(&queue, CL_COMMAND_BARRIER)
}

pub fn plain_marker(queue: Handle<Queue>, event: Out<cl_event>) -> Result {
    require(!event.is_null(), CL_INVALID_VALUE)?;
    marker(queue, Order { count: 0, waits: In::NULL, event })
}

pub fn plain_barrier(queue: Handle<Queue>) -> Result {
    barrier(queue, Order { count: 0, waits: In::NULL, event: Out::NULL })
}

pub fn wait_for_events(queue: Handle<Queue>, count: cl_uint, waits: In<cl_event>) -> Result {
    require(!waits.objects::<Event>(count)?.is_empty(), CL_INVALID_VALUE)?;
    barrier(queue, Order { count, waits, event: Out::NULL })
}

/// A buffer moves to a device when a kernel there needs it, so only a move to the host has work to do.
pub fn migrate(queue: Handle<Queue>, count: cl_uint, list: In<cl_mem>, flags: cl_bitfield, order: Order) -> Result {
    let objects: Vec<_> = list.objects::<Memory>(count)?.iter().map(Handle::keep).collect();
    objects.iter().try_for_each(|memory| queue.accepts(&memory.context))?;
    let known = CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    require(count > 0 && flags & !known == 0, CL_INVALID_VALUE)?;
    order.submit(&queue, CL_COMMAND_MIGRATE_MEM_OBJECTS, Pace::Short, move |_: Option<&Event>| {
        objects.iter().filter(|_| flags == CL_MIGRATE_MEM_OBJECT_HOST).try_for_each(|memory| memory.bring_to_host())
    })
}
