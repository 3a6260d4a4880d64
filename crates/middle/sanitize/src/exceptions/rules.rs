//! Which exceptions each operation raises, as IEEE 754 and annex F of C define them.
//!
//! An operation is invalid if it makes a NaN from numbers, or takes a signalling one. If it makes an infinity from finite
//! numbers, it divides by zero at a pole, and overflows elsewhere. It underflows if its result is tiny and inexact.

use abreast_ir::shader::{ShaderOp, WaveOp};
use abreast_ir::{Binary, Builder, Compare, Conversion, Math, Op, Scalar, Ternary, Type, Unary, Value};

use super::classes::{Class, Tests, format_of};

/// The functions that only pick, round or take apart their operands, and so raise nothing.
const QUIET: &[Math] = {
    use Math::*;
    &[Copysign, Fract, Frexp, Maxmag, Minmag, Modf, Nan, Nextafter, Round, Clamp, Sign, Step, Faceforward]
};

/// The functions whose quick versions give no NaN or infinity where they should, with their other names.
const ROUGH: &[(Math, &[Math])] = {
    use Math::*;
    &[
        (Sin, &[NativeSin, HalfSin]),
        (Cos, &[NativeCos, HalfCos]),
        (Tan, &[NativeTan, HalfTan]),
        (Exp, &[NativeExp]),
        (Exp2, &[NativeExp2]),
        (Exp10, &[NativeExp10]),
        (Log, &[NativeLog, HalfLog]),
        (Log2, &[NativeLog2, HalfLog2]),
        (Log10, &[NativeLog10, HalfLog10]),
        (Powr, &[NativePowr, HalfPowr]),
        (Sincos, &[]),
        (Atan2, &[]),
        (Pow, &[]),
        (Pown, &[]),
    ]
};

/// The functions that are tiny near zero, and there exact only at zero itself.
const ODD_AT_ZERO: &[Math] = {
    use Math::*;
    &[
        Sin, Sincos, Sinh, Sinpi, Tan, Tanh, Tanpi, Asin, Asinh, Asinpi, Atan, Atanh, Atanpi, Expm1, Log1p, Erf,
        Degrees, Radians,
    ]
};

/// A truth for each exception, in the order of their bits.
type Truths = [Value; 4];

/// The exceptions of an operation as an `i32` of flags, unless it is one that raises none.
pub fn flags(b: &mut Builder, op: Op, operands: &[Value], result: Value, relaxed: bool) -> Option<Value> {
    use {Binary::*, Conversion::*};
    let (op, result) = match op {
        Op::Binary(FloatAdd | FloatSubtract | FloatMultiply | FloatDivide)
        | Op::Unary(Unary::FloatSqrt)
        | Op::Ternary(Ternary::Fma)
        | Op::Convert(FloatToFloat | FloatToSigned | FloatToUnsigned)
        | Op::ConvertRounded(FloatToFloat, _) => (op, result),
        Op::Convert(SignedToFloat | UnsignedToFloat) if b.ty(result).scalar() == Scalar::F16 => (op, result),
        Op::Shader(ShaderOp::Wave(
            WaveOp::Reduce(FloatAdd | FloatMultiply)
            | WaveOp::Prefix(FloatAdd | FloatMultiply)
            | WaveOp::MaskedPrefix(FloatAdd | FloatMultiply),
        )) => (op, result),
        Op::Math(Math::NativeSqrt) => (Op::Unary(Unary::FloatSqrt), result),
        Op::Math(Math::NativeDivide | Math::HalfDivide) => (Op::Binary(FloatDivide), result),
        Op::Math(Math::NativeRecip) => {
            let one = b.float(b.ty(result), 1.0);
            return flags(b, Op::Binary(FloatDivide), &[one, operands[0]], result, relaxed);
        }
        Op::Math(function) if !QUIET.contains(&function) => {
            match ROUGH.iter().find(|&&(full, quick)| relaxed && full == function || quick.contains(&function)) {
                Some(&(full, _)) => (Op::Math(full), accurately(b, full, operands, b.ty(result))),
                None => (op, result),
            }
        }
        _ => return None,
    };
    let takes_vectors_whole = matches!(op, Op::Math(function) if function.is_geometric());
    let mut flags = b.constant(Type::I32, 0);
    for index in 0..b.ty(result).count() {
        let inputs: Vec<Value> = match takes_vectors_whole {
            true => operands.iter().flat_map(|&operand| b.components(operand)).collect(),
            false => operands.iter().map(|&operand| b.extract(operand, index)).collect(),
        };
        let result = b.extract(result, index);
        for (truth, bit) in component(b, op, &inputs, result).into_iter().zip(0..) {
            let (set, clear) = (b.constant(Type::I32, 1 << bit), b.constant(Type::I32, 0));
            let flag = b.select(truth, set, clear);
            flags = b.binary(Or, flags, flag);
        }
    }
    Some(flags)
}

