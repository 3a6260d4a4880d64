//! Moves the handles in a slot that must stay in memory to slots of their own, which can then be promoted.
//!
//! A shader cannot keep a resource in memory, but a struct may hold one beside an array that is indexed as it runs.
//! Only loads and stores of a handle's own type touch it: copies and clears are of plain data.

use abreast_ir::{Builder, Function, Op, Slot, SlotData, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::survey::Survey;

/// Tells whether anything moved, after which the survey is out of date.
pub(super) fn separate(function: &mut Function, survey: &Survey) -> bool {
    let holders = survey.shapes.iter().filter(|shape| matches!(shape.ty, Type::Handle(_))).map(|shape| shape.slot);
    let mut stuck: FxHashSet<Slot> = holders.filter(|&slot| !survey.slots[slot].is_removable()).collect();
    if stuck.is_empty() {
        return false;
    }
    let mut accesses = Vec::new();
    function.walk(function.body, &mut |instruction| {
        let (op, operands) = (function.op(instruction), function.operands(instruction));
        let moved = match op {
            Op::Load(_) => function.result(instruction),
            Op::Store(_) => operands[1],
            // These reach a ray query or plain data.
            Op::Copy { .. } | Op::Clear { .. } | Op::Shader(_) => return,
            _ if abreast_analysis::memory::is_step(op) => return,
            _ => return operands.iter().filter_map(|&it| survey.target(it)).for_each(|it| _ = stuck.remove(&it.0)),
        };
        match (function.ty(moved), survey.target(operands[0])) {
            (Type::Handle(_), Some((slot, Some(offset)))) => accesses.push((instruction, slot, offset)),
            (Type::Handle(_), Some((slot, None))) => _ = stuck.remove(&slot),
            _ => {}
        }
    });
    let mut homes: FxHashMap<(Slot, u32), Value> = FxHashMap::default();
    for (instruction, slot, offset) in accesses.into_iter().filter(|access| stuck.contains(&access.1)) {
        let home = *homes.entry((slot, offset)).or_insert_with(|| {
            let size = Type::Handle(0).size();
            let data = SlotData { size, align: size, layout: None, ..function.slots[slot].clone() };
            Builder::at(function, function.body).slot(data)
        });
        function.operands_mut(instruction)[0] = home;
    }
    !homes.is_empty()
}
