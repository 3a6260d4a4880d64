//! The call graph, and what callers need to know about each function.

use abreast_ir::{Effect, Function, FunctionId, Id, IdVec, Instruction, Linkage, Module, Op};

use crate::memory::{Spaces, changed_spaces};

/// What a function costs and does, its callees included.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Summary {
    /// The number of its own instructions.
    pub size: u32,
    /// Its size if every call that may be inlined were.
    pub inlined_size: u32,
    /// How many times its instructions have at most been copied from callee to caller.
    pub height: u32,
    /// The number of calls to it.
    pub sites: u32,
    pub changes: Spaces,
    /// Whether a call must stay even if its results are unused.
    pub has_effects: bool,
    /// Whether it reaches a barrier or an operation across a wave.
    pub is_convergent: bool,
}

pub(crate) type Summaries = IdVec<FunctionId, Summary>;

/// Brings a function's summary up to date. Those of its callees must be.
pub(crate) fn summarize(module: &Module, id: FunctionId, summaries: &mut Summaries) {
    let function = &module.functions[id];
    let mut summary = Summary { height: summaries[id].height, sites: summaries[id].sites, ..Summary::default() };
    function.walk(function.body, &mut |instruction| {
        summary.size += 1;
        match function.op(instruction) {
            Op::Call(callee) => {
                let called = &summaries[callee];
                if module.functions[callee].inlining != abreast_ir::Inlining::Never {
                    summary.inlined_size = summary.inlined_size.saturating_add(called.inlined_size);
                }
                summary.changes = summary.changes.or(called.changes);
                summary.has_effects |= called.has_effects;
                summary.is_convergent |= called.is_convergent;
            }
            op => match op.effect() {
                Effect::Writes => {
                    summary.changes = summary.changes.or(changed_spaces(function, instruction));
                    summary.has_effects = true;
                    summary.is_convergent |= matches!(op, Op::Barrier(_));
                }
                Effect::Convergent => summary.is_convergent = true,
                _ => {}
            },
        }
    });
    summary.inlined_size = summary.inlined_size.saturating_add(summary.size);
    if function.linkage == Linkage::Import {
        (summary.changes, summary.has_effects) = (Spaces::WRITABLE, true);
    }
    summaries[id] = summary;
}

/// The summaries of a module whose functions each come after their callees.
pub(crate) fn summarize_all(module: &Module) -> Summaries {
    let mut summaries = Summaries::filled(Summary::default(), module.functions.len());
    for id in module.functions.ids() {
        summarize(module, id, &mut summaries);
        for callee in callees(&module.functions[id]) {
            summaries[callee].sites += 1;
        }
    }
    summaries
}

/// Every call in a function, with its callee.
pub(crate) fn calls(function: &Function) -> Vec<(Instruction, FunctionId)> {
    let mut calls = Vec::new();
    function.walk(function.body, &mut |instruction| {
        if let Op::Call(callee) = function.op(instruction) {
            calls.push((instruction, callee));
        }
    });
    calls
}

/// The callee of every call in a function.
pub(crate) fn callees(function: &Function) -> impl Iterator<Item = FunctionId> + use<> {
    calls(function).into_iter().map(|(_, callee)| callee)
}

/// The functions that are entered from outside: kernels and entry points or, in a library with neither, its exports.
pub(crate) fn roots(module: &Module) -> Vec<FunctionId> {
    let kernels = module.kernels.iter().map(|kernel| kernel.function);
    let mut roots: Vec<_> = kernels.chain(module.shaders.entry_points.iter().map(|entry| entry.function)).collect();
    if roots.is_empty() {
        roots.extend(module.functions.ids().filter(|&id| module.functions[id].linkage == Linkage::Export));
    }
    roots
}

/// For each function, whether it is a root.
pub(crate) fn root_flags(module: &Module) -> IdVec<FunctionId, bool> {
    let mut flags = IdVec::filled(false, module.functions.len());
    for root in roots(module) {
        flags[root] = true;
    }
    flags
}

/// Drops the functions that no root reaches, and puts each of the others after all that it calls.
pub(crate) fn sort_and_prune(module: &mut Module) {
    let mut numbers: IdVec<FunctionId, Option<FunctionId>> = IdVec::filled(None, module.functions.len());
    let mut is_seen = IdVec::filled(false, module.functions.len());
    let mut order = Vec::new();
    // A chain of calls may be as long as the module, so this search keeps its own stack.
    let mut stack: Vec<_> = roots(module).into_iter().rev().map(|root| (root, None)).collect();
    while let Some((id, sites)) = stack.pop() {
        if let Some(sites) = sites {
            numbers[id] = Some(FunctionId::new(order.len()));
            order.push((id, sites));
        } else if !std::mem::replace(&mut is_seen[id], true) {
            let sites = calls(&module.functions[id]);
            let unseen: Vec<_> =
                sites.iter().rev().filter(|site| !is_seen[site.1]).map(|site| (site.1, None)).collect();
            stack.push((id, Some(sites)));
            stack.extend(unseen);
        }
    }
    let renumber = |id: FunctionId| numbers[id].expect("a root reaches it");
    let mut old: Vec<Option<Function>> = std::mem::take(&mut module.functions.items).into_iter().map(Some).collect();
    for (id, sites) in order {
        let mut function = old[id.index()].take().expect("each function is listed once");
        for (call, callee) in sites {
            function.instructions[call].op = Op::Call(renumber(callee));
        }
        module.functions.push(function);
    }
    for kernel in &mut module.kernels {
        kernel.function = renumber(kernel.function);
    }
    for entry in &mut module.shaders.entry_points {
        entry.function = renumber(entry.function);
    }
}
