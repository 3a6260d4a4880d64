//! The types of inline SPIR-V: `vk::SpirvType`, `vk::SpirvOpaqueType`, `vk::ext_type`, and their operands.

use abreast_ir::shader::spirv::Op;
use abreast_source::Span;

use super::Parser;
use super::scopes::{Entity, Scope};
use crate::ast::{Attribute, ExprId, ExprKind, Function, FunctionId, TYPE_OPERAND};
use crate::objects::{Object, ObjectKind};
use crate::report::Result;
use crate::tokens::split_library;
use crate::types::{Scalar, Stated, StatedOperand, TemplateArgument, Type};

pub const NAMES: [&str; 4] = ["SpirvType", "SpirvOpaqueType", "ext_type", "ext_result_id"];

/// The templates of namespace `vk` that are written in HLSL.
pub const TEMPLATES: &[(&str, &str)] = &[
    ("integral_constant", "template < typename T, T v > struct integral_constant { static const T value = v; };"),
    ("Literal", "template < typename T > struct Literal {};"),
];

/// The instructions that make a type that HLSL has too, and that hosts can therefore bind.
const KNOWN_TYPES: [(Op, ObjectKind); 3] = [
    (Op::TypeAccelerationStructureKHR, ObjectKind::AccelerationStructure),
    (Op::TypeRayQueryKHR, ObjectKind::RayQuery),
    (Op::TypeSampler, ObjectKind::Sampler { comparison: false }),
];

impl<'a> Parser<'a> {
    /// One of [`TEMPLATES`], which is declared when it is first named.
    pub(super) fn library_template(&mut self, name: &str) -> Option<Entity> {
        let &(name, text) = TEMPLATES.iter().find(|entry| entry.0 == name)?;
        if !self.library_templates.contains_key(name) {
            let (scope, start) = (self.scopes.push(Scope::with_prefix("vk::")), self.tokens.len());
            split_library(text, self.span(), &mut self.tokens);
            self.elsewhere(start + 1, scope, Self::declaration).ok()?;
            self.library_templates.insert(name, self.lookup_in(scope, name)?);
        }
        self.library_templates.get(name).copied()
    }

    /// The arguments of an instance of one of [`TEMPLATES`].
    fn library_arguments(&self, ty: Type, name: &str) -> Option<&[TemplateArgument]> {
        let (Type::Struct(id), &Entity::Template(template)) = (ty, self.library_templates.get(name)?) else {
            return None;
        };
        Some(&self.structs[id].instance.as_ref().filter(|instance| instance.template == template)?.arguments)
    }

    fn integral_constant(&self, ty: Type) -> Option<(Scalar, i64)> {
        match *self.library_arguments(ty, "integral_constant")? {
            [TemplateArgument::Type(ty) | TemplateArgument::Const(ty), TemplateArgument::Value(value)] => {
                Some((ty.numeric()?.scalar, value))
            }
            _ => None,
        }
    }

    fn stated_operand(&self, argument: TemplateArgument) -> Option<StatedOperand> {
        let TemplateArgument::Type(ty) = argument else { return None };
        Some(match (self.library_arguments(ty, "Literal"), self.integral_constant(ty)) {
            (Some(&[TemplateArgument::Type(inner)]), _) => {
                StatedOperand::Literal(self.integral_constant(inner)?.1 as u32)
            }
            (Some(_), _) => return None,
            (_, Some((scalar, value))) => StatedOperand::Constant(scalar, value),
            _ => StatedOperand::Type(ty),
        })
    }

    /// One of [`NAMES`], from its arguments on.
    pub(super) fn stated_type(&mut self, template: &'static str, start: Span) -> Result<Type> {
        use TemplateArgument::{Type as Of, Value};
        let arguments = self.template_arguments()?;
        let (arguments, span) = (self.plain_arguments(arguments)?, self.since(start));
        let name = format!("vk::{template}<{}>", self.argument_names(&arguments));
        let (opcode, extent, operands) = match (template, &arguments[..]) {
            ("ext_result_id", &[Of(ty)]) => return Ok(ty),
            ("ext_type", &[Value(number)]) => {
                let message = || format!("no function has the attribute `vk::ext_type_def({number}, …)`");
                return self.numbered_types.get(&number).copied().ok_or_else(|| self.error(span, message()));
            }
            ("SpirvOpaqueType", [Value(opcode), operands @ ..]) => (*opcode, None, operands),
            ("SpirvType", [Value(opcode), Value(size @ 1..=0xffff), Value(alignment @ 1..=0xffff), operands @ ..])
                if alignment.count_ones() == 1 =>
            {
                (*opcode, Some((*size as u32, *alignment as u32)), operands)
            }
            _ => return Err(self.error(span, format!("`{name}` is not a type"))),
        };
        let operands: Option<Vec<_>> = operands.iter().map(|&operand| self.stated_operand(operand)).collect();
        let message = "an operand must be a type, a `vk::integral_constant`, or a `vk::Literal` of one";
        let operands = Some(operands.ok_or_else(|| self.error(span, message))?);
        let attributes = Vec::new();
        self.new_stated(Stated { name, span, template, arguments, opcode: opcode as u32, extent, operands, attributes })
    }

