//! Mapping. The host gets the object's own bytes, so on the CPU nothing is copied.

use std::ffi::c_void;

use abreast_runtime::Stream;
use opencl_sys::*;

use super::transfer::Part;
use super::{Order, transfer_manner};
use crate::ffi::{Handle, In, Out, Result, UserData, require};
use crate::memory::Memory;
use crate::memory::mapping::Mapping;
use crate::queue::Queue;

fn map(
    queue: &Handle<Queue>,
    part: Part,
    command: cl_command_type,
    blocking: cl_bool,
    flags: cl_map_flags,
    order: Order,
) -> Result<*mut c_void> {
    let Part { memory, layout, extent } = part.clone();
    let is_valid = flags & !(CL_MAP_READ | CL_MAP_WRITE) == 0 || flags == CL_MAP_WRITE_INVALIDATE_REGION;
    require(is_valid && extent[0] > 0, CL_INVALID_VALUE)?;
    let is_writable = flags & !CL_MAP_READ != 0;
    memory.allows_host(flags & CL_MAP_READ != 0, is_writable)?;
    memory.add_mapping(Mapping { layout, extent, is_writable })?;
    // Programs map such a buffer to get memory that a card copies from quickly.
    if let Some(stream) = queue.stream.as_ref().filter(|_| memory.flags & CL_MEM_ALLOC_HOST_PTR != 0) {
        memory.buffer.pin(stream);
    }
    let (start, is_discarded) = (memory.buffer.host_address(), flags == CL_MAP_WRITE_INVALIDATE_REGION);
    let is_direct = |stream: &Stream| is_discarded || stream.is_pinned(start, layout, extent);
    let manner = transfer_manner(queue, blocking, part.size(), is_direct);
    let work = move |stream: Option<&Stream>| if is_discarded { Ok(()) } else { part.area()?.map(stream) };
    order.submit(queue, command, manner, work).inspect_err(|_| _ = memory.remove_mapping(layout.offset))?;
    Ok(start.wrapping_add(layout.offset).cast())
}

pub fn map_buffer(
    queue: Handle<Queue>,
    buffer: Handle<Memory>,
    blocking: cl_bool,
    flags: cl_map_flags,
    offset: usize,
    size: usize,
    count: cl_uint,
    waits: In<cl_event>,
    event: Out<cl_event>,
) -> Result<*mut c_void> {
    let part = Part::of_range(&queue, &buffer, offset, size)?;
    map(&queue, part, CL_COMMAND_MAP_BUFFER, blocking, flags, Order { count, waits, event })
}

pub fn map_image(
    queue: Handle<Queue>,
    image: Handle<Memory>,
    blocking: cl_bool,
    flags: cl_map_flags,
    origin: In<usize>,
    region: In<usize>,
    row_pitch: Out<usize>,
    slice_pitch: Out<usize>,
    count: cl_uint,
    waits: In<cl_event>,
    event: Out<cl_event>,
) -> Result<*mut c_void> {
    let part = Part::of_image(&queue, &image, &origin, &region)?;
    let between_slices = image.image.map_or(0, |image| image.reported_slice_pitch());
    require(!row_pitch.is_null() && (between_slices == 0 || !slice_pitch.is_null()), CL_INVALID_VALUE)?;
    row_pitch.set(part.layout.row_pitch);
    slice_pitch.set(between_slices);
    map(&queue, part, CL_COMMAND_MAP_IMAGE, blocking, flags, Order { count, waits, event })
}

pub fn unmap(queue: Handle<Queue>, memory: Handle<Memory>, pointer: UserData, order: Order) -> Result {
    queue.accepts(&memory.context)?;
    let offset = pointer.raw().addr().wrapping_sub(memory.buffer.host_address().addr());
    let mapping @ Mapping { layout, extent, is_writable } = memory.remove_mapping(offset)?;
    let part = Part { memory: memory.keep(), layout, extent };
    let start = memory.buffer.host_address();
    let is_direct = |stream: &Stream| !is_writable || part.is_written_directly(stream, start, layout);
    let manner = transfer_manner(&queue, CL_FALSE, part.size(), is_direct);
    let work = move |stream: Option<&Stream>| if is_writable { part.area()?.unmap(stream) } else { Ok(()) };
    order.submit(&queue, CL_COMMAND_UNMAP_MEM_OBJECT, manner, work).inspect_err(|_| _ = memory.add_mapping(mapping))
}
