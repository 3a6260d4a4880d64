//! Decides which of a shader's calls are inlined: all but those of `[noinline]` functions, unless that would explode or
//! nest too deeply. Those that no back end can make always are.

use abreast_ir::{Function, FunctionId, Id, IdVec, Inlining, LayoutData, Module, Op, Region, Space, Type};

use abreast_analysis::calls::CallGraph;

/// The instructions that inlining everything may add, beyond [`GROWTH_FACTOR`] times the module's own.
const GROWTH: u64 = 400_000;
const GROWTH_FACTOR: u64 = 2;
/// What a construct adds to a function's depth. A call adds 1: it costs the inliner stack, but the result no nesting.
const LEVEL: u32 = 64;
/// SPIR-V allows 1,023 levels, and a construct can take two.
const DEPTH_LIMIT: u32 = 500 * LEVEL;
/// SPIR-V allows 255 parameters, and a pointer takes one for each of its indices.
const PARAMETER_LIMIT: usize = 128;

/// For each function, whether its calls are inlined. Needs each function to come after its callees.
pub(crate) fn inlined(module: &Module, calls: &CallGraph) -> IdVec<FunctionId, bool> {
    let is_asked_to_stay = |function: &Function| function.inlining == Inlining::Never;
    let inlines_all = !explodes(module, calls);
    if inlines_all && !module.functions.items.iter().any(is_asked_to_stay) {
        return IdVec::filled(true, module.functions.len());
    }
    // A handle in memory can be followed to its resource only within one function.
    let mut holds_handle: Vec<bool> = Vec::new();
    let mut is_in_aggregate = false;
    for (_, layout) in module.layouts.iter() {
        let inside = match layout {
            LayoutData::Array { element, .. } => holds_handle[element.index()],
            LayoutData::Struct { fields, .. } => fields.iter().any(|field| holds_handle[field.layout.index()]),
            _ => false,
        };
        is_in_aggregate |= inside;
        holds_handle.push(inside || matches!(layout, LayoutData::Value { ty: Type::Handle(_), .. }));
    }
    let is_in_static = module.globals.items.iter().flat_map(|global| global.layout).any(|it| holds_handle[it.index()]);
    let cannot_be_called = |function: &Function| {
        let takes_variable = function.parameters().iter().any(|&it| function.ty(it) == Type::Pointer(Space::Private));
        is_in_static
            || (is_in_aggregate && takes_variable)
            || function.parameters().len() > PARAMETER_LIMIT
            || function.result_types.iter().any(|ty| matches!(ty, Type::Handle(_) | Type::Pointer(_)))
    };
    let is_inlined = |function: &Function| (inlines_all && !is_asked_to_stay(function)) || cannot_be_called(function);
    module.functions.items.iter().map(is_inlined).collect::<Vec<_>>().into()
}

fn explodes(module: &Module, calls: &CallGraph) -> bool {
    let own: u64 = module.functions.ids().map(|id| u64::from(calls[id].size)).sum();
    let (mut sizes, mut depths) = (IdVec::<FunctionId, u64>::default(), IdVec::default());
    module.functions.iter().any(|(id, function)| {
        let size = calls.callees(id).iter().fold(u64::from(calls[id].size), |size, &callee| size + sizes[callee]);
        let depth = depth(function, function.body, &depths);
        sizes.push(size);
        depths.push(depth);
        size > GROWTH + GROWTH_FACTOR * own || depth > DEPTH_LIMIT
    })
}

/// How deep a region is with its calls inlined. An early return puts its whole function in a block.
fn depth(function: &Function, region: Region, depths: &IdVec<FunctionId, u32>) -> u32 {
    let (mut deepest, mut has_construct) = (0, false);
    for &instruction in &function.regions[region].instructions {
        if let Op::Call(callee) = function.op(instruction) {
            deepest = deepest.max(1 + depths[callee]);
        }
        for child in function.children(instruction) {
            (deepest, has_construct) = (deepest.max(LEVEL + depth(function, child, depths)), true);
        }
    }
    deepest + if has_construct && region == function.body { LEVEL } else { 0 }
}
