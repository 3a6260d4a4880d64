//! The built-in types and constants, each made when its name is first used.

use super::Parser;
use super::scopes::{Entity, ScopeId};
use super::stated_types;
use crate::ast::{Declaration, Modifiers, Number};
use crate::objects::{Access, Dimension, Object, ObjectKind, Texture};
use crate::report::Result;
use crate::types::{Array, Field, Numeric, Patch, Scalar, Shape, TemplateArgument, Type};

const FLOAT3: Type = Scalar::Float.times(3);
const FLOAT4: Type = Scalar::Float.times(4);

const STRUCTS: &[(&str, &[(&str, Type)])] = &[
    ("RayDesc", &[("Origin", FLOAT3), ("TMin", Type::FLOAT), ("Direction", FLOAT3), ("TMax", Type::FLOAT)]),
    ("BuiltInTriangleIntersectionAttributes", &[("barycentrics", Scalar::Float.times(2))]),
];

const ALIASES: &[(&str, Type)] = &[
    ("string", Type::String),
    ("RAY_FLAG", Type::UINT),
    ("COMMITTED_STATUS", Type::UINT),
    ("CANDIDATE_TYPE", Type::UINT),
];

const CONSTANTS: &[(&str, u32)] = &[
    ("RAY_FLAG_NONE", 0),
    ("RAY_FLAG_FORCE_OPAQUE", 1),
    ("RAY_FLAG_FORCE_NON_OPAQUE", 2),
    ("RAY_FLAG_ACCEPT_FIRST_HIT_AND_END_SEARCH", 4),
    ("RAY_FLAG_SKIP_CLOSEST_HIT_SHADER", 8),
    ("RAY_FLAG_CULL_BACK_FACING_TRIANGLES", 0x10),
    ("RAY_FLAG_CULL_FRONT_FACING_TRIANGLES", 0x20),
    ("RAY_FLAG_CULL_OPAQUE", 0x40),
    ("RAY_FLAG_CULL_NON_OPAQUE", 0x80),
    ("RAY_FLAG_SKIP_TRIANGLES", 0x100),
    ("RAY_FLAG_SKIP_PROCEDURAL_PRIMITIVES", 0x200),
    ("COMMITTED_NOTHING", 0),
    ("COMMITTED_TRIANGLE_HIT", 1),
    ("COMMITTED_PROCEDURAL_PRIMITIVE_HIT", 2),
    ("CANDIDATE_NON_OPAQUE_TRIANGLE", 0),
    ("CANDIDATE_PROCEDURAL_PRIMITIVE", 1),
    ("HIT_KIND_NONE", 0),
    ("HIT_KIND_TRIANGLE_FRONT_FACE", 0xfe),
    ("HIT_KIND_TRIANGLE_BACK_FACE", 0xff),
    ("UAV_MEMORY", 1),
    ("GROUP_SHARED_MEMORY", 2),
    ("NODE_INPUT_MEMORY", 4),
    ("NODE_OUTPUT_MEMORY", 8),
    ("ALL_MEMORY", 15),
    ("GROUP_SYNC", 1),
    ("GROUP_SCOPE", 2),
    ("DEVICE_SCOPE", 4),
];

const VK_CONSTANTS: &[(&str, u32)] = &[
    ("CrossDeviceScope", 0),
    ("DeviceScope", 1),
    ("WorkgroupScope", 2),
    ("SubgroupScope", 3),
    ("InvocationScope", 4),
    ("QueueFamilyScope", 5),
];

/// Direct3D 9's samplers, which are textures too.
const OLD_SAMPLERS: &[(&str, Dimension)] = &[
    ("sampler", Dimension::Two),
    ("sampler1D", Dimension::One),
    ("sampler2D", Dimension::Two),
    ("sampler3D", Dimension::Three),
    ("samplerCUBE", Dimension::Cube),
];

pub(super) fn find<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    table.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
}

/// Whether a built-in type, function or method takes template arguments.
pub(super) fn takes_arguments(name: &str) -> bool {
    const NAMES: &str = "vector matrix InputPatch OutputPatch Load Store RawBufferLoad RawBufferStore \
        static_pointer_cast reinterpret_pointer_cast";
    let others = stated_types::NAMES.into_iter().chain(stated_types::TEMPLATES.iter().map(|entry| entry.0));
    NAMES.split_whitespace().chain(others).any(|known| known == name) || ObjectKind::from_name(name).is_some()
}

