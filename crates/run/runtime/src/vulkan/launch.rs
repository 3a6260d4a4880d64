//! Makes a compute shader's pipelines, binds its arguments, and dispatches it.

use std::any::Any;
use std::ffi::CString;
use std::sync::Arc;

use abreast_compile::CompiledKernel;
use abreast_compile::shader::{Bound, ComputeShader};
use abreast_ir::shader::{Dimension, Handle, ImageFormat, Texture, sampler};
use abreast_ir::{Binding, Origin};
use ash::vk::{self, DescriptorType as Kind};

use super::context::Objects;
use super::images::{self, Format, Image};
use super::memory::Memory;
use super::{Vulkan, failed};
use crate::{Error, ErrorKind, Fault, Launch, Prepared, Result, Variants};

/// A compute shader on one device.
pub struct Shader {
    vulkan: &'static Vulkan,
    kernel: CompiledKernel,
    compute: Arc<ComputeShader>,
    descriptors: Vec<Descriptor>,
    /// By the formats of its storage images, which SPIR-V states.
    pipelines: Variants<Vec<(u32, ImageFormat)>, (vk::Pipeline, Objects)>,
    set_layout: vk::DescriptorSetLayout,
    layout: vk::PipelineLayout,
    /// What a null buffer is bound to.
    nothing: Memory,
    objects: Objects,
}

/// One descriptor, and how the argument for it arrives.
struct Descriptor {
    name: String,
    kind: Kind,
    binding: u32,
    bound: Bound,
    texture: Option<Texture>,
    origin: Option<usize>,
    /// Where a sampler's bits are in the argument block.
    sampler: Option<usize>,
    /// Whether it is a comparison sampler, or a texture that one is used on.
    compares: bool,
}

impl Descriptor {
    fn sampler_bits(&self, launch: &Launch<'_>) -> Option<u32> {
        Some(u32::from_ne_bytes(*launch.arguments[self.sampler?..].first_chunk()?))
    }
}

fn kind_of(handle: Handle, is_uniform: bool) -> Kind {
    match handle {
        _ if is_uniform => Kind::UNIFORM_BUFFER,
        Handle::Sampler { .. } => Kind::SAMPLER,
        Handle::Combined(_) => Kind::COMBINED_IMAGE_SAMPLER,
        Handle::Texture(texture) => match (texture.dimension == Dimension::Buffer, texture.writable) {
            (true, true) => Kind::STORAGE_TEXEL_BUFFER,
            (true, false) => Kind::UNIFORM_TEXEL_BUFFER,
            (false, true) => Kind::STORAGE_IMAGE,
            (false, false) => Kind::SAMPLED_IMAGE,
        },
        _ => Kind::STORAGE_BUFFER,
    }
}

