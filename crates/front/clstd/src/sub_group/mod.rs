//! The functions of sub-groups, as wave operations. A sub-group has at most 32 lanes, so a mask's first word is all of it.

mod block;
mod function;

pub use self::function::{Combination, Extent, Lanes, Shuffle, SubGroup};
use crate::memory::fence;
use crate::work_item::linear_id;
use crate::{Base, scratch};
use abreast_ir::Binary::{Add, And, Or, ShiftLeft, Subtract, UnsignedDivide, UnsignedMin, UnsignedShiftRight, Xor};
use abreast_ir::shader::{ShaderOp, WaveOp};
use abreast_ir::{Access, Binary, Builder, Compare, Module, Op, Scalar, Type, Unary, Value, Wave, WorkItem};

pub(crate) fn lane(b: &mut Builder) -> Value {
    b.value(Op::Wave(Wave::LaneIndex), &[], Type::I32)
}

fn full_size(b: &mut Builder) -> Value {
    b.value(Op::Wave(Wave::LaneCount), &[], Type::I32)
}

fn wave(b: &mut Builder, op: WaveOp, operands: &[Value], ty: Type) -> Value {
    b.value(Op::Shader(ShaderOp::Wave(op)), operands, ty)
}

fn read(b: &mut Builder, value: Value, lane: Value) -> Value {
    b.value(Op::Wave(Wave::ReadLane), &[value, lane], b.ty(value))
}

fn ballot(b: &mut Builder, truth: Value) -> Value {
    let bits = b.value(Op::Wave(Wave::Ballot), &[truth], Type::I64);
    b.resize(bits, false, Scalar::I32)
}

fn active_lanes(b: &mut Builder) -> Value {
    let always = b.boolean(true);
    ballot(b, always)
}

fn is_nonzero(b: &mut Builder, value: Value) -> Value {
    let zero = b.integer(b.ty(value), 0);
    b.compare(Compare::NotEqual, value, zero)
}

/// 0 or 1.
pub(crate) fn as_truth(b: &mut Builder, value: Value) -> Value {
    let truth = is_nonzero(b, value);
    b.resize(truth, false, Scalar::I32)
}

/// The lowest `count` bits, for a count from 1 to 32.
fn first_lanes(b: &mut Builder, count: Value) -> Value {
    let (all, spare) = (b.integer(Type::I32, -1), b.unary(Unary::Negate, count));
    b.binary(UnsignedShiftRight, all, spare)
}

fn bits_of(b: &mut Builder, lanes: Lanes) -> Value {
    let (one, lane, size) = (b.integer(Type::I32, 1), lane(b), full_size(b));
    let (own, all) = (b.binary(ShiftLeft, one, lane), first_lanes(b, size));
    if lanes == Lanes::ALL {
        return all;
    }
    let earlier = b.binary(Subtract, own, one);
    let not_later = b.binary(Or, earlier, own);
    let parts = [(Lanes::EARLIER, earlier), (Lanes::OWN, own), (Lanes::LATER, b.binary(Xor, all, not_later))];
    let wanted = parts.into_iter().filter(|&(part, _)| lanes.has(part)).map(|(_, bits)| bits);
    wanted.reduce(|bits, more| b.binary(Or, bits, more)).unwrap_or(own)
}

fn as_mask(b: &mut Builder, bits: Value) -> Value {
    let zero = b.integer(Type::I32, 0);
    b.construct(&[bits, zero, zero, zero])
}

/// The bits that a mask has for some lanes.
fn bits_in(b: &mut Builder, mask: Value, lanes: Lanes) -> Value {
    let (bits, wanted) = (b.extract(mask, 0), bits_of(b, lanes));
    b.binary(And, bits, wanted)
}

fn highest_bit(b: &mut Builder, bits: Value) -> Value {
    let zeros = b.unary(Unary::LeadingZeros, bits);
    b.binary_with(Xor, zeros, 31)
}

/// The first lane of this one's cluster.
fn cluster_start(b: &mut Builder, size: Value) -> Value {
    let (lane, mask) = (lane(b), b.unary(Unary::Negate, size));
    b.binary(And, lane, mask)
}

