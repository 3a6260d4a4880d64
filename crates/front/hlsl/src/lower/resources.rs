//! The resources of a module, and buffers' contents.

use abreast_ir::shader::{
    BufferKind, Count, Decoration, DecorationOperands, Handle, ImageFormat, Resource, ResourceAttributes, ResourceId,
    ShaderOp, SpecializationConstant,
};
use abreast_ir::{self as ir, Atomic, Binary, Op, Space, Value};

use super::layouts::value_scalar;
use super::memory::Format;
use super::places::{Location, Node, NodeId, Place};
use super::variables::Global;
use super::{Lowering, Unit};
use crate::ast::{Attribute, Declaration, Modifiers, Storage, VariableId};
use crate::layout::Rule;
use crate::objects::{self, Dimension, Object, ObjectKind};
use crate::types::{Numeric, Shape, Type};

/// The most resources that one module may declare, counting each within a struct.
const RESOURCE_LIMIT: usize = 1 << 16;

/// The names of `vk::image_format`, in the order of SPIR-V's numbers, with other spellings after a slash.
const IMAGE_FORMATS: &str = "unknown rgba32f rgba16f r32f rgba8 rgba8snorm rg32f rg16f r11g11b10f/r11fg11fb10f r16f \
    rgba16 rgb10a2 rg16 rg8 r16 r8 rgba16snorm rg16snorm rg8snorm r16snorm r8snorm rgba32i rgba16i rgba8i r32i rg32i \
    rg16i rg8i r16i r8i rgba32ui rgba16ui rgba8ui r32ui rgb10a2ui rg32ui rg16ui rg8ui r16ui r8ui r64ui r64i";

/// A global that is being split into its resources.
struct Splitting<'a> {
    declaration: &'a Declaration,
    attributes: ResourceAttributes,
    format: Option<ImageFormat>,
    /// The block that holds its numbers, and the steps to the current part.
    uniform: Option<VariableId>,
    path: Vec<u32>,
    /// Whether it is a `cbuffer` or a `tbuffer`.
    is_block: bool,
}

/// Whether a format's components are the kind of number that a texture is declared with.
fn holds(format: ImageFormat, texture: &ir::shader::Texture) -> bool {
    let name = format!("{format:?}");
    let is_alike = name.ends_with('i') == texture.scalar.is_integer();
    format == ImageFormat::Unknown || is_alike && name.contains("64") == (texture.scalar == ir::Scalar::I64)
}

/// The attributes, with those that follow from the kind of resource.
fn with_access(kind: ObjectKind, attributes: ResourceAttributes) -> ResourceAttributes {
    let access = match kind {
        ObjectKind::Texture(texture) => texture.access,
        ObjectKind::Structured(access) | ObjectKind::Bytes(access) => access,
        _ => objects::Access::Read,
    };
    let counter = matches!(access, objects::Access::Append | objects::Access::Consume);
    ResourceAttributes { counter, ordered: access == objects::Access::Ordered, ..attributes }
}

