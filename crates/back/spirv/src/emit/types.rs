//! The SPIR-V types of layouts and handles, and constants of those types.

pub use abreast_ir::shader::is_laid_out as is_explicit;
use abreast_ir::shader::{Dimension, Handle, ImageFormat, Texture};
use abreast_ir::{Field, Layout, LayoutData, Scalar, Type};
use rustc_hash::FxHashMap;
use spirv::{Capability, Decoration, Dim, Op, StorageClass};

use super::Emitter;
use crate::writer::Id;
use crate::{Convention, Version, capabilities};

/// The type of what a pointer points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// A scalar or a vector, and whether it is signed.
    Value(Type, bool),
    /// A vector of a transposed matrix, and the bytes between its components.
    Spread(Type, u32),
    /// An array, a matrix or a struct.
    Aggregate(Layout),
    /// An array of this many 32-bit integers: memory that has no layout.
    Words(u32),
}

/// The types declared so far.
#[derive(Default)]
pub struct Types {
    aggregates: FxHashMap<(Layout, bool), Id>,
    blocks: FxHashMap<(Node, Decoration, bool), Id>,
}

/// The elements in each page of a long array.
pub const PAGE: u32 = 4096;

/// Whether an array is declared as an array of pages, because one instruction could not list its elements.
pub fn is_paged(length: u32, explicit: bool) -> bool {
    !explicit && length > 65_532
}

