//! The functions of `cl_amd_media_ops` and `cl_amd_media_ops2`, as primitive operations on scalars or vectors.

use crate::builtins::Media;
use crate::types::Base;
use abreast_clstd::arithmetic::{distance, shift_right, sign_extend};
use abreast_ir::Binary::*;
use abreast_ir::{Builder, Compare, Conversion, Scalar, Ternary, Value};

/// The `width` bits of `x` from bit `start` on.
fn part(b: &mut Builder, x: Value, start: u8, width: u8) -> Value {
    let shifted = shift_right(b, Base::UInt, x, start.into());
    b.binary_with(And, shifted, (1 << width) - 1)
}

/// The sum of the absolute differences of the parts of two words. If `masked`, a zero part of `y` counts for nothing.
fn differences(b: &mut Builder, x: Value, y: Value, width: u8, masked: bool) -> Value {
    let zero = b.integer(b.ty(x), 0);
    (0..32).step_by(width.into()).fold(zero, |sum, start| {
        let (p, q) = (part(b, x, start, width), part(b, y, start, width));
        let mut difference = distance(b, Base::UInt, p, q);
        if masked {
            let is_skipped = b.compare(Compare::Equal, q, zero);
            difference = b.select(is_skipped, zero, difference);
        }
        b.binary(Add, sum, difference)
    })
}

/// Joins fields of `width` bits, the first lowest.
fn join(b: &mut Builder, fields: &[Value], width: u8) -> Value {
    let zero = b.integer(b.ty(fields[0]), 0);
    fields.iter().zip(0..).fold(zero, |joined, (&field, index)| {
        let field = part(b, field, 0, width);
        let placed = b.binary_with(ShiftLeft, field, index * i64::from(width));
        b.binary(Or, joined, placed)
    })
}

/// `base` is the element type of the first argument.
pub(super) fn function(b: &mut Builder, op: Media, base: Base, values: &[Value]) -> Value {
    let [x, y, z] = [0, 1, 2].map(|index| values[index.min(values.len() - 1)]);
    match op {
        Media::Pack => {
            let integers = b.convert(Conversion::FloatToUnsigned, x, Scalar::I32);
            let fields = b.components(integers);
            join(b, &fields, 8)
        }
        Media::Unpack(index) => {
            let byte = part(b, x, 8 * index, 8);
            b.convert(Conversion::SignedToFloat, byte, Scalar::F32)
        }
        Media::BitAlign => b.ternary(Ternary::FunnelRight, x, y, z),
        Media::ByteAlign => {
            let bits = b.binary_with(ShiftLeft, z, 3);
            b.ternary(Ternary::FunnelRight, x, y, bits)
        }
        Media::Lerp => {
            let means = [0, 8, 16, 24].map(|start| {
                let (p, q, round) = (part(b, x, start, 8), part(b, y, start, 8), part(b, z, start, 1));
                let sum = [q, round].into_iter().fold(p, |sum, next| b.binary(Add, sum, next));
                shift_right(b, base, sum, 1)
            });
            join(b, &means, 8)
        }
        Media::Sad(_) | Media::SadHi | Media::Sad4 | Media::MaskedSad => {
            let sum = differences(b, x, y, if let Media::Sad(width) = op { width } else { 8 }, op == Media::MaskedSad);
            let terms = match op {
                Media::SadHi => vec![b.binary_with(ShiftLeft, sum, 16)],
                Media::Sad4 => b.components(sum),
                _ => vec![sum],
            };
            terms.into_iter().fold(z, |total, term| b.binary(Add, total, term))
        }
        Media::QuadSad(masked) => {
            let sums = [0, 1, 2, 3].map(|index| {
                let window = shift_right(b, base, x, 8 * index);
                let window = b.resize(window, false, Scalar::I32);
                let sum = differences(b, window, y, 8, masked);
                let (sum, before) = (b.resize(sum, false, Scalar::I64), shift_right(b, base, z, 16 * index));
                b.binary(Add, before, sum)
            });
            join(b, &sums, 16)
        }
        Media::BitFieldMask => {
            let ones = low_bits(b, x);
            b.binary(ShiftLeft, ones, y)
        }
        Media::BitFieldExtract => {
            let right = if base.is_signed() { SignedShiftRight } else { UnsignedShiftRight };
            let (shifted, mask) = (b.binary(right, x, y), low_bits(b, z));
            let field = b.binary(And, shifted, mask);
            if base.is_signed() { sign_extend(b, field, z) } else { field }
        }
    }
}

/// A word with its lowest `count % 32` bits set.
fn low_bits(b: &mut Builder, count: Value) -> Value {
    let one = b.integer(b.ty(count), 1);
    let power = b.binary(ShiftLeft, one, count);
    b.binary(Subtract, power, one)
}
