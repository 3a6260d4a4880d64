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
        wave_size: None,
        faults_on_dropped_write: true,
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
            let elements = data_type(types, sources, pointee, false);
            match pointee.space() {
                Space::Local => ParameterKind::Local(elements),
                Space::Constant => ParameterKind::Constant(elements),
                Space::Global | Space::Private => ParameterKind::Global(elements),
            }
        }
        _ => ParameterKind::Value(data_type(types, sources, parameter.ty, true)),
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

fn data_type(types: &Types, sources: &Sources, ty: Ty, with_members: bool) -> DataType {
    let size = types.stride(ty).max(1);
    match types.kind(ty) {
        Kind::Numbers(Base::Bool, count) => DataType::Numbers { scalar: Scalar::I8, signed: false, count, size },
        Kind::Numbers(base, count) => {
            DataType::Numbers { scalar: base.scalar(), signed: base.is_signed(), count, size }
        }
        Kind::Record(record) if with_members => {
            let named = types.records[record]
                .fields
                .iter()
                .filter(|field| field.name != Symbol::default() && types.size(field.ty) > Some(0));
            let members = named.map(|field| Member {
                name: sources.text(field.name).to_owned(),
                ty: data_type(types, sources, field.ty, false),
                offset: field.offset,
            });
            DataType::Bytes { size, members: members.collect() }
        }
        _ => DataType::Bytes { size, members: Vec::new() },
    }
}
