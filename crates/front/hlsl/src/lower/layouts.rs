//! HLSL's types as the IR's types and layouts.

use abreast_ir::shader::{self, Buffer, BufferKind, Handle};
use abreast_ir::{self as ir, Id, LayoutData};

use super::Unit;
use super::memory::Format;
use crate::ast::Modifiers;
use crate::layout::{Extent, Rule, stored_lines};
use crate::objects::{Access, Dimension, Object, ObjectKind};
use crate::options::Packing;
use crate::types::{Numeric, Scalar, Type};

/// The type of a component as a value.
pub fn value_scalar(scalar: Scalar) -> ir::Scalar {
    match (scalar.is_float(), scalar.bytes()) {
        _ if scalar == Scalar::Bool => ir::Scalar::Bool,
        (true, 2) => ir::Scalar::F16,
        (true, 4) => ir::Scalar::F32,
        (true, _) => ir::Scalar::F64,
        (false, 2) => ir::Scalar::I16,
        (false, 4) => ir::Scalar::I32,
        (false, _) => ir::Scalar::I64,
    }
}

/// The type of a component in memory.
pub fn stored_scalar(scalar: Scalar) -> ir::Scalar {
    if scalar == Scalar::Bool { ir::Scalar::I32 } else { value_scalar(scalar) }
}

/// Whether the IR counts it as a matrix, and not as a vector or an array.
pub fn is_true_matrix(numeric: Numeric) -> bool {
    numeric.scalar.is_float() && numeric.shape.grid().0 > 1 && numeric.shape.grid().1 > 1
}