/// A function's result by way of doubles, which have no quick versions.
fn accurately(b: &mut Builder, function: Math, operands: &[Value], ty: Type) -> Value {
    let widen = |&operand: &Value| match b.ty(operand).scalar().is_float() {
        true => b.convert(Conversion::FloatToFloat, operand, Scalar::F64),
        false => operand,
    };
    let operands: Vec<Value> = operands.iter().map(widen).collect();
    let function = if function == Math::Sincos { Math::Sin } else { function };
    let wide = b.value(Op::Math(function), &operands, ty.with_scalar(Scalar::F64));
    b.convert(Conversion::FloatToFloat, wide, ty.scalar())
}

fn component(b: &mut Builder, op: Op, inputs: &[Value], result: Value) -> Truths {
    let no = b.boolean(false);
    if !b.ty(result).scalar().is_float() {
        return [has_no_integer(b, op, inputs[0], b.ty(result).scalar()), no, no, no];
    }
    let floats: Vec<Value> = inputs.iter().copied().filter(|&input| b.ty(input).scalar().is_float()).collect();
    let (mut takes_nan, mut takes_finite) = (b.any_is(&floats, Class::Nan), b.all_are(&floats, Class::Finite));
    if let Op::Shader(_) = op {
        takes_nan = b.value(Op::Shader(ShaderOp::Wave(WaveOp::Any)), &[takes_nan], Type::BOOL);
        takes_finite = b.value(Op::Shader(ShaderOp::Wave(WaveOp::All)), &[takes_finite], Type::BOOL);
    }
    let makes_nan = [b.is(result, Class::Nan), b.not(takes_nan)];
    let invalid = [b.all(&makes_nan), b.any_is(&floats, Class::SignallingNan)];
    let (huge, pole) = (is_huge(b, op, inputs[0], result), is_pole(b, op, inputs));
    let (tiny, inexact, elsewhere) = (b.is(result, Class::Tiny), is_inexact(b, op, inputs, result), b.not(pole));
    [
        b.any(&invalid),
        b.all(&[takes_finite, huge, pole]),
        b.all(&[takes_finite, huge, elsewhere]),
        b.all(&[takes_finite, tiny, inexact]),
    ]
}

/// Whether a conversion to an integer, or `ilogb`, is invalid.
fn has_no_integer(b: &mut Builder, op: Op, x: Value, to: Scalar) -> Value {
    let fits = match op {
        Op::Convert(conversion) => {
            let signed = conversion == Conversion::FloatToSigned;
            let end = 2f64.powi((to.bits() - u32::from(signed)) as i32);
            let x = b.convert(Conversion::FloatToFloat, x, b.ty(x).scalar().max(Scalar::F32));
            let whole = b.unary(Unary::Trunc, x);
            let below = b.compare_to(Compare::FloatLess, whole, if signed { -end } else { 0.0 });
            let within = [b.not(below), b.compare_to(Compare::FloatLess, whole, end)];
            b.all(&within)
        }
        _ => b.is(x, Class::Ordinary),
    };
    b.not(fits)
}

