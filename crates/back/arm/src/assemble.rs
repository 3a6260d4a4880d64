//! The instructions for what the shared assembler asks for: copies, jumps, calls and checks.

use std::mem::offset_of;

use abreast_cpu::assemble::{Buffer, Encode, Frame, Integer, Label, Operands, Place};
use abreast_cpu::machine::{Address, Class, Condition, NONE};
use abreast_cpu::{Isa, host};
use abreast_lanes::code::Guard;
use abreast_lanes::context::FrameHeader;

use crate::encode::{self, Access, CONTEXT, Encoder, FRAME, Form, SCRATCH, SECOND_SCRATCH, SLOTS, SP, ZERO};
use crate::frame::{LOAD, PUSHED, RESUME, STORE};
use crate::immediate;
use crate::opcode::*;

pub struct Assembler {
    encoder: Encoder,
    /// That of the current function.
    frame: Frame,
}

impl Assembler {
    /// The base and the displacement of a place in memory.
    fn memory(&self, place: Place) -> (u8, i32) {
        match place {
            Place::Slot(offset) => (if self.frame.is_entry { SLOTS } else { SP }, offset as i32),
            Place::Host(offset) => (CONTEXT, offset),
            Place::Register(_) => unreachable!("a register is not in memory"),
        }
    }

    fn find_slots(&mut self) {
        self.encoder.add(SLOTS, FRAME, -i64::from(self.frame.spill_bytes));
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

    /// Sets the flags. A constant is sign-extended if the comparison is not `wide`.
    fn compare(&mut self, wide: bool, first: Integer, second: Integer, scratch: u8) {
        let first = self.in_register(first, scratch);
        if let Integer::Constant(bits) = second
            && let Some(opcode) = immediate::arithmetic([CMP_IMMEDIATE, CMN_IMMEDIATE], bits as i64)
        {
            return self.encoder.word(opcode.wide(wide).register(1, first));
        }
        let second = self.in_register(second, SECOND_SCRATCH);
        self.encoder.emit(CMP.wide(wide), &[ZERO, first, second]);
    }
}

impl Encode for Assembler {
    type Form = Form;

    const CONTEXT: u8 = CONTEXT;
    const FRAME: u8 = FRAME;

    fn new(_: &dyn Isa, long_jumps: bool) -> Self {
        let mut encoder = Encoder::default();
        encoder.long_jumps = long_jumps;
        Self { encoder, frame: Frame::default() }
    }

    fn buffer(&mut self) -> &mut Buffer {
        &mut self.encoder.buffer
    }

    fn patch(field: u32, distance: i64) -> Option<u32> {
        encode::patch(field, distance)
    }

    fn align(&mut self, bytes: usize) {
        while !self.encoder.buffer.bytes.len().is_multiple_of(bytes) {
            self.encoder.word(NOP);
        }
    }

    fn form(&mut self, form: &Form, operands: Operands<'_>) {
        self.encoder.form(form.with_registers(|number| operands.register(number)));
    }

    fn copy(&mut self, class: Class, _: u8, to: Place, from: Place) {
        let size = if class == Class::Vector { 16 } else { 8 };
        let (access, register, place) = match (to, from, class) {
            (Place::Register(to), Place::Register(from), Class::Vector) => {
                return self.encoder.emit(V_ORR, &[to, from, from]);
            }
            (Place::Register(to), Place::Register(from), _) => {
                return self.encoder.emit(MOV.wide(true), &[to, ZERO, from]);
            }
            (Place::Register(to), from, _) => (Access::load(class, size), to, from),
            (to, Place::Register(from), _) => (Access::store(class, size), from, to),
            _ => unreachable!("the allocator never moves from memory to memory"),
        };
        let (base, displacement) = self.memory(place);
        self.encoder.access(access, register, base, displacement);
    }

    fn immediate(&mut self, register: u8, bits: u64) {
        self.encoder.immediate(register, bits);
    }

    fn address(&mut self, register: u8, Address { mut base, index, scale, displacement }: Address) {
        if index != NONE {
            self.encoder.emit(ADD.wide(true).shifted(0, scale.ilog2()), &[register, base, index]);
            base = register;
        }
        self.encoder.add(register, base, displacement.into());
    }

