//! Lets the lanes of a gang take turns where some wait for others.
//!
//! Lanes that leave a loop normally stand still until all have left it, so one that holds a lock could never release
//! it. Here the code from a waiting loop up to the next convergent operation, a *segment*, goes into a loop of its own.
//! A lane that must go round a waiting loop again notes where it is, and goes round that outer loop instead; meanwhile
//! the others run on. It then skips ahead to where it was.
//!
//! Needs flat form, and leaves slots that must be promoted.

use std::ops::Range;

use abreast_ir::{
    Access, Binary, Builder, Compare, Effect, Function, Instruction, Op, Region, SlotData, Type, Unroll, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

const WHOLE: Access = Access::aligned(8);
/// The state of a lane that is not on its way back to a loop. Waiting loops are numbered from 1.
const RUNNING: i64 = 0;

/// Tells whether anything changed. A loop that holds a convergent operation stays: its lanes meet in every iteration.
pub fn interleave_waits(function: &mut Function, waiting: &[Instruction]) -> bool {
    let mut paths = Paths { waiting: waiting.iter().copied().collect(), ..Paths::default() };
    paths.survey(function, function.body);
    if paths.loops.is_empty() {
        return false;
    }
    let mut segments = Vec::new();
    paths.find_segments(function, function.body, &mut segments);

    let state = slot(function);
    let mut demotion = Demotion { paths: &paths, slots: FxHashMap::default(), free: Vec::new() };
    let mut starts = Vec::new();
    for (region, segment) in segments {
        starts.push((region, function.regions[region].instructions[segment.start]));
        demotion.demote(function, region, segment);
    }
    let rewriter = Rewriter { slots: demotion.slots, paths, state };
    rewriter.load_operands(function, function.body);
    for (region, first) in starts {
        rewriter.wrap(function, region, first);
    }
    true
}

fn slot(function: &mut Function) -> Value {
    let span = function.span;
    Builder::new(function).slot(SlotData { name: "resumed".into(), size: 8, align: 8, layout: None, span })
}

/// The constructs that lead to waiting loops.
#[derive(Default)]
struct Paths {
    waiting: FxHashSet<Instruction>,
    /// The instructions that are convergent, or hold one that is.
    convergent: FxHashSet<Instruction>,
    /// The number of each loop in which a lane gives way.
    loops: FxHashMap<Instruction, i64>,
    /// For each construct that is or holds such a loop, and is not convergent: the first and last of their numbers.
    numbers: FxHashMap<Instruction, (i64, i64)>,
}

impl Paths {
    /// Tells whether a region holds a convergent operation.
    fn survey(&mut self, function: &Function, region: Region) -> bool {
        let mut holds_convergent = false;
        for &instruction in &function.regions[region].instructions {
            let (op, first) = (function.op(instruction), self.loops.len() as i64 + 1);
            let mut is_convergent = op.effect() == Effect::Convergent || matches!(op, Op::Barrier(_));
            for child in function.children(instruction) {
                is_convergent |= self.survey(function, child);
            }
            holds_convergent |= is_convergent;
            if is_convergent {
                self.convergent.insert(instruction);
                continue;
            }
            if self.waiting.contains(&instruction) {
                self.loops.insert(instruction, self.loops.len() as i64 + 1);
            }
            if first <= self.loops.len() as i64 {
                self.numbers.insert(instruction, (first, self.loops.len() as i64));
            }
        }
        holds_convergent
    }

    fn leads_to_wait(&self, instruction: Instruction) -> bool {
        self.numbers.contains_key(&instruction)
    }

    fn ends_segment(&self, function: &Function, instruction: Instruction) -> bool {
        self.convergent.contains(&instruction) || function.op(instruction).is_terminator()
    }

    fn find_segments(&self, function: &Function, region: Region, found: &mut Vec<(Region, Range<usize>)>) {
        let (instructions, mut start) = (&function.regions[region].instructions, None);
        for (position, &instruction) in instructions.iter().enumerate() {
            if self.ends_segment(function, instruction) {
                found.extend(start.take().map(|start| (region, start..position)));
            } else if self.leads_to_wait(instruction) {
                start.get_or_insert(position);
            }
        }
        for construct in instructions.iter().filter(|it| self.convergent.contains(it)) {
            function.children(*construct).for_each(|child| self.find_segments(function, child, found));
        }
    }
}

/// Gives slots to the values that a lane may need after it has skipped their definitions. The outer loop carries every
/// slot past every wait, so values that are never live together share one.
struct Demotion<'a> {
    paths: &'a Paths,
    slots: FxHashMap<Value, Value>,
    /// The slots whose values are dead, each with the type that it holds.
    free: Vec<(Type, Value)>,
}

