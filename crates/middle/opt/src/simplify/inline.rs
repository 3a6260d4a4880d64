//! Decides which calls to inline, and inlines them.
//!
//! Callees have been optimised already, so their sizes are real. Whatever is not small and not called just once is
//! paid for out of a [`Budget`], so that no call graph can explode.

use abreast_ir::{
    Choice, Definition, Function, FunctionId, Id, Inlining, Instruction, Linkage, Op, Region, Space, Type, Value,
};

use super::{Frame, Simplifier};
use crate::edit::types_of;
use abreast_analysis::memory::split_pointer;

/// A caller that has grown to [`HUGE`] takes in only callees that are no larger than a call.
const TINY: u32 = 10;
const HUGE: usize = 300_000;
/// The size up to which a callee is inlined if it takes the address of a slot, or is what constant arguments leave.
const MEDIUM: u32 = 320;
/// The most that a loop or a kernel may grow for it to be left without any call.
const HOT: u32 = 12_000;
/// The size beyond which a function takes in no large callee just for being its only caller. Registers are allocated
/// faster in smaller functions, and the call costs nothing beside such a body.
const CALLER_LIMIT: usize = 20_000;
/// How many times code may be copied up a chain of functions that are each called once.
const HEIGHT_LIMIT: u32 = 12;

/// What one run of the simplifier may do to a function's size.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Policy {
    pub inlines: bool,
    /// Whether the function runs once for each work-item, which makes it the body of a loop.
    pub is_root: bool,
}

/// The instructions that a module may still gain.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Budget {
    pub unrolling: u32,
    pub inlining: u32,
    /// For callees that the source wants inlined.
    pub asked: u32,
    pub hot: u32,
}

impl Budget {
    /// The budget for a module of this many instructions and roots.
    pub fn new(size: u32, roots: u32) -> Self {
        let share = |each: u32| each.saturating_mul(roots.min(16)).saturating_add(size / 2);
        Self { unrolling: share(120_000), inlining: share(30_000), asked: share(60_000), hot: share(2 * HOT) }
    }
}

fn spend(account: &mut u32, amount: u32) -> bool {
    account.checked_sub(amount).map(|left| *account = left).is_some()
}

