//! Images: their creation, their queries, and the bytes that a region of one covers.

use std::ffi::c_void;
use std::ptr;

use abreast_ir::ImageShape;
use abreast_runtime::{Extent, ImageDescription, Layout};
use opencl_sys::*;

use super::format::Format;
use super::{Memory, check_flags, check_host_pointer, fits, with_properties};
use crate::context::Context;
use crate::ffi::{Argument, Handle, In, Info, Object, Out, Result, Shared, require};

pub const MOST_2D: usize = 16384;
/// The limit of each side of a 3D image, and of an array's length.
pub const MOST_3D: usize = 2048;
pub const MOST_IN_BUFFER: usize = 1 << 27;

/// What makes a memory object an image.
#[derive(Clone, Copy)]
pub struct Image {
    pub kind: cl_mem_object_type,
    pub format: Format,
    pub description: ImageDescription,
}

fn shape(kind: cl_mem_object_type) -> Option<ImageShape> {
    Some(match kind {
        CL_MEM_OBJECT_IMAGE1D => ImageShape::D1,
        CL_MEM_OBJECT_IMAGE1D_ARRAY => ImageShape::D1Array,
        CL_MEM_OBJECT_IMAGE1D_BUFFER => ImageShape::Buffer,
        CL_MEM_OBJECT_IMAGE2D => ImageShape::D2,
        CL_MEM_OBJECT_IMAGE2D_ARRAY => ImageShape::D2Array,
        CL_MEM_OBJECT_IMAGE3D => ImageShape::D3,
        _ => return None,
    })
}

fn has_slices(shape: ImageShape) -> bool {
    matches!(shape, ImageShape::D1Array | ImageShape::D2Array | ImageShape::D3)
}

impl Image {
    /// The bytes between slices as the host is told them: zero for an image that has none.
    pub fn reported_slice_pitch(&self) -> usize {
        if has_slices(self.description.shape) { self.description.slice_pitch as usize } else { 0 }
    }

    /// Checks a region, and gives the box of bytes that it covers. The layers of any array are slices.
    pub fn locate(&self, origin: &In<usize>, region: &In<usize>) -> Result<(Layout, Extent)> {
        let ImageDescription { shape, width, height, depth, layers, row_pitch, slice_pitch, .. } = self.description;
        let [origin, region] = [origin, region].map(|triple| {
            let [x, y, z]: [usize; 3] = triple.cast().get().ok_or(CL_INVALID_VALUE)?;
            Result::Ok(if shape == ImageShape::D1Array { [x, z, y] } else { [x, y, z] })
        });
        let (mut origin, mut extent) = (origin?, region?);
        for (axis, size) in [width, height, depth * layers].into_iter().enumerate() {
            require(origin[axis].saturating_add(extent[axis]) <= size as usize, CL_INVALID_VALUE)?;
        }
        origin[0] *= self.format.size();
        extent[0] *= self.format.size();
        Ok((Layout::new(origin, extent, row_pitch as usize, slice_pitch as usize).ok_or(CL_INVALID_VALUE)?, extent))
    }
}