/// Whether the result is infinite, or would be if it were not rounded toward zero.
fn is_huge(b: &mut Builder, op: Op, x: Value, result: Value) -> Value {
    let infinite = b.is(result, Class::Infinite);
    if !matches!(op, Op::ConvertRounded(..)) || b.ty(x).scalar() <= b.ty(result).scalar() {
        return infinite;
    }
    let (size, end) = (b.unary(Unary::FloatAbs, x), 2f64.powi(format_of(b.ty(result).scalar()).1 as i32 + 1));
    let fits = b.compare_to(Compare::FloatLess, size, end);
    let huge = [infinite, b.not(fits)];
    b.any(&huge)
}

/// Whether an infinite result from these finite operands is exact.
fn is_pole(b: &mut Builder, op: Op, inputs: &[Value]) -> Value {
    use Math::*;
    match op {
        Op::Binary(Binary::FloatDivide) => b.is(inputs[1], Class::Zero),
        Op::Math(Log | Log2 | Log10 | Log1p | Logb | Atanh | Tanpi | Rsqrt | NativeRsqrt) => b.boolean(true),
        Op::Math(Pow | Pown | Powr | Rootn | Tgamma) => b.is(inputs[0], Class::Zero),
        Op::Math(Lgamma | LgammaR) => b.compare_to(Compare::FloatLessEqual, inputs[0], 0.0),
        _ => b.boolean(false),
    }
}

/// Whether a tiny result from these finite operands is inexact. That of a sum never is.
fn is_inexact(b: &mut Builder, op: Op, inputs: &[Value], result: Value) -> Value {
    use Math::*;
    let x = inputs[0];
    // Powers of two have exact powers and multiples, if those are in range.
    let unless_exact = |b: &mut Builder, base_suits: Value, power: Value| {
        let exact = [base_suits, b.is_whole(power), b.is(result, Class::Ordinary)];
        let exact = b.all(&exact);
        b.not(exact)
    };
    let truths = match op {
        Op::Binary(Binary::FloatMultiply) | Op::Ternary(Ternary::Fma) => vec![b.product_is_too_fine(x, inputs[1])],
        Op::Binary(Binary::FloatDivide) => vec![b.quotient_is_inexact(x, inputs[1], result)],
        Op::Convert(Conversion::FloatToFloat) | Op::ConvertRounded(..) => {
            let back = b.convert(Conversion::FloatToFloat, result, b.ty(x).scalar());
            vec![b.compare(Compare::FloatNotEqual, back, x)]
        }
        Op::Math(Dot) => {
            let (left, right) = inputs.split_at(inputs.len() / 2);
            let products: Vec<Value> = left.iter().zip(right).map(|(&p, &q)| b.product_is_too_fine(p, q)).collect();
            vec![b.any(&products)]
        }
        Op::Math(Exp | Exp10 | Erfc | Tgamma) => Vec::new(),
        Op::Math(Exp2) => {
            let yes = b.boolean(true);
            vec![unless_exact(b, yes, x)]
        }
        Op::Math(Pow | Pown | Powr | Rootn) => {
            let suits = [b.is_power_of_two(x), b.compare(Compare::FloatEqual, x, result)];
            let suits = b.any(&suits);
            vec![b.is(x, Class::Ordinary), unless_exact(b, suits, inputs[1])]
        }
        Op::Math(Ldexp) => {
            let opposite = b.unary(Unary::Negate, inputs[1]);
            let back = b.value(op, &[result, opposite], b.ty(x));
            vec![b.compare(Compare::FloatNotEqual, back, x)]
        }
        Op::Math(Atan2 | Atan2pi) => vec![b.is(x, Class::Ordinary)],
        Op::Math(Hypot) => vec![b.all_are(inputs, Class::Ordinary)],
        Op::Math(function) if ODD_AT_ZERO.contains(&function) => {
            let size = b.unary(Unary::FloatAbs, x);
            vec![b.is(x, Class::Ordinary), b.compare_to(Compare::FloatLess, size, 0.5)]
        }
        _ => vec![b.boolean(false)],
    };
    b.all(&truths)
}
