//! Runs both arms of a short `if`, with their accesses under predicates.
//!
//! In a sparse launch no other warp hides a branch's delay, which is that of a dozen instructions or more. `ptxas`
//! avoids only the very shortest branches, and checks make an arm too long for that. In any launch, a read under a
//! predicate can start together with those around it, and share the arithmetic of its address with them.

use abreast_ir::{Binary, Effect, Instruction, Op, Region, Space, Unary};

use crate::function::Emitter;
use crate::writer::{Operand, value};

/// The most instructions in such an `if`, not counting those that become part of an address.
const LIMIT: usize = 16;

impl Emitter<'_, '_> {
    /// Whether an instruction is an `if` that is better run without a branch.
    pub fn is_short_branch(&self, instruction: Instruction) -> bool {
        use Binary::*;
        let function = self.function;
        if !matches!(function.op(instruction), Op::If(..)) {
            return false;
        }
        let (mut branches, mut size, mut is_worthwhile) = (vec![instruction], 0, self.unit.plan.is_sparse);
        while let Some(branch) = branches.pop() {
            for &inner in function.children(branch).flat_map(|arm| &function.regions[arm].instructions) {
                match function.op(inner) {
                    Op::Break(label) if label == branch => continue,
                    Op::Convert(_) | Op::Binary(ShiftLeft) if self.in_address[function.result(inner)] => continue,
                    Op::If(..) => branches.push(inner),
                    Op::Read(space, _) => is_worthwhile |= matches!(space, Space::Global | Space::Constant),
                    Op::Write(..) => {}
                    // Each of these is many instructions.
                    Op::Binary(SignedDivide | UnsignedDivide | SignedRemainder | UnsignedRemainder | FloatDivide)
                    | Op::Unary(Unary::FloatSqrt) => return false,
                    op if op.effect() == Effect::Pure => {}
                    _ => return false,
                }
                size += 1;
                if size > LIMIT {
                    return false;
                }
            }
        }
        is_worthwhile
    }

    #[inline(never)]
    pub fn predicated(&mut self, branch: Instruction) {
        let function = self.function;
        let Op::If(then, otherwise) = function.op(branch) else { unreachable!("only an `if` is predicated") };
        let condition = self.operand(function.operands(branch)[0]);
        let opposite = value!(self.out, Predicate, "not.pred", condition);
        let [then, otherwise] = [(then, condition), (otherwise, opposite)].map(|(arm, taken)| self.under(arm, taken));
        for ((&result, then), otherwise) in function.results(branch).iter().zip(then).zip(otherwise) {
            self.values[result] = self.out.select(condition, then, otherwise);
        }
    }

    /// Runs an arm for the lanes that have taken it, and returns what it gives.
    fn under(&mut self, arm: Region, taken: Operand) -> Vec<Operand> {
        let (function, outer) = (self.function, self.predicate);
        let (&end, body) = function.regions[arm].instructions.split_last().expect("an arm ends with a break");
        self.predicate = self.out.both(outer, Some(taken));
        self.instructions(body);
        self.predicate = outer;
        function.operands(end).iter().map(|&value| self.operand(value)).collect()
    }
}
