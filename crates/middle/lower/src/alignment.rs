//! How far a step leaves a pointer aligned, whatever its type promises.

use abreast_ir::{Binary, Function, Op, Value};

/// No device moves more bytes at once, so no more alignment matters.
pub(crate) const MOST: u32 = 16;
/// How many operations of an offset are looked through. A typed step needs one.
const DEPTH: u32 = 4;

/// The alignment of so many bytes from an aligned start.
pub(crate) fn of_bytes(bytes: u32) -> u32 {
    1 << (bytes | MOST).trailing_zeros()
}

/// The alignment that the bytes which an operation adds to a pointer are sure to have.
pub(crate) fn of_step(function: &Function, op: Op, operands: &[Value]) -> u32 {
    match op {
        Op::Offset => of_value(function, operands[1], DEPTH),
        Op::Field { offset, .. } => of_bytes(offset),
        Op::Element { stride } => of_bytes(of_bytes(stride) * of_value(function, operands[1], DEPTH)),
        _ => MOST,
    }
}

fn of_value(function: &Function, value: Value, depth: u32) -> u32 {
    if let Some(bits) = function.as_constant(value) {
        return of_bytes(bits as u32);
    }
    let Some((op, operands)) = function.as_result(value).filter(|_| depth > 0) else { return 1 };
    let operand = |index: usize| of_value(function, operands[index], depth - 1);
    match op {
        Op::Binary(Binary::Add | Binary::Subtract) => operand(0).min(operand(1)),
        Op::Binary(Binary::Multiply) => of_bytes(operand(0) * operand(1)),
        Op::Binary(Binary::ShiftLeft) => {
            let count =
                function.as_constant(operands[1]).map_or(0, |count| count as u32 % function.ty(value).scalar().bits());
            of_bytes(operand(0) << count.min(MOST.ilog2()))
        }
        Op::Binary(Binary::And) => operand(0).max(operand(1)),
        Op::Select => operand(1).min(operand(2)),
        Op::Convert(_) if function.ty(operands[0]).scalar().is_integer() => operand(0),
        _ => 1,
    }
}
