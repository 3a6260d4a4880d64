//! Finds the loops that may wait for another work-item, which must then get a chance to run.
//!
//! A loop is taken to wait unless it is proved not to: because nothing that it [polls](is_poll) can reach a test that
//! leaves it, or because it makes progress whatever other work-items do. Needs flat form.

mod progress;

use abreast_ir::{Function, Instruction, Op, Program, Region, Space, Value};
use rustc_hash::FxHashSet;

use crate::calls::{CallGraph, is_poll};
use crate::loops::{Loop, Loops};

/// Each walk follows a polled value through one more iteration. A loop that needs more of them is taken to wait.
const WALK_LIMIT: usize = 8;

/// The loops of a program's entry that may wait. Only it can have any, since whatever polls in a loop is inlined.
pub fn of_entry(program: &Program) -> Vec<Instruction> {
    let entry = &program.module.functions[program.entry];
    let loops = Loops::of(entry);
    if loops.all().is_empty() { Vec::new() } else { waiting_loops(entry, &loops, &CallGraph::of(&program.module)) }
}

/// The loops of a function that may wait, each after those that it holds.
fn waiting_loops(function: &Function, loops: &Loops, calls: &CallGraph) -> Vec<Instruction> {
    let waits = |data: &&Loop| {
        let contents = Contents::of(function, data.body, calls);
        let mut search = Search::new(function, calls, data, contents);
        search.can_see_others() && search.exit_depends_on_poll() && !progress::is_certain(function, loops, calls, data)
    };
    loops.all().iter().filter(waits).map(|data| data.construct).collect()
}

/// What a loop holds.
#[derive(Clone, Copy, Default)]
struct Contents {
    polls: bool,
    /// Whether it has a fence, after which even a plain read may see what others wrote.
    has_fence: bool,
    /// Whether it has an effect other than polling.
    acts: bool,
}

impl Contents {
    fn of(function: &Function, body: Region, calls: &CallGraph) -> Self {
        let mut contents = Self::default();
        function.walk(body, &mut |instruction| {
            let op = function.op(instruction);
            let calls_poller = matches!(op, Op::Call(callee) if calls[callee].polls);
            contents.polls |= is_poll(op) || calls_poller;
            contents.has_fence |= matches!(op, Op::Fence(_)) || calls_poller;
            contents.acts |= matches!(op, Op::Write(Space::Global | Space::Local, _) | Op::Call(_) | Op::Barrier(_));
        });
        contents
    }
}

/// Follows what one loop polls through values, memory and branches.
struct Search<'a> {
    function: &'a Function,
    calls: &'a CallGraph,
    data: &'a Loop,
    contents: Contents,
    /// The values that depend on a poll.
    values: FxHashSet<Value>,
    /// The memory whose contents do: spaces, with an origin where that is a constant.
    memory: FxHashSet<(Space, Option<u64>)>,
    /// The constructs within the loop whose remaining code runs or not depending on a poll.
    constructs: FxHashSet<Instruction>,
    /// The constructs within the loop that are open.
    open: Vec<Instruction>,
    exit_depends: bool,
}

impl<'a> Search<'a> {
    fn new(function: &'a Function, calls: &'a CallGraph, data: &'a Loop, contents: Contents) -> Self {
        let (values, memory, constructs, open) = Default::default();
        Self { function, calls, data, contents, values, memory, constructs, open, exit_depends: false }
    }

    /// Whether the loop polls, or reads shared memory in a way that only makes sense as a poll.
    fn can_see_others(&self) -> bool {
        self.contents.polls || self.only_spins()
    }

    /// Whether no iteration differs from the last unless another work-item writes: the loop has no state of its own.
    fn only_spins(&self) -> bool {
        let mut writes_frame = false;
        if !self.function.regions[self.data.body].parameters.is_empty() || self.contents.acts {
            return false;
        }
        self.function.walk(self.data.body, &mut |it| writes_frame |= matches!(self.function.op(it), Op::Write(..)));
        !writes_frame
    }

    fn exit_depends_on_poll(&mut self) -> bool {
        for _ in 0..WALK_LIMIT {
            let known = self.size();
            self.region(self.data.body, false);
            if self.exit_depends || self.size() == known {
                return self.exit_depends;
            }
        }
        true
    }

