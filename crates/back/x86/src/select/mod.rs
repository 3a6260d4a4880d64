//! Instruction selection, which folds loads into their users and, with AVX-512, masks into operations.

mod build;
mod constant;
mod convert;
mod interleave;
mod mask;
mod memory;
mod packed;
mod predicate;
mod scalar;
mod transpose;
mod vector;

use std::ops::{Deref, DerefMut};

use abreast_cpu::machine::{Class, Condition, Function, VReg};
use abreast_cpu::select::{Builder, Parts, Select, select_blocks};
use abreast_ir::{IdVec, Unary};
use abreast_lanes::code::{Definition, InstructionData, Op, Value};

use self::build::Source;
use crate::encode::Form;
use crate::opcode::VPMAXUD;

pub fn select(builder: Builder<'_, Form>) -> Function {
    let mut selector = Selector { predication: builder.code.costs.predication, builder };
    if selector.predication {
        selector.defer_predicated();
    }
    selector.defer_foldable();
    select_blocks(selector)
}

struct Selector<'a> {
    builder: Builder<'a, Form>,
    predication: bool,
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
    /// A part of a value, wherever it is.
    fn source(&mut self, value: Value, part: usize) -> Source {
        let ty = self.ty(value);
        match self.function.values[value].definition {
            Definition::Constant(0) if !ty.is_uniform() => {}
            Definition::Constant(_) | Definition::Lanes(_) if self.class(ty) == Class::Vector => {
                return self.pooled(value, part);
            }
            _ => {
                if let Some(source) = self.in_memory(value, part) {
                    return source;
                }
            }
        }
        Source::Anywhere(self.register(value, part))
    }

    /// Whether using a value in a register takes an instruction that a memory operand would save.
    fn prefers_memory(&self, value: Value) -> bool {
        self.held(value, 0).is_none()
    }

    /// A part of an operation on vectors or masks.
    fn part(&mut self, instruction: &InstructionData, part: usize) -> VReg {
        let &InstructionData { op, ref operands, result, .. } = instruction;
        match op {
            Op::Select | Op::Binary(_) | Op::AndNot if self.predication && self.taken_in(instruction).is_some() => {
                self.predicated(instruction, part)
            }
            _ if self.class(self.ty(result)) == Class::Mask && !matches!(op, Op::Compare(_)) => {
                self.mask_logic(op, operands, part)
            }
            _ => self.vector(op, operands, part),
        }
    }

    /// Whether every part of an operation's result is the same.
    fn repeats(&self, instruction: &InstructionData) -> bool {
        instruction.operands.iter().all(|&operand| match self.deferred(operand) {
            Some(inner) => inner.op.is_lanewise() && self.repeats(inner),
            None => self.is_same_in_each_part(operand),
        })
    }

    /// Marks the conditions, which are tested where they are used; the negations that a multiply-add may absorb; and
    /// the loads whose only use comes before memory can change.
    fn defer_foldable(&mut self) {
        let function = self.function;
        let mut epochs: IdVec<Value, u32> = IdVec::filled(0, function.values.len());
        let mut epoch = 0;
        for &block in &function.order {
            epoch += 1;
            for &id in &function.blocks[block].instructions {
                let instruction @ InstructionData { op, operands, result, .. } = &function.instructions[id];
                let is_single = || function.values[*result].uses == 1;
                let defers = match op {
                    _ if op.is_lanewise() && self.deferred(*result).is_some() => true,
                    Op::Unary(Unary::FloatNegate) => is_single(),
                    _ => self.is_condition(instruction),
                };
                if defers {
                    self.defer(*result);
                    continue;
                }
                // These read their operands between accesses of their own.
                let writes = matches!(op, Op::StoreLanes(..) | Op::Scatter(_) | Op::Store(..) | Op::Stream(_));
                if !writes && !matches!(op, Op::Load(..) | Op::Fetch(_)) {
                    for &operand in operands.iter().filter(|&&operand| epochs[operand] == epoch) {
                        self.defer(operand);
                    }
                }
                match op {
                    Op::Load(_, scalar) if is_single() && scalar.size() == function.ty(*result).scalar().size() => {
                        epochs[*result] = epoch
                    }
                    Op::Fetch(_) if is_single() => epochs[*result] = epoch,
                    Op::Prefetch(_) => {}
                    _ if op.has_effect() || matches!(op, Op::Window(..)) => epoch += 1,
                    _ => {}
                }
            }
        }
    }
}

impl<'a> Select<'a> for Selector<'a> {
    type Form = Form;

    fn materialize(&mut self, value: Value, part: usize) -> VReg {
        let Some(instruction) = self.deferred(value) else { return self.constant(value, part) };
        match instruction.op {
            Op::Load(..) | Op::Fetch(_) => self.load(instruction, part),
            Op::Unary(op) => self.vector_unary(op, instruction.operands[0], part),
            _ => self.truth(value),
        }
    }

    fn set_flags(&mut self, truth: Value) -> Condition {
        self.test(truth)
    }

    fn select(&mut self, instruction: &InstructionData) {
        let &InstructionData { op, ref operands, result, .. } = instruction;
        let parts = match op {
            Op::LoadLanes(place, scalar, spread) => return self.load_lanes(instruction, place, scalar, spread),
            Op::StoreLanes(place, scalar, spread) => return self.store_lanes(operands, place, scalar, spread),
            Op::Store(place, scalar) => return self.store(operands, place, scalar),
            Op::Stream(place) => return self.stream(operands, place),
            Op::Prefetch(place) => return self.prefetch(operands, place),
            Op::Scatter(place) => return self.scatter(operands, place),
            Op::Load(..) | Op::Fetch(_) => {
                self.each(self.ty(result), |selector, part| selector.load(instruction, part))
            }
            Op::Gather(place) => self.gather(operands, place, self.ty(result)),
            Op::Lookup(place, words) => self.lookup(operands, place, words, self.ty(result)),
            Op::Atomic(place, op) => Parts::from_elem(self.atomic(operands, place, op), 1),
            Op::Convert(_) | Op::Bitcast | Op::HalfToFloat | Op::FloatToHalf | Op::Splat | Op::FirstLane => {
                self.convert(op, operands[0], self.ty(result))
            }
            Op::Mask => self.mask(operands[0], self.ty(result)),
            Op::FoldParts => {
                let (length, parts) = (self.length(self.ty(result)), self.registers(operands[0]));
                let greatest = parts.iter().copied().reduce(|a, b| self.binary(VPMAXUD, length, a, b));
                Parts::from_elem(greatest.expect("a vector has a part"), parts.len())
            }
            Op::MaskBits => Parts::from_elem(self.mask_bits(operands[0]), 1),
            _ if self.class(self.ty(result)) == Class::General => {
                Parts::from_elem(self.scalar(op, operands, self.is_wide(result)), 1)
            }
            _ if self.repeats(instruction) => {
                Parts::from_elem(self.part(instruction, 0), self.part_count(self.ty(result)))
            }
            _ => self.each(self.ty(result), |selector, part| selector.part(instruction, part)),
        };
        self.define(result, &parts);
    }
}