impl Demotion<'_> {
    /// Does so for a part of a region on the path, and for the regions there that lead on.
    fn demote(&mut self, function: &mut Function, region: Region, part: Range<usize>) {
        let instructions = function.regions[region].instructions[part.start..].to_vec();
        let last_uses = last_uses(function, &instructions);
        // The positions that a lane may reach without coming from the instruction before.
        let mut entries = (0..part.len()).filter(|&at| self.paths.leads_to_wait(instructions[at])).collect::<Vec<_>>();
        entries.push(part.len());

        let mut dying: FxHashMap<usize, Vec<Value>> = FxHashMap::default();
        for (position, &instruction) in instructions[..part.len()].iter().enumerate() {
            if self.paths.leads_to_wait(instruction) {
                for child in function.children(instruction).collect::<Vec<Region>>() {
                    let parameters = function.regions[child].parameters.clone();
                    parameters.iter().for_each(|&parameter| self.assign(function, parameter));
                    self.demote(function, child, 0..function.regions[child].instructions.len());
                    self.release(function, &parameters);
                }
            }
            self.release(function, &dying.remove(&position).unwrap_or_default());

            let next_entry = entries[entries.partition_point(|&entry| entry < position)];
            for result in function.results(instruction).to_vec() {
                if let Some(&last_use) = last_uses.get(&result).filter(|&&last_use| last_use >= next_entry) {
                    self.assign(function, result);
                    dying.entry(last_use).or_default().push(result);
                }
            }
        }
    }

    fn assign(&mut self, function: &mut Function, value: Value) {
        let reusable = self.free.iter().rposition(|&(ty, _)| ty == function.ty(value));
        let slot = reusable.map_or_else(|| slot(function), |index| self.free.swap_remove(index).1);
        self.slots.insert(value, slot);
    }

    fn release(&mut self, function: &Function, values: &[Value]) {
        self.free.extend(values.iter().map(|&value| (function.ty(value), self.slots[&value])));
    }
}

/// For each value, the position of the last instruction that uses it or holds a use of it.
fn last_uses(function: &Function, instructions: &[Instruction]) -> FxHashMap<Value, usize> {
    let mut positions = FxHashMap::default();
    for (position, &instruction) in instructions.iter().enumerate() {
        let mut note = |user: Instruction| positions.extend(function.operands(user).iter().map(|&it| (it, position)));
        note(instruction);
        function.children(instruction).for_each(|child| function.walk(child, &mut note));
    }
    positions
}

struct Rewriter {
    paths: Paths,
    /// The slot of each value that a lane may need after it has skipped its definition.
    slots: FxHashMap<Value, Value>,
    /// The slot with the number of the loop that a lane is on its way back to.
    state: Value,
}

impl Rewriter {
    /// Has every instruction off the path take its operands from their slots.
    fn load_operands(&self, function: &mut Function, region: Region) {
        for instruction in std::mem::take(&mut function.regions[region].instructions) {
            for child in function.children(instruction).collect::<Vec<Region>>() {
                self.load_operands(function, child);
            }
            let builder = &mut Builder::at(function, region);
            if !self.paths.leads_to_wait(instruction) {
                self.load_for(builder, instruction);
            }
            builder.append(instruction);
        }
    }

    fn load_for(&self, builder: &mut Builder, instruction: Instruction) {
        for position in 0..builder.function.operands(instruction).len() {
            let operand = builder.function.operands(instruction)[position];
            if let Some(&slot) = self.slots.get(&operand) {
                builder.function.operands_mut(instruction)[position] = builder.load(slot, builder.ty(operand), WHOLE);
            }
        }
    }

    /// Puts the segment that starts with an instruction into its outer loop.
    fn wrap(&self, function: &mut Function, region: Region, first: Instruction) {
        let mut instructions = std::mem::take(&mut function.regions[region].instructions);
        let start = instructions.iter().position(|&it| it == first).expect("the segment is in its region");
        let mut segment = instructions.split_off(start);
        let end = segment.iter().position(|&it| self.paths.ends_segment(function, it)).expect("a region ends");
        // The loads for the instruction that ends the segment must stay in its sight.
        let loads = segment[..end].iter().rev().take_while(|&&it| matches!(function.op(it), Op::Load(_))).count();
        let after = segment.split_off(end - loads);
        function.regions[region].instructions = instructions;

        let builder = &mut Builder::at(function, region);
        builder.span = builder.function.instructions[first].span;
        self.set_state(builder, RUNNING);
        let (outer, _) = builder.begin_loop(&[], &[], Unroll::Never);
        self.sequence(builder, &segment, outer);
        builder.break_(outer, &[]);
        builder.end();
        after.into_iter().for_each(|instruction| builder.append(instruction));
    }

