//! Atomic operations. Each acquires and releases, as it does on x86, so that a lock which works there works here.

use abreast_cpu::machine::{Class, NONE, Role, VReg};
use abreast_cpu::select::Select;
use abreast_ir::Atomic;
use abreast_lanes::code::{Place, Value};

use super::Selector;
use crate::encode::{Form, SCRATCH, SECOND_SCRATCH};
use crate::opcode::*;

impl Selector<'_> {
    /// Returns the old value.
    pub(super) fn atomic(&mut self, operands: &[Value], place: Place, op: Atomic) -> VReg {
        let memory = self.memory(operands, place);
        let (pointer, wide) = (self.pointer(memory), self.is_wide(operands[2]));
        if op == Atomic::Or {
            return self.general(LDAR.upper(wide), &[pointer]);
        }
        // Only a comparison has two different ones: what it expects, and what it stores.
        let [first, last] = [operands[2], operands[operands.len() - 1]].map(|value| self.register(value, 0));
        match op {
            _ if !self.has_lse => self.exclusive_loop(op, wide, [pointer, first, last]),
            Atomic::CompareExchange => {
                let old = self.reuse(first);
                let numbers = [self.operand(last, Role::Use), self.operand(pointer, Role::Use), 0, NONE];
                self.form(Form::Plain(CASAL.upper(wide), numbers));
                self.finish();
                old
            }
            _ => self.general(if op == Atomic::Add { LDADDAL } else { SWPAL }.upper(wide), &[pointer, first]),
        }
    }

    /// It is one instruction of the machine IR, since a spill between the load and the store could make that fail for
    /// ever.
    fn exclusive_loop(&mut self, op: Atomic, wide: bool, inputs: [VReg; 3]) -> VReg {
        let result = self.new_register(Class::General);
        let old = self.operand(result, Role::EarlyDef);
        let [pointer, first, last] = inputs.map(|input| self.operand(input, Role::Use));
        let store = Form::Plain(STLXR.upper(wide), [last, pointer, NONE, NONE]);
        let steps: &[Form] = match op {
            Atomic::Add => &[
                Form::Plain(ADD.wide(wide).on(&[SCRATCH]), [NONE, old, first, NONE]),
                Form::Plain(STLXR.upper(wide).on(&[SCRATCH]), [NONE, pointer, NONE, NONE]),
            ],
            Atomic::CompareExchange => &[
                Form::Plain(CMP.wide(wide), [NONE, old, first, NONE]),
                Form::Plain(B_COND.branch_if(NOT_EQUAL).ahead(3), [NONE; 4]),
                store,
            ],
            _ => &[store],
        };
        self.form(Form::Plain(LDAXR.upper(wide), [old, pointer, NONE, NONE]));
        steps.iter().for_each(|&step| self.form(step));
        self.form(Form::Plain(CBNZ.on(&[SECOND_SCRATCH]).ahead(-1 - steps.len() as i32), [NONE; 4]));
        self.finish();
        result
    }
}