fn new(
    context: Handle<Context>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    wanted: Option<cl_image_desc>,
    host: Out<c_void>,
) -> Result<Memory> {
    check_flags(flags)?;
    let format = format.get().ok_or(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)?;
    let format = Format::new(format.image_channel_order, format.image_channel_data_type)?;
    let wanted = wanted.ok_or(CL_INVALID_IMAGE_DESCRIPTOR)?;
    let shape = shape(wanted.image_type).ok_or(CL_INVALID_IMAGE_DESCRIPTOR)?;
    let is_view = !wanted.buffer.is_null();
    let is_plain = wanted.num_mip_levels == 0 && wanted.num_samples == 0;
    require(
        is_plain && (shape == ImageShape::D2 || is_view == (shape == ImageShape::Buffer)),
        CL_INVALID_IMAGE_DESCRIPTOR,
    )?;
    check_host_pointer(flags, &host)?;

    let (height, depth, layers, most) = match shape {
        ImageShape::D1 => (1, 1, 1, MOST_2D),
        ImageShape::Buffer => (1, 1, 1, MOST_IN_BUFFER),
        ImageShape::D1Array => (1, 1, wanted.image_array_size, MOST_2D),
        ImageShape::D2 => (wanted.image_height, 1, 1, MOST_2D),
        ImageShape::D2Array => (wanted.image_height, 1, wanted.image_array_size, MOST_2D),
        ImageShape::D3 => (wanted.image_height, wanted.image_depth, 1, MOST_3D),
    };
    let sides = [wanted.image_width, height, depth, layers];
    require(sides.iter().all(|side| (1..=most).contains(side)) && layers <= MOST_3D, CL_INVALID_IMAGE_SIZE)?;
    let extent = [wanted.image_width * format.size(), height, depth * layers];

    let slice_pitch = if has_slices(shape) { wanted.image_slice_pitch } else { 0 };
    let layout = Layout::new([0; 3], extent, wanted.image_row_pitch, slice_pitch).filter(|layout| {
        let has_bytes = !host.is_null() || is_view;
        let is_whole =
            layout.row_pitch.is_multiple_of(format.size()) && layout.slice_pitch.is_multiple_of(layout.row_pitch);
        is_whole && (has_bytes || (wanted.image_row_pitch == 0 && slice_pitch == 0))
    });
    let layout = layout.ok_or(CL_INVALID_IMAGE_DESCRIPTOR)?;
    // A buffer need not hold the padding of its one row.
    let size = if shape == ImageShape::Buffer { extent[0] } else { layout.slice_pitch * extent[2] };
    // Kernels address texels with 32 bits.
    require(
        u32::try_from(size.max(layout.slice_pitch)).is_ok() && fits(&context, size),
        CL_MEM_OBJECT_ALLOCATION_FAILURE,
    )?;

    let mut memory = if is_view {
        // SAFETY: the caller passes this as a handle.
        let parent = unsafe { Handle::<Memory>::receive(wanted.buffer) }.ok();
        let parent = parent.filter(|parent| parent.image.is_none() && *parent.context == *context);
        let parent = parent.ok_or(CL_INVALID_IMAGE_DESCRIPTOR)?;
        require(size <= parent.buffer.size(), CL_INVALID_IMAGE_SIZE)?;
        Memory::view(&parent, flags, 0, size)?
    } else {
        Memory::allocate(&context, flags, size, &host)?
    };
    if flags & CL_MEM_COPY_HOST_PTR != 0 {
        for (to, from, length) in layout.runs(layout, extent) {
            memory.buffer.write(to, host.input().bytes(from, length)).map_err(|error| context.report(error))?;
        }
    }
    let [width, height, depth, layers] = sides.map(|side| side as u32);
    let (row_pitch, slice_pitch) = (layout.row_pitch as u32, layout.slice_pitch as u32);
    let [channel_order, channel_type] = format.names;
    let description =
        ImageDescription { shape, width, height, depth, layers, row_pitch, slice_pitch, channel_order, channel_type };
    memory.image = Some(Image { kind: wanted.image_type, format, description });
    Ok(memory)
}

pub fn create(
    context: Handle<Context>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    wanted: In<cl_image_desc>,
    host: Out<c_void>,
) -> Result<Shared<Memory>> {
    new(context, flags, format, wanted.get(), host).map(Object::new)
}

pub fn create_with_properties(
    context: Handle<Context>,
    properties: In<cl_mem_properties>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    wanted: In<cl_image_desc>,
    host: Out<c_void>,
) -> Result<Shared<Memory>> {
    with_properties(&properties, || new(context, flags, format, wanted.get(), host))
}

