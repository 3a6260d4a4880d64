//! The allocations of `cl_intel_unified_shared_memory`.

use std::ffi::c_void;

use abreast_runtime::Sharing;
use opencl_sys::*;

use super::{Allocation, Kind, new_buffer};
use crate::context::{Context, pairs};
use crate::device::Device;
use crate::ffi::{Handle, In, Info, Maybe, Result, require};

const PLACEMENTS: cl_bitfield = CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL | CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL;

fn allocate(
    context: &Context,
    kind: cl_unified_shared_memory_type_intel,
    device: Option<Handle<Device>>,
    properties: In<cl_mem_properties_intel>,
    (size, alignment): (usize, cl_uint),
) -> Result<*mut c_void> {
    require(device.as_ref().is_none_or(|device| context.has(device)), CL_INVALID_DEVICE)?;
    let mut flags = 0;
    for (key, value) in pairs(properties.properties(), CL_INVALID_PROPERTY)? {
        let is_known =
            value & !(CL_MEM_ALLOC_WRITE_COMBINED_INTEL | PLACEMENTS) == 0 && value & PLACEMENTS != PLACEMENTS;
        require(key == CL_MEM_ALLOC_FLAGS_INTEL && is_known, CL_INVALID_PROPERTY)?;
        flags = value;
    }
    let sharing = if kind == CL_MEM_TYPE_DEVICE_INTEL { Sharing::Mapped } else { Sharing::Direct };
    let (buffer, device) = (new_buffer(context, size, alignment, sharing)?, device.as_ref().map(Handle::keep));
    Ok(context.allocations.add(Allocation { buffer, kind: Kind::Unified(kind), device, flags }))
}

pub fn allocate_on_host(
    context: Handle<Context>,
    properties: In<cl_mem_properties_intel>,
    size: usize,
    alignment: cl_uint,
) -> Result<*mut c_void> {
    allocate(&context, CL_MEM_TYPE_HOST_INTEL, None, properties, (size, alignment))
}

pub fn allocate_on_device(
    context: Handle<Context>,
    device: Handle<Device>,
    properties: In<cl_mem_properties_intel>,
    size: usize,
    alignment: cl_uint,
) -> Result<*mut c_void> {
    allocate(&context, CL_MEM_TYPE_DEVICE_INTEL, Some(device), properties, (size, alignment))
}

pub fn allocate_shared(
    context: Handle<Context>,
    device: Maybe<Device>,
    properties: In<cl_mem_properties_intel>,
    size: usize,
    alignment: cl_uint,
) -> Result<*mut c_void> {
    allocate(&context, CL_MEM_TYPE_SHARED_INTEL, device.0, properties, (size, alignment))
}

pub fn info(context: Handle<Context>, pointer: In<c_void>, name: cl_mem_info_intel) -> Result<Info> {
    let is_inside = |(it, offset): &(Allocation, usize)| it.kind != Kind::Virtual && *offset < it.buffer.size();
    let found = context.allocations.find(pointer.raw().addr()).filter(is_inside).map(|(allocation, _)| allocation);
    Ok(match name {
        CL_MEM_ALLOC_TYPE_INTEL => match found.map(|it| it.kind) {
            Some(Kind::Unified(kind)) => kind.into(),
            _ => CL_MEM_TYPE_UNKNOWN_INTEL.into(),
        },
        CL_MEM_ALLOC_BASE_PTR_INTEL => found.map_or(0, |it| it.start()).into(),
        CL_MEM_ALLOC_SIZE_INTEL => found.map_or(0, |it| it.buffer.size()).into(),
        CL_MEM_ALLOC_DEVICE_INTEL => {
            found.and_then(|it| it.device).map_or_else(Info::null, |device| device.raw().into())
        }
        _ if u64::from(name) == CL_MEM_ALLOC_FLAGS_INTEL => found.map_or(0, |it| it.flags).into(),
        _ => return Err(CL_INVALID_VALUE),
    })
}