fn shuffle(b: &mut Builder, how: Shuffle, values: &[Value]) -> Value {
    let lane = lane(b);
    let source = match how {
        Shuffle::From => values[1],
        Shuffle::By(op) => b.binary(op, lane, values[1]),
        Shuffle::DownPair | Shuffle::UpPair => {
            let source = b.binary(if how == Shuffle::DownPair { Add } else { Subtract }, lane, values[2]);
            let (first, second, size) = (read(b, values[0], source), read(b, values[1], source), full_size(b));
            let is_within = b.compare(Compare::UnsignedLess, source, size);
            let (own, other) = if how == Shuffle::DownPair { (first, second) } else { (second, first) };
            return b.select(is_within, own, other);
        }
        Shuffle::InCluster => {
            let (moved, last) = (b.binary(Add, lane, values[1]), b.binary_with(Subtract, values[2], 1));
            let (start, within) = (cluster_start(b, values[2]), b.binary(And, moved, last));
            b.binary(Or, start, within)
        }
    };
    read(b, values[0], source)
}

/// A reduction or a scan over the active lanes.
pub(crate) fn combine(b: &mut Builder, op: Binary, extent: Extent, value: Value) -> Value {
    let ty = b.ty(value);
    if extent == Extent::All {
        return wave(b, WaveOp::Reduce(op), &[value], ty);
    }
    let earlier = wave(b, WaveOp::Prefix(op), &[value], ty);
    // The first lane has a NaN from no earlier floats, where OpenCL wants an infinity.
    let last = match (extent, op) {
        (Extent::UpToOwn, _) => value,
        (_, Binary::FloatMin) => b.float(ty, f64::INFINITY),
        (_, Binary::FloatMax) => b.float(ty, f64::NEG_INFINITY),
        _ => return earlier,
    };
    b.binary(op, earlier, last)
}

fn combine_cluster(b: &mut Builder, op: Binary, value: Value, size: Value) -> Value {
    let (active, all, ty) = (active_lanes(b), bits_of(b, Lanes::ALL), b.ty(value));
    let is_full = b.compare(Compare::Equal, active, all);
    let label = b.begin_block(&[ty]);
    // With every lane there, neighbours at doubling distances exchange their sums.
    if let Some(known @ 1..=32) = b.function.as_constant(size) {
        b.begin_if(is_full, &[]);
        let sum = (0..known.ilog2()).fold(value, |sum, step| {
            let distance = b.integer(Type::I32, 1 << step);
            let theirs = shuffle(b, Shuffle::By(Xor), &[sum, distance]);
            b.binary(op, sum, theirs)
        });
        b.break_(label, &[sum]);
        b.end();
    }
    // Otherwise the last active lane of each cluster ends a scan with the whole sum.
    let (ones, start) = (first_lanes(b, size), cluster_start(b, size));
    let cluster = b.binary(ShiftLeft, ones, start);
    let mask = as_mask(b, cluster);
    let earlier = wave(b, WaveOp::MaskedPrefix(op), &[value, mask], ty);
    let (so_far, members) = (b.binary(op, earlier, value), b.binary(And, active, cluster));
    let last = highest_bit(b, members);
    let sum = read(b, so_far, last);
    b.break_(label, &[sum]);
    b.end()[0]
}

