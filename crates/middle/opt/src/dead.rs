//! Removes what no effect depends on: instructions, constructs, their results, and loop parameters.
//!
//! It marks from the effects backwards, so values that only feed each other round a loop go too. A loop that is
//! not proved to end stays, even with no effect: a kernel that never ends must not seem to succeed.

use abreast_ir::shader::ShaderOp;
use abreast_ir::{Definition, Effect, Function, Id, IdVec, Instruction, Op, Region, Value};

use crate::edit::{child, kept, retain_operands};
use abreast_analysis::calls::CallGraph;
use abreast_analysis::loops::Loops;

const NONE: Instruction = Instruction(u32::MAX);

/// Removes dead code, and calls whose summaries show no effect.
pub(crate) fn remove(function: &mut Function, calls: &CallGraph) {
    let mut marker = Marker {
        function,
        calls,
        links: IdVec::filled(Links { parent: NONE, next_exit: NONE, is_live: false }, function.instructions.len()),
        owners: IdVec::filled(NONE, function.regions.len()),
        positions: vec![0; function.value_count()],
        is_used: vec![false; function.value_count()],
        instructions: Vec::new(),
        values: Vec::new(),
        loops: Vec::new(),
    };
    marker.link(function.body, NONE);
    marker.propagate();
    marker.keep_endless_loops();
    let Marker { links, is_used, .. } = marker;
    sweep(function, function.body, &links, &is_used);
}

#[derive(Clone, Copy)]
struct Links {
    /// The construct that holds the instruction.
    parent: Instruction,
    /// From a construct, a chain through the breaks and continues that name it.
    next_exit: Instruction,
    is_live: bool,
}

struct Marker<'a> {
    function: &'a Function,
    calls: &'a CallGraph,
    links: IdVec<Instruction, Links>,
    /// The loop of each region that has parameters.
    owners: IdVec<Region, Instruction>,
    /// The place of a value among its construct's results or its loop's parameters.
    positions: Vec<u32>,
    is_used: Vec<bool>,
    /// Live instructions, and used results and parameters of constructs, whose needs are not marked yet.
    instructions: Vec<Instruction>,
    values: Vec<Value>,
    loops: Vec<Instruction>,
}

fn exits(links: &IdVec<Instruction, Links>, construct: Instruction) -> impl Iterator<Item = Instruction> + '_ {
    let next = |instruction: &Instruction| Some(links[*instruction].next_exit).filter(|&exit| exit != NONE);
    std::iter::successors(next(&construct), next)
}

