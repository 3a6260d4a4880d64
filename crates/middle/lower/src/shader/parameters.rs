//! The kernel parameters that stand for a compute shader's resources.

use abreast_ir::shader::{BufferKind, Count, Dimension, Handle, Resource, ResourceId, ShaderOp, Texture};
use abreast_ir::{
    DataType, ImageAccess, ImageShape, Layout, LayoutData, Layouts, Member, Module, Op, Parameter, ParameterKind,
    Qualifiers, Scalar, Space, Type,
};

use crate::LowerError;

/// The most elements of an array that can be set by name, and that an array of resources may have.
const MOST_ELEMENTS: u32 = 1024;

/// The most parts of one buffer, at every level, that can be set by name.
const MOST_PARTS: u32 = 1 << 20;

/// What a parameter stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bound {
    /// The resource.
    pub resource: ResourceId,
    /// Which element of it, or 0.
    pub element: u32,
    /// Which part of that element: 0 is itself, and 1 a buffer's counter or a combined texture's sampler.
    pub part: u8,
    /// Whether it is a texture whose depths may be compared.
    pub is_compared: bool,
    /// Whether it is a texture that may be sampled with no comparison.
    pub is_sampled: bool,
}

/// The resources that any function names. Taken before optimising, the list does not depend on how well that goes.
pub fn referenced_resources(module: &Module) -> Vec<ResourceId> {
    let mut resources = Vec::new();
    for function in &module.functions.items {
        function.walk(function.body, &mut |instruction| {
            if let Op::Shader(ShaderOp::Resource(resource)) = function.op(instruction) {
                resources.push(resource);
            }
        });
    }
    resources.sort_unstable();
    resources.dedup();
    resources
}

/// The parameters for a resource, with the types that the function receives. An array of no fixed length has `used`.
pub(super) fn of_resource(
    module: &Module,
    id: ResourceId,
    used: Option<u32>,
    counted: bool,
) -> Result<Vec<(Bound, Parameter, Type)>, LowerError> {
    let resource = &module.shaders.resources[id];
    let refuse = |why: &str| LowerError { message: format!("`{}` {why}", resource.name), span: resource.span };
    let length = match resource.count {
        Count::One => 1,
        Count::Array(length) => length,
        Count::Unbounded | Count::Heap => {
            used.ok_or_else(|| refuse("needs a fixed length, or constant indices, to be run"))?
        }
    };
    if length > MOST_ELEMENTS {
        return Err(refuse(&format!("has more than the {MOST_ELEMENTS} elements that can be given arguments")));
    }
    let mut parts = vec![
        own_part(&module.layouts, resource)
            .ok_or_else(|| refuse("is a kind of resource that cannot be given an argument"))?,
    ];
    match resource.handle {
        Handle::Combined(_) => parts.push((".sampler", "SamplerState".into(), ParameterKind::Sampler)),
        _ if counted || resource.attributes.counter => {
            parts.push((".counter", "int".into(), ParameterKind::Global(numbers(Scalar::I32, true, 1))))
        }
        _ => {}
    }
    let mut parameters = Vec::new();
    for element in 0..length {
        let index = if resource.count == Count::One { String::new() } else { format!("[{element}]") };
        for ((suffix, type_name, kind), part) in parts.iter().cloned().zip(0..) {
            let ty = match kind {
                ParameterKind::Sampler => Type::I32,
                ParameterKind::Constant(_) => Type::Pointer(Space::Constant),
                _ => Type::Pointer(Space::Global),
            };
            let qualifiers = Qualifiers { constant: ty == Type::Pointer(Space::Constant), ..Qualifiers::default() };
            let parameter =
                Parameter { name: format!("{}{index}{suffix}", resource.name), type_name, kind, qualifiers };
            parameters.push((
                Bound { resource: id, element, part, is_compared: false, is_sampled: false },
                parameter,
                ty,
            ));
        }
    }
    Ok(parameters)
}

