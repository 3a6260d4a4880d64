//! Lowers one function. Its blocks go through the structuriser, and each instruction to the file for its kind.

mod arithmetic;
mod atomic;
mod built_in;
mod composite;
mod extended;
mod flow;
mod group;
mod image;
mod memory;
mod odd_widths;
mod values;

use abreast_ir::{Builder, Function, Inlining, Op as Ir, Type, Value};
use rustc_hash::FxHashMap;
use spirv::{FunctionControl, Op};

use self::values::Values;
use crate::binary::Instruction;
use crate::link::Linker;
use crate::types::Kind;
use crate::unit::{Unit, only_describes};
use crate::{Id, Result, WRONG_TYPES, refuse, require};

struct Lowering<'a, 'b, 'f> {
    linker: &'b mut Linker<'a>,
    unit: &'a Unit<'a>,
    unit_index: usize,
    builder: Builder<'f>,
    values: Values,
    /// The image and the sampler of each sampled image.
    sampled: FxHashMap<Id, (Id, Id)>,
    result_type: Id,
    /// Where an aggregate is returned.
    result: Option<Value>,
}

/// Gives a function that has its parameters the body of the one with this id.
pub(crate) fn lower(linker: &mut Linker, (unit_index, id): (usize, Id), function: &mut Function) -> Result<()> {
    let unit = &linker.units[unit_index];
    let source = unit.function(id)?;
    let Some(body) = source.body else { return refuse(format!("`{}` is never defined", unit.name(id))) };
    let control = FunctionControl::from_bits_retain(source.declaration.word(2)?);
    // `DontInline` is on every function of an unoptimised module, and says nothing of what its author wants.
    function.inlining = if control.contains(FunctionControl::INLINE) { Inlining::Always } else { Inlining::Default };

    let mut parameters = function.parameters().to_vec().into_iter();
    let result = unit.ty(source.result_type())?.is_aggregate().then(|| parameters.next()).flatten();
    let (builder, result_type, values, sampled) =
        (Builder::new(function), source.result_type(), Values::default(), FxHashMap::default());
    let mut lowering = Lowering { linker, unit, unit_index, builder, values, sampled, result_type, result };
    for (&(id, ty), value) in source.parameters.iter().zip(parameters) {
        lowering.define(id, ty, value)?;
    }
    flow::lower_blocks(&mut lowering, body)?;
    lowering.values.insert_stores(function);
    Ok(())
}

/// An instruction that has a result.
#[derive(Clone, Copy)]
struct Operation<'a> {
    op: Op,
    id: Id,
    ty: Id,
    /// Its operands after those two.
    rest: Instruction<'a>,
}

impl Operation<'_> {
    fn word(self, index: usize) -> Result<u32> {
        self.rest.word(index)
    }
}

impl Lowering<'_, '_, '_> {
    /// Lowers an instruction that is no label, phi or terminator.
    fn instruction(&mut self, instruction: Instruction) -> Result<()> {
        let (op, word) = (instruction.op()?, |index: usize| instruction.word(index));
        if only_describes(op) {
            return Ok(());
        }
        self.refuse_odd_widths(op, instruction)?;
        match op {
            Op::Store | Op::CopyMemory | Op::CopyMemorySized => self.write_memory(op, instruction),
            Op::AtomicStore | Op::AtomicFlagClear => self.atomic_store(op, instruction),
            Op::ControlBarrier | Op::MemoryBarrier | Op::GroupWaitEvents => self.barrier(op, instruction),
            Op::ImageWrite => self.write_image(instruction),
            Op::SubgroupBlockWriteINTEL | Op::SubgroupImageBlockWriteINTEL => self.write_block(instruction.operands),
            Op::SampledImage => {
                self.sampled.insert(word(1)?, (word(2)?, word(3)?));
                Ok(())
            }
            _ => {
                let rest = Instruction { operands: instruction.rest(2), ..instruction };
                let operation = Operation { op, ty: word(0).unwrap_or(0), id: word(1).unwrap_or(0), rest };
                let value = match op {
                    Op::FunctionCall => self.call(operation)?,
                    Op::ExtInst => self.extended(operation)?,
                    _ => Some(self.compute(operation)?),
                };
                value.map_or(Ok(()), |value| self.define(operation.id, operation.ty, value))
            }
        }
    }

    fn compute(&mut self, operation: Operation) -> Result<Value> {
        let kinds = [Self::arithmetic, Self::memory, Self::composite, Self::atomic, Self::group, Self::image];
        let value = kinds.into_iter().find_map(|kind| kind(self, operation).transpose());
        value.unwrap_or_else(|| refuse("it is not supported"))
    }

    fn call(&mut self, call: Operation) -> Result<Option<Value>> {
        let (unit, arguments) = (self.unit, call.rest.rest(1));
        let (source, result) = (unit.function(call.word(0)?)?, unit.ty(call.ty)?);
        require(arguments.len() == source.parameters.len(), "its callee takes another number of arguments")?;
        require(call.ty == source.result_type(), WRONG_TYPES)?;
        let returned = result.is_aggregate().then(|| self.temporary(call.ty)).transpose()?;
        let mut operands = Vec::from_iter(returned);
        for (&argument, &parameter) in arguments.iter().zip(&source.parameters) {
            operands.push(match unit.copied_type(parameter)? {
                Some(object) => self.copy_of(argument, object)?,
                None => self.value_as(argument, parameter.1)?,
            });
        }
        let results: Vec<Type> =
            if returned.is_some() || result.kind == Kind::Void { vec![] } else { vec![result.lowered()?] };
        let callee = self.linker.function((self.unit_index, call.word(0)?))?;
        let call = self.builder.instruction(Ir::Call(callee), &operands, &results);
        Ok(self.builder.function.results(call).first().copied().or(returned))
    }

    /// Appends an operation with one result, if it takes such operands.
    fn checked(&mut self, op: Ir, operands: &[Value], result: Type) -> Result<Value> {
        let types: Vec<Type> = operands.iter().map(|&operand| self.builder.ty(operand)).collect();
        require(op.fits(&types, &[result]), WRONG_TYPES)?;
        Ok(self.builder.value(op, operands, result))
    }
}
