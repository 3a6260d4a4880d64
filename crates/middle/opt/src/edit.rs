//! Small tools that several passes share.

use abreast_ir::{Function, Id, Instruction, Op, Region, Type, Value};

/// Stands for no value in a dense table.
pub(crate) const NO_VALUE: Value = Value(u32::MAX);

/// A function with the same name, signature and attributes, and an empty body.
pub(crate) fn empty_copy(source: &Function) -> Function {
    let mut function = Function::new(source.name.clone(), &types_of(source, source.parameters()), &source.result_types);
    (function.linkage, function.inlining, function.span) = (source.linkage, source.inlining, source.span);
    function
}

pub(crate) fn types_of(function: &Function, values: &[Value]) -> Vec<Type> {
    values.iter().map(|&value| function.ty(value)).collect()
}

/// The region of a construct with this index, so that a pass can visit each while it changes the function.
pub(crate) fn child(function: &Function, construct: Instruction, index: usize) -> Option<Region> {
    match (function.op(construct), index) {
        (Op::Block(region) | Op::Loop(region, _) | Op::If(region, _), 0) | (Op::If(_, region), 1) => Some(region),
        (Op::Switch(switch), _) => function.switches[switch].arms.get(index).copied(),
        _ => None,
    }
}

/// A region and all that are under it, each before those that it holds.
pub(crate) fn regions_under(function: &Function, region: Region) -> Vec<Region> {
    let mut regions = vec![region];
    function.walk(region, &mut |instruction| {
        if function.op(instruction).is_construct() {
            regions.extend(function.children(instruction));
        }
    });
    regions
}

/// Changes every operand under a region.
pub(crate) fn replace_operands(function: &mut Function, region: Region, replace: &impl Fn(Value) -> Value) {
    for position in 0..function.regions[region].instructions.len() {
        let instruction = function.regions[region].instructions[position];
        for operand in function.operands_mut(instruction) {
            *operand = replace(*operand);
        }
        let mut index = 0;
        while let Some(inner) = child(function, instruction, index) {
            replace_operands(function, inner, replace);
            index += 1;
        }
    }
}

/// How often each value is an operand.
pub(crate) fn count_uses(function: &Function) -> Vec<u32> {
    let mut uses = vec![0; function.value_count()];
    function.walk(function.body, &mut |instruction| {
        for operand in function.operands(instruction) {
            uses[operand.index()] += 1;
        }
    });
    uses
}

/// Drops the operands of an instruction whose place in `keep` is false.
pub(crate) fn retain_operands(function: &mut Function, instruction: Instruction, keep: &[bool]) {
    let operands = kept(function.operands(instruction), keep);
    function.set_operands(instruction, &operands);
}

/// The items whose place in `keep` is true.
pub(crate) fn kept<T: Copy>(items: &[T], keep: &[bool]) -> Vec<T> {
    items.iter().zip(keep).filter(|(_, keep)| **keep).map(|(item, _)| *item).collect()
}

/// Whether an access's check holds outside the branches around it. An extent that is chosen at run time may be that of a
/// variable in another space.
pub(crate) fn is_safe_anywhere(function: &Function, access: Instruction) -> bool {
    let origin = function.operands(access)[0];
    let is_argument = matches!(function.as_result(origin), Some((Op::Argument(_), _)));
    !function.is_extent(origin) || function.as_constant(origin).is_some() || is_argument
}
