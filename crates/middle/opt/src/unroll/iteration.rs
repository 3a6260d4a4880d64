//! Copies the body of a loop that is strip-mined into its block.

use abreast_ir::Binary::{Add, Multiply};
use abreast_ir::Conversion::{SignExtend, ZeroExtend};
use abreast_ir::{Builder, Op, Value};

use super::candidate::Candidate;
use crate::copy::Copier;

/// Which iteration of a block is copied.
pub struct Iteration<'a> {
    /// The loop's parameters in it.
    pub parameters: &'a [Value],
    /// The parameters in the block's first iteration.
    pub start: &'a [Value],
    /// An `I64`: how many iterations of the block come before it.
    pub number: Value,
    /// Whether it is one that the loop would make, if that is in doubt. If not, the integers that it reads are zero,
    /// since a stray index would take the slow path.
    pub is_real: Option<Value>,
}

impl Candidate<'_> {
    /// Appends the body without its test, and returns the next iteration's parameters. A contiguous access is placed
    /// from where the block starts, so that those of a block are seen to be neighbours.
    pub fn copy_iteration(&self, builder: &mut Builder, iteration: Iteration) -> Vec<Value> {
        let body = builder.function.regions[self.data.body].clone();
        let (&latch, instructions) = body.instructions.split_last().expect("a counted loop has a latch");
        let mut copier = Copier::default();
        copier.values.extend(body.parameters.iter().copied().zip(iteration.parameters.iter().copied()));

        for &instruction in instructions.iter().filter(|&&it| it != self.counted.test.branch) {
            let mut operands = copier.operands(builder.function, instruction);
            if let Some(&size) = self.contiguous.get(&instruction) {
                let first = self.at_start(builder, builder.function.operands(instruction)[1], iteration.start);
                let distance = builder.binary_with(Multiply, iteration.number, size);
                operands[1] = builder.binary(Add, first, distance);
            }
            copier.instruction(builder, instruction, &operands);

            let (Some(is_real), Op::Read(..)) = (iteration.is_real, builder.function.op(instruction)) else { continue };
            for result in builder.function.results(instruction).to_vec() {
                if builder.ty(result).scalar().is_integer() {
                    let zero = builder.constant(builder.ty(result), 0);
                    copier.values.insert(result, builder.select(is_real, copier.value(result), zero));
                }
            }
        }
        copier.operands(builder.function, latch)
    }

    /// A term of a contiguous access's offset for these parameters, with its index read as the stride was.
    fn at_start(&self, builder: &mut Builder, term: Value, start: &[Value]) -> Value {
        if self.loops.is_invariant(self.data, term) {
            return term;
        }
        let Some((op, operands)) = builder.function.as_result(term) else {
            let induction =
                self.loops.induction(builder.function, term).expect("only induction variables have strides");
            return start[induction.position];
        };
        let is_read_as_signed = op == Op::Convert(ZeroExtend) && !self.counted.is_unsigned_counter(operands[0]);
        let op = if is_read_as_signed { Op::Convert(SignExtend) } else { op };
        let mut operands = operands.to_vec();
        operands.iter_mut().for_each(|operand| *operand = self.at_start(builder, *operand, start));
        builder.value(op, &operands, builder.ty(term))
    }
}
