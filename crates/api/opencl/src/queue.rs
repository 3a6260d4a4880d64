//! Command queues. The commands that wait in one are in the scheduler.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use abreast_runtime::Stream;
use abreast_runtime::sync::Lock;
use opencl_sys::*;

use crate::context::{Context, pairs};
use crate::device::{Device, QUEUE_PROPERTIES};
use crate::ffi::{Class, Handle, In, Info, Object, Result, Shared, require};
use crate::scheduler;

pub struct Queue {
    /// On a card.
    pub stream: Option<Stream>,
    pub anchor: Mutex<scheduler::Anchor>,
    pub context: Shared<Context>,
    pub device: Shared<Device>,
    flags: cl_command_queue_properties,
    properties: Vec<cl_queue_properties>,
    /// The numbers of the commands that have failed, and that no call has told the program of.
    unheard: Lock<BTreeSet<u64>>,
    /// Whether one has ever failed. Until then, a wait need not take that lock.
    has_failed: AtomicBool,
}

impl Class for Queue {
    const INVALID: cl_int = CL_INVALID_COMMAND_QUEUE;
}

impl Queue {
    pub fn is_profiled(&self) -> bool {
        self.flags & CL_QUEUE_PROFILING_ENABLE != 0
    }

    pub fn is_in_order(&self) -> bool {
        self.flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0
    }

    /// The stream of a queue that has had a command in flight.
    pub fn stream(&self) -> &Stream {
        self.stream.as_ref().expect("only a stream has commands in flight")
    }

    pub fn note_failure(&self, number: u64) {
        self.unheard.lock().insert(number);
        self.has_failed.store(true, Ordering::Release);
    }

    /// Whether a command up to this number has failed unheard. The caller tells the program, and no later one will.
    pub fn hear_failures(&self, number: u64) -> bool {
        if !self.has_failed.load(Ordering::Acquire) {
            return false;
        }
        let mut unheard = self.unheard.lock();
        let has_any = unheard.first().is_some_and(|&first| first <= number);
        if has_any {
            *unheard = unheard.split_off(&(number + 1));
        }
        has_any
    }

    /// Checks that an object of this context may be used on it.
    pub fn accepts(&self, context: &Shared<Context>) -> Result {
        require(self.context == *context, CL_INVALID_CONTEXT)
    }
}

fn new(
    context: Handle<Context>,
    device: Handle<Device>,
    flags: cl_command_queue_properties,
    properties: Vec<cl_queue_properties>,
) -> Result<Shared<Queue>> {
    require(context.has(&device), CL_INVALID_DEVICE)?;
    require(flags & !QUEUE_PROPERTIES == 0, CL_INVALID_VALUE)?;
    let stream = device.runtime.stream().map_err(|error| {
        context.report_aloud(error);
        CL_OUT_OF_RESOURCES
    })?;
    if stream.is_some() {
        scheduler::start_watcher()?;
    }
    let (context, device, (anchor, unheard, has_failed)) = (context.keep(), device.keep(), Default::default());
    Ok(Object::new(Queue { stream, anchor, context, device, flags, properties, unheard, has_failed }))
}

pub fn create(context: Handle<Context>, device: Handle<Device>, flags: cl_bitfield) -> Result<Shared<Queue>> {
    new(context, device, flags, Vec::new())
}

pub fn create_with_properties(
    context: Handle<Context>,
    device: Handle<Device>,
    properties: In<cl_queue_properties>,
) -> Result<Shared<Queue>> {
    const ON_DEVICE: cl_bitfield = CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    let pairs = pairs(properties.properties(), CL_INVALID_VALUE)?;
    let is_flags = |&&(key, _): &&(cl_ulong, cl_ulong)| key == cl_ulong::from(CL_QUEUE_PROPERTIES);
    let flags = pairs.iter().find(is_flags).map_or(0, |&(_, flags)| flags);
    require(flags & ON_DEVICE != ON_DEVICE, CL_INVALID_QUEUE_PROPERTIES)?;
    require(pairs.iter().all(|pair| is_flags(&pair)), CL_INVALID_VALUE)?;
    new(context, device, flags, properties.properties().to_vec())
}

pub fn info(queue: Handle<Queue>, name: cl_command_queue_info) -> Result<Info> {
    Ok(match name {
        CL_QUEUE_CONTEXT => queue.context.raw().into(),
        CL_QUEUE_DEVICE => queue.device.raw().into(),
        CL_QUEUE_REFERENCE_COUNT => queue.references().into(),
        CL_QUEUE_PROPERTIES => queue.flags.into(),
        CL_QUEUE_PROPERTIES_ARRAY => Info::list(&queue.properties),
        CL_QUEUE_DEVICE_DEFAULT => Info::null(),
        CL_QUEUE_SIZE => return Err(CL_INVALID_COMMAND_QUEUE),
        _ => return Err(CL_INVALID_VALUE),
    })
}

/// Every command starts as soon as it can, so none waits for a flush.
pub fn flush(_: Handle<Queue>) -> Result {
    Ok(())
}

pub fn finish(queue: Handle<Queue>) -> Result {
    scheduler::finish(&queue.keep())
}
