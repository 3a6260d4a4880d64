//! Atomic instructions.

use abreast_clstd::atomic::Cell;
use abreast_ir::{Atomic, Binary, Compare, Type, Value};
use spirv::{MemorySemantics, Op};

use super::{Lowering, Operation};
use crate::binary::Instruction;
use crate::{Result, refuse, require};

fn update_of(op: Op) -> Option<Atomic> {
    Some(match op {
        Op::AtomicExchange | Op::AtomicFlagTestAndSet => Atomic::Exchange,
        Op::AtomicIAdd | Op::AtomicIIncrement => Atomic::Add,
        Op::AtomicISub | Op::AtomicIDecrement => Atomic::Subtract,
        Op::AtomicSMin => Atomic::SignedMin,
        Op::AtomicUMin => Atomic::UnsignedMin,
        Op::AtomicSMax => Atomic::SignedMax,
        Op::AtomicUMax => Atomic::UnsignedMax,
        Op::AtomicAnd => Atomic::And,
        Op::AtomicOr | Op::AtomicLoad => Atomic::Or,
        Op::AtomicXor => Atomic::Xor,
        Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => Atomic::CompareExchange,
        _ => return None,
    })
}

fn float_update_of(op: Op) -> Option<Binary> {
    Some(match op {
        Op::AtomicFAddEXT => Binary::FloatAdd,
        Op::AtomicFMinEXT => Binary::FloatMin,
        Op::AtomicFMaxEXT => Binary::FloatMax,
        _ => return None,
    })
}

fn atomic_type(ty: Type) -> Result<Type> {
    require(matches!(ty, Type::I32 | Type::I64 | Type::F32 | Type::F64), "only 32 or 64 bits can be atomic")?;
    Ok(ty)
}

impl Lowering<'_, '_, '_> {
    /// `operands` start with the pointer, the scope and the semantics.
    fn cell(&mut self, operands: Instruction) -> Result<Cell> {
        let orders = MemorySemantics::ACQUIRE
            | MemorySemantics::RELEASE
            | MemorySemantics::ACQUIRE_RELEASE
            | MemorySemantics::SEQUENTIALLY_CONSISTENT;
        let is_ordered =
            self.unit.signed_constant(operands.word(2)?).is_none_or(|bits| bits as u32 & orders.bits() != 0);
        Ok(Cell { pointer: self.writable(operands.word(0)?)?, is_ordered })
    }

    pub(super) fn atomic(&mut self, Operation { op, ty, rest, .. }: Operation) -> Result<Option<Value>> {
        let (update, float_update) = (update_of(op), float_update_of(op));
        if update.is_none() && float_update.is_none() {
            return Ok(None);
        }
        let ty = if op == Op::AtomicFlagTestAndSet { Type::I32 } else { atomic_type(self.unit.numbers(ty)?)? };
        let (cell, [zero, one]) = (self.cell(rest)?, [0, 1].map(|bits| self.builder.constant(ty, bits)));
        let operands = match op {
            Op::AtomicLoad => vec![zero],
            Op::AtomicIIncrement | Op::AtomicIDecrement | Op::AtomicFlagTestAndSet => vec![one],
            _ if update == Some(Atomic::CompareExchange) => self.alike(&[rest.word(5)?, rest.word(4)?], 2, ty)?,
            _ => self.alike(rest.rest(3), 1, ty)?,
        };
        let old = match (update, float_update) {
            (Some(update), _) => cell.update(&mut self.builder, update, &operands),
            (_, Some(update)) if ty.scalar().is_float() => cell.update_float(&mut self.builder, update, operands[0]),
            _ => return refuse(crate::WRONG_TYPES),
        };
        Ok(Some(if op == Op::AtomicFlagTestAndSet { self.builder.compare(Compare::NotEqual, old, zero) } else { old }))
    }

    pub(super) fn atomic_store(&mut self, op: Op, instruction: Instruction) -> Result<()> {
        let cell = self.cell(instruction)?;
        let value =
            if op == Op::AtomicStore { self.number(instruction.word(3)?)? } else { self.builder.integer(Type::I32, 0) };
        atomic_type(self.builder.ty(value))?;
        cell.update(&mut self.builder, Atomic::Exchange, &[value]);
        Ok(())
    }
}
