//! The instructions for what the shared assembler asks for: copies, jumps, calls and checks.

use std::mem::offset_of;

use abreast_cpu::assemble::{Buffer, Encode, Frame, Integer, Label, Operands, Place};
use abreast_cpu::machine::{Address, Class, Condition, NONE, RegisterSets};
use abreast_cpu::{Isa, host};
use abreast_lanes::code::Guard;
use abreast_lanes::context::FrameHeader;

use crate::encode::{CONTEXT, Encoder, FRAME, Form, Immediate, RAX, RSP, Rm, at};
use crate::frame::{CALL_RELATIVE, PADDING, RETURN_ADDRESS};
use crate::opcode::*;

const MFENCE: &[u8] = &[0x0f, 0xae, 0xf0];

pub struct Assembler {
    encoder: Encoder,
    registers: RegisterSets,
    /// That of the current function.
    frame: Frame,
}

/// An integer that an instruction can hold.
fn word(integer: Integer) -> Option<i32> {
    if let Integer::Constant(bits) = integer { i32::try_from(bits as i64).ok() } else { None }
}

impl Assembler {
    fn rm(&self, place: Place) -> Rm {
        match place {
            Place::Register(register) => Rm::Register(register),
            Place::Slot(offset) if self.frame.is_entry => at(FRAME, offset as i32 - self.frame.spill_bytes as i32),
            Place::Slot(offset) => at(RSP, offset as i32),
            Place::Host(offset) => at(CONTEXT, offset),
        }
    }

    /// The stack that the current function takes below its return address.
    fn stack_bytes(&self) -> u32 {
        if self.frame.is_entry { 0 } else { self.frame.spill_bytes + PADDING }
    }

    /// The register that holds an integer, which is `scratch` if it was in none.
    fn in_register(&mut self, integer: Integer, scratch: u8) -> u8 {
        match integer {
            Integer::At(Place::Register(register)) => return register,
            Integer::At(slot) => self.copy(Class::General, 0, Place::Register(scratch), slot),
            Integer::Constant(bits) => self.immediate(scratch, bits),
        }
        scratch
    }

    fn compare_and_jump(&mut self, comparison: Form, condition: Condition, target: Label) {
        self.encoder.form(comparison);
        self.jump(Some(condition), target);
    }
}

impl Encode for Assembler {
    type Form = Form;

    const CONTEXT: u8 = CONTEXT;
    const FRAME: u8 = FRAME;

    fn new(isa: &dyn Isa, _: bool) -> Self {
        Self { encoder: Encoder::default(), registers: isa.registers(), frame: Frame::default() }
    }

    fn buffer(&mut self) -> &mut Buffer {
        &mut self.encoder.buffer
    }

    fn patch(_: u32, distance: i64) -> Option<u32> {
        i32::try_from(distance).ok().map(i32::cast_unsigned)
    }

    fn align(&mut self, bytes: usize) {
        self.encoder.align(bytes);
    }

    fn form(&mut self, form: &Form, operands: Operands<'_>) {
        let [reg, vvvv, mask] = [form.reg, form.vvvv, form.mask].map(|number| operands.register(number));
        let immediate = match form.immediate {
            Immediate::Register(number) => Immediate::Register(operands.register(number)),
            other => other,
        };
        let rm = match form.rm {
            Rm::Register(number) => self.rm(operands.place(number)),
            Rm::Memory(address) => Rm::Memory(operands.address(address)),
            Rm::Pool(_) => form.rm,
        };
        self.encoder.form(Form { reg, vvvv, mask, immediate, rm, ..*form });
    }

    fn copy(&mut self, class: Class, vector_bytes: u8, to: Place, from: Place) {
        self.encoder.copy(class, vector_bytes, self.rm(to), self.rm(from));
    }

    fn immediate(&mut self, register: u8, bits: u64) {
        self.encoder.load_immediate(register, bits);
    }

    fn address(&mut self, register: u8, address: Address) {
        self.encoder.form(Form::new(LEA.wide(true), register, Rm::Memory(address)));
    }

    fn fence(&mut self) {
        self.encoder.raw(MFENCE);
    }

    /// Only a jump back is short, since its distance is known.
    fn jump(&mut self, condition: Option<Condition>, target: Label) {
        let encoder = &mut self.encoder;
        let after_short = i64::from(encoder.buffer.position() + 2);
        let distance = encoder.buffer.position_of(target).map(|position| i64::from(position) - after_short);
        match (condition, distance.and_then(|distance| i8::try_from(distance).ok())) {
            (None, Some(distance)) => encoder.raw(&[0xeb, distance as u8]),
            (Some(condition), Some(distance)) => encoder.raw(&[0x70 | condition.0, distance as u8]),
            (None, None) => encoder.relative(&[0xe9], target),
            (Some(condition), None) => encoder.relative(&[0x0f, 0x80 | condition.0], target),
        }
    }

