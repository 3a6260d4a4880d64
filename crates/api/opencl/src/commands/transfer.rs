//! Reads, writes, copies and fills. Each is an operation on a box of bytes, in a buffer or in an image.

use std::ffi::c_void;

use abreast_runtime::{Area, Extent, Layout, Stream};
use opencl_sys::*;

use super::{Order, transfer_manner};
use crate::ffi::{Handle, In, Out, Result, Shared, require};
use crate::memory::Memory;
use crate::memory::image::Image;
use crate::queue::Queue;
use crate::scheduler::Pace;

/// A box of bytes that lies within a memory object of the queue's context.
#[derive(Clone)]
pub(super) struct Part {
    pub memory: Shared<Memory>,
    pub layout: Layout,
    pub extent: Extent,
}

fn triple(pointer: &In<usize>) -> Result<[usize; 3]> {
    pointer.cast().get().ok_or(CL_INVALID_VALUE)
}

/// Checks the caller's description of a rectangle.
fn rectangle(origin: &In<usize>, extent: Extent, row_pitch: usize, slice_pitch: usize) -> Result<Layout> {
    let layout = Layout::new(triple(origin)?, extent, row_pitch, slice_pitch).ok_or(CL_INVALID_VALUE)?;
    require(layout.slice_pitch.is_multiple_of(layout.row_pitch), CL_INVALID_VALUE)?;
    Ok(layout)
}

fn image_of(memory: &Memory) -> Result<&Image> {
    memory.image.as_ref().ok_or(CL_INVALID_MEM_OBJECT)
}

impl Part {
    fn of_buffer(queue: &Queue, buffer: &Handle<Memory>, layout: Layout, extent: Extent) -> Result<Self> {
        require(buffer.image.is_none(), CL_INVALID_MEM_OBJECT)?;
        queue.accepts(&buffer.context)?;
        require(layout.end(extent) <= buffer.buffer.size(), CL_INVALID_VALUE)?;
        Ok(Self { memory: buffer.keep(), layout, extent })
    }

    fn packed(queue: &Queue, buffer: &Handle<Memory>, offset: usize, extent: Extent) -> Result<Self> {
        require(offset.max(extent[0]) <= isize::MAX as usize, CL_INVALID_VALUE)?;
        Self::of_buffer(queue, buffer, Layout::packed(offset, extent), extent)
    }

    /// A range of a buffer, which may be empty.
    pub fn of_range(queue: &Queue, buffer: &Handle<Memory>, offset: usize, size: usize) -> Result<Self> {
        Self::packed(queue, buffer, offset, [size, 1, 1])
    }

    pub fn of_image(queue: &Queue, image: &Handle<Memory>, origin: &In<usize>, region: &In<usize>) -> Result<Self> {
        queue.accepts(&image.context)?;
        let (layout, extent) = image_of(image)?.locate(origin, region)?;
        Ok(Self { memory: image.keep(), layout, extent })
    }

    pub fn area(&self) -> abreast_runtime::Result<Area<'_>> {
        self.memory.buffer.area(self.layout, self.extent)
    }

    pub fn size(&self) -> usize {
        self.extent.iter().product()
    }

    /// Whether a card copies it from the host's memory with no help from the host.
    pub fn is_written_directly(&self, stream: &Stream, from: *const u8, layout: Layout) -> bool {
        self.size() <= Stream::IMMEDIATE_WRITE || stream.is_pinned(from, layout, self.extent)
    }

    fn read(self, host: Layout, to: Out<c_void>, call: Call<'_>) -> Result {
        require(!to.is_null(), CL_INVALID_VALUE)?;
        self.memory.allows_host(true, false)?;
        let is_direct = |stream: &Stream| stream.is_pinned(to.raw().cast(), host, self.extent);
        let manner = transfer_manner(call.queue, call.blocking, self.size(), is_direct);
        // SAFETY: the call's arguments describe the box, which the program leaves alone until the command has ended.
        let work = move |stream: Option<&Stream>| unsafe { self.area()?.read(to.raw().cast(), host, stream) };
        call.order.submit(call.queue, call.kind, manner, work)
    }

    fn write(self, host: Layout, from: In<c_void>, call: Call<'_>) -> Result {
        require(!from.is_null(), CL_INVALID_VALUE)?;
        self.memory.allows_host(false, true)?;
        let is_direct = |stream: &Stream| self.is_written_directly(stream, from.raw().cast(), host);
        let manner = transfer_manner(call.queue, call.blocking, self.size(), is_direct);
        // SAFETY: the call's arguments describe the box, which the program leaves alone until the command has ended.
        let work = move |stream: Option<&Stream>| unsafe { self.area()?.write(from.raw().cast(), host, stream) };
        call.order.submit(call.queue, call.kind, manner, work)
    }

    fn copy_to(self, target: Self, queue: &Handle<Queue>, command: cl_command_type, order: Order) -> Result {
        let overlaps = self.area().and_then(|source| Ok(source.overlaps(&target.area()?)));
        require(overlaps == Ok(false), CL_MEM_COPY_OVERLAP)?;
        let work = move |stream: Option<&Stream>| target.area()?.copy_from(&self.area()?, stream);
        order.submit(queue, command, Pace::Short, work)
    }

    fn fill(self, pattern: Vec<u8>, queue: &Handle<Queue>, command: cl_command_type, order: Order) -> Result {
        // SAFETY: the work owns the pattern, and is kept until the command has ended.
        let work = move |stream: Option<&Stream>| unsafe { self.area()?.fill(&pattern, stream) };
        order.submit(queue, command, Pace::Short, work)
    }
}

