//! Blocks and their exits.

use abreast_ir::IdVec;
use abreast_lanes::code::{self, Exit};
use regalloc2::{Block, Inst, InstRange, Operand};

use super::Selector;
use crate::machine::{BlockData, GENERAL, Kind};

impl Selector<'_> {
    pub(super) fn blocks(&mut self) {
        let function = self.function;
        let mut numbers: IdVec<code::Block, Block> = IdVec::filled(Block::invalid(), function.blocks.len());
        for (number, &block) in function.order.iter().enumerate() {
            numbers[block] = Block::new(number);
        }
        for &block in &function.order {
            let block = &function.blocks[block];
            let first = Inst::new(self.machine.instructions.len());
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
            let instructions = InstRange::new(first, Inst::new(self.machine.instructions.len()));
            let (cold, is_loop, predecessors) = (block.cold, block.is_loop, Vec::new());
            self.machine.blocks.push(BlockData {
                instructions,
                parameters,
                successors,
                predecessors,
                arguments,
                cold,
                is_loop,
            });
        }
        for number in 0..self.machine.blocks.len() {
            for index in 0..self.machine.blocks[number].successors.len() {
                let successor = self.machine.blocks[number].successors[index];
                self.machine.blocks[successor.index()].predecessors.push(Block::new(number));
            }
        }
    }

    /// Emits an exit, and returns its successors.
    fn exit(&mut self, exit: &Exit, numbers: &IdVec<code::Block, Block>) -> Vec<Block> {
        let (kind, successors) = match exit {
            Exit::Return => (Kind::Return, Vec::new()),
            Exit::Jump(target, _) => (Kind::Jump, vec![numbers[*target]]),
            Exit::Branch(truth, then, otherwise) => {
                (Kind::Branch(self.test(*truth)), vec![numbers[*then], numbers[*otherwise]])
            }
            Exit::Table(index, targets) => {
                let mut targets: Vec<Block> = targets.iter().map(|&target| numbers[target]).collect();
                let (index, address, scratch) =
                    (self.register(*index, 0), self.new_register(GENERAL), self.new_register(GENERAL));
                for operand in [Operand::reg_def(address), Operand::reg_temp(scratch), Operand::reg_use_at_end(index)] {
                    self.operand(operand);
                }
                self.finish(Kind::Lookup(self.machine.tables.len() as u32));
                self.machine.tables.push(targets.clone());
                self.operand(Operand::reg_use(address));
                targets.sort_unstable();
                targets.dedup();
                (Kind::Indirect, targets)
            }
        };
        self.finish(kind);
        successors
    }
}