    fn lookup(&mut self, address: u8, scratch: u8, index: u8, table: Label) {
        let entry = Address { base: scratch, index, scale: 4, displacement: 0 };
        self.encoder.address_of(scratch, table);
        self.encoder.form(Form::new(MOVSXD, address, Rm::Memory(entry)));
        self.encoder.form(Form::new(ADD.wide(true), address, Rm::Register(scratch)));
    }

    fn jump_to(&mut self, address: u8) {
        self.encoder.form(Form::new(JMP, NONE, Rm::Register(address)));
    }

    fn call(&mut self, target: Label) {
        self.encoder.relative(CALL_RELATIVE, target);
    }

    fn prologue(&mut self, frame: Frame) -> u32 {
        self.frame = frame;
        if !frame.is_entry {
            self.encoder.take_stack(self.stack_bytes());
        }
        self.stack_bytes() + RETURN_ADDRESS
    }

    fn epilogue(&mut self) {
        self.encoder.leave(self.stack_bytes());
    }

    fn switch_gangs(&mut self) {
        let encoder = &mut self.encoder;
        let resume = at(FRAME, offset_of!(FrameHeader, resume) as i32);
        let back = encoder.buffer.label();
        encoder.address_of(RAX, back);
        encoder.copy_general(resume, Rm::Register(RAX));
        encoder.copy_general(Rm::Register(FRAME), at(FRAME, offset_of!(FrameHeader, next) as i32));
        encoder.form(Form::new(JMP, NONE, resume));
        encoder.buffer.bind(back);
    }

    fn jump_unless_below(&mut self, tested: Integer, limit: Integer, scratch: u8, failed: Label) {
        // One of them must be the operand that may be in memory; the limit is, unless it fits the instruction.
        let (place, other, is_tested) = match (tested, limit) {
            (Integer::At(tested), Integer::Constant(_)) => (tested, limit, true),
            (_, Integer::At(limit)) => (limit, tested, false),
            _ => unreachable!("the assembler compares constants itself"),
        };
        let (comparison, is_tested_first) = match word(other) {
            Some(word) => (Form::with_word(CMP_IMMEDIATE.wide(true), self.rm(place), word), is_tested),
            None => (Form::new(CMP.wide(true), self.in_register(other, scratch), self.rm(place)), !is_tested),
        };
        self.compare_and_jump(comparison, if is_tested_first { NOT_BELOW } else { NOT_ABOVE }, failed);
    }

    fn jump_unless_guarded(&mut self, guard: Guard, index: Integer, scratch: u8, failed: Label) {
        let (bound, condition) = match guard {
            Guard::None => return,
            Guard::SignedAtMost(bound) => (bound, GREATER),
            Guard::SignedAtLeast(bound) => (bound, LESS),
            Guard::UnsignedAtMost(bound) => (bound as i32, ABOVE),
            Guard::UnsignedAtLeast(bound) => (bound as i32, BELOW),
        };
        let index = self.in_register(index, scratch);
        self.compare_and_jump(Form::with_word(CMP_IMMEDIATE, Rm::Register(index), bound), condition, failed);
    }

    fn jump_if_pending(&mut self, target: Label) {
        self.compare_and_jump(Form::with_word(CMP_IMMEDIATE, at(CONTEXT, host::PENDING), 0), NOT_EQUAL, target);
    }

    fn tell_host(&mut self, offset: i32, value: Integer, scratch: u8) {
        if let Some(word) = word(value) {
            return self.encoder.form(Form::with_word(MOV_IMMEDIATE.wide(true), at(CONTEXT, offset), word));
        }
        let register = self.in_register(value, scratch);
        self.encoder.copy_general(at(CONTEXT, offset), Rm::Register(register));
    }

    fn tell_host_word(&mut self, offset: i32, word: u32) {
        self.encoder.form(Form::with_word(MOV_IMMEDIATE, at(CONTEXT, offset), word as i32));
    }

    fn trampoline(&mut self) -> u32 {
        self.encoder.trampoline()
    }

    fn thunk(&mut self, callee: Option<Label>, vector_bytes: u8) -> u32 {
        self.encoder.thunk(self.registers, vector_bytes, callee)
    }
}
