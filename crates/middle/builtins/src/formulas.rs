//! The math operations that are a few primitive ones. Writing them out in place needs no library to be compiled.

use abreast_ir::Binary::{Add, And, FloatAdd, FloatDivide, FloatMax, FloatMin, FloatMultiply, FloatSubtract, Or, Xor};
use abreast_ir::Compare::{FloatEqual, FloatLess, FloatNotEqual};
use abreast_ir::Unary::{FloatAbs, FloatNegate, FloatSqrt, Floor};
use abreast_ir::{Builder, Math, Scalar, Ternary, Type, Value, evaluate};

use crate::Accuracy;

/// The result, of type `ty`; or `None` if the function takes the library.
pub(crate) fn expand(
    b: &mut Builder,
    accuracy: Accuracy,
    function: Math,
    operands: &[Value],
    ty: Type,
) -> Option<Value> {
    // Squares of halves overflow early, so those are left to the library's floats.
    let relaxed = accuracy == Accuracy::Relaxed && ty.scalar() != Scalar::F16;
    let function = match function {
        Math::Rsqrt if relaxed => Math::NativeRsqrt,
        Math::Length if relaxed => Math::FastLength,
        Math::Distance if relaxed => Math::FastDistance,
        Math::Normalize if relaxed => Math::FastNormalize,
        other => other,
    };
    if function.is_geometric() {
        return geometric(b, function, operands, ty);
    }
    let operands: Vec<Value> = operands.iter().map(|&operand| spread(b, operand, ty)).collect();
    Some(match (function, operands.as_slice()) {
        (Math::Copysign, &[x, sign]) => copysign(b, x, sign),
        (Math::Nextafter, &[x, toward]) => next_after(b, x, toward),
        (Math::Nan, &[code]) => {
            let quiet = evaluate::float_bits(ty.scalar(), f64::NAN) & !ty.scalar().sign_bit();
            let payload = b.binary_with(And, code, !ty.scalar().sign_bit() as i64);
            let bits = b.binary_with(Or, payload, quiet as i64);
            b.bitcast(bits, ty)
        }
        (Math::NativeRsqrt, &[x]) => inverse_root(b, x),
        (Math::NativeSqrt, &[x]) => b.unary(FloatSqrt, x),
        (Math::NativeDivide | Math::HalfDivide, &[x, y]) => b.binary(FloatDivide, x, y),
        (Math::NativeRecip, &[x]) => {
            let one = b.float(ty, 1.0);
            b.binary(FloatDivide, one, x)
        }
        (Math::Pow | Math::Pown, &[x, power]) if is_two(b, power) => b.binary(FloatMultiply, x, x),
        (Math::Clamp, &[x, low, high]) => clamp(b, x, low, high),
        (Math::Degrees, &[x]) => times(b, x, 1f64.to_degrees()),
        (Math::Radians, &[x]) => times(b, x, 1f64.to_radians()),
        (Math::Frac, &[x]) => {
            let whole = b.unary(Floor, x);
            b.binary(FloatSubtract, x, whole)
        }
        (Math::Mix, &[from, to, share]) => {
            let span = b.binary(FloatSubtract, to, from);
            fma(b, span, share, from)
        }
        (Math::Sign, &[x]) => {
            let (zero, one) = (b.float(ty, 0.0), b.float(ty, 1.0));
            let (unit, magnitude) = (copysign(b, one, x), b.unary(FloatAbs, x));
            let (is_zero, is_nonzero) = (b.compare(FloatEqual, x, zero), b.compare(FloatLess, zero, magnitude));
            let zero_or_nan = b.select(is_zero, x, zero);
            b.select(is_nonzero, unit, zero_or_nan)
        }
        (Math::Step, &[edge, x]) => {
            let (zero, one, below) = (b.float(ty, 0.0), b.float(ty, 1.0), b.compare(FloatLess, x, edge));
            b.select(below, zero, one)
        }
        (Math::Smoothstep, &[low, high, x]) => {
            let (passed, span) = (b.binary(FloatSubtract, x, low), b.binary(FloatSubtract, high, low));
            let [zero, one, minus_two, three] = [0.0, 1.0, -2.0, 3.0].map(|number| b.float(ty, number));
            let share = b.binary(FloatDivide, passed, span);
            let t = clamp(b, share, zero, one);
            let (square, rest) = (b.binary(FloatMultiply, t, t), fma(b, t, minus_two, three));
            b.binary(FloatMultiply, square, rest)
        }
        _ => return None,
    })
}

fn geometric(b: &mut Builder, function: Math, operands: &[Value], ty: Type) -> Option<Value> {
    Some(match (function, operands) {
        (Math::Dot, &[p, q]) => dot(b, p, q),
        (Math::Cross, &[p, q]) => {
            let (p, q) = (b.components(p), b.components(q));
            // Unfused products make the cross product of a vector with itself exactly zero.
            let mut components = Vec::from([(1, 2), (2, 0), (0, 1)].map(|(i, j)| {
                let (first, second) = (b.binary(FloatMultiply, p[i], q[j]), b.binary(FloatMultiply, p[j], q[i]));
                b.binary(FloatSubtract, first, second)
            }));
            components.resize(p.len(), b.float(ty.scalar(), 0.0));
            b.construct(&components)
        }
        (Math::FastLength, &[p]) => length(b, p),
        (Math::FastDistance, &[p, q]) => {
            let difference = b.binary(FloatSubtract, p, q);
            length(b, difference)
        }
        (Math::FastNormalize, &[p]) => {
            let (square, zero, one) = (dot(b, p, p), b.float(ty.scalar(), 0.0), b.float(ty.scalar(), 1.0));
            let (is_zero, inverse) = (b.compare(FloatEqual, square, zero), inverse_root(b, square));
            let factor = b.select(is_zero, one, inverse);
            let factor = spread(b, factor, ty);
            b.binary(FloatMultiply, p, factor)
        }
        (Math::Faceforward, &[normal, incident, reference]) => {
            let (cosine, zero) = (dot(b, incident, reference), b.float(ty.scalar(), 0.0));
            let (faces, flipped) = (b.compare(FloatLess, cosine, zero), b.unary(FloatNegate, normal));
            b.select(faces, normal, flipped)
        }
        (Math::Reflect, &[incident, normal]) => {
            let cosine = dot(b, incident, normal);
            let factor = times(b, cosine, -2.0);
            let factor = spread(b, factor, ty);
            fma(b, factor, normal, incident)
        }
        (Math::Refract, &[incident, normal, ratio]) => refract(b, incident, normal, ratio),
        _ => return None,
    })
}

