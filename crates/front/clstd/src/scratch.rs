//! The local variables through which the functions of groups hand data over. A module has one of each.

use abreast_ir::{Builder, Global, GlobalId, Linkage, Module, Space, Value};

use crate::SUB_GROUP_SIZE;

/// The bytes that each sub-group has in the cells: those of the widest scalar.
pub(crate) const CELL_SIZE: u32 = 8;
/// The work-items of the largest work-group on any device.
const LARGEST_GROUP: u32 = 4096;

/// Their symbols, which no source can spell.
const CELLS: &str = "collectives.scratch";
const SIGNAL: &str = "sub_group_barrier.scratch";

fn find(module: &Module, name: &str) -> Option<GlobalId> {
    module.globals.ids().rfind(|&id| module.globals[id].name == name)
}

fn variable(b: &mut Builder, module: &mut Module, name: &str) -> Value {
    let global = find(module, name).unwrap_or_else(|| {
        module.globals.push(Global {
            name: name.into(),
            linkage: Linkage::Internal,
            space: Space::Local,
            size: CELL_SIZE,
            align: CELL_SIZE,
            layout: None,
            initializer: None,
            span: b.span,
        })
    });
    b.global(global, Space::Local)
}

/// A cell for each sub-group.
pub(crate) fn cells(b: &mut Builder, module: &mut Module) -> Value {
    variable(b, module, CELLS)
}

/// One word.
pub(crate) fn signal(b: &mut Builder, module: &mut Module) -> Value {
    variable(b, module, SIGNAL)
}

/// Makes room for the smallest sub-groups of a module's kernels. A front end calls it once it has added them all.
pub fn fit_scratch(module: &mut Module) {
    if let Some(cells) = find(module, CELLS) {
        let smallest = module.kernels.iter().filter_map(|kernel| kernel.wave_size).fold(SUB_GROUP_SIZE, u32::min);
        module.globals[cells].size = LARGEST_GROUP / smallest * CELL_SIZE;
    }
}
