//! Scalar arithmetic within the flat form's limits, and the folding that keeps address arithmetic short.

use abreast_ir::{Binary, Builder, Compare, Conversion, Op, Scalar, Ternary, Type, Unary, Value, evaluate};

/// An operation, or its value if all its operands are constants.
pub(crate) fn folded(builder: &mut Builder, op: Op, operands: &[Value], to: Scalar) -> Value {
    let mut bits = [0; 3];
    for (bits, &operand) in bits.iter_mut().zip(operands) {
        let Some(constant) = builder.function.as_constant(operand) else { return builder.value(op, operands, to) };
        *bits = constant;
    }
    let result = evaluate::operation(op, builder.ty(operands[0]).scalar(), to, &bits[..operands.len()]);
    builder.constant(to, result.expect("the operation is primitive"))
}

/// An integer operation with a constant, which may be its identity.
pub(crate) fn with_constant(builder: &mut Builder, op: Binary, value: Value, constant: i64) -> Value {
    if constant == i64::from(op == Binary::Multiply) {
        return value;
    }
    let ty = builder.ty(value);
    let constant = builder.integer(ty, constant);
    folded(builder, Op::Binary(op), &[value, constant], ty.scalar())
}

/// The sum of two `i64`s. Constants go to the right and join up, so that a chain of fields is one addition.
pub(crate) fn sum(builder: &mut Builder, a: Value, b: Value) -> Value {
    match (builder.function.as_constant(a), builder.function.as_constant(b)) {
        (_, Some(b)) => displace(builder, a, b as i64),
        (Some(a), _) => displace(builder, b, a as i64),
        _ => builder.binary(Binary::Add, a, b),
    }
}

/// An `i64` plus a constant.
pub(crate) fn displace(builder: &mut Builder, offset: Value, bytes: i64) -> Value {
    if let Some((Op::Binary(Binary::Add), &[base, earlier])) = builder.function.as_result(offset)
        && let Some(earlier) = builder.function.as_constant(earlier)
        && bytes != 0
    {
        return with_constant(builder, Binary::Add, base, bytes.wrapping_add(earlier as i64));
    }
    with_constant(builder, Binary::Add, offset, bytes)
}

/// An element-wise operation on scalars.
pub(crate) fn scalar_operation(builder: &mut Builder, op: Op, operands: &[Value], to: Scalar) -> Value {
    match op {
        Op::Convert(conversion) => convert(builder, conversion, operands[0], to),
        _ if builder.ty(operands[0]) != Type::F16 => builder.value(op, operands, to),
        Op::Unary(op @ (Unary::FloatNegate | Unary::FloatAbs)) => {
            let (op, mask) = if op == Unary::FloatAbs { (Binary::And, 0x7fff) } else { (Binary::Xor, 0x8000) };
            let bits = builder.bitcast(operands[0], Type::I16);
            let bits = builder.binary_with(op, bits, mask);
            builder.bitcast(bits, Type::F16)
        }
        // A float would round the sum, perhaps onto a tie between two halves.
        Op::Ternary(Ternary::Fma) => {
            let mut widen = |half| convert(builder, Conversion::FloatToFloat, half, Scalar::F64);
            let operands = [widen(operands[0]), widen(operands[1]), widen(operands[2])];
            let exact = builder.value(op, &operands, Scalar::F64);
            convert(builder, Conversion::FloatToFloat, exact, to)
        }
        // A float has more than twice a half's digits, so rounding twice gives the same.
        _ => {
            let operands: Vec<Value> = operands.iter().map(|&half| resize_float(builder, half, Scalar::F32)).collect();
            let result = builder.value(op, &operands, if to == Scalar::F16 { Scalar::F32 } else { to });
            resize_float(builder, result, to)
        }
    }
}

fn resize_float(builder: &mut Builder, value: Value, to: Scalar) -> Value {
    builder.convert(Conversion::FloatToFloat, value, to)
}

fn convert(builder: &mut Builder, conversion: Conversion, value: Value, to: Scalar) -> Value {
    use {Conversion::*, Scalar::*};
    match (conversion, builder.ty(value).scalar(), to) {
        (_, F16, _) => {
            let single = resize_float(builder, value, F32);
            convert(builder, conversion, single, to)
        }
        (_, from, F16) => {
            // An integer that a float rounds is far beyond a half's range.
            let single =
                if from == F64 { round_to_odd(builder, value) } else { convert(builder, conversion, value, F32) };
            resize_float(builder, single, F16)
        }
        (SignedToFloat | UnsignedToFloat, I8 | I16, _) => {
            let word = builder.resize(value, conversion == SignedToFloat, I32);
            builder.convert(SignedToFloat, word, to)
        }
        (FloatToSigned | FloatToUnsigned, _, I8 | I16) => {
            let least = if conversion == FloatToSigned { to.signed(to.sign_bit()) } else { 0 };
            let word = builder.convert(FloatToSigned, value, I32);
            let word = builder.binary_with(Binary::SignedMax, word, least);
            let word = builder.binary_with(Binary::SignedMin, word, least + to.mask() as i64);
            builder.convert(Truncate, word, to)
        }
        _ => builder.convert(conversion, value, to),
    }
}

/// A double as a float whose last bit records inexactness, so that rounding it to a half is the only rounding.
fn round_to_odd(builder: &mut Builder, double: Value) -> Value {
    let nearest = resize_float(builder, double, Scalar::F32);
    let back = resize_float(builder, nearest, Scalar::F64);
    let [wanted, got] = [double, back].map(|value| builder.unary(Unary::FloatAbs, value));
    let [too_large, inexact] = [Compare::FloatLess, Compare::FloatNotEqual].map(|compare| {
        let truth = builder.compare(compare, wanted, got);
        builder.convert(Conversion::ZeroExtend, truth, Scalar::I32)
    });
    let bits = builder.bitcast(nearest, Type::I32);
    let toward_zero = builder.binary(Binary::Subtract, bits, too_large);
    let odd = builder.binary(Binary::Or, toward_zero, inexact);
    builder.bitcast(odd, Type::F32)
}

/// The same bits, lowest first, as scalars of another type.
pub(crate) fn repack(builder: &mut Builder, parts: &[Value], to: Scalar) -> Vec<Value> {
    let from = builder.ty(parts[0]).scalar();
    if from.bits() == to.bits() {
        return parts.iter().map(|&part| builder.bitcast(part, to)).collect();
    }
    let parts: Vec<Value> = parts.iter().map(|&part| builder.bitcast(part, from.as_integer())).collect();
    let mut integers = Vec::new();
    if from.bits() > to.bits() {
        for &part in &parts {
            for shift in (0..from.bits()).step_by(to.bits() as usize) {
                let shifted = with_constant(builder, Binary::UnsignedShiftRight, part, shift.into());
                integers.push(builder.convert(Conversion::Truncate, shifted, to.as_integer()));
            }
        }
    } else {
        for pieces in parts.chunks((to.bits() / from.bits()) as usize) {
            let mut whole = builder.convert(Conversion::ZeroExtend, pieces[0], to.as_integer());
            for (index, &piece) in (1..).zip(&pieces[1..]) {
                let piece = builder.convert(Conversion::ZeroExtend, piece, to.as_integer());
                let piece = builder.binary_with(Binary::ShiftLeft, piece, (index * from.bits()).into());
                whole = builder.binary(Binary::Or, whole, piece);
            }
            integers.push(whole);
        }
    }
    integers.into_iter().map(|integer| builder.bitcast(integer, to)).collect()
}
