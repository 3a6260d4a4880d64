//! Loads, stores, gathers and atomics.

use abreast_cpu::machine::{Class, NONE, Role, VReg};
use abreast_cpu::select::{Memory, Parts, Select};
use abreast_ir::{Atomic, Scalar};
use abreast_lanes::code::{InstructionData, Op, Place, Type, Value};

use super::Selector;
use super::build::{Pattern, Source};
use crate::encode::{Form, RAX, Rm};
use crate::opcode::*;

impl Selector<'_> {
    /// Where a part of what a load reads is, and the type that it has there.
    fn loaded(&mut self, load: &InstructionData, part: usize) -> Option<(Memory, Scalar)> {
        let ty = self.ty(load.result);
        let (place, scalar) = match load.op {
            Op::Load(place, scalar) => (place, scalar),
            Op::Fetch(place) => (place, ty.scalar()),
            _ => return None,
        };
        Some((self.memory(&load.operands, place).plus(part * self.lanes(ty) * scalar.size() as usize), scalar))
    }

    /// A part of a load that is left to its user.
    pub(super) fn in_memory(&mut self, value: Value, part: usize) -> Option<Source> {
        Some(Source::Memory(self.loaded(self.deferred(value)?, part)?.0))
    }

    pub(super) fn load(&mut self, load: &InstructionData, part: usize) -> VReg {
        let ty = self.ty(load.result);
        let (memory, scalar) = self.loaded(load, part).expect("it is a load");
        let (source, length, wide) = (Source::Memory(memory), self.length(ty), scalar.size() == 8);
        let opcode = match (ty, scalar.size()) {
            (Type::Uniform(Scalar::F32 | Scalar::F64), _) => VMOVD.wide(wide),
            (Type::Uniform(_), 1) => MOVZX_BYTE,
            (Type::Uniform(_), 2) => MOVZX_WORD,
            (Type::Uniform(_), _) => MOV.wide(wide),
            (Type::Vector(Scalar::I32), 1) => VPMOVZXBD,
            (Type::Vector(Scalar::I32), 2) => VPMOVZXWD,
            _ => return self.unary(VMOVUPS, length, source),
        };
        self.emit(Pattern::new(opcode, length, self.class(ty), source))
    }

    /// Stores the first 4 to 64 bytes of a vector register.
    pub(super) fn store_bytes(&mut self, input: VReg, bytes: usize, memory: Memory) {
        let opcode = if bytes < 16 { VMOVD_STORE.wide(bytes == 8) } else { VMOVUPS_STORE };
        let pattern = Pattern::new(opcode, bytes.max(16) as u8, Class::Vector, Source::Memory(memory));
        self.emit_from(input, Pattern { full: bytes >= 16, ..pattern });
    }

    pub(super) fn store(&mut self, operands: &[Value], place: Place, scalar: Scalar) {
        let (ty, size, start) = (self.ty(operands[2]), scalar.size() as usize, self.memory(operands, place));
        if self.class(ty) == Class::General {
            let opcode = [MOV_BYTE, MOV_WORD, MOV_STORE, MOV_STORE.wide(true)][size.ilog2() as usize];
            let input = self.register(operands[2], 0);
            return self.emit_from(input, Pattern::new(opcode, 16, Class::General, Source::Memory(start)));
        }
        let (length, bytes) = (self.length(ty), if ty.is_uniform() { size } else { size * self.lanes(ty) });
        for part in 0..self.part_count(ty) {
            let (input, memory) = (self.register(operands[2], part), start.plus(part * bytes));
            let mask = operands.get(3).map(|&mask| self.register(mask, part));
            let pattern = |opcode: Opcode| Pattern::new(opcode, length, Class::Vector, Source::Memory(memory));
            match size {
                1 | 2 if ty.scalar().size() < 4 => self.store_bytes(input, bytes, memory),
                1 | 2 if self.predication => {
                    self.emit_from(input, Pattern { mask, ..pattern([VPMOVDB, VPMOVDW][size - 1]) })
                }
                1 | 2 => {
                    let packed = self.pack(input, length, size);
                    self.store_bytes(packed, bytes, memory);
                }
                _ if mask.is_none() => self.store_bytes(input, bytes, memory),
                _ if self.predication => {
                    self.emit_from(
                        input,
                        Pattern { mask, full: true, ..pattern(VMOVUPS_STORE.float(size == 8, false)) },
                    );
                }
                _ => self.emit_from(input, Pattern { vvvv: mask, ..pattern(VMASKMOVPS) }),
            }
        }
    }

    pub(super) fn stream(&mut self, operands: &[Value], place: Place) {
        let (ty, start) = (self.ty(operands[2]), self.memory(operands, place));
        for part in 0..self.part_count(ty) {
            let (input, memory) = (self.register(operands[2], part), start.plus(part * usize::from(self.length(ty))));
            let pattern = Pattern::new(VMOVNTPS, self.length(ty), Class::Vector, Source::Memory(memory));
            self.emit_from(input, Pattern { full: true, ..pattern });
        }
    }

    pub(super) fn prefetch(&mut self, operands: &[Value], place: Place) {
        let memory = self.memory(operands, place);
        let rm = self.rm(Source::Memory(memory));
        self.single(Form::new(PREFETCHT0, NONE, rm));
    }

    /// Starts a gather or scatter of one part: copies the mask, which it clears. Returns the form, less its register.
    fn by_index(&mut self, opcode: Opcode, operands: &[Value], place: Place, ty: Type, part: usize) -> Form {
        let wide = ty.scalar().size() == 8;
        let index = Some(if wide { self.half(operands[1], part) } else { self.register(operands[1], part) });
        let (base, lanes, left) =
            (self.base(operands[0]), self.register(operands[2], part), self.new_register(Class::Mask));
        let rm = self.rm(Source::Memory(Memory { base, index, scale: place.scale, displacement: place.displacement }));
        let (lanes, mask) = (self.input(Some(lanes)), self.operand(left, Role::EarlyDef));
        self.form(Form::new(KMOVW, mask, Rm::Register(lanes)));
        Form { length: self.length(ty), mask, ..Form::new(opcode.wide(wide), 0, rm) }
    }

    pub(super) fn gather(&mut self, operands: &[Value], place: Place, ty: Type) -> Parts {
        self.each(ty, |selector, part| {
            let (form, result) =
                (selector.by_index(VPGATHERDD, operands, place, ty, part), selector.new_register(Class::Vector));
            let reg = selector.operand(result, Role::EarlyDef);
            selector.form(Form { vvvv: reg, ..Form::new(VPXOR, reg, Rm::Register(reg)) });
            selector.single(Form { reg, ..form });
            result
        })
    }

    pub(super) fn lookup(&mut self, operands: &[Value], place: Place, words: u8, ty: Type) -> Parts {
        let (table, length) = (self.memory(operands, place), self.length(ty));
        self.each(ty, |selector, part| {
            let index = selector.register(operands[2], part);
            if usize::from(words) == selector.lanes(ty) {
                return selector.emit(Pattern::binary(VPERMD, length, index, Source::Memory(table)));
            }
            let (first, second) = (selector.unary(VMOVUPS, length, Source::Memory(table)), table.plus(length.into()));
            selector.emit_over(first, Pattern::binary(VPERMT2D, length, index, Source::Memory(second)))
        })
    }

    pub(super) fn scatter(&mut self, operands: &[Value], place: Place) {
        let ty = self.ty(operands[3]);
        for part in 0..self.part_count(ty) {
            let input = self.register(operands[3], part);
            let form = self.by_index(VPSCATTERDD, operands, place, ty, part);
            let reg = self.input(Some(input));
            self.single(Form { reg, ..form });
        }
    }

    pub(super) fn atomic(&mut self, operands: &[Value], place: Place, op: Atomic) -> VReg {
        let (memory, first) = (self.memory(operands, place), self.register(operands[2], 0));
        let (opcode, reg, old) = if op == Atomic::CompareExchange {
            let (new, old) = (self.register(operands[3], 0), self.new_register(Class::General));
            self.operand(first, Role::FixedUse(RAX));
            self.operand(old, Role::FixedDef(RAX));
            (CMPXCHG, self.input(Some(new)), old)
        } else {
            (if op == Atomic::Add { XADD } else { XCHG }, 0, self.reuse(first))
        };
        let rm = self.rm(Source::Memory(memory));
        self.single(Form { lock: true, ..Form::new(opcode.wide(self.is_wide(operands[2])), reg, rm) });
        old
    }
}
