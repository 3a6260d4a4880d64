//! Instruction selection. A vector or mask takes one or more registers, its *parts*, the lowest lanes first.

mod build;
mod convert;
mod flow;
mod mask;
mod memory;
mod pool;
mod predicate;
mod scalar;
mod transpose;
mod vector;

use abreast_ir::{Binary, IdVec, Scalar, Unary};
use abreast_lanes::code::{self, Code, Definition, InstructionData, Op, Type, Value};
use smallvec::SmallVec;

use self::build::Source;
pub use self::pool::Pool;
use crate::machine;
use crate::operand::{Class, VReg};

type Parts = SmallVec<[VReg; 8]>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Location {
    /// Nowhere yet; or it is a constant.
    None,
    /// From this index in the list of parts.
    Parts(u32),
    /// Its instruction is emitted at each use, which may absorb it.
    Deferred,
}

pub fn select(code: &Code, function: &code::Function, pool: &mut Pool) -> machine::Function {
    let mut selector = Selector {
        code,
        function,
        pool,
        machine: machine::Function { vector_bytes: 16, ..machine::Function::default() },
        locations: IdVec::filled(Location::None, function.values.len()),
        parts: Vec::new(),
        open: (0, 0),
        predication: code.target.predication,
    };
    if selector.predication {
        selector.defer_predicated();
    }
    selector.defer();
    selector.blocks();
    selector.machine
}

struct Selector<'a> {
    code: &'a Code,
    function: &'a code::Function,
    pool: &'a mut Pool,
    machine: machine::Function,
    locations: IdVec<Value, Location>,
    parts: Vec<VReg>,
    /// Where the operands and the forms of the instruction being built start.
    open: (u32, u32),
    predication: bool,
}

impl<'a> Selector<'a> {
    fn ty(&self, value: Value) -> Type {
        self.function.ty(value)
    }

    fn is_wide(&self, value: Value) -> bool {
        self.ty(value).scalar().size() == 8
    }

    /// The bytes of a register that each part uses.
    fn length(&self, ty: Type) -> u8 {
        let bytes = if ty.is_uniform() { 16 } else { self.code.plan.width * ty.scalar().size() };
        bytes.min(self.code.target.register_bytes) as u8
    }

    /// The lanes in each part.
    fn lanes(&self, ty: Type) -> usize {
        usize::from(self.length(ty)) / ty.scalar().size() as usize
    }

    fn part_count(&self, ty: Type) -> usize {
        if ty.is_uniform() { 1 } else { self.code.plan.width as usize / self.lanes(ty) }
    }

    fn class(&self, ty: Type) -> Class {
        match ty {
            Type::Uniform(Scalar::I32 | Scalar::I64) => Class::General,
            Type::Mask(_) if self.predication => Class::Mask,
            _ => Class::Vector,
        }
    }

    fn define(&mut self, value: Value, parts: &[VReg]) {
        self.locations[value] = Location::Parts(self.parts.len() as u32);
        self.parts.extend_from_slice(parts);
    }

    /// Each part of a result.
    fn each(&mut self, ty: Type, mut part: impl FnMut(&mut Self, usize) -> VReg) -> Parts {
        (0..self.part_count(ty)).map(|index| part(self, index)).collect()
    }

