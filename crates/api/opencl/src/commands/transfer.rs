//! Reads, writes, copies and fills. Each is an operation on a box of bytes, in a buffer or in an image.

use std::ffi::c_void;

use opencl_sys::*;

use super::{Order, Pace};
use crate::event::Event;
use crate::ffi::{Handle, In, Out, Result, Shared, require};
use crate::memory::Memory;
use crate::memory::image::Image;
use crate::memory::layout::{Extent, Layout};
use crate::queue::Queue;

/// A box of bytes that lies within a memory object of the queue's context.
pub(super) struct Area {
    pub memory: Shared<Memory>,
    pub layout: Layout,
    pub extent: Extent,
}

fn triple(pointer: &In<usize>) -> Result<[usize; 3]> {
    pointer.cast().get().ok_or(CL_INVALID_VALUE)
}

/// Checks the caller's description of a rectangle.
fn rectangle(origin: &In<usize>, extent: Extent, row_pitch: usize, slice_pitch: usize) -> Result<Layout> {
    let layout = Layout::new(triple(origin)?, extent, row_pitch, slice_pitch)?;
    require(layout.slice_pitch.is_multiple_of(layout.row_pitch), CL_INVALID_VALUE)?;
    Ok(layout)
}

fn image_of(memory: &Memory) -> Result<&Image> {
    memory.image.as_ref().ok_or(CL_INVALID_MEM_OBJECT)
}

impl Area {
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

    /// Applies `step` to each unbroken run that it shares with a box elsewhere.
    fn each_run(
        &self,
        other: Layout,
        mut step: impl FnMut(usize, usize, usize) -> abreast_runtime::Result<()>,
    ) -> Result {
        let result = self.layout.runs(other, self.extent).try_for_each(|(own, other, length)| step(own, other, length));
        result.map_err(|error| self.memory.context.report(error))
    }

    fn read(self, host: Layout, mut to: Out<c_void>) -> Result<impl FnOnce(Option<&Event>) -> Result + Send> {
        require(!to.is_null(), CL_INVALID_VALUE)?;
        self.memory.allows_host(true, false)?;
        Ok(move |_: Option<&Event>| {
            self.each_run(host, |from, at, length| self.memory.buffer.read(from, to.bytes(at, length)))
        })
    }

    fn write(self, host: Layout, from: In<c_void>) -> Result<impl FnOnce(Option<&Event>) -> Result + Send> {
        require(!from.is_null(), CL_INVALID_VALUE)?;
        self.memory.allows_host(false, true)?;
        Ok(move |_: Option<&Event>| {
            self.each_run(host, |to, at, length| self.memory.buffer.write(to, from.bytes(at, length)))
        })
    }

    fn copy_to(self, target: Self, queue: &Handle<Queue>, command: cl_command_type, order: Order) -> Result {
        let [(source_root, source), (target_root, destination)] = [&self, &target].map(|area| {
            let (root, offset) = area.memory.root();
            (root, Layout { offset: area.layout.offset + offset, ..area.layout })
        });
        let overlaps = std::ptr::eq(source_root, target_root) && source.overlaps(destination, self.extent);
        require(!overlaps, CL_MEM_COPY_OVERLAP)?;
        order.submit(queue, command, Pace::Short, move |_: Option<&Event>| {
            let (source, destination) = (&self.memory.buffer, &target.memory.buffer);
            self.each_run(target.layout, |from, to, length| destination.copy_from(to, source, from, length))
        })
    }

    fn fill(self, pattern: Vec<u8>, queue: &Handle<Queue>, command: cl_command_type, order: Order) -> Result {
        order.submit(queue, command, Pace::Short, move |_: Option<&Event>| {
            self.each_run(self.layout, |offset, _, length| self.memory.buffer.fill(offset, length, &pattern))
        })
    }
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
            let area = Area::of_range(&queue, &buffer, offset, size)?;
            let layout = Layout::packed(0, area.extent);
            order.submit(&queue, $RANGE, Pace::of(blocking), area.$direction(layout, host)?)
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
            let area = Area::of_buffer(&queue, &buffer, rectangle(&origin, extent, row_pitch, slice_pitch)?, extent)?;
            let layout = rectangle(&host_origin, extent, host_row_pitch, host_slice_pitch)?;
            order.submit(&queue, $RECTANGLE, Pace::of(blocking), area.$direction(layout, host)?)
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
            let area = Area::of_image(&queue, &image, &origin, &region)?;
            let slice_pitch = if area.extent[2] == 1 { 0 } else { slice_pitch };
            let layout = Layout::new([0; 3], area.extent, row_pitch, slice_pitch)?;
            order.submit(&queue, $IMAGE, Pace::of(blocking), area.$direction(layout, host)?)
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
    let source = Area::of_range(&queue, &source, source_offset, size)?;
    source.copy_to(Area::of_range(&queue, &target, target_offset, size)?, &queue, CL_COMMAND_COPY_BUFFER, order)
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
        (Area::of_buffer(&queue, &source, from, extent)?, Area::of_buffer(&queue, &target, to, extent)?);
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
    let mut source = Area::of_image(&queue, &source, &source_origin, &region)?;
    let mut target = Area::of_image(&queue, &target, &target_origin, &region)?;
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
    let source = Area::of_image(&queue, &image, &origin, &region)?;
    let target = Area::packed(&queue, &buffer, offset, source.extent)?;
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
    let target = Area::of_image(&queue, &image, &origin, &region)?;
    Area::packed(&queue, &buffer, offset, target.extent)?.copy_to(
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
    let area = Area::of_range(&queue, &buffer, offset, size)?;
    require(!pattern.is_null() && pattern_size.is_power_of_two() && pattern_size <= 128, CL_INVALID_VALUE)?;
    require((offset | size).is_multiple_of(pattern_size), CL_INVALID_VALUE)?;
    area.fill(pattern.bytes(0, pattern_size).to_vec(), &queue, CL_COMMAND_FILL_BUFFER, order)
}

pub fn fill_image(
    queue: Handle<Queue>,
    image: Handle<Memory>,
    colour: In<c_void>,
    origin: In<usize>,
    region: In<usize>,
    order: Order,
) -> Result {
    let area = Area::of_image(&queue, &image, &origin, &region)?;
    let texel = image_of(&image)?.format.texel(colour.cast().get().ok_or(CL_INVALID_VALUE)?);
    area.fill(texel, &queue, CL_COMMAND_FILL_IMAGE, order)
}
