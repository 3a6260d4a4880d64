//! Blocks, branches and switches: those that are needless go, and small pure ones become selects.
//!
//! Each function that copies a construct gives its results, or `None` if control never gets past it. In that case the
//! stack ends with a terminator.

use abreast_analysis::range::Range;
use abreast_ir::shader::Mark as ValueMark;
use abreast_ir::{Choice, Definition, Function, Id, Instruction, Op, Region, Switch, SwitchData, Type, Unary, Value};

use super::{Frame, Simplifier};
use crate::Form;
use crate::edit::types_of;
use crate::if_convert::{Emit, Selects, speculation_cost};

/// The most early exits of a block that are turned into nested `if`s.
const NESTING_LIMIT: usize = 4;

/// Where jumps go.
pub(super) struct Label {
    /// The new construct. Its operation is filled in when it closes.
    pub instruction: Instruction,
    /// Whether a jump starts the next iteration of that loop.
    pub repeats: bool,
    pub jumps: Vec<Instruction>,
}

/// The state at the start of a region.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub stack: usize,
    assumed: usize,
    /// Values from here on were made inside.
    values: usize,
}

impl Emit for Simplifier<'_> {
    fn function(&mut self) -> &mut Function {
        &mut self.out
    }

    fn emit(&mut self, op: Op, operands: &[Value], ty: Type) -> Value {
        self.pure(op, operands, ty)
    }
}

