//! Unrolls the loops in which each work-item walks a row of its own.
//!
//! In a gang, each turn of such a loop is a gather. Once [`accesses`](crate::accesses) has joined the accesses of four
//! turns, each lane moves 16 bytes at a time and the gang transposes them.

use abreast_ir::Binary::{Add, Multiply};
use abreast_ir::Conversion::{SignExtend, Truncate, ZeroExtend};
use abreast_ir::{Builder, Compare, Function, Id, Op, Scalar, Space, Value, WorkItem};
use rustc_hash::FxHashMap;

use super::turns::{Turns, linear_step};

pub const TURNS: i64 = 4;
/// A loop of up to this size that writes nothing does its last turns without a branch, which would be hard to predict.
const BRANCHLESS_LIMIT: usize = 24;

/// A guess at how much each value changes from one lane to the next; `None` if in no such way.
pub fn find_lane_steps(function: &Function, axis: u8) -> Vec<Option<i64>> {
    let mut steps = vec![Some(0); function.value_count()];
    function.walk(function.body, &mut |instruction| {
        let (op, operands) = (function.op(instruction), function.operands(instruction));
        let step = match op {
            Op::Loop(body, _) => {
                for (parameter, initial) in function.regions[body].parameters.iter().zip(operands) {
                    steps[parameter.index()] = steps[initial.index()];
                }
                None
            }
            Op::WorkItem(WorkItem::GlobalId | WorkItem::LocalId, dimension) => Some((dimension == axis).into()),
            Op::Read(Space::Private, _) | Op::Atomic(..) | Op::Call(_) => None,
            _ if operands.iter().all(|operand| steps[operand.index()] == Some(0)) => Some(0),
            Op::Convert(SignExtend | ZeroExtend | Truncate) => steps[operands[0].index()],
            // A clamped coordinate mostly moves with the work-item.
            Op::Binary(op) if op.is_commutative() && !matches!(op, Add | Multiply) => {
                Some(steps[operands[0].index()]).flatten().filter(|_| steps[operands[1].index()] == Some(0))
            }
            _ => linear_step(function, op, operands, |operand| steps[operand.index()]),
        };
        function.results(instruction).iter().for_each(|result| steps[result.index()] = step);
    });
    steps
}

impl Turns {
    pub fn walks_a_row(&self, function: &Function, lane_steps: &[Option<i64>]) -> bool {
        function.regions[self.body].instructions.iter().any(|&access| {
            self.walks(function, access).is_some_and(|size| {
                let lane_step = lane_steps.get(function.operands(access)[1].index()).copied().flatten();
                lane_step.is_none_or(|step| step.unsigned_abs() > size as u64)
            })
        })
    }

    pub fn unroll(&self, builder: &mut Builder) {
        let block = |builder: &mut Builder, values: Vec<Value>, _| {
            let mut offsets = FxHashMap::default();
            (0..TURNS).fold(values, |values, turn| {
                let turn = builder.integer(Scalar::I64, turn);
                self.copy_turn(builder, &values, turn, None, &mut offsets)
            })
        };
        let finish = |builder: &mut Builder, values: Vec<Value>, [_, left]: [Value; 2]| {
            if self.only_reads && self.size <= BRANCHLESS_LIMIT {
                self.last_turns(builder, values, left)
            } else {
                values
            }
        };
        self.in_blocks(builder, TURNS, |_, _| {}, block, finish);
    }

    /// Appends three turns, and returns what the first `left` of them give.
    fn last_turns(&self, builder: &mut Builder, mut values: Vec<Value>, left: Value) -> Vec<Value> {
        let mut offsets = FxHashMap::default();
        for turn in 0..TURNS - 1 {
            let number = builder.integer(builder.ty(left), turn);
            let counts = builder.compare(Compare::SignedLess, number, left);
            let turn = builder.integer(Scalar::I64, turn);
            let next = self.copy_turn(builder, &values, turn, Some(counts), &mut offsets);
            for (position, (value, next)) in values.iter_mut().zip(next).enumerate() {
                *value = if position == self.counter { next } else { builder.select(counts, next, *value) };
            }
        }
        values[self.counter] = self.bound;
        values
    }
}
