//! Vectorises a loop of one work-item: each spare lane of the gang takes one of its turns.
//!
//! The turns must be independent, but for counters and for integer sums, extremes and logic, whose order does not matter.

use abreast_ir::Binary::{self, *};
use abreast_ir::{Builder, Compare, Function, Instruction, Op, Scalar, Unroll, Value, Wave};
use rustc_hash::{FxHashMap, FxHashSet};

use super::turns::Turns;
use crate::memory::{Aliasing, Place};

/// How a loop's parameter changes.
#[derive(Clone, Copy)]
pub enum Role {
    /// By this much in each turn.
    Counter(i64),
    /// By this operation with other values.
    Total(Binary),
}

impl Turns {
    /// The role of each parameter, if the turns can run side by side and that is likely to pay.
    pub fn roles(&self, function: &Function, aliasing: &Aliasing) -> Option<Vec<Role>> {
        let (mut accesses, mut calls) = (Vec::new(), false);
        function.walk(self.body, &mut |instruction| {
            accesses.extend(Place::of(function, instruction).map(|place| (instruction, place)));
            calls |= matches!(function.op(instruction), Op::Call(_));
        });
        let walks = |access: Instruction| self.walks(function, access).is_some();
        let is_alone = |&(write, place): &(Instruction, Place)| {
            let is_apart = |(_, other): &(Instruction, Place)| {
                *other == place || (other.object != place.object && !aliasing.may_overlap(function, other, &place))
            };
            matches!(function.op(write), Op::Read(..)) || (walks(write) && accesses.iter().all(is_apart))
        };
        let gathers = accesses.iter().filter(|access| !walks(access.0)).count();
        let role = |(position, &parameter): (usize, &Value)| match self.parameter_step(function, parameter) {
            Some(step) => Some(Role::Counter(step)),
            None => self.total(function, position).map(Role::Total),
        };
        let parameters = function.regions[self.body].parameters.iter().enumerate();
        (!calls && 2 * gathers <= accesses.len() && accesses.iter().all(is_alone))
            .then(|| parameters.map(role).collect())?
    }

    /// The operation, if a parameter only ever meets one whose order does not matter, and nothing else sees it.
    fn total(&self, function: &Function, position: usize) -> Option<Binary> {
        let region = &function.regions[self.body];
        let (mut partial, mut found) = (FxHashSet::from_iter([region.parameters[position]]), None);
        for &instruction in region.instructions.iter().filter(|&&instruction| instruction != self.test) {
            let mut is_inside = false;
            for arm in function.children(instruction) {
                function.walk(arm, &mut |inner| {
                    is_inside |= function.operands(inner).iter().any(|it| partial.contains(it))
                });
            }
            let takes: Vec<bool> = function.operands(instruction).iter().map(|it| partial.contains(it)).collect();
            let op = match (function.op(instruction), &takes[..]) {
                _ if is_inside => return None,
                (Op::Continue(_), _) => {
                    return found.filter(|_| (0..).zip(takes).all(|(at, takes)| takes == (at == position)));
                }
                _ if !takes.contains(&true) => continue,
                (Op::Select, [false, true, true]) => found,
                (Op::Binary(Subtract), [true, false]) => Some(Add),
                (
                    Op::Binary(op @ (Add | And | Or | Xor | SignedMin | SignedMax | UnsignedMin | UnsignedMax)),
                    [true, false] | [false, true],
                ) if function.ty(function.result(instruction)).scalar().is_integer() => Some(op),
                _ => return None,
            };
            if found.is_some() && op != found {
                return None;
            }
            found = op;
            partial.insert(function.result(instruction));
        }
        None
    }

    pub fn spread_over_lanes(&self, builder: &mut Builder, roles: &[Role], width: u32) {
        let initial = builder.function.operands(self.construct).to_vec();
        // A counter's value after this many turns.
        let counted = |builder: &mut Builder, position: usize, step: i64, turns: Value| {
            let turns = builder.resize(turns, false, builder.ty(initial[position]).scalar());
            let distance = builder.binary_with(Multiply, turns, step);
            builder.binary(Add, initial[position], distance)
        };
        // Where doing an operation twice differs from doing it once, the lanes start from nothing.
        let start = |builder: &mut Builder, values: &mut [Value]| {
            for (value, _) in values.iter_mut().zip(roles).filter(|it| matches!(it.1, Role::Total(Add | Xor))) {
                *value = builder.constant(builder.ty(*value), 0);
            }
        };
        let block = |builder: &mut Builder, values: Vec<Value>, done: Value| {
            let lane = builder.value(Op::Wave(Wave::LaneIndex), &[], Scalar::I32);
            let lane = builder.resize(lane, false, builder.ty(done).scalar());
            let (turn, mut own) = (builder.binary(Add, done, lane), values.clone());
            for (position, role) in roles.iter().enumerate() {
                if let Role::Counter(step) = *role {
                    own[position] = counted(builder, position, step, turn);
                }
            }
            let zero = builder.integer(Scalar::I64, 0);
            let next = self.copy_turn(builder, &own, zero, None, &mut FxHashMap::default());
            let pick =
                |position: usize| if let Role::Total(_) = roles[position] { next[position] } else { values[position] };
            (0..roles.len()).map(pick).collect()
        };
        let finish = |builder: &mut Builder, values: Vec<Value>, [done, _]: [Value; 2]| {
            let last = |(position, role): (usize, &Role)| match *role {
                Role::Counter(step) => counted(builder, position, step, done),
                Role::Total(op) => combine_lanes(builder, op, initial[position], values[position], width),
            };
            roles.iter().enumerate().map(last).collect()
        };
        self.in_blocks(builder, width.into(), start, block, finish);
    }
}

/// Combines each lane's value with `first`.
fn combine_lanes(builder: &mut Builder, op: Binary, first: Value, value: Value, width: u32) -> Value {
    let (zero, ty) = (builder.integer(Scalar::I32, 0), builder.ty(value));
    let (lanes, parameters) = builder.begin_loop(&[zero, first], &[ty], Unroll::Never);
    let own = builder.value(Op::Wave(Wave::ReadLane), &[value, parameters[0]], ty);
    let (next, total) = (builder.binary_with(Add, parameters[0], 1), builder.binary(op, parameters[1], own));
    let end = builder.integer(Scalar::I32, width.into());
    let is_done = builder.compare(Compare::Equal, next, end);
    builder.break_if(is_done, lanes, &[total]);
    builder.continue_(lanes, &[next, total]);
    builder.end()[0]
}
