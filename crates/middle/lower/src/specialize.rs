//! Folds what is known about a launch into a program, and narrows its work-item queries to 32 bits.

use abreast_ir::{
    Binary, Builder, Function, IdVec, Instruction, Op, Program, Scalar, Specialization, Type, Value, Wave, WorkItem,
};

/// Applies a [`Specialization`], with the local size and the wave size that the kernel itself demands.
pub fn specialize(program: &mut Program, specialization: &Specialization) {
    let kernel = &program.module.kernels[0];
    let local_size = specialization.local_size.or(kernel.required_local_size);
    let specialization = &Specialization { local_size, ..specialization.clone() };
    let facts = Facts { specialization, wave_size: kernel.wave_size };
    program.module.functions.items.iter_mut().for_each(|function| facts.apply(function));
}

struct Facts<'a> {
    specialization: &'a Specialization,
    wave_size: Option<u32>,
}

impl Facts<'_> {
    fn apply(&self, function: &mut Function) {
        let mut replacements: IdVec<Value, Option<Value>> = IdVec::filled(None, function.value_count());
        // Outer regions first, so that a value is replaced before its uses are seen.
        let mut regions = vec![function.body];
        while let Some(region) = regions.pop() {
            let instructions = std::mem::take(&mut function.regions[region].instructions);
            let mut builder = Builder::at(function, region);
            for instruction in instructions {
                for operand in builder.function.operands_mut(instruction) {
                    *operand = replacements[*operand].unwrap_or(*operand);
                }
                regions.extend(builder.function.children(instruction));
                match self.replacement(&mut builder, instruction) {
                    Some(value) => replacements[builder.function.result(instruction)] = Some(value),
                    None => builder.append(instruction),
                }
            }
        }
    }

    fn replacement(&self, builder: &mut Builder, instruction: Instruction) -> Option<Value> {
        let function = &*builder.function;
        let ty = function.ty(*function.results(instruction).first()?);
        let bits = match function.op(instruction) {
            Op::Argument(place) => self.specialization.arguments.iter().find(|known| known.0 == place)?.1,
            Op::Describe(property) => {
                let origin = function.as_constant(function.operands(instruction)[0])? as u32;
                self.specialization.property(origin, property)?
            }
            Op::Wave(Wave::LaneCount) => self.wave_size?.into(),
            Op::WorkItem(question, dimension) => {
                builder.span = function.instructions[instruction].span;
                return Some(self.work_item(builder, question, dimension, ty.scalar()));
            }
            _ => return None,
        };
        Some(builder.constant(ty, bits))
    }

    fn work_item(&self, builder: &mut Builder, question: WorkItem, dimension: u8, ty: Scalar) -> Value {
        let wide = self.specialization.wide;
        let mut ask = |question| self.work_item(builder, question, dimension, ty);
        let answer = match (question, self.specialization.size(question, dimension)) {
            (_, Some(size)) => return builder.constant(ty, size.into()),
            _ if self.specialization.ids(question, dimension) == Some(1) => return builder.constant(ty, 0),
            (WorkItem::GlobalSize, _) if wide => {
                let [count, size] = [WorkItem::GroupCount, WorkItem::LocalSize].map(&mut ask);
                builder.binary(Binary::Multiply, count, size)
            }
            (WorkItem::GlobalId, _) if wide => {
                let [group, size, local, offset] =
                    [WorkItem::GroupId, WorkItem::LocalSize, WorkItem::LocalId, WorkItem::GlobalOffset].map(&mut ask);
                let first = builder.binary(Binary::Multiply, group, size);
                let first = builder.binary(Binary::Add, first, offset);
                builder.binary(Binary::Add, first, local)
            }
            (WorkItem::GlobalOffset, _) if wide => builder.value(Op::WorkItem(question, dimension), &[], Type::I64),
            _ => builder.value(Op::WorkItem(question, dimension), &[], Type::I32),
        };
        builder.resize(answer, false, ty)
    }
}
