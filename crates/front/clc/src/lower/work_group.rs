//! The collective functions of a work-group. Each sub-group combines its own lanes, and they meet in local memory.

use super::function::Lowering;
use super::{Scratch, sub_group};
use crate::builtins::groups::{Extent, WorkGroup};
use crate::types::Base;
use abreast_ir::{Access, Binary, Compare, Fence, Op, Scalar, Space, Type, Unroll, Value, WorkItem};

/// The bytes that each sub-group has in the scratch memory: those of the widest scalar.
pub(super) const CELL_SIZE: u32 = 8;
const CELL: Access = Access::aligned(CELL_SIZE);

impl Lowering<'_, '_> {
    /// `base` is the type of the first argument.
    pub(super) fn work_group(&mut self, function: WorkGroup, base: Base, values: &[Value]) -> Value {
        let result = match function {
            WorkGroup::Vote(op) => {
                let truth = sub_group::as_truth(&mut self.builder, values[0]);
                self.combine_in_group(op, Extent::All, truth)
            }
            WorkGroup::Combine(combination, extent) => self.combine_in_group(combination.on(base), extent, values[0]),
            WorkGroup::Broadcast => self.broadcast(values[0], &values[1..]),
        };
        // The next collective function uses the same memory.
        self.local_barrier();
        result
    }

    pub(super) fn scratch(&mut self, which: Scratch) -> Value {
        let global = self.linker.scratch(which, self.builder.span);
        self.builder.global(global, Space::Local)
    }

    fn local_barrier(&mut self) {
        self.builder.effect(Op::Barrier(Fence { local: true, global: false }), &[]);
    }

    fn cell(&mut self, index: Value) -> Value {
        let (cells, index) = (self.scratch(Scratch::Cells), self.builder.resize(index, false, Scalar::I64));
        self.advance(cells, index, CELL_SIZE)
    }

    /// Has one work-item fill a cell, and waits for the whole group.
    fn publish(&mut self, is_writer: Value, cell: Value, value: Value) {
        self.builder.begin_if(is_writer, &[]);
        self.builder.store(cell, value, CELL);
        self.builder.end();
        self.local_barrier();
    }

    fn broadcast(&mut self, value: Value, source: &[Value]) -> Value {
        let mut is_source = self.builder.boolean(true);
        for dimension in 0..3 {
            let wanted = source.get(usize::from(dimension)).copied().unwrap_or(self.builder.integer(Type::I64, 0));
            let own = self.ask(WorkItem::LocalId, dimension);
            let agrees = self.builder.compare(Compare::Equal, own, wanted);
            is_source = self.builder.binary(Binary::And, is_source, agrees);
        }
        let cell = self.scratch(Scratch::Cells);
        self.publish(is_source, cell, value);
        self.builder.load(cell, self.builder.ty(value), CELL)
    }

    fn combine_in_group(&mut self, op: Binary, extent: Extent, value: Value) -> Value {
        let ((id, count), ty) = (self.sub_group_place(), self.builder.ty(value));
        let [zero, one] = [0, 1].map(|number| self.builder.integer(Type::I32, number));
        let (total, lane) =
            (sub_group::combine(&mut self.builder, op, Extent::All, value), sub_group::lane(&mut self.builder));
        let (is_first, cell) = (self.builder.compare(Compare::Equal, lane, zero), self.cell(id));
        self.publish(is_first, cell, total);

        // A reduction adds all later cells to the first. A scan adds the earlier cells to the sub-group's own.
        let (initial, start, end) = if extent == Extent::All {
            let first = self.cell(zero);
            (self.builder.load(first, ty, CELL), one, count)
        } else {
            (sub_group::combine(&mut self.builder, op, extent, value), zero, id)
        };
        let (label, parameters) = self.builder.begin_loop(&[initial, start], &[ty], Unroll::Never);
        let (sum, index) = (parameters[0], parameters[1]);
        let is_done = self.builder.compare(Compare::UnsignedLessEqual, end, index);
        self.builder.break_if(is_done, label, &[sum]);
        let cell = self.cell(index);
        let theirs = self.builder.load(cell, ty, CELL);
        let next = [self.builder.binary(op, sum, theirs), self.builder.binary(Binary::Add, index, one)];
        self.builder.continue_(label, &next);
        self.builder.end()[0]
    }
}