fn own_part(layouts: &Layouts, resource: &Resource) -> Option<(&'static str, String, ParameterKind)> {
    let (type_name, kind) = match resource.handle {
        Handle::Sampler { .. } => ("SamplerState".into(), ParameterKind::Sampler),
        Handle::Texture(texture) | Handle::Combined(texture) => {
            let texel = numbers(texture.scalar, texture.signed, texture.components);
            let prefix = if texture.writable { "RW" } else { "" };
            let name = ["Texture1D", "Texture2D", "Texture3D", "TextureCube", "Buffer", ""][texture.dimension as usize];
            let kind = match texture.dimension {
                Dimension::Buffer if texture.writable => ParameterKind::Global(texel),
                Dimension::Buffer => ParameterKind::Constant(texel),
                _ => ParameterKind::Image(
                    shape(texture)?,
                    if texture.writable { ImageAccess::ReadWrite } else { ImageAccess::Read },
                ),
            };
            (format!("{prefix}{name}{}", if texture.arrayed { "Array" } else { "" }), kind)
        }
        Handle::Buffer(buffer) => {
            let (contents, name) = match layouts[buffer.contents] {
                LayoutData::Array { element, length: None, stride } => {
                    (data_type(layouts, element, Some(stride), MOST_PARTS), "StructuredBuffer")
                }
                _ => (data_type(layouts, buffer.contents, None, MOST_PARTS), "cbuffer"),
            };
            match buffer.kind {
                BufferKind::ShaderRecord => return None,
                BufferKind::ReadWrite => (format!("RW{name}"), ParameterKind::Global(contents)),
                _ => (name.into(), ParameterKind::Constant(contents)),
            }
        }
        Handle::AccelerationStructure | Handle::RayQuery | Handle::Stated(_) => return None,
    };
    Some(("", type_name, kind))
}

/// The image that holds a texture. A cube's faces are layers.
pub(super) fn shape(texture: Texture) -> Option<ImageShape> {
    Some(match (texture.dimension, texture.arrayed) {
        _ if texture.multisampled || texture.scalar.bits() == 64 => return None,
        (Dimension::D1, false) => ImageShape::D1,
        (Dimension::D1, true) => ImageShape::D1Array,
        (Dimension::D2, false) => ImageShape::D2,
        (Dimension::D2, true) | (Dimension::Cube, _) => ImageShape::D2Array,
        (Dimension::D3, _) => ImageShape::D3,
        (Dimension::Buffer | Dimension::Subpass, _) => return None,
    })
}

fn numbers(scalar: Scalar, signed: bool, count: u8) -> DataType {
    let scalar = if scalar == Scalar::Bool { Scalar::I32 } else { scalar };
    DataType::Numbers { scalar, signed: signed && scalar.is_integer(), count, size: scalar.size() * u32::from(count) }
}

/// A layout as the host sees it, padded to `stride`. A matrix's numbers are in the order of memory. `room` is its
/// share of the parts.
fn data_type(layouts: &Layouts, layout: Layout, stride: Option<u32>, room: u32) -> DataType {
    let sequence = |element: DataType, length: u32, stride: u32| {
        let member = |index: u32| Member { name: index.to_string(), ty: element.clone(), offset: index * stride };
        let size = length.saturating_sub(1) * stride + element.size();
        DataType::Bytes { size, members: (0..length.min(MOST_ELEMENTS).min(room)).map(member).collect() }
    };
    let mut ty = match layouts[layout] {
        LayoutData::Value { ty, signed } => numbers(ty.scalar(), signed, ty.count()),
        LayoutData::Array { element, length, stride } => {
            let length = length.unwrap_or(1);
            sequence(data_type(layouts, element, None, room / length.clamp(1, MOST_ELEMENTS)), length, stride)
        }
        LayoutData::Matrix { scalar, count, length, stride, transposed } => {
            let (outer, inner) = if transposed { (length, count) } else { (count, length) };
            match stride == scalar.size() * u32::from(inner) {
                true => numbers(scalar, false, outer * inner),
                false => sequence(numbers(scalar, false, inner), outer.into(), stride),
            }
        }
        LayoutData::Struct { ref fields, size, .. } => {
            let is_whole = |field: &&abreast_ir::Field| matches!(layouts[field.layout], LayoutData::Value { .. });
            let share = room.saturating_sub(fields.len() as u32)
                / (fields.len() - fields.iter().filter(is_whole).count()).max(1) as u32;
            let member = |field: &abreast_ir::Field| Member {
                name: field.name.clone(),
                ty: data_type(layouts, field.layout, None, share),
                offset: field.offset,
            };
            DataType::Bytes { size: size.max(1), members: fields.iter().take(room as usize).map(member).collect() }
        }
    };
    let (DataType::Numbers { size, .. } | DataType::Bytes { size, .. }) = &mut ty;
    *size = stride.unwrap_or(*size).max(1);
    ty
}