impl Shader {
    pub fn new(vulkan: &'static Vulkan, kernel: &CompiledKernel) -> Result<Self> {
        let Some(compute) = kernel.executable().shader().cloned() else {
            return Err(Error::new(
                ErrorKind::Build,
                "error: Vulkan runs only HLSL so far; run OpenCL C on `cpu` or `cuda`",
            ));
        };
        if let Some(size) = compute.wave_size().filter(|&size| size != vulkan.info.lanes) {
            return Err(vulkan.refuse(format!("has waves of {} lanes, not {size}", vulkan.info.lanes)));
        }
        let mut descriptors: Vec<Descriptor> = Vec::new();
        let parameters = kernel.signature().parameters.iter().zip(&kernel.flat()?.program.bindings);
        for ((handle, binding, bound), (parameter, &arrival)) in compute.descriptors().zip(parameters) {
            let origin = if let Binding::Origin(origin) = arrival { Some(origin as usize) } else { None };
            let sampler = if let Binding::Value(offset) = arrival { Some(offset as usize) } else { None };
            match (handle, descriptors.last_mut()) {
                (Handle::Combined(_), Some(texture)) if sampler.is_some() => texture.sampler = sampler,
                _ => {
                    let texture = if let Handle::Texture(texture) | Handle::Combined(texture) = handle {
                        Some(texture)
                    } else {
                        None
                    };
                    let (name, kind) =
                        (parameter.name.clone(), kind_of(handle, compute.is_uniform(handle, vulkan.shader_limits())));
                    let compares = handle == Handle::Sampler { comparison: true } || bound.is_compared;
                    descriptors.push(Descriptor { name, kind, binding, bound, texture, origin, sampler, compares });
                }
            }
        }
        check_counts(vulkan, &descriptors)?;

        let bindings = descriptors.iter().filter(|it| it.bound.element == 0).map(|first| {
            let count = descriptors.iter().filter(|it| it.binding == first.binding).count() as u32;
            let binding = vk::DescriptorSetLayoutBinding::default().binding(first.binding).descriptor_type(first.kind);
            binding.descriptor_count(count).stage_flags(vk::ShaderStageFlags::COMPUTE)
        });
        let (bindings, mut objects) = (bindings.collect::<Vec<_>>(), Objects::new(vulkan.context()?));
        let device = &objects.context.device;
        // SAFETY: the bindings are distinct, and within the device's limits.
        let (set_layout, layout) = unsafe {
            let made = device
                .create_descriptor_set_layout(&vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings), None);
            let set = objects.keep(made, "lay out descriptors", ash::Device::destroy_descriptor_set_layout)?;
            let made =
                device.create_pipeline_layout(&vk::PipelineLayoutCreateInfo::default().set_layouts(&[set]), None);
            (set, objects.keep(made, "lay out a pipeline", ash::Device::destroy_pipeline_layout)?)
        };
        let (kernel, pipelines, nothing) = (kernel.clone(), Variants::default(), Memory::zeroed(vulkan, 0)?);
        Ok(Self { vulkan, kernel, compute, descriptors, pipelines, set_layout, layout, nothing, objects })
    }

    /// The format of a texture's argument, and the bytes in a texel.
    fn format(&self, descriptor: &Descriptor, texture: Texture, origin: &Origin) -> Result<(Format, u32)> {
        let refuse =
            || self.vulkan.refuse(format!("has no format that suits both `{}` and its argument", descriptor.name));
        images::format_of(texture, origin).ok_or_else(refuse)
    }

    fn pipeline(&self, launch: &Launch<'_>) -> Result<Arc<(vk::Pipeline, Objects)>> {
        let mut formats = Vec::new();
        for descriptor in self.descriptors.iter().filter(|it| it.kind == Kind::STORAGE_IMAGE) {
            let Some((texture, origin)) = descriptor.texture.zip(descriptor.origin) else { continue };
            let ((_, format), _) = self.format(descriptor, texture, &launch.origins[origin])?;
            if formats.last().is_some_and(|&(binding, other)| binding == descriptor.binding && other != format) {
                return Err(self
                    .vulkan
                    .refuse(format!("needs `{}` in the format of the array's other textures", descriptor.name)));
            }
            formats.push((descriptor.binding, format));
        }
        self.pipelines.get(&formats, || Ok(launch.account.compile(|| self.compile(&formats))?.0))
    }

    fn compile(&self, formats: &[(u32, ImageFormat)]) -> Result<(vk::Pipeline, Objects)> {
        let shader = self.compute.spirv(formats, self.vulkan.shader_limits(), self.kernel.executable().sources())?;
        let (mut objects, reflection) = (Objects::new(self.objects.context), &shader.reflection);
        let lacking = reflection.capabilities.iter().filter(|name| objects.context.missing.contains(&name.as_str()));
        if let Some(name) = lacking.chain(&reflection.extensions).next() {
            return Err(self.vulkan.refuse(format!("cannot run a shader that needs {name}")));
        }
        let (device, name) =
            (&objects.context.device, CString::new(reflection.entry_points[0].name.as_str()).unwrap_or_default());
        // SAFETY: the module is valid, uses only features that are on, and has the descriptors of the layout.
        let pipeline = unsafe {
            let made = device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&shader.words), None);
            let module = objects.keep(made, "load a shader", ash::Device::destroy_shader_module)?;
            let stage = vk::PipelineShaderStageCreateInfo::default()
                .stage(vk::ShaderStageFlags::COMPUTE)
                .module(module)
                .name(&name);
            let description = vk::ComputePipelineCreateInfo::default().stage(stage).layout(self.layout);
            let made = device.create_compute_pipelines(vk::PipelineCache::null(), &[description], None);
            objects.keep(
                made.map(|made| made[0]).map_err(|(_, error)| error),
                "compile a shader",
                ash::Device::destroy_pipeline,
            )?
        };
        Ok((pipeline, objects))
    }

    /// The part of a Vulkan buffer that is behind an origin.
    fn place(&self, launch: &Launch<'_>, origin: usize) -> vk::DescriptorBufferInfo {
        let own =
            launch.buffers[origin].and_then(|buffer| buffer.memory_on(self.vulkan)).and_then(|(memory, offset)| {
                Some(((&*memory as &dyn Any).downcast_ref::<Memory>()?.buffer, offset as u64))
            });
        let (buffer, offset) = own.unwrap_or((self.nothing.buffer, 0));
        vk::DescriptorBufferInfo { buffer, offset, range: launch.origins[origin].size.max(1) }
    }

    /// Writes one descriptor, and returns the image that it needed.
    fn bind(
        &self,
        launch: &Launch<'_>,
        descriptor: &Descriptor,
        set: vk::DescriptorSet,
        objects: &mut Objects,
    ) -> Result<Option<Image>> {
        let (limits, device, name) = (&self.vulkan.limits, &self.objects.context.device, &descriptor.name);
        let mut buffers = [descriptor.origin.map(|origin| self.place(launch, origin)).unwrap_or_default()];
        let (mut images, mut views, mut image) = ([vk::DescriptorImageInfo::default()], [vk::BufferView::null()], None);
        if let Some(bits) = descriptor.sampler_bits(launch) {
            images[0].sampler = images::sampler(objects, bits, descriptor.compares)?;
        }
        let vk::DescriptorBufferInfo { buffer, offset, range } = buffers[0];
        let check = |alignment: u64, most: u64| match offset % alignment {
            0 if range <= most => Ok(()),
            0 => Err(self.vulkan.refuse(format!("binds at most {most} bytes to `{name}`, not {range}"))),
            _ => Err(self.vulkan.refuse(format!("needs `{name}` to start at a multiple of {alignment} bytes"))),
        };
        let write = vk::WriteDescriptorSet::default().dst_set(set).dst_binding(descriptor.binding);
        let write = write.dst_array_element(descriptor.bound.element).descriptor_type(descriptor.kind);
        let write =
            match (descriptor.kind, descriptor.texture.zip(descriptor.origin.map(|origin| &launch.origins[origin]))) {
                (Kind::UNIFORM_TEXEL_BUFFER | Kind::STORAGE_TEXEL_BUFFER, Some((texture, origin))) => {
                    let ((format, _), size) = self.format(descriptor, texture, origin)?;
                    check(
                        limits.min_texel_buffer_offset_alignment,
                        u64::from(limits.max_texel_buffer_elements) * u64::from(size),
                    )?;
                    let range = (range / u64::from(size)).max(1) * u64::from(size);
                    let description =
                        vk::BufferViewCreateInfo::default().buffer(buffer).format(format).offset(offset).range(range);
                    // SAFETY: the range is aligned, within the buffer and its padding, and of whole texels.
                    let made = unsafe { device.create_buffer_view(&description, None) };
                    views[0] = objects.keep(made, "make a buffer's view", ash::Device::destroy_buffer_view)?;
                    write.texel_buffer_view(&views)
                }
                (_, Some((texture, origin))) => {
                    let ((mut format, _), size) = self.format(descriptor, texture, origin)?;
                    if descriptor.compares {
                        let texels = descriptor.origin.and_then(|origin| launch.buffers[origin]);
                        let mut plain_samplers =
                            self.descriptors.iter().filter(|it| !it.compares).filter_map(|it| it.sampler_bits(launch));
                        let is_blended =
                            descriptor.bound.is_sampled && plain_samplers.any(|bits| bits & sampler::LINEAR != 0);
                        format = images::depth_format(self.vulkan, name, format, texels, is_blended)?;
                    }
                    check(size.max(4).into(), u64::MAX)?;
                    let made =
                        image.insert(Image::new(self.vulkan, objects, texture, origin, format, (buffer, offset))?);
                    (images[0].image_view, images[0].image_layout) = (made.view, vk::ImageLayout::GENERAL);
                    write.image_info(&images)
                }
                (Kind::SAMPLER, _) => write.image_info(&images),
                (Kind::UNIFORM_BUFFER, _) => {
                    check(limits.min_uniform_buffer_offset_alignment, u64::MAX)?;
                    // What is cut off here lies beyond all that the shader declares.
                    buffers[0].range = range.min(limits.max_uniform_buffer_range.into());
                    write.buffer_info(&buffers)
                }
                _ => {
                    check(limits.min_storage_buffer_offset_alignment, limits.max_storage_buffer_range.into())?;
                    write.buffer_info(&buffers)
                }
            };
        // SAFETY: the write has the type of its binding, and no submission uses the set yet.
        unsafe { device.update_descriptor_sets(&[write], &[]) };
        Ok(image)
    }

    fn new_set(&self, objects: &mut Objects) -> Result<vk::DescriptorSet> {
        let kinds = self.descriptors.iter().map(|descriptor| descriptor.kind).chain([Kind::SAMPLER]);
        let sizes: Vec<_> = kinds.map(|ty| vk::DescriptorPoolSize { ty, descriptor_count: 1 }).collect();
        let device = &self.objects.context.device;
        // SAFETY: the pool is this launch's own, and has room for the set.
        unsafe {
            let made = device
                .create_descriptor_pool(&vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes), None);
            let pool = objects.keep(made, "make a pool of descriptors", ash::Device::destroy_descriptor_pool)?;
            let sets = device.allocate_descriptor_sets(
                &vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&[self.set_layout]),
            );
            Ok(sets.map_err(failed("make a set of descriptors"))?[0])
        }
    }
}

