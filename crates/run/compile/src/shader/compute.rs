//! Builds a compute shader as a kernel, and keeps it as a shader too, for Vulkan.

use std::sync::Arc;

use abreast_ir::shader::{BufferKind, Count, Handle, ImageFormat, ResourceAttributes, ResourceId};
use abreast_ir::{LayoutData, Module};
pub use abreast_lower::shader::{Bound, Limits};
use abreast_lower::shader::{align_byte_addresses, define_remainders, private_bytes, referenced_resources, to_kernel};
use abreast_source::{Diagnostics, Includes, Sources};

use super::{Shader, Unit, Version, shader_options};
use crate::{Driver, Error, ErrorKind, Executable, Input, Options, targets};

/// The shader that a kernel was made from.
pub struct ComputeShader {
    /// Unoptimised, since it is yet to be guarded.
    module: Module,
    bound: Vec<Bound>,
}

pub(crate) fn build(input: Input<'_>, options: &Options, includes: &mut dyn Includes) -> Result<Executable, Error> {
    let shader_options = shader_options(input, options)?;
    if shader_options.spirv.denormals == Some(abreast_spirv::Denormals::Flushed) {
        return Err(Error::new(
            ErrorKind::Options,
            "a shader that is run keeps denormals; `-denorm ftz` is for SPIR-V only",
        ));
    }
    Unit::run(input, &shader_options, includes, |unit| {
        let mut module = unit.module(Default::default())?;
        let resources = referenced_resources(&module);
        define_remainders(&mut module);
        // A check reports an address that is not aligned.
        if !options.check {
            align_byte_addresses(&mut module);
        }
        let shader = module.clone();
        if options.check_float {
            abreast_sanitize::Exceptions::mark(&mut module, true);
        }
        // Optimising now would fold away uninitialised variables and constant indices before they are checked.
        let is_deferred = shader_options.unoptimized || options.check;
        let driver = unit.driver();
        if is_deferred {
            targets::spirv::prepare(driver, &mut module, &mut unit.diagnostics)?;
        } else {
            targets::spirv::optimize(driver, &mut module, &mut unit.diagnostics)?;
        }
        let lowered = driver.time("shader-to-kernel", || to_kernel(&module, &resources));
        let lowered = lowered.map_err(|error| unit.diagnostics.error(error.span, error.message)).ok()?;
        let (log, sources) = (unit.diagnostics.render(&unit.sources), Arc::new(std::mem::take(&mut unit.sources)));
        let options = Options { unoptimized: shader_options.unoptimized, flags: String::new(), ..options.clone() };
        Some(Executable::of_shader(
            lowered.module,
            ComputeShader { module: shader, bound: lowered.bound },
            sources,
            options,
            log,
        ))
    })
}

impl ComputeShader {
    /// For each of the kernel's parameters: its resource's type, the binding in set 0 that [`Self::spirv`] gives it, and
    /// what it stands for. An odd binding is a counter. A combined texture's sampler follows it, in the same place.
    pub fn descriptors(&self) -> impl Iterator<Item = (Handle, u32, Bound)> {
        self.bound.iter().map(|bound| {
            let handle = self.module.shaders.resources[bound.resource].handle;
            let counter = bound.part == 1 && !matches!(handle, Handle::Combined(_));
            (handle, 2 * bound.resource.0 + u32::from(counter), *bound)
        })
    }

    /// The `WaveSize` that it asks for.
    pub fn wave_size(&self) -> Option<u32> {
        self.module.shaders.entry_points[0].wave_size
    }

    /// Whether a resource is bound as a uniform buffer. Push constants, and a `cbuffer` that is too large for the
    /// device, are storage buffers.
    pub fn is_uniform(&self, handle: Handle, limits: Limits) -> bool {
        let Handle::Buffer(buffer) = handle else { return false };
        let is_large = matches!(self.module.layouts[buffer.contents], LayoutData::Struct { size, .. } if size > limits.uniform_buffer);
        buffer.kind == BufferKind::Uniform && !is_large
    }

    /// Guarded SPIR-V for Vulkan 1.2, in which the storage images at these bindings have these formats.
    pub fn spirv(&self, formats: &[(u32, ImageFormat)], limits: Limits, sources: &Sources) -> Result<Shader, Error> {
        let mut module = self.module.clone();
        for (resource, index) in module.shaders.resources.items.iter_mut().zip(0..) {
            let (binding, counter_binding, coherent) =
                (Some(2 * index), Some(2 * index + 1), resource.attributes.coherent);
            resource.attributes = ResourceAttributes { binding, counter_binding, coherent, ..Default::default() };
            if resource.count != Count::One {
                let elements = self.bound.iter().filter(|bound| bound.resource == ResourceId(index) && bound.part == 0);
                resource.count = Count::Array(elements.count() as u32);
            }
            let is_uniform = self.is_uniform(resource.handle, limits);
            match &mut resource.handle {
                Handle::Buffer(buffer) if !is_uniform && buffer.kind != BufferKind::ReadWrite => {
                    buffer.kind = BufferKind::ReadOnly
                }
                Handle::Texture(texture) => {
                    texture.format = formats.iter().find(|it| Some(it.0) == binding).map(|it| it.1)
                }
                _ => {}
            }
        }
        let mut diagnostics = Diagnostics::new();
        let driver = Driver::default();
        let guarded = targets::spirv::guard(driver, &mut module, limits, &mut diagnostics);
        guarded.ok_or_else(|| Error::all(ErrorKind::Source, &diagnostics, sources))?;
        let (needed, most) = (private_bytes(&module), limits.private_memory);
        if needed > most.into() {
            let message = format!("the shader has {needed} bytes of private variables, and this device takes {most}");
            return Err(Error::new(ErrorKind::Source, message));
        }
        let options =
            abreast_spirv::Options { version: Some(Version::V1_5), renumbers_quads: true, ..Default::default() };
        let output = targets::spirv::emit(driver, &module, &options, sources, &mut diagnostics);
        let output = output.ok_or_else(|| Error::all(ErrorKind::Source, &diagnostics, sources))?;
        Ok(Shader {
            words: output.words,
            reflection: output.reflection,
            warnings: String::new(),
            included_files: Vec::new(),
        })
    }
}
