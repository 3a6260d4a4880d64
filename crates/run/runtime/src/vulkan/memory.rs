//! Buffers in a device's own memory, which the host reaches through a staging buffer.

use std::sync::atomic::{AtomicU64, Ordering};

use ash::vk::{self, BufferUsageFlags as Usage, MemoryPropertyFlags as Properties};

use super::context::Objects;
use super::{Vulkan, failed};
use crate::{DeviceMemory, Result};

/// The most bytes that pass through a staging buffer at once.
const STAGE: usize = 64 << 20;

pub struct Memory {
    pub buffer: vk::Buffer,
    address: u64,
    objects: Objects,
}

fn new_buffer(
    objects: &mut Objects,
    size: u64,
    usage: Usage,
    wanted: &[Properties],
) -> Result<(vk::Buffer, vk::DeviceMemory)> {
    let device = &objects.context.device;
    let description =
        vk::BufferCreateInfo::default().size(size).usage(usage | Usage::TRANSFER_SRC | Usage::TRANSFER_DST);
    // SAFETY: the size is not zero, and the memory is made to the buffer's own requirements.
    unsafe {
        let buffer =
            objects.keep(device.create_buffer(&description, None), "make a buffer", ash::Device::destroy_buffer)?;
        let memory = objects.allocate(device.get_buffer_memory_requirements(buffer), wanted)?;
        device.bind_buffer_memory(buffer, memory, 0).map_err(failed("give a buffer its memory"))?;
        Ok((buffer, memory))
    }
}

impl Memory {
    pub fn zeroed(vulkan: &'static Vulkan, size: usize) -> Result<Self> {
        // Shaders never see an address, but the runtime tells buffers apart by theirs.
        static NEXT_ADDRESS: AtomicU64 = AtomicU64::new(1 << 12);
        let (mut objects, size) = (Objects::new(vulkan.context()?), (size as u64 + 4).next_multiple_of(16));
        let usage =
            Usage::STORAGE_BUFFER | Usage::UNIFORM_BUFFER | Usage::STORAGE_TEXEL_BUFFER | Usage::UNIFORM_TEXEL_BUFFER;
        let (buffer, _) = new_buffer(&mut objects, size, usage, &[Properties::DEVICE_LOCAL, Properties::empty()])?;
        let context = objects.context;
        // SAFETY: the buffer can be a transfer's destination.
        context.submit(|commands| unsafe { context.device.cmd_fill_buffer(commands, buffer, 0, vk::WHOLE_SIZE, 0) })?;
        Ok(Self { buffer, address: NEXT_ADDRESS.fetch_add(size, Ordering::Relaxed), objects })
    }

    /// A mapped buffer for transfers of this length, which lives as long as the objects.
    fn stage(&self, length: usize) -> Result<(Objects, vk::Buffer, *mut u8)> {
        let mut objects = Objects::new(self.objects.context);
        let visible = Properties::HOST_VISIBLE | Properties::HOST_COHERENT;
        let (buffer, memory) = new_buffer(
            &mut objects,
            length.clamp(1, STAGE) as u64,
            Usage::empty(),
            &[visible | Properties::HOST_CACHED, visible],
        )?;
        // SAFETY: the memory is new, and visible to the host.
        let mapped =
            unsafe { objects.context.device.map_memory(memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty()) };
        Ok((objects, buffer, mapped.map_err(failed("map memory"))?.cast()))
    }

    fn copy(&self, from: (vk::Buffer, usize), to: (vk::Buffer, usize), size: usize) -> Result<()> {
        let (context, region) = (
            self.objects.context,
            vk::BufferCopy { src_offset: from.1 as u64, dst_offset: to.1 as u64, size: size as u64 },
        );
        // SAFETY: callers keep both ranges within their buffers, which differ.
        context.submit(|commands| unsafe { context.device.cmd_copy_buffer(commands, from.0, to.0, &[region]) })
    }
}

impl DeviceMemory for Memory {
    fn address(&self) -> u64 {
        self.address
    }

    fn read(&self, offset: usize, into: &mut [u8]) -> Result<()> {
        let (_objects, stage, mapped) = self.stage(into.len())?;
        for (index, part) in into.chunks_mut(STAGE).enumerate() {
            self.copy((self.buffer, offset + index * STAGE), (stage, 0), part.len())?;
            // SAFETY: the mapping is at least as long as a part, and the copy into it has ended.
            unsafe { mapped.copy_to_nonoverlapping(part.as_mut_ptr(), part.len()) };
        }
        Ok(())
    }

    fn write(&self, offset: usize, from: &[u8]) -> Result<()> {
        let (_objects, stage, mapped) = self.stage(from.len())?;
        for (index, part) in from.chunks(STAGE).enumerate() {
            // SAFETY: the mapping is at least as long as a part, and the last copy from it has ended.
            unsafe { mapped.copy_from_nonoverlapping(part.as_ptr(), part.len()) };
            self.copy((stage, 0), (self.buffer, offset + index * STAGE), part.len())?;
        }
        Ok(())
    }
}
