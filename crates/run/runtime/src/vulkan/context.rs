//! A logical device with its one queue, and the objects that are made from it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use ash::vk;

use super::{Vulkan, failed};
use crate::{Error, ErrorKind, Result};

/// A logical device, which lives as long as the process.
pub struct Context {
    pub device: ash::Device,
    /// The optional SPIR-V capabilities that it lacks.
    pub missing: Vec<&'static str>,
    memory: vk::PhysicalDeviceMemoryProperties,
    /// Vulkan wants both used by one thread at a time.
    queue: Mutex<(vk::Queue, vk::CommandBuffer)>,
    /// Tells that the latest submission has ended.
    fence: vk::Fence,
    /// Whether that submission passed its time limit, and may still be running.
    is_overdue: AtomicBool,
}

impl Context {
    /// Makes the device with every feature that it has, so that an access out of range is harmless too.
    pub fn new(vulkan: &Vulkan) -> Result<Self> {
        let &Vulkan { instance, physical, family, .. } = vulkan;
        // SAFETY: `physical` came from this instance.
        let extensions =
            unsafe { instance.enumerate_device_extension_properties(physical) }.map_err(failed("list extensions"))?;
        let robust = extensions.iter().any(|it| it.extension_name_as_c_str() == Ok(ash::ext::robustness2::NAME));
        let names: Vec<_> = robust.then_some(ash::ext::robustness2::NAME.as_ptr()).into_iter().collect();
        let (mut v11, mut v12) =
            (vk::PhysicalDeviceVulkan11Features::default(), vk::PhysicalDeviceVulkan12Features::default());
        let mut robustness = vk::PhysicalDeviceRobustness2FeaturesEXT::default();
        let mut features = vk::PhysicalDeviceFeatures2::default().push_next(&mut v11).push_next(&mut v12);
        if robust {
            features = features.push_next(&mut robustness);
        }
        // SAFETY: the chain has only what this device's version and extensions define.
        unsafe { instance.get_physical_device_features2(physical, &mut features) };
        let v10 = features.features;
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
        let description = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&names)
            .push_next(&mut features);
        // SAFETY: the features, the extension and the queue family are those that the device reported.
        let device =
            unsafe { instance.create_device(physical, &description, None) }.map_err(failed("open the device"))?;

