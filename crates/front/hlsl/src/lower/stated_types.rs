//! The types of inline SPIR-V. One that is a number becomes that number; any other is a handle that stands for its
//! instruction.

use abreast_ir::shader::spirv::{Op, StorageClass};
use abreast_ir::shader::{Handle, SpirvInstruction, SpirvOperand};
use abreast_ir::{self as ir, LayoutData};

use super::Unit;
use super::memory::Format;
use crate::ast::{Declaration, Number};
use crate::layout::Rule;
use crate::types::{Stated, StatedOperand, Type};

/// What an `OpTypePointer` into a buffer points to.
fn buffer_pointee(stated: &Stated) -> Option<Type> {
    let &[StatedOperand::Literal(class), StatedOperand::Type(pointee)] = stated.operands.as_deref()? else {
        return None;
    };
    let is_buffer = StorageClass::from_u32(class).is_some_and(ir::shader::is_laid_out);
    (stated.opcode == Op::TypePointer as u32 && is_buffer).then_some(pointee)
}

impl Unit<'_> {
    /// The number that a type is, and whether it is signed.
    fn as_number(&self, ty: Type) -> Option<(ir::Type, bool)> {
        use StatedOperand::{Literal, Type as Of};
        let Some(stated) = self.program.types.as_stated(ty) else {
            let numeric = ty.numeric().filter(|numeric| numeric.shape.count() == 1)?;
            return Some((super::layouts::value_scalar(numeric.scalar).into(), numeric.scalar.is_signed()));
        };
        Some(match (Op::from_u32(stated.opcode)?, stated.operands.as_deref()?) {
            (Op::TypeInt, &[Literal(bits @ (8 | 16 | 32 | 64)), Literal(signed @ 0..=1)]) => {
                (ir::Scalar::integer(bits / 8)?.into(), signed == 1)
            }
            (Op::TypeFloat, &[Literal(16)]) => (ir::Scalar::F16.into(), false),
            (Op::TypeFloat, &[Literal(32)]) => (ir::Type::F32, false),
            (Op::TypeFloat, &[Literal(64)]) => (ir::Scalar::F64.into(), false),
            (Op::TypeVector, &[Of(component), Literal(count @ 2..=4)]) if component != ty => {
                let (component, signed) = self.as_number(component).filter(|it| it.0.count() == 1)?;
                (ir::Type::vector(component.scalar(), count as u8), signed)
            }
            _ => return None,
        })
    }

    /// The IR's type for a stated one, and whether it is signed.
    pub(super) fn stated_type(&mut self, ty: Type) -> (ir::Type, bool) {
        let program = self.program;
        let stated = program.types.as_stated(ty).expect("the caller has matched it");
        if let Some(&known) = self.stated_types.get(&ty) {
            return known.unwrap_or_else(|| {
                self.report
                    .error(stated.span, format!("`{}` is made from itself, which is not supported", stated.name));
                (ir::Type::I32, false)
            });
        }
        self.stated_types.insert(ty, None);
        self.require(&Declaration { attributes: stated.attributes.clone(), ..Declaration::new("", ty, stated.span) });
        let made = self.as_number(ty).unwrap_or_else(|| (self.stated_handle(stated), false));
        self.stated_types.insert(ty, Some(made));
        made
    }

    fn stated_handle(&mut self, stated: &Stated) -> ir::Type {
        if stated.operands.is_none() {
            self.report.error(stated.span, format!("`{}` is used, but this function is never called", stated.name));
        }
        let format = buffer_pointee(stated).map_or(Format::VALUE, |_| self.pointee_format());
        let operand = |&operand: &StatedOperand| match operand {
            StatedOperand::Type(ty) => SpirvOperand::Type(self.layout(ty, format)),
            StatedOperand::Constant(scalar, value) => {
                SpirvOperand::Constant(self.layout(scalar.ty(), Format::VALUE), Number::Int(value).bits(scalar))
            }
            StatedOperand::Literal(word) => SpirvOperand::Literal(word),
        };
        let operands = stated.operands.iter().flatten().map(operand).collect();
        let instruction = SpirvInstruction { opcode: stated.opcode, operands, ..SpirvInstruction::default() };
        let handle = Handle::Stated(self.module.shaders.spirv_instruction(instruction));
        self.module.shaders.handle_type(handle)
    }

    fn pointee_format(&self) -> Format {
        Format::of(Rule::of_buffer(&self.program.options, false))
    }

    pub(super) fn stated_layout(&mut self, ty: Type, stated: &Stated, format: Format) -> LayoutData {
        let (value, signed) = self.stated_type(ty);
        if format.rule != Rule::Private && stated.extent.is_none_or(|(size, _)| size < value.size()) {
            let message =
                format!("`{}` cannot lie in a buffer without a size of at least {}", stated.name, value.size());
            self.report.error(stated.span, message);
        }
        LayoutData::Value { ty: value, signed }
    }

    /// The layout of an instruction's operand or result. What one of `operands` points to is as the buffer has it.
    pub(super) fn operand_layout(&mut self, ty: Type, operands: &[Type]) -> ir::Layout {
        let types = &self.program.types;
        let is_pointee = operands.iter().any(|&operand| types.as_stated(operand).and_then(buffer_pointee) == Some(ty));
        let format = if is_pointee { self.pointee_format() } else { Format::VALUE };
        if is_pointee
            && !types.all_leaves(ty, &mut |leaf, _| types.first_scalar(leaf) != Some(crate::types::Scalar::Bool))
        {
            self.report.error(self.program.end, "inline SPIR-V cannot move a `bool` to or from a buffer");
        }
        self.layout(ty, format)
    }
}