impl Unit<'_> {
    /// An attribute's argument, which must be a constant that is not negative.
    pub(super) fn argument(&mut self, attribute: &Attribute, index: usize) -> Option<u32> {
        let &argument = attribute.arguments.get(index)?;
        let value = self.program.integer(argument).and_then(|value| u32::try_from(value).ok());
        if value.is_none() {
            self.report.error(attribute.span, format!("`{}` needs a constant that is not negative", attribute.name));
        }
        value
    }

    pub(super) fn attribute_number(&mut self, declaration: &Declaration, name: &str) -> Option<u32> {
        self.argument(declaration.attribute(name)?, 0)
    }

    /// What the string in an attribute stands for, ignoring case.
    pub(super) fn attribute_choice<T: Copy>(
        &mut self,
        declaration: &Declaration,
        name: &str,
        choices: &[(&str, T)],
    ) -> Option<T> {
        let attribute = declaration.attribute(name)?;
        let text = self.program.string(attribute.arguments[0]).unwrap_or_default();
        let found = choices.iter().find(|choice| choice.0.eq_ignore_ascii_case(text));
        if found.is_none() {
            let names: Vec<&str> = choices.iter().map(|choice| choice.0).collect();
            self.report.error(attribute.span, format!("`{name}` takes one of: {}", names.join(", ")));
        }
        found.map(|choice| choice.1)
    }

    /// Declares every resource and specialisation constant, used or not, as each takes up a number.
    pub(super) fn declare_resources(&mut self) {
        let program = self.program;
        for &id in &program.globals {
            let declaration = &program[id].declaration;
            let global = match program[id].storage {
                // A `cbuffer` with nothing of its own in it takes no number.
                Storage::Block
                    if program
                        .types
                        .object(declaration.ty)
                        .is_some_and(|it| program.types.fields(it.element).is_empty()) =>
                {
                    continue;
                }
                Storage::Resource | Storage::Block => {
                    let uniform = program.uniform_parts.iter().find(|part| part.0 == id);
                    let mut splitting = Splitting {
                        declaration,
                        attributes: self.resource_attributes(id),
                        format: self.image_format(declaration),
                        uniform: uniform.map(|part| part.1),
                        path: Vec::from_iter(uniform.map(|part| part.2)),
                        is_block: program[id].storage == Storage::Block,
                    };
                    Global::Resources(self.split_resources(&mut splitting, declaration.name.clone(), declaration.ty))
                }
                Storage::PushConstant => self.unbound_block(id, BufferKind::PushConstant),
                Storage::ShaderRecord => self.unbound_block(id, BufferKind::ShaderRecord),
                Storage::Specialization => self.specialization_constant(id),
                _ => continue,
            };
            self.globals.insert(id, global);
        }
    }

    fn resource_attributes(&mut self, id: VariableId) -> ResourceAttributes {
        let program = self.program;
        let declaration = &program[id].declaration;
        let mut binding = declaration.attribute("vk::binding");
        if declaration.name.starts_with('$') {
            let members =
                program.types.object(declaration.ty).map_or(&[][..], |block| program.types.fields(block.element));
            binding =
                members.iter().rev().find_map(|member| member.declaration.attribute("vk::global_cbuffer_binding"));
        }
        ResourceAttributes {
            register: declaration
                .register
                .and_then(|register| register.slot)
                .map(|(letter, slot)| (letter.into(), slot)),
            space: declaration.register.and_then(|register| register.space),
            binding: binding.and_then(|binding| self.argument(binding, 0)),
            set: binding.and_then(|binding| self.argument(binding, 1)),
            counter_binding: self.attribute_number(declaration, "vk::counter_binding"),
            input_attachment: self.attribute_number(declaration, "vk::input_attachment_index"),
            combined: declaration.attribute("vk::combinedimagesampler").is_some(),
            coherent: declaration.is(Modifiers::GLOBALLYCOHERENT),
            anonymous: program[id].storage == Storage::Block || declaration.name == self.block_name(declaration.ty),
            decorations: self.decorations(declaration),
            ..ResourceAttributes::default()
        }
    }

    /// The name of what a buffer holds, which for a `cbuffer` is the buffer's own.
    fn block_name(&self, ty: Type) -> String {
        self.program.types.object(ty).map(|object| self.program.types.name(object.element)).unwrap_or_default()
    }

    fn image_format(&mut self, declaration: &Declaration) -> Option<ImageFormat> {
        declaration.attribute("vk::image_format")?;
        let formats = IMAGE_FORMATS.split_whitespace().zip(0..);
        let choices: Vec<(&str, u32)> =
            formats.flat_map(|(names, number)| names.split('/').map(move |name| (name, number))).collect();
        ImageFormat::from_u32(self.attribute_choice(declaration, "vk::image_format", &choices)?)
    }

    fn split_resources(&mut self, splitting: &mut Splitting<'_>, name: String, ty: Type) -> NodeId {
        let types = &self.program.types;
        let span = splitting.declaration.span;
        let node = if let Some(object) = types.object(types.innermost(ty)).filter(|object| object.kind.is_resource()) {
            self.resource(splitting, name, ty, object).map_or(Node::Nothing, Node::Resource)
        } else if !types.contents(types.innermost(ty)).resources {
            splitting.uniform.map_or(Node::Nothing, |block| Node::Uniform(block, splitting.path[..].into()))
        } else if types.components(ty) == 0 || self.module.shaders.resources.len() > RESOURCE_LIMIT {
            self.report.fatal(span, format!("this needs more than {RESOURCE_LIMIT} bindings"));
            Node::Nothing
        } else {
            splitting.attributes.part_of.get_or_insert(self.module.shaders.resources.next_id());
            let parts: Vec<(String, Type)> = match types.array(ty) {
                Some(array) => (0..array.length.min(RESOURCE_LIMIT as u32 * 2))
                    .map(|at| (format!("{name}[{at}]"), array.element))
                    .collect(),
                None => types
                    .fields(ty)
                    .iter()
                    .map(|f| (format!("{name}.{}", f.declaration.name), f.declaration.ty))
                    .collect(),
            };
            let is_coherent = splitting.attributes.coherent;
            let fields = types.fields(ty);
            let split = |((name, ty), index): (_, u32)| {
                let field = fields.get(index as usize).map(|field| &field.declaration);
                splitting.attributes.coherent =
                    is_coherent || field.is_some_and(|it| it.is(Modifiers::GLOBALLYCOHERENT));
                splitting.path.push(index);
                let node = self.split_resources(splitting, name, ty);
                splitting.path.pop();
                node
            };
            Node::Parts(parts.into_iter().zip(0..).map(split).collect())
        };
        self.nodes.push(node)
    }

    fn resource(
        &mut self,
        splitting: &mut Splitting<'_>,
        name: String,
        ty: Type,
        object: Object,
    ) -> Option<ResourceId> {
        let (types, span) = (&self.program.types, splitting.declaration.span);
        let count = match types.array(ty) {
            None => Count::One,
            Some(array) if array.length == 0 => Count::Unbounded,
            Some(_) => Count::Array(types.components(ty) as u32),
        };
        let mut handle = self.handle(object)?;
        if let Handle::Texture(texture) = &mut handle {
            texture.format = splitting.format;
            if splitting.format.is_some_and(|format| !holds(format, texture)) {
                self.report.error(span, format!("this format cannot hold `{}`", types.name(object.element)));
            }
        }
        let mut attributes = with_access(object.kind, splitting.attributes.clone());
        attributes.decorations.extend(self.relaxed_precision(ty));
        if self.detail.resource_types && !name.starts_with('$') {
            attributes.decorations.extend(self.user_type(object, splitting.is_block));
        }
        if matches!(object.kind, ObjectKind::Texture(texture) if texture.dimension == Dimension::Subpass) {
            attributes.input_attachment.get_or_insert(0);
        }
        if matches!(object.kind, ObjectKind::Structured(_))
            && !types.is_plain_data(object.element)
            && types.components(object.element) > 0
        {
            self.report.error(span, "a structured buffer cannot hold resources");
        }
        // The resources in a struct take consecutive numbers.
        let taken = if let Count::Array(length) = count { length } else { 1 };
        let ResourceAttributes { register, binding, .. } = &mut splitting.attributes;
        register
            .iter_mut()
            .map(|register| &mut register.1)
            .chain(binding)
            .for_each(|next| *next = next.saturating_add(taken));
        Some(self.module.shaders.resources.push(Resource { name, handle, count, attributes, span }))
    }

    /// The decoration that tells tools a resource's type, as DXC spells it.
    fn user_type(&self, object: Object, is_block: bool) -> Option<Decoration> {
        let kind = object.kind.name().to_ascii_lowercase();
        let text = match object.kind {
            ObjectKind::Sampler { .. } => return None,
            ObjectKind::ConstantBuffer if is_block => "cbuffer".into(),
            ObjectKind::TextureBuffer if is_block => "tbuffer".into(),
            _ if object.element == Type::Void => kind,
            _ => format!("{kind}:<{}>", self.program.types.name(object.element)),
        };
        let number = abreast_ir::shader::spirv::Decoration::UserTypeGOOGLE as u32;
        Some(Decoration { number, operands: DecorationOperands::Strings(vec![text]) })
    }

    fn unbound_block(&mut self, id: VariableId, kind: BufferKind) -> Global {
        let Declaration { ref name, ty, span, .. } = self.program[id].declaration;
        let buffer = self.program.types.object(ty).filter(|object| object.kind == ObjectKind::ConstantBuffer);
        let contents = buffer.map_or(ty, |buffer| buffer.element);
        if !matches!(contents, Type::Struct(_)) || self.program.types.contents(contents).resources {
            self.report.error(span, "this must be a struct of numbers, or a `ConstantBuffer` of one");
        }
        let (handle, attributes) = (self.block_handle(kind, contents), self.resource_attributes(id));
        let resource = Resource { name: name.clone(), handle, count: Count::One, attributes, span };
        Global::Block(self.module.shaders.resources.push(resource), kind, contents)
    }

    fn specialization_constant(&mut self, variable: VariableId) -> Global {
        let variable = &self.program[variable];
        let declaration = &variable.declaration;
        let id = self.attribute_number(declaration, "vk::constant_id").unwrap_or_default();
        match (declaration.ty.numeric(), variable.initializer.and_then(|value| self.program.evaluate(value))) {
            (Some(Numeric { scalar, shape: Shape::Scalar }), Some(value)) => {
                let (name, signed, default) = (declaration.name.clone(), scalar.is_signed(), value[0].bits(scalar));
                let constant = SpecializationConstant { name, id, scalar: value_scalar(scalar), signed, default };
                self.module.shaders.constants.push(constant);
            }
            _ => {
                _ = self
                    .report
                    .error(declaration.span, "a specialisation constant must be a scalar with a constant default")
            }
        }
        Global::Specialization(self.module.shaders.constants.len().saturating_sub(1) as u32)
    }
}

