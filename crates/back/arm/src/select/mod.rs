//! Instruction selection. A vector register holds four 32-bit lanes or two 64-bit ones, and a mask is a vector whose
//! true lanes have all their bits set. A uniform float is in the lowest lane of one, and the others may hold anything.

mod atomic;
mod build;
mod constant;
mod convert;
mod float;
mod fold;
mod integer;
mod lanes;
mod mask;
mod memory;
mod scalar;

use std::ops::{Deref, DerefMut};

use abreast_cpu::machine::{Class, Condition, Function, VReg};
use abreast_cpu::select::{Builder, Parts, Select, select_blocks};
use abreast_ir::Binary;
use abreast_lanes::code::{InstructionData, Op, Value};

use self::constant::Reusable;
use crate::encode::Form;
use crate::immediate;
use crate::opcode::*;

pub fn select(builder: Builder<'_, Form>, has_lse: bool) -> Function {
    let mut selector = Selector { builder, has_lse, reusable: Reusable::default() };
    selector.defer_foldable();
    select_blocks(selector)
}

struct Selector<'a> {
    builder: Builder<'a, Form>,
    has_lse: bool,
    reusable: Reusable,
}

impl<'a> Deref for Selector<'a> {
    type Target = Builder<'a, Form>;

    fn deref(&self) -> &Self::Target {
        &self.builder
    }
}

impl DerefMut for Selector<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.builder
    }
}

impl Selector<'_> {
    /// A part of the result of an operation that needs only the same lanes of its operands.
    fn part(&mut self, instruction: &InstructionData, part: usize) -> VReg {
        let InstructionData { op, ref operands, result, .. } = *instruction;
        match op {
            Op::Convert(_) | Op::Bitcast | Op::HalfToFloat | Op::FloatToHalf | Op::Splat | Op::FirstLane => {
                self.convert(op, operands[0], self.ty(result), part)
            }
            Op::Mask => self.mask(operands[0], self.ty(result), part),
            _ if self.is_condition(instruction) => self.truth(result),
            Op::Select => self.choose(operands, part),
            Op::Compare(op) => self.compare(op, operands[0], operands[1], part),
            _ if self.class(self.ty(result)) == Class::General => self.scalar(op, operands, self.is_wide(result)),
            _ if self.ty(result).scalar().is_float() => self.float(op, operands, part),
            _ => self.integer(instruction, part),
        }
    }
}

impl<'a> Select<'a> for Selector<'a> {
    type Form = Form;

    fn select(&mut self, instruction: &InstructionData) {
        let InstructionData { op, ref operands, result, .. } = *instruction;
        let parts = match op {
            Op::LoadLanes(place, scalar, spread) => return self.load_lanes(instruction, place, scalar, spread),
            Op::StoreLanes(place, scalar, spread) => return self.store_lanes(operands, place, scalar, spread),
            Op::Store(place, scalar) => return self.store(operands, place, scalar),
            // These CPUs notice whole cache lines being written, and then bypass the caches by themselves.
            Op::Stream(place) => return self.store(operands, place, self.ty(operands[2]).scalar()),
            Op::Prefetch(place) => return self.prefetch(operands, place),
            Op::Gather(_) | Op::Scatter(_) => unreachable!("{op:?} needs predication"),
            Op::Load(place, scalar) => self.load(operands, place, scalar, self.ty(result)),
            Op::Fetch(place) => self.load(operands, place, self.ty(result).scalar(), self.ty(result)),
            Op::Lookup(place, words) => self.look_up(operands, place, words),
            Op::Atomic(place, op) => Parts::from_elem(self.atomic(operands, place, op), 1),
            Op::FoldParts => {
                let parts = self.registers(operands[0]);
                let greatest = parts.iter().copied().reduce(|a, b| self.vector(V_UMAX.lanes(4), &[a, b]));
                Parts::from_elem(greatest.expect("a vector has a part"), parts.len())
            }
            Op::MaskBits => Parts::from_elem(self.mask_bits(operands[0]), 1),
            Op::Binary(Binary::Multiply) | Op::MultiplyHalves { .. } if self.has_long_lanes(result) => {
                self.multiply_longs(op, operands[0], operands[1])
            }
            _ if op == Op::Splat || operands.iter().all(|&operand| self.is_alike(operand, result)) => {
                Parts::from_elem(self.part(instruction, 0), self.part_count(self.ty(result)))
            }
            _ => self.each(self.ty(result), |selector, part| selector.part(instruction, part)),
        };
        self.define(result, &parts);
    }

    fn materialize(&mut self, value: Value, part: usize) -> VReg {
        match self.deferred(value) {
            Some(instruction) => self.part(instruction, part),
            None => self.constant(value, part),
        }
    }

    fn set_flags(&mut self, truth: Value) -> Condition {
        self.test(truth)
    }

    fn compares_with(&self, bits: u64) -> bool {
        immediate::arithmetic([CMP_IMMEDIATE, CMN_IMMEDIATE], bits as i64).is_some()
    }
}