/// What every call that reads or writes is given.
struct Call<'a> {
    queue: &'a Handle<Queue>,
    kind: cl_command_type,
    blocking: cl_bool,
    order: Order,
}

/// Defines the three commands that move bytes one way between the host and a memory object.
macro_rules! host_transfers {
    (
        $direction:ident, $Pointer:ty,
        $range:ident $RANGE:ident, $rectangle:ident $RECTANGLE:ident, $image:ident $IMAGE:ident
    ) => {
        pub fn $range(
            queue: Handle<Queue>,
            buffer: Handle<Memory>,
            blocking: cl_bool,
            offset: usize,
            size: usize,
            host: $Pointer,
            order: Order,
        ) -> Result {
            let part = Part::of_range(&queue, &buffer, offset, size)?;
            let layout = Layout::packed(0, part.extent);
            part.$direction(layout, host, Call { queue: &queue, kind: $RANGE, blocking, order })
        }

        pub fn $rectangle(
            queue: Handle<Queue>,
            buffer: Handle<Memory>,
            blocking: cl_bool,
            origin: In<usize>,
            host_origin: In<usize>,
            region: In<usize>,
            row_pitch: usize,
            slice_pitch: usize,
            host_row_pitch: usize,
            host_slice_pitch: usize,
            host: $Pointer,
            order: Order,
        ) -> Result {
            let extent = triple(&region)?;
            let part = Part::of_buffer(&queue, &buffer, rectangle(&origin, extent, row_pitch, slice_pitch)?, extent)?;
            let layout = rectangle(&host_origin, extent, host_row_pitch, host_slice_pitch)?;
            part.$direction(layout, host, Call { queue: &queue, kind: $RECTANGLE, blocking, order })
        }

        pub fn $image(
            queue: Handle<Queue>,
            image: Handle<Memory>,
            blocking: cl_bool,
            origin: In<usize>,
            region: In<usize>,
            row_pitch: usize,
            slice_pitch: usize,
            host: $Pointer,
            order: Order,
        ) -> Result {
            let part = Part::of_image(&queue, &image, &origin, &region)?;
            let slice_pitch = if part.extent[2] == 1 { 0 } else { slice_pitch };
            let layout = Layout::new([0; 3], part.extent, row_pitch, slice_pitch).ok_or(CL_INVALID_VALUE)?;
            part.$direction(layout, host, Call { queue: &queue, kind: $IMAGE, blocking, order })
        }
    };
}

host_transfers!(read, Out<c_void>,
    read_buffer CL_COMMAND_READ_BUFFER, read_rectangle CL_COMMAND_READ_BUFFER_RECT, read_image CL_COMMAND_READ_IMAGE
);
host_transfers!(write, In<c_void>,
    write_buffer CL_COMMAND_WRITE_BUFFER, write_rectangle CL_COMMAND_WRITE_BUFFER_RECT, write_image CL_COMMAND_WRITE_IMAGE
);

pub fn copy_buffer(
    queue: Handle<Queue>,
    source: Handle<Memory>,
    target: Handle<Memory>,
    source_offset: usize,
    target_offset: usize,
    size: usize,
    order: Order,
) -> Result {
    let source = Part::of_range(&queue, &source, source_offset, size)?;
    source.copy_to(Part::of_range(&queue, &target, target_offset, size)?, &queue, CL_COMMAND_COPY_BUFFER, order)
}

