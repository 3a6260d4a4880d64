//! The common patterns of operands. Every source must be in hand before an instruction's first operand is added.

use abreast_cpu::machine::{Class, NONE, Role, VReg};
use abreast_cpu::select::Memory;

use super::Selector;
use crate::encode::{Form, Immediate, Rm};
use crate::opcode::{self, Opcode};

/// An operand that the instruction may take from memory.
#[derive(Clone, Copy)]
pub enum Source {
    Register(VReg),
    /// In a register, or in its spill slot.
    Anywhere(VReg),
    Memory(Memory),
    Pool(u32),
}

/// An instruction that defines one register.
#[derive(Clone, Copy)]
pub struct Pattern {
    pub opcode: Opcode,
    pub length: u8,
    pub class: Class,
    pub vvvv: Option<VReg>,
    pub rm: Source,
    pub mask: Option<VReg>,
    pub immediate: Immediate,
    pub full: bool,
}

impl Pattern {
    pub fn new(opcode: Opcode, length: u8, class: Class, rm: Source) -> Self {
        Self { opcode, length, class, vvvv: None, rm, mask: None, immediate: Immediate::None, full: false }
    }

    /// On two whole vectors.
    pub fn binary(opcode: Opcode, length: u8, a: VReg, b: Source) -> Self {
        Self { vvvv: Some(a), full: true, ..Self::new(opcode, length, Class::Vector, b) }
    }

    pub fn with(self, byte: u8) -> Self {
        Self { immediate: Immediate::Byte(byte), ..self }
    }
}

impl Selector<'_> {
    pub(super) fn rm(&mut self, source: Source) -> Rm {
        match source {
            Source::Register(register) => Rm::Register(self.operand(register, Role::Use)),
            Source::Anywhere(register) => Rm::Register(self.operand(register, Role::Anywhere)),
            Source::Pool(offset) => Rm::Pool(offset),
            Source::Memory(memory) => Rm::Memory(self.address(memory)),
        }
    }

    pub(super) fn form(&mut self, form: Form) {
        self.add_form(form, form.length);
    }

    pub(super) fn single(&mut self, form: Form) {
        self.form(form);
        self.finish();
    }

    pub(super) fn complete(&mut self, pattern: Pattern, reg: u8) -> Form {
        let Pattern { opcode, length, immediate, full, .. } = pattern;
        let (vvvv, rm, mask) = (self.input(pattern.vvvv), self.rm(pattern.rm), self.input(pattern.mask));
        Form { opcode, length, reg, vvvv, rm, mask, immediate, full, lock: false }
    }

    /// The result is in the register field.
    pub(super) fn emit(&mut self, pattern: Pattern) -> VReg {
        let result = self.new_register(pattern.class);
        let reg = self.operand(result, Role::Def);
        let form = self.complete(pattern, reg);
        self.single(form);
        result
    }

    /// The result is in the `vvvv` field.
    pub(super) fn emit_shift(&mut self, pattern: Pattern) -> VReg {
        let result = self.new_register(pattern.class);
        let vvvv = self.operand(result, Role::Def);
        let form = self.complete(pattern, NONE);
        self.single(Form { vvvv, ..form });
        result
    }

    /// The result replaces an input in the register field.
    pub(super) fn emit_over(&mut self, input: VReg, pattern: Pattern) -> VReg {
        let result = self.reuse(input);
        let form = self.complete(pattern, 0);
        self.single(form);
        result
    }

    /// The register field is an input, and there is no result but in memory or the flags.
    pub(super) fn emit_from(&mut self, input: VReg, pattern: Pattern) {
        let reg = self.input(Some(input));
        let form = self.complete(pattern, reg);
        self.single(form);
    }

    /// The register field is the input, and the other field the result.
    pub(super) fn emit_backward(
        &mut self,
        opcode: Opcode,
        length: u8,
        class: Class,
        input: VReg,
        byte: Option<u8>,
    ) -> VReg {
        let result = self.new_register(class);
        let (rm, reg) = (Rm::Register(self.operand(result, Role::Def)), self.input(Some(input)));
        let immediate = byte.map_or(Immediate::None, Immediate::Byte);
        self.single(Form { length, immediate, ..Form::new(opcode, reg, rm) });
        result
    }

    pub(super) fn general(&mut self, opcode: Opcode, source: Source) -> VReg {
        self.emit(Pattern::new(opcode, 16, Class::General, source))
    }

    /// On one whole vector.
    pub(super) fn unary(&mut self, opcode: Opcode, length: u8, source: Source) -> VReg {
        self.emit(Pattern { full: true, ..Pattern::new(opcode, length, Class::Vector, source) })
    }

    pub(super) fn binary(&mut self, opcode: Opcode, length: u8, a: VReg, b: VReg) -> VReg {
        self.emit(Pattern::binary(opcode, length, a, Source::Anywhere(b)))
    }

    pub(super) fn shuffle(&mut self, opcode: Opcode, length: u8, a: VReg, byte: u8) -> VReg {
        self.emit(Pattern { full: true, ..Pattern::new(opcode, length, Class::Vector, Source::Anywhere(a)) }.with(byte))
    }

    /// The upper half of a vector of `length` bytes.
    pub(super) fn upper_half(&mut self, length: u8, vector: VReg) -> VReg {
        let opcode = if length == 64 { opcode::VEXTRACTI64X4 } else { opcode::VEXTRACTI128 };
        self.emit_backward(opcode, length, Class::Vector, vector, Some(1))
    }

    /// A vector of `length` bytes from its halves.
    pub(super) fn join_halves(&mut self, length: u8, low: VReg, high: VReg) -> VReg {
        let opcode = if length == 64 { opcode::VINSERTI64X4 } else { opcode::VINSERTI128 };
        self.emit(Pattern { full: false, ..Pattern::binary(opcode, length, low, Source::Anywhere(high)) }.with(1))
    }
}
