//! The integer and relational functions and the conversions, as primitive operations on scalars or vectors.

use crate::Base;
use abreast_ir::Binary::*;
use abreast_ir::{Builder, Compare, Conversion, Op, Rounding, Scalar, Ternary, Type, Unary, Value, evaluate};

/// A function of numbers that becomes a few primitive operations.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Arithmetic {
    Abs,
    AbsDiff,
    AddSat,
    SubSat,
    Hadd,
    Rhadd,
    Min,
    Max,
    Min3,
    Max3,
    Median3,
    Clamp,
    Mad24,
    MadHi,
    MadSat,
    Upsample,
    Bitselect,
    InsertField,
    /// With the flag, signed.
    ExtractField(bool),
    /// Of four bytes, with whether those of each operand are signed. A third operand is added with saturation.
    Dot([bool; 2]),
    Fma,
    Any,
    All,
}

/// A relational function of floats.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Test {
    /// With the flag, the operands are swapped.
    Compare(Compare, bool),
    LessOrGreater,
    Ordered,
    Unordered,
    Finite,
    Infinite,
    Nan,
    Normal,
    SignBit,
}

/// The least and greatest values of an integer type.
fn range(base: Base) -> (i128, i128) {
    let bits = base.scalar().bits();
    if base.is_signed() { (-1 << (bits - 1), (1 << (bits - 1)) - 1) } else { (0, (1 << bits) - 1) }
}

fn min(b: &mut Builder, base: Base, x: Value, y: Value) -> Value {
    if base.is_float() {
        let takes_y = b.compare(Compare::FloatLess, y, x);
        return b.select(takes_y, y, x);
    }
    b.binary(if base.is_signed() { SignedMin } else { UnsignedMin }, x, y)
}

fn max(b: &mut Builder, base: Base, x: Value, y: Value) -> Value {
    if base.is_float() {
        let takes_y = b.compare(Compare::FloatLess, x, y);
        return b.select(takes_y, y, x);
    }
    b.binary(if base.is_signed() { SignedMax } else { UnsignedMax }, x, y)
}

/// The absolute difference.
pub fn distance(b: &mut Builder, base: Base, x: Value, y: Value) -> Value {
    let (greater, less) = (max(b, base, x, y), min(b, base, x, y));
    b.binary(Subtract, greater, less)
}

/// A shift that suits the sign.
pub fn shift_right(b: &mut Builder, base: Base, x: Value, count: i64) -> Value {
    b.binary_with(if base.is_signed() { SignedShiftRight } else { UnsignedShiftRight }, x, count)
}

fn multiply_high(b: &mut Builder, base: Base, x: Value, y: Value) -> Value {
    b.binary(if base.is_signed() { SignedMultiplyHigh } else { UnsignedMultiplyHigh }, x, y)
}

/// All ones where `x` is negative.
fn sign_mask(b: &mut Builder, x: Value) -> Value {
    b.binary_with(SignedShiftRight, x, i64::from(b.ty(x).scalar().bits()) - 1)
}

fn is_negative(b: &mut Builder, x: Value) -> Value {
    let zero = b.integer(b.ty(x), 0);
    b.compare(Compare::SignedLess, x, zero)
}

/// The greatest signed value, or the least where `x` is negative.
fn extreme_like(b: &mut Builder, base: Base, x: Value) -> Value {
    let sign = sign_mask(b, x);
    b.binary_with(Xor, sign, range(base).1 as i64)
}

/// The lowest `count` bits, which may be none or all.
fn low_ones(b: &mut Builder, count: Value) -> Value {
    let (none, all, spare) = (b.integer(b.ty(count), 0), b.integer(b.ty(count), -1), b.unary(Unary::Negate, count));
    let (is_empty, ones) = (b.compare(Compare::Equal, count, none), b.binary(UnsignedShiftRight, all, spare));
    b.select(is_empty, none, ones)
}

/// A field of `count` bits, with its top one copied upward.
pub fn sign_extend(b: &mut Builder, field: Value, count: Value) -> Value {
    // Shift counts are taken modulo the width, so this moves the field to the top and back.
    let spare = b.unary(Unary::Negate, count);
    let top = b.binary(ShiftLeft, field, spare);
    b.binary(SignedShiftRight, top, spare)
}

