//! The call graph, and what callers need to know about each function.

use std::ops::Index;

use abreast_ir::{Effect, Function, FunctionId, IdVec, Inlining, Instruction, Linkage, Module, Op, Region};

use crate::loops::Loops;
use crate::memory::{Spaces, changed_spaces};

/// What a function costs and does, its callees included.
#[derive(Clone, Copy, Debug, Default)]
pub struct Summary {
    /// The number of its own instructions.
    pub size: u32,
    /// Its size if every call that may be inlined were.
    pub inlined_size: u32,
    /// The number of calls to it.
    pub sites: u32,
    /// Whether it is entered from outside.
    pub is_root: bool,
    /// The spaces that may be different after a call.
    pub changes: Spaces,
    /// Whether a call must stay even if its results are unused.
    pub has_effects: bool,
    /// For a function with no effects: whether it reaches a loop that is not proved to end, so that a call must stay.
    pub may_not_end: bool,
    /// Whether it reaches a barrier or an operation across a wave.
    pub is_convergent: bool,
    /// Whether it reaches an operation that [polls](is_poll).
    pub polls: bool,
    /// Whether it reaches one inside a loop.
    pub polls_in_loop: bool,
}

/// The summaries of a module whose functions each come after their callees.
pub struct CallGraph {
    summaries: IdVec<FunctionId, Summary>,
    /// The calls of each function that `sites` counts. Only these are ever taken out of a count, so a pass that copies
    /// or drops calls cannot make a function seem unused that is not.
    counted: IdVec<FunctionId, Vec<FunctionId>>,
}

impl Index<FunctionId> for CallGraph {
    type Output = Summary;

    #[inline]
    fn index(&self, id: FunctionId) -> &Summary {
        &self.summaries[id]
    }
}

impl CallGraph {
    /// Looks through every function.
    pub fn of(module: &Module) -> Self {
        let count = module.functions.len();
        let mut graph =
            Self { summaries: IdVec::filled(Summary::default(), count), counted: IdVec::filled(Vec::new(), count) };
        for root in roots(module) {
            graph.summaries[root].is_root = true;
        }
        for id in module.functions.ids() {
            graph.update(module, id);
        }
        graph
    }

    /// Looks through a function again. Returns the functions that no root reaches any more.
    pub fn update(&mut self, module: &Module, id: FunctionId) -> Vec<FunctionId> {
        let (summary, callees) = self.summarize(module, id);
        self.summaries[id] = summary;
        for &callee in &callees {
            self.summaries[callee].sites += 1;
        }

        let mut released = std::mem::replace(&mut self.counted[id], callees);
        let mut unreached = Vec::new();
        while let Some(callee) = released.pop() {
            let summary = &mut self.summaries[callee];
            summary.sites -= 1;
            if summary.sites == 0 && !summary.is_root {
                released.append(&mut self.counted[callee]);
                unreached.push(callee);
            }
        }
        unreached
    }

    /// The callee of each call in a function.
    pub fn callees(&self, id: FunctionId) -> &[FunctionId] {
        &self.counted[id]
    }

    /// Checks that no call goes to a function that counts as unused, and that no summary understates a function.
    pub fn verify(&self, module: &Module) -> Result<(), String> {
        for (id, function) in module.functions.iter() {
            let (known, (actual, callees)) = (self.summaries[id], self.summarize(module, id));
            if known.sites == 0 && !known.is_root {
                continue;
            }
            if let Some(&callee) = callees.iter().find(|&&callee| self.summaries[callee].sites == 0) {
                return Err(format!(
                    "@{} calls @{}, which counts as unused",
                    function.name, module.functions[callee].name
                ));
            }
            if known.changes.or(actual.changes) != known.changes || (actual.has_effects && !known.has_effects) {
                return Err(format!("@{} does more than its summary says", function.name));
            }
        }
        Ok(())
    }

