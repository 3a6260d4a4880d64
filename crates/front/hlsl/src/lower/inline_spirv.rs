//! Inline SPIR-V: instructions, built-in variables, modes and decorations that the source names by number.

use abreast_ir::Effect;
use abreast_ir::shader::spirv;
use abreast_ir::shader::{
    BuiltIn, Decoration, DecorationOperands, ExecutionMode, SpirvInstruction, SpirvOperand, VariableAttributes,
};

use super::arithmetic::scalar_of;
use super::copies::Stream;
use super::interface::Context;
use super::pipeline::Operands;
use super::places::{Location, Place};
use super::semantics::{Form, SystemValue};
use super::{Lowering, Rows, Unit};
use crate::ast::{Attribute, Declaration, ExprId, Function, TYPE_OPERAND};
use crate::types::Type;

impl Unit<'_> {
    fn words(&mut self, attribute: &Attribute) -> Vec<u32> {
        (0..attribute.arguments.len()).map(|index| self.argument(attribute, index).unwrap_or(0)).collect()
    }

    /// Notes the capabilities and extensions that a declaration in use asks for.
    pub(super) fn require(&mut self, declaration: &Declaration) {
        for attribute in &declaration.attributes {
            if attribute.name == "vk::ext_capability" {
                let capability = self.words(attribute)[0];
                let known = &mut self.module.shaders.requirements.capabilities;
                known.extend(Some(capability).filter(|capability| !known.contains(capability)));
            } else if attribute.name == "vk::ext_extension" {
                let extension = self.program.string(attribute.arguments[0]).map(String::from);
                if extension.is_none() {
                    self.report.error(attribute.span, "`vk::ext_extension` needs a string");
                }
                let known = &mut self.module.shaders.requirements.extensions;
                known.extend(extension.filter(|extension| !known.contains(extension)));
            }
        }
    }

    /// The decorations of a resource, an interface variable or a member.
    pub(super) fn decorations(&mut self, declaration: &Declaration) -> Vec<Decoration> {
        self.require(declaration);
        declaration.attributes.iter().filter_map(|attribute| self.decoration(attribute)).collect()
    }

    fn decoration(&mut self, attribute: &Attribute) -> Option<Decoration> {
        let flag = |decoration| {
            Some(Decoration { number: decoration as u32, operands: DecorationOperands::Words(Vec::new()) })
        };
        let operands = match attribute.name {
            "spv::nonwritable" => return flag(spirv::Decoration::NonWritable),
            "spv::nonreadable" => return flag(spirv::Decoration::NonReadable),
            "vk::ext_decorate" => DecorationOperands::Words(self.words(attribute).split_off(1)),
            "vk::ext_decorate_id" => DecorationOperands::Constants(self.words(attribute).split_off(1)),
            "vk::ext_decorate_string" => {
                let texts = attribute.arguments[1..].iter().map(|&text| self.program.string(text).map(String::from));
                let Some(texts) = texts.collect() else {
                    self.report.error(attribute.span, "`vk::ext_decorate_string` needs strings after the number");
                    return None;
                };
                DecorationOperands::Strings(texts)
            }
            _ => return None,
        };
        Some(Decoration { number: self.argument(attribute, 0)?, operands })
    }

    /// Refuses the decorations of a function, a parameter or a local, of which nothing is left to decorate in SPIR-V.
    /// Those that only allow something, or that hold anyway, can be left out.
    pub(super) fn refuse_decorations(&mut self, declaration: &Declaration) {
        use spirv::Decoration::*;
        let is_optional = |number| {
            [RelaxedPrecision, Restrict, Aliased, RestrictPointer, AliasedPointer].iter().any(|&it| it as u32 == number)
        };
        self.require(declaration);
        // With a semantic, they are those of a stage variable.
        for attribute in declaration.attributes.iter().filter(|_| declaration.semantic.is_none()) {
            if let Some(Decoration { number, .. }) = self.decoration(attribute).filter(|it| !is_optional(it.number)) {
                let place = "is supported only on resources, members of buffers and stage variables";
                self.report.error(attribute.span, format!("`{}` with decoration {number} {place}", attribute.name));
            }
        }
    }

    /// Adds a mode from its number and its operands.
    pub(super) fn numbered_mode(&mut self, attribute: &Attribute) {
        let words = self.words(attribute);
        match ExecutionMode::from_u32(words[0]) {
            Some(mode) => self.add_mode(mode, &words[1..]),
            None => _ = self.report.error(attribute.span, format!("{} is not an execution mode", words[0])),
        }
    }
}

