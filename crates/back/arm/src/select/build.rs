//! The common patterns of operands.

use abreast_cpu::machine::{Class, NONE, Role, VReg};
use abreast_ir::Scalar;
use abreast_lanes::code::{Type, Value};

use super::Selector;
use crate::encode::Form;
use crate::opcode::Opcode;

impl Selector<'_> {
    /// The bytes in each of a value's scalars.
    pub(super) fn size(&self, value: Value) -> u32 {
        self.ty(value).scalar().size()
    }

    pub(super) fn has_long_lanes(&self, value: Value) -> bool {
        self.ty(value) == Type::Vector(Scalar::I64)
    }

    /// Whether an operand of a vector operation gives each part of its result the same.
    pub(super) fn is_alike(&self, operand: Value, result: Value) -> bool {
        self.size(operand) == self.size(result) && !self.ty(operand).is_uniform() && self.is_same_in_each_part(operand)
    }

    pub(super) fn form(&mut self, form: Form) {
        self.add_form(form, 16);
    }

    /// Ends an instruction with one form, whose first field is `first` and whose others are inputs.
    fn complete(&mut self, opcode: Opcode, first: u8, inputs: &[VReg]) {
        let mut numbers = [first, NONE, NONE, NONE];
        for (number, &input) in numbers[1..].iter_mut().zip(inputs) {
            *number = self.operand(input, Role::Use);
        }
        self.form(Form::Plain(opcode, numbers));
        self.finish();
    }

    pub(super) fn emit(&mut self, opcode: Opcode, class: Class, inputs: &[VReg]) -> VReg {
        let result = self.new_register(class);
        let first = self.operand(result, Role::Def);
        self.complete(opcode, first, inputs);
        result
    }

    /// With its result in a general register.
    pub(super) fn general(&mut self, opcode: Opcode, inputs: &[VReg]) -> VReg {
        self.emit(opcode, Class::General, inputs)
    }

    /// With its result in a vector register.
    pub(super) fn vector(&mut self, opcode: Opcode, inputs: &[VReg]) -> VReg {
        self.emit(opcode, Class::Vector, inputs)
    }

    /// The first field is an input too, which the result replaces.
    pub(super) fn over(&mut self, opcode: Opcode, replaced: VReg, inputs: &[VReg]) -> VReg {
        let result = self.reuse(replaced);
        self.complete(opcode, 0, inputs);
        result
    }

    /// There is no result but in the flags.
    pub(super) fn flags(&mut self, opcode: Opcode, inputs: &[VReg]) {
        self.complete(opcode, NONE, inputs);
    }

    /// Of general registers, with its one input in the second input's field.
    pub(super) fn general_of_second(&mut self, opcode: Opcode, input: VReg) -> VReg {
        let result = self.new_register(Class::General);
        let numbers = [self.operand(result, Role::Def), NONE, self.operand(input, Role::Use), NONE];
        self.form(Form::Plain(opcode, numbers));
        self.finish();
        result
    }
}