impl Simplifier<'_> {
    pub(super) fn mark(&self) -> Mark {
        Mark { stack: self.stack.len(), assumed: self.assumed.len(), values: self.out.value_count() }
    }

    /// Takes a region's instructions off the stack.
    pub(super) fn close(&mut self, mark: Mark) -> Vec<Instruction> {
        self.forget(mark.assumed);
        self.stack.drain(mark.stack..).collect()
    }

    pub(super) fn new_region(&mut self, instructions: Vec<Instruction>) -> Region {
        let region = self.out.new_region();
        self.out.regions[region].instructions = instructions;
        region
    }

    /// Opens a label for a new construct, and gives its index.
    pub(super) fn open_label(&mut self) -> usize {
        let instruction = self.out.new_instruction(Op::Unreachable, &[], &[], self.span);
        self.labels.push(Label { instruction, repeats: false, jumps: Vec::new() });
        self.labels.len() - 1
    }

    pub(super) fn pop_label(&mut self) -> Label {
        self.labels.pop().expect("a label is open")
    }

    pub(super) fn terminator(&mut self, frame: &mut Frame, instruction: Instruction) {
        let op = frame.source.op(instruction);
        let label = match op {
            Op::Break(construct) => Some(frame.labels[construct.index()] as usize),
            Op::Continue(construct) => Some(frame.labels[construct.index()] as usize + 1),
            Op::Return => frame.exit,
            _ => None,
        };
        // Known constants stay out of jumps: they would make one value look different on each path.
        let mut operands = std::mem::take(&mut self.operands);
        operands.clear();
        for &operand in frame.source.operands(instruction) {
            operands.push(self.map(frame, operand));
        }
        match label {
            Some(label) => self.jump(label, &operands),
            None => _ = self.append(op, &operands, &[]),
        }
        self.operands = operands;
    }

    pub(super) fn jump(&mut self, label: usize, operands: &[Value]) {
        let Label { instruction, repeats, .. } = self.labels[label];
        let jump = self.append(if repeats { Op::Continue(instruction) } else { Op::Break(instruction) }, operands, &[]);
        self.labels[label].jumps.push(jump);
    }

    /// Copies one region of a construct as a block.
    pub(super) fn block(&mut self, frame: &mut Frame, construct: Instruction, region: Region) -> Option<Vec<Value>> {
        frame.labels[construct.index()] = self.open_label() as u32;
        let mark = self.mark();
        self.region(frame, region);
        self.close_block(mark)
    }

    /// Closes the innermost label as a block of all that is on the stack above a mark.
    pub(super) fn close_block(&mut self, mark: Mark) -> Option<Vec<Value>> {
        let label = self.pop_label();
        self.finish_block(label, mark)
    }

    pub(super) fn finish_block(&mut self, label: Label, mark: Mark) -> Option<Vec<Value>> {
        let &last_jump = label.jumps.last()?;
        if self.stack.last() == Some(&last_jump) {
            if label.jumps.len() == 1 {
                self.stack.pop();
                return Some(self.out.operands(last_jump).to_vec());
            }
            if let Some(guards) = self.find_guards(&label, mark) {
                return self.nest_guards(&guards, mark);
            }
        }
        if let Some(results) = self.merge_with_last_construct(&label, mark) {
            self.forget(mark.assumed);
            return Some(results);
        }
        let instructions = self.close(mark);
        let region = self.new_region(instructions);
        self.finish(&label, Op::Block(region), &[], mark)
    }

    /// Pushes a construct, and gives its results: new ones, or what all breaks agree on.
    pub(super) fn finish(&mut self, label: &Label, op: Op, operands: &[Value], mark: Mark) -> Option<Vec<Value>> {
        let construct = label.instruction;
        self.out.instructions[construct].op = op;
        self.out.set_operands(construct, operands);
        self.stack.push(construct);
        let Some(&first) = label.jumps.first() else {
            self.append(Op::Unreachable, &[], &[]);
            return None;
        };
        let types = types_of(&self.out, self.out.operands(first));
        let mut results: Vec<_> = types.iter().map(|&ty| self.out.new_value(ty, Definition::Undefined)).collect();
        self.out.set_results(construct, &results);
        for (index, result) in results.iter_mut().enumerate() {
            let column = label.jumps.iter().map(|&jump| self.out.operands(jump)[index]);
            let mut defined = column.filter(|&value| !self.is_undefined(value));
            let range = defined.clone().map(|value| self.range(value)).reduce(Range::union);
            match defined.next() {
                None => *result = self.out.undefined(types[index]),
                Some(value) if self.is_outside(value, mark) && defined.all(|other| other == value) => *result = value,
                // An undefined operand may be anything at run time.
                _ if label.jumps.iter().any(|&jump| self.is_undefined(self.out.operands(jump)[index])) => {}
                _ => self.set_range(*result, range),
            }
        }
        Some(results)
    }

    /// Whether a value that is visible after a mark was already visible there.
    fn is_outside(&self, value: Value, mark: Mark) -> bool {
        value.index() < mark.values
            || !matches!(self.out.definition(value), Definition::Result(_) | Definition::Parameter(_))
    }

    /// If a block ends with a construct whose results it just passes on, makes its breaks leave that one instead.
    fn merge_with_last_construct(&mut self, label: &Label, mark: Mark) -> Option<Vec<Value>> {
        let &[.., inner, last] = &self.stack[mark.stack..] else { return None };
        if !self.out.op(inner).is_construct()
            || self.out.op(last) != Op::Break(label.instruction)
            || self.out.operands(last) != self.out.results(inner)
        {
            return None;
        }
        let mut inside = 0;
        for region in self.out.children(inner) {
            self.out.walk(region, &mut |jump| inside += usize::from(self.out.op(jump) == self.out.op(last)));
        }
        if inside + 1 != label.jumps.len() {
            return None;
        }
        let types = types_of(&self.out, self.out.operands(last));
        // New values, since what was known of the old ones need not hold on the added paths.
        let results: Vec<_> = types.iter().map(|&ty| self.out.new_value(ty, Definition::Undefined)).collect();
        self.out.set_results(inner, &results);
        for &jump in &label.jumps {
            self.out.instructions[jump].op = Op::Break(inner);
        }
        self.stack.pop();
        Some(results)
    }

    /// The places of the guards (`if c { ...; break }`) in a block, if they are few and its only other exit is its end.
    fn find_guards(&self, label: &Label, mark: Mark) -> Option<Vec<usize>> {
        let early = &label.jumps[..label.jumps.len() - 1];
        if early.len() > NESTING_LIMIT {
            return None;
        }
        let is_guard = |&place: &usize| {
            let Op::If(then, otherwise) = self.out.op(self.stack[place]) else { return false };
            let ends_early = self.out.regions[then].instructions.last().is_some_and(|last| early.contains(last));
            ends_early && self.is_plain_guard(self.stack[place], then, otherwise)
        };
        Some((mark.stack..self.stack.len()).filter(is_guard).collect::<Vec<_>>()).filter(|it| it.len() == early.len())
    }

    /// Whether the second arm of an `if` is empty, and is the only way past it.
    fn is_plain_guard(&self, guard: Instruction, then: Region, otherwise: Region) -> bool {
        let mut leaves = false;
        self.out.walk(then, &mut |inner| leaves |= self.out.op(inner) == Op::Break(guard));
        let is_empty =
            matches!(self.out.regions[otherwise].instructions[..], [only] if self.out.op(only) == Op::Break(guard));
        !leaves && is_empty && self.out.results(guard).is_empty()
    }

    /// Turns `if c { a; break }; b; break` into `if c { a } else { b }`, from the last guard to the first.
    fn nest_guards(&mut self, guards: &[usize], mark: Mark) -> Option<Vec<Value>> {
        self.forget(mark.assumed);
        let mut results = None;
        for &place in guards.iter().rev() {
            let guard = self.stack[place];
            if let Some(results) = results.take() {
                let results: Vec<Value> = results;
                self.append(Op::Break(guard), &results, &[]);
            }
            let Op::If(then, _) = self.out.op(guard) else { unreachable!("a guard is an `if`") };
            let arms = [std::mem::take(&mut self.out.regions[then].instructions), self.stack.split_off(place + 1)];
            self.stack.pop();
            let jumps: Vec<_> = arms.iter().map(|arm| arm[arm.len() - 1]).collect();
            for &jump in &jumps {
                self.out.instructions[jump].op = Op::Break(guard);
            }
            let label = Label { instruction: guard, repeats: false, jumps };
            results = self.finish_if(&label, self.out.operands(guard)[0], arms, mark);
        }
        results
    }

    pub(super) fn branch(
        &mut self,
        frame: &mut Frame,
        construct: Instruction,
        mut first: Region,
        mut second: Region,
    ) -> Option<Vec<Value>> {
        let source = frame.source;
        let mut condition = self.operand(frame, source.operands(construct)[0]);
        if let Some(truth) = self.bits(condition) {
            return self.block(frame, construct, if truth == 1 { first } else { second });
        }
        // The arm that leaves goes first, so that the other need not be nested; a loop's `continue` goes last.
        let rank = |region: Region| match source.regions[region].instructions.last().map(|&last| source.op(last)) {
            Some(Op::Break(label)) if label == construct => 2,
            Some(Op::Unreachable) => 2,
            Some(Op::Continue(_)) => 1,
            _ => 0,
        };
        if rank(second) < rank(first) {
            (condition, first, second) = (self.unary(Unary::Not, condition), second, first);
        }
        let index = self.open_label();
        frame.labels[construct.index()] = index as u32;
        let mark = self.mark();
        self.assume(condition, true);
        self.region(frame, first);
        let first = self.close(mark);
        if self.labels[index].jumps.is_empty() {
            let guard = self.pop_label().instruction;
            self.push_guard(guard, condition, first);
            return self.block(frame, construct, second);
        }
        self.assume(condition, false);
        self.region(frame, second);
        let second = self.close(mark);
        let label = self.pop_label();
        self.span = source.instructions[construct].span;
        if let [jump] = label.jumps[..]
            && first.last() == Some(&jump)
        {
            let opposite = self.unary(Unary::Not, condition);
            self.push_guard(label.instruction, opposite, second);
            self.readmit(&first[..first.len() - 1]);
            return Some(self.out.operands(jump).to_vec());
        }
        self.finish_if(&label, condition, [first, second], mark)
    }

    /// Pushes an `if` whose first arm never gets past it, and whose second is empty.
    fn push_guard(&mut self, guard: Instruction, condition: Value, arm: Vec<Instruction>) {
        let skip = self.out.new_instruction(Op::Break(guard), &[], &[], self.span);
        self.out.instructions[guard].op = Op::If(self.new_region(arm), self.new_region(vec![skip]));
        self.out.set_operands(guard, &[condition]);
        self.stack.push(guard);
        self.assume(condition, false);
    }

    fn finish_if(
        &mut self,
        label: &Label,
        mut condition: Value,
        mut arms: [Vec<Instruction>; 2],
        mark: Mark,
    ) -> Option<Vec<Value>> {
        if let Some(store) = self.take_common_store(label, &mut arms) {
            let mut results = self.finish_if(label, condition, arms, mark)?;
            self.finish_store(store, &mut results);
            return Some(results);
        }
        if self.is_worth_selecting(label, &arms, 1) && !self.must_branch(condition) {
            self.remarks.note(Choice::IfConverted, self.span, "its arms cost less than a branch");
            let [then, otherwise] = arms.map(|arm| self.speculate(&arm));
            return Some(then.into_iter().zip(otherwise).map(|(a, b)| self.select(condition, a, b)).collect());
        }
        if arms[0].len() == 1 && arms[1].len() > 1 && label.jumps.contains(&arms[0][0]) {
            condition = self.unary(Unary::Not, condition);
            arms.swap(0, 1);
        }
        let [then, otherwise] = arms.map(|arm| self.new_region(arm));
        self.finish(label, Op::If(then, otherwise), &[condition], mark)
    }

    /// Whether the source asks for a branch on this condition, and not for selects.
    fn must_branch(&self, condition: Value) -> bool {
        self.context.options.form == Form::Shader && self.out.mark_of(condition) == Some(ValueMark::Branch)
    }

    /// Whether all arms are pure, end by leaving the construct, and are cheap together with `selects` for each result.
    fn is_worth_selecting(&self, label: &Label, arms: &[Vec<Instruction>], selects: u32) -> bool {
        let ends = |arm: &Vec<Instruction>| self.out.op(arm[arm.len() - 1]) == Op::Break(label.instruction);
        if label.jumps.len() != arms.len() || !arms.iter().all(ends) {
            return false;
        }
        let (mut cost, limit) = (0, self.context.options.costs.branch);
        for (index, &value) in self.out.operands(label.jumps[0]).iter().enumerate() {
            if label.jumps.iter().any(|&jump| self.out.operands(jump)[index] != value) {
                if self.context.options.form == Form::Shader
                    && matches!(self.out.ty(value), Type::Pointer(_) | Type::Handle(_))
                {
                    return false;
                }
                cost += selects;
            }
        }
        arms.iter().flat_map(|arm| &arm[..arm.len() - 1]).all(|&instruction| {
            cost += speculation_cost(self.out.op(instruction)).unwrap_or(limit + 1);
            cost <= limit
        }) && cost <= limit
    }

    /// Pushes an arm's instructions, and gives the operands of its break.
    fn speculate(&mut self, arm: &[Instruction]) -> Vec<Value> {
        self.readmit(&arm[..arm.len() - 1]);
        self.out.operands(arm[arm.len() - 1]).to_vec()
    }

    pub(super) fn switch(&mut self, frame: &mut Frame, construct: Instruction, switch: Switch) -> Option<Vec<Value>> {
        let source = frame.source;
        let data = &source.switches[switch];
        let selector = self.operand(frame, source.operands(construct)[0]);
        let (known, zeros) = (self.bits(selector), self.zeros(selector));
        let is_possible = |value: u64| known.map_or(value & zeros == 0, |bits| bits == value);
        let mut cases: Vec<_> = data.cases.iter().copied().filter(|case| is_possible(case.0)).collect();
        let free_bits = if known.is_some() { 0 } else { self.ones(selector).count_ones() };
        let is_exhaustive = 1usize.checked_shl(free_bits) == Some(cases.len());
        let mut default = if is_exhaustive { cases[cases.len() - 1].1 } else { data.default };
        // For each arm, the one selector that leads to it, if there is only one.
        let mut entries: Vec<Option<Option<u64>>> = vec![None; data.arms.len()];
        for &(value, arm) in &cases {
            entries[arm as usize] = Some(entries[arm as usize].is_none().then_some(value));
        }
        if !is_exhaustive {
            entries[default as usize] = Some(None);
        }
        cases.retain(|case| case.1 != default);
        if cases.is_empty() {
            return self.block(frame, construct, data.arms[default as usize]);
        }

        frame.labels[construct.index()] = self.open_label() as u32;
        let mark = self.mark();
        let (mut arms, mut numbers) = (Vec::new(), Vec::new());
        for (&region, entry) in data.arms.iter().zip(entries) {
            numbers.push(arms.len() as u32);
            let Some(entry) = entry else { continue };
            if let Some(value) = entry {
                self.assume_equal(selector, value);
            }
            self.region(frame, region);
            arms.push(self.close(mark));
        }
        cases.iter_mut().for_each(|case| case.1 = numbers[case.1 as usize]);
        default = numbers[default as usize];
        let label = self.pop_label();
        self.span = source.instructions[construct].span;

        if cases.len() <= NESTING_LIMIT
            && self.is_worth_selecting(&label, &arms, cases.len() as u32)
            && !self.must_branch(selector)
        {
            self.remarks.note(Choice::IfConverted, self.span, "its arms cost less than a branch");
            let given: Vec<(u32, Vec<Value>)> =
                (0..).zip(&arms).map(|(number, arm)| (number, self.speculate(arm))).collect();
            return Some(Selects::new(&self.out, cases, default, &given).emit(self, selector));
        }
        let arms = arms.into_iter().map(|arm| self.new_region(arm)).collect();
        let switch = self.out.switches.push(SwitchData { arms, cases, default });
        self.finish(&label, Op::Switch(switch), &[selector], mark)
    }
}
