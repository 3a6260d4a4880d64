//! Mapping. The host gets the object's own bytes, so on the CPU nothing is copied.

use std::ffi::c_void;

use opencl_sys::*;

use super::transfer::Area;
use super::{Order, Pace};
use crate::event::Event;
use crate::ffi::{Handle, In, Out, Result, UserData, lock, require};
use crate::memory::{Mapping, Memory};
use crate::queue::Queue;

fn map(
    queue: &Handle<Queue>,
    Area { memory, layout, extent }: Area,
    command: cl_command_type,
    blocking: cl_bool,
    flags: cl_map_flags,
    order: Order,
) -> Result<*mut c_void> {
    let is_valid = flags & !(CL_MAP_READ | CL_MAP_WRITE) == 0 || flags == CL_MAP_WRITE_INVALIDATE_REGION;
    require(is_valid && extent[0] > 0, CL_INVALID_VALUE)?;
    let writable = flags & !CL_MAP_READ != 0;
    memory.allows_host(flags & CL_MAP_READ != 0, writable)?;
    let mapped = memory.clone();
    order.submit(queue, command, Pace::of(blocking), move |_: Option<&Event>| mapped.bring_to_host())?;
    lock(&memory.mappings).push(Mapping { offset: layout.offset, size: layout.end(extent) - layout.offset, writable });
    Ok(memory.buffer.host_address().wrapping_add(layout.offset).cast())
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
    let area = Area::of_range(&queue, &buffer, offset, size)?;
    map(&queue, area, CL_COMMAND_MAP_BUFFER, blocking, flags, Order { count, waits, event })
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
    let area = Area::of_image(&queue, &image, &origin, &region)?;
    let between_slices = image.image.map_or(0, |image| image.reported_slice_pitch());
    require(!row_pitch.is_null() && (between_slices == 0 || !slice_pitch.is_null()), CL_INVALID_VALUE)?;
    row_pitch.set(area.layout.row_pitch);
    slice_pitch.set(between_slices);
    map(&queue, area, CL_COMMAND_MAP_IMAGE, blocking, flags, Order { count, waits, event })
}

pub fn unmap(queue: Handle<Queue>, memory: Handle<Memory>, pointer: UserData, order: Order) -> Result {
    queue.accepts(&memory.context)?;
    let offset = pointer.raw().addr().wrapping_sub(memory.buffer.host_address().addr());
    let mapping = {
        let mut mappings = lock(&memory.mappings);
        let index = mappings.iter().position(|mapping| mapping.offset == offset).ok_or(CL_INVALID_VALUE)?;
        mappings.swap_remove(index)
    };
    let mapped = memory.keep();
    let submitted = order.submit(&queue, CL_COMMAND_UNMAP_MEM_OBJECT, Pace::Short, move |_: Option<&Event>| {
        // A kernel that uses another part of the buffer may have taken all of it to a GPU meanwhile.
        if !mapping.writable || mapped.buffer.device_memory().is_none() {
            return Ok(());
        }
        // SAFETY: the pointer is the start of this mapping, which lies within the object's host memory.
        let bytes = unsafe { std::slice::from_raw_parts(pointer.raw().cast(), mapping.size) };
        mapped.buffer.write(offset, bytes).map_err(|error| mapped.context.report(error))
    });
    submitted.inspect_err(|_| lock(&memory.mappings).push(mapping))
}
