//! Memory objects, and the creation of buffers.

pub mod format;
pub mod image;
pub mod mapping;

use std::ffi::c_void;
use std::ptr;
use std::sync::Mutex;

use abreast_runtime::Buffer;
use opencl_sys::*;

use crate::context::{Callback, Context, Destructors};
use crate::device::ALIGNMENT;
use crate::ffi::{Class, Handle, In, Info, Object, Out, Result, Shared, UserData, require};
use image::Image;

const KERNEL_ACCESS: cl_mem_flags = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
const HOST_ACCESS: cl_mem_flags = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
const HOST_POINTER: cl_mem_flags = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

/// A buffer, a sub-buffer or an image. The fields go in this order, so its callbacks run before its parent's.
pub struct Memory {
    pub buffer: Buffer,
    destructors: Destructors,
    /// The buffer that it is a view of, and its offset there.
    parent: Option<(Shared<Memory>, usize)>,
    pub context: Shared<Context>,
    pub flags: cl_mem_flags,
    pub image: Option<Image>,
    mappings: Mutex<Vec<mapping::Entry>>,
    /// Whether it was made with a list of properties, which can only be an empty one.
    has_properties: bool,
}

impl Class for Memory {
    const INVALID: cl_int = CL_INVALID_MEM_OBJECT;
}

impl Memory {
    fn new(context: Shared<Context>, flags: cl_mem_flags, buffer: Buffer) -> Self {
        let (destructors, parent, image, mappings, has_properties) = Default::default();
        Self { buffer, destructors, parent, context, flags, image, mappings, has_properties }
    }

    /// Memory of its own, or the caller's if the flags say so.
    fn allocate(context: &Handle<Context>, flags: cl_mem_flags, size: usize, host: &Out<c_void>) -> Result<Self> {
        let buffer = if flags & CL_MEM_USE_HOST_PTR == 0 {
            Buffer::zeroed(size).map_err(|error| context.report(error))?
        } else if let Some(part) =
            context.allocations.part(host.raw().addr(), size).map_err(|_| CL_INVALID_BUFFER_SIZE)?
        {
            part
        } else if flags & CL_MEM_READ_ONLY != 0 {
            // SAFETY: the program keeps this memory until the object's destructor callbacks have run.
            unsafe { Buffer::borrowed_for_reading(host.raw().cast(), size) }
        } else {
            // SAFETY: the program keeps this memory until the object's destructor callbacks have run.
            unsafe { Buffer::borrowed(host.raw().cast(), size) }
        };
        let access = if flags == 0 { CL_MEM_READ_WRITE } else { 0 };
        Ok(Self::new(context.keep(), flags | access, buffer))
    }

    /// A part of a buffer, which inherits the flags that it does not narrow.
    fn view(parent: &Handle<Self>, mut flags: cl_mem_flags, offset: usize, size: usize) -> Result<Self> {
        require(flags & HOST_POINTER == 0, CL_INVALID_VALUE)?;
        for (group, widest, narrowest) in
            [(KERNEL_ACCESS, CL_MEM_READ_WRITE, 0), (HOST_ACCESS, 0, CL_MEM_HOST_NO_ACCESS)]
        {
            let (own, inherited) = (flags & group, parent.flags & group);
            require([0, inherited, narrowest].contains(&own) || [0, widest].contains(&inherited), CL_INVALID_VALUE)?;
            flags |= if own == 0 { inherited } else { 0 };
        }
        let buffer = parent.buffer.part(offset, size).map_err(|_| CL_INVALID_VALUE)?;
        let mut view = Self::new(parent.context.clone(), flags | parent.flags & HOST_POINTER, buffer);
        view.parent = Some((parent.keep(), offset));
        Ok(view)
    }

    /// Checks that the host may read it, or write it.
    pub fn allows_host(&self, reads: bool, writes: bool) -> Result {
        let forbidding = |wanted, only_other| if wanted { only_other | CL_MEM_HOST_NO_ACCESS } else { 0 };
        let forbidding = forbidding(reads, CL_MEM_HOST_WRITE_ONLY) | forbidding(writes, CL_MEM_HOST_READ_ONLY);
        require(self.flags & forbidding == 0, CL_INVALID_OPERATION)
    }

    /// The object that owns its bytes, and its offset there.
    fn root(&self) -> (&Self, usize) {
        let Some((parent, offset)) = &self.parent else { return (self, 0) };
        let (root, outer) = parent.root();
        (root, outer + offset)
    }
}