impl Lowering<'_, '_> {
    /// The contents of a push constant or a shader record.
    pub(super) fn block(&mut self, resource: ResourceId, kind: BufferKind, contents: Type) -> Place {
        let handle = self.unit.module.shaders.resources[resource].handle;
        let handle = self.unit.module.shaders.handle_type(handle);
        let handle = self.shader(ShaderOp::Resource(resource), &[], handle);
        let pointer = self.shader(ShaderOp::Contents, &[handle], ir::Type::Pointer(Space::Constant));
        Place::memory(contents, pointer, self.unit.block_format(kind))
    }

    pub(super) fn heap_entry(&mut self, index: Value, ty: Type) -> Value {
        let known = self.unit.heaps.get(&ty).copied();
        let resource = known.unwrap_or_else(|| {
            let object = self.types.object(ty).expect("an entry converts only to a resource");
            let handle = self.unit.handle(object).expect("a resource has a handle");
            let name =
                if let Handle::Sampler { .. } = handle { "SamplerDescriptorHeap" } else { "ResourceDescriptorHeap" };
            let attributes = with_access(object.kind, ResourceAttributes::default());
            let resource = Resource { name: name.into(), handle, count: Count::Heap, attributes, span: self.ir.span };
            // The back end turns to this view where an entry has passed through a `globallycoherent` variable.
            if self.unit.coherent_types.contains(&ty) {
                let attributes = ResourceAttributes { coherent: true, ..resource.attributes.clone() };
                self.unit.module.shaders.resources.push(Resource { attributes, ..resource.clone() });
            }
            self.unit.module.shaders.resources.push(resource)
        });
        self.unit.heaps.insert(ty, resource);
        let handle = self.unit.row_type(ty).0;
        self.shader(ShaderOp::Resource(resource), &[index], handle)
    }