    fn size(&self) -> usize {
        self.values.len() + self.memory.len() + self.constructs.len()
    }

    /// `is_controlled` says whether a poll decides that the region runs.
    fn region(&mut self, region: Region, mut is_controlled: bool) {
        let function = self.function;
        for &instruction in &function.regions[region].instructions {
            let (op, operands) = (function.op(instruction), function.operands(instruction));
            let depends = operands.iter().any(|operand| self.values.contains(operand));
            match op {
                Op::Loop(body, _) => {
                    self.pass(operands, &function.regions[body].parameters, false);
                    self.construct(instruction, is_controlled || self.constructs.contains(&instruction));
                }
                _ if op.is_construct() => self.construct(instruction, is_controlled || depends),
                _ if op.is_terminator() => self.jump(op, operands, is_controlled),
                _ => self.operation(instruction, depends, is_controlled),
            }
            // A jump that a poll decides skips the rest of what it leaves.
            is_controlled |= self.open.last().is_some_and(|open| self.constructs.contains(open));
        }
    }

    fn construct(&mut self, construct: Instruction, is_controlled: bool) {
        self.open.push(construct);
        for arm in self.function.children(construct) {
            self.region(arm, is_controlled);
        }
        self.open.pop();
    }

    fn jump(&mut self, op: Op, operands: &[Value], is_controlled: bool) {
        let function = self.function;
        let (target, receivers) = match op {
            Op::Break(target) => (Some(target), function.results(target)),
            Op::Continue(target) => {
                let Op::Loop(body, _) = function.op(target) else { return };
                (Some(target), &function.regions[body].parameters[..])
            }
            Op::Return => (None, &[][..]),
            _ => return,
        };
        self.pass(operands, receivers, is_controlled);
        match self.open.iter().rposition(|&open| Some(open) == target) {
            Some(position) if is_controlled => self.constructs.extend(&self.open[position..]),
            Some(_) => {}
            None => self.exit_depends |= is_controlled,
        }
    }

    fn pass(&mut self, values: &[Value], receivers: &[Value], is_controlled: bool) {
        for (value, &receiver) in values.iter().zip(receivers) {
            if is_controlled || self.values.contains(value) {
                self.values.insert(receiver);
            }
        }
    }

    fn operation(&mut self, instruction: Instruction, mut depends: bool, is_controlled: bool) {
        let function = self.function;
        let op = function.op(instruction);
        match op {
            Op::Write(space, _) if depends || is_controlled => {
                _ = self.memory.insert((space, self.origin(instruction)))
            }
            Op::Read(space, _) => depends |= is_poll(op) || self.may_read_poll(instruction, space),
            Op::Call(callee) => {
                let summary = self.calls[callee];
                depends |= summary.polls || self.contents.has_fence || !self.memory.is_empty();
                let spaces = [Space::Private, Space::Local, Space::Global];
                let changed =
                    spaces.into_iter().filter(|&space| summary.changes.has(space) && (depends || is_controlled));
                self.memory.extend(changed.map(|space| (space, None)));
            }
            _ => depends |= is_poll(op),
        }
        if depends {
            self.values.extend(function.results(instruction));
        }
    }

    /// An access's buffer, if it is known.
    fn origin(&self, access: Instruction) -> Option<u64> {
        let is_buffer = matches!(self.function.op(access), Op::Read(Space::Global, _) | Op::Write(Space::Global, _));
        self.function.as_constant(self.function.operands(access)[0]).filter(|_| is_buffer)
    }

    /// Whether a plain read may see what another work-item wrote meanwhile, or what this one stored of a poll.
    fn may_read_poll(&self, read: Instruction, space: Space) -> bool {
        let origin = self.origin(read);
        let may_overlap = |other: Option<u64>| origin.is_none() || other.is_none() || origin == other;
        let was_stored = self.memory.iter().any(|&(stored, other)| stored == space && may_overlap(other));

        let is_shared = matches!(space, Space::Global | Space::Local);
        was_stored || (is_shared && (self.contents.has_fence || !self.contents.polls))
    }
}
