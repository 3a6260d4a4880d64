//! Integer arithmetic that reports its overflow or its carry.

use crate::types::Base;
use abreast_ir::Binary::{Add, Multiply, Or, SignedShiftRight, Subtract, UnsignedMultiplyHigh};
use abreast_ir::{Binary, Builder, Compare, Scalar, Value};

/// A number in two's complement, as its low and high words.
type Wide = (Value, Value);

fn widen(b: &mut Builder, value: Value, base: Base, word: Scalar) -> Wide {
    let low = b.resize(value, base.is_signed(), word);
    let high = match base.is_signed() {
        true => b.binary_with(SignedShiftRight, low, i64::from(word.bits()) - 1),
        false => b.integer(word, 0),
    };
    (low, high)
}

/// A sum or difference, and whether it carried or borrowed.
fn carrying(b: &mut Builder, op: Binary, x: Value, y: Value) -> (Value, Value) {
    let result = b.binary(op, x, y);
    let (less, greater) = if op == Add { (result, x) } else { (x, y) };
    (result, b.compare(Compare::UnsignedLess, less, greater))
}

/// What a result of type `to` keeps of the exact one, and whether it lost anything. The operands may be of any types.
pub(super) fn checked(b: &mut Builder, op: Binary, operands: [(Value, Base); 2], to: Base) -> (Value, Value) {
    // Two words as wide as the widest type tell every result that fits from every one that does not.
    let word = operands.iter().fold(to.promoted(), |widest, &(_, base)| widest.max(base)).scalar();
    let [(x, x_high), (y, y_high)] = operands.map(|(value, base)| widen(b, value, base, word));
    let (low, high) = if op == Multiply {
        let crossed = [b.binary(Multiply, x, y_high), b.binary(Multiply, x_high, y)];
        let high = b.binary(UnsignedMultiplyHigh, x, y);
        (b.binary(Multiply, x, y), crossed.into_iter().fold(high, |sum, term| b.binary(Add, sum, term)))
    } else {
        let ((low, carried), high) = (carrying(b, op, x, y), b.binary(op, x_high, y_high));
        let carry = b.resize(carried, false, word);
        (low, b.binary(op, high, carry))
    };
    let kept = b.resize(low, false, to.scalar());
    let (kept_low, kept_high) = widen(b, kept, to, word);
    let differences = (b.compare(Compare::NotEqual, kept_low, low), b.compare(Compare::NotEqual, kept_high, high));
    (kept, b.binary(Or, differences.0, differences.1))
}

/// `x + y + carry` or `x - y - carry`, and the next carry.
pub(super) fn with_carry(b: &mut Builder, op: Binary, x: Value, y: Value, carry: Value) -> (Value, Value) {
    debug_assert!(op == Add || op == Subtract);
    let (partial, first) = carrying(b, op, x, y);
    let (result, second) = carrying(b, op, partial, carry);
    let carried = b.binary(Or, first, second);
    (result, b.resize(carried, false, b.ty(x).scalar()))
}
