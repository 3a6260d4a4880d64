//! Moves what is the same in every iteration of a loop to just before it.
//!
//! Needs flat form, where a read is total and so may be done even if the loop would not have got to it.

use abreast_ir::{Choice, Effect, Function, Id, Instruction, Op, Region, Remarks, Type, Value};
use rustc_hash::FxHashMap;

use crate::edit::{child, is_safe_anywhere};
use abreast_analysis::calls::CallGraph;
use abreast_analysis::memory::{Aliasing, Place, Spaces, changed_spaces};

/// How many `if`s an operation may be taken out of. Below that it is likely to be rare, and would only hold a register.
const BRANCH_LIMIT: u32 = 2;
/// The most writes in a loop that a read is checked against one by one.
const WRITE_LIMIT: usize = 32;

pub(crate) fn hoist_invariants(
    function: &mut Function,
    aliasing: &Aliasing,
    calls: &CallGraph,
    moves_reads: bool,
    remarks: &mut Remarks,
) {
    let (levels, twins) = (vec![0; function.value_count()], (0..function.value_count()).map(Value::new).collect());
    let mut hoister = Hoister { aliasing, calls, remarks, moves_reads, levels, twins, loops: Vec::new() };
    hoister.region(function, function.body, 0);
}

/// A loop that is open.
#[derive(Default)]
struct Level {
    /// The number of branches around it.
    branches: u32,
    /// The spaces in which it may write anywhere, and its other writes.
    changes: Spaces,
    writes: Vec<Place>,
    hoisted: Vec<Instruction>,
    /// The results of the hoisted operations on up to two values, since several arms may have had the same one.
    numbers: FxHashMap<(Op, Type, [Option<Value>; 2]), Value>,
}

struct Hoister<'a> {
    aliasing: &'a Aliasing,
    calls: &'a CallGraph,
    remarks: &'a mut Remarks,
    moves_reads: bool,
    /// For each value, the number of loops around its definition.
    levels: Vec<u32>,
    /// For each value, the one that stands for it: itself, or an equal one that was hoisted first.
    twins: Vec<Value>,
    loops: Vec<Level>,
}

impl Hoister<'_> {
    fn region(&mut self, function: &mut Function, region: Region, branches: u32) {
        let old = std::mem::take(&mut function.regions[region].instructions);
        let mut new = Vec::with_capacity(old.len());
        for instruction in old {
            let mut level = self.loops.len();
            function.operands_mut(instruction).iter_mut().for_each(|operand| *operand = self.twins[operand.index()]);
            match function.op(instruction) {
                Op::Loop(body, _) => {
                    self.loops.push(self.survey(function, body, branches));
                    function.regions[body].parameters.iter().for_each(|it| self.levels[it.index()] = level as u32 + 1);
                    self.region(function, body, branches);
                    new.extend(self.loops.pop().into_iter().flat_map(|level| level.hoisted));
                }
                op @ (Op::Block(_) | Op::If(..) | Op::Switch(_)) => {
                    let added = match op {
                        Op::Block(_) => 0,
                        Op::If(..) => 1,
                        _ => BRANCH_LIMIT + 1,
                    };
                    let mut index = 0;
                    while let Some(inner) = child(function, instruction, index) {
                        self.region(function, inner, branches + added);
                        index += 1;
                    }
                }
                _ if level > 0 => level = self.outermost_level(function, instruction, branches),
                _ => {}
            }
            function.results(instruction).iter().for_each(|result| self.levels[result.index()] = level as u32);
            let Some(left) = self.loops.get_mut(level) else {
                new.push(instruction);
                continue;
            };
            if let (operands @ ([] | [_] | [_, _]), &[result]) =
                (function.operands(instruction), function.results(instruction))
            {
                let key =
                    (function.op(instruction), function.ty(result), [0, 1].map(|index| operands.get(index).copied()));
                self.twins[result.index()] = *left.numbers.entry(key).or_insert(result);
                if self.twins[result.index()] != result {
                    continue;
                }
            }
            left.hoisted.push(instruction);
            if let Op::Read(_, access) = &mut function.instructions[instruction].op {
                access.speculative = true;
                let span = function.instructions[instruction].span;
                self.remarks.note_at_depth(
                    Choice::Hoisted,
                    span,
                    level as u32,
                    "nothing in the loop changes what it reads",
                );
            }
        }
        function.regions[region].instructions = new;
    }

    fn survey(&self, function: &Function, body: Region, branches: u32) -> Level {
        let mut level = Level { branches, ..Level::default() };
        function.walk(body, &mut |instruction| match function.op(instruction) {
            Op::Write(..) if level.writes.len() < WRITE_LIMIT => level.writes.extend(Place::of(function, instruction)),
            Op::Call(callee) => level.changes = level.changes.or(self.calls[callee].changes),
            _ => level.changes = level.changes.or(changed_spaces(function, instruction)),
        });
        level
    }

    /// The fewest loops that an instruction has to stay in.
    fn outermost_level(&self, function: &Function, instruction: Instruction, branches: u32) -> usize {
        let (read, limit) = match function.op(instruction) {
            // A read may be a gather, which costs too much to do on the off chance.
            op @ Op::Read(..)
                if self.moves_reads && op.effect() == Effect::Reads && is_safe_anywhere(function, instruction) =>
            {
                (Place::of(function, instruction).filter(|place| !self.aliasing.is_unchanging(function, place)), 1)
            }
            op if op.effect() == Effect::Pure => (None, BRANCH_LIMIT),
            _ => return self.loops.len(),
        };
        let operands = function.operands(instruction).iter().map(|operand| self.levels[operand.index()] as usize);
        let needed = operands.max().unwrap_or(0);
        let can_leave = |level: &&Level| {
            let is_written = |read: Place| {
                level.changes.has(read.space)
                    || level.writes.iter().any(|it| self.aliasing.may_overlap(function, it, &read))
            };
            branches - level.branches <= limit && !read.is_some_and(is_written)
        };
        self.loops.len() - self.loops[needed..].iter().rev().take_while(can_leave).count()
    }
}
