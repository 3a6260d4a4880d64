//! `memcpy`, `memmove`, `memset` and `memcmp`: one instruction where the size is known, and else a loop over bytes.

use abreast_ir::{Access, Binary, Builder, Compare, Op, Scalar, Space, Type, Unroll, Value};

const BYTE: Access = Access::aligned(1);
/// No variable has more bytes, and so no instruction need move more.
const LARGEST: u64 = 1 << 30;

/// A function of `<string.h>`. Where there is a number, it is the alignment of the pointers.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Bytes {
    Copy(u16),
    Move,
    Set(u16),
    Compare,
}

/// Gives the first pointer, or for a comparison the difference of the first bytes that differ.
pub fn function(b: &mut Builder, op: Bytes, first: Value, second: Value, count: Value) -> Value {
    let size = b.function.as_constant(count).filter(|size| (1..=LARGEST).contains(size));
    let dividing = |align: u16, size: u64| Access::aligned(1 << (size | u64::from(align)).trailing_zeros()).align;
    match (op, size) {
        (Bytes::Copy(align), Some(size)) => {
            b.effect(Op::Copy { size: size as u32, align: dividing(align, size) }, &[first, second]);
        }
        (Bytes::Set(align), Some(size)) if b.function.as_constant(second) == Some(0) => {
            b.effect(Op::Clear { size: size as u32, align: dividing(align, size) }, &[first]);
        }
        (Bytes::Compare, _) => return each_byte(b, op, first, second, count),
        _ => _ = each_byte(b, op, first, second, count),
    }
    first
}

fn each_byte(b: &mut Builder, op: Bytes, first: Value, second: Value, count: Value) -> Value {
    let (start, no_difference) = (b.integer(Type::I64, 0), b.integer(Type::I32, 0));
    let (label, parameters) = b.begin_loop(&[start], &[Type::I32], Unroll::Default);
    let done = parameters[0];
    let is_finished = b.compare(Compare::UnsignedLessEqual, count, done);
    b.break_if(is_finished, label, &[no_difference]);
    let next = b.binary_with(Binary::Add, done, 1);

    let mut index = done;
    let [to, from] = [first, second].map(|pointer| b.ty(pointer).space());
    if op == Bytes::Move && to.zip(from).is_some_and(|(to, from)| to.overlaps(from)) {
        let [first, second] = [first, second].map(|it| if to == from { it } else { b.cast_space(it, Space::Generic) });
        // A move to a later place starts from the end, so that it reads each byte before it overwrites it.
        let (is_later, from_end) =
            (b.compare(Compare::UnsignedLess, second, first), b.binary(Binary::Subtract, count, next));
        index = b.select(is_later, from_end, done);
    }
    let target = b.offset(first, index);
    let mut byte = second;
    if !matches!(op, Bytes::Set(_)) {
        let source = b.offset(second, index);
        byte = b.load(source, Type::I8, BYTE);
    }
    if op == Bytes::Compare {
        let own = b.load(target, Type::I8, BYTE);
        let (own, other) = (b.resize(own, false, Scalar::I32), b.resize(byte, false, Scalar::I32));
        let (differs, difference) = (b.compare(Compare::NotEqual, own, other), b.binary(Binary::Subtract, own, other));
        b.break_if(differs, label, &[difference]);
    } else {
        b.store(target, byte, BYTE);
    }
    b.continue_(label, &[next]);
    b.end()[0]
}
