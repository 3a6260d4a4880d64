//! With AVX-512, an instruction takes a mask. That saves the blend after an operation, and the `and` after a comparison.

use abreast_cpu::machine::{Class, NONE, VReg};
use abreast_cpu::select::Select;
use abreast_ir::{Binary, Compare, IdVec, Ternary};
use abreast_lanes::code::{Block, InstructionData, Op, Type, Value};

use super::Selector;
use super::build::Pattern;
use crate::encode::Form;
use crate::opcode::*;

impl<'a> Selector<'a> {
    /// The operand of an instruction that it could compute itself.
    fn absorbable(&self, InstructionData { op, operands, result, .. }: &InstructionData) -> Option<Value> {
        if !op.is_lanewise() {
            return None;
        }
        let function = self.function;
        let made_by = |value: Value| function.as_result(value).map(|(op, _)| op);
        let is_comparison = |value: &Value| matches!(made_by(*value), Some(Op::Compare(_)));
        match (op, &operands[..], self.ty(*result)) {
            (Op::Select, &[_, then, otherwise], Type::Vector(_)) => match function.as_result(then)? {
                (Op::Binary(Binary::SignedMultiplyHigh | Binary::UnsignedMultiplyHigh), _) => None,
                (Op::Binary(_), _) => Some(then),
                (Op::Ternary(Ternary::Fma), &[_, _, sum]) => (sum == otherwise).then_some(then),
                _ => None,
            },
            (Op::Binary(Binary::And), &[a, b], Type::Mask(_)) => [b, a].into_iter().find(is_comparison),
            (Op::AndNot, &[a, _], Type::Mask(_)) => Some(a).filter(is_comparison),
            (Op::Compare(Compare::Equal | Compare::NotEqual), &[a, b], Type::Mask(_)) => {
                (function.as_constant(b) == Some(0) && made_by(a) == Some(Op::Binary(Binary::And))).then_some(a)
            }
            _ => None,
        }
    }

    /// Defers each value that all its users take in: one, or two for a comparison. They must be in its block.
    pub(super) fn defer_predicated(&mut self) {
        let function = self.function;
        let mut takers: IdVec<Value, (Option<Block>, u32)> = IdVec::filled((None, 0), function.values.len());
        for &block in &function.order {
            for &id in &function.blocks[block].instructions {
                let instruction = &function.instructions[id];
                instruction.results().for_each(|result| takers[result].0 = Some(block));
                if let Some(value) = self.absorbable(instruction).filter(|&value| takers[value].0 == Some(block)) {
                    takers[value].1 += 1;
                    let most = if let Type::Mask(_) = self.ty(value) { 2 } else { 1 };
                    if takers[value].1 == function.values[value].uses && takers[value].1 <= most {
                        self.defer(value);
                    }
                }
            }
        }
    }

    /// The instruction that another one takes in.
    pub(super) fn taken_in(&self, instruction: &InstructionData) -> Option<&'a InstructionData> {
        self.deferred(self.absorbable(instruction)?)
    }

    /// A part of a select, or of logic on masks, that takes in an operand.
    pub(super) fn predicated(&mut self, instruction: &InstructionData, part: usize) -> VReg {
        let (inner, operands) = (self.taken_in(instruction).expect("the caller has asked"), &instruction.operands);
        match (instruction.op, inner.op, &inner.operands[..]) {
            (Op::Select, Op::Binary(op), &[a, b]) => {
                let (mask, otherwise) = (self.register(operands[0], part), self.register(operands[2], part));
                let (pattern, is_shift) = self.binary_pattern(op, a, b, part);
                let opcode = pattern.opcode.wide(self.is_wide(a)).evex();
                let result = self.reuse(otherwise);
                let form =
                    self.complete(Pattern { opcode, mask: Some(mask), ..pattern }, if is_shift { NONE } else { 0 });
                self.single(if is_shift { Form { vvvv: 0, ..form } } else { form });
                result
            }
            (Op::Select, _, &[a, b, sum]) => {
                let (mask, sum) = (self.register(operands[0], part), self.register(sum, part));
                let pattern = self.commutative_pattern(VFMADD231PS.wide(self.is_wide(a)), a, b, part);
                self.emit_over(sum, Pattern { mask: Some(mask), ..pattern })
            }
            (Op::Binary(_) | Op::AndNot, Op::Compare(op), &[a, b]) => {
                let mask = self.register(operands[usize::from(operands[0] == inner.result)], part);
                let pattern = self.mask_comparison(op, a, b, part, instruction.op == Op::AndNot);
                self.emit(Pattern { mask: Some(mask), ..pattern })
            }
            (outer, inner, _) => unreachable!("{outer:?} does not take in {inner:?}"),
        }
    }

    /// A comparison into a mask register, or its negation.
    pub(super) fn mask_comparison(&mut self, op: Compare, a: Value, b: Value, part: usize, negated: bool) -> Pattern {
        let pattern = match self.deferred(a).filter(|inner| inner.op == Op::Binary(Binary::And)) {
            Some(and) => {
                let opcode = if (op == Compare::Equal) != negated { VPTESTNMD } else { VPTESTMD };
                self.commutative_pattern(opcode.wide(self.is_wide(a)), and.operands[0], and.operands[1], part)
            }
            None => self.comparison(op, a, b, part, negated),
        };
        Pattern { opcode: pattern.opcode.evex(), class: Class::Mask, ..pattern }
    }
}
