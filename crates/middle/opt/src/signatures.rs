//! What the calls of a function have in common, and trimming its parameters and results to what is used.

use abreast_ir::{Definition, Function, FunctionId, Id, IdVec, Linkage, Module, Op};
use rustc_hash::FxHashMap;

use crate::dead;
use crate::edit::{count_uses, kept, retain_operands};
use abreast_analysis::calls::{CallGraph, calls};

/// What all the calls of a function give and take.
#[derive(Clone)]
struct Demand {
    /// For each parameter, the constant or the address of a global that every call passes.
    arguments: Vec<Option<Definition>>,
    /// For each result, whether any call uses it.
    results: Vec<bool>,
}

/// What the calls seen so far demand of each function.
#[derive(Default)]
pub struct Demands(FxHashMap<FunctionId, Demand>);

impl Demands {
    /// For each parameter of a function, what all its calls agree on; or nothing, if there has been none.
    pub fn arguments(&self, of: FunctionId) -> Option<&[Option<Definition>]> {
        Some(&self.0.get(&of)?.arguments)
    }

    /// Adds a function's calls.
    pub fn note_calls(&mut self, function: &Function) {
        let calls = calls(function);
        let uses = if calls.is_empty() { Vec::new() } else { count_uses(function) };
        for (call, callee) in calls {
            let is_fixed =
                |definition: &Definition| matches!(definition, Definition::Constant(_) | Definition::Global(_));
            let arguments =
                function.operands(call).iter().map(|&argument| Some(function.definition(argument)).filter(is_fixed));
            let results = function.results(call);
            let demand = self.0.entry(callee).or_insert_with(|| Demand {
                arguments: arguments.clone().collect(),
                results: vec![false; results.len()],
            });
            for (known, argument) in demand.arguments.iter_mut().zip(arguments) {
                known.take_if(|known| Some(*known) != argument);
            }
            for (is_used, result) in demand.results.iter_mut().zip(results) {
                *is_used |= uses[result.index()] > 0;
            }
        }
    }
}

/// Trims each function that is called and is no root, and all calls of it.
pub(crate) fn trim(module: &mut Module, demands: &Demands, graph: &CallGraph) {
    let is_trimmed = |id: FunctionId| !graph[id].is_root && module.functions[id].linkage != Linkage::Import;
    let kept_results = |id: FunctionId| demands.0.get(&id).filter(|_| is_trimmed(id)).map(|demand| &demand.results);
    let results: IdVec<FunctionId, _> = module.functions.ids().map(kept_results).collect::<Vec<_>>().into();
    let mut parameters: IdVec<FunctionId, Vec<bool>> = IdVec::filled(Vec::new(), module.functions.len());
    for id in module.functions.ids() {
        let function = &mut module.functions[id];
        let mut is_changed = false;
        for (call, callee) in calls(function) {
            if let Some(keep) = results[callee] {
                is_changed |= parameters[callee].contains(&false);
                retain_operands(function, call, &parameters[callee]);
                function.set_results(call, &kept(function.results(call), keep));
            }
        }
        if let Some(keep) = results[id].filter(|keep| keep.contains(&false)) {
            let mut returns = Vec::new();
            function.walk(function.body, &mut |it| returns.extend((function.op(it) == Op::Return).then_some(it)));
            returns.into_iter().for_each(|instruction| retain_operands(function, instruction, keep));
            function.result_types = kept(&function.result_types, keep);
            is_changed = true;
        }
        if is_changed {
            dead::remove(function, graph);
        }
        if results[id].is_some() {
            let (uses, body) = (count_uses(function), function.body);
            parameters[id] = function.parameters().iter().map(|parameter| uses[parameter.index()] > 0).collect();
            function.regions[body].parameters = kept(function.parameters(), &parameters[id]);
        }
    }
}
