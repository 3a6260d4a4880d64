//! What a host needs to know about a SPIR-V module: its entry points, resources and constants.

use abreast_ir::shader::{BufferKind, Count, Dimension, Handle, Stage};
use abreast_ir::{Layout, LayoutData, Module, Scalar, evaluate};
use serde_json::{Value, json};

use crate::{Slot, Version};

/// The description of a module.
#[derive(Clone, Debug, PartialEq)]
pub struct Reflection {
    /// Its version.
    pub version: Version,
    /// Its entry points.
    pub entry_points: Vec<EntryPoint>,
    /// The resources that it declares, in the order of the source.
    pub resources: Vec<Resource>,
    /// Its specialisation constants.
    pub constants: Vec<Constant>,
    /// The SPIR-V capabilities that it needs.
    pub capabilities: Vec<String>,
    /// The SPIR-V extensions that it needs.
    pub extensions: Vec<String>,
}

/// An entry point.
#[derive(Clone, Debug, PartialEq)]
pub struct EntryPoint {
    /// Its name in the module.
    pub name: String,
    /// Its stage.
    pub stage: Stage,
    /// The size of its work-groups, with specialisation constants at their defaults.
    pub local_size: Option<[u32; 3]>,
    /// Its inputs, used or not.
    pub inputs: Vec<Variable>,
    /// Its outputs.
    pub outputs: Vec<Variable>,
}

/// An input or an output.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// Its path in the source.
    pub name: String,
    /// Its semantic.
    pub semantic: Option<String>,
    /// Its location, unless it is built in.
    pub location: Option<u32>,
    /// SPIR-V's name for it, if it is built in.
    pub builtin: Option<String>,
    /// Its type.
    pub ty: DataType,
}

/// A resource.
#[derive(Clone, Debug, PartialEq)]
pub struct Resource {
    /// Its name in the source.
    pub name: String,
    /// Its type of descriptor.
    pub kind: DescriptorKind,
    /// Where it is bound; push constants and shader records are not.
    pub slot: Option<Slot>,
    /// Where its counter is bound.
    pub counter: Option<Slot>,
    /// Its number of descriptors, unless the host chooses that.
    pub count: Option<u32>,
    /// What a buffer holds, or the texel of an image.
    pub contents: Option<DataType>,
    /// The shape of an image, such as `2d-array`.
    pub shape: Option<String>,
}

/// Vulkan's types of descriptor, and the two kinds of block that have none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum DescriptorKind {
    Sampler,
    CombinedImageSampler,
    SampledImage,
    StorageImage,
    UniformTexelBuffer,
    StorageTexelBuffer,
    UniformBuffer,
    StorageBuffer,
    InputAttachment,
    AccelerationStructure,
    PushConstant,
    ShaderRecord,
}

/// A specialisation constant.
#[derive(Clone, Debug, PartialEq)]
pub struct Constant {
    /// Its name in the source.
    pub name: String,
    /// The number by which the host names it.
    pub id: u32,
    /// Its type, as HLSL spells it.
    pub ty: &'static str,
    /// Its default value, as HLSL spells it.
    pub default: String,
}

/// The type of something in memory. Scalars are named as in HLSL; offsets, strides and sizes are in bytes.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum DataType {
    /// A scalar or a vector.
    Numbers { scalar: &'static str, count: u8 },
    /// A matrix, with rows and columns as HLSL counts them.
    Matrix { scalar: &'static str, rows: u8, columns: u8, stride: u32, row_major: bool },
    /// An array, which has no length if it fills the rest of a buffer.
    Array { element: Box<DataType>, length: Option<u32>, stride: u32 },
    /// A struct.
    Struct { name: String, size: u32, members: Vec<Member> },
}

/// A member of a struct.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Member {
    pub name: String,
    pub offset: u32,
    pub ty: DataType,
}

pub(crate) fn scalar_name(scalar: Scalar, signed: bool) -> &'static str {
    let (if_signed, otherwise) = match scalar {
        Scalar::Bool => ("bool", "bool"),
        Scalar::I8 => ("int8_t", "uint8_t"),
        Scalar::I16 => ("int16_t", "uint16_t"),
        Scalar::I32 => ("int", "uint"),
        Scalar::I64 => ("int64_t", "uint64_t"),
        Scalar::F16 => ("half", "half"),
        Scalar::F32 => ("float", "float"),
        Scalar::F64 => ("double", "double"),
    };
    if signed { if_signed } else { otherwise }
}

impl DataType {
    pub(crate) fn new(module: &Module, layout: Layout) -> Self {
        match module.layouts[layout] {
            LayoutData::Value { ty, signed } => {
                Self::Numbers { scalar: scalar_name(ty.scalar(), signed), count: ty.count() }
            }
            LayoutData::Matrix { scalar, count, length, stride, transposed } => Self::Matrix {
                scalar: scalar_name(scalar, false),
                rows: count,
                columns: length,
                stride,
                row_major: !transposed,
            },
            LayoutData::Array { element, length, stride } => {
                Self::Array { element: Box::new(Self::new(module, element)), length, stride }
            }
            LayoutData::Struct { ref name, ref fields, size } => {
                let member = |field: &abreast_ir::Field| Member {
                    name: field.name.clone(),
                    offset: field.offset,
                    ty: Self::new(module, field.layout),
                };
                Self::Struct { name: name.clone(), size, members: fields.iter().map(member).collect() }
            }
        }
    }

