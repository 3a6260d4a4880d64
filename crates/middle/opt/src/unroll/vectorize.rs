//! Vectorises a loop of one work-item: each spare lane of the gang takes one of its iterations.
//!
//! The iterations must be independent, but for counters and for integer sums, extremes and logic, whose order does not
//! matter. They may hold loops, which each lane then runs in its own order, so that floating-point sums keep their bits.

use abreast_analysis::memory::{Aliasing, Place};
use abreast_ir::Binary::{self, *};
use abreast_ir::{Builder, Compare, Function, Instruction, Op, Scalar, Unroll, Value, Wave};
use rustc_hash::FxHashSet;

use super::candidate::Candidate;
use super::iteration::Iteration;
use super::strip::Blocks;
use crate::edit::types_of;

/// How a loop's parameter changes.
#[derive(Clone, Copy)]
pub enum Role {
    /// By this much in each iteration.
    Counter(i64),
    /// By this operation with other values.
    Total(Binary),
}

impl Candidate<'_> {
    /// The role of each parameter, if the iterations can run side by side and that is likely to pay.
    pub fn roles(&self, function: &Function, aliasing: &Aliasing) -> Option<Vec<Role>> {
        let mut accesses: Vec<(Instruction, Place)> = Vec::new();
        function
            .walk(self.data.body, &mut |access| accesses.extend(Place::of(function, access).map(|it| (access, it))));
        let is_contiguous = |access: Instruction| self.contiguous.contains_key(&access);
        let is_independent = |&(access, place): &(Instruction, Place)| {
            let is_apart = |(_, other): &(Instruction, Place)| {
                *other == place || (other.object != place.object && !aliasing.may_overlap(function, other, &place))
            };
            matches!(function.op(access), Op::Read(..)) || (is_contiguous(access) && accesses.iter().all(is_apart))
        };
        if self.contents.calls || 2 * self.scattered > accesses.len() || !accesses.iter().all(is_independent) {
            return None;
        }

        let role = |(position, &parameter): (usize, &Value)| {
            let step = self.loops.induction(function, parameter).and_then(|it| it.constant_step(function));
            step.map(Role::Counter).or_else(|| self.total(function, position).map(Role::Total))
        };
        function.regions[self.data.body].parameters.iter().enumerate().map(role).collect()
    }

    /// The operation, if a parameter only ever meets one whose order does not matter, and nothing else sees it.
    fn total(&self, function: &Function, position: usize) -> Option<Binary> {
        let region = &function.regions[self.data.body];
        let (mut partial, mut found) = (FxHashSet::from_iter([region.parameters[position]]), None);
        for &instruction in region.instructions.iter().filter(|&&instruction| instruction != self.counted.test.branch) {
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
        let initial = builder.function.operands(self.data.construct).to_vec();
        self.in_uniform_blocks(builder, &Spread { candidate: self, roles, width, initial });
    }
}

/// Blocks whose iterations run side by side.
struct Spread<'a> {
    candidate: &'a Candidate<'a>,
    roles: &'a [Role],
    width: u32,
    /// The parameters that the loop starts with.
    initial: Vec<Value>,
}

impl Spread<'_> {
    /// A counter's value after this many iterations.
    fn counted(&self, builder: &mut Builder, position: usize, step: i64, iterations: Value) -> Value {
        let initial = self.initial[position];
        let iterations = builder.resize(iterations, false, builder.ty(initial).scalar());
        let distance = builder.binary_with(Multiply, iterations, step);
        builder.binary(Add, initial, distance)
    }

    /// Whether the last iterations are a block with some lanes off. A nest is too long to leave any to scalar code.
    fn masks_last_block(&self) -> bool {
        !self.candidate.data.is_innermost
    }

    /// Appends a block of which only the first `count` lanes take an iteration.
    fn partial_block(&self, builder: &mut Builder, parameters: Vec<Value>, done: Value, count: Value) -> Vec<Value> {
        let lane = lane_index(builder, count);
        let is_real = builder.compare(Compare::SignedLess, lane, count);
        let guard = builder.begin_if(is_real, &types_of(builder.function, &parameters));
        let next = self.block(builder, parameters.clone(), done);
        builder.break_(guard, &next);
        builder.begin_else();
        builder.break_(guard, &parameters);
        builder.end()
    }
}

impl Blocks for Spread<'_> {
    fn count(&self) -> u32 {
        self.width
    }

    fn needs_a_block(&self) -> bool {
        !self.masks_last_block()
    }

    /// Where doing an operation twice differs from doing it once, the lanes start from nothing.
    fn start(&self, builder: &mut Builder, parameters: &mut [Value]) {
        for (value, role) in parameters.iter_mut().zip(self.roles) {
            if let Role::Total(Add | Xor) = role {
                *value = builder.constant(builder.ty(*value), 0);
            }
        }
    }

    fn block(&self, builder: &mut Builder, mut parameters: Vec<Value>, done: Value) -> Vec<Value> {
        let lane = lane_index(builder, done);
        let before = builder.binary(Add, done, lane);
        let mut own = parameters.clone();
        for (position, role) in self.roles.iter().enumerate() {
            if let Role::Counter(step) = *role {
                own[position] = self.counted(builder, position, step, before);
            }
        }

        let number = builder.integer(Scalar::I64, 0);
        let next =
            self.candidate.copy_iteration(builder, Iteration { parameters: &own, start: &own, number, is_real: None });
        for (position, role) in self.roles.iter().enumerate() {
            if let Role::Total(_) = role {
                parameters[position] = next[position];
            }
        }
        parameters
    }

    fn finish(&self, builder: &mut Builder, mut parameters: Vec<Value>, mut done: Value, left: Value) -> Vec<Value> {
        if self.masks_last_block() {
            parameters = self.partial_block(builder, parameters, done, left);
            done = builder.binary(Add, done, left);
        }
        let last = |(position, role): (usize, &Role)| match *role {
            Role::Counter(step) => self.counted(builder, position, step, done),
            Role::Total(op) => combine_lanes(builder, op, self.initial[position], parameters[position], self.width),
        };
        self.roles.iter().enumerate().map(last).collect()
    }
}

/// Each lane's number, in the type of another value.
fn lane_index(builder: &mut Builder, like: Value) -> Value {
    let lane = builder.value(Op::Wave(Wave::LaneIndex), &[], Scalar::I32);
    builder.resize(lane, false, builder.ty(like).scalar())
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
