//! What all commands share, and those that only order others.

pub mod launch;
pub mod map;
pub mod transfer;

use abreast_runtime::Stream;
use opencl_sys::*;

use crate::event::Event;
use crate::ffi::{Handle, In, Out, Result, require};
use crate::memory::Memory;
use crate::queue::Queue;
use crate::scheduler::{self, Fence, Gate, Manner, Pace, Work};

/// A command's wait list, and the place for its event.
pub struct Order {
    pub count: cl_uint,
    pub waits: In<cl_event>,
    pub event: Out<cl_event>,
}

impl Order {
    pub fn submit(
        self,
        queue: &Handle<Queue>,
        kind: cl_command_type,
        manner: impl Into<Manner>,
        work: impl Work,
    ) -> Result {
        let waits = self.waits.objects::<Event>(self.count).map_err(|_| CL_INVALID_EVENT_WAIT_LIST)?;
        waits.iter().try_for_each(|event| queue.accepts(event.context()))?;
        let waits = waits.iter().map(Handle::keep).collect();
        if let Some(event) = scheduler::submit(&queue.keep(), kind, !self.event.is_null(), waits, manner.into(), work)?
        {
            self.event.set(event.publish());
        }
        Ok(())
    }

    /// A command that does nothing. With no wait list, it waits for all that came before.
    fn synchronize(self, queue: &Handle<Queue>, kind: cl_command_type) -> Result {
        let fence = Fence { after_earlier: self.count == 0, before_later: kind == CL_COMMAND_BARRIER };
        self.submit(queue, kind, Manner { fence, ..Pace::Short.into() }, scheduler::nothing)
    }
}

/// The manner of a command that needs a thread for all of its time.
pub const ON_HOST: Manner = Manner { pace: Pace::Long, gate: Gate::Ended, fence: Fence::NONE };

/// The manner of a command that moves so many bytes to or from the host. A card may be able to do that by itself.
fn transfer_manner(queue: &Queue, blocking: cl_bool, bytes: usize, is_direct: impl FnOnce(&Stream) -> bool) -> Manner {
    if blocking != CL_FALSE {
        Pace::Blocking.into()
    } else if queue.stream.as_ref().is_none_or(is_direct) {
        Pace::Short.into()
    } else if bytes <= Stream::IMMEDIATE_WRITE {
        Manner { pace: Pace::Short, ..ON_HOST }
    } else {
        ON_HOST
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

pub fn migrate(queue: Handle<Queue>, count: cl_uint, list: In<cl_mem>, flags: cl_bitfield, order: Order) -> Result {
    let objects: Vec<_> = list.objects::<Memory>(count)?.iter().map(Handle::keep).collect();
    objects.iter().try_for_each(|memory| queue.accepts(&memory.context))?;
    let known = CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    require(count > 0 && flags & !known == 0, CL_INVALID_VALUE)?;
    let manner = if queue.stream.is_some() { ON_HOST } else { Pace::Short.into() };
    order.submit(&queue, CL_COMMAND_MIGRATE_MEM_OBJECTS, manner, move |stream: Option<&Stream>| {
        let stream = stream.filter(|_| flags & CL_MIGRATE_MEM_OBJECT_HOST == 0);
        // Bytes that are not wanted need not move.
        let mut wanted = objects.iter().filter(|_| flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED == 0);
        wanted.try_for_each(|memory| memory.buffer.range(0, memory.buffer.size())?.migrate(stream))
    })
}
