//! Takes a program's own variables out of its module. They outlive each launch, and all its kernels share them, so the
//! runtime holds them, as shared allocations: a pointer to one then means the same to every kernel.

use abreast_ir::{Global, GlobalId, Id, IdVec, Linkage, Module, Op, Space, Type};

/// Leaves as imports the variables in global memory, and the constants whose addresses may outlive a launch in them.
/// Gives those globals as they were. Their relocations count in that list.
pub fn detach_variables(module: &mut Module) -> IdVec<GlobalId, Global> {
    let globals = &module.globals.items;
    if globals.iter().all(|global| global.space != Space::Global) {
        return IdVec::default();
    }
    let has_pointers = |global: &Global| global.initializer.as_ref().is_some_and(|data| !data.relocations.is_empty());
    let takes_constants = globals.iter().any(has_pointers) || stores_constant_pointer(module);
    let is_detached = |space: Space| space == Space::Global || (space == Space::Constant && takes_constants);

    let mut variables = IdVec::default();
    let mut numbers = vec![None; globals.len()];
    for (global, number) in module.globals.items.iter_mut().zip(&mut numbers).filter(|it| is_detached(it.0.space)) {
        let initializer = global.initializer.take();
        *number = Some(variables.push(Global { initializer, ..global.clone() }));
        global.linkage = Linkage::Import;
    }
    let initializers = variables.items.iter_mut().flat_map(|variable: &mut Global| &mut variable.initializer);
    for relocation in initializers.flat_map(|data| &mut data.relocations) {
        relocation.target = numbers[relocation.target.index()].expect("it points to constant or global memory");
    }
    variables
}

fn stores_constant_pointer(module: &Module) -> bool {
    module.functions.items.iter().any(|function| {
        let mut stores = function.instructions.ids().filter(|&it| matches!(function.op(it), Op::Store(_)));
        stores.any(|store| function.ty(function.operands(store)[1]) == Type::Pointer(Space::Constant))
    })
}
