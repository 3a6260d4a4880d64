//! Atomic operations. Lanes take their turns in order; where several name one place, the gang touches it once.

use abreast_analysis::uniformity::Shape;
use abreast_ir::{self as ir, Atomic, Binary, Choice, Compare, Scalar, Space, Unary};

use super::Gang;
use super::offsets::Indexed;
use super::window::Access;
use crate::check::Index;
use crate::code::{Op, Type, Value};
use crate::context::Scratch;
use crate::emit::{Address, Emitter, either, for_each_lane};

/// Where the lanes' old values are collected.
const OLD: Scratch = Scratch::Value(2);

/// The target's own atomic instruction. Returns the old value.
fn locked(emit: &mut Emitter, op: Atomic, address: Address, inputs: &[Value]) -> Value {
    let ty = emit.ty(inputs[inputs.len() - 1]);
    emit.fixed(Op::Atomic(address.place, op), &[&[address.base, address.index], inputs].concat(), ty, 1)
}

impl Gang<'_> {
    pub(super) fn atomic(&mut self, instruction: ir::Instruction, op: Atomic) -> Value {
        let (operands, access) = (self.function.operands(instruction), self.access(instruction));
        let (scalar, space) = (self.scalar(operands[2]), access.space);
        let mut inputs: Vec<Value> = operands[2..].iter().map(|&value| self.natural(value)).collect();
        let op = if op == Atomic::Subtract {
            inputs[0] = self.emit.unary(Unary::Negate, inputs[0]);
            Atomic::Add
        } else {
            op
        };
        let is_shared = space == Space::Global && !self.is_among(&access, self.plan.copied);
        let own_blocks = self.has_own_blocks(space);
        let one_place =
            self.shape(operands[1]) == Shape::Uniform && self.emit.ty(access.origin).is_uniform() && !own_blocks;
        if one_place && (self.plan.width == 1 || op.as_binary().is_some()) {
            self.remark(Choice::CombinedAtomic, "all lanes name one place");
            let offset = self.held(operands[1]);
            let address = self.same_window(&access, offset);
            return match op.as_binary().filter(|_| self.plan.width > 1) {
                Some(binary @ (Binary::Add | Binary::Xor)) => self.combined(op, binary, is_shared, address, inputs[0]),
                Some(binary) => self.combined_if_needed(op, binary, is_shared, address, inputs[0]),
                None => self.update(op, is_shared, address, &inputs),
            };
        }

        let offsets = self.indexed(operands[1]);
        self.emit.spill(Scratch::Index, offsets.index);
        // Finding equal places takes about as long as a locked instruction, and longer than any other update.
        let counts = op == Atomic::Add && is_shared && self.emit.ty(inputs[0]).is_uniform();
        if counts && self.emit.ty(access.origin).is_uniform() {
            self.remark(Choice::CombinedAtomic, "lanes that name the same place add to it once");
            return self.count_by_place(&access, offsets, inputs[0]);
        }

        self.remark(
            Choice::LaneAtomic,
            if one_place { "lanes cannot combine an exchange" } else { "lanes name different places" },
        );
        self.emit.spill(Scratch::Origin, access.origin);
        (0..).zip(&inputs).for_each(|(index, &value)| self.emit.spill(Scratch::Value(index), value));
        let bits = self.emit.mask_bits(self.mask);
        for_each_lane(self, bits, &[], |gang, lane, _| {
            let index = gang.emit.lane_of(Scratch::Index, offsets.index, lane);
            let (offset, emit) = (gang.offset_at(offsets, index), &mut gang.emit);
            let mut origin = emit.lane_of(Scratch::Origin, access.origin, lane);
            if own_blocks {
                let lanes_per_group = gang.plan.width / gang.plan.groups_per_gang();
                let block = emit.binary_with(Binary::UnsignedDivide, lane, lanes_per_group.into());
                let distance = emit.binary_with(Binary::Multiply, block, emit.layout.local_stride.into());
                origin = emit.binary(Binary::Add, origin, distance);
            }
            let inputs: Vec<Value> =
                (0..).zip(&inputs).map(|(index, &value)| emit.lane_of(Scratch::Value(index), value, lane)).collect();
            let (one, all) = (emit.long(1), gang.mask);
            gang.mask = emit.binary(Binary::ShiftLeft, one, lane);
            let address = gang.same_window(&Access { origin, ..access }, offset);
            gang.mask = all;
            let old = gang.update(op, is_shared, address, &inputs);
            let place = gang.emit.lane_address(OLD, scalar, lane);
            gang.emit.store(place, old);
            Vec::new()
        });
        let address = self.emit.scratch(OLD);
        self.emit.load_vector(address, scalar)
    }

    /// The offset of a lane that has this index.
    fn offset_at(&mut self, offsets: Indexed, index: Value) -> Value {
        let index = self.emit.resize(index, offsets.kind == Index::Signed, Scalar::I64);
        let bytes = self.emit.binary_with(Binary::Multiply, index, offsets.scale);
        self.emit.binary(Binary::Add, bytes, offsets.shared)
    }

    /// Adds a uniform step for each lane, with one update for each place. The indices have been spilled.
    fn count_by_place(&mut self, access: &Access, offsets: Indexed, step: Value) -> Value {
        let (entered, bits) = (self.mask, self.emit.mask_bits(self.mask));
        let none = self.emit.constant(Type::Vector(self.emit.ty(step).scalar()), 0);
        let places = self.emit.begin_loop(vec![bits, none]);
        let (left, olds) = (places.parameters[0], places.parameters[1]);

        let lane = self.emit.unary(Unary::TrailingZeros, left);
        let index = self.emit.lane_of(Scratch::Index, offsets.index, lane);
        let wanted = self.emit.splat(index);
        let matching = self.emit.compare(Compare::Equal, offsets.index, wanted);
        let matching = self.emit.mask_bits(matching);
        self.mask = self.emit.mask_and(left, matching);
        let offset = self.offset_at(offsets, index);
        let address = self.same_window(access, offset);
        let old = self.combined(Atomic::Add, Binary::Add, true, address, step);

        let (olds, left) = (self.emit.select(self.mask, old, olds), self.emit.mask_without(left, matching));
        let more = self.emit.any(left);
        self.emit.end_loop_while(places, more, &[left, olds]);
        self.mask = entered;
        olds
    }

    /// As [`Self::combined`], for an extreme or a flag, which most gangs leave as it is.
    fn combined_if_needed(
        &mut self,
        op: Atomic,
        binary: Binary,
        is_shared: bool,
        address: Address,
        input: Value,
    ) -> Value {
        let old = self.current(is_shared, address, self.emit.ty(input).scalar());
        let (old, inputs) = (self.emit.splat(old), self.emit.splat(input));
        let new = self.emit.binary(binary, old, inputs);
        let stays = self.emit.compare(Compare::Equal, new, old);
        let is_needless = self.all_active(stays);
        either(
            self,
            is_needless,
            false,
            |_| vec![old],
            |gang| vec![gang.combined(op, binary, is_shared, address, input)],
        )[0]
    }

    /// Combines the lanes' operands, updates memory once, and gives each lane what it would have seen.
    fn combined(&mut self, op: Atomic, binary: Binary, is_shared: bool, address: Address, input: Value) -> Value {
        let (scalar, bits) = (self.emit.ty(input).scalar(), self.emit.mask_bits(self.mask));
        let (total, before) = if op == Atomic::Add && self.emit.ty(input).is_uniform() {
            let count = self.emit.unary(Unary::PopulationCount, bits);
            let count = self.emit.resize(count, false, scalar);
            let (rank, step) = (self.rank(scalar), self.emit.splat(input));
            (self.emit.binary(Binary::Multiply, count, input), self.emit.binary(Binary::Multiply, rank, step))
        } else {
            let identity = match op {
                Atomic::And | Atomic::UnsignedMin => u64::MAX,
                Atomic::SignedMin => scalar.sign_bit() - 1,
                Atomic::SignedMax => scalar.sign_bit(),
                _ => 0,
            };
            let identity = self.emit.constant(Type::Uniform(scalar), identity);
            self.emit.spill(Scratch::Value(0), input);
            let total = for_each_lane(&mut self.emit, bits, &[identity], |emit, lane, total| {
                let (value, place) =
                    (emit.lane_of(Scratch::Value(0), input, lane), emit.lane_address(OLD, scalar, lane));
                emit.store(place, total[0]);
                vec![emit.binary(binary, total[0], value)]
            });
            let place = self.emit.scratch(OLD);
            (total[0], self.emit.load_vector(place, scalar))
        };
        let old = self.update(op, is_shared, address, &[total]);
        let old = self.emit.splat(old);
        self.emit.binary(binary, old, before)
    }

    /// Reads a place. If nothing changes, this is the whole operation, so it must order what follows it.
    fn current(&mut self, is_shared: bool, address: Address, scalar: Scalar) -> Value {
        if !(is_shared && self.emit.costs.weak_ordering) {
            return self.emit.load(address, scalar);
        }
        let zero = self.emit.constant(Type::Uniform(scalar), 0);
        locked(&mut self.emit, Atomic::Or, address, &[zero])
    }

    /// For each lane, the number of active lanes before it.
    fn rank(&mut self, scalar: Scalar) -> Value {
        if self.emit.is_all_lanes(self.mask) {
            return self.emit.lanes(scalar, |lane| lane);
        }
        let holder = if self.plan.width > 32 { Scalar::I64 } else { Scalar::I32 };
        let bits = self.emit.mask_bits(self.mask);
        let bits = self.emit.resize(bits, false, holder);
        let (bits, earlier) = (self.emit.splat(bits), self.emit.lanes(holder, |lane| (1i64 << lane).wrapping_sub(1)));
        let earlier = self.emit.binary(Binary::And, bits, earlier);
        let rank = self.emit.unary(Unary::PopulationCount, earlier);
        self.emit.resize(rank, false, scalar)
    }

    /// Updates one place with uniform operands, and returns its old value. Other threads see it if it `is_shared`.
    fn update(&mut self, op: Atomic, is_shared: bool, address: Address, inputs: &[Value]) -> Value {
        let (emit, last) = (&mut self.emit, inputs[inputs.len() - 1]);
        let ty = emit.ty(last);
        let is_swap = op == Atomic::CompareExchange;
        if is_shared && (matches!(op, Atomic::Add | Atomic::Exchange) || (is_swap && emit.costs.weak_ordering)) {
            return locked(emit, op, address, inputs);
        }
        let old = self.current(is_shared, address, ty.scalar());
        let emit = &mut self.emit;
        if is_shared && is_swap {
            // One that fails is only a read.
            let may_succeed = emit.compare(Compare::Equal, old, inputs[0]);
            return either(emit, may_succeed, false, |emit| vec![locked(emit, op, address, inputs)], |_| vec![old])[0];
        }
        if is_shared {
            let iterations = emit.begin_loop(vec![old]);
            let expected = iterations.parameters[0];
            let new = op.as_binary().map_or(last, |binary| emit.binary(binary, expected, last));
            // Most minima and maxima change nothing, and then need not take the cache line from other cores.
            let changes = emit.compare(Compare::NotEqual, new, expected);
            let swap = |emit: &mut Emitter| vec![locked(emit, Atomic::CompareExchange, address, &[expected, new])];
            let found = either(emit, changes, false, swap, |_| vec![expected])[0];
            let lost = emit.compare(Compare::NotEqual, found, expected);
            emit.end_loop_while(iterations, lost, &[found]);
            return found;
        }
        let new = match op.as_binary() {
            Some(binary) => emit.binary(binary, old, last),
            None if op == Atomic::Exchange => last,
            None => {
                let expected = emit.compare(Compare::Equal, old, inputs[0]);
                emit.select(expected, last, old)
            }
        };
        emit.store(address, new);
        old
    }
}