impl Emitter<'_> {
    pub fn node(&self, layout: Layout, explicit: bool) -> Node {
        match self.module.layouts[layout] {
            LayoutData::Value { ty, .. } if explicit && ty.scalar() == Scalar::Bool => {
                Node::Value(ty.with_scalar(Scalar::I32), false)
            }
            LayoutData::Value { ty, signed } => Node::Value(ty, signed && ty.scalar().is_integer()),
            _ => Node::Aggregate(layout),
        }
    }

    pub fn node_type(&mut self, node: Node, explicit: bool) -> Id {
        match node {
            Node::Value(ty, _) if self.is_symbolic(ty) => match self.module.shaders.handle(ty) {
                Some(Handle::RayQuery) => self.handle_type(Handle::RayQuery),
                // Memory cannot hold these. What is stored is dropped, and using what is loaded is an error.
                _ => self.writer.value_type(Type::I32, false),
            },
            Node::Value(ty, signed) => self.writer.value_type(ty, signed),
            Node::Spread(ty, _) => self.writer.value_type(ty, false),
            Node::Words(count) => {
                let word = self.writer.value_type(Type::I32, false);
                self.array_type(word, count)
            }
            Node::Aggregate(layout) => {
                if let Some(&id) = self.types.aggregates.get(&(layout, explicit)) {
                    return id;
                }
                let id = self.aggregate_type(layout, explicit);
                self.types.aggregates.insert((layout, explicit), id);
                id
            }
        }
    }

    pub fn layout_type(&mut self, layout: Layout, explicit: bool) -> Id {
        self.node_type(self.node(layout, explicit), explicit)
    }

    /// An array that states no stride.
    fn array_type(&mut self, element: Id, length: u32) -> Id {
        if is_paged(length, false) {
            let page = self.array_type(element, PAGE);
            let pages = self.writer.number(length.div_ceil(PAGE));
            return self.writer.declare(Op::TypeArray, None, &[page, pages]);
        }
        let length = self.writer.number(length.max(1));
        self.writer.declare(Op::TypeArray, None, &[element, length])
    }

    fn aggregate_type(&mut self, layout: Layout, explicit: bool) -> Id {
        match self.module.layouts[layout] {
            LayoutData::Value { .. } => self.layout_type(layout, explicit),
            LayoutData::Matrix { scalar, count, length, .. } => {
                self.writer.matrix_type(Type::vector(scalar, length), count.into())
            }
            LayoutData::Array { element, length: Some(length), .. } if !explicit => {
                let element = self.layout_type(element, false);
                self.array_type(element, length)
            }
            LayoutData::Array { element, length, stride } => {
                let mut operands = vec![self.layout_type(element, explicit)];
                operands.extend(length.map(|length| self.writer.number(length.max(1))));
                let op = if length.is_some() { Op::TypeArray } else { Op::TypeRuntimeArray };
                if !explicit {
                    return self.writer.declare(op, None, &operands);
                }
                let id = self.writer.distinct(op, None, &operands);
                self.writer.decorate(id, Decoration::ArrayStride, &[stride.max(1)]);
                id
            }
            LayoutData::Struct { ref name, ref fields, .. } => self.struct_type(name, fields, explicit),
        }
    }

    fn struct_type(&mut self, name: &str, fields: &[Field], explicit: bool) -> Id {
        if fields.len() > 16_383 {
            return self.fail(format!("`{name}` has more than the 16,383 members that SPIR-V allows"));
        }
        let members: Vec<Id> = fields.iter().map(|field| self.layout_type(field.layout, explicit)).collect();
        let id = self.writer.distinct(Op::TypeStruct, None, &members);
        self.name(id, name);
        for (index, field) in fields.iter().enumerate() {
            if !self.options.strip_names && !field.name.is_empty() {
                self.writer.names.put_text(Op::MemberName, &[id, index as u32], &field.name);
            }
            self.decorate_as_stated(id, Some(index as u32), &field.decorations);
            if !explicit {
                continue;
            }
            if !field.decorations.iter().any(|stated| stated.number == Decoration::Offset as u32) {
                self.writer.decorate_member(id, index, Decoration::Offset, &[field.offset]);
            }
            let mut layout = field.layout;
            while let LayoutData::Array { element, .. } = self.module.layouts[layout] {
                layout = element;
            }
            if let LayoutData::Matrix { stride, transposed, .. } = self.module.layouts[layout] {
                self.writer.decorate_member(id, index, Decoration::MatrixStride, &[stride]);
                let order = if transposed { Decoration::RowMajor } else { Decoration::ColMajor };
                self.writer.decorate_member(id, index, order, &[]);
            }
        }
        id
    }

    /// Whether the block of such contents has them as its only member, and is not the contents themselves.
    pub fn is_wrapped(&self, contents: Node) -> bool {
        !matches!(contents, Node::Aggregate(layout) if matches!(self.module.layouts[layout], LayoutData::Struct { .. }))
    }

    /// The struct that a buffer's variable has as its type. A value that is no aggregate is a counter.
    pub fn block_type(&mut self, contents: Node, name: &str, decoration: Decoration, read_only: bool) -> Id {
        if let Some(&id) = self.types.blocks.get(&(contents, decoration, read_only)) {
            return id;
        }
        let glslang = self.options.convention == Convention::Glslang;
        let (id, members) = match contents {
            Node::Aggregate(layout) => match &self.module.layouts[layout] {
                LayoutData::Struct { fields, .. } => (self.struct_type(name, fields, true), fields.len()),
                _ => {
                    let member = if glslang { "@data" } else { "" }.into();
                    let field = Field { name: member, layout, offset: 0, decorations: Vec::new() };
                    (self.struct_type(name, &[field], true), 1)
                }
            },
            _ => {
                let member = self.node_type(contents, true);
                let id = self.writer.distinct(Op::TypeStruct, None, &[member]);
                self.name(id, name);
                self.writer.decorate_member(id, 0, Decoration::Offset, &[0]);
                (id, 1)
            }
        };
        self.writer.decorate(id, decoration, &[]);
        for member in (0..members).filter(|_| read_only) {
            self.writer.decorate_member(id, member, Decoration::NonWritable, &[]);
        }
        self.types.blocks.insert((contents, decoration, read_only), id);
        id
    }

    /// The storage class of storage buffers, and the decoration of their blocks.
    pub fn storage_buffers(&self) -> (StorageClass, Decoration) {
        if self.version < Version::V1_3 {
            (StorageClass::Uniform, Decoration::BufferBlock)
        } else {
            (StorageClass::StorageBuffer, Decoration::Block)
        }
    }

    /// Whether any scalar in a layout passes a test.
    pub fn holds(&self, layout: Layout, test: &impl Fn(Type) -> bool) -> bool {
        match &self.module.layouts[layout] {
            LayoutData::Value { ty, .. } => test(*ty),
            LayoutData::Matrix { scalar, .. } => test((*scalar).into()),
            LayoutData::Array { element, .. } => self.holds(*element, test),
            LayoutData::Struct { fields, .. } => fields.iter().any(|field| self.holds(field.layout, test)),
        }
    }

    /// Asks for `capability` if the layout holds 16-bit numbers.
    pub fn require_for_16_bits(&mut self, layout: Layout, capability: Capability) {
        if self.holds(layout, &|ty| ty.scalar().bits() == 16) {
            self.require(capability);
        }
    }

    /// The type of a handle that is no buffer.
    pub fn handle_type(&mut self, handle: Handle) -> Id {
        match handle {
            Handle::Texture(texture) => self.image_type(texture),
            Handle::Combined(texture) => {
                let image = self.image_type(texture);
                self.writer.declare(Op::TypeSampledImage, None, &[image])
            }
            Handle::Sampler { .. } => self.writer.declare(Op::TypeSampler, None, &[]),
            Handle::AccelerationStructure => self.writer.declare(Op::TypeAccelerationStructureKHR, None, &[]),
            Handle::RayQuery => {
                self.require(Capability::RayQueryKHR);
                self.writer.declare(Op::TypeRayQueryKHR, None, &[])
            }
            Handle::Stated(_) => {
                let index = self.module.shaders.handles.iter().position(|&known| known == handle);
                self.writer.value_type(Type::Handle(index.unwrap_or_default() as u16), false)
            }
            Handle::Buffer(_) => self.fail("a buffer cannot be used as a value in SPIR-V"),
        }
    }

    pub fn image_format(&self, texture: Texture) -> ImageFormat {
        use ImageFormat::*;
        let dxc = self.options.convention == Convention::Dxc;
        let has_atomics = self.survey.atomic_textures.contains(&texture);
        let has_one = texture.writable || texture.dimension == Dimension::Buffer;
        match texture.format {
            Some(format) => return format,
            None if has_atomics => {}
            None if !has_one || self.options.unknown_image_formats => return Unknown,
            None if dxc && texture.components == 3 => return Unknown,
            None => {}
        }
        let scalar = match texture.scalar {
            Scalar::F32 if texture.narrow && dxc && !has_atomics => Scalar::F16,
            Scalar::I32 if texture.narrow && dxc && !has_atomics => Scalar::I16,
            scalar => scalar,
        };
        let formats = match (scalar, texture.signed) {
            (Scalar::F16, _) => [R16f, Rg16f, Rgba16f],
            (Scalar::F32 | Scalar::F64, _) => [R32f, Rg32f, Rgba32f],
            (Scalar::I16, true) => [R16i, Rg16i, Rgba16i],
            (Scalar::I16, false) => [R16ui, Rg16ui, Rgba16ui],
            (Scalar::I64, true) => [R64i, Unknown, Unknown],
            (Scalar::I64, false) => [R64ui, Unknown, Unknown],
            (_, true) => [R32i, Rg32i, Rgba32i],
            (_, false) => [R32ui, Rg32ui, Rgba32ui],
        };
        formats[usize::from(texture.components.clamp(1, 3) - 1)]
    }

    fn image_type(&mut self, texture: Texture) -> Id {
        let pick = |storage, sampled| if texture.writable { storage } else { sampled };
        let (dimension, capability) = match texture.dimension {
            Dimension::D1 => (Dim::Dim1D, pick(Capability::Image1D, Capability::Sampled1D)),
            Dimension::D2 if texture.multisampled => {
                if texture.arrayed && texture.writable {
                    self.require(Capability::ImageMSArray);
                }
                (Dim::Dim2D, pick(Capability::StorageImageMultisample, Capability::Shader))
            }
            Dimension::D2 => (Dim::Dim2D, Capability::Shader),
            Dimension::D3 => (Dim::Dim3D, Capability::Shader),
            Dimension::Cube if texture.arrayed => {
                (Dim::DimCube, pick(Capability::ImageCubeArray, Capability::SampledCubeArray))
            }
            Dimension::Cube => (Dim::DimCube, Capability::Shader),
            Dimension::Buffer => (Dim::DimBuffer, pick(Capability::ImageBuffer, Capability::SampledBuffer)),
            Dimension::Subpass => (Dim::DimSubpassData, Capability::InputAttachment),
        };
        let format = self.image_format(texture);
        self.require(capability);
        self.require(capabilities::of_format(format));
        if texture.scalar == Scalar::I64 {
            self.require(Capability::Int64ImageEXT);
        }
        let component = self.writer.value_type(texel_scalar(texture).into(), texture.signed);
        let depth = if texture.colour { 0 } else { 2 };
        let sampled = if texture.writable || texture.dimension == Dimension::Subpass { 2 } else { 1 };
        let (arrayed, multisampled) = (texture.arrayed.into(), texture.multisampled.into());
        self.writer.declare(
            Op::TypeImage,
            None,
            &[component, dimension as u32, depth, arrayed, multisampled, sampled, format as u32],
        )
    }

    /// The constant that is at `offset` in `bytes`, past whose end all is zero.
    pub fn constant_object(&mut self, node: Node, bytes: &[u8], offset: u32) -> Id {
        let ty = Some(self.node_type(node, false));
        if let Node::Value(Type::Scalar(scalar), signed) = node {
            let byte = |index: u32| u64::from(bytes.get((offset + index) as usize).copied().unwrap_or(0));
            let bits = (0..scalar.size()).fold(0, |bits, index| bits | byte(index) << (8 * index));
            return self.writer.constant(scalar.into(), signed, bits);
        }
        if offset as usize >= bytes.len() {
            return self.writer.declare(Op::ConstantNull, ty, &[]);
        }
        let mut parts: Vec<Id> =
            self.parts(node, false).iter().map(|&(part, at)| self.constant_object(part, bytes, offset + at)).collect();
        if let Some((element, _, Some(length))) = self.sequence(node, false)
            && is_paged(length, false)
        {
            let element = self.node_type(element, false);
            let page = Some(self.array_type(element, PAGE));
            parts.resize(parts.len().next_multiple_of(PAGE as usize), parts[0]);
            parts =
                parts.chunks(PAGE as usize).map(|it| self.writer.declare(Op::ConstantComposite, page, it)).collect();
        }
        self.writer.declare(Op::ConstantComposite, ty, &parts)
    }

    /// The parts of something that has a fixed number of them, each with its offset.
    pub fn parts(&self, node: Node, explicit: bool) -> Vec<(Node, u32)> {
        if let Node::Aggregate(layout) = node
            && let LayoutData::Struct { fields, .. } = &self.module.layouts[layout]
        {
            return fields.iter().map(|field| (self.node(field.layout, explicit), field.offset)).collect();
        }
        let Some((part, stride, length)) = self.sequence(node, explicit) else { return Vec::new() };
        (0..length.unwrap_or(0)).map(|index| (part, index * stride)).collect()
    }

    /// The element, stride and length of an array, a matrix or a vector.
    pub fn sequence(&self, node: Node, explicit: bool) -> Option<(Node, u32, Option<u32>)> {
        Some(match node {
            Node::Value(Type::Vector(scalar, count), signed) => {
                (Node::Value(scalar.into(), signed), scalar.size(), Some(count.into()))
            }
            Node::Value(..) => return None,
            Node::Spread(ty, stride) => (Node::Value(ty.scalar().into(), false), stride, Some(ty.count().into())),
            Node::Words(count) => (Node::Value(Type::I32, false), 4, Some(count)),
            Node::Aggregate(layout) => match self.module.layouts[layout] {
                LayoutData::Array { element, length, stride } => (self.node(element, explicit), stride, length),
                LayoutData::Matrix { scalar, count, length, stride, transposed } => {
                    let vector = Type::vector(scalar, length);
                    match transposed {
                        true => (Node::Spread(vector, stride), scalar.size(), Some(count.into())),
                        false => (Node::Value(vector, false), stride, Some(count.into())),
                    }
                }
                _ => return None,
            },
        })
    }

    /// The bytes from the start of something to the end of its last scalar.
    pub fn extent(&self, node: Node) -> u32 {
        match (node, self.sequence(node, false)) {
            (Node::Value(ty, _), _) => ty.size(),
            (_, Some((_, _, None))) => u32::MAX,
            (_, Some((part, stride, Some(length)))) => {
                (length.saturating_sub(1) * stride).saturating_add(self.extent(part))
            }
            _ => self
                .parts(node, false)
                .iter()
                .map(|&(part, at)| self.extent(part).saturating_add(at))
                .max()
                .unwrap_or(0),
        }
    }
}

/// The type of the components that instructions give and take.
pub fn texel_scalar(texture: Texture) -> Scalar {
    match texture.scalar {
        Scalar::I64 => Scalar::I64,
        scalar if scalar.is_float() => Scalar::F32,
        _ => Scalar::I32,
    }
}
