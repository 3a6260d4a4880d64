//! Declares resources as they are first used, and decorates them once all bindings are known.

use abreast_ir::shader::{BufferKind, Count, Dimension, Handle, ResourceId};
use abreast_ir::{Scalar, Type};
use rustc_hash::FxHashSet;
use spirv::{Capability, Decoration, Op, StorageClass};

use super::Emitter;
use super::types::Node;
use crate::bindings::{self, Descriptor};
use crate::writer::{Id, literal};
use crate::{Convention, Version, reflect};

/// A descriptor, and which of its elements if its array is flattened.
pub type Key = (Descriptor, Option<u32>);

impl Emitter<'_> {
    /// What a counter's block holds.
    pub fn counter(&self) -> Node {
        Node::Value(Type::I32, self.options.convention == Convention::Dxc)
    }

    /// Whether other groups see its writes while they run.
    pub fn is_coherent(&self, resource: ResourceId) -> bool {
        let attributes = &self.module.shaders.resources[resource].attributes;
        attributes.coherent || attributes.ordered
    }

    /// The type that a resource is declared with.
    pub fn declared_handle(&self, resource: ResourceId) -> Handle {
        let resource = &self.module.shaders.resources[resource];
        match resource.handle {
            Handle::Texture(texture)
                if (resource.attributes.combined || self.options.combine_samplers)
                    && !texture.writable
                    && !matches!(texture.dimension, Dimension::Buffer | Dimension::Subpass) =>
            {
                Handle::Combined(texture)
            }
            handle => handle,
        }
    }

    /// The storage class of a descriptor, and the type of one element of it.
    pub fn descriptor_type(&mut self, descriptor: Descriptor) -> (StorageClass, Id) {
        let resource = &self.module.shaders.resources[descriptor.resource];
        let (storage, storage_block) = self.storage_buffers();
        let dxc = self.options.convention == Convention::Dxc;
        if descriptor.counter {
            return (
                storage,
                self.block_type(
                    self.counter(),
                    if dxc { "type.ACSBuffer.counter" } else { "@count" },
                    storage_block,
                    false,
                ),
            );
        }
        let Handle::Buffer(buffer) = resource.handle else {
            return (StorageClass::UniformConstant, self.handle_type(self.declared_handle(descriptor.resource)));
        };
        let (class, decoration, narrow) = match buffer.kind {
            BufferKind::Uniform => {
                (StorageClass::Uniform, Decoration::Block, Capability::UniformAndStorageBuffer16BitAccess)
            }
            BufferKind::ReadOnly | BufferKind::ReadWrite => {
                (storage, storage_block, Capability::StorageBuffer16BitAccess)
            }
            BufferKind::PushConstant => {
                (StorageClass::PushConstant, Decoration::Block, Capability::StoragePushConstant16)
            }
            BufferKind::ShaderRecord => {
                (StorageClass::ShaderRecordBufferKHR, Decoration::Block, Capability::StorageBuffer16BitAccess)
            }
        };
        if class == StorageClass::ShaderRecordBufferKHR {
            self.require(Capability::RayTracingKHR);
        }
        self.require_for_16_bits(buffer.contents, narrow);
        let name = match resource.name.as_str() {
            name if dxc => format!("type.{name}"),
            "$Globals" => "$Global".to_owned(),
            name => name.to_owned(),
        };
        let contents = self.node(buffer.contents, true);
        (class, self.block_type(contents, &name, decoration, buffer.kind == BufferKind::ReadOnly))
    }

    /// The variable of a descriptor.
    pub fn descriptor_variable(&mut self, key: Key) -> Id {
        if let Some(&id) = self.descriptor_ids.get(&key) {
            return id;
        }
        let (descriptor, element) = key;
        let resource = &self.module.shaders.resources[descriptor.resource];
        let (class, mut ty) = self.descriptor_type(descriptor);
        match resource.count {
            Count::Array(length) if element.is_none() => {
                let length = self.writer.number(length.max(1));
                ty = self.writer.declare(Op::TypeArray, None, &[ty, length]);
            }
            Count::Unbounded | Count::Heap => {
                self.require(Capability::RuntimeDescriptorArray);
                ty = self.writer.declare(Op::TypeRuntimeArray, None, &[ty]);
            }
            Count::One | Count::Array(_) => {}
        }
        let id = if descriptor.counter {
            // Its buffer's decoration may name it.
            let pointer = self.writer.pointer_type(class, ty);
            self.writer.distinct(Op::Variable, Some(pointer), &[class as u32])
        } else {
            self.writer.last_variable(class, ty)
        };
        let (attributes, dxc) = (&resource.attributes, self.options.convention == Convention::Dxc);
        let name = match resource.name.as_str() {
            name if descriptor.counter && dxc => format!("counter.var.{name}"),
            name if descriptor.counter => format!("{name}@count"),
            name if !dxc && (attributes.anonymous || name == "$Globals") => String::new(),
            name => name.to_owned(),
        };
        self.name(id, &element.map_or(name.clone(), |element| format!("{name}[{element}]")));
        if !descriptor.counter {
            if self.is_coherent(descriptor.resource) && !self.vulkan_memory_model {
                self.writer.decorate(id, Decoration::Coherent, &[]);
            }
            if matches!(resource.handle, Handle::Texture(texture) if texture.dimension == Dimension::Subpass) {
                self.writer.decorate(id, Decoration::InputAttachmentIndex, &[attributes.input_attachment.unwrap_or(0)]);
            }
            self.decorate_as_stated(id, None, &attributes.decorations);
        }
        self.descriptors.push((key, id));
        self.descriptor_ids.insert(key, id);
        id
    }

    /// Decorates every descriptor with its slot, and describes the resources.
    pub fn bind_resources(&mut self) -> Vec<reflect::Resource> {
        let shaders = &self.module.shaders;
        let used: Vec<Descriptor> = self.descriptors.iter().map(|&((descriptor, _), _)| descriptor).collect();
        let slots = bindings::assign(shaders, &used, self.options, &mut self.errors);
        self.writer.close_variables();
        for ((descriptor, element), id) in self.descriptors.clone() {
            if !descriptor.counter {
                self.describe_resource(id, &shaders.resources[descriptor.resource], element);
            }
            let Some(slot) = slots.get(&descriptor) else { continue };
            self.writer.decorate(id, Decoration::DescriptorSet, &[slot.set]);
            self.writer.decorate(id, Decoration::Binding, &[slot.binding.saturating_add(element.unwrap_or(0))]);
            let counter = self.descriptor_ids.get(&(Descriptor { counter: true, ..descriptor }, element));
            if let Some(&counter) = counter.filter(|_| self.options.semantics && !descriptor.counter) {
                self.require_semantics();
                self.writer.decorations.put(Op::DecorateId, &[id, Decoration::CounterBuffer as u32, counter]);
            }
        }
        let structures = used.iter().any(|it| shaders.resources[it.resource].handle == Handle::AccelerationStructure);
        if structures && !self.writer.has(Capability::RayTracingKHR) {
            self.require(Capability::RayQueryKHR);
        }
        let used: FxHashSet<Descriptor> = used.into_iter().collect();
        let describe = |(resource, data)| {
            let [own, counter] = [false, true].map(|counter| Descriptor { resource, counter });
            let counter_slot = slots.get(&counter).copied().filter(|_| used.contains(&counter));
            (used.contains(&own) || used.contains(&counter)).then(|| {
                reflect::Resource::new(
                    self.module,
                    data,
                    self.declared_handle(resource),
                    slots.get(&own).copied(),
                    counter_slot,
                )
            })
        };
        shaders.resources.iter().filter_map(describe).collect()
    }

    pub fn require_semantics(&mut self) {
        if self.version < Version::V1_4 {
            self.writer.extension("SPV_GOOGLE_hlsl_functionality1");
        }
    }

    /// A specialisation constant, by its index.
    pub fn specialization_constant(&mut self, index: u32) -> Id {
        if let Some(&id) = self.constants.get(&index) {
            return id;
        }
        let constant = &self.module.shaders.constants[index as usize];
        let ty = Some(self.writer.value_type(constant.scalar.into(), constant.signed));
        let id = match constant.scalar {
            Scalar::Bool if constant.default == 0 => self.writer.distinct(Op::SpecConstantFalse, ty, &[]),
            Scalar::Bool => self.writer.distinct(Op::SpecConstantTrue, ty, &[]),
            scalar => self.writer.distinct(Op::SpecConstant, ty, &literal(scalar, constant.signed, constant.default)),
        };
        self.writer.decorate(id, Decoration::SpecId, &[constant.id]);
        self.name(id, &constant.name);
        self.constants.insert(index, id);
        id
    }
}