    fn set_state(&self, builder: &mut Builder, state: i64) {
        let state = builder.integer(Type::I32, state);
        builder.store(self.state, state, WHOLE);
    }

    /// Whether the state is from `first` to `last`.
    fn is_in_state(&self, builder: &mut Builder, first: i64, last: i64) -> Value {
        let state = builder.load(self.state, Type::I32, WHOLE);
        let (distance, length) =
            (builder.binary_with(Binary::Subtract, state, first), builder.integer(Type::I32, last - first));
        builder.compare(Compare::UnsignedLessEqual, distance, length)
    }

    /// Appends the instructions of a region on the path. A lane on its way back skips all before its own construct.
    fn sequence(&self, builder: &mut Builder, instructions: &[Instruction], outer: Instruction) {
        let mut rest = instructions;
        while let Some(length) = rest.iter().position(|&it| self.paths.leads_to_wait(it)) {
            let (skipped, construct) = (&rest[..length], rest[length]);
            rest = &rest[length + 1..];
            let is_running = self.is_in_state(builder, RUNNING, RUNNING);
            builder.begin_if(is_running, &[]);
            skipped.iter().for_each(|&instruction| self.append_plain(builder, instruction, outer));
            self.start_loop(builder, construct);
            builder.end();

            let (first, last) = self.paths.numbers[&construct];
            let is_resuming_here = self.is_in_state(builder, first, last);
            let is_last = !rest.iter().any(|&it| self.paths.leads_to_wait(it));
            if !is_last {
                let enters = builder.binary(Binary::Or, is_running, is_resuming_here);
                builder.begin_if(enters, &[]);
            }
            self.append_construct(builder, construct, outer);
            if !is_last {
                builder.end();
            }
        }
        rest.iter().for_each(|&instruction| self.append_plain(builder, instruction, outer));
    }

    /// If a construct is a loop, puts its initial values into its parameters' slots.
    fn start_loop(&self, builder: &mut Builder, construct: Instruction) {
        if let Op::Loop(..) = builder.function.op(construct) {
            self.load_for(builder, construct);
            self.pass_by_slots(builder, construct, construct);
        }
    }

    /// Stores the operands of a loop, or of one of its `Continue`s, in its parameters' slots.
    fn pass_by_slots(&self, builder: &mut Builder, from: Instruction, to: Instruction) {
        let Op::Loop(body, _) = builder.function.op(to) else { unreachable!("only a loop has parameters") };
        let parameters = builder.function.regions[body].parameters.clone();
        for (parameter, value) in parameters.iter().zip(builder.function.operands(from).to_vec()) {
            builder.store(self.slots[parameter], value, WHOLE);
        }
        builder.function.set_operands(from, &[]);
    }

    fn append_construct(&self, builder: &mut Builder, construct: Instruction, outer: Instruction) {
        self.load_for(builder, construct);
        for child in builder.function.children(construct).collect::<Vec<Region>>() {
            let instructions = std::mem::take(&mut builder.function.regions[child].instructions);
            let inner = &mut Builder::at(builder.function, child);
            if let Some(&number) = self.paths.loops.get(&construct) {
                let has_arrived = self.is_in_state(inner, number, number);
                inner.begin_if(has_arrived, &[]);
                self.set_state(inner, RUNNING);
                inner.end();
            }
            self.sequence(inner, &instructions, outer);
            inner.function.regions[child].parameters.clear();
        }
        builder.append(construct);
        self.store_results(builder, construct);
    }

    /// Appends an instruction that leads to no waiting loop, though it may go round one.
    fn append_plain(&self, builder: &mut Builder, instruction: Instruction, outer: Instruction) {
        for child in builder.function.children(instruction).collect::<Vec<Region>>() {
            for inner in std::mem::take(&mut builder.function.regions[child].instructions) {
                self.append_plain(&mut Builder::at(builder.function, child), inner, outer);
            }
        }
        if let Op::Continue(target) = builder.function.op(instruction)
            && self.paths.leads_to_wait(target)
        {
            self.pass_by_slots(builder, instruction, target);
            if let Some(&number) = self.paths.loops.get(&target) {
                self.set_state(builder, number);
                builder.function.instructions[instruction].op = Op::Continue(outer);
            }
        }
        builder.append(instruction);
        self.store_results(builder, instruction);
    }

    fn store_results(&self, builder: &mut Builder, instruction: Instruction) {
        for result in builder.function.results(instruction).to_vec() {
            if let Some(&slot) = self.slots.get(&result) {
                builder.store(slot, result, WHOLE);
            }
        }
    }
}
