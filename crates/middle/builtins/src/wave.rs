//! Votes, reductions and scans across a wave, from ballots and reads of other lanes.

use abreast_ir::shader::WaveOp;
use abreast_ir::{Binary, Builder, Compare, Op, Scalar, Type, Unary, Unroll, Value, Wave};

pub(crate) fn expand(b: &mut Builder, op: WaveOp, operands: &[Value], wave_size: u32) -> Value {
    let (always, lane) = (b.boolean(true), b.value(Op::Wave(Wave::LaneIndex), &[], Type::I32));
    let value = operands.first().copied().unwrap_or(always);
    match op {
        WaveOp::IsFirstLane => {
            let first = b.value(Op::Wave(Wave::ReadFirst), &[lane], Type::I32);
            b.compare(Compare::Equal, lane, first)
        }
        WaveOp::Any => {
            let (bits, none) = (ballot(b, value), b.integer(Type::I64, 0));
            b.compare(Compare::NotEqual, bits, none)
        }
        WaveOp::All => {
            let failed = b.unary(Unary::Not, value);
            let any = expand(b, WaveOp::Any, &[failed], wave_size);
            b.unary(Unary::Not, any)
        }
        WaveOp::AllEqual => {
            let first = b.value(Op::Wave(Wave::ReadFirst), &[value], b.ty(value));
            let same = equal(b, value, first);
            expand(b, WaveOp::All, &[same], wave_size)
        }
        WaveOp::Ballot => {
            let bits = ballot(b, value);
            to_mask(b, bits)
        }
        WaveOp::Count | WaveOp::PrefixCount => {
            let mut bits = ballot(b, value);
            if op == WaveOp::PrefixCount {
                let earlier = earlier(b, lane);
                bits = b.binary(Binary::And, bits, earlier);
            }
            let count = b.unary(Unary::PopulationCount, bits);
            b.resize(count, false, Scalar::I32)
        }
        WaveOp::Reduce(binary) | WaveOp::Prefix(binary) => {
            let (active, full) = (ballot(b, always), b.constant(Type::I64, u64::MAX >> (64 - wave_size)));
            let is_full = b.compare(Compare::Equal, active, full);
            let label = b.begin_if(is_full, &[b.ty(value)]);
            let (result, wanted) = match op {
                WaveOp::Reduce(_) => (butterfly(b, binary, value, lane, wave_size), None),
                _ => (scan(b, binary, value, lane, wave_size), Some(lane)),
            };
            b.break_(label, &[result]);
            b.begin_else();
            let wanted = wanted.map_or(active, |lane| earlier(b, lane));
            let result = combine(b, binary, value, wanted);
            b.break_(label, &[result]);
            b.end()[0]
        }
        WaveOp::MaskedPrefix(binary) => {
            let (halves, earlier) = ([b.extract(operands[1], 0), b.extract(operands[1], 1)], earlier(b, lane));
            let halves = b.construct(&halves);
            let mask = b.bitcast(halves, Type::I64);
            let wanted = b.binary(Binary::And, mask, earlier);
            combine(b, binary, value, wanted)
        }
        WaveOp::Match => {
            let none = b.integer(Type::I64, 0);
            let bits = each_lane(b, none, |b, bits, other, bit| {
                let theirs = read(b, value, other);
                let [own, theirs] = [value, theirs]
                    .map(|value| b.bitcast(value, b.ty(value).with_scalar(b.ty(value).scalar().as_integer())));
                let (same, with) = (equal(b, own, theirs), b.binary(Binary::Or, bits, bit));
                b.select(same, with, bits)
            });
            to_mask(b, bits)
        }
        WaveOp::QuadSwap(direction) => {
            let other = b.binary_with(Binary::Xor, lane, i64::from(direction) + 1);
            read(b, value, other)
        }
        WaveOp::QuadRead => {
            let (first, within) = (b.binary_with(Binary::And, lane, !3), b.binary_with(Binary::And, operands[1], 3));
            let other = b.binary(Binary::Or, first, within);
            read(b, value, other)
        }
    }
}

fn ballot(b: &mut Builder, condition: Value) -> Value {
    b.value(Op::Wave(Wave::Ballot), &[condition], Type::I64)
}

fn read(b: &mut Builder, value: Value, lane: Value) -> Value {
    b.value(Op::Wave(Wave::ReadLane), &[value, lane], b.ty(value))
}

