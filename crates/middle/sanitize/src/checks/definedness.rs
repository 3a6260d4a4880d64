//! Follows undefined bits through arithmetic: beside each value is a *shadow*, an integer with those bits set.
//!
//! Copying an undefined value is no bug, and neither is masking it away. Carries are not followed, so that a finding is
//! never made up.

use abreast_ir::{Binary, Builder, Compare, Conversion, Op, Scalar, Ternary, Type, Unary, Value};

pub fn shadow_type(ty: Type) -> Type {
    ty.scalar().as_integer().into()
}

pub fn is_zero(builder: &Builder, shadow: Value) -> bool {
    builder.function.as_constant(shadow) == Some(0)
}

/// The bits, or truths, that are set in either.
pub fn either(builder: &mut Builder, a: Value, b: Value) -> Value {
    match (is_zero(builder, a), is_zero(builder, b)) {
        (true, _) => b,
        (_, true) => a,
        _ => builder.binary(Binary::Or, a, b),
    }
}

/// Whether any bit is set.
pub fn any(builder: &mut Builder, bits: Value) -> Value {
    let zero = builder.constant(builder.ty(bits), 0);
    match builder.ty(bits) {
        Type::BOOL => bits,
        _ if bits == zero => builder.boolean(false),
        _ => builder.compare(Compare::NotEqual, bits, zero),
    }
}

/// A shadow that is all undefined if any bit of another is.
pub fn spread(builder: &mut Builder, shadow: Value, to: Scalar) -> Value {
    let truth = any(builder, shadow);
    if is_zero(builder, truth) { builder.constant(to, 0) } else { builder.convert(Conversion::SignExtend, truth, to) }
}

/// The shadow of a pure operation's result.
pub fn propagate(builder: &mut Builder, op: Op, operands: &[Value], shadows: &[Value], to: Scalar) -> Value {
    use {Binary::*, Conversion::*};
    if shadows.iter().all(|&shadow| is_zero(builder, shadow)) {
        return builder.constant(to, 0);
    }
    // The operand that says how the others' bits move, if there is one.
    let steering = match op {
        Op::Bitcast => return shadows[0],
        Op::Unary(Unary::ByteSwap | Unary::BitReverse) | Op::Convert(Truncate | ZeroExtend | SignExtend) => {
            return builder.value(op, shadows, to);
        }
        Op::Binary(op @ (And | Or)) => {
            // An undefined bit shows unless the other operand's is defined and decides the result.
            let [a, b] = [0, 1].map(|index| {
                let passes = if op == And { operands[index] } else { builder.unary(Unary::Not, operands[index]) };
                let passes = either(builder, passes, shadows[index]);
                builder.binary(And, passes, shadows[1 - index])
            });
            return builder.binary(Or, a, b);
        }
        Op::Select => 0,
        Op::Binary(ShiftLeft | SignedShiftRight | UnsignedShiftRight | RotateLeft) => 1,
        Op::Ternary(Ternary::FunnelLeft | Ternary::FunnelRight | Ternary::BytePermute) => 2,
        _ => {
            let all = shadows[1..].iter().fold(shadows[0], |all, &shadow| either(builder, all, shadow));
            return if matches!(op, Op::Compare(_) | Op::Convert(_)) { spread(builder, all, to) } else { all };
        }
    };
    let mut moved = shadows.to_vec();
    moved[steering] = operands[steering];
    let (moved, steered) = (builder.value(op, &moved, to), spread(builder, shadows[steering], to));
    either(builder, moved, steered)
}