        let pool = vk::CommandPoolCreateInfo::default()
            .queue_family_index(family)
            .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER);
        // SAFETY: the device has one queue of this family, and nothing else uses the pool.
        let (queue, commands, memory) = unsafe {
            let pool = device.create_command_pool(&pool, None).map_err(failed("make a command pool"))?;
            let description = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            let commands = device.allocate_command_buffers(&description).map_err(failed("make a command buffer"))?;
            (device.get_device_queue(family, 0), commands[0], instance.get_physical_device_memory_properties(physical))
        };
        let optional = [
            ("Float16", v12.shader_float16),
            ("Float64", v10.shader_float64),
            ("Int16", v10.shader_int16),
            ("Int64", v10.shader_int64),
            ("Int64Atomics", v12.shader_buffer_int64_atomics),
            ("StorageBuffer16BitAccess", v11.storage_buffer16_bit_access),
            ("UniformAndStorageBuffer16BitAccess", v11.uniform_and_storage_buffer16_bit_access),
            ("ImageGatherExtended", v10.shader_image_gather_extended),
            ("MinLod", v10.shader_resource_min_lod),
            ("SparseResidency", v10.shader_resource_residency),
            ("SampledCubeArray", v10.image_cube_array),
            ("StorageImageReadWithoutFormat", v10.shader_storage_image_read_without_format),
            ("StorageImageWriteWithoutFormat", v10.shader_storage_image_write_without_format),
            ("SampledImageArrayNonUniformIndexing", v12.shader_sampled_image_array_non_uniform_indexing),
            ("StorageImageArrayNonUniformIndexing", v12.shader_storage_image_array_non_uniform_indexing),
            ("StorageBufferArrayNonUniformIndexing", v12.shader_storage_buffer_array_non_uniform_indexing),
            ("UniformBufferArrayNonUniformIndexing", v12.shader_uniform_buffer_array_non_uniform_indexing),
            ("UniformTexelBufferArrayDynamicIndexing", v12.shader_uniform_texel_buffer_array_dynamic_indexing),
            ("StorageTexelBufferArrayDynamicIndexing", v12.shader_storage_texel_buffer_array_dynamic_indexing),
            ("UniformTexelBufferArrayNonUniformIndexing", v12.shader_uniform_texel_buffer_array_non_uniform_indexing),
            ("StorageTexelBufferArrayNonUniformIndexing", v12.shader_storage_texel_buffer_array_non_uniform_indexing),
        ];
        let missing = optional.into_iter().filter(|it| it.1 == vk::FALSE).map(|it| it.0).collect();
        // SAFETY: the description is the default.
        let fence = unsafe { device.create_fence(&Default::default(), None) }.map_err(failed("make a fence"))?;
        Ok(Self { device, missing, memory, queue: Mutex::new((queue, commands)), fence, is_overdue: false.into() })
    }

    /// Runs the commands that `record` gives, ordered after all before them, and waits for their end.
    pub fn submit(&self, record: impl FnOnce(vk::CommandBuffer)) -> Result<()> {
        self.submit_within(None, record)
    }

    /// As [`Self::submit`], but it waits no longer than `limit`. Commands cannot be taken back, so the device then
    /// refuses more until they have ended.
    pub fn submit_within(&self, limit: Option<Duration>, record: impl FnOnce(vk::CommandBuffer)) -> Result<()> {
        let guard = self.queue.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the fence is this device's, and the lock keeps other threads from resetting it.
        if self.is_overdue.load(Ordering::Relaxed) && unsafe { self.device.get_fence_status(self.fence) } == Ok(false) {
            return Err(Error::new(ErrorKind::Device, "the device still runs a kernel that passed its time limit"));
        }
        let nanoseconds = limit.and_then(|limit| limit.as_nanos().try_into().ok()).unwrap_or(u64::MAX);
        let ((queue, commands), device) = (*guard, &self.device);
        let once = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the lock gives this thread the queue and the buffer, and the last submission has ended.
        let result = unsafe {
            device.begin_command_buffer(commands, &once).and_then(|()| {
                self.barrier(commands, &[]);
                record(commands);
                self.barrier(commands, &[]);
                device.end_command_buffer(commands)?;
                device.reset_fences(&[self.fence])?;
                device.queue_submit(queue, &[vk::SubmitInfo::default().command_buffers(&[commands])], self.fence)?;
                device.wait_for_fences(&[self.fence], true, nanoseconds)
            })
        };
        let is_overdue = result == Err(vk::Result::TIMEOUT);
        self.is_overdue.store(is_overdue, Ordering::Relaxed);
        if is_overdue { Err(Error::timeout()) } else { result.map_err(failed("run its commands")) }
    }

    /// Orders every access before it with every one after, the host's included.
    pub fn barrier(&self, commands: vk::CommandBuffer, images: &[vk::ImageMemoryBarrier]) {
        let (all, any) =
            (vk::PipelineStageFlags::ALL_COMMANDS, vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE);
        let memory =
            [vk::MemoryBarrier::default().src_access_mask(any).dst_access_mask(any | vk::AccessFlags::HOST_READ)];
        let (after, none) = (all | vk::PipelineStageFlags::HOST, vk::DependencyFlags::empty());
        // SAFETY: only `submit` hands out the buffer, which is recording.
        unsafe { self.device.cmd_pipeline_barrier(commands, all, after, none, &memory, &[], images) };
    }
}

type Destroyer = Box<dyn FnOnce(&ash::Device) + Send + Sync>;

/// Objects that are destroyed together, the newest first. While an overdue submission may use them, they are leaked.
pub struct Objects {
    pub context: &'static Context,
    destroyers: Vec<Destroyer>,
}

impl Objects {
    pub fn new(context: &'static Context) -> Self {
        Self { context, destroyers: Vec::new() }
    }

    /// Takes charge of a new object, with the function that destroys its kind.
    pub fn keep<T: Copy + Send + Sync + 'static>(
        &mut self,
        made: ash::prelude::VkResult<T>,
        doing: &'static str,
        destroy: unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks>),
    ) -> Result<T> {
        let object = made.map_err(failed(doing))?;
        // SAFETY: it runs once, when whatever was made from the object is gone.
        self.destroyers.push(Box::new(move |device| unsafe { destroy(device, object, None) }));
        Ok(object)
    }

    /// Memory of the first type that has one of the `wanted` sets of properties.
    pub fn allocate(
        &mut self,
        needs: vk::MemoryRequirements,
        wanted: &[vk::MemoryPropertyFlags],
    ) -> Result<vk::DeviceMemory> {
        let memory = &self.context.memory;
        let fits = |index: usize, flags| {
            let ty = memory.memory_types[index];
            needs.memory_type_bits >> index & 1 == 1
                && ty.property_flags.contains(flags)
                && memory.memory_heaps[ty.heap_index as usize].size >= needs.size
        };
        let index =
            wanted.iter().find_map(|&flags| (0..memory.memory_type_count as usize).find(|&index| fits(index, flags)));
        let made = index.ok_or(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY).and_then(|index| {
            let description =
                vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index as u32);
            // SAFETY: the type exists, and its heap is large enough.
            unsafe { self.context.device.allocate_memory(&description, None) }
        });
        self.keep(made, "allocate memory", ash::Device::free_memory)
    }
}

impl Drop for Objects {
    fn drop(&mut self) {
        if !self.context.is_overdue.load(Ordering::Relaxed) {
            self.destroyers.drain(..).rev().for_each(|destroy| destroy(&self.context.device));
        }
    }
}
