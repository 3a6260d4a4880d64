//! Finds the operations that their users can do as part of themselves, and defers them.
//!
//! This is only a choice: a deferred value that its user does not absorb after all is computed there.

use abreast_ir::{Binary, Compare, IdVec, Scalar, Ternary, Unary};
use abreast_lanes::code::{Block, InstructionData, Op, Type, Value};
use smallvec::{SmallVec, smallvec};

use super::Selector;

/// `mask ? then : otherwise` for each bit, and the two values on the way to it.
pub struct BitSelect {
    pub operands: [Value; 3],
    steps: [Value; 2],
}

/// Both orders of two operands.
pub fn either_order(operands: &[Value]) -> [[Value; 2]; 2] {
    [[operands[0], operands[1]], [operands[1], operands[0]]]
}

impl<'a> Selector<'a> {
    fn operands_of(&self, value: Value, wanted: Op) -> Option<&'a [Value]> {
        self.function.as_result(value).filter(|&(op, _)| op == wanted).map(|(_, operands)| operands)
    }

    /// The operands of a value that is deferred, if this is its operation.
    pub(super) fn folded(&self, value: Value, op: Op) -> Option<&'a [Value]> {
        self.deferred(value).and_then(|_| self.operands_of(value, op))
    }

    /// A shift by a constant from 1 up to the width: its kind, what it shifts, and by how much.
    pub(super) fn constant_shift(&self, value: Value) -> Option<(Binary, Value, u32)> {
        use Binary::*;
        let (Op::Binary(op @ (ShiftLeft | UnsignedShiftRight | SignedShiftRight)), &[input, count]) =
            self.function.as_result(value)?
        else {
            return None;
        };
        let count =
            self.function.as_constant(count).filter(|count| (1..8 * u64::from(self.size(value))).contains(count))?;
        Some((op, input, count as u32))
    }

    /// The same, if it is deferred.
    pub(super) fn folded_shift(&self, value: Value) -> Option<(Binary, Value, u32)> {
        self.deferred(value).and_then(|_| self.constant_shift(value))
    }

    /// Whether `low` is a shift to the right that fills just the bits that the shift `high` has cleared.
    pub(super) fn is_funnel(&self, high: Value, low: Value) -> bool {
        match (self.constant_shift(high), self.constant_shift(low)) {
            (Some((Binary::ShiftLeft, _, up)), Some((Binary::UnsignedShiftRight, _, down))) => {
                up + down == 8 * self.size(low)
            }
            _ => false,
        }
    }

    /// Recognises `(a & m) | (b & !m)` and `((a ^ b) & m) ^ b`, where nothing else needs the steps.
    pub(super) fn bit_select(&self, instruction: &InstructionData) -> Option<BitSelect> {
        let Op::Binary(op @ (Binary::Or | Binary::Xor)) = instruction.op else { return None };
        let single =
            |value: Value, op: Op| self.operands_of(value, op).filter(|_| self.function.values[value].uses == 1);
        let other_than =
            |pair: &[Value], known: Value| either_order(pair).into_iter().find(|it| it[0] == known).map(|it| it[1]);
        either_order(&instruction.operands).into_iter().find_map(|[masked, rest]| {
            let and = single(masked, Op::Binary(Binary::And))?;
            if let Some(&[mask, otherwise]) = single(rest, Op::AndNot) {
                return Some(BitSelect { operands: [mask, other_than(and, mask)?, otherwise], steps: [masked, rest] });
            }
            either_order(and).into_iter().filter(|_| op == Binary::Xor).find_map(|[difference, mask]| {
                let then = other_than(single(difference, Op::Binary(Binary::Xor))?, rest)?;
                Some(BitSelect { operands: [mask, then, rest], steps: [masked, difference] })
            })
        })
    }

    /// The values that an instruction could compute itself.
    fn absorbable(&self, instruction: &InstructionData) -> SmallVec<[Value; 2]> {
        use Binary::*;
        let InstructionData { op, operands, result, .. } = instruction;
        if !op.is_lanewise() {
            return smallvec![];
        }
        let ty = self.ty(*result);
        let made_by = |value: Value| self.function.as_result(value).map(|(op, _)| op);
        let all = |values: &[Value], is_wanted: &dyn Fn(Value) -> bool| {
            values.iter().copied().filter(|&it| is_wanted(it)).collect()
        };
        let last = |values: &[Value], is_wanted: &dyn Fn(Value) -> bool| {
            values.iter().copied().rfind(|&value| is_wanted(value)).into_iter().collect()
        };
        let is_product = |value: Value| made_by(value) == Some(Op::Binary(Multiply)) && ty != Type::Vector(Scalar::I64);
        let is_shift =
            |value: Value| self.constant_shift(value).is_some_and(|(op, ..)| ty.is_uniform() || op != ShiftLeft);
        let is_splat = |value: Value| made_by(value) == Some(Op::Splat);
        if let Some(select) = self.bit_select(instruction).filter(|_| !ty.is_uniform()) {
            return select.steps.into();
        }
        match op {
            Op::Ternary(Ternary::Fma) => {
                let mut found: SmallVec<_> =
                    all(&operands[..2], &|it| made_by(it) == Some(Op::Unary(Unary::FloatNegate)));
                found.extend(operands[..2].iter().copied().rfind(|&value| is_splat(value)));
                found
            }
            Op::Binary(FloatMultiply) => last(operands, &is_splat),
            Op::Binary(Add) => last(operands, &|value| is_product(value) || is_shift(value)),
            Op::Binary(Subtract) => {
                last(&operands[1..], &|value| is_product(value) || (ty.is_uniform() && is_shift(value)))
            }
            Op::Binary(And | Or | Xor) if ty.is_uniform() => last(operands, &is_shift),
            Op::Binary(Or) => last(operands, &|low| operands.iter().any(|&high| self.is_funnel(high, low))),
            Op::MultiplyHalves { .. } => all(operands, &|value| self.extended(value).is_some()),
            Op::Compare(Compare::NotEqual) if !ty.is_uniform() && self.function.as_constant(operands[1]) == Some(0) => {
                last(&operands[..1], &|value| made_by(value) == Some(Op::Binary(And)))
            }
            Op::Select if !ty.is_uniform() => {
                last(&operands[..1], &|value| made_by(value).and_then(negation_of).is_some())
            }
            _ => smallvec![],
        }
    }

    /// Defers the conditions, which are tested where they are used, and each value that all its users absorb. Unless
    /// that is free for them, it must have one user, in its own block.
    pub(super) fn defer_foldable(&mut self) {
        let function = self.function;
        let mut takers: IdVec<Value, (Option<Block>, u32)> = IdVec::filled((None, 0), function.values.len());
        for &block in &function.order {
            for &id in &function.blocks[block].instructions {
                let instruction = &function.instructions[id];
                instruction.results().for_each(|result| takers[result].0 = Some(block));
                if self.is_condition(instruction) {
                    self.defer(instruction.result);
                }
                for value in self.absorbable(instruction) {
                    let (home, count) = &mut takers[value];
                    *count += 1;
                    let is_free = matches!(function.as_result(value), Some((Op::Splat | Op::Convert(_), _)));
                    if *count == function.values[value].uses && (is_free || (*count == 1 && *home == Some(block))) {
                        self.defer(value);
                    }
                }
            }
        }
    }
}

/// For a comparison that has no instruction, the one that it is the negation of.
pub fn negation_of(op: Op) -> Option<Compare> {
    match op {
        Op::Compare(Compare::NotEqual) => Some(Compare::Equal),
        Op::Compare(Compare::FloatNotEqual) => Some(Compare::FloatEqual),
        _ => None,
    }
}
