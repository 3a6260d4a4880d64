//! Finds the size of each array's elements, so that a report can say `table[4]`. Needs a front end's IR, unoptimised.

use abreast_ir::{Binary, Definition, Function, Instruction, LayoutData, Module, Op, Span};
use rustc_hash::FxHashMap;

/// The bytes between elements, for the variables whose layout or whose first subscript shows that, by declaration.
pub fn strides(module: &Module) -> FxHashMap<Span, u32> {
    let mut strides = FxHashMap::default();
    for function in &module.functions.items {
        function.walk(function.body, &mut |instruction| {
            let Some(&pointer) = function.operands(instruction).first() else { return };
            let (span, layout) = match function.definition(pointer) {
                Definition::Slot(slot) => (function.slots[slot].span, function.slots[slot].layout),
                Definition::Global(global) => (module.globals[global].span, module.globals[global].layout),
                _ => return,
            };
            let stride = match layout.map(|layout| &module.layouts[layout]) {
                Some(&LayoutData::Array { stride, .. }) => Some(stride),
                _ => step_stride(function, instruction),
            };
            if let Some(stride) = stride.filter(|_| !span.is_nowhere()) {
                strides.entry(span).or_insert(stride);
            }
        });
    }
    strides
}

/// The bytes that a step takes for each unit of its index.
fn step_stride(function: &Function, step: Instruction) -> Option<u32> {
    match (function.op(step), function.operands(step)) {
        (Op::Element { stride }, _) => Some(stride),
        (Op::Offset, &[_, bytes]) => match function.as_result(bytes)? {
            (Op::Binary(Binary::Multiply), &[_, stride]) => function.as_constant(stride)?.try_into().ok(),
            _ => None,
        },
        _ => None,
    }
}
