//! Masks: making them by comparisons, choosing by them, and their bits.

use abreast_cpu::machine::{Class, VReg};
use abreast_cpu::select::{Parts, Select};
use abreast_ir::{Binary, Compare, Scalar};
use abreast_lanes::code::{Definition, Op, Type, Value};

use super::Selector;
use super::fold::negation_of;
use crate::opcode::*;

impl Selector<'_> {
    pub(super) fn compare(&mut self, op: Compare, a: Value, b: Value, part: usize) -> VReg {
        let (size, double) = (self.size(a), self.is_wide(a));
        // The instructions ask whether the first is greater.
        let opcode = match op {
            Compare::NotEqual if self.function.as_constant(b) == Some(0) => {
                let masked = self.folded(a, Op::Binary(Binary::And));
                return self.apply(V_CMTST.lanes(size), masked.unwrap_or(&[a, a]), part);
            }
            Compare::NotEqual | Compare::FloatNotEqual => {
                let op = if op == Compare::NotEqual { Compare::Equal } else { Compare::FloatEqual };
                let equal = self.compare(op, a, b, part);
                return self.vector(V_MVN, &[equal]);
            }
            Compare::Equal => V_CMEQ.lanes(size),
            Compare::SignedLess => V_CMGT.lanes(size),
            Compare::SignedLessEqual => V_CMGE.lanes(size),
            Compare::UnsignedLess => V_CMHI.lanes(size),
            Compare::UnsignedLessEqual => V_CMHS.lanes(size),
            Compare::FloatEqual => V_FCMEQ.double(double),
            Compare::FloatLess => V_FCMGT.double(double),
            Compare::FloatLessEqual => V_FCMGE.double(double),
        };
        self.apply(opcode, &[b, a], part)
    }

    /// A part of a select, by a truth or a mask.
    pub(super) fn choose(&mut self, operands: &[Value], part: usize) -> VReg {
        let &[condition, then, otherwise] = operands else { unreachable!("a select has three operands") };
        let (ty, wide) = (self.ty(then), self.is_wide(then));
        if !ty.is_uniform() {
            return self.blend([condition, then, otherwise], part);
        }
        let choices = [then, otherwise].map(|value| self.register(value, 0));
        let (class, condition) = (self.class(ty), self.test(condition));
        let opcode = if class == Class::General { CSEL.wide(wide) } else { FCSEL.double(wide) };
        self.emit(opcode.when(condition), class, &choices)
    }

    /// How likely it is that a value is needed after its present use.
    fn lives_on(&self, value: Value) -> u32 {
        let data = &self.function.values[value];
        match data.definition {
            Definition::Parameter(block, _) if self.function.blocks[block].is_loop && data.uses <= 2 => 0,
            Definition::Result(_) | Definition::Parameter(..) if !self.is_same_in_each_part(value) => data.uses,
            Definition::Result(_) | Definition::Parameter(..) => data.uses + 1,
            _ => u32::MAX,
        }
    }

    /// Takes each bit from `then` or `otherwise`. Any of the three can be the one that is overwritten.
    pub(super) fn blend(&mut self, [condition, mut then, mut otherwise]: [Value; 3], part: usize) -> VReg {
        let negated = self.deferred(condition).and_then(|inner| Some((negation_of(inner.op)?, &inner.operands)));
        let mask = match negated {
            Some((op, operands)) => {
                (then, otherwise) = (otherwise, then);
                self.compare(op, operands[0], operands[1], part)
            }
            None => self.register(condition, part),
        };
        let is_vector = matches!(self.ty(then), Type::Vector(_));
        let constants = [then, otherwise].map(|value| self.function.as_constant(value).filter(|_| is_vector));
        let shortcut = match constants {
            [_, Some(0)] => Some((V_AND, then)),
            [Some(0), _] => Some((V_BIC, otherwise)),
            [Some(bits), _] if bits == self.ty(then).scalar().mask() => Some((V_ORR, otherwise)),
            _ => None,
        };
        if let Some((opcode, value)) = shortcut {
            let value = self.register(value, part);
            return self.vector(opcode, &[value, mask]);
        }
        let [first, second] = [then, otherwise].map(|value| self.register(value, part));
        let ways = [
            (otherwise, V_BIT, second, [first, mask]),
            (then, V_BIF, first, [second, mask]),
            (condition, V_BSL, mask, [first, second]),
        ];
        let (_, opcode, replaced, inputs) =
            ways.into_iter().min_by_key(|way| self.lives_on(way.0)).expect("there are three");
        self.over(opcode, replaced, &inputs)
    }

    /// A part of a mask from its bits, or from its other form.
    pub(super) fn mask(&mut self, value: Value, ty: Type, part: usize) -> VReg {
        let scalar = ty.scalar();
        if !self.ty(value).is_uniform() {
            return if scalar == Scalar::I64 {
                self.widen(V_SSHLL.left(4, 0), value, part)
            } else {
                self.truncate(value, 4, part)
            };
        }
        let first = (part * self.lanes(ty)) as u32;
        let within = first % scalar.bits();
        let bits = self.register(value, 0);
        let spread = self.spread_bits(bits, first - within, scalar.size());
        let own = self.elements(scalar.size(), |lane| 1 << (within + lane as u32));
        self.vector(V_CMTST.lanes(scalar.size()), &[spread, own])
    }

    /// Halves the size of the lanes in some registers, which leaves half as many.
    fn pack(&mut self, parts: &[VReg], to_size: u32) -> Parts {
        parts.chunks(2).map(|pair| self.vector(V_UZP1.lanes(to_size), &[pair[0], pair[pair.len() - 1]])).collect()
    }

    /// Keeps the low `to_size` bytes of each lane of `size` bytes.
    pub(super) fn pack_down(&mut self, mut parts: Parts, mut size: u32, to_size: u32) -> Parts {
        while size > to_size {
            size /= 2;
            parts = self.pack(&parts, size);
        }
        parts
    }

    pub(super) fn mask_bits(&mut self, mask: Value) -> VReg {
        let (mut parts, mut size) = (self.registers(mask), self.size(mask));
        // Lanes of 16 bits are the shortest that can hold a bit for each lane of two registers.
        while parts.len() > 1 && size > 2 {
            size /= 2;
            parts = self.pack(&parts, size);
        }
        let mut bits = None;
        for (first, pair) in (0..).step_by(16).zip(parts.chunks(2)) {
            let weighted = (0..).step_by(8).zip(pair).map(|(start, &part)| {
                let weights = self.elements(size, |lane| 1 << (start + lane));
                self.vector(V_AND, &[part, weights])
            });
            let weighted: Parts = weighted.collect();
            let both = if weighted.len() == 2 { self.vector(V_ORR, &weighted) } else { weighted[0] };
            let sum = self.vector(V_ADDV.lanes(size), &[both]);
            let own = self.general(FMOV_TO_GENERAL, &[sum]);
            bits = Some(bits.map_or(own, |lower| self.general(ORR.wide(true).shifted(0, first), &[lower, own])));
        }
        bits.expect("a mask has a part")
    }

    /// A general register that is zero just if no lane of a mask is true.
    pub(super) fn any_bits(&mut self, mask: Value) -> VReg {
        let mut parts = self.registers(mask);
        if self.is_same_in_each_part(mask) {
            parts.truncate(1);
        }
        while parts.len() > 2 {
            parts = parts.chunks(2).map(|pair| self.vector(V_ORR, pair)).collect();
        }
        let whole = if parts.len() == 2 { self.vector(V_ORR, &parts) } else { parts[0] };
        let halved = self.vector(V_UMAXP.lanes(4), &[whole, whole]);
        self.general(FMOV_TO_GENERAL.wide(true).double(true), &[halved])
    }
}