fn refract(b: &mut Builder, incident: Value, normal: Value, ratio: Value) -> Value {
    let ty = b.ty(incident);
    let [zero, one, minus_one] = [0.0, 1.0, -1.0].map(|number| b.float(ty.scalar(), number));
    let cosine = dot(b, incident, normal);
    let (ratio_squared, negative_sine_squared) =
        (b.binary(FloatMultiply, ratio, ratio), fma(b, cosine, cosine, minus_one));
    let square = fma(b, ratio_squared, negative_sine_squared, one);
    let root = b.unary(FloatSqrt, square);
    let along_normal = fma(b, ratio, cosine, root);
    let along_normal = b.unary(FloatNegate, along_normal);
    let (ratio, along_normal) = (spread(b, ratio, ty), spread(b, along_normal, ty));
    let scaled = b.binary(FloatMultiply, ratio, incident);
    let refracted = fma(b, along_normal, normal, scaled);
    let (is_reflected, nothing) = (b.compare(FloatLess, square, zero), b.float(ty, 0.0));
    b.select(is_reflected, nothing, refracted)
}

fn next_after(b: &mut Builder, x: Value, toward: Value) -> Value {
    let ty = b.ty(x);
    let integer = ty.with_scalar(ty.scalar().as_integer());
    let (zero, forward, back) = (b.float(ty, 0.0), b.integer(integer, 1), b.integer(integer, -1));
    let (rises, falls) = (b.compare(FloatLess, x, toward), b.compare(FloatLess, toward, x));
    let is_positive = b.compare(FloatLess, zero, x);
    let shrinks = b.binary(Xor, rises, is_positive);
    let (bits, step) = (b.bitcast(x, integer), b.select(shrinks, back, forward));
    let neighbour = b.binary(Add, bits, step);
    let (neighbour, least) = (b.bitcast(neighbour, ty), b.constant(ty, 1));
    let (is_nonzero, from_zero) = (b.compare(FloatNotEqual, x, zero), copysign(b, least, toward));
    let moved = b.select(is_nonzero, neighbour, from_zero);
    let (is_equal, nan) = (b.compare(FloatEqual, x, toward), b.binary(FloatAdd, x, toward));
    let (moves, unmoved) = (b.binary(Or, rises, falls), b.select(is_equal, toward, nan));
    b.select(moves, moved, unmoved)
}

fn copysign(b: &mut Builder, x: Value, sign: Value) -> Value {
    let ty = b.ty(x);
    let (integer, sign_bit) = (ty.with_scalar(ty.scalar().as_integer()), ty.scalar().sign_bit() as i64);
    let (x, sign) = (b.bitcast(x, integer), b.bitcast(sign, integer));
    let (magnitude, sign) = (b.binary_with(And, x, !sign_bit), b.binary_with(And, sign, sign_bit));
    let bits = b.binary(Or, magnitude, sign);
    b.bitcast(bits, ty)
}

/// The lesser of the two, or a NaN in `x`.
pub(crate) fn at_most(b: &mut Builder, x: Value, limit: Value) -> Value {
    let is_above = b.compare(FloatLess, limit, x);
    b.select(is_above, limit, x)
}

fn clamp(b: &mut Builder, x: Value, low: Value, high: Value) -> Value {
    let raised = b.binary(FloatMax, x, low);
    b.binary(FloatMin, raised, high)
}

pub(crate) fn dot(b: &mut Builder, p: Value, q: Value) -> Value {
    let (p, q) = (b.components(p), b.components(q));
    let first = b.binary(FloatMultiply, p[0], q[0]);
    p.iter().zip(&q).skip(1).fold(first, |sum, (&p, &q)| fma(b, p, q, sum))
}

fn length(b: &mut Builder, p: Value) -> Value {
    let square = dot(b, p, p);
    b.unary(FloatSqrt, square)
}

fn inverse_root(b: &mut Builder, x: Value) -> Value {
    let (one, root) = (b.float(b.ty(x), 1.0), b.unary(FloatSqrt, x));
    b.binary(FloatDivide, one, root)
}

pub(crate) fn fma(b: &mut Builder, x: Value, y: Value, z: Value) -> Value {
    b.ternary(Ternary::Fma, x, y, z)
}

pub(crate) fn times(b: &mut Builder, x: Value, factor: f64) -> Value {
    let factor = b.float(b.ty(x), factor);
    b.binary(FloatMultiply, x, factor)
}

/// A scalar in as many components as `ty` has; a vector as it is.
pub(crate) fn spread(b: &mut Builder, value: Value, ty: Type) -> Value {
    if b.ty(value).count() == 1 { b.splat(value, ty.count()) } else { value }
}

fn is_two(b: &Builder, value: Value) -> bool {
    let scalar = b.ty(value).scalar();
    b.function.as_constant(value) == Some(if scalar.is_float() { evaluate::float_bits(scalar, 2.0) } else { 2 })
}