impl<'a> Parser<'a> {
    /// What a built-in name means. Reads a type's template arguments.
    pub(super) fn predefined(&mut self, name: &'a str, in_vk: bool) -> Result<Option<Entity>> {
        if let Some(&entity) = self.predefined.get(name) {
            return Ok(Some(entity));
        }
        let as_type = |ty| Entity::Type(ty, Modifiers::empty());
        if in_vk && let Some(template) = stated_types::NAMES.into_iter().find(|&known| known == name) {
            return Ok(Some(as_type(self.stated_type(template, self.tokens[self.at - 1].span)?)));
        } else if in_vk && let Some(template) = self.library_template(name) {
            return Ok(Some(template));
        }
        let entity = if let Some(Numeric { scalar, shape }) = Numeric::from_name(name) {
            as_type(self.native(scalar, name)?.of(shape))
        } else if let Some(value) = find(if in_vk { VK_CONSTANTS } else { CONSTANTS }, name) {
            return Ok(Some(Entity::Constant(Number::Int(value.into()), Type::UINT)));
        } else if let Some(fields) = find(STRUCTS, name) {
            let id = self.new_struct(ScopeId::GLOBAL, name, self.span());
            for &(name, ty) in fields {
                let declaration = Declaration::new(name, ty, self.span());
                let index = self.program.types.add_field(id, Field { declaration, bits: None, is_base: false });
                self.define(self.structs[id].scope, name, Entity::Field(id, index));
            }
            self.complete_struct(id)?;
            as_type(Type::Struct(id))
        } else if let Some(samplers) = find(&[("ResourceDescriptorHeap", false), ("SamplerDescriptorHeap", true)], name)
        {
            Entity::Heap(self.program.types.intern_object(Object::plain(ObjectKind::Heap { samplers }, Type::Void)))
        } else if let Some(ty) = find(ALIASES, name) {
            as_type(ty)
        } else {
            return Ok(self.generic_type(name, in_vk)?.map(as_type));
        };
        self.predefined.insert(name, entity);
        Ok(Some(entity))
    }

    /// The type that a scalar's name stands for under the options.
    pub(super) fn native(&mut self, scalar: Scalar, name: &str) -> Result<Scalar> {
        Ok(match (scalar, self.options.native_16bit) {
            (Scalar::Half | Scalar::Min16Float, true) => Scalar::Float16,
            (Scalar::Min16Int, true) => Scalar::Int16,
            (Scalar::Min16Uint, true) => Scalar::Uint16,
            (Scalar::Float16 | Scalar::Int16 | Scalar::Uint16, false) => {
                let span = self.tokens[self.at - 1].span;
                return Err(self.error(span, format!("`{name}` needs 16-bit types; pass -enable-16bit-types")));
            }
            _ => scalar,
        })
    }

