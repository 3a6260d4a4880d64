//! The stack, and the fixed pieces of code between the host and a kernel's functions.
//!
//! Inside a function the stack pointer is a multiple of 64.

use abreast_cpu::assemble::Label;
use abreast_cpu::host;
use abreast_cpu::machine::{Class, NONE, RegisterSets, members};

use crate::encode::{CONTEXT, Encoder, FRAME, Form, RAX, RDI, RSI, RSP, Rm, at};
use crate::opcode::*;

pub const RET: &[u8] = &[0xc3];
pub const CALL_RELATIVE: &[u8] = &[0xe8];
const VZEROUPPER: &[u8] = &[0xc5, 0xf8, 0x77];

/// With a return address, this many bytes keep the stack aligned.
pub const PADDING: u32 = 56;
pub const RETURN_ADDRESS: u32 = 8;

/// The shortest guard that a stack may end with.
const PAGE: u32 = 4096;

/// Where the trampoline keeps the caller's stack pointer, and the two floating-point states.
const CALLER_STACK: i32 = host::SAVED;
const CALLER_MXCSR: i32 = host::SAVED + 8;
const KERNEL_MXCSR: i32 = host::SAVED + 12;

impl Encoder {
    /// Copies a whole register, to or from another or memory.
    pub fn copy(&mut self, class: Class, vector_bytes: u8, to: Rm, from: Rm) {
        let [load, store] = match class {
            Class::General => [MOV.wide(true), MOV_STORE.wide(true)],
            Class::Vector => [VMOVUPS, VMOVUPS_STORE],
            Class::Mask => [KMOVW, KMOVW_STORE],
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

    fn grow_stack(&mut self, bytes: i32) {
        self.form(Form::with_word(SUB_IMMEDIATE.wide(true), Rm::Register(RSP), bytes));
    }

    /// Takes some stack, and first reads each whole page of it, so that it cannot step over a guard.
    pub fn take_stack(&mut self, bytes: u32) {
        for depth in (PAGE..=bytes).step_by(PAGE as usize) {
            self.form(Form::new(TEST, RAX, at(RSP, -(depth as i32))));
        }
        self.grow_stack(bytes as i32);
    }

    /// Gives back some stack, and returns.
    pub fn leave(&mut self, bytes: u32) {
        if bytes > 0 {
            self.grow_stack(-(bytes as i32));
        }
        self.raw(RET);
    }

    /// Takes the context and a frame, and resumes the gang that has that frame. Returns the most stack that it takes.
    pub fn trampoline(&mut self) -> u32 {
        const KEPT: [u8; 6] = [3, FRAME, 12, 13, 14, CONTEXT];
        KEPT.iter().for_each(|&register| self.short(PUSH, register));
        self.copy_general(Rm::Register(CONTEXT), Rm::Register(RDI));
        self.copy_general(Rm::Register(FRAME), Rm::Register(RSI));
        self.copy_general(at(CONTEXT, CALLER_STACK), Rm::Register(RSP));
        self.form(Form::new(VSTMXCSR, NONE, at(CONTEXT, CALLER_MXCSR)));
        self.form(Form::new(VLDMXCSR, NONE, at(CONTEXT, KERNEL_MXCSR)));
        self.form(Form::with_word(AND_IMMEDIATE.wide(true), Rm::Register(RSP), -64));
        self.take_stack(PADDING);
        self.form(Form::new(CALL, NONE, at(FRAME, 0)));
        self.form(Form::new(VLDMXCSR, NONE, at(CONTEXT, CALLER_MXCSR)));
        self.raw(VZEROUPPER);
        // Windows knows the end of a function by its having nothing but pops before the return.
        self.copy_general(Rm::Register(RSP), at(CONTEXT, CALLER_STACK));
        KEPT.iter().rev().for_each(|&register| self.short(POP, register));
        self.raw(RET);
        RETURN_ADDRESS + 8 * KEPT.len() as u32 + 64 + PADDING
    }

    /// A function that keeps `registers` around a call of `callee`, or of the slow path. Returns the stack that it takes.
    pub fn thunk(&mut self, registers: RegisterSets, vector_bytes: u8, callee: Option<Label>) -> u32 {
        let mut size: u32 = 0;
        let mut places: Vec<(Class, Rm, Rm)> = Vec::new();
        for (class, bytes) in [(Class::Vector, vector_bytes.into()), (Class::General, 8), (Class::Mask, 8)] {
            for register in members(registers[class as usize]) {
                places.push((class, Rm::Register(register), at(RSP, size as i32)));
                size += bytes;
            }
        }
        let size = size.next_multiple_of(64) + PADDING;
        self.take_stack(size);
        places.iter().for_each(|&(class, register, slot)| self.copy(class, vector_bytes, slot, register));
        match callee {
            Some(callee) => self.relative(CALL_RELATIVE, callee),
            None => self.call_slow_path(),
        }
        places.iter().for_each(|&(class, register, slot)| self.copy(class, vector_bytes, register, slot));
        self.leave(size);
        size + RETURN_ADDRESS
    }

    fn call_slow_path(&mut self) {
        self.raw(VZEROUPPER);
        self.copy_general(Rm::Register(RDI), Rm::Register(CONTEXT));
        self.copy_general(Rm::Register(RSI), Rm::Register(FRAME));
        self.form(Form::new(CALL, NONE, at(CONTEXT, host::SLOW_PATH)));
    }
}

#[cfg(test)]
mod tests {
    use iced_x86::{Decoder, DecoderOptions, Mnemonic};

    use super::*;

    #[test]
    fn a_frame_cannot_step_over_a_guard_page() {
        for spill_bytes in [0, 4032, 4096, 8128, 1 << 20] {
            let mut encoder = Encoder::default();
            encoder.take_stack(spill_bytes + PADDING);
            // The depths that are touched in turn: the return address, each probe, and a callee's return address.
            let mut depths = vec![0];
            for instruction in Decoder::new(64, &encoder.buffer.bytes, DecoderOptions::NONE) {
                depths.push(match instruction.mnemonic() {
                    Mnemonic::Sub => instruction.immediate(1) + u64::from(RETURN_ADDRESS),
                    _ => instruction.memory_displacement64().wrapping_neg(),
                });
            }
            assert_eq!(depths.last(), Some(&(u64::from(spill_bytes) + 64)));
            assert!(depths.windows(2).all(|pair| (1..=4096).contains(&(pair[1] - pair[0]))), "{depths:?}");
        }
    }
}
