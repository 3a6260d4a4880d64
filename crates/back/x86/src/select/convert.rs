//! Conversions, and moves between general and vector registers.

use abreast_cpu::machine::{Class, VReg};
use abreast_cpu::select::{Parts, Select};
use abreast_ir::{Conversion, Scalar};
use abreast_lanes::code::{Op, Type, Value};

use super::Selector;
use super::build::{Pattern, Source};
use crate::opcode::*;

const INTS: Type = Type::Vector(Scalar::I32);
const LONGS: Type = Type::Vector(Scalar::I64);

impl Selector<'_> {
    pub(super) fn convert(&mut self, op: Op, value: Value, to: Type) -> Parts {
        let (from, length) = (self.ty(value), self.length(to));
        let (from_wide, to_wide) = (self.is_wide(value), to.scalar().size() == 8);
        let conversion = match op {
            Op::Splat => return Parts::from_elem(self.broadcast(value, to), self.part_count(to)),
            Op::Bitcast | Op::FirstLane if to.is_uniform() => return Parts::from_elem(self.moved(value, to), 1),
            Op::Bitcast => return self.registers(value),
            Op::HalfToFloat => return self.each(to, |selector, part| selector.half_to_float(value, part)),
            Op::FloatToHalf => return self.each(to, |selector, part| selector.float_to_half(value, part)),
            Op::Convert(conversion) if from.is_uniform() => {
                return Parts::from_elem(self.convert_scalar(conversion, value, to), 1);
            }
            Op::Convert(conversion) => conversion,
            _ => unreachable!("{op:?} is no conversion"),
        };
        let by_sizes = match conversion {
            Conversion::Truncate if !from_wide => return self.pack_parts(value, to),
            Conversion::Truncate => return self.truncate(value),
            Conversion::ZeroExtend => [VPMOVZXDQ; 4],
            Conversion::SignExtend => [VPMOVSXDQ; 4],
            Conversion::FloatToFloat => [VCVTPS2PD, VCVTPS2PD, VCVTPD2PS, VCVTPD2PS],
            Conversion::SignedToFloat => [VCVTDQ2PS, VCVTDQ2PD, VCVTQQ2PS, VCVTQQ2PD],
            Conversion::UnsignedToFloat => [VCVTUDQ2PS, VCVTUDQ2PD, VCVTUQQ2PS, VCVTUQQ2PD],
            Conversion::FloatToSigned => [VCVTTPS2DQ, VCVTTPS2QQ, VCVTTPD2DQ, VCVTTPD2QQ],
            Conversion::FloatToUnsigned => [VCVTTPS2UDQ, VCVTTPS2UQQ, VCVTTPD2UDQ, VCVTTPD2UQQ],
        };
        let opcode = by_sizes[2 * usize::from(from_wide) + usize::from(to_wide)];
        let converted = |selector: &mut Self, part: usize| {
            let source = selector.source(value, part);
            selector.unary(opcode, length.max(selector.length(from)), source)
        };
        match (from_wide, to_wide) {
            (false, true) => self.widen(opcode, value),
            (true, false) => self.narrow(converted),
            _ => self.each(to, converted),
        }
    }

    fn convert_scalar(&mut self, conversion: Conversion, value: Value, to: Type) -> VReg {
        let (from_wide, to_wide) = (self.is_wide(value), to.scalar().size() == 8);
        let opcode = match conversion {
            Conversion::ZeroExtend => return self.register(value, 0),
            Conversion::Truncate => MOV,
            Conversion::SignExtend => MOVSXD,
            Conversion::FloatToSigned => [VCVTTSS2SI, VCVTTSD2SI][usize::from(from_wide)].wide(to_wide),
            Conversion::SignedToFloat => [VCVTSI2SS, VCVTSI2SD][usize::from(to_wide)].wide(from_wide),
            Conversion::FloatToFloat => VCVTPS2PD.float(from_wide, true),
            _ => unreachable!("{conversion:?} of a scalar is expanded"),
        };
        let (source, class) = (self.source(value, 0), self.class(to));
        let vvvv = (class == Class::Vector).then(|| self.zero());
        self.emit(Pattern { vvvv, ..Pattern::new(opcode, 16, class, source) })
    }

    /// The low bits of a value, in the class of a uniform type.
    fn moved(&mut self, value: Value, to: Type) -> VReg {
        let (input, wide) = (self.register(value, 0), self.is_wide(value));
        match (input.class(), self.class(to)) {
            (Class::Vector, Class::General) => {
                self.emit_backward(VMOVD_STORE.wide(wide), 16, Class::General, input, None)
            }
            (Class::General, Class::Vector) => {
                self.emit(Pattern::new(VMOVD.wide(wide), 16, Class::Vector, Source::Anywhere(input)))
            }
            _ => input,
        }
    }

    pub(super) fn broadcast_from(&mut self, source: Source, to: Type) -> VReg {
        let opcode = if to.scalar().size() == 8 { VPBROADCASTQ } else { VPBROADCASTD };
        self.emit(Pattern::new(opcode, self.length(to), Class::Vector, source))
    }

    pub(super) fn broadcast_general(&mut self, input: VReg, to: Type) -> VReg {
        let wide = to.scalar().size() == 8;
        if self.predication {
            return self.emit(Pattern::new(
                VPBROADCASTD_GENERAL.wide(wide),
                self.length(to),
                Class::Vector,
                Source::Register(input),
            ));
        }
        let low = self.emit(Pattern::new(VMOVD.wide(wide), 16, Class::Vector, Source::Anywhere(input)));
        self.broadcast_from(Source::Anywhere(low), to)
    }

    fn broadcast(&mut self, value: Value, to: Type) -> VReg {
        match self.source(value, 0) {
            Source::Anywhere(input) if input.class() == Class::General => self.broadcast_general(input, to),
            source => self.broadcast_from(source, to),
        }
    }

    /// The 32-bit lanes that a part of a 64-bit vector stands for.
    pub(super) fn half(&mut self, value: Value, part: usize) -> VReg {
        let whole = self.register(value, part / 2);
        if part.is_multiple_of(2) { whole } else { self.upper_half(self.length(INTS), whole) }
    }

    /// From 32-bit lanes to 64-bit ones.
    pub(super) fn widen(&mut self, opcode: Opcode, value: Value) -> Parts {
        let length = self.length(LONGS);
        self.each(LONGS, |selector, part| {
            let source = match selector.in_memory(value, part / 2) {
                Some(Source::Memory(memory)) => Source::Memory(memory.plus(part % 2 * usize::from(length / 2))),
                _ => Source::Anywhere(selector.half(value, part)),
            };
            selector.emit(Pattern::new(opcode, length, Class::Vector, source))
        })
    }

    /// From 64-bit lanes to 32-bit ones, given how a part becomes half a register.
    fn narrow(&mut self, mut halve: impl FnMut(&mut Self, usize) -> VReg) -> Parts {
        let halves = self.each(LONGS, &mut halve);
        let length = self.length(INTS);
        halves
            .chunks(2)
            .map(|pair| if let [low, high] = *pair { self.join_halves(length, low, high) } else { pair[0] })
            .collect()
    }

    pub(super) fn truncate(&mut self, value: Value) -> Parts {
        let (length, parts) = (self.length(LONGS), self.registers(value));
        if self.predication {
            return self
                .narrow(|selector, part| selector.emit_backward(VPMOVQD, length, Class::Vector, parts[part], None));
        }
        let pack = |pair: &[VReg]| {
            let lows =
                self.emit(Pattern::binary(VSHUFPS, length, pair[0], Source::Anywhere(pair[pair.len() - 1])).with(0x88));
            self.shuffle(VPERMQ, length, lows, 0xd8)
        };
        parts.chunks(2).map(pack).collect()
    }

    /// Packs the low one or two bytes of each 32-bit lane at the start of a register.
    pub(super) fn pack(&mut self, input: VReg, length: u8, size: usize) -> VReg {
        if self.predication {
            return self.emit_backward(if size == 1 { VPMOVDB } else { VPMOVDW }, length, Class::Vector, input, None);
        }
        let control = self.elements(length, 1, |byte| (byte % (4 * size) / size * 4 + byte % size) as u64);
        let halves = self.emit(Pattern::binary(VPSHUFB, length, input, control));
        match (length, size) {
            (16, _) => halves,
            (_, 2) => self.shuffle(VPERMQ, length, halves, 0x08),
            _ => {
                let upper = self.upper_half(length, halves);
                self.binary(VUNPCKLPS, 16, halves, upper)
            }
        }
    }

    fn half_to_float(&mut self, value: Value, part: usize) -> VReg {
        let (ty, input) = (self.ty(value), self.register(value, part));
        let packed = if ty.is_uniform() {
            self.emit(Pattern::new(VMOVD, 16, Class::Vector, Source::Anywhere(input)))
        } else {
            self.pack(input, self.length(ty), 2)
        };
        self.emit(Pattern::new(VCVTPH2PS, self.length(ty), Class::Vector, Source::Anywhere(packed)))
    }

    fn float_to_half(&mut self, value: Value, part: usize) -> VReg {
        let (ty, input) = (self.ty(value), self.register(value, part));
        let packed = self.emit_backward(VCVTPS2PH, self.length(ty), Class::Vector, input, Some(0));
        let spread = self.emit(Pattern::new(VPMOVZXWD, self.length(ty), Class::Vector, Source::Anywhere(packed)));
        if ty.is_uniform() { self.emit_backward(VMOVD_STORE, 16, Class::General, spread, None) } else { spread }
    }
}
