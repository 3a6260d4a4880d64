//! The types that the source declares by their instructions. Their values are ids, as numbers are.

use abreast_ir::shader::{Handle, SpirvInstruction, SpirvOperand, is_laid_out};
use abreast_ir::{Layout, LayoutData, Type};
use spirv::{Op, StorageClass};

use super::Emitter;
use crate::writer::Id;

/// What an `OpTypePointer` into a buffer points to.
fn buffer_pointee(instruction: &SpirvInstruction) -> Option<Layout> {
    let [SpirvOperand::Literal(class), SpirvOperand::Type(pointee)] = instruction.operands[..] else { return None };
    let is_buffer = StorageClass::from_u32(class).is_some_and(is_laid_out);
    (instruction.opcode == Op::TypePointer as u32 && is_buffer).then_some(pointee)
}

impl<'a> Emitter<'a> {
    fn declaration_of(&self, ty: Type) -> Option<&'a SpirvInstruction> {
        let shaders = &self.module.shaders;
        if let &Handle::Stated(index) = shaders.handle(ty)? { shaders.instructions.get(index as usize) } else { None }
    }

    /// Whether a value of this type is no id, but is followed to the variable that it names.
    pub fn is_symbolic(&self, ty: Type) -> bool {
        matches!(ty, Type::Handle(_) | Type::Pointer(_)) && self.declaration_of(ty).is_none()
    }

    /// Whether a value of type `pointer` points into a buffer, at an object of this layout.
    pub fn points_into_buffer(&self, pointer: Type, layout: Layout) -> bool {
        self.declaration_of(pointer).and_then(buffer_pointee) == Some(layout)
    }

    /// Declares each, in the order of the table, in which a type comes after those that it is made from.
    pub fn declare_stated_types(&mut self) {
        for ty in (0..self.module.shaders.handles.len()).map(|index| Type::Handle(index as u16)) {
            let Some(instruction) = self.declaration_of(ty) else { continue };
            let explicit = buffer_pointee(instruction).is_some();
            let operands: Vec<u32> = instruction.operands.iter().map(|&it| self.fixed_operand(it, explicit)).collect();
            let id = self.writer.declare(Op::from_u32(instruction.opcode).unwrap_or(Op::Nop), None, &operands);
            self.writer.set_value_type(ty, id);
        }
    }

    /// An operand that is not one of the operation's own.
    pub fn fixed_operand(&mut self, operand: SpirvOperand, explicit: bool) -> Id {
        let value = |layout| {
            if let LayoutData::Value { ty, signed } = self.module.layouts[layout] { Some((ty, signed)) } else { None }
        };
        match operand {
            SpirvOperand::Literal(word) => word,
            SpirvOperand::Constant(layout, bits) => {
                let (ty, signed) = value(layout).unwrap_or((Type::I32, false));
                self.writer.constant(ty, signed, bits)
            }
            SpirvOperand::Type(layout) => match value(layout).and_then(|(ty, _)| self.module.shaders.handle(ty)) {
                Some(&handle) => self.handle_type(handle),
                None => self.layout_type(layout, explicit),
            },
            _ => self.fail("a type cannot be made from a value that is not constant"),
        }
    }
}