impl Simplifier<'_> {
    /// Copies the body of the function that is being simplified.
    pub(super) fn function(&mut self, frame: &mut Frame) {
        let body = frame.source.body;
        if self.policy.is_root {
            self.heat(frame.source, body);
        }
        self.region(frame, body);
    }

    /// Has all calls in a region that runs often inlined, if that is affordable.
    pub(super) fn heat(&mut self, source: &Function, region: Region) {
        if self.is_hot || !self.policy.inlines || self.limit != usize::MAX {
            return;
        }
        let mut growth = 0u32;
        source.walk(region, &mut |instruction| {
            if let Op::Call(callee) = source.op(instruction)
                && self.context.functions[callee].inlining != Inlining::Never
            {
                growth = growth.saturating_add(self.context.calls[callee].inlined_size);
            }
        });
        self.is_hot = growth <= HOT && spend(&mut self.budget.hot, growth);
    }

    pub(super) fn call(&mut self, frame: &mut Frame, call: Instruction, callee: FunctionId) -> Option<Vec<Value>> {
        let source = frame.source;
        let arguments: Vec<_> = source.operands(call).iter().map(|&it| self.operand(frame, it)).collect();
        if self.policy.inlines && self.context.functions[callee].linkage != Linkage::Import {
            let span = source.instructions[call].span;
            if self.should_inline(callee, &arguments, frame.exit.is_some()) {
                self.remarks.note(Choice::Inlined, span, "it is small, called once, hot, or takes a private address");
                return self.inline(callee, &arguments);
            }
            if let Some(results) = self.try_specializing(callee, &arguments) {
                self.remarks.note(Choice::Inlined, span, "constant arguments fold most of it away");
                return results;
            }
        }
        self.span = source.instructions[call].span;
        let call = self.append(Op::Call(callee), &arguments, &types_of(source, source.results(call)));
        self.note_changes(call);
        Some(self.out.results(call).to_vec())
    }

    fn should_inline(&mut self, callee: FunctionId, arguments: &[Value], is_nested: bool) -> bool {
        let summary = self.context.calls[callee];
        let takes_slot = |argument: &Value| {
            let (base, _) = split_pointer(&self.out, self.named(*argument).unwrap_or(*argument));
            matches!(self.out.definition(base), Definition::Slot(_))
        };
        let has_room = summary.size <= MEDIUM || self.out.instructions.len() + summary.size as usize <= CALLER_LIMIT;
        match self.context.functions[callee].inlining {
            Inlining::Never => false,
            _ if self.is_hot => true,
            // It was refused in the callee that is being inlined. Going deeper could unfold a whole call graph.
            _ if is_nested && summary.inlined_size > summary.size => false,
            _ if summary.size > TINY && self.out.instructions.len() > HUGE => false,
            _ if summary.size <= self.context.options.costs.call && summary.inlined_size <= 64 * HOT => true,
            _ if summary.sites == 1 && !is_nested && self.context.heights[callee] < HEIGHT_LIMIT && has_room => true,
            Inlining::Always => spend(&mut self.budget.asked, summary.size),
            _ => {
                summary.size <= MEDIUM
                    && arguments.iter().any(takes_slot)
                    && spend(&mut self.budget.inlining, summary.size)
            }
        }
    }

    /// Inlines a call with constant arguments, and takes that back unless little is left of the callee.
    fn try_specializing(&mut self, callee: FunctionId, arguments: &[Value]) -> Option<Option<Vec<Value>>> {
        let is_number = |&it: &Value| self.out.as_constant(it).is_some() && self.out.ty(it).scalar().is_integer();
        let size = self.context.calls[callee].size;
        if self.context.functions[callee].inlining == Inlining::Never
            || self.limit != usize::MAX
            || !arguments.iter().any(is_number)
            || !spend(&mut self.budget.inlining, MEDIUM + size / 64)
        {
            return None;
        }
        let (mark, writes, budget, height) = (self.mark(), self.memory.checkpoint(), *self.budget, self.height);
        let remarks = self.remarks.list().len();
        self.limit = self.out.instructions.len() + 2 * MEDIUM as usize;
        let results = self.inline(callee, arguments);
        let fits = self.out.instructions.len() <= std::mem::replace(&mut self.limit, usize::MAX);
        if !fits {
            self.close(mark);
            self.memory.restore(writes);
            self.remarks.truncate(remarks);
            (*self.budget, self.height) = (budget, height);
        }
        fits.then_some(results)
    }

    fn inline(&mut self, callee: FunctionId, arguments: &[Value]) -> Option<Vec<Value>> {
        let (source, summary) = (&self.context.functions[callee], &self.context.calls[callee]);
        let is_small = summary.size <= self.context.options.costs.call;
        let height = if is_small { 0 } else { self.context.heights[callee] + 1 };
        self.height = self.height.max(height);
        let mut frame = Frame::new(source, Some(self.open_label()));
        frame.bind(source.parameters(), arguments);
        let mark = self.mark();
        if !source.slots.is_empty() && self.labels.iter().any(|label| label.repeats) {
            self.renew_slots(&mut frame);
        }
        self.region(&mut frame, source.body);
        self.close_block(mark)
    }

    /// Marks a callee's slots as undefined, or they would seem to carry values from one iteration of a loop to the next.
    /// The mark is a copy from nowhere, which promotion reads and the next round drops.
    fn renew_slots(&mut self, frame: &mut Frame) {
        let (source, nowhere) = (frame.source, self.out.undefined(Type::Pointer(Space::Private)));
        for value in (0..source.value_count()).map(Value::new) {
            if let Definition::Slot(slot) = source.definition(value) {
                let address = self.map(frame, value);
                self.append(Op::Copy { size: source.slots[slot].size, align: 1 }, &[address, nowhere], &[]);
                self.is_unsettled = true;
            }
        }
    }
}