/// `base` is the element type of the first argument.
pub fn function(
    b: &mut Builder,
    module: &mut Module,
    function: SubGroup,
    base: Base,
    values: &[Value],
) -> Option<Value> {
    Some(match function {
        SubGroup::Lane => lane(b),
        SubGroup::FullSize => full_size(b),
        SubGroup::Id => place(b, WorkItem::LocalSize).0,
        SubGroup::Count => place(b, WorkItem::LocalSize).1,
        SubGroup::EnqueuedCount => place(b, WorkItem::EnqueuedLocalSize).1,
        SubGroup::BlockRead(ty) => block::read(b, values, ty),
        SubGroup::BlockWrite => {
            block::write(b, values);
            return None;
        }
        SubGroup::Size => {
            let (item, items) = local_place(b, WorkItem::LocalSize);
            let (lane, size) = (lane(b), full_size(b));
            let first = b.binary(Subtract, item, lane);
            let left = b.binary(Subtract, items, first);
            b.binary(UnsignedMin, left, size)
        }
        SubGroup::Barrier => {
            barrier(b, module, values[0]);
            return None;
        }
        SubGroup::Vote(op) => {
            let takes_truth = matches!(op, WaveOp::Any | WaveOp::All);
            let operand = values.first().map(|&value| if takes_truth { is_nonzero(b, value) } else { value });
            let outcome = wave(b, op, operand.as_slice(), Type::BOOL);
            b.resize(outcome, false, Scalar::I32)
        }
        SubGroup::BroadcastFirst => b.value(Op::Wave(Wave::ReadFirst), values, b.ty(values[0])),
        SubGroup::Shuffle(how) => shuffle(b, how, values),
        SubGroup::Ballot => {
            let truth = is_nonzero(b, values[0]);
            wave(b, WaveOp::Ballot, &[truth], Type::vector(Scalar::I32, 4))
        }
        SubGroup::Bit => {
            let (bits, index) = (b.extract(values[0], 0), values.get(1).copied().unwrap_or_else(|| lane(b)));
            let shifted = b.binary(UnsignedShiftRight, bits, index);
            b.binary_with(And, shifted, 1)
        }
        SubGroup::CountBits(lanes) => {
            let bits = bits_in(b, values[0], lanes);
            b.unary(Unary::PopulationCount, bits)
        }
        SubGroup::LowestBit | SubGroup::HighestBit => {
            let bits = bits_in(b, values[0], Lanes::ALL);
            if function == SubGroup::LowestBit { b.unary(Unary::TrailingZeros, bits) } else { highest_bit(b, bits) }
        }
        SubGroup::Mask(lanes) => {
            let bits = bits_of(b, lanes);
            as_mask(b, bits)
        }
        SubGroup::Combine(combination, _) | SubGroup::CombineCluster(combination) => {
            let is_logical = matches!(combination, Combination::Logical(_));
            let (op, value) = (combination.on(base), if is_logical { as_truth(b, values[0]) } else { values[0] });
            let result = match function {
                SubGroup::Combine(_, extent) => combine(b, op, extent, value),
                _ => combine_cluster(b, op, value, values[1]),
            };
            if is_logical { as_truth(b, result) } else { result }
        }
    })
}

/// A work-item's number in its work-group, and how many there are by the sizes that `length` asks for, as words.
fn local_place(b: &mut Builder, length: WorkItem) -> (Value, Value) {
    let (item, items) = linear_id(b, WorkItem::LocalId, length);
    (b.resize(item, false, Scalar::I32), b.resize(items, false, Scalar::I32))
}

/// A sub-group's number in its work-group, and how many there are.
pub(crate) fn place(b: &mut Builder, length: WorkItem) -> (Value, Value) {
    let (item, items) = local_place(b, length);
    let (size, last) = (full_size(b), b.binary_with(Subtract, items, 1));
    // Taken from one lane, the number is known to be the same in all.
    let first = b.value(Op::Wave(Wave::ReadFirst), &[item], Type::I32);
    let (id, last_id) = (b.binary(UnsignedDivide, first, size), b.binary(UnsignedDivide, last, size));
    (id, b.binary_with(Add, last_id, 1))
}

/// Lanes meet at any wave operation, so a ballot whose result is needed is a barrier. The volatile word that is
/// written before it and read after it shows `--check` that the lanes hand data over.
fn barrier(b: &mut Builder, module: &mut Module, flags: Value) {
    let (signal, volatile) = (scratch::signal(b, module), Access { volatile: true, ..Access::aligned(4) });
    let zero = b.integer(Type::I32, 0);
    b.store(signal, zero, volatile);
    let active = active_lanes(b);
    let has_met = is_nonzero(b, active);
    b.begin_if(has_met, &[]);
    b.load(signal, Type::I32, volatile);
    b.effect(Op::Fence(fence(b, flags)), &[]);
    b.end();
}
