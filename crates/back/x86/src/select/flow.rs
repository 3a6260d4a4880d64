//! Blocks and their exits.

use abreast_ir::IdVec;
use abreast_lanes::code::{self, Exit};

use super::Selector;
use crate::machine::{BlockData, Kind};
use crate::operand::{Class, Role};

impl Selector<'_> {
    pub(super) fn blocks(&mut self) {
        let function = self.function;
        let mut numbers: IdVec<code::Block, usize> = IdVec::filled(0, function.blocks.len());
        for (number, &block) in function.order.iter().enumerate() {
            numbers[block] = number;
        }
        for &block in &function.order {
            let block = &function.blocks[block];
            let first = self.machine.instructions.len();
            let mut parameters = Vec::new();
            for &parameter in &block.parameters {
                let ty = self.ty(parameter);
                let parts = self.each(ty, |selector, _| selector.new_register(selector.class(ty)));
                self.define(parameter, &parts);
                parameters.extend(parts);
            }
            for &instruction in &block.instructions {
                self.instruction(&function.instructions[instruction]);
            }
            let mut arguments = Vec::new();
            if let Exit::Jump(_, values) = &block.exit {
                values.iter().for_each(|&value| arguments.extend(self.registers(value)));
            }
            let successors = self.exit(&block.exit, &numbers);
            let instructions = first..self.machine.instructions.len();
            let (cold, is_loop) = (block.cold, block.is_loop);
            self.machine.blocks.push(BlockData { instructions, parameters, successors, arguments, cold, is_loop });
        }
    }

    /// Emits an exit, and returns its successors.
    fn exit(&mut self, exit: &Exit, numbers: &IdVec<code::Block, usize>) -> Vec<usize> {
        let (kind, successors) = match exit {
            Exit::Return => (Kind::Return, Vec::new()),
            Exit::Jump(target, _) => (Kind::Jump, vec![numbers[*target]]),
            Exit::Branch(truth, then, otherwise) => {
                (Kind::Branch(self.test(*truth)), vec![numbers[*then], numbers[*otherwise]])
            }
            Exit::Table(index, targets) => {
                let mut targets: Vec<usize> = targets.iter().map(|&target| numbers[target]).collect();
                let (index, address, scratch) =
                    (self.register(*index, 0), self.new_register(Class::General), self.new_register(Class::General));
                for (value, role) in [(address, Role::Def), (scratch, Role::EarlyDef), (index, Role::Use)] {
                    self.operand(value, role);
                }
                self.finish(Kind::Lookup(self.machine.tables.len() as u32));
                self.machine.tables.push(targets.clone());
                self.operand(address, Role::Use);
                targets.sort_unstable();
                targets.dedup();
                (Kind::Indirect, targets)
            }
        };
        self.finish(kind);
        successors
    }
}
