//! The commands on shared memory. A pointer that is in no allocation is the host's own.

use std::ffi::c_void;

use abreast_runtime::{Buffer, Layout, Sharing, Stream};
use opencl_sys::*;

use crate::commands::{ON_HOST, Order};
use crate::ffi::{Handle, In, Out, Result, UserData, lock, require};
use crate::queue::Queue;
use crate::scheduler::{self, Manner, Pace};

type FreeFunction = Option<unsafe extern "C" fn(cl_command_queue, cl_uint, *mut *mut c_void, *mut c_void)>;

/// Bytes that a command is given the address of.
struct Bytes {
    address: UserData,
    size: usize,
    /// It keeps them alive, if they are in an allocation.
    allocation: Option<Buffer>,
}

impl Bytes {
    fn at(queue: &Queue, address: UserData, size: usize) -> Result<Self> {
        require(!address.is_null(), CL_INVALID_VALUE)?;
        Ok(Self { address, size, allocation: queue.context.allocations.part(address.raw().addr(), size)? })
    }

    /// Their buffer, if they may be on a card.
    fn movable(&self) -> Option<&Buffer> {
        self.allocation.as_ref().filter(|buffer| buffer.sharing() == Some(Sharing::Mapped))
    }

    /// Their buffer, or one for the host's own bytes.
    fn buffer(&self) -> Buffer {
        // SAFETY: the program keeps these bytes until the command has ended.
        self.movable().cloned().unwrap_or_else(|| unsafe { Buffer::borrowed(self.address.raw().cast(), self.size) })
    }
}

/// The manner of a command that a card can do by itself, or else one that the host has a part in.
fn manner(queue: &Queue, blocking: cl_bool, is_for_card: bool) -> Manner {
    match blocking {
        CL_FALSE if is_for_card || queue.stream.is_none() => Pace::Short.into(),
        CL_FALSE => ON_HOST,
        _ => Manner { pace: Pace::Blocking, ..ON_HOST },
    }
}

pub fn copy<const COMMAND: cl_command_type>(
    queue: Handle<Queue>,
    blocking: cl_bool,
    target: UserData,
    source: In<c_void>,
    size: usize,
    order: Order,
) -> Result {
    let (to, from) = (Bytes::at(&queue, target, size)?, Bytes::at(&queue, source.opaque(), size)?);
    require(target.raw().addr().abs_diff(source.raw().addr()) >= size, CL_MEM_COPY_OVERLAP)?;
    let manner = manner(&queue, blocking, to.movable().is_some() && from.movable().is_some());
    order.submit(&queue, COMMAND, manner, move |stream: Option<&Stream>| {
        let layout = Layout::packed(0, [size, 1, 1]);
        match (to.movable(), from.movable()) {
            (Some(to), Some(from)) => to.range(0, size)?.copy_from(&from.range(0, size)?, stream),
            // SAFETY: the program leaves the host's bytes alone until the command has ended.
            (Some(to), None) => unsafe { to.range(0, size)?.write(from.address.raw().cast(), layout, stream) },
            // SAFETY: as above.
            (None, Some(from)) => unsafe { from.range(0, size)?.read(to.address.raw().cast(), layout, stream) },
            (None, None) => to.buffer().range(0, size)?.copy_from(&from.buffer().range(0, size)?, None),
        }
    })
}

fn fill_with(queue: &Handle<Queue>, command: cl_command_type, bytes: Bytes, pattern: Vec<u8>, order: Order) -> Result {
    let is_for_card = bytes.movable().is_some();
    order.submit(queue, command, manner(queue, CL_FALSE, is_for_card), move |stream: Option<&Stream>| {
        // SAFETY: the work owns the pattern, and is kept until the command has ended.
        unsafe { bytes.buffer().range(0, bytes.size)?.fill(&pattern, stream.filter(|_| is_for_card)) }
    })
}

pub fn fill<const COMMAND: cl_command_type>(
    queue: Handle<Queue>,
    target: UserData,
    pattern: In<c_void>,
    pattern_size: usize,
    size: usize,
    order: Order,
) -> Result {
    require(!pattern.is_null() && pattern_size.is_power_of_two() && pattern_size <= 128, CL_INVALID_VALUE)?;
    require((target.raw().addr() | size).is_multiple_of(pattern_size), CL_INVALID_VALUE)?;
    fill_with(&queue, COMMAND, Bytes::at(&queue, target, size)?, pattern.bytes(0, pattern_size).to_vec(), order)
}

pub fn set(queue: Handle<Queue>, target: UserData, value: cl_int, size: usize, order: Order) -> Result {
    fill_with(&queue, CL_COMMAND_MEMFILL_INTEL, Bytes::at(&queue, target, size)?, vec![value as u8], order)
}

