//! Shared virtual memory, and Intel's unified shared memory. Both are allocations that have one address in the host and
//! in kernels, and each context has a table of them.

pub mod commands;
pub mod unified;

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::Mutex;

use abreast_runtime::{Buffer, Sharing};
use opencl_sys::*;

use crate::context::Context;
use crate::device::{ALIGNMENT, Device};
use crate::ffi::{Handle, Result, Shared, UserData, lock, require};
use crate::memory::fits;

/// Which call made an allocation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Virtual,
    /// One of `CL_MEM_TYPE_HOST_INTEL` and its kin.
    Unified(cl_unified_shared_memory_type_intel),
}

#[derive(Clone)]
pub struct Allocation {
    pub buffer: Buffer,
    pub kind: Kind,
    device: Option<Shared<Device>>,
    flags: cl_bitfield,
}

impl Allocation {
    pub fn start(&self) -> usize {
        self.buffer.host_address().addr()
    }
}

/// A context's allocations, by address. One that is freed lives on for as long as a command uses it.
#[derive(Default)]
pub struct Allocations {
    live: Mutex<BTreeMap<usize, Allocation>>,
    /// The address and the length of each range that is mapped for writing.
    mapped: Mutex<Vec<(usize, usize)>>,
}

impl Allocations {
    /// The allocation that an address is in or just past, and its offset there.
    pub fn find(&self, address: usize) -> Option<(Allocation, usize)> {
        let live = lock(&self.live);
        let (&start, allocation) = live.range(..=address).next_back()?;
        (address - start <= allocation.buffer.size()).then(|| (allocation.clone(), address - start))
    }

    /// The bytes at an address, unless that is in no allocation. They must not reach past its end.
    pub fn part(&self, address: usize, size: usize) -> Result<Option<Buffer>> {
        let inside = self.find(address).filter(|(allocation, offset)| *offset < allocation.buffer.size());
        inside
            .map(|(allocation, offset)| allocation.buffer.part(offset, size).map_err(|_| CL_INVALID_VALUE))
            .transpose()
    }

    /// The buffers of some.
    pub fn buffers(&self, mut is_wanted: impl FnMut(&Allocation) -> bool) -> Vec<Buffer> {
        lock(&self.live).values().filter(|it| is_wanted(it)).map(|allocation| allocation.buffer.clone()).collect()
    }

    fn add(&self, allocation: Allocation) -> *mut c_void {
        let start = allocation.buffer.host_address();
        lock(&self.live).insert(start.expose_provenance(), allocation);
        start.cast()
    }

    fn free(&self, address: usize) -> Result {
        let freed = lock(&self.live).remove(&address).ok_or(CL_INVALID_VALUE)?;
        lock(&self.mapped).retain(|mapping| !(address..address + freed.buffer.size()).contains(&mapping.0));
        Ok(())
    }
}

fn new_buffer(context: &Context, size: usize, alignment: cl_uint, sharing: Sharing) -> Result<Buffer> {
    require(alignment == 0 || alignment.is_power_of_two(), CL_INVALID_VALUE)?;
    require(size > 0 && fits(context, size), CL_INVALID_BUFFER_SIZE)?;
    Buffer::shared(size, ALIGNMENT.max(alignment as usize), sharing).map_err(|error| context.report(error))
}

pub fn allocate(
    context: Handle<Context>,
    flags: cl_svm_mem_flags,
    size: usize,
    alignment: cl_uint,
) -> Result<*mut c_void> {
    let is_fine = flags & CL_MEM_SVM_FINE_GRAIN_BUFFER != 0;
    let access = flags & !CL_MEM_SVM_FINE_GRAIN_BUFFER;
    require([0, CL_MEM_READ_WRITE, CL_MEM_WRITE_ONLY, CL_MEM_READ_ONLY].contains(&access), CL_INVALID_VALUE)?;
    require(!is_fine || context.devices.iter().any(|device| device.is_host()), CL_INVALID_VALUE)?;
    let buffer = new_buffer(&context, size, alignment, if is_fine { Sharing::Direct } else { Sharing::Mapped })?;
    Ok(context.allocations.add(Allocation { buffer, kind: Kind::Virtual, device: None, flags }))
}

pub fn free(context: Handle<Context>, pointer: UserData) -> Result {
    if pointer.is_null() { Ok(()) } else { context.allocations.free(pointer.raw().addr()) }
}