    fn fence(&mut self) {
        self.encoder.word(DMB);
    }

    fn jump(&mut self, condition: Option<Condition>, target: Label) {
        match condition {
            Some(condition) => self.encoder.branch_if(condition, target),
            None => self.encoder.relative(B, target),
        }
    }

    fn lookup(&mut self, address: u8, scratch: u8, index: u8, table: Label) {
        let entry = Address { base: scratch, index, scale: 4, displacement: 0 };
        self.encoder.address_of(scratch, table);
        self.encoder.form(Form::Access(Access::load(Class::General, 4), address, entry));
        self.encoder.emit(ADD_SIGNED_WORD, &[address, scratch, address]);
    }

    fn jump_to(&mut self, address: u8) {
        self.encoder.word(BR.register(1, address));
    }

    fn call(&mut self, target: Label) {
        self.encoder.relative(BL, target);
    }

    fn prologue(&mut self, frame: Frame) -> u32 {
        self.frame = frame;
        if frame.is_entry {
            self.find_slots();
            return 0;
        }
        self.encoder.enter(frame.spill_bytes);
        frame.spill_bytes + PUSHED
    }

    /// The trampoline has pushed the entry's return address.
    fn epilogue(&mut self) {
        self.encoder.leave(if self.frame.is_entry { 0 } else { self.frame.spill_bytes });
    }

    fn switch_gangs(&mut self) {
        let encoder = &mut self.encoder;
        let back = encoder.buffer.label();
        encoder.relative(ADR.on(&[SCRATCH]), back);
        encoder.access(STORE, SCRATCH, FRAME, RESUME);
        encoder.access(LOAD, FRAME, FRAME, offset_of!(FrameHeader, next) as i32);
        encoder.access(LOAD, SCRATCH, FRAME, RESUME);
        encoder.word(BR.register(1, SCRATCH));
        encoder.buffer.bind(back);
        self.find_slots();
    }

    fn jump_unless_below(&mut self, tested: Integer, limit: Integer, scratch: u8, failed: Label) {
        let (first, second, condition) = match tested {
            Integer::Constant(_) => (limit, tested, NOT_ABOVE),
            Integer::At(_) => (tested, limit, NOT_BELOW),
        };
        self.compare(true, first, second, scratch);
        self.encoder.branch_if(condition, failed);
    }

    fn jump_unless_guarded(&mut self, guard: Guard, index: Integer, scratch: u8, failed: Label) {
        let (bound, condition) = match guard {
            Guard::None => return,
            Guard::SignedAtMost(bound) => (bound, GREATER),
            Guard::SignedAtLeast(bound) => (bound, LESS),
            Guard::UnsignedAtMost(bound) => (bound as i32, ABOVE),
            Guard::UnsignedAtLeast(bound) => (bound as i32, BELOW),
        };
        self.compare(false, index, Integer::Constant(i64::from(bound) as u64), scratch);
        self.encoder.branch_if(condition, failed);
    }

    fn jump_if_pending(&mut self, target: Label) {
        self.encoder.access(Access::load(Class::General, 4), SCRATCH, CONTEXT, host::PENDING);
        self.encoder.branch([CBNZ, CBZ].map(|opcode| opcode.on(&[SCRATCH])), target);
    }

    fn tell_host(&mut self, offset: i32, value: Integer, scratch: u8) {
        let register = if let Integer::Constant(0) = value { ZERO } else { self.in_register(value, scratch) };
        self.encoder.access(STORE, register, CONTEXT, offset);
    }

    fn tell_host_word(&mut self, offset: i32, word: u32) {
        self.encoder.immediate(SECOND_SCRATCH, word.into());
        self.encoder.access(Access::store(Class::General, 4), SECOND_SCRATCH, CONTEXT, offset);
    }

    fn trampoline(&mut self) -> u32 {
        self.encoder.trampoline()
    }

    fn thunk(&mut self, callee: Option<Label>, _: u8) -> u32 {
        self.encoder.thunk(callee)
    }
}
