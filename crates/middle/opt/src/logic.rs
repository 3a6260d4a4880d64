//! Joins bitwise operations on up to three values into one, which AVX-512 and NVIDIA cards have as an instruction.
//!
//! Each operation lists the ways to cut the logic above it at three values or fewer, and takes the one that saves most.

use abreast_ir::{Binary, Choice, Function, Id, Instruction, Op, Remarks, Ternary, Type, Unary, Value, evaluate};
use rustc_hash::FxHashMap;

use crate::edit::{count_uses, regions_under};

/// The truth tables of the three inputs.
const INPUTS: [u8; 3] = [0xf0, 0xcc, 0xaa];
/// The most cuts that are kept for one value.
const CUT_LIMIT: usize = 4;

/// A value as a function of others.
#[derive(Clone, Copy)]
struct Cut {
    /// Unused places repeat the first.
    leaves: [Value; 3],
    count: usize,
    table: u8,
    /// The operations that would be needed no longer.
    saved: u32,
}

impl Cut {
    fn leaf(value: Value) -> Self {
        Self { leaves: [value; 3], count: 1, table: INPUTS[0], saved: 0 }
    }

    fn combine(mut self, op: Binary, other: Self) -> Option<Self> {
        let mut inputs = [0; 3];
        for (input, &leaf) in inputs.iter_mut().zip(&other.leaves[..other.count]) {
            let index = self.leaves[..self.count].iter().position(|&known| known == leaf).unwrap_or(self.count);
            *self.leaves.get_mut(index)? = leaf;
            self.count = self.count.max(index + 1);
            *input = INPUTS[index].into();
        }
        let byte = abreast_ir::Scalar::I8;
        let right = evaluate::ternary(Ternary::Logic(other.table), byte, inputs[0], inputs[1], inputs[2]);
        Some(Self {
            table: evaluate::binary(op, byte, self.table.into(), right) as u8,
            saved: self.saved + other.saved,
            ..self
        })
    }
}

/// Tells whether anything changed. It leaves dead code behind.
pub(crate) fn join(function: &mut Function, remarks: &mut Remarks) -> bool {
    let uses = count_uses(function);
    let mut is_changed = false;
    for region in regions_under(function, function.body) {
        // Only logic of the same region is taken in, so that none moves back into a loop.
        let mut cuts: FxHashMap<Value, Vec<Cut>> = FxHashMap::default();
        for position in 0..function.regions[region].instructions.len() {
            let instruction = function.regions[region].instructions[position];
            let Some(mut own) = find_cuts(function, instruction, &cuts) else { continue };
            own.sort_by_key(|cut| (std::cmp::Reverse(cut.saved), cut.count));
            let (best, result) = (own[0], function.result(instruction));
            // A mask stays in sight, since it bounds an index.
            let is_mask = function.op(instruction) == Op::Binary(Binary::And)
                && function.as_constant(function.operands(instruction)[1]).is_some();
            if best.saved > 0 && !is_mask {
                function.instructions[instruction].op = Op::Ternary(Ternary::Logic(best.table));
                function.set_operands(instruction, &best.leaves);
                remarks.note(
                    Choice::Logic,
                    function.instructions[instruction].span,
                    "the target has it as one instruction",
                );
                is_changed = true;
            }
            // Fewer leaves leave more room for the next operation.
            own.sort_by_key(|cut| cut.count);
            own.truncate(CUT_LIMIT);
            own.iter_mut().for_each(|cut| cut.saved = if uses[result.index()] == 1 { cut.saved + 1 } else { 0 });
            cuts.insert(result, own);
        }
    }
    is_changed
}

fn find_cuts(function: &Function, instruction: Instruction, cuts: &FxHashMap<Value, Vec<Cut>>) -> Option<Vec<Cut>> {
    let of = |value: Value| std::iter::once(Cut::leaf(value)).chain(cuts.get(&value).into_iter().flatten().copied());
    let is_word = |value: Value| matches!(function.ty(value), Type::I32 | Type::I64);
    match (function.op(instruction), function.operands(instruction)) {
        (Op::Unary(Unary::Not), &[a]) if is_word(a) => {
            Some(of(a).map(|cut| Cut { table: !cut.table, ..cut }).collect())
        }
        (Op::Binary(op @ (Binary::And | Binary::Or | Binary::Xor)), &[a, b]) if is_word(a) => {
            Some(of(a).flat_map(|left| of(b).filter_map(move |right| left.combine(op, right))).collect())
        }
        _ => None,
    }
}
