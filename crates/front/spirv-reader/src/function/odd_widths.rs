//! Integers of widths that no machine has, which LLVM's optimiser makes of sums of series, switches and vectors of truths.
//!
//! Each is held zero-extended, in the next wider type.

use abreast_ir::{Binary, Compare, Conversion, Op as Ir, Scalar, Type, Value};
use spirv::Op;

use super::{Lowering, Operation};
use crate::binary::Instruction;
use crate::primitive::Primitive;
use crate::{Id, Result, WRONG_TYPES, require};

/// The instructions that only move values, or that are written for any width.
fn suits_any_width(op: Op) -> bool {
    use Op::*;
    Primitive::of(op).is_some_and(|_| op != BitReverse)
        || matches!(op, Select | CopyObject | Undef | Bitcast | FunctionCall | VectorShuffle)
        || matches!(op, CompositeConstruct | CompositeExtract | CompositeInsert)
}

fn is_signed(op: Ir) -> bool {
    matches!(op, Ir::Binary(Binary::SignedDivide | Binary::SignedRemainder | Binary::SignedShiftRight))
        || matches!(op, Ir::Compare(Compare::SignedLess | Compare::SignedLessEqual))
        || matches!(op, Ir::Convert(Conversion::SignExtend | Conversion::SignedToFloat))
}

impl Lowering<'_, '_, '_> {
    fn odd_bits_of(&self, id: Id) -> Option<u32> {
        self.unit.odd_bits(self.type_of(id).ok()?)
    }

    /// Refuses an instruction that would take such an integer for the wider one.
    pub(super) fn refuse_odd_widths(&self, op: Op, Instruction { operands, .. }: Instruction) -> Result<()> {
        let (ty, ids) = match op {
            _ if !self.unit.has_odd_widths || suits_any_width(op) => return Ok(()),
            Op::Store => (None, operands.get(..2)),
            Op::Load | Op::Variable => (operands.first(), None),
            Op::ExtInst => (operands.first(), operands.get(4..)),
            _ => (operands.first(), operands.get(2..)),
        };
        let mut widths = ids.into_iter().flatten().map(|&id| self.odd_bits_of(id));
        let is_odd = ty.is_some_and(|&ty| self.unit.odd_bits(ty).is_some()) || widths.any(|bits| bits.is_some());
        require(!is_odd, "it is not supported on integers of other widths than 8, 16, 32 and 64")
    }

    /// An operand of a primitive, extended as that reads it.
    pub(super) fn operand_of(&mut self, primitive: Primitive, id: Id) -> Result<Value> {
        let value = self.number(id)?;
        let Some(bits) = self.odd_bits_of(id).filter(|_| is_signed(primitive.op)) else { return Ok(value) };
        let ty = self.builder.ty(value);
        let spare = self.builder.constant(ty, (ty.scalar().bits() - bits).into());
        let raised = self.builder.binary(Binary::ShiftLeft, value, spare);
        Ok(self.builder.binary(Binary::SignedShiftRight, raised, spare))
    }

    /// A result, without the bits that its type lacks.
    pub(super) fn trimmed(&mut self, value: Value, ty: Id) -> Value {
        let Some(bits) = self.unit.odd_bits(ty) else { return value };
        let mask = self.builder.constant(self.builder.ty(value), (1 << bits) - 1);
        self.builder.binary(Binary::And, value, mask)
    }

    /// `OpBitcast`, if one side has truths or such integers.
    pub(super) fn repack(&mut self, Operation { ty, rest, .. }: Operation) -> Result<Option<Value>> {
        let (unit, source) = (self.unit, rest.word(0)?);
        let sides = [self.type_of(source)?, ty].map(|id| (unit.numbers(id), unit.odd_bits(id)));
        let [(Ok(from), from_odd), (Ok(to), to_odd)] = sides else { return Ok(None) };
        if from_odd.or(to_odd).is_none() && from.scalar() != Scalar::Bool && to.scalar() != Scalar::Bool {
            return Ok(None);
        }
        let [from_bits, to_bits] = [from_odd.unwrap_or(from.scalar().bits()), to_odd.unwrap_or(to.scalar().bits())];
        let total = from_bits * u32::from(from.count());
        let has_floats = from.scalar().is_float() || to.scalar().is_float();
        require(total == to_bits * u32::from(to.count()) && total <= 64 && !has_floats, WRONG_TYPES)?;

        let (parts, b) = (self.components_of(&[source])?, &mut self.builder);
        let mut all = b.constant(Type::I64, 0);
        for (index, part) in (0..).zip(parts) {
            let (part, place) = (b.resize(part, false, Scalar::I64), b.constant(Type::I64, (index * from_bits).into()));
            let placed = b.binary(Binary::ShiftLeft, part, place);
            all = b.binary(Binary::Or, all, placed);
        }
        let part = |index: u32| {
            let [place, mask, zero] =
                [(index * to_bits).into(), u64::MAX >> (64 - to_bits), 0].map(|it| b.constant(Type::I64, it));
            let lowered = b.binary(Binary::UnsignedShiftRight, all, place);
            let bits = b.binary(Binary::And, lowered, mask);
            if to.scalar() == Scalar::Bool {
                b.compare(Compare::NotEqual, bits, zero)
            } else {
                b.resize(bits, false, to.scalar())
            }
        };
        let parts: Vec<Value> = (0..to.count().into()).map(part).collect();
        Ok(Some(if let [only] = parts[..] { only } else { b.construct(&parts) }))
    }
}