pub fn copy_rectangle(
    queue: Handle<Queue>,
    source: Handle<Memory>,
    target: Handle<Memory>,
    source_origin: In<usize>,
    target_origin: In<usize>,
    region: In<usize>,
    source_row_pitch: usize,
    source_slice_pitch: usize,
    target_row_pitch: usize,
    target_slice_pitch: usize,
    order: Order,
) -> Result {
    let extent = triple(&region)?;
    let from = rectangle(&source_origin, extent, source_row_pitch, source_slice_pitch)?;
    let to = rectangle(&target_origin, extent, target_row_pitch, target_slice_pitch)?;
    require(
        *source != *target || from.row_pitch == to.row_pitch || from.slice_pitch == to.slice_pitch,
        CL_INVALID_VALUE,
    )?;
    let (source, target) =
        (Part::of_buffer(&queue, &source, from, extent)?, Part::of_buffer(&queue, &target, to, extent)?);
    source.copy_to(target, &queue, CL_COMMAND_COPY_BUFFER_RECT, order)
}

pub fn copy_image(
    queue: Handle<Queue>,
    source: Handle<Memory>,
    target: Handle<Memory>,
    source_origin: In<usize>,
    target_origin: In<usize>,
    region: In<usize>,
    order: Order,
) -> Result {
    require(image_of(&source)?.format.names == image_of(&target)?.format.names, CL_IMAGE_FORMAT_MISMATCH)?;
    let mut source = Part::of_image(&queue, &source, &source_origin, &region)?;
    let mut target = Part::of_image(&queue, &target, &target_origin, &region)?;
    if source.extent != target.extent {
        // The layers of a 1D array meet the rows of another image.
        let array = if source.extent[2] > 1 { &mut source } else { &mut target };
        array.extent.swap(1, 2);
        array.layout.row_pitch = array.layout.slice_pitch;
    }
    source.copy_to(target, &queue, CL_COMMAND_COPY_IMAGE, order)
}

pub fn copy_image_to_buffer(
    queue: Handle<Queue>,
    image: Handle<Memory>,
    buffer: Handle<Memory>,
    origin: In<usize>,
    region: In<usize>,
    offset: usize,
    order: Order,
) -> Result {
    let source = Part::of_image(&queue, &image, &origin, &region)?;
    let target = Part::packed(&queue, &buffer, offset, source.extent)?;
    source.copy_to(target, &queue, CL_COMMAND_COPY_IMAGE_TO_BUFFER, order)
}

pub fn copy_buffer_to_image(
    queue: Handle<Queue>,
    buffer: Handle<Memory>,
    image: Handle<Memory>,
    offset: usize,
    origin: In<usize>,
    region: In<usize>,
    order: Order,
) -> Result {
    let target = Part::of_image(&queue, &image, &origin, &region)?;
    Part::packed(&queue, &buffer, offset, target.extent)?.copy_to(
        target,
        &queue,
        CL_COMMAND_COPY_BUFFER_TO_IMAGE,
        order,
    )
}

pub fn fill_buffer(
    queue: Handle<Queue>,
    buffer: Handle<Memory>,
    pattern: In<c_void>,
    pattern_size: usize,
    offset: usize,
    size: usize,
    order: Order,
) -> Result {
    let part = Part::of_range(&queue, &buffer, offset, size)?;
    require(!pattern.is_null() && pattern_size.is_power_of_two() && pattern_size <= 128, CL_INVALID_VALUE)?;
    require((offset | size).is_multiple_of(pattern_size), CL_INVALID_VALUE)?;
    part.fill(pattern.bytes(0, pattern_size).to_vec(), &queue, CL_COMMAND_FILL_BUFFER, order)
}

pub fn fill_image(
    queue: Handle<Queue>,
    image: Handle<Memory>,
    colour: In<c_void>,
    origin: In<usize>,
    region: In<usize>,
    order: Order,
) -> Result {
    let part = Part::of_image(&queue, &image, &origin, &region)?;
    let (format, colour) = (image_of(&image)?.format, colour.cast().get().ok_or(CL_INVALID_VALUE)?);
    let texel = abreast_compile::in_default_float_mode(|| format.texel(colour));
    part.fill(texel, &queue, CL_COMMAND_FILL_IMAGE, order)
}