    /// The instruction of a value that is emitted at its uses.
    fn deferred(&self, value: Value) -> Option<&'a InstructionData> {
        match self.function.values[value].definition {
            Definition::Result(id) if self.locations[value] == Location::Deferred => {
                Some(&self.function.instructions[id])
            }
            _ => None,
        }
    }

    /// A part of a value, in a register.
    fn register(&mut self, value: Value, part: usize) -> VReg {
        match (self.locations[value], self.deferred(value)) {
            (Location::Parts(first), _) => self.parts[first as usize + part],
            (_, Some(instruction)) => self.deferred_part(instruction, part),
            _ => self.constant(value, part),
        }
    }

    fn registers(&mut self, value: Value) -> Parts {
        self.each(self.ty(value), |selector, part| selector.register(value, part))
    }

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

    fn is_same_in_each_part(&self, value: Value) -> bool {
        let ty = self.ty(value);
        match self.locations[value] {
            Location::Parts(first) => {
                let parts = &self.parts[first as usize..][..self.part_count(ty)];
                parts.iter().all(|&part| part == parts[0])
            }
            _ => matches!(ty, Type::Vector(_)) && self.function.as_constant(value).is_some(),
        }
    }

    /// Whether using a value in a register takes an instruction that a memory operand would save.
    fn prefers_memory(&self, value: Value) -> bool {
        !matches!(self.locations[value], Location::Parts(_))
    }

    /// Marks the conditions, which are tested where they are used; the negations that a multiply-add may absorb; and
    /// the loads whose only use comes before memory can change.
    fn defer(&mut self) {
        let function = self.function;
        let mut epochs: IdVec<Value, u32> = IdVec::filled(0, function.values.len());
        let mut epoch = 0;
        for &block in &function.order {
            epoch += 1;
            for &id in &function.blocks[block].instructions {
                let InstructionData { op, operands, result, .. } = &function.instructions[id];
                let is_single = || function.values[*result].uses == 1;
                let is_condition = |selector: &Self, value: Value| {
                    selector.deferred(value).is_some_and(|inner| matches!(inner.op, Op::Compare(_) | Op::Any))
                };
                let defers = match op {
                    _ if op.is_lanewise() && self.locations[*result] == Location::Deferred => true,
                    Op::Compare(_) | Op::Any => self.ty(*result).is_uniform(),
                    Op::Binary(Binary::Xor) => {
                        function.as_constant(operands[1]) == Some(1) && is_condition(self, operands[0])
                    }
                    Op::Unary(Unary::FloatNegate) => is_single(),
                    _ => false,
                };
                if defers {
                    self.locations[*result] = Location::Deferred;
                    continue;
                }
                // These read their operands between accesses of their own.
                let writes = matches!(op, Op::StoreLanes(..) | Op::Scatter(_) | Op::Store(..) | Op::Stream(_));
                if !writes && !matches!(op, Op::Load(..) | Op::Fetch(_)) {
                    for &operand in operands.iter().filter(|&&operand| epochs[operand] == epoch) {
                        self.locations[operand] = Location::Deferred;
                    }
                }
                match op {
                    Op::Load(_, scalar) if is_single() && scalar.size() >= 4 => epochs[*result] = epoch,
                    Op::Fetch(_) if is_single() => epochs[*result] = epoch,
                    _ if op.has_effect() || matches!(op, Op::Window(..)) => epoch += 1,
                    _ => {}
                }
            }
        }
    }

    fn deferred_part(&mut self, instruction: &InstructionData, part: usize) -> VReg {
        match instruction.op {
            Op::Load(..) | Op::Fetch(_) => self.load(instruction, part),
            Op::Unary(op) => self.vector_unary(op, instruction.operands[0], part),
            _ => self.truth(instruction.result),
        }
    }

    fn instruction(&mut self, instruction: &InstructionData) {
        let &InstructionData { op, ref operands, result, .. } = instruction;
        let parts = match op {
            Op::LoadLanes(place, scalar, spread) => return self.load_lanes(instruction, place, scalar, spread),
            Op::StoreLanes(place, scalar, spread) => return self.store_lanes(operands, place, scalar, spread),
            Op::Store(place, scalar) => return self.store(operands, place, scalar),
            Op::Stream(place) => return self.stream(operands, place),
            Op::Scatter(place) => return self.scatter(operands, place),
            Op::Flush => return self.finish(machine::Kind::Flush),
            Op::Fence => return self.finish(machine::Kind::Fence),
            Op::Yield => return self.finish(machine::Kind::Yield),
            Op::Call { function, cold } => return self.finish(machine::Kind::Call { function, cold }),
            _ if self.locations[result] == Location::Deferred => return,
            Op::Load(..) | Op::Fetch(_) => {
                self.each(self.ty(result), |selector, part| selector.load(instruction, part))
            }
            Op::Gather(place) => self.gather(operands, place, self.ty(result)),
            Op::Atomic(place, op) => Parts::from_elem(self.atomic(operands, place, op), 1),
            Op::Window(place, check, guard) => Parts::from_elem(self.window(operands, place, check, guard), 1),
            Op::Convert(_) | Op::Bitcast | Op::HalfToFloat | Op::FloatToHalf | Op::Splat | Op::FirstLane => {
                self.convert(op, operands[0], self.ty(result))
            }
            Op::Mask => self.mask(operands[0], self.ty(result)),
            Op::MaskBits => Parts::from_elem(self.mask_bits(operands[0]), 1),
            Op::Select | Op::Binary(_) | Op::AndNot if self.predication && self.taken_in(instruction).is_some() => {
                self.each(self.ty(result), |selector, part| selector.predicated(instruction, part))
            }
            _ => match self.class(self.ty(result)) {
                Class::General => Parts::from_elem(self.scalar(op, operands, self.is_wide(result)), 1),
                Class::Mask if !matches!(op, Op::Compare(_)) => self.mask_logic(op, operands),
                _ if operands.iter().all(|&operand| self.is_same_in_each_part(operand)) => {
                    Parts::from_elem(self.vector(op, operands, 0), self.part_count(self.ty(result)))
                }
                _ => self.each(self.ty(result), |selector, part| selector.vector(op, operands, part)),
            },
        };
        self.define(result, &parts);
    }
}