/// Creates an image for OpenCL 1.1, which has no descriptors and so no error for one.
fn create_plain(
    context: Handle<Context>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    image_type: cl_mem_object_type,
    [image_width, image_height, image_depth, image_row_pitch, image_slice_pitch]: [usize; 5],
    host: Out<c_void>,
) -> Result<Shared<Memory>> {
    let (image_array_size, num_mip_levels, num_samples, buffer) = (0, 0, 0, ptr::null_mut());
    #[rustfmt::skip]
    let wanted = cl_image_desc {
        image_type, image_width, image_height, image_depth, image_array_size, image_row_pitch, image_slice_pitch,
        num_mip_levels, num_samples, buffer,
    };
    let image = new(context, flags, format, Some(wanted), host).map(Object::new);
    image.map_err(|error| if error == CL_INVALID_IMAGE_DESCRIPTOR { CL_INVALID_IMAGE_SIZE } else { error })
}

pub fn create_2d(
    context: Handle<Context>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    width: usize,
    height: usize,
    row_pitch: usize,
    host: Out<c_void>,
) -> Result<Shared<Memory>> {
    create_plain(context, flags, format, CL_MEM_OBJECT_IMAGE2D, [width, height, 1, row_pitch, 0], host)
}

pub fn create_3d(
    context: Handle<Context>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    width: usize,
    height: usize,
    depth: usize,
    row_pitch: usize,
    slice_pitch: usize,
    host: Out<c_void>,
) -> Result<Shared<Memory>> {
    require(depth > 1, CL_INVALID_IMAGE_SIZE)?;
    create_plain(context, flags, format, CL_MEM_OBJECT_IMAGE3D, [width, height, depth, row_pitch, slice_pitch], host)
}

pub fn supported_formats(
    _: Handle<Context>,
    flags: cl_mem_flags,
    kind: cl_mem_object_type,
    room: cl_uint,
    list: Out<cl_image_format>,
    count: Out<cl_uint>,
) -> Result {
    check_flags(flags & !CL_MEM_KERNEL_READ_AND_WRITE)?;
    require(shape(kind).is_some() && (room > 0 || list.is_null()), CL_INVALID_VALUE)?;
    let formats = || Format::all().map(|format| format.names);
    let named = |[image_channel_order, image_channel_data_type]: [cl_uint; 2]| cl_image_format {
        image_channel_order,
        image_channel_data_type,
    };
    list.set_all(formats().take(room as usize).map(named));
    count.set(formats().count() as cl_uint);
    Ok(())
}

pub fn info(memory: Handle<Memory>, name: cl_image_info) -> Result<Info> {
    use ImageShape::*;
    let image = memory.image.ok_or(CL_INVALID_MEM_OBJECT)?;
    let ImageDescription { shape, width, height, depth, layers, row_pitch, .. } = image.description;
    let only_for = |shapes: &[ImageShape], size: u32| if shapes.contains(&shape) { size as usize } else { 0 }.into();
    Ok(match name {
        CL_IMAGE_FORMAT => Info::list(&image.format.names),
        CL_IMAGE_ELEMENT_SIZE => image.format.size().into(),
        CL_IMAGE_ROW_PITCH => (row_pitch as usize).into(),
        CL_IMAGE_SLICE_PITCH => image.reported_slice_pitch().into(),
        CL_IMAGE_WIDTH => (width as usize).into(),
        CL_IMAGE_HEIGHT => only_for(&[D2, D2Array, D3], height),
        CL_IMAGE_DEPTH => only_for(&[D3], depth),
        CL_IMAGE_ARRAY_SIZE => only_for(&[D1Array, D2Array], layers),
        CL_IMAGE_BUFFER => memory.parent.as_ref().map_or(ptr::null_mut(), |(parent, _)| parent.raw()).into(),
        CL_IMAGE_NUM_MIP_LEVELS | CL_IMAGE_NUM_SAMPLES => 0u32.into(),
        _ => return Err(CL_INVALID_VALUE),
    })
}
