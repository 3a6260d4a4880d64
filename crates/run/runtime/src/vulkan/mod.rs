//! Runs HLSL compute shaders on Vulkan 1.2 devices. The loader is opened at run time, and may be missing.

mod context;
mod images;
mod launch;
mod memory;

use std::sync::Arc;
use std::sync::OnceLock;

use abreast_compile::shader::Limits;
use abreast_compile::{CompiledKernel, Flat};
use ash::vk;

use crate::{Backend, DeviceInfo, DeviceKind, DeviceMemory, Error, ErrorKind, Prepared, Result, Settings};
use context::Context;

/// Direct3D's limit on a thread's variables. Vulkan states none, but lavapipe keeps them on its stack, and with a few
/// times as much it does not finish compiling.
const SOFTWARE_PRIVATE_MEMORY: u32 = 64 << 10;

/// A physical device.
struct Vulkan {
    info: DeviceInfo,
    instance: &'static ash::Instance,
    physical: vk::PhysicalDevice,
    limits: vk::PhysicalDeviceLimits,
    /// The family of the queue that is used.
    family: u32,
    /// Whether that queue does graphics too, which Vulkan wants for a copy into a depth image.
    copies_depths: bool,
    /// Whether it runs shaders on this process's own threads.
    is_software: bool,
    /// Made at the first use, since listing devices should cost little.
    context: OnceLock<Result<Context>>,
}

/// Every device that can run compute shaders, real GPUs first.
pub(crate) fn probe() -> Vec<Box<dyn Backend>> {
    let Some(instance) = instance() else { return Vec::new() };
    // SAFETY: the instance lives as long as the process.
    let physicals = unsafe { instance.enumerate_physical_devices() }.unwrap_or_default();
    let mut devices: Vec<_> = physicals.into_iter().filter_map(|physical| Vulkan::new(instance, physical)).collect();
    devices.sort_by_key(|&(rank, _)| rank);
    let number = |(index, (_, mut device)): (usize, (u8, Vulkan))| -> Box<dyn Backend> {
        device.info.id = format!("vulkan:{index}");
        Box::new(device)
    };
    devices.into_iter().enumerate().map(number).collect()
}

fn instance() -> Option<&'static ash::Instance> {
    // SAFETY: this is the system's Vulkan loader. It is leaked, so that it outlives all that is made from it.
    let entry = Box::leak(Box::new(unsafe { ash::Entry::load() }.ok()?));
    let application = vk::ApplicationInfo::default().engine_name(c"abreast").api_version(vk::API_VERSION_1_2);
    // SAFETY: the description points only to `application`.
    let instance =
        unsafe { entry.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None) };
    Some(Box::leak(Box::new(instance.ok()?)))
}

impl Vulkan {
    /// The device, and its rank among kinds of device.
    fn new(instance: &'static ash::Instance, physical: vk::PhysicalDevice) -> Option<(u8, Self)> {
        // SAFETY: `physical` came from this instance.
        let (properties, memory, families) = unsafe {
            let families = instance.get_physical_device_queue_family_properties(physical);
            (
                instance.get_physical_device_properties(physical),
                instance.get_physical_device_memory_properties(physical),
                families,
            )
        };
        let family = families.iter().position(|family| family.queue_flags.contains(vk::QueueFlags::COMPUTE));
        let family = family.filter(|_| properties.api_version >= vk::API_VERSION_1_2)? as u32;
        let copies_depths = families[family as usize].queue_flags.contains(vk::QueueFlags::GRAPHICS);
        let is_software = properties.device_type == vk::PhysicalDeviceType::CPU;
        let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
        // SAFETY: as above, and the device has Vulkan 1.2.
        unsafe {
            instance.get_physical_device_properties2(
                physical,
                &mut vk::PhysicalDeviceProperties2::default().push_next(&mut subgroups),
            )
        };
        let local_heaps =
            memory.memory_heaps_as_slice().iter().filter(|heap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
        let limits = properties.limits;
        let info = DeviceInfo {
            id: String::new(),
            name: properties.device_name_as_c_str().ok()?.to_string_lossy().into_owned(),
            kind: DeviceKind::Vulkan,
            present: true,
            // Vulkan does not say.
            compute_units: 1,
            lanes: subgroups.subgroup_size,
            group_limit: limits.max_compute_work_group_invocations,
            extent_limit: limits.max_compute_work_group_size,
            local_memory: limits.max_compute_shared_memory_size,
            global_memory: local_heaps.map(|heap| heap.size).max().unwrap_or(0),
            uuid: None,
        };
        let kinds = [
            vk::PhysicalDeviceType::DISCRETE_GPU,
            vk::PhysicalDeviceType::INTEGRATED_GPU,
            vk::PhysicalDeviceType::VIRTUAL_GPU,
        ];
        let rank = kinds.iter().position(|&kind| kind == properties.device_type).unwrap_or(kinds.len());
        Some((
            rank as u8,
            Self { info, instance, physical, limits, family, copies_depths, is_software, context: OnceLock::new() },
        ))
    }

    fn context(&self) -> Result<&Context> {
        self.context.get_or_init(|| Context::new(self)).as_ref().map_err(Error::clone)
    }

    fn shader_limits(&self) -> Limits {
        Limits {
            uniform_buffer: self.limits.max_uniform_buffer_range,
            storage_buffer: self.limits.max_storage_buffer_range,
            private_memory: if self.is_software { SOFTWARE_PRIVATE_MEMORY } else { u32::MAX },
            wave_size: self.info.lanes,
        }
    }

    /// Says what this device cannot do.
    fn refuse(&self, what: impl std::fmt::Display) -> Error {
        Error::new(ErrorKind::Resources, format!("`{}` ({}) {what}", self.info.id, self.info.name))
    }
}

impl Backend for Vulkan {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn prepare(&'static self, kernel: &CompiledKernel, _: Arc<Flat>, _: &Settings) -> Result<Box<dyn Prepared>> {
        Ok(Box::new(launch::Shader::new(self, kernel)?))
    }

    fn allocate(&'static self, size: usize) -> Result<Option<Box<dyn DeviceMemory>>> {
        Ok(Some(Box::new(memory::Memory::zeroed(self, size)?)))
    }
}

/// Turns a failed call into an error that says what was being done.
fn failed(doing: &'static str) -> impl Fn(vk::Result) -> Error {
    move |result| {
        let exhausted = matches!(result, vk::Result::ERROR_OUT_OF_DEVICE_MEMORY | vk::Result::ERROR_OUT_OF_HOST_MEMORY);
        let kind = if exhausted { ErrorKind::OutOfMemory } else { ErrorKind::Device };
        Error::new(kind, format!("Vulkan could not {doing}: {result:?}"))
    }
}