fn check_flags(flags: cl_mem_flags) -> Result {
    let exclusive =
        [KERNEL_ACCESS, HOST_ACCESS, HOST_POINTER & !CL_MEM_ALLOC_HOST_PTR, HOST_POINTER & !CL_MEM_COPY_HOST_PTR];
    let known = flags & !(KERNEL_ACCESS | HOST_ACCESS | HOST_POINTER) == 0;
    require(known && exclusive.iter().all(|group| (flags & group).count_ones() <= 1), CL_INVALID_VALUE)
}

fn check_host_pointer(flags: cl_mem_flags, host: &Out<c_void>) -> Result {
    require(host.is_null() == (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) == 0), CL_INVALID_HOST_PTR)
}

/// Makes an object with a list of properties. OpenCL defines none to put in it.
fn with_properties(properties: &In<cl_mem_properties>, new: impl FnOnce() -> Result<Memory>) -> Result<Shared<Memory>> {
    require(properties.get().unwrap_or(0) == 0, CL_INVALID_PROPERTY)?;
    let mut memory = new()?;
    memory.has_properties = !properties.is_null();
    Ok(Object::new(memory))
}

pub fn fits(context: &Context, size: usize) -> bool {
    context.devices.iter().any(|device| size as u64 <= device.largest_allocation())
}

fn new_buffer(context: Handle<Context>, flags: cl_mem_flags, size: usize, host: Out<c_void>) -> Result<Memory> {
    check_flags(flags)?;
    require(size > 0 && fits(&context, size), CL_INVALID_BUFFER_SIZE)?;
    check_host_pointer(flags, &host)?;
    let memory = Memory::allocate(&context, flags, size, &host)?;
    if flags & CL_MEM_COPY_HOST_PTR != 0 {
        memory.buffer.write(0, host.input().bytes(0, size)).map_err(|error| context.report(error))?;
    }
    Ok(memory)
}

pub fn create_buffer(
    context: Handle<Context>,
    flags: cl_mem_flags,
    size: usize,
    host: Out<c_void>,
) -> Result<Shared<Memory>> {
    new_buffer(context, flags, size, host).map(Object::new)
}

pub fn create_buffer_with_properties(
    context: Handle<Context>,
    properties: In<cl_mem_properties>,
    flags: cl_mem_flags,
    size: usize,
    host: Out<c_void>,
) -> Result<Shared<Memory>> {
    with_properties(&properties, || new_buffer(context, flags, size, host))
}

pub fn create_sub_buffer(
    parent: Handle<Memory>,
    flags: cl_mem_flags,
    kind: cl_buffer_create_type,
    region: In<c_void>,
) -> Result<Shared<Memory>> {
    require(parent.image.is_none() && parent.parent.is_none(), CL_INVALID_MEM_OBJECT)?;
    check_flags(flags)?;
    require(kind == CL_BUFFER_CREATE_TYPE_REGION, CL_INVALID_VALUE)?;
    let cl_buffer_region { origin, size } = region.cast().get().ok_or(CL_INVALID_VALUE)?;
    require(size > 0, CL_INVALID_BUFFER_SIZE)?;
    let view = Memory::view(&parent, flags, origin, size)?;
    require(origin.is_multiple_of(ALIGNMENT), CL_MISALIGNED_SUB_BUFFER_OFFSET)?;
    Ok(Object::new(view))
}

pub fn info(memory: Handle<Memory>, name: cl_mem_info) -> Result<Info> {
    let parent = memory.parent.as_ref();
    Ok(match name {
        CL_MEM_TYPE => memory.image.map_or(CL_MEM_OBJECT_BUFFER, |image| image.kind).into(),
        CL_MEM_FLAGS => memory.flags.into(),
        CL_MEM_SIZE => memory.buffer.size().into(),
        CL_MEM_HOST_PTR if memory.flags & CL_MEM_USE_HOST_PTR != 0 => {
            memory.buffer.host_address().cast::<c_void>().into()
        }
        CL_MEM_HOST_PTR => Info::null(),
        CL_MEM_MAP_COUNT => (memory.mapping_count() as cl_uint).into(),
        CL_MEM_REFERENCE_COUNT => memory.references().into(),
        CL_MEM_CONTEXT => memory.context.raw().into(),
        CL_MEM_ASSOCIATED_MEMOBJECT => parent.map_or(ptr::null_mut(), |(parent, _)| parent.raw()).into(),
        CL_MEM_OFFSET => parent.map_or(0, |&(_, offset)| offset).into(),
        CL_MEM_USES_SVM_POINTER => memory.buffer.sharing().is_some().into(),
        CL_MEM_PROPERTIES if memory.has_properties => 0u64.into(),
        CL_MEM_PROPERTIES => Info::default(),
        _ => return Err(CL_INVALID_VALUE),
    })
}

pub fn on_destruction(memory: Handle<Memory>, callback: Callback, data: UserData) -> Result {
    memory.destructors.add(memory.raw(), callback, data)
}