impl Unit<'_> {
    /// The type of each of a value's rows, and their number.
    pub(super) fn row_type(&mut self, ty: Type) -> (ir::Type, usize) {
        if let Some(Numeric { scalar, shape }) = ty.numeric() {
            return (ir::Type::vector(value_scalar(scalar), shape.grid().1), shape.grid().0.into());
        }
        match self.program.types.object(ty) {
            None => (ir::Type::I32, 0),
            Some(Object { kind: ObjectKind::Pointer, .. }) => (ir::Type::I64, 1),
            Some(Object { kind: ObjectKind::Stated, .. }) => (self.stated_type(ty).0, 1),
            // A stream is its number, and a heap's entry its index.
            Some(object) => match self.handle(object) {
                // A value's type says only what every resource that may stand for it has in common.
                Some(Handle::Sampler { .. }) => {
                    (self.module.shaders.handle_type(Handle::Sampler { comparison: false }), 1)
                }
                Some(handle) => (self.module.shaders.handle_type(handle), 1),
                None => (ir::Type::I32, 1),
            },
        }
    }

    pub(super) fn handle(&mut self, object: Object) -> Option<Handle> {
        let types = &self.program.types;
        Some(match object.kind {
            ObjectKind::Texture(texture) => {
                let scalar = types.first_scalar(object.element)?;
                let description = shader::Texture {
                    dimension: match texture.dimension {
                        Dimension::One => shader::Dimension::D1,
                        Dimension::Two => shader::Dimension::D2,
                        Dimension::Three => shader::Dimension::D3,
                        Dimension::Cube => shader::Dimension::Cube,
                        Dimension::Buffer => shader::Dimension::Buffer,
                        Dimension::Subpass => shader::Dimension::Subpass,
                    },
                    arrayed: texture.arrayed,
                    multisampled: texture.multisampled,
                    writable: texture.access != Access::Read,
                    scalar: stored_scalar(scalar),
                    signed: scalar.is_signed(),
                    components: types.components(object.element) as u8,
                    format: None,
                    narrow: scalar.is_relaxed() || scalar == Scalar::Half,
                    colour: texture.combined || self.program.options.lenient(),
                };
                if texture.combined { Handle::Combined(description) } else { Handle::Texture(description) }
            }
            ObjectKind::Sampler { comparison } => Handle::Sampler { comparison },
            ObjectKind::AccelerationStructure => Handle::AccelerationStructure,
            ObjectKind::RayQuery => Handle::RayQuery,
            ObjectKind::ConstantBuffer => self.block_handle(BufferKind::Uniform, object.element),
            ObjectKind::TextureBuffer => self.block_handle(BufferKind::ReadOnly, object.element),
            ObjectKind::Structured(access) | ObjectKind::Bytes(access) => {
                let element = if object.element == Type::Void { Type::UINT } else { object.element };
                let format = self.element_format(object);
                let (element, stride) = (self.layout(element, format), self.element_stride(element, format));
                let contents = self.module.layouts.intern(LayoutData::Array { element, length: None, stride });
                let kind = if access == Access::Read { BufferKind::ReadOnly } else { BufferKind::ReadWrite };
                Handle::Buffer(Buffer { kind, contents })
            }
            _ => return None,
        })
    }

    pub(super) fn block_handle(&mut self, kind: BufferKind, contents: Type) -> Handle {
        Handle::Buffer(Buffer { kind, contents: self.layout(contents, self.block_format(kind)) })
    }

    pub(super) fn block_format(&self, kind: BufferKind) -> Format {
        // Direct3D packs a `tbuffer` as it does a `cbuffer`.
        let options = &self.program.options;
        let is_constant =
            kind == BufferKind::Uniform || (kind == BufferKind::ReadOnly && options.packing == Packing::DirectX);
        Format::of(Rule::of_buffer(options, is_constant))
    }

    /// How a structured buffer lays out an element.
    pub(super) fn element_format(&self, buffer: Object) -> Format {
        Format { row_major: buffer.row_major, ..Format::of(Rule::of_buffer(&self.program.options, false)) }
    }

    pub(super) fn element_stride(&mut self, element: Type, format: Format) -> u32 {
        let extent = self.extent(element, format);
        extent.size.max(1).checked_next_multiple_of(extent.alignment).unwrap_or(u32::MAX)
    }

    pub(super) fn extent(&mut self, ty: Type, format: Format) -> Extent {
        self.layouts.extent(&self.program.types, ty, format.rule, format.row_major)
    }

    pub(super) fn vector_layout(&mut self, scalar: ir::Scalar, length: u8, signed: bool) -> ir::Layout {
        self.module.layouts.intern(LayoutData::Value { ty: ir::Type::vector(scalar, length), signed })
    }

    pub(super) fn layout(&mut self, ty: Type, format: Format) -> ir::Layout {
        if let Some(&known) = self.ir_layouts.get(&(ty, format)) {
            return known;
        }
        let types = &self.program.types;
        let Extent { size, stride, .. } = self.extent(ty, format);
        let data = if let Some(numeric @ Numeric { scalar, shape }) = ty.numeric() {
            let (stored, signed) = (format.scalar(scalar), scalar.is_signed());
            match stored_lines(shape, format.rule, format.row_major) {
                Some(_) if is_true_matrix(numeric) && !format.rows_apart => {
                    let (count, length) = shape.grid();
                    LayoutData::Matrix { scalar: stored, count, length, stride, transposed: format.is_transposed() }
                }
                Some((lines, length)) => {
                    let element = self.vector_layout(stored, length, signed);
                    LayoutData::Array { element, length: Some(lines.into()), stride }
                }
                None => LayoutData::Value { ty: ir::Type::vector(stored, shape.count()), signed },
            }
        } else if let Some(array) = types.array(ty) {
            let element = self.layout(array.element, format);
            LayoutData::Array { element, length: Some(array.length), stride }
        } else if let Type::Struct(id) = ty {
            let positions = self.layouts.of_struct(types, id, format.rule);
            let mut fields = Vec::new();
            for (field, position) in types.fields(ty).iter().zip(&positions.positions) {
                if position.member == Some(fields.len() as u32) {
                    let declaration = &field.declaration;
                    let (row_major, rows_apart) = (declaration.is(Modifiers::ROW_MAJOR), position.rows_apart);
                    let inner = Format { row_major, rows_apart, ..format };
                    let layout = self.layout(declaration.ty, inner);
                    // What is stated for a member is meant for a buffer or a stage variable, not for a private copy.
                    let mut decorations = self.decorations(declaration);
                    decorations.retain(|_| format.rule != Rule::Private);
                    decorations.extend(self.relaxed_precision(declaration.ty).filter(|it| !decorations.contains(it)));
                    fields.push(ir::Field {
                        name: declaration.name.clone(),
                        layout,
                        offset: position.offset,
                        decorations,
                    });
                }
            }
            self.check_offsets(ty, format);
            LayoutData::Struct { name: types.structs[id.index()].name.clone(), fields, size }
        } else if let Some(stated) = types.as_stated(ty) {
            self.stated_layout(ty, stated, format)
        } else {
            LayoutData::Value { ty: self.row_type(ty).0, signed: false }
        };
        let layout = self.module.layouts.intern(data);
        self.ir_layouts.insert((ty, format), layout);
        layout
    }

    /// Refuses explicit offsets that make members overlap, or that the packing rules do not allow.
    fn check_offsets(&mut self, ty: Type, format: Format) {
        let (types, Type::Struct(id)) = (&self.program.types, ty) else { return };
        if format.rule == Rule::Private || types.fields(ty).iter().all(|field| field.declaration.offset.is_none()) {
            return;
        }
        let layout = self.layouts.of_struct(types, id, format.rule);
        let mut members: Vec<_> = layout.positions.iter().zip(types.fields(ty)).collect();
        members.retain(|(position, _)| position.member.is_some() && position.shift == 0);
        members.sort_by_key(|(position, _)| position.offset);
        for (_, field) in members.iter().filter(|member| member.1.declaration.offset.is_some()) {
            // glslang's layouts, like Direct3D's, need a device that aligns everything as its components.
            let is_loose = self.program.options.lenient() || format.rule == Rule::Registers;
            let rule = if is_loose { Rule::Scalar } else { format.rule };
            if !self.layouts.allows_offset(types, &field.declaration, rule) {
                let message = format!("the packing rules do not allow `{}` at this offset", field.declaration.name);
                self.report.error(field.declaration.span, message);
            }
        }
        for pair in members.windows(2) {
            let (first, second) = (&pair[0].1.declaration, &pair[1].1.declaration);
            let size =
                self.layouts.member_extent(types, first.ty, format.rule, first.is(Modifiers::ROW_MAJOR), true).size;
            if pair[0].0.offset.saturating_add(size) > pair[1].0.offset {
                self.report.error(second.span, format!("`{}` overlaps `{}`", second.name, first.name));
            }
        }
    }
}
