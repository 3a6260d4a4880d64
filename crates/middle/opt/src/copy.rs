//! Copies instructions within a function.

use abreast_ir::{Builder, Function, Instruction, Op, Region, Value};
use rustc_hash::FxHashMap;

use crate::edit::types_of;

/// What has been copied so far. Values and labels that have not stand for themselves.
#[derive(Default)]
pub(crate) struct Copier {
    pub values: FxHashMap<Value, Value>,
    labels: FxHashMap<Instruction, Instruction>,
    /// The block that a return leaves instead.
    pub exit: Option<Instruction>,
}

impl Copier {
    pub fn value(&self, value: Value) -> Value {
        self.values.get(&value).copied().unwrap_or(value)
    }

    pub fn operands(&self, function: &Function, instruction: Instruction) -> Vec<Value> {
        function.operands(instruction).iter().map(|&operand| self.value(operand)).collect()
    }

    /// Appends a copy.
    pub fn append(&mut self, builder: &mut Builder, instruction: Instruction) {
        let operands = self.operands(builder.function, instruction);
        self.instruction(builder, instruction, &operands);
    }

    /// Appends a copy that has these operands, and returns it.
    pub fn instruction(&mut self, builder: &mut Builder, instruction: Instruction, operands: &[Value]) -> Instruction {
        let results = builder.function.results(instruction).to_vec();
        let types = types_of(builder.function, &results);
        builder.span = builder.function.instructions[instruction].span;
        let op = builder.function.op(instruction);
        let label = |label: Instruction| self.labels.get(&label).copied().unwrap_or(label);
        let copy = match op {
            Op::If(..) => builder.begin_if(operands[0], &types),
            Op::Block(_) => builder.begin_block(&types),
            Op::Switch(switch) => {
                let data = builder.function.switches[switch].clone();
                builder.begin_switch(operands[0], data.arms.len(), data.cases, data.default, &types)
            }
            Op::Loop(body, unroll) => {
                let (copy, parameters) = builder.begin_loop(operands, &types, unroll);
                self.values.extend(builder.function.regions[body].parameters.iter().copied().zip(parameters));
                copy
            }
            Op::Break(target) => builder.instruction(Op::Break(label(target)), operands, &[]),
            Op::Continue(target) => builder.instruction(Op::Continue(label(target)), operands, &[]),
            Op::Return => builder.instruction(self.exit.map_or(op, Op::Break), operands, &[]),
            _ => builder.instruction(op, operands, &types),
        };
        if op.is_construct() {
            self.labels.insert(instruction, copy);
            for (arm, region) in builder.function.children(instruction).enumerate().collect::<Vec<(usize, Region)>>() {
                builder.begin_arm(arm);
                for inner in builder.function.regions[region].instructions.clone() {
                    self.append(builder, inner);
                }
            }
            builder.end();
        }
        self.values.extend(results.into_iter().zip(builder.function.results(copy).iter().copied()));
        copy
    }
}
