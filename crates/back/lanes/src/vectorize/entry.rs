//! The loops that take a gang through a task, and the work-item functions, which follow from where it is.

use std::mem::offset_of;

use abreast_analysis::uniformity::Shape;
use abreast_analysis::usage::Summary;
use abreast_ir::{self as ir, Binary, Compare, Scalar, WorkItem};

use super::Gang;
use crate::Gangs;
use crate::code::Value;
use crate::context::{FrameHeader, Header};

impl Gang<'_> {
    /// Element `index` of the array at this offset in the context's header.
    fn header(&mut self, offset: usize, index: usize) -> Value {
        let address = self.emit.in_context((offset + 8 * index) as u32);
        self.emit.fetch(address, Scalar::I64)
    }

    /// Emits the kernel's entry.
    pub(super) fn task(&mut self) {
        let [x_begin, y_begin] = [0, 1].map(|axis| self.header(offset_of!(Header, begin), axis));
        let [x_end, y_end] = [0, 1].map(|axis| self.header(offset_of!(Header, end), axis));
        let rows = self.emit.begin_loop(vec![y_begin]);
        let gangs = self.emit.begin_loop(vec![x_begin]);
        let position = [gangs.parameters[0], rows.parameters[0]];
        self.position = Some(position);
        if !self.instance.callees.is_empty() {
            for (axis, value) in position.into_iter().enumerate() {
                let address = self.emit.in_frame((offset_of!(FrameHeader, position) + 8 * axis) as u32);
                self.emit.store(address, value);
            }
        }
        let left = self.emit.binary(Binary::Subtract, x_end, position[0]);
        if self.takes_turns() && self.plan.waits && !Summary::of(self.program).barriers {
            self.claim_gangs(|gang| gang.run(left));
        } else if self.run(left) {
            self.await_group();
        } else {
            return;
        }
        for (iterations, index, step, end) in
            [(gangs, position[0], self.plan.step(), x_end), (rows, position[1], self.plan.rows(), y_end)]
        {
            let next = self.emit.binary_with(Binary::Add, index, step.into());
            let more = self.emit.compare(Compare::UnsignedLess, next, end);
            self.emit.end_loop_while(iterations, more, &[next]);
        }
    }

    /// Emits the kernel's body, and tells whether it can end.
    fn run(&mut self, left: Value) -> bool {
        self.mask = self.first_mask(left);
        self.share_mask_form();
        self.body().is_some()
    }

    /// The lanes that have a work-item, when `left` of the task's first range is left.
    fn first_mask(&mut self, left: Value) -> Value {
        let (width, size) = (self.plan.width, self.plan.group_size());
        match self.plan.gangs {
            Gangs::Rows { full: false, .. } if width > 1 => self.emit.lanes_before(left),
            Gangs::PartsOfGroup if !size.is_multiple_of(width) => {
                let (first, size) = (self.first_in_group(), self.emit.long(size.into()));
                let first = self.emit.resize(first, false, Scalar::I64);
                let count = self.emit.binary(Binary::Subtract, size, first);
                self.emit.lanes_before(count)
            }
            Gangs::WholeGroups => {
                let padded = size.next_power_of_two();
                let real: u64 = (0..width).filter(|lane| lane % padded < size).map(|lane| 1 << lane).sum();
                let count = self.emit.binary_with(Binary::Multiply, left, padded.into());
                let lanes = self.emit.lanes_before(count);
                self.emit.binary_with(Binary::And, lanes, real as i64)
            }
            _ => self.emit.all_lanes(),
        }
    }

    /// The number, within its group, of lane 0's work-item.
    fn first_in_group(&mut self) -> Value {
        let address = self.emit.in_frame(offset_of!(FrameHeader, index) as u32);
        let index = self.claimed.unwrap_or_else(|| self.emit.fetch(address, Scalar::I32));
        let step = if self.plan.gangs_per_group() > 1 { self.plan.width * self.plan.coarsening } else { 0 };
        self.emit.binary_with(Binary::Multiply, index, step.into())
    }

    /// Lane 0's place in the launch, in the work-items or groups that tasks count.
    fn place(&mut self, dimension: u8) -> Value {
        match (self.plan.axes().iter().position(|&axis| axis == dimension), self.position) {
            (Some(axis @ 0..2), Some(position)) => position[axis],
            (Some(axis @ 0..2), None) => {
                let address = self.emit.in_frame((offset_of!(FrameHeader, position) + 8 * axis) as u32);
                self.emit.fetch(address, Scalar::I64)
            }
            _ => self.header(offset_of!(Header, begin), 2),
        }
    }

    pub(super) fn work_item(&mut self, query: WorkItem, dimension: u8, result: ir::Value) -> Value {
        let field = |gang: &mut Self, offset: usize| gang.header(offset, dimension.into());
        let value = match query {
            WorkItem::GlobalSize => field(self, offset_of!(Header, global_size)),
            WorkItem::LocalSize | WorkItem::EnqueuedLocalSize => field(self, offset_of!(Header, local_size)),
            WorkItem::GroupCount => field(self, offset_of!(Header, group_count)),
            WorkItem::GlobalOffset => field(self, offset_of!(Header, global_offset)),
            WorkItem::Dimensions => self.header(offset_of!(Header, dimensions), 0),
            WorkItem::GlobalId => {
                let offset = field(self, offset_of!(Header, global_offset));
                self.global_id(dimension, offset)
            }
            WorkItem::LocalId => self.local_id(dimension),
            WorkItem::GroupId => self.group_id(dimension),
        };
        self.emit.resize(value, false, self.scalar(result))
    }

    fn varies(&self, query: WorkItem, dimension: u8) -> bool {
        self.analysis.lanes.shape(query, dimension) == Shape::Varying
    }

    /// A scalar plus each lane's number.
    fn counted(&mut self, first: Value) -> Value {
        let (first, lanes) = (self.emit.splat(first), self.emit.lanes(Scalar::I32, |lane| lane));
        self.emit.binary(Binary::Add, first, lanes)
    }

    /// Divides by a constant, or takes the remainder, knowing that the value is not negative.
    fn by(&mut self, op: Binary, value: Value, divisor: u32) -> Value {
        let op = match op {
            _ if divisor.is_power_of_two() || self.emit.ty(value).is_uniform() => op,
            Binary::UnsignedDivide => Binary::SignedDivide,
            _ => Binary::SignedRemainder,
        };
        self.emit.binary_with(op, value, divisor.into())
    }

    /// In rows, how far the lanes are from the start of lane 0's group: for lane 0, or if `varying` for each.
    fn within_group(&mut self, dimension: u8, varying: bool) -> Value {
        let place = self.place(dimension);
        let first = self.by(Binary::UnsignedRemainder, place, self.plan.local_size[usize::from(dimension)]);
        let first = self.emit.resize(first, false, Scalar::I32);
        if varying { self.counted(first) } else { first }
    }

    fn local_id(&mut self, dimension: u8) -> Value {
        let (sizes, varying) = (self.plan.local_size, self.varies(WorkItem::LocalId, dimension));
        let (size, below) = (sizes[usize::from(dimension)], sizes[..dimension.into()].iter().product::<u32>());
        let number = match self.plan.gangs {
            Gangs::Rows { .. } if !varying => return self.within_group(dimension, false),
            Gangs::Rows { .. } => self.within_group(dimension, true),
            Gangs::WholeGroups if varying => {
                let padded = i64::from(self.plan.group_size().next_power_of_two());
                return self.emit.lanes(Scalar::I32, |lane| lane % padded / i64::from(below) % i64::from(size));
            }
            _ => {
                let first = self.first_in_group();
                let number = if varying { self.counted(first) } else { first };
                self.by(Binary::UnsignedDivide, number, below)
            }
        };
        self.by(Binary::UnsignedRemainder, number, size)
    }

    fn group_id(&mut self, dimension: u8) -> Value {
        let (size, mut first) = (self.plan.local_size[usize::from(dimension)], self.place(dimension));
        let in_rows = matches!(self.plan.gangs, Gangs::Rows { .. });
        if in_rows {
            first = self.by(Binary::UnsignedDivide, first, size);
        }
        let first = self.emit.resize(first, false, Scalar::I32);
        if !self.varies(WorkItem::GroupId, dimension) {
            return first;
        }
        let further = if in_rows {
            let distance = self.within_group(dimension, true);
            self.by(Binary::UnsignedDivide, distance, size)
        } else {
            let padded = i64::from(self.plan.group_size().next_power_of_two());
            self.emit.lanes(Scalar::I32, |lane| if dimension == 0 { lane / padded } else { 0 })
        };
        let first = self.emit.splat(first);
        self.emit.binary(Binary::Add, first, further)
    }

    fn global_id(&mut self, dimension: u8, offset: Value) -> Value {
        let place = self.place(dimension);
        if matches!(self.plan.gangs, Gangs::Rows { .. }) {
            return self.emit.binary(Binary::Add, place, offset);
        }
        let size = self.plan.local_size[usize::from(dimension)];
        let mut parts = [offset, self.group_id(dimension), self.local_id(dimension)];
        let varying = self.varies(WorkItem::GlobalId, dimension);
        if !varying && self.plan.gangs == Gangs::WholeGroups {
            parts = [offset, place, self.emit.long(0)];
        }
        let [offset, group, local] = parts.map(|part| {
            let part = self.emit.resize(part, false, Scalar::I32);
            if varying { self.emit.splat(part) } else { part }
        });
        let start = self.emit.binary_with(Binary::Multiply, group, size.into());
        let shift = self.emit.binary(Binary::Add, local, offset);
        self.emit.binary(Binary::Add, start, shift)
    }
}