    fn new_stated(&mut self, stated: Stated) -> Result<Type> {
        let Some(op) = Op::from_u32(stated.opcode).filter(|op| format!("{op:?}").starts_with("Type")) else {
            return Err(
                self.error(stated.span, format!("{} is not an instruction that declares a type", stated.opcode))
            );
        };
        let types = &mut self.program.types;
        if let Some(&(_, kind)) = KNOWN_TYPES.iter().find(|known| known.0 == op) {
            return Ok(types.intern_object(Object::plain(kind, Type::Void)));
        }
        let next = types.stated.len() as u32;
        let number = *self.stated_numbers.entry((stated.template, stated.arguments.clone())).or_insert(next);
        types.stated.extend((number == next).then_some(stated));
        Ok(types.intern_object(Object { number, ..Object::plain(ObjectKind::Stated, Type::Void) }))
    }

    /// Makes an instruction of the one function that DXC's headers leave to the compiler, as it takes a type.
    pub(super) fn complete_built_in(&mut self, function: &mut Function, name: &str, arguments: &[TemplateArgument]) {
        if let ("__builtin_spv_CooperativeMatrixLengthKHR", &[TemplateArgument::Type(ty)]) = (name, arguments) {
            let span = function.declaration.span;
            let opcode = self.add_integer(Op::CooperativeMatrixLengthKHR as i64, Scalar::Uint, span);
            let operand = self.add(ExprKind::Construct([].into()), ty, span);
            let attribute = |(name, argument)| Attribute { name, arguments: vec![argument], span };
            function
                .declaration
                .attributes
                .extend([("vk::ext_instruction", opcode), (TYPE_OPERAND, operand)].map(attribute));
        }
    }

    /// Notes what an alias asks for, which a shader then needs if it uses the type.
    pub(super) fn require_for_type(&mut self, ty: Type, attributes: Vec<Attribute>) {
        if let Some(Object { kind: ObjectKind::Stated, number, .. }) = self.program.types.object(ty) {
            self.program.types.stated[number as usize].attributes.extend(attributes);
        }
    }

    /// Makes the type that a function with `vk::ext_type_def` stands for. A call of it gives the operands.
    pub(super) fn declare_numbered_type(&mut self, function: FunctionId) -> Result<()> {
        let declaration = &self.program[function].declaration;
        let Some(attribute) = declaration.attribute("vk::ext_type_def").cloned() else { return Ok(()) };
        let attributes = declaration.attributes.clone();
        let number = self.require_constant(attribute.arguments[0])?;
        let opcode = self.require_constant(attribute.arguments[1])? as u32;
        let (name, arguments) = (format!("vk::ext_type<{number}>"), vec![TemplateArgument::Value(number)]);
        let stated = Stated {
            name,
            span: attribute.span,
            template: "ext_type",
            arguments,
            opcode,
            extent: None,
            operands: None,
            attributes,
        };
        let ty = self.new_stated(stated)?;
        self.numbered_types.insert(number, ty);
        Ok(())
    }

    /// The size and alignment of a scalar or a vector, which `vk::ext_type_def` cannot state.
    fn natural_extent(&self, opcode: u32, operands: &[StatedOperand]) -> Option<(u32, u32)> {
        match (Op::from_u32(opcode)?, operands) {
            (Op::TypeInt | Op::TypeFloat, &[StatedOperand::Literal(bits @ (8 | 16 | 32 | 64)), ..]) => {
                Some((bits / 8, bits / 8))
            }
            (Op::TypeVector, &[StatedOperand::Type(component), StatedOperand::Literal(count @ 2..=4)]) => {
                let stated = self.program.types.as_stated(component).and_then(|stated| stated.extent);
                let bytes = component.numeric().map(|numeric| numeric.scalar.bytes()).or(stated.map(|it| it.0))?;
                Some((bytes * count, bytes * count.next_power_of_two()))
            }
            _ => None,
        }
    }

    /// A call of a function with `vk::ext_type_def`, which defines the type and does nothing when it runs.
    pub(super) fn define_numbered_type(
        &mut self,
        function: FunctionId,
        arguments: &[ExprId],
        span: Span,
    ) -> Result<ExprId> {
        let mut operands = Vec::new();
        for (parameter, &argument) in self.program[function].parameters.clone().into_iter().zip(arguments) {
            let (declaration, ty) = (&self.program[parameter].declaration, self.ty(argument));
            operands.push(match ty.numeric() {
                _ if declaration.attribute("vk::ext_literal").is_some() => {
                    StatedOperand::Literal(self.require_constant(argument)? as u32)
                }
                Some(numeric) if declaration.attribute("vk::ext_reference").is_none() => {
                    StatedOperand::Constant(numeric.scalar, self.require_constant(argument)?)
                }
                _ => StatedOperand::Type(ty),
            });
        }
        let attribute = self.program[function].declaration.attribute("vk::ext_type_def");
        let number = attribute.and_then(|attribute| self.program.integer(attribute.arguments[0]));
        let object = number.and_then(|number| self.program.types.object(*self.numbered_types.get(&number)?));
        if let Some(Object { kind: ObjectKind::Stated, number, .. }) = object {
            let extent = self.natural_extent(self.program.types.stated[number as usize].opcode, &operands);
            let stated = &mut self.program.types.stated[number as usize];
            (stated.operands, stated.extent) = (Some(operands), extent);
        }
        let nothing = self.add_integer(0, Scalar::Int, span);
        self.cast(nothing, Type::Void, span)
    }
}
