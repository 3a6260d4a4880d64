//! A work-item's place in its launch.

use abreast_ir::{Binary, Builder, Compare, Op, Type, Value, WorkItem};

/// The `i64` answer for one dimension.
pub fn ask(b: &mut Builder, question: WorkItem, dimension: u8) -> Value {
    b.value(Op::WorkItem(question, dimension), &[], Type::I64)
}

/// The answer for an `i32` dimension. Past the third, sizes are 1 and ids 0.
pub fn ask_any(b: &mut Builder, question: WorkItem, dimension: Value) -> Value {
    use WorkItem::*;
    let is_size = matches!(question, GlobalSize | LocalSize | EnqueuedLocalSize | GroupCount);
    let beyond = b.integer(Type::I64, is_size.into());
    match b.function.as_constant(dimension) {
        Some(known @ 0..3) => ask(b, question, known as u8),
        Some(_) => beyond,
        None => (0..3).fold(beyond, |answer, candidate| {
            let (number, here) = (b.integer(Type::I32, candidate.into()), ask(b, question, candidate));
            let is_here = b.compare(Compare::Equal, dimension, number);
            b.select(is_here, here, answer)
        }),
    }
}

/// A work-item's number in its group or launch, and how many there are.
pub fn linear_id(b: &mut Builder, place: WorkItem, length: WorkItem) -> (Value, Value) {
    let (mut id, mut count) = (b.integer(Type::I64, 0), b.integer(Type::I64, 1));
    for dimension in 0..3 {
        let (mut here, length) = (ask(b, place, dimension), ask(b, length, dimension));
        if place == WorkItem::GlobalId {
            let offset = ask(b, WorkItem::GlobalOffset, dimension);
            here = b.binary(Binary::Subtract, here, offset);
        }
        let before = b.binary(Binary::Multiply, here, count);
        id = b.binary(Binary::Add, id, before);
        count = b.binary(Binary::Multiply, count, length);
    }
    (id, count)
}
