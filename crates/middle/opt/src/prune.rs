//! Drops the functions that no root reaches, and puts each of the others after all that it calls.

use abreast_analysis::calls::{calls, roots};
use abreast_ir::{Function, FunctionId, Id, IdVec, Module, Op};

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
