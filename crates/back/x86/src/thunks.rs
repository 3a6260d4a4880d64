//! The fixed pieces of code between the host and a kernel's functions.
//!
//! Inside a function the stack pointer is a multiple of 64.

use abreast_lanes::Target;

use crate::encode::{CONTEXT, Encoder, FRAME, Form, NONE, RDI, RSI, RSP, Rm, at};
use crate::host;
use crate::opcode::*;
use crate::operand::Class;
use crate::operand::members;

pub const RET: &[u8] = &[0xc3];
const VZEROUPPER: &[u8] = &[0xc5, 0xf8, 0x77];

/// With a return address, this many bytes keep the stack aligned.
pub const PADDING: i32 = 56;

impl Encoder {
    /// Copies a whole register, to or from another or memory.
    pub fn copy(&mut self, class: Class, vector_bytes: u8, to: Rm, from: Rm) {
        let [load, store] = match class {
            Class::General => [MOV.wide(true), MOV_STORE.wide(true)],
            Class::Vector => [VMOVUPS, VMOVUPS_STORE],
            _ => [KMOVW, KMOVW_STORE],
        };
        let length = if class == Class::Vector { vector_bytes } else { 16 };
        match (to, from) {
            (Rm::Register(to), from) => self.form(Form::vector(load, length, to, from)),
            (to, Rm::Register(from)) => self.form(Form::vector(store, length, from, to)),
            _ => unreachable!("the allocator never moves from memory to memory"),
        }
    }

    pub fn copy_general(&mut self, to: Rm, from: Rm) {
        self.copy(Class::General, 0, to, from);
    }

    pub fn grow_stack(&mut self, bytes: i32) {
        self.form(Form::with_word(SUB_IMMEDIATE.wide(true), Rm::Register(RSP), bytes));
    }

    /// `extern "C" fn(context, frame)`: resumes the gang that has that frame.
    pub fn trampoline(&mut self) {
        const KEPT: [u8; 6] = [3, FRAME, 12, 13, 14, CONTEXT];
        KEPT.iter().for_each(|&register| self.with_register(false, &[], 0x50, register));
        self.copy_general(Rm::Register(CONTEXT), Rm::Register(RDI));
        self.copy_general(Rm::Register(FRAME), Rm::Register(RSI));
        self.copy_general(host::stack(), Rm::Register(RSP));
        self.form(Form::new(VSTMXCSR, NONE, host::caller_mxcsr()));
        self.form(Form::new(VLDMXCSR, NONE, host::kernel_mxcsr()));
        self.form(Form::with_word(AND_IMMEDIATE.wide(true), Rm::Register(RSP), -64));
        self.grow_stack(PADDING);
        self.form(Form::new(CALL, NONE, at(FRAME, 0)));
        self.form(Form::new(VLDMXCSR, NONE, host::caller_mxcsr()));
        self.copy_general(Rm::Register(RSP), host::stack());
        KEPT.iter().rev().for_each(|&register| self.with_register(false, &[], 0x58, register));
        self.raw(VZEROUPPER);
        self.raw(RET);
    }

    /// A function that runs `call` and keeps every register. Returns the stack that it takes itself.
    pub fn preserving(&mut self, target: Target, vector_bytes: u8, call: impl FnOnce(&mut Self)) -> i32 {
        let mut size = 0;
        let mut places: Vec<(Class, Rm, Rm)> = Vec::new();
        for (class, bytes) in [(Class::Vector, vector_bytes.into()), (Class::General, 8), (Class::Mask, 8)] {
            for register in members(class.registers(target)) {
                places.push((class, Rm::Register(register), at(RSP, size)));
                size += bytes;
            }
        }
        let size = (size as u32).next_multiple_of(64) as i32 + PADDING;
        self.grow_stack(size);
        places.iter().for_each(|&(class, register, slot)| self.copy(class, vector_bytes, slot, register));
        call(self);
        places.iter().for_each(|&(class, register, slot)| self.copy(class, vector_bytes, register, slot));
        self.grow_stack(-size);
        self.raw(RET);
        size
    }

    pub fn call_slow_path(&mut self) {
        self.raw(VZEROUPPER);
        self.copy_general(Rm::Register(RDI), Rm::Register(CONTEXT));
        self.copy_general(Rm::Register(RSI), Rm::Register(FRAME));
        self.form(Form::new(CALL, NONE, host::slow_path()));
    }
}
