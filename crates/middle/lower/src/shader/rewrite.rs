//! Replaces instructions one by one, keeping their results, so that no use has to change.

use abreast_ir::{Builder, Function, Instruction, Op, Region, Value};

/// Hands each instruction to `visit` in program order, which appends it or what takes its place.
pub(super) fn rewrite(function: &mut Function, region: Region, visit: &mut impl FnMut(&mut Builder, Instruction)) {
    for instruction in std::mem::take(&mut function.regions[region].instructions) {
        for child in function.children(instruction).collect::<Vec<_>>() {
            rewrite(function, child, visit);
        }
        let span = function.instructions[instruction].span;
        let mut b = Builder::at(function, region);
        b.span = span;
        visit(&mut b, instruction);
    }
}

/// Appends a select that takes over the result of `replaced`.
pub(super) fn replace_by_select(b: &mut Builder, replaced: Instruction, operands: [Value; 3]) {
    let result = b.function.result(replaced);
    let select = b.instruction(Op::Select, &operands, &[]);
    b.function.set_results(select, &[result]);
}
