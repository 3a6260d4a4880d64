//! Loops: unrolls those that [`full`] chooses, and drops parameters that never change.

use abreast_analysis::memory::root_of;
use abreast_ir::{Choice, Definition, Id, Instruction, Op, Region, Unroll, Value};
use rustc_hash::FxHashMap;

use super::control::Label;
use super::{Frame, Simplifier};
use crate::Form;
use crate::edit::{NO_VALUE, kept, replace_operands, retain_operands};
use crate::unroll::full::{self, Unrolling};

impl Simplifier<'_> {
    pub(super) fn repeat(
        &mut self,
        frame: &mut Frame,
        construct: Instruction,
        body: Region,
        unroll: Unroll,
    ) -> Option<Vec<Value>> {
        let mut values = self.map_all(frame, frame.source.operands(construct));
        let was_hot = self.is_hot;
        let results = match self.choose_unrolling(frame, construct) {
            None => {
                self.heat(frame.source, body);
                self.keep_loop(frame, construct, body, unroll, &values)
            }
            Some(Unrolling { iterations, reason, .. }) => 'unrolled: {
                // In flat form such a loop is a block of a strip-mined one, which opens up nothing more.
                if (self.context.options.form, unroll) != (Form::Flat, Unroll::Fully) {
                    self.remarks.note(Choice::Unrolled, self.span, reason);
                    self.is_unsettled = true;
                }
                let exit = self.open_label();
                let outer = self.mark();
                for _ in 0..iterations {
                    frame.labels[construct.index()] = exit as u32;
                    frame.bind(&frame.source.regions[body].parameters, &values);
                    self.open_label();
                    let iteration = self.mark();
                    self.region(frame, body);
                    let Some(next) = self.close_block(iteration) else { break 'unrolled self.close_block(outer) };
                    values = next;
                }
                // The count is only a forecast; whatever iterations are left stay a loop.
                if let Some(results) = self.keep_loop(frame, construct, body, Unroll::Never, &values) {
                    self.jump(exit, &results);
                }
                self.close_block(outer)
            }
        };
        self.is_hot = was_hot;
        results
    }

    fn choose_unrolling(&mut self, frame: &Frame, construct: Instruction) -> Option<Unrolling> {
        let copy_of = |value: Value| Some(frame.values[value.index()]).filter(|&copy| copy != NO_VALUE);
        let constant = |value: Value| self.out.as_constant(self.refine(copy_of(value)?));
        let slot_size = |root: Value| {
            let (function, root) = copy_of(root).map_or((frame.source, root), |it| (&self.out, root_of(&self.out, it)));
            let Definition::Slot(slot) = function.definition(root) else { return None };
            Some(function.slots[slot].size)
        };
        let (options, calls) = (&self.context.options, self.context.calls);
        let source =
            full::Source { function: frame.source, options, calls, constant: &constant, slot_size: &slot_size };
        let unrolling = source.choose(construct)?;
        self.budget.unrolling = self.budget.unrolling.checked_sub(unrolling.size)?;
        Some(unrolling)
    }

    fn keep_loop(
        &mut self,
        frame: &mut Frame,
        construct: Instruction,
        body: Region,
        unroll: Unroll,
        initial: &[Value],
    ) -> Option<Vec<Value>> {
        let exit = self.open_label();
        frame.labels[construct.index()] = exit as u32;
        self.labels.push(Label { instruction: self.labels[exit].instruction, repeats: true, jumps: Vec::new() });
        self.note_loop(frame.source, body);
        let mark = self.mark();
        let region = self.out.new_region();
        let parameters: Vec<_> = initial.iter().map(|&it| self.out.add_parameter(region, self.out.ty(it))).collect();
        frame.bind(&frame.source.regions[body].parameters, &parameters);
        self.region(frame, body);
        self.out.regions[region].instructions = self.close(mark);
        let (continues, label) = (self.pop_label().jumps, self.pop_label());

        let redundant = self.find_redundant(&parameters, initial, &continues);
        let keep: Vec<bool> = parameters.iter().map(|parameter| !redundant.contains_key(parameter)).collect();
        if !redundant.is_empty() {
            self.is_unsettled = true;
            replace_operands(&mut self.out, region, &|value| redundant.get(&value).copied().unwrap_or(value));
            self.out.regions[region].parameters = kept(&parameters, &keep);
            continues.iter().for_each(|&jump| retain_operands(&mut self.out, jump, &keep));
        }
        self.span = frame.source.instructions[construct].span;
        let op = if continues.is_empty() { Op::Block(region) } else { Op::Loop(region, unroll) };
        self.is_unsettled |= continues.is_empty();
        self.finish(&label, op, &kept(initial, &keep), mark)
    }

    /// The parameters that always equal their initial value or an earlier parameter, each with that value.
    fn find_redundant(
        &self,
        parameters: &[Value],
        initial: &[Value],
        continues: &[Instruction],
    ) -> FxHashMap<Value, Value> {
        let mut redundant = FxHashMap::default();
        let mut twins = FxHashMap::default();
        for (index, (&parameter, &first)) in parameters.iter().zip(initial).enumerate() {
            let mut next = continues.iter().map(|&jump| self.out.operands(jump)[index]);
            if next.all(|next| next == parameter || next == first) {
                redundant.insert(parameter, first);
            } else if let &[jump] = continues {
                // Counters that run in step differ only in which of them their next values are made from.
                let next = self.out.operands(jump)[index];
                let step = match self.out.as_result(next) {
                    Some((op @ Op::Binary(_), &[from, by])) if from == parameter => (Some(op), by),
                    _ => (None, next),
                };
                let twin = *twins.entry((first, step)).or_insert(parameter);
                if twin != parameter && !self.is_undefined(first) {
                    redundant.insert(parameter, twin);
                }
            }
        }
        redundant
    }
}
