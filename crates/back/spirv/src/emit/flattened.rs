//! Reaches an element of a flattened array of resources by an index that is not constant.
//!
//! Each element is a variable of its own, so the operation is written once for each, in the arms of a switch.

use abreast_ir::shader::Count;
use abreast_ir::{Effect, Instruction, Value};
use spirv::Op;

use super::entry::Body;
use super::pointer::{Pointer, Root};
use super::values::{Element, Item, Selected};
use crate::writer::Id;

/// The most copies of one operation, for all its operands together.
const COPY_LIMIT: u32 = 4096;

impl Body<'_, '_> {
    /// Writes an instruction that is neither a construct nor a terminator, for each element that it may be given.
    pub fn for_each_element(&mut self, instruction: Instruction) {
        let function = self.function;
        let operands =
            function.operands(instruction).iter().filter(|_| function.op(instruction).effect() != Effect::Pure);
        let choices: Vec<_> = operands.filter_map(|&operand| Some((operand, self.choice(operand)?))).collect();
        let Some(&(operand, (index, length))) = choices.first() else { return self.operation(instruction) };
        if choices.iter().fold(1, |copies: u32, choice| copies.saturating_mul(choice.1.1)) > COPY_LIMIT {
            self.shared.fail(format!("an index that is not constant can choose from {COPY_LIMIT} flattened resources"));
            return self.operation(instruction);
        }
        self.leave_header();
        let blocks: Vec<Id> = (0..length).map(|_| self.shared.writer.new_id()).collect();
        let merge = self.shared.writer.new_id();
        let cases = (0..).zip(&blocks).skip(1).flat_map(|(element, &block)| [element, block]);
        self.code.put(Op::SelectionMerge, &[merge, 0]);
        self.branch(Op::Switch, &[index, blocks[0]].into_iter().chain(cases).collect::<Vec<_>>());

        let (original, results) = (self.items[operand], function.results(instruction));
        let mut incoming = vec![Vec::new(); results.len()];
        for (element, &block) in (0..).zip(&blocks) {
            self.start(block);
            self.items[operand] = self.with_element(original, element);
            self.scoped(|this| {
                this.for_each_element(instruction);
                let ids: Vec<Id> = results.iter().map(|&result| this.unsigned(result)).collect();
                let end = this.branch(Op::Branch, &[merge]);
                incoming.iter_mut().zip(ids).for_each(|(edges, id)| edges.extend([id, end]));
            });
        }
        self.items[operand] = original;
        self.start(merge);
        for (&result, edges) in results.iter().zip(incoming) {
            let id = self.apply(Op::Phi, function.ty(result), &edges);
            self.define(result, id);
        }
    }

    /// The index and the length of the array, if a handle or a pointer is into an element that is not known.
    fn choice(&self, value: Value) -> Option<(Id, u32)> {
        let selected = match self.items[value] {
            Item::Handle(selected) => selected,
            Item::Pointer(pointer) => match self.pointers[pointer as usize].root {
                Root::Buffer { selected, .. } => selected,
                _ => return None,
            },
            _ => return None,
        };
        match (selected.element, self.shared.module.shaders.resources[selected.resource].count) {
            (Element::Dynamic { index, .. }, Count::Array(length)) => Some((index, length.max(1))),
            _ => None,
        }
    }

    fn with_element(&mut self, item: Item, element: u32) -> Item {
        let fix = |selected: Selected| Selected { element: Element::Fixed(element), ..selected };
        match item {
            Item::Handle(selected) => Item::Handle(fix(selected)),
            Item::Pointer(pointer) => {
                let mut pointer: Pointer = self.pointers[pointer as usize].clone();
                if let Root::Buffer { selected, .. } = &mut pointer.root {
                    *selected = fix(*selected);
                }
                self.pointer_item(pointer)
            }
            other => other,
        }
    }
}
