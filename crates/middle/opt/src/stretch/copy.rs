//! Copies one turn of a loop.

use abreast_ir::Binary::{Add, Multiply, ShiftLeft};
use abreast_ir::Conversion::{SignExtend, ZeroExtend};
use abreast_ir::{Builder, Instruction, Op, Scalar, Value};
use rustc_hash::FxHashMap;

use super::turns::Turns;
use crate::copy::Copier;

impl Turns {
    /// Appends one turn, and returns the next one's parameters. Its walks are `turn` steps past their `offsets`, which
    /// the first copy fills in.
    /// Unless the turn `counts`, the integers that it reads are zero: a stray index would take the slow path.
    pub fn copy_turn(
        &self,
        builder: &mut Builder,
        parameters: &[Value],
        turn: Value,
        counts: Option<Value>,
        offsets: &mut FxHashMap<Instruction, Value>,
    ) -> Vec<Value> {
        let region = builder.function.regions[self.body].clone();
        let mut copy = Copier::default();
        copy.values.extend(region.parameters.iter().copied().zip(parameters.iter().copied()));
        let (&last, instructions) = region.instructions.split_last().expect("a loop ends by continuing");
        for &instruction in instructions.iter().filter(|&&instruction| instruction != self.test) {
            let mut operands = copy.operands(builder.function, instruction);
            if let Some(step) = self.walks(builder.function, instruction) {
                let offset = builder.function.operands(instruction)[1];
                let first = *offsets.entry(instruction).or_insert_with(|| self.as_signed(builder, &copy, offset));
                let distance = builder.binary_with(Multiply, turn, step);
                operands[1] = builder.binary(Add, first, distance);
            }
            copy.instruction(builder, instruction, &operands);
            if let (Some(counts), Op::Read(..)) = (counts, builder.function.op(instruction)) {
                for result in builder.function.results(instruction).to_vec() {
                    if builder.ty(result).scalar().is_integer() {
                        let zero = builder.constant(builder.ty(result), 0);
                        copy.values.insert(result, builder.select(counts, copy.value(result), zero));
                    }
                }
            }
        }
        copy.operands(builder.function, last)
    }

    /// The copy of an offset, with an unsigned index that is alone read as signed.
    fn as_signed(&self, builder: &mut Builder, copy: &Copier, term: Value) -> Value {
        match builder.function.as_result(term) {
            Some((Op::Convert(ZeroExtend), &[index])) if !self.is_unsigned(builder.function, index) => {
                builder.convert(SignExtend, copy.value(index), Scalar::I64)
            }
            Some((Op::Binary(op @ (Multiply | ShiftLeft)), &[scaled, factor])) => {
                let scaled = self.as_signed(builder, copy, scaled);
                builder.binary(op, scaled, factor)
            }
            _ => copy.value(term),
        }
    }
}