impl Lowering<'_, '_> {
    /// A static with `vk::ext_builtin_input` or `vk::ext_builtin_output`.
    pub(super) fn numbered_builtin(&mut self, declaration: &Declaration) -> Place {
        let (ty, is_output) = (declaration.ty, declaration.attribute("vk::ext_builtin_output").is_some());
        let name = if is_output { "vk::ext_builtin_output" } else { "vk::ext_builtin_input" };
        let Some(builtin) = self.unit.attribute_number(declaration, name).and_then(BuiltIn::from_u32) else {
            self.error(format!("`{}` has no number of a built-in variable", declaration.name));
            return Place { ty, location: Location::Nowhere };
        };
        let attributes = VariableAttributes { decorations: self.unit.decorations(declaration), ..Default::default() };
        let mode = (builtin == BuiltIn::FragStencilRefEXT).then_some(ExecutionMode::StencilRefReplacingEXT);
        let system = SystemValue { builtin, form: Form::Number(ty), per_vertex: false, mode };
        let leaf = self.unit.builtin(system, &Context::new(is_output), attributes, &declaration.name, declaration.span);
        self.interface_place(ty, leaf, None)
    }

    /// A call of a function that has `vk::ext_instruction`.
    pub(super) fn numbered_instruction(
        &mut self,
        function: &Function,
        attribute: &Attribute,
        exprs: &[ExprId],
    ) -> Place {
        let (span, ty) = (self.ir.span, function.declaration.ty);
        self.unit.require(&function.declaration);
        let mut operands = Operands::default();
        if let Some(attribute) = function.declaration.attribute(TYPE_OPERAND) {
            operands
                .kinds
                .push(SpirvOperand::Type(self.unit.operand_layout(self.program[attribute.arguments[0]].ty, &[])));
        }
        let types: Vec<Type> = exprs.iter().map(|&expr| self.program[expr].ty).collect();
        for (&parameter, &expr) in function.parameters.iter().zip(exprs) {
            let declaration = &self.program[parameter].declaration;
            if declaration.attribute("vk::ext_literal").is_some() {
                let words = self.program.evaluate(expr).unwrap_or_default();
                if words.is_empty() {
                    self.unit.report.error(self.program[expr].span, "a literal operand must be a constant");
                }
                let scalar = scalar_of(declaration.ty);
                operands.kinds.extend(words.iter().map(|word| SpirvOperand::Literal(word.bits(scalar) as u32)));
            } else if declaration.attribute("vk::ext_reference").is_some() {
                let place = self.place(expr);
                let place = if let Location::Memory(_) = place.location { place } else { self.temporary_copy(&place) };
                self.add_pointer(&mut operands, &place);
            } else {
                let value = self.operand(expr);
                let first = operands.kinds.len();
                self.add_values(&mut operands, std::slice::from_ref(&value));
                if !self.types.contents(value.ty).resources {
                    operands.kinds.truncate(first);
                    operands.kinds.push(SpirvOperand::Object(self.unit.operand_layout(value.ty, &types)));
                }
            }
        }
        self.ir.span = span;
        let set = attribute.arguments.get(1).and_then(|&set| self.program.string(set)).filter(|set| !set.is_empty());
        let instruction = SpirvInstruction {
            opcode: self.unit.argument(attribute, 0).unwrap_or(0),
            set: set.map(Into::into),
            operands: operands.kinds,
            result: (ty != Type::Void).then(|| self.unit.operand_layout(ty, &types)),
            ..SpirvInstruction::default()
        };
        let op = abreast_ir::Op::Shader(self.unit.module.shaders.spirv_op(instruction, Effect::Writes));
        let (mut leaves, mut results) = (Vec::new(), Vec::new());
        self.types.all_leaves(ty, &mut |leaf, _| {
            let (row, count) = self.unit.row_type(leaf);
            results.extend(std::iter::repeat_n(row, count));
            leaves.push((leaf, count));
            true
        });
        let call = self.ir.instruction(op, &operands.values, &results);
        let mut values = self.ir.function.results(call).iter().copied();
        let take = |(leaf, count)| Place::value(leaf, values.by_ref().take(count).collect::<Rows>());
        let mut stream: Stream = leaves.into_iter().map(take).collect();
        if !ty.is_aggregate() {
            return stream.pop_front().unwrap_or(Place::VOID);
        }
        let result = self.slot("result", ty);
        self.pour(&result, &mut stream);
        result
    }
}
