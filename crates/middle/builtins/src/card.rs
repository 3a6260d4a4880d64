//! The `float` functions that a card has its own means for.
//!
//! Its approximate instructions stay in the module as [`Op::Math`] on scalars, for the back end to print. Each formula
//! here is within the specification's bound for `-cl-fast-relaxed-math`. The instructions for sines and logarithms
//! have an absolute error, which `half_*` does not allow, so those functions stay with the library.

use std::f64::consts::{LN_2, LOG2_10, LOG2_E, LOG10_2};

use abreast_ir::Binary::{FloatAdd, FloatDivide, FloatMultiply, FloatSubtract};
use abreast_ir::Compare::FloatLess;
use abreast_ir::Unary::{FloatAbs, FloatSqrt};
use abreast_ir::{Builder, Math, Op, Scalar, Type, Value};

use crate::Accuracy;
use crate::formulas::{dot, fma, spread, times};

/// Below this, two terms of the series are a closer `tanh` than the exponential, whose error is absolute.
const SMALL_TANH: f64 = 1.0 / 32.0;

/// The function that takes the place of an operation of `float`s on a card, if any does.
pub(crate) fn substitute(op: Op, accuracy: Accuracy) -> Option<Math> {
    use Math::*;
    let relaxed = match op {
        Op::Math(function @ (FastLength | FastDistance | FastNormalize | HalfDivide)) => return Some(function),
        Op::Math(function) if function.name().starts_with("native_") => return Some(function),
        Op::Math(Rsqrt) if accuracy == Accuracy::Full => return Some(Rsqrt),
        Op::Binary(FloatDivide) => NativeDivide,
        Op::Unary(FloatSqrt) => NativeSqrt,
        Op::Math(Rsqrt) => NativeRsqrt,
        Op::Math(Sin) => NativeSin,
        Op::Math(Cos) => NativeCos,
        Op::Math(Tan) => NativeTan,
        Op::Math(Exp) => NativeExp,
        Op::Math(Exp2) => NativeExp2,
        Op::Math(Exp10) => NativeExp10,
        Op::Math(Log2) => NativeLog2,
        Op::Math(Log10) => NativeLog10,
        Op::Math(Powr) => NativePowr,
        Op::Math(Length) => FastLength,
        Op::Math(Distance) => FastDistance,
        Op::Math(Normalize) => FastNormalize,
        Op::Math(function @ (Log | Sincos | Tanh)) => function,
        _ => return None,
    };
    (accuracy == Accuracy::Relaxed).then_some(relaxed)
}

/// The results of a function that [`substitute`] has given.
pub(crate) fn expand(b: &mut Builder, function: Math, operands: &[Value]) -> Vec<Value> {
    match (function, operands) {
        (Math::Sincos, _) => [Math::NativeSin, Math::NativeCos].map(|part| expand(b, part, operands)[0]).into(),
        (Math::FastDistance, &[p, q]) => {
            let difference = b.binary(FloatSubtract, p, q);
            expand(b, Math::FastLength, &[difference])
        }
        (Math::FastLength, &[p]) => {
            let square = dot(b, p, p);
            vec![instruction(b, Math::NativeSqrt, &[square])]
        }
        (Math::FastNormalize, &[p]) => {
            // The instruction takes a subnormal number for zero.
            let (square, least) = (dot(b, p, p), b.float(Type::F32, f32::MIN_POSITIVE.into()));
            let (is_zero, one) = (b.compare(FloatLess, square, least), b.float(Type::F32, 1.0));
            let inverse = instruction(b, Math::NativeRsqrt, &[square]);
            let factor = b.select(is_zero, one, inverse);
            let factor = spread(b, factor, b.ty(p));
            vec![b.binary(FloatMultiply, p, factor)]
        }
        _ => {
            let count = b.ty(operands[0]).count();
            let each_component = |index| {
                let scalars: Vec<Value> = operands.iter().map(|&operand| b.extract(operand, index)).collect();
                scalar(b, function, &scalars)
            };
            let components: Vec<Value> = (0..count).map(each_component).collect();
            vec![b.construct(&components)]
        }
    }
}

