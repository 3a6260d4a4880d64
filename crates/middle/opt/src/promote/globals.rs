//! Turns private globals, such as a shader's statics, into slots, so that they can be promoted.

use abreast_ir::{Definition, FunctionId, GlobalId, IdVec, Module, SlotData, Space, Value};

use abreast_analysis::calls::CallGraph;

/// Gives each function that nothing calls its own copy of the private globals that no callee names, and returns the
/// functions that got any.
pub(crate) fn localize_globals(module: &mut Module, calls: &CallGraph) -> Vec<FunctionId> {
    let mut is_movable: IdVec<GlobalId, bool> =
        module.globals.items.iter().map(|global| global.space == Space::Private).collect::<Vec<_>>().into();
    if !is_movable.items.contains(&true) {
        return Vec::new();
    }
    let mut addresses: Vec<(FunctionId, Value, GlobalId)> = Vec::new();
    for (id, function) in module.functions.iter() {
        function.walk(function.body, &mut |instruction| {
            for &operand in function.operands(instruction) {
                if let Definition::Global(global) = function.definition(operand) {
                    is_movable[global] &= calls[id].sites == 0;
                    addresses.push((id, operand, global));
                }
            }
        });
    }
    addresses.retain(|address| is_movable[address.2]);
    addresses.sort_unstable();
    addresses.dedup();
    for &(id, address, global) in &addresses {
        let (function, global) = (&mut module.functions[id], &module.globals[global]);
        let (name, size, align) = (global.name.as_str().into(), global.size, global.align);
        let slot = function.slots.push(SlotData { name, size, align, layout: global.layout, span: global.span });
        function.redefine(address, function.ty(address), Definition::Slot(slot));
    }
    let mut changed: Vec<_> = addresses.into_iter().map(|address| address.0).collect();
    changed.dedup();
    changed
}