fn check_counts(vulkan: &Vulkan, descriptors: &[Descriptor]) -> Result<()> {
    let limits = &vulkan.limits;
    let classes: [(&[Kind], u32, &str); 5] = [
        (&[Kind::SAMPLER, Kind::COMBINED_IMAGE_SAMPLER], limits.max_per_stage_descriptor_samplers, "samplers"),
        (&[Kind::UNIFORM_BUFFER], limits.max_per_stage_descriptor_uniform_buffers, "constant buffers"),
        (&[Kind::STORAGE_BUFFER], limits.max_per_stage_descriptor_storage_buffers, "storage buffers"),
        (
            &[Kind::SAMPLED_IMAGE, Kind::COMBINED_IMAGE_SAMPLER, Kind::UNIFORM_TEXEL_BUFFER],
            limits.max_per_stage_descriptor_sampled_images,
            "textures",
        ),
        (
            &[Kind::STORAGE_IMAGE, Kind::STORAGE_TEXEL_BUFFER],
            limits.max_per_stage_descriptor_storage_images,
            "writable textures",
        ),
    ];
    classes.into_iter().try_for_each(|(kinds, most, what)| {
        match descriptors.iter().filter(|it| kinds.contains(&it.kind)).count() {
            count if count > most as usize => Err(vulkan.refuse(format!("binds at most {most} {what}, not {count}"))),
            _ => Ok(()),
        }
    })
}