/// `base` is the element type of the first argument. All arguments have the same count.
pub fn function(b: &mut Builder, op: Arithmetic, base: Base, values: &[Value]) -> Value {
    let [x, y, z] = [0, 1, 2].map(|index| values[index.min(values.len() - 1)]);
    match op {
        Arithmetic::Abs if base.is_signed() => b.unary(Unary::Abs, x),
        Arithmetic::Abs => x,
        Arithmetic::AbsDiff => distance(b, base, x, y),
        Arithmetic::AddSat | Arithmetic::SubSat => saturating(b, base, op == Arithmetic::AddSat, x, y),
        Arithmetic::Hadd | Arithmetic::Rhadd => {
            let (keep, finish) = if op == Arithmetic::Hadd { (And, Add) } else { (Or, Subtract) };
            let (kept, different) = (b.binary(keep, x, y), b.binary(Xor, x, y));
            let half = shift_right(b, base, different, 1);
            b.binary(finish, kept, half)
        }
        Arithmetic::Min => min(b, base, x, y),
        Arithmetic::Max => max(b, base, x, y),
        Arithmetic::Min3 => [y, z].into_iter().fold(x, |least, next| min(b, base, least, next)),
        Arithmetic::Max3 => [y, z].into_iter().fold(x, |greatest, next| max(b, base, greatest, next)),
        Arithmetic::Median3 => {
            let (low, high) = (min(b, base, x, y), max(b, base, x, y));
            function(b, Arithmetic::Clamp, base, &[z, low, high])
        }
        Arithmetic::Clamp => {
            let raised = max(b, base, x, y);
            min(b, base, raised, z)
        }
        Arithmetic::Mad24 | Arithmetic::MadHi => {
            let product = if op == Arithmetic::Mad24 { b.binary(Multiply, x, y) } else { multiply_high(b, base, x, y) };
            b.binary(Add, product, z)
        }
        Arithmetic::MadSat => saturating_multiply_add(b, base, x, y, z),
        Arithmetic::Upsample => {
            let wide = Base::integer(2 * base.size(), false).scalar();
            let (high, low) = (b.resize(x, false, wide), b.resize(y, false, wide));
            let high = b.binary_with(ShiftLeft, high, base.scalar().bits().into());
            b.binary(Or, high, low)
        }
        Arithmetic::Bitselect => {
            let ty = b.ty(x);
            let [x, y, z] = [x, y, z].map(|value| b.bitcast(value, ty.with_scalar(ty.scalar().as_integer())));
            let different = b.binary(Xor, x, y);
            let flipped = b.binary(And, different, z);
            let bits = b.binary(Xor, x, flipped);
            b.bitcast(bits, ty)
        }
        Arithmetic::InsertField => {
            let (offset, count) = (b.resize(z, false, base.scalar()), b.resize(values[3], false, base.scalar()));
            let ones = low_ones(b, count);
            let (field, mask) = (b.binary(ShiftLeft, y, offset), b.binary(ShiftLeft, ones, offset));
            function(b, Arithmetic::Bitselect, base, &[x, field, mask])
        }
        Arithmetic::ExtractField(is_signed) => {
            let (offset, count) = (b.resize(y, false, base.scalar()), b.resize(z, false, base.scalar()));
            let (shifted, ones) = (b.binary(UnsignedShiftRight, x, offset), low_ones(b, count));
            let field = b.binary(And, shifted, ones);
            if is_signed { sign_extend(b, field, count) } else { field }
        }
        Arithmetic::Dot(are_signed) => {
            let ([p, q], zero) = ([x, y].map(|bytes| b.bitcast(bytes, Type::I32)), b.constant(Type::I32, 0));
            let sum = b.ternary(Ternary::Dot(u8::from(are_signed[0]) | u8::from(are_signed[1]) << 1), p, q, zero);
            let result = Base::integer(4, are_signed.contains(&true));
            if values.len() == 3 { saturating(b, result, true, sum, z) } else { sum }
        }
        Arithmetic::Fma => b.ternary(Ternary::Fma, x, y, z),
        Arithmetic::Any | Arithmetic::All => {
            let combine = if op == Arithmetic::Any { Or } else { And };
            let all = b.components(x).into_iter().reduce(|p, q| b.binary(combine, p, q)).unwrap_or(x);
            let truth = is_negative(b, all);
            b.convert(Conversion::ZeroExtend, truth, Scalar::I32)
        }
    }
}

/// A sum or a difference that stops at the ends of its range.
pub fn saturating(b: &mut Builder, base: Base, adds: bool, x: Value, y: Value) -> Value {
    let op = if adds { Add } else { Subtract };
    if !base.is_signed() {
        let room = if adds { b.unary(Unary::Not, x) } else { x };
        let step = b.binary(UnsignedMin, room, y);
        return b.binary(op, x, step);
    }
    // It has overflowed where the result moved from `x` the other way than `y` asks.
    let result = b.binary(op, x, y);
    let (low, high) = if adds { (result, x) } else { (x, result) };
    let (moved, asked) = (b.compare(Compare::SignedLess, low, high), is_negative(b, y));
    let (overflowed, limit) = (b.binary(Xor, moved, asked), extreme_like(b, base, x));
    b.select(overflowed, limit, result)
}

