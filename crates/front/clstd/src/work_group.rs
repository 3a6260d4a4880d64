//! The collective functions of a work-group. Each sub-group combines its own lanes, and they meet in local memory.

use abreast_ir::{Access, Binary, Builder, Compare, Fence, Module, Op, Scalar, Type, Unroll, Value, WorkItem};

use crate::Base;
use crate::memory::advance;
use crate::scratch::{self, CELL_SIZE};
use crate::sub_group::{self, Combination, Extent};
use crate::work_item::ask;

const CELL: Access = Access::aligned(CELL_SIZE);

/// A function of a whole work-group.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum WorkGroup {
    Vote(Binary),
    Broadcast,
    Combine(Combination, Extent),
}

/// `base` is the type of the first argument.
pub fn function(b: &mut Builder, module: &mut Module, function: WorkGroup, base: Base, values: &[Value]) -> Value {
    let cells = scratch::cells(b, module);
    let result = match function {
        WorkGroup::Vote(op) => {
            let truth = sub_group::as_truth(b, values[0]);
            combine_in_group(b, cells, op, Extent::All, truth)
        }
        WorkGroup::Combine(Combination::Logical(op), extent) => {
            let truth = sub_group::as_truth(b, values[0]);
            let combined = combine_in_group(b, cells, op, extent, truth);
            sub_group::as_truth(b, combined)
        }
        WorkGroup::Combine(combination, extent) => combine_in_group(b, cells, combination.on(base), extent, values[0]),
        WorkGroup::Broadcast => broadcast(b, cells, values[0], &values[1..]),
    };
    // The next collective function uses the same memory.
    local_barrier(b);
    result
}

fn local_barrier(b: &mut Builder) {
    b.effect(Op::Barrier(Fence { local: true, global: false }), &[]);
}

fn cell_at(b: &mut Builder, cells: Value, index: Value) -> Value {
    let index = b.resize(index, false, Scalar::I64);
    advance(b, cells, index, CELL_SIZE)
}

/// Has one work-item fill a cell, and waits for the whole group.
fn publish(b: &mut Builder, is_writer: Value, cell: Value, value: Value) {
    b.begin_if(is_writer, &[]);
    b.store(cell, value, CELL);
    b.end();
    local_barrier(b);
}

fn broadcast(b: &mut Builder, cell: Value, value: Value, source: &[Value]) -> Value {
    let mut is_source = b.boolean(true);
    for dimension in 0..3 {
        let wanted = source.get(usize::from(dimension)).copied().unwrap_or(b.integer(Type::I64, 0));
        let own = ask(b, WorkItem::LocalId, dimension);
        let agrees = b.compare(Compare::Equal, own, wanted);
        is_source = b.binary(Binary::And, is_source, agrees);
    }
    publish(b, is_source, cell, value);
    b.load(cell, b.ty(value), CELL)
}

fn combine_in_group(b: &mut Builder, cells: Value, op: Binary, extent: Extent, value: Value) -> Value {
    let ((id, count), ty) = (sub_group::place(b, WorkItem::LocalSize), b.ty(value));
    let [zero, one] = [0, 1].map(|number| b.integer(Type::I32, number));
    let (total, lane) = (sub_group::combine(b, op, Extent::All, value), sub_group::lane(b));
    let (is_first, cell) = (b.compare(Compare::Equal, lane, zero), cell_at(b, cells, id));
    publish(b, is_first, cell, total);

    // A reduction adds all later cells to the first. A scan adds the earlier cells to the sub-group's own.
    let (initial, start, end) = if extent == Extent::All {
        let first = cell_at(b, cells, zero);
        (b.load(first, ty, CELL), one, count)
    } else {
        (sub_group::combine(b, op, extent, value), zero, id)
    };
    let (label, parameters) = b.begin_loop(&[initial, start], &[ty], Unroll::Never);
    let (sum, index) = (parameters[0], parameters[1]);
    let is_done = b.compare(Compare::UnsignedLessEqual, end, index);
    b.break_if(is_done, label, &[sum]);
    let cell = cell_at(b, cells, index);
    let theirs = b.load(cell, ty, CELL);
    let next = [b.binary(op, sum, theirs), b.binary(Binary::Add, index, one)];
    b.continue_(label, &next);
    b.end()[0]
}
