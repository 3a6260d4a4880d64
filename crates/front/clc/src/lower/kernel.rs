//! Describes a kernel and its parameters to the host.

use crate::ast::{self, Unit};
use crate::types::{Base, IMAGE_NAMES, Kind, Qualifiers, Ty, Types};
use abreast_ir::{DataType, FunctionId, Kernel, Member, Parameter, ParameterKind, Scalar, Space};
use abreast_source::{Sources, Symbol};

pub(super) fn describe(unit: &Unit, sources: &Sources, function: &ast::Function, id: FunctionId) -> Kernel {
    Kernel {
        name: sources.text(function.name).to_owned(),
        function: id,
        parameters: function
            .parameters
            .iter()
            .map(|parameter| describe_parameter(&unit.types, sources, parameter))
            .collect(),
        required_local_size: function.required_local_size,
        wave_size: function.sub_group_size,
        faults_on_dropped_write: true,
        allows_short_groups: unit.allows_short_groups,
        attributes: function.attributes.join(" "),
        span: function.span,
    }
}

fn describe_parameter(types: &Types, sources: &Sources, parameter: &ast::Parameter) -> Parameter {
    let mut qualifiers = abreast_ir::Qualifiers::default();
    let kind = match types.kind(parameter.ty) {
        Kind::Image(shape, access) => ParameterKind::Image(shape, access),
        Kind::Sampler => ParameterKind::Sampler,
        Kind::Pointer(pointee) => {
            qualifiers.constant = pointee.has(Qualifiers::CONST) || pointee.space() == Space::Constant;
            qualifiers.volatile = pointee.has(Qualifiers::VOLATILE);
            qualifiers.restrict = parameter.ty.has(Qualifiers::RESTRICT);
            let elements = data_type(types, sources, pointee, &mut { MOST_MEMBERS });
            match pointee.space() {
                Space::Local => ParameterKind::Local(elements),
                Space::Constant => ParameterKind::Constant(elements),
                Space::Global | Space::Private | Space::Generic => ParameterKind::Global(elements),
            }
        }
        _ => ParameterKind::Value(data_type(types, sources, parameter.ty, &mut { MOST_MEMBERS })),
    };
    let type_name = type_name(types, sources, parameter.ty, parameter.typedef);
    Parameter { name: sources.text(parameter.name).to_owned(), type_name, kind, qualifiers }
}

/// The type as it was declared, without qualifiers or spaces.
fn type_name(types: &Types, sources: &Sources, ty: Ty, typedef: Option<(Symbol, Ty)>) -> String {
    match (types.kind(ty), typedef) {
        (Kind::Image(shape, _), _) => IMAGE_NAMES[shape as usize].0.to_owned(),
        (_, Some((name, named))) if named.plain() == ty.plain() => sources.text(name).to_owned(),
        (Kind::Pointer(pointee), _) => type_name(types, sources, pointee, typedef) + "*",
        _ => types.name(ty.plain(), sources),
    }
}

/// Structs of structs can double at each level. Those that come after this many members are left as bytes.
const MOST_MEMBERS: usize = 4096;

fn data_type(types: &Types, sources: &Sources, ty: Ty, room: &mut usize) -> DataType {
    let size = types.stride(ty).max(1);
    match types.kind(ty) {
        Kind::Numbers(Base::Bool, count) => DataType::Numbers { scalar: Scalar::I8, signed: false, count, size },
        Kind::Numbers(base, count) => {
            DataType::Numbers { scalar: base.scalar(), signed: base.is_signed(), count, size }
        }
        Kind::Array(element, Some(length)) if *room > 0 => {
            let before = *room;
            let ty = data_type(types, sources, element, room);
            *room = room.saturating_sub(before - *room + 2);
            let member = |index: u32| Member { name: index.to_string(), ty: ty.clone(), offset: index * ty.size() };
            DataType::Bytes { size, members: (0..length.min(2)).map(member).collect() }
        }
        Kind::Record(record) if *room > 0 => {
            let (fields, mut members) = (&types.records[record].fields, Vec::new());
            *room = room.saturating_sub(fields.len());
            for field in fields.iter().filter(|field| types.size(field.ty) > Some(0)) {
                match data_type(types, sources, field.ty, room) {
                    DataType::Bytes { members: inner, .. } if field.name == Symbol::default() => {
                        members.extend(inner.into_iter().map(|it| Member { offset: field.offset + it.offset, ..it }));
                    }
                    ty => members.push(Member { name: sources.text(field.name).to_owned(), ty, offset: field.offset }),
                }
            }
            DataType::Bytes { size, members }
        }
        _ => DataType::Bytes { size, members: Vec::new() },
    }
}