    /// A built-in type that may have template arguments.
    fn generic_type(&mut self, name: &str, in_vk: bool) -> Result<Option<Type>> {
        use TemplateArgument::{Type as Of, Value};
        let start = self.tokens[self.at - 1].span;
        let kind = match find(OLD_SAMPLERS, name) {
            Some(dimension) if self.options.dx9_compatible => Some(ObjectKind::Texture(Texture {
                dimension,
                arrayed: false,
                multisampled: false,
                access: Access::Read,
                combined: true,
            })),
            Some(_) if self.options.lenient() => Some(ObjectKind::Sampler { comparison: false }),
            _ if name.starts_with(|first: char| first.is_ascii_uppercase()) || name == "sampler" => {
                ObjectKind::from_name(name).filter(|&kind| in_vk || kind != ObjectKind::Pointer)
            }
            _ => None,
        };
        let patch = find(&[("InputPatch", Patch::Input), ("OutputPatch", Patch::Output)], name);
        if kind.is_none() && patch.is_none() && name != "vector" && name != "matrix" {
            return Ok(None);
        }
        let first_argument = self.at + 1;
        let arguments = if self.is("<") { self.template_arguments()? } else { Vec::new() };
        let arguments = self.plain_arguments(arguments)?;
        let row_major = match arguments.first() {
            Some(&Of(element)) if self.program.types.holds_matrices(element) => self.is_row_major_at(first_argument)?,
            _ => false,
        };
        let scalar = |ty: Type| ty.numeric().filter(|numeric| numeric.shape == Shape::Scalar).map(|n| n.scalar);
        let sides = |count: usize| {
            let mut sides = [4; 2];
            for (index, argument) in arguments.iter().skip(1).enumerate() {
                let (true, &Value(side @ 1..=4)) = (index < count, argument) else { return None };
                sides[index] = side as u8;
            }
            match arguments.first() {
                None => Some((Scalar::Float, sides)),
                Some(&Of(ty)) => Some((scalar(ty)?, sides)),
                Some(_) => None,
            }
        };
        let types = &mut self.program.types;
        let ty = match (kind, &arguments[..]) {
            (None, _) if name == "vector" => sides(1).map(|(scalar, sides)| scalar.of(Shape::Vector(sides[0]))),
            (None, _) if name == "matrix" => sides(2).map(|(scalar, [r, c])| scalar.of(Shape::Matrix(r, c))),
            (None, &[Of(element), Value(length @ 1..=32)]) if types.contents(element).components > 0 => {
                Some(types.intern_array(Array { element, length: length as u32, patch }))
            }
            (None, _) => None,
            (Some(kind), arguments) => self.object_type(kind, arguments, row_major),
        };
        match ty {
            Some(_) => Ok(ty),
            None if arguments.is_empty() => Err(self.error(start, format!("`{name}` needs template arguments"))),
            None => {
                let is_long = name == "vector" && matches!(arguments[..], [_, Value(5..)]);
                let reason = if is_long { "; vectors longer than four are not supported" } else { "" };
                let message = format!("`{name}<{}>` is not a type{reason}", self.argument_names(&arguments));
                Err(self.error(self.since(start), message))
            }
        }
    }

    fn object_type(&mut self, kind: ObjectKind, arguments: &[TemplateArgument], row_major: bool) -> Option<Type> {
        use ObjectKind::*;
        use TemplateArgument::{Type as Of, Value};
        let types = &mut self.program.types;
        let (element, number) = match (kind, arguments) {
            (Texture(_), []) => (FLOAT4, 0),
            (Texture(_), &[Of(element)] | &[Of(element), Value(_)]) => {
                let contents = types.contents(element);
                (!contents.resources && (1..=4).contains(&contents.components)).then_some((element, 0))?
            }
            (Sampler { .. } | Bytes(_) | AccelerationStructure, []) => (Type::Void, 0),
            (Structured(_) | Stream(_) | Pointer, &[Of(element)]) if element != Type::Void => (element, 0),
            (ConstantBuffer | TextureBuffer, &[Of(element @ Type::Struct(_))]) => (element, 0),
            (Pointer, &[Of(element), Value(alignment)]) => {
                (element, u32::try_from(alignment).ok().filter(|alignment| alignment.is_power_of_two())?)
            }
            (RayQuery, &[Value(flags)] | &[Value(flags), Value(_)]) => (Type::Void, flags as u32),
            _ => return None,
        };

        Some(types.intern_object(Object { kind, element, number, row_major }))
    }

    /// The order of the matrix type that starts at a token, which a typedef may have stated.
    fn is_row_major_at(&mut self, token: usize) -> Result<bool> {
        let end = std::mem::replace(&mut self.at, token);
        let specifiers = self.try_specifiers(Vec::new());
        self.at = end;
        let modifiers = specifiers?.map(|specifiers| specifiers.modifiers).unwrap_or_default();
        Ok(!modifiers.contains(Modifiers::COLUMN_MAJOR)
            && (modifiers.contains(Modifiers::ROW_MAJOR) || self.default_row_major()))
    }

    /// The order that a `#pragma pack_matrix` gives here, if one does.
    pub(super) fn pragma_order(&self) -> Modifiers {
        match self.matrix_orders[..self.matrix_orders.partition_point(|&(at, _)| at < self.at)].last() {
            Some((_, true)) => Modifiers::ROW_MAJOR,
            Some((_, false)) => Modifiers::COLUMN_MAJOR,
            None => Modifiers::empty(),
        }
    }

    /// The order of a matrix that is declared here without one.
    pub(super) fn default_row_major(&self) -> bool {
        let stated = self.pragma_order();
        if stated.is_empty() { self.options.row_major } else { stated == Modifiers::ROW_MAJOR }
    }
}