/// Adds `z` to the product at twice the width, and tests whether the upper half is only the lower one's extension.
fn saturating_multiply_add(b: &mut Builder, base: Base, x: Value, y: Value, z: Value) -> Value {
    let (low, high) = (b.binary(Multiply, x, y), multiply_high(b, base, x, y));
    let sum = b.binary(Add, low, z);
    let carried = b.compare(Compare::UnsignedLess, sum, low);
    let carry = b.convert(Conversion::ZeroExtend, carried, base.scalar());
    let mut high = b.binary(Add, high, carry);
    let (extension, limit) = if base.is_signed() {
        let upper_z = sign_mask(b, z);
        high = b.binary(Add, high, upper_z);
        (sign_mask(b, sum), extreme_like(b, base, high))
    } else {
        (b.integer(b.ty(x), 0), b.integer(b.ty(x), -1))
    };
    let fits = b.compare(Compare::Equal, high, extension);
    b.select(fits, sum, limit)
}

/// Gives a `bool` for each component.
pub fn test(b: &mut Builder, test: Test, values: &[Value]) -> Value {
    let (x, y, ty) = (values[0], values[values.len() - 1], b.ty(values[0]));
    // The classes are told apart by their bits, which raises no floating-point exception.
    let (integers, sign) = (ty.with_scalar(ty.scalar().as_integer()), ty.scalar().sign_bit());
    let infinity = evaluate::float_bits(ty.scalar(), f64::INFINITY);
    let least_normal = sign - infinity;
    let mut magnitude_is = |compare, minus: u64, bound| {
        let bits = b.bitcast(x, integers);
        let mut magnitude = b.binary_with(And, bits, (sign - 1) as i64);
        if minus != 0 {
            magnitude = b.binary_with(Subtract, magnitude, minus as i64);
        }
        let bound = b.constant(integers, bound);
        b.compare(compare, magnitude, bound)
    };
    match test {
        Test::Finite => magnitude_is(Compare::SignedLess, 0, infinity),
        Test::Infinite => magnitude_is(Compare::Equal, 0, infinity),
        Test::Normal => magnitude_is(Compare::UnsignedLess, least_normal, infinity - least_normal),
        Test::Nan => b.compare(Compare::FloatNotEqual, x, x),
        Test::Compare(op, false) => b.compare(op, x, y),
        Test::Compare(op, true) => b.compare(op, y, x),
        Test::LessOrGreater | Test::Ordered | Test::Unordered => {
            let (op, [p, q], combine) = match test {
                Test::LessOrGreater => (Compare::FloatLess, [y, x], Or),
                Test::Ordered => (Compare::FloatEqual, [x, y], And),
                _ => (Compare::FloatNotEqual, [x, y], Or),
            };
            let (first, second) = (b.compare(op, x, p), b.compare(op, y, q));
            b.binary(combine, first, second)
        }
        Test::SignBit => {
            let bits = b.bitcast(x, integers);
            is_negative(b, bits)
        }
    }
}

/// `select`: a vector's component chooses by its top bit, and a scalar by any.
pub fn choose(b: &mut Builder, clear: Value, set: Value, choice: Value) -> Value {
    let zero = b.integer(b.ty(choice), 0);
    let is_set =
        b.compare(if b.ty(choice).count() > 1 { Compare::SignedLess } else { Compare::NotEqual }, choice, zero);
    b.select(is_set, set, clear)
}

/// `convert_type`. A conversion from a float to an integer always saturates.
pub fn convert(
    b: &mut Builder,
    mut x: Value,
    from: Base,
    to: Base,
    saturate: bool,
    rounding: Option<Rounding>,
) -> Value {
    let conversion = from.conversion_to(to);
    match (from.is_float(), to.is_float(), rounding) {
        (false, false, _) if saturate => {
            let ((from_least, from_greatest), (least, greatest)) = (range(from), range(to));
            if from_least < least {
                x = b.binary_with(SignedMax, x, least as i64);
            }
            if from_greatest > greatest {
                x = b.binary_with(if from.is_signed() { SignedMin } else { UnsignedMin }, x, greatest as i64);
            }
        }
        (true, false, Some(Rounding::Nearest)) => x = b.unary(Unary::RoundEven, x),
        (true, false, Some(Rounding::Up)) => x = b.unary(Unary::Ceiling, x),
        (true, false, Some(Rounding::Down)) => x = b.unary(Unary::Floor, x),
        (_, true, Some(rounding)) if rounding != Rounding::Nearest && from.size() >= to.size() => {
            let ty = b.ty(x).with_scalar(to.scalar());
            return conversion.map_or(x, |conversion| b.value(Op::ConvertRounded(conversion, rounding), &[x], ty));
        }
        _ => {}
    }
    // Saturation that was asked for is no floating-point exception, and those are looked for only at a span.
    let span = if saturate { std::mem::take(&mut b.span) } else { b.span };
    let converted = conversion.map_or(x, |conversion| b.convert(conversion, x, to.scalar()));
    b.span = span;
    converted
}