impl Prepared for Shader {
    fn generate(&self, launch: &Launch<'_>) -> Result<()> {
        self.pipeline(launch).map(drop)
    }

    fn launch(&self, launch: &Launch<'_>) -> Result<Option<Fault>> {
        let ([x, y, z], [most_x, most_y, most_z]) =
            (launch.grid.group_count, self.vulkan.limits.max_compute_work_group_count);
        if x > most_x || y > most_y || z > most_z {
            return Err(self.vulkan.refuse(format!("runs at most {most_x},{most_y},{most_z} groups, not {x},{y},{z}")));
        }
        if launch.grid.offset != [0; 3] || self.kernel.flat()?.check || self.kernel.flat()?.exceptions.is_some() {
            return Err(self.vulkan.refuse("has no global offset, and cannot check a kernel"));
        }
        let (pipeline, context) = (self.pipeline(launch)?, self.objects.context);
        let (mut objects, mut images) = (Objects::new(context), Vec::new());
        let set = self.new_set(&mut objects)?;
        for descriptor in &self.descriptors {
            images.extend(self.bind(launch, descriptor, set, &mut objects)?);
        }
        let (device, general, compute) = (&context.device, vk::ImageLayout::GENERAL, vk::PipelineBindPoint::COMPUTE);
        // SAFETY: every descriptor is written, each image's buffer holds its texels, and all outlive the submission.
        let record = |commands| unsafe {
            context.barrier(commands, &images.iter().map(Image::first_barrier).collect::<Vec<_>>());
            for image in &images {
                device.cmd_copy_buffer_to_image(commands, image.buffer, image.image, general, &[image.region]);
            }
            context.barrier(commands, &[]);
            device.cmd_bind_pipeline(commands, compute, pipeline.0);
            device.cmd_bind_descriptor_sets(commands, compute, self.layout, 0, &[set], &[]);
            device.cmd_dispatch(commands, x, y, z);
            context.barrier(commands, &[]);
            for image in images.iter().filter(|image| image.writable) {
                device.cmd_copy_image_to_buffer(commands, image.image, general, image.buffer, &[image.region]);
            }
        };
        launch.account.run(launch.grid.items(), || context.submit_within(launch.time_limit, record))?;
        Ok(None)
    }

    fn listing(&self, _: &Launch<'_>) -> Result<String> {
        Err(self.vulkan.refuse("does not show its machine code; emit SPIR-V instead"))
    }
}