pub fn map(
    queue: Handle<Queue>,
    blocking: cl_bool,
    flags: cl_map_flags,
    pointer: UserData,
    size: usize,
    order: Order,
) -> Result {
    let is_valid = flags & !(CL_MAP_READ | CL_MAP_WRITE) == 0 || flags == CL_MAP_WRITE_INVALIDATE_REGION;
    require(is_valid && size > 0, CL_INVALID_VALUE)?;
    let bytes = Bytes::at(&queue, pointer, size)?;
    let is_noted = flags != CL_MAP_READ && bytes.movable().is_some();
    let work = move |stream: Option<&Stream>| match bytes.movable() {
        Some(buffer) if flags != CL_MAP_WRITE_INVALIDATE_REGION => buffer.range(0, size)?.map(stream),
        _ => Ok(()),
    };
    order.submit(&queue, CL_COMMAND_SVM_MAP, manner(&queue, blocking, false), work)?;
    lock(&queue.context.allocations.mapped).extend(is_noted.then_some((pointer.raw().addr(), size)));
    Ok(())
}

pub fn unmap(queue: Handle<Queue>, pointer: UserData, order: Order) -> Result {
    let mut mapped = lock(&queue.context.allocations.mapped);
    let written =
        mapped.iter().rposition(|mapping| mapping.0 == pointer.raw().addr()).map(|index| mapped.remove(index).1);
    drop(mapped);
    let bytes = Bytes::at(&queue, pointer, written.unwrap_or(0))?;
    let work = move |stream: Option<&Stream>| match bytes.movable().filter(|_| bytes.size > 0) {
        Some(buffer) => buffer.range(0, bytes.size)?.unmap(stream),
        None => Ok(()),
    };
    order.submit(&queue, CL_COMMAND_SVM_UNMAP, manner(&queue, CL_FALSE, false), work)
}

pub fn free(
    queue: Handle<Queue>,
    count: cl_uint,
    pointers: Out<*mut c_void>,
    function: FreeFunction,
    data: UserData,
    order: Order,
) -> Result {
    let mut addresses: Vec<usize> = pointers.input().list(count)?.iter().map(|it| it.expose_provenance()).collect();
    let own = queue.keep();
    order.submit(&queue, CL_COMMAND_SVM_FREE, ON_HOST, move |_: Option<&Stream>| {
        match function {
            // SAFETY: the program gave this function for these pointers.
            Some(function) => unsafe { function(own.raw(), count, addresses.as_mut_ptr().cast(), data.raw()) },
            None => addresses.iter().for_each(|&address| _ = own.context.allocations.free(address)),
        }
        Ok(())
    })
}

fn migrate_all(
    queue: &Handle<Queue>,
    command: cl_command_type,
    all: Vec<Bytes>,
    flags: cl_bitfield,
    order: Order,
) -> Result {
    require(flags & !(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) == 0, CL_INVALID_VALUE)?;
    order.submit(queue, command, manner(queue, CL_FALSE, false), move |stream: Option<&Stream>| {
        let stream = stream.filter(|_| flags & CL_MIGRATE_MEM_OBJECT_HOST == 0);
        all.iter().filter_map(Bytes::movable).try_for_each(|buffer| buffer.range(0, buffer.size())?.migrate(stream))
    })
}

pub fn migrate(
    queue: Handle<Queue>,
    count: cl_uint,
    pointers: Out<*const c_void>,
    sizes: In<usize>,
    flags: cl_bitfield,
    order: Order,
) -> Result {
    require(count > 0, CL_INVALID_VALUE)?;
    let range =
        |(index, pointer): (usize, In<c_void>)| match sizes.slice(count as usize).map_or(0, |sizes| sizes[index]) {
            0 => {
                let (whole, _) = queue.context.allocations.find(pointer.raw().addr()).ok_or(CL_INVALID_VALUE)?;
                Ok(Bytes { address: pointer.opaque(), size: whole.buffer.size(), allocation: Some(whole.buffer) })
            }
            size => Bytes::at(&queue, pointer.opaque(), size),
        };
    let all = pointers.pointers(count)?.into_iter().enumerate().map(range).collect::<Result<_>>()?;
    migrate_all(&queue, CL_COMMAND_SVM_MIGRATE_MEM, all, flags, order)
}

pub fn migrate_one(queue: Handle<Queue>, pointer: UserData, size: usize, flags: cl_bitfield, order: Order) -> Result {
    migrate_all(&queue, CL_COMMAND_MIGRATEMEM_INTEL, vec![Bytes::at(&queue, pointer, size)?], flags, order)
}

/// No advice changes anything.
pub fn advise(queue: Handle<Queue>, pointer: UserData, size: usize, _advice: cl_uint, order: Order) -> Result {
    Bytes::at(&queue, pointer, size)?;
    order.submit(&queue, CL_COMMAND_MEMADVISE_INTEL, Pace::Short, scheduler::nothing)
}
