//! The stack, and the fixed pieces of code between the host and a kernel's functions.

use std::mem::offset_of;

use abreast_cpu::assemble::Label;
use abreast_cpu::host;
use abreast_cpu::machine::{Class, members};
use abreast_lanes::context::FrameHeader;

use crate::encode::{Access, CONTEXT, Encoder, FRAME, GENERAL_REGISTERS, LINK, POOL, SCRATCH, SP, ZERO};
use crate::opcode::*;

/// The stack that one pushed register takes, since the stack pointer stays a multiple of 16.
pub const PUSHED: u32 = 16;

/// The shortest guard that a stack may end with.
const PAGE: u32 = 4096;

pub const LOAD: Access = Access::load(Class::General, 8);
pub const STORE: Access = Access::store(Class::General, 8);
pub const RESUME: i32 = offset_of!(FrameHeader, resume) as i32;

/// Where the trampoline keeps the caller's floating-point modes and flags.
const CALLER_FPCR: i32 = host::SAVED;
const CALLER_FPSR: i32 = host::SAVED + 8;

/// Some registers of a class, and how many bytes of each are kept.
type Kept = (Class, u32, u8);

/// What a function must keep for its caller: the low halves of `v8` to `v15`, and `x19` to `x28`.
const CALLEE_SAVED: [Kept; 2] = [(Class::Vector, 0xff00, 8), (Class::General, 0x1ff8_0000, 8)];
const ALL_VALUES: [Kept; 2] = [(Class::Vector, u32::MAX, 16), (Class::General, GENERAL_REGISTERS, 8)];

impl Encoder {
    /// Pushes the return address and takes more stack, each whole page of which it first reads, so that it cannot step
    /// over a guard.
    pub fn enter(&mut self, bytes: u32) {
        self.emit(PUSH, &[LINK]);
        for page in 0..bytes / PAGE {
            self.add(SCRATCH, if page == 0 { SP } else { SCRATCH }, -i64::from(PAGE));
            self.access(LOAD, ZERO, SCRATCH, 0);
        }
        self.add(SP, SP, -i64::from(bytes));
    }

    /// Undoes [`Self::enter`], and returns.
    pub fn leave(&mut self, bytes: u32) {
        self.add(SP, SP, bytes.into());
        self.emit(POP, &[LINK]);
        self.word(RET);
    }

    /// A function that keeps some registers around its body. Returns the stack that it takes.
    fn keeping(&mut self, kept: [Kept; 2], body: impl FnOnce(&mut Self)) -> u32 {
        let size = kept.iter().map(|&(_, set, size)| set.count_ones() * u32::from(size)).sum::<u32>();
        let size = size.next_multiple_of(PUSHED);
        let copy = |encoder: &mut Self, is_load: bool| {
            let mut offset = 0;
            for (class, set, size) in kept {
                for register in members(set) {
                    encoder.access(Access { is_load, class, size }, register, SP, offset);
                    offset += i32::from(size);
                }
            }
        };
        self.enter(size);
        copy(self, false);
        body(self);
        copy(self, true);
        self.leave(size);
        size + PUSHED
    }

    /// Sets the floating-point modes from a register, unless the caller's are the default too: that write is slow.
    fn switch_modes(&mut self, register: u8) {
        self.emit(CBZ.wide(true).ahead(2), &[SCRATCH]);
        self.emit(WRITE_FPCR, &[register]);
    }

    /// Takes the context and a frame, and resumes the gang that has that frame. Returns the stack that it takes.
    pub fn trampoline(&mut self) -> u32 {
        let own = self.keeping(CALLEE_SAVED, |encoder| {
            encoder.add(CONTEXT, 0, 0);
            encoder.add(FRAME, 1, 0);
            encoder.address_of(POOL, Label::POOL);
            for (read, place) in [(READ_FPSR, CALLER_FPSR), (READ_FPCR, CALLER_FPCR)] {
                encoder.emit(read, &[SCRATCH]);
                encoder.access(STORE, SCRATCH, CONTEXT, place);
            }
            encoder.switch_modes(ZERO);

            // Whichever gang ends the task finds the return address on the stack.
            let back = encoder.buffer.label();
            encoder.relative(ADR.on(&[LINK]), back);
            encoder.emit(PUSH, &[LINK]);
            encoder.access(LOAD, SCRATCH, FRAME, RESUME);
            encoder.word(BLR.register(1, SCRATCH));
            encoder.buffer.bind(back);

            encoder.access(LOAD, SCRATCH, CONTEXT, CALLER_FPCR);
            encoder.switch_modes(SCRATCH);
            encoder.access(LOAD, SCRATCH, CONTEXT, CALLER_FPSR);
            encoder.emit(WRITE_FPSR, &[SCRATCH]);
        });
        own + PUSHED
    }

    /// A function that keeps every value around a call of `callee`, or of the slow path. Returns the stack that it takes.
    pub fn thunk(&mut self, callee: Option<Label>) -> u32 {
        self.keeping(ALL_VALUES, |encoder| match callee {
            Some(callee) => encoder.relative(BL, callee),
            None => {
                encoder.add(0, CONTEXT, 0);
                encoder.add(1, FRAME, 0);
                encoder.access(LOAD, SCRATCH, CONTEXT, host::SLOW_PATH);
                encoder.word(BLR.register(1, SCRATCH));
            }
        })
    }
}
