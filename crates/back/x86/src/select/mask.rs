//! Masks: a bit for each lane of a part in a mask register with AVX-512, else all the bits of each lane.

use abreast_cpu::machine::{Class, Condition, VReg};
use abreast_cpu::select::{Parts, Select};
use abreast_ir::{Binary, Scalar, Unary};
use abreast_lanes::code::{Op, Type, Value};

use super::Selector;
use super::build::{Pattern, Source};
use crate::encode::Immediate;
use crate::opcode::*;

impl Selector<'_> {
    fn mask_unary(&mut self, opcode: Opcode, input: VReg) -> VReg {
        self.emit(Pattern::new(opcode, 16, Class::Mask, Source::Register(input)))
    }

    fn mask_binary(&mut self, opcode: Opcode, a: VReg, b: VReg) -> VReg {
        self.emit(Pattern { vvvv: Some(a), ..Pattern::new(opcode, 32, Class::Mask, Source::Register(b)) })
    }

    /// A mask register from the low bits of a general one.
    pub(super) fn mask_register(&mut self, bits: VReg, ty: Type) -> VReg {
        self.mask_unary(if self.lanes(ty) == 16 { KMOVW_GENERAL } else { KMOVB_GENERAL }, bits)
    }

    pub(super) fn mask_logic(&mut self, op: Op, operands: &[Value], part: usize) -> VReg {
        let ty = self.ty(operands[0]);
        let (a, b) = match *operands {
            [a, b] => (self.register(a, part), self.register(b, part)),
            _ => {
                let lanes = self.lanes(ty);
                let all = self.immediate((1 << lanes) - 1);
                (self.register(operands[0], part), self.mask_register(all, ty))
            }
        };
        let opcode = match op {
            Op::Binary(Binary::And) => KANDW,
            Op::Binary(Binary::Or) => KORW,
            Op::Binary(Binary::Xor) | Op::Unary(Unary::Not) => KXORW,
            Op::AndNot => KANDNW,
            _ => unreachable!("{op:?} takes no masks"),
        };
        self.mask_binary(opcode, a, b)
    }

    /// A mask that picks between uniform floats.
    pub(super) fn spread_truth(&mut self, truth: Value, wide: bool) -> VReg {
        if let Some((Op::Compare(op), &[a, b])) = self.deferred(truth).map(|it| (it.op, &it.operands[..]))
            && self.ty(a).scalar().is_float()
            && (self.is_wide(a) || !wide)
        {
            return self.vector_compare(op, a, b, 0);
        }
        let truth = self.register(truth, 0);
        if self.predication {
            return self.mask_unary(KMOVW_GENERAL, truth);
        }
        let ones = self.modify(NEG.wide(true), truth, Immediate::None);
        self.emit(Pattern::new(VMOVD.wide(true), 16, Class::Vector, Source::Anywhere(ones)))
    }

    fn bits_from(&mut self, bits: VReg, first: usize) -> VReg {
        if first == 0 { bits } else { self.modify(SHR.wide(true), bits, Immediate::Byte(first as u8)) }
    }

    /// A mask from its bits, or from its other form.
    pub(super) fn mask(&mut self, value: Value, ty: Type) -> Parts {
        if self.ty(value).is_uniform() {
            let bits = self.register(value, 0);
            return self.mask_from_bits(bits, ty);
        }
        let widens = ty.scalar() == Scalar::I64;
        if !self.predication {
            return if widens { self.widen(VPMOVSXDQ, value) } else { self.truncate(value) };
        }
        let parts = self.registers(value);
        self.each(ty, |selector, part| match part % 2 {
            _ if selector.code.plan.width <= 8 => parts[0],
            _ if !widens => selector.mask_binary(KUNPCKBW, parts[2 * part + 1], parts[2 * part]),
            0 => selector.mask_unary(KMOVB, parts[part / 2]),
            _ => selector.emit(Pattern::new(KSHIFTRW, 16, Class::Mask, Source::Register(parts[part / 2])).with(8)),
        })
    }

    fn mask_from_bits(&mut self, bits: VReg, ty: Type) -> Parts {
        let (lanes, length, scalar) = (self.lanes(ty), self.length(ty), ty.scalar());
        let mut spread = bits;
        self.each(ty, |selector, part| {
            let first = part * lanes;
            if selector.predication {
                let bits = selector.bits_from(bits, first);
                return selector.mask_register(bits, ty);
            }
            let within = first % scalar.bits() as usize;
            if within == 0 {
                let bits = selector.bits_from(bits, first);
                spread = selector.broadcast_general(bits, ty);
            }
            let own = selector.elements(length, scalar.size(), |lane| 1 << (within + lane));
            let picked = selector.emit(Pattern::binary(VPAND, length, spread, own));
            selector.emit(Pattern::binary(if scalar == Scalar::I64 { VPCMPEQQ } else { VPCMPEQD }, length, picked, own))
        })
    }

    pub(super) fn mask_bits(&mut self, mask: Value) -> VReg {
        let ty = self.ty(mask);
        let (opcode, length) = if self.predication {
            (KMOVW_BITS, 16)
        } else {
            (VMOVMSKPS.float(self.is_wide(mask), false), self.length(ty))
        };
        let mut parts = self.each(ty, |selector, part| {
            let input = Source::Register(selector.register(mask, part));
            selector.emit(Pattern::new(opcode, length, Class::General, input))
        });
        for part in 1..parts.len() {
            let raised = self.modify(SHL.wide(true), parts[part], Immediate::Byte((part * self.lanes(ty)) as u8));
            parts[0] = self.combine(OR.wide(true), parts[0], Source::Anywhere(raised));
        }
        parts[0]
    }

    pub(super) fn test_any(&mut self, mask: Value) -> Condition {
        let (length, mut parts) = (self.length(self.ty(mask)), self.registers(mask));
        if self.is_same_in_each_part(mask) {
            parts.truncate(1);
        }
        while parts.len() > 1 + usize::from(self.predication) {
            let either = |pair: &[VReg]| {
                if self.predication {
                    self.mask_binary(KORW, pair[0], pair[1])
                } else {
                    self.binary(VPOR, length, pair[0], pair[1])
                }
            };
            parts = parts.chunks(2).map(either).collect();
        }
        let (opcode, length) = if self.predication { (KORTESTW, 16) } else { (VTESTPS, length) };
        self.emit_from(
            parts[0],
            Pattern::new(opcode, length, Class::General, Source::Register(parts[parts.len() - 1])),
        );
        NOT_EQUAL
    }
}