    fn summarize(&self, module: &Module, id: FunctionId) -> (Summary, Vec<FunctionId>) {
        let function = &module.functions[id];
        let Summary { sites, is_root, .. } = self.summaries[id];
        let summary = Summary { sites, is_root, ..Summary::default() };
        let mut walk = Walk { graph: self, module, function, summary, callees: Vec::new(), has_loop: false };
        walk.region(function.body, false);

        let Walk { mut summary, callees, has_loop, .. } = walk;
        if has_loop && !summary.has_effects {
            let loops = Loops::of(function);
            summary.may_not_end |= !loops.all().iter().all(|each| loops.ends(function, each));
        }
        summary.inlined_size = summary.inlined_size.saturating_add(summary.size);
        if function.linkage == Linkage::Import {
            (summary.changes, summary.has_effects) = (Spaces::WRITABLE, true);
        }
        (summary, callees)
    }
}

struct Walk<'a> {
    graph: &'a CallGraph,
    module: &'a Module,
    function: &'a Function,
    summary: Summary,
    callees: Vec<FunctionId>,
    has_loop: bool,
}

impl Walk<'_> {
    fn region(&mut self, region: Region, is_in_loop: bool) {
        let function = self.function;
        for &instruction in &function.regions[region].instructions {
            let (op, summary) = (function.op(instruction), &mut self.summary);
            summary.size += 1;
            match (op, op.effect()) {
                (Op::Call(callee), _) => self.call(callee, is_in_loop),
                (_, Effect::Writes) => {
                    summary.changes = summary.changes.or(changed_spaces(function, instruction));
                    summary.has_effects = true;
                    summary.is_convergent |= matches!(op, Op::Barrier(_));
                    summary.polls |= is_poll(op);
                    summary.polls_in_loop |= is_poll(op) && is_in_loop;
                }
                (_, Effect::Convergent) => summary.is_convergent = true,
                (_, Effect::Control) => {
                    self.has_loop |= matches!(op, Op::Loop(..));
                    for child in function.children(instruction) {
                        self.region(child, is_in_loop || matches!(op, Op::Loop(..)));
                    }
                }
                _ => {}
            }
        }
    }

    fn call(&mut self, callee: FunctionId, is_in_loop: bool) {
        let (summary, called) = (&mut self.summary, &self.graph[callee]);
        if self.module.functions[callee].inlining != Inlining::Never {
            summary.inlined_size = summary.inlined_size.saturating_add(called.inlined_size);
        }
        summary.changes = summary.changes.or(called.changes);
        summary.has_effects |= called.has_effects;
        summary.may_not_end |= called.may_not_end;
        summary.is_convergent |= called.is_convergent;
        summary.polls |= called.polls;
        summary.polls_in_loop |= called.polls_in_loop || (called.polls && is_in_loop);
        self.callees.push(callee);
    }
}

/// Whether an operation is a way to learn, without a barrier, what another work-item has done.
pub fn is_poll(op: Op) -> bool {
    match op {
        Op::Load(access) | Op::Read(_, access) => access.volatile,
        _ => matches!(op, Op::Atomic(..) | Op::Fence(_)),
    }
}

/// Every call in a function, with its callee.
pub fn calls(function: &Function) -> Vec<(Instruction, FunctionId)> {
    let mut calls = Vec::new();
    function.walk(function.body, &mut |instruction| {
        if let Op::Call(callee) = function.op(instruction) {
            calls.push((instruction, callee));
        }
    });
    calls
}

/// The functions that are entered from outside: kernels and entry points or, in a library with neither, its exports.
pub fn roots(module: &Module) -> Vec<FunctionId> {
    let kernels = module.kernels.iter().map(|kernel| kernel.function);
    let entry_points = module.shaders.entry_points.iter().map(|entry| entry.function);
    let mut roots: Vec<FunctionId> = kernels.chain(entry_points).collect();
    if roots.is_empty() {
        roots.extend(module.functions.ids().filter(|&id| module.functions[id].linkage == Linkage::Export));
    }
    roots
}