impl Marker<'_> {
    /// Fills the tables, and marks the effects.
    fn link(&mut self, region: Region, parent: Instruction) {
        let function = self.function;
        for &instruction in &function.regions[region].instructions {
            self.links[instruction].parent = parent;
            match function.op(instruction) {
                Op::Break(label) | Op::Continue(label) => {
                    self.links[instruction].next_exit = self.links[label].next_exit;
                    self.links[label].next_exit = instruction;
                }
                Op::Return | Op::Shader(ShaderOp::Note { is_kept: true, .. }) => self.keep(instruction),
                Op::Call(callee) if !self.calls[callee].has_effects && !self.calls[callee].may_not_end => {}
                op if op.is_construct() => self.link_construct(instruction),
                op if op.effect() == Effect::Writes => self.keep(instruction),
                _ => {}
            }
        }
    }

    fn link_construct(&mut self, construct: Instruction) {
        let function = self.function;
        if matches!(function.op(construct), Op::Loop(..)) {
            self.loops.push(construct);
        }
        self.number(function.results(construct));
        for inner in function.children(construct) {
            self.owners[inner] = construct;
            self.number(&function.regions[inner].parameters);
            self.link(inner, construct);
        }
        // Without this construct, control would get to what follows it, which is not meant to run.
        if !exits(&self.links, construct).any(|exit| matches!(function.op(exit), Op::Break(_))) {
            self.keep(construct);
        }
    }

    /// Few functions have a loop that nothing needs, and only they pay for the analysis.
    fn keep_endless_loops(&mut self) {
        if self.loops.iter().all(|&construct| self.links[construct].is_live) {
            return;
        }
        let (function, loops) = (self.function, Loops::of(self.function));
        for endless in loops.all().iter().filter(|each| !loops.ends(function, each)) {
            self.keep(endless.construct);
        }
        self.propagate();
    }

    fn number(&mut self, values: &[Value]) {
        for (position, value) in values.iter().enumerate() {
            self.positions[value.index()] = position as u32;
        }
    }

    fn keep(&mut self, instruction: Instruction) {
        if instruction != NONE && !std::mem::replace(&mut self.links[instruction].is_live, true) {
            self.instructions.push(instruction);
        }
    }

    fn need(&mut self, value: Value) {
        if std::mem::replace(&mut self.is_used[value.index()], true) {
            return;
        }
        match self.function.definition(value) {
            Definition::Result(instruction) => {
                self.keep(instruction);
                if self.function.op(instruction).is_construct() {
                    self.values.push(value);
                }
            }
            Definition::Parameter(region) if region != self.function.body => self.values.push(value),
            _ => {}
        }
    }

    fn propagate(&mut self) {
        loop {
            if let Some(instruction) = self.instructions.pop() {
                self.mark_instruction(instruction);
            } else if let Some(value) = self.values.pop() {
                self.mark_incoming(value);
            } else {
                return;
            }
        }
    }

    fn mark_instruction(&mut self, instruction: Instruction) {
        let function = self.function;
        self.keep(self.links[instruction].parent);
        let op = function.op(instruction);
        if !matches!(op, Op::Break(_) | Op::Continue(_) | Op::Loop(..)) {
            function.operands(instruction).iter().for_each(|&operand| self.need(operand));
        }
        if op.is_construct() {
            let mut exit = self.links[instruction].next_exit;
            while exit != NONE {
                self.keep(exit);
                exit = self.links[exit].next_exit;
            }
        }
    }

    /// Marks the operands that become this result of a construct, or this parameter of a loop.
    fn mark_incoming(&mut self, value: Value) {
        let function = self.function;
        let position = self.positions[value.index()] as usize;
        let (construct, jump) = match function.definition(value) {
            Definition::Result(construct) => (construct, Op::Break(construct)),
            Definition::Parameter(region) => {
                let construct = self.owners[region];
                self.need(function.operands(construct)[position]);
                (construct, Op::Continue(construct))
            }
            _ => return,
        };
        let mut exit = self.links[construct].next_exit;
        while exit != NONE {
            if function.op(exit) == jump {
                self.need(function.operands(exit)[position]);
            }
            exit = self.links[exit].next_exit;
        }
    }
}

/// Whether an instruction is a note for a debugger. If so, it stays, but without the values that go.
fn keep_note(function: &mut Function, instruction: Instruction, is_used: &[bool]) -> bool {
    if !matches!(function.op(instruction), Op::Shader(ShaderOp::Note { .. })) {
        return false;
    }
    // The first operand is a frame, which only a note or a caller gives.
    for position in 1..function.operands(instruction).len() {
        let value = function.operands(instruction)[position];
        let is_computed = matches!(function.definition(value), Definition::Result(_) | Definition::Parameter(_));
        if is_computed && !is_used[value.index()] {
            function.operands_mut(instruction)[position] = function.undefined(function.ty(value));
        }
    }
    true
}

fn sweep(function: &mut Function, region: Region, links: &IdVec<Instruction, Links>, is_used: &[bool]) {
    let mut instructions = std::mem::take(&mut function.regions[region].instructions);
    instructions.retain(|&instruction| {
        links[instruction].is_live
            || function.op(instruction).is_terminator()
            || keep_note(function, instruction, is_used)
    });
    for &construct in &instructions {
        if !function.op(construct).is_construct() {
            continue;
        }
        let flags = |values: &[Value]| {
            let keep = values.iter().map(|value| is_used[value.index()]);
            keep.clone().any(|keep| !keep).then(|| keep.collect::<Vec<bool>>())
        };
        let prune = |function: &mut Function, jump: Op, keep: &[bool]| {
            for exit in exits(links, construct) {
                if function.op(exit) == jump {
                    retain_operands(function, exit, keep);
                }
            }
        };
        if let Some(keep) = flags(function.results(construct)) {
            function.set_results(construct, &kept(function.results(construct), &keep));
            prune(function, Op::Break(construct), &keep);
        }
        if let Op::Loop(body, _) = function.op(construct)
            && let Some(keep) = flags(&function.regions[body].parameters)
        {
            function.regions[body].parameters = kept(&function.regions[body].parameters, &keep);
            retain_operands(function, construct, &keep);
            prune(function, Op::Continue(construct), &keep);
        }
        let mut index = 0;
        while let Some(inner) = child(function, construct, index) {
            sweep(function, inner, links, is_used);
            index += 1;
        }
    }
    function.regions[region].instructions = instructions;
}