    fn json(&self) -> Value {
        match self {
            Self::Numbers { scalar, count: 1 } => json!(scalar),
            Self::Numbers { scalar, count } => json!(format!("{scalar}{count}")),
            Self::Matrix { scalar, rows, columns, stride, row_major } => {
                json!({"matrix": format!("{scalar}{rows}x{columns}"), "stride": stride, "row_major": row_major})
            }
            Self::Array { element, length, stride } => {
                json!({"array": element.json(), "length": length, "stride": stride})
            }
            Self::Struct { name, size, members } => {
                let member =
                    |member: &Member| json!({"name": member.name, "offset": member.offset, "type": member.ty.json()});
                json!({"struct": name, "size": size, "members": members.iter().map(member).collect::<Value>()})
            }
        }
    }
}

impl Resource {
    /// `handle` is the type that the resource is declared with, which may combine a texture with a sampler.
    pub(crate) fn new(
        module: &Module,
        resource: &abreast_ir::shader::Resource,
        handle: Handle,
        slot: Option<Slot>,
        counter: Option<Slot>,
    ) -> Self {
        let kind = match handle {
            Handle::Sampler { .. } => DescriptorKind::Sampler,
            Handle::Combined(_) => DescriptorKind::CombinedImageSampler,
            Handle::AccelerationStructure | Handle::RayQuery | Handle::Stated(_) => {
                DescriptorKind::AccelerationStructure
            }
            Handle::Texture(texture) => match (texture.dimension, texture.writable) {
                (Dimension::Subpass, _) => DescriptorKind::InputAttachment,
                (Dimension::Buffer, false) => DescriptorKind::UniformTexelBuffer,
                (Dimension::Buffer, true) => DescriptorKind::StorageTexelBuffer,
                (_, false) => DescriptorKind::SampledImage,
                (_, true) => DescriptorKind::StorageImage,
            },
            Handle::Buffer(buffer) => match buffer.kind {
                BufferKind::Uniform => DescriptorKind::UniformBuffer,
                BufferKind::ReadOnly | BufferKind::ReadWrite => DescriptorKind::StorageBuffer,
                BufferKind::PushConstant => DescriptorKind::PushConstant,
                BufferKind::ShaderRecord => DescriptorKind::ShaderRecord,
            },
        };
        let (contents, shape) = match handle {
            Handle::Buffer(buffer) => (Some(DataType::new(module, buffer.contents)), None),
            Handle::Texture(texture) | Handle::Combined(texture) => {
                let mut shape = ["1d", "2d", "3d", "cube", "buffer", "subpass"][texture.dimension as usize].to_owned();
                shape += if texture.multisampled { "-multisampled" } else { "" };
                shape += if texture.arrayed { "-array" } else { "" };
                let scalar = scalar_name(texture.scalar, texture.signed);
                (Some(DataType::Numbers { scalar, count: texture.components }), Some(shape))
            }
            _ => (None, None),
        };
        let count = match resource.count {
            Count::One => Some(1),
            Count::Array(length) => Some(length),
            Count::Unbounded | Count::Heap => None,
        };
        Self { name: resource.name.clone(), kind, slot, counter, count, contents, shape }
    }
}

impl Constant {
    pub(crate) fn new(constant: &abreast_ir::shader::SpecializationConstant) -> Self {
        let (scalar, bits) = (constant.scalar, constant.default);
        let default = match scalar {
            Scalar::Bool => (bits != 0).to_string(),
            Scalar::F64 => evaluate::float_value(scalar, bits).to_string(),
            _ if scalar.is_float() => (evaluate::float_value(scalar, bits) as f32).to_string(),
            _ if constant.signed => scalar.signed(bits).to_string(),
            _ => bits.to_string(),
        };
        Self { name: constant.name.clone(), id: constant.id, ty: scalar_name(scalar, constant.signed), default }
    }
}

impl Reflection {
    /// The description as JSON. Its `format` member numbers the format.
    pub fn to_json(&self) -> String {
        let variable = |it: &Variable| json!({"name": it.name, "semantic": it.semantic, "location": it.location, "builtin": it.builtin, "type": it.ty.json()});
        let entry_point = |it: &EntryPoint| {
            let [inputs, outputs] = [&it.inputs, &it.outputs].map(|list| list.iter().map(variable).collect::<Value>());
            let stage = format!("{:?}", it.stage);
            json!({"name": it.name, "stage": stage, "local_size": it.local_size, "inputs": inputs, "outputs": outputs})
        };
        let resource = |it: &Resource| {
            json!({
                "name": it.name, "kind": format!("{:?}", it.kind), "count": it.count, "shape": it.shape,
                "set": it.slot.map(|slot| slot.set), "binding": it.slot.map(|slot| slot.binding),
                "counter_binding": it.counter.map(|slot| slot.binding), "type": it.contents.as_ref().map(DataType::json),
            })
        };
        let constant = |it: &Constant| json!({"name": it.name, "id": it.id, "type": it.ty, "default": it.default});
        let whole = json!({
            "format": 1,
            "spirv": self.version.to_string(),
            "entry_points": self.entry_points.iter().map(entry_point).collect::<Value>(),
            "resources": self.resources.iter().map(resource).collect::<Value>(),
            "specialization_constants": self.constants.iter().map(constant).collect::<Value>(),
            "capabilities": self.capabilities,
            "extensions": self.extensions,
        });
        format!("{whole:#}\n")
    }
}