/// A bit for each lane before this one.
fn earlier(b: &mut Builder, lane: Value) -> Value {
    let (all, lane) = (b.integer(Type::I64, -1), b.resize(lane, false, Scalar::I64));
    let later = b.binary(Binary::ShiftLeft, all, lane);
    b.unary(Unary::Not, later)
}

fn to_mask(b: &mut Builder, bits: Value) -> Value {
    let (halves, zero) = (b.bitcast(bits, Type::vector(Scalar::I32, 2)), b.integer(Type::I32, 0));
    let words = [b.extract(halves, 0), b.extract(halves, 1), zero, zero];
    b.construct(&words)
}

/// Whether every component is equal.
fn equal(b: &mut Builder, left: Value, right: Value) -> Value {
    let same = match b.ty(left).scalar() {
        Scalar::Bool => {
            let differs = b.binary(Binary::Xor, left, right);
            b.unary(Unary::Not, differs)
        }
        scalar => b.compare(if scalar.is_float() { Compare::FloatEqual } else { Compare::Equal }, left, right),
    };
    b.components(same).into_iter().reduce(|all, one| b.binary(Binary::And, all, one)).unwrap_or(same)
}

/// What an operation gives for no lanes.
fn identity(b: &mut Builder, op: Binary, ty: Type) -> Value {
    let sign = ty.scalar().sign_bit();
    match op {
        Binary::Multiply => b.integer(ty, 1),
        Binary::And | Binary::UnsignedMin => b.integer(ty, -1),
        Binary::SignedMin => b.constant(ty, sign - 1),
        Binary::SignedMax => b.constant(ty, sign),
        Binary::FloatMultiply => b.float(ty, 1.0),
        Binary::FloatMin | Binary::FloatMax => b.float(ty, f64::NAN),
        _ => b.integer(ty, 0),
    }
}

/// Runs `step` with the state, and each active lane's index and bit.
fn each_lane(b: &mut Builder, initial: Value, step: impl FnOnce(&mut Builder, Value, Value, Value) -> Value) -> Value {
    let (always, none) = (b.boolean(true), b.integer(Type::I64, 0));
    let active = ballot(b, always);
    let (label, state) = b.begin_loop(&[initial, active], &[b.ty(initial)], Unroll::Never);
    let (position, fewer) = (b.unary(Unary::TrailingZeros, state[1]), b.binary_with(Binary::Subtract, state[1], 1));
    let (lane, rest) = (b.resize(position, false, Scalar::I32), b.binary(Binary::And, state[1], fewer));
    let bit = b.binary(Binary::Xor, state[1], rest);
    let (next, is_last) = (step(b, state[0], lane, bit), b.compare(Compare::Equal, rest, none));
    b.break_if(is_last, label, &[next]);
    b.continue_(label, &[next, rest]);
    b.end()[0]
}

/// Combines, one by one, the active lanes whose bits are `wanted`.
fn combine(b: &mut Builder, op: Binary, value: Value, wanted: Value) -> Value {
    let (initial, none) = (identity(b, op, b.ty(value)), b.integer(Type::I64, 0));
    each_lane(b, initial, |b, sum, lane, bit| {
        let (theirs, bit) = (read(b, value, lane), b.binary(Binary::And, wanted, bit));
        let (with, is_wanted) = (b.binary(op, sum, theirs), b.compare(Compare::NotEqual, bit, none));
        b.select(is_wanted, with, sum)
    })
}

/// Combines all lanes of a full wave.
fn butterfly(b: &mut Builder, op: Binary, value: Value, lane: Value, wave_size: u32) -> Value {
    (0..wave_size.trailing_zeros()).fold(value, |sum, step| {
        let other = b.binary_with(Binary::Xor, lane, 1 << step);
        let theirs = read(b, sum, other);
        b.binary(op, sum, theirs)
    })
}

/// Combines the earlier lanes of a full wave.
fn scan(b: &mut Builder, op: Binary, value: Value, lane: Value, wave_size: u32) -> Value {
    let nothing = identity(b, op, b.ty(value));
    let behind = |b: &mut Builder, value: Value, distance: i64| {
        let distance = b.integer(Type::I32, distance);
        let (other, is_before_first) =
            (b.binary(Binary::Subtract, lane, distance), b.compare(Compare::UnsignedLess, lane, distance));
        let theirs = read(b, value, other);
        b.select(is_before_first, nothing, theirs)
    };
    let shifted = behind(b, value, 1);
    (0..wave_size.trailing_zeros()).fold(shifted, |sum, step| {
        let theirs = behind(b, sum, 1 << step);
        b.binary(op, theirs, sum)
    })
}
