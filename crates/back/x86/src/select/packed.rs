//! Bytes and shorts that are packed in vector registers.

use abreast_cpu::machine::{Class, Role, VReg};
use abreast_cpu::select::{Parts, Select};
use abreast_ir::{Binary, Scalar};
use abreast_lanes::code::{Packed, Type, Value};

use super::Selector;
use super::build::{Pattern, Source};
use crate::encode::{Form, Rm};
use crate::opcode::*;

impl Selector<'_> {
    pub(super) fn packed(&mut self, op: Packed, element: Scalar, [a, b]: [Value; 2], part: usize) -> VReg {
        let opcodes = match op {
            Packed::Binary(Binary::ShiftLeft) => return self.packed_shift(VPSLLW, a, b, part),
            Packed::Binary(Binary::UnsignedShiftRight) => return self.packed_shift(VPSRLW, a, b, part),
            Packed::Binary(Binary::SignedShiftRight) => return self.packed_shift(VPSRAW, a, b, part),
            Packed::Binary(Binary::Add) => [VPADDB, VPADDW],
            Packed::Binary(Binary::Subtract) => [VPSUBB, VPSUBW],
            Packed::Binary(Binary::Multiply) => [VPMULLW; 2],
            Packed::Binary(Binary::SignedMin) => [VPMINSB, VPMINSW],
            Packed::Binary(Binary::SignedMax) => [VPMAXSB, VPMAXSW],
            Packed::Binary(Binary::UnsignedMin) => [VPMINUB, VPMINUW],
            Packed::Binary(Binary::UnsignedMax) => [VPMAXUB, VPMAXUW],
            Packed::Binary(op) => unreachable!("{op:?} is never packed"),
            Packed::SaturatingAdd => [VPADDUSB, VPADDUSW],
            Packed::SaturatingSubtract => [VPSUBUSB, VPSUBUSW],
            Packed::Equal => [VPCMPEQB, VPCMPEQW],
            Packed::Greater => [VPCMPGTB, VPCMPGTW],
        };
        let is_short = element == Scalar::I16;
        let opcode = opcodes[usize::from(is_short)];
        let pattern = match op {
            Packed::Binary(op) if op.is_commutative() => self.commutative_pattern(opcode, a, b, part),
            _ => self.pattern(opcode, a, b, part),
        };
        if !(self.predication && matches!(op, Packed::Equal | Packed::Greater)) {
            return self.emit(pattern);
        }
        // The mask has up to 64 bits, more than a spill keeps, so it must not outlive this instruction.
        let (mask, result) = (self.new_register(Class::Mask), self.new_register(Class::Vector));
        let (mask, reg) = (self.operand(mask, Role::EarlyDef), self.operand(result, Role::Def));
        let comparison = self.complete(Pattern { opcode: opcode.evex(), ..pattern }, mask);
        self.form(comparison);
        self.single(Form::vector(VPMOVM2B.wide(is_short), pattern.length, reg, Rm::Register(mask)));
        result
    }

    fn packed_shift(&mut self, opcode: Opcode, a: Value, count: Value, part: usize) -> VReg {
        let count = self.function.as_constant(count).expect("elements shift by constants");
        let input = Source::Register(self.register(a, part));
        self.emit_shift(Pattern::new(opcode, self.length(self.ty(a)), Class::Vector, input).with(count as u8))
    }

    /// From 32-bit lanes to those of a narrow vector.
    pub(super) fn pack_parts(&mut self, value: Value, to: Type) -> Parts {
        let (from, size) = (self.ty(value), to.scalar().size() as usize);
        let mut parts = self.each(from, |selector, part| {
            let input = selector.register(value, part);
            selector.pack(input, selector.length(from), size)
        });
        let mut bytes = (self.lanes(from) * size) as u8;
        while bytes < self.length(to) {
            bytes *= 2;
            let join = |pair: &[VReg]| match bytes {
                16 => self.binary(VUNPCKLPD, bytes, pair[0], pair[1]),
                _ => self.join_halves(bytes, pair[0], pair[1]),
            };
            parts = parts.chunks(2).map(join).collect();
        }
        parts
    }
}