    fn buffer_pointer(&mut self, buffer: &Place) -> Value {
        let is_writable = matches!(
            self.types.kind(buffer.ty),
            Some(ObjectKind::Structured(access) | ObjectKind::Bytes(access)) if access != objects::Access::Read
        );
        let handle = self.load(buffer);
        self.shader(
            ShaderOp::Contents,
            &handle,
            ir::Type::Pointer(if is_writable { Space::Global } else { Space::Constant }),
        )
    }

    /// What a constant buffer holds, or a pointer points to. A push constant is already its contents.
    pub(super) fn contents(&mut self, object: &Place) -> Place {
        let Some(Object { kind, element, row_major, .. }) = self.types.object(object.ty) else { return object.clone() };
        if kind == ObjectKind::Pointer {
            let address = self.load(object)[0];
            return self.at_address(
                address,
                element,
                Format { row_major, ..self.unit.block_format(BufferKind::ReadWrite) },
            );
        }
        let kind = if kind == ObjectKind::ConstantBuffer { BufferKind::Uniform } else { BufferKind::ReadOnly };
        Place::memory(element, self.buffer_pointer(object), self.unit.block_format(kind))
    }

    pub(super) fn at_address(&mut self, address: Value, ty: Type, format: Format) -> Place {
        let layout = self.unit.layout(ty, format);
        Place::memory(
            ty,
            self.shader(ShaderOp::DeviceAddress(layout), &[address], ir::Type::Pointer(Space::Global)),
            format,
        )
    }