fn instruction(b: &mut Builder, function: Math, operands: &[Value]) -> Value {
    b.value(Op::Math(function), operands, Scalar::F32)
}

fn exp2_of_multiple(b: &mut Builder, x: Value, factor: f64) -> Value {
    let exponent = times(b, x, factor);
    instruction(b, Math::NativeExp2, &[exponent])
}

fn multiple_of_log2(b: &mut Builder, x: Value, factor: f64) -> Value {
    let logarithm = instruction(b, Math::NativeLog2, &[x]);
    times(b, logarithm, factor)
}

fn scalar(b: &mut Builder, function: Math, operands: &[Value]) -> Value {
    match (function, operands) {
        (Math::NativeExp, &[x]) => exp2_of_multiple(b, x, LOG2_E),
        (Math::NativeExp10, &[x]) => exp2_of_multiple(b, x, LOG2_10),
        (Math::NativeLog, &[x]) => multiple_of_log2(b, x, LN_2),
        (Math::NativeLog10, &[x]) => multiple_of_log2(b, x, LOG10_2),
        (Math::NativePowr, &[x, y]) => {
            let logarithm = instruction(b, Math::NativeLog2, &[x]);
            let exponent = b.binary(FloatMultiply, y, logarithm);
            instruction(b, Math::NativeExp2, &[exponent])
        }
        (Math::NativeTan, _) => {
            let sides = [Math::NativeSin, Math::NativeCos].map(|side| instruction(b, side, operands));
            scalar(b, Math::NativeDivide, &sides)
        }
        // As a product, the reciprocal is shared among the divisions by one number, and leaves loops.
        (Math::NativeDivide, &[x, y]) => {
            let inverse = scalar(b, Math::NativeRecip, &[y]);
            b.binary(FloatMultiply, x, inverse)
        }
        (Math::NativeRecip, &[x]) => match b.function.as_result(x) {
            Some((Op::Math(Math::NativeSqrt), &[square])) => instruction(b, Math::NativeRsqrt, &[square]),
            _ if b.function.as_constant(x).is_some() => {
                let one = b.float(Type::F32, 1.0);
                b.binary(FloatDivide, one, x)
            }
            _ => instruction(b, function, operands),
        },
        (Math::Log, &[x]) => log(b, x),
        (Math::Tanh, &[x]) => tanh(b, x),
        _ => instruction(b, function, operands),
    }
}

/// Just outside one half to two, `native_log` is 3.3 ULP out where 3 are allowed. So the argument takes a step inward.
fn log(b: &mut Builder, x: Value) -> Value {
    let [zero, half, one, two, up, down] = [0.0, 0.5, 1.0, 2.0, LN_2, -LN_2].map(|it| b.float(Type::F32, it));
    let (is_small, is_large) = (b.compare(FloatLess, x, half), b.compare(FloatLess, two, x));
    let [factor, offset] = [[two, one, half], [down, zero, up]].map(|[small, middle, large]| {
        let not_small = b.select(is_large, large, middle);
        b.select(is_small, small, not_small)
    });
    let scaled = b.binary(FloatMultiply, x, factor);
    let logarithm = instruction(b, Math::NativeLog2, &[scaled]);
    fma(b, logarithm, up, offset)
}

/// `1 - 2 / (e^2x + 1)`.
fn tanh(b: &mut Builder, x: Value) -> Value {
    let [one, minus_two, minus_third, small] = [1.0, -2.0, -1.0 / 3.0, SMALL_TANH].map(|it| b.float(Type::F32, it));
    let power = exp2_of_multiple(b, x, 2.0 * LOG2_E);
    let sum = b.binary(FloatAdd, power, one);
    let inverse = instruction(b, Math::NativeRecip, &[sum]);
    let large = fma(b, inverse, minus_two, one);
    let square = b.binary(FloatMultiply, x, x);
    let factor = fma(b, square, minus_third, one);
    let series = b.binary(FloatMultiply, x, factor);
    let magnitude = b.unary(FloatAbs, x);
    let is_small = b.compare(FloatLess, magnitude, small);
    b.select(is_small, series, large)
}