    /// An element of a texture, a heap or a structured buffer, or what lies at a byte of a byte-address buffer.
    pub(super) fn object_element(&mut self, object: Place, index: Value, ty: Type) -> Place {
        let description = self.types.object(object.ty).expect("the parser has checked it");
        let (format, stride) = match description.kind {
            ObjectKind::Texture(_) if ty.is_aggregate() => return self.read_texel(&object, index),
            ObjectKind::Texture(_) => return Place { ty, location: Location::Texel(object.into(), index) },
            ObjectKind::Heap { .. } => return Place::value(ty, index),
            ObjectKind::Bytes(_) => {
                (Format { raw: true, row_major: self.program.options.raw_row_major, ..Format::of(Rule::Scalar) }, 1)
            }
            _ => {
                let format = self.unit.element_format(description);
                (format, self.unit.element_stride(ty, format))
            }
        };
        let first = self.buffer_pointer(&object);
        let coherent = self.unit.coherent_types.contains(&object.ty);
        Place::memory(ty, self.step(first, index, stride), Format { coherent, ..format })
    }

    /// Adds to a buffer's counter, and gives the lesser of its old and new values.
    pub(super) fn count(&mut self, buffer: &Place, change: i32) -> Value {
        let (handle, amount) = (self.load(buffer), self.number(change as u32));
        let counter = self.shader(ShaderOp::Counter, &handle, ir::Type::Pointer(Space::Global));
        let old = self.ir.value(Op::Atomic(Atomic::Add, Space::Global), &[counter, amount], ir::Type::I32);
        if change < 0 { self.ir.binary(Binary::Add, old, amount) } else { old }
    }

    /// A structured buffer's length and stride, or a byte-address buffer's size.
    pub(super) fn buffer_dimensions(&mut self, buffer: &Place) -> Vec<Value> {
        let handle = self.load(buffer);
        let length = self.shader(ShaderOp::Length, &handle, ir::Type::I32);
        match self.types.object(buffer.ty) {
            Some(object @ Object { kind: ObjectKind::Structured(_), .. }) => {
                let stride = self.unit.element_stride(object.element, self.unit.element_format(object));
                vec![length, self.number(stride)]
            }
            _ => vec![self.ir.binary_with(Binary::Multiply, length, 4)],
        }
    }

    /// Updates an integer in place, and gives its old value.
    pub(super) fn atomic(&mut self, atomic: Atomic, target: &Place, operands: &[Value]) -> Value {
        let ty = self.ir.ty(operands[0]);
        match &target.location {
            Location::Swizzle(whole, _) if self.types.components(whole.ty) == 1 => {
                return self.atomic(atomic, whole, operands);
            }
            Location::Texel(texture, coordinates) => {
                let operands = [&[self.load(texture)[0], *coordinates], operands].concat();
                return self.shader(ShaderOp::TexelAtomic(atomic), &operands, ty);
            }
            &Location::Memory(memory) if matches!(self.space(memory), Space::Global | Space::Local) => {
                return self.ir.value(
                    Op::Atomic(atomic, self.space(memory)),
                    &[&[memory.pointer], operands].concat(),
                    ty,
                );
            }
            _ => self.error("an atomic operation needs a `groupshared` variable, or a scalar in a writable resource"),
        }
        self.ir.function.undefined(ty)
    }
}
