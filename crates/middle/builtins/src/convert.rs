//! Conversions to a float type that round in a given direction: round to nearest, and step back if that went the
//! wrong way.

use abreast_ir::{Binary, Builder, Compare, Conversion, Rounding, Scalar, Value};

pub(crate) fn expand(b: &mut Builder, conversion: Conversion, rounding: Rounding, value: Value, to: Scalar) -> Value {
    let nearest = b.convert(conversion, value, to);
    let from = b.ty(value).scalar();
    let is_exact = if from.is_float() { from <= to } else { from.bits() < to.bits() };
    if rounding == Rounding::Nearest || is_exact {
        return nearest;
    }
    let (too_low, too_high) = match conversion {
        Conversion::FloatToFloat => {
            let back = b.convert(conversion, nearest, from);
            (b.compare(Compare::FloatLess, back, value), b.compare(Compare::FloatLess, value, back))
        }
        _ => compare_with_integer(b, nearest, value, conversion == Conversion::SignedToFloat),
    };
    // Adding one to a float's bits moves it away from zero.
    let integer = b.ty(nearest).with_scalar(to.as_integer());
    let bits = b.bitcast(nearest, integer);
    let [zero, outward, inward] = [0, 1, -1].map(|number| b.integer(integer, number));
    let is_negative = b.compare(Compare::SignedLess, bits, zero);
    let (is_wrong, step) = match rounding {
        Rounding::Up => (too_low, b.select(is_negative, inward, outward)),
        Rounding::Down => (too_high, b.select(is_negative, outward, inward)),
        _ => (b.select(is_negative, too_low, too_high), inward),
    };
    let stepped = b.binary(Binary::Add, bits, step);
    let bits = b.select(is_wrong, stepped, bits);
    b.bitcast(bits, b.ty(nearest))
}

/// Whether a whole or infinite float is below an integer, and whether it is above.
fn compare_with_integer(b: &mut Builder, float: Value, integer: Value, signed: bool) -> (Value, Value) {
    let from = b.ty(integer).scalar();
    let float = b.convert(Conversion::FloatToFloat, float, b.ty(float).scalar().max(Scalar::F32));
    let (conversion, less) = match signed {
        true => (Conversion::FloatToSigned, Compare::SignedLess),
        false => (Conversion::FloatToUnsigned, Compare::UnsignedLess),
    };
    let back = b.convert(conversion, float, from);
    let (below, above) = (b.compare(less, back, integer), b.compare(less, integer, back));
    // Converting back saturates, which hides a float just outside the integer's range.
    let end = 2f64.powi((from.bits() - u32::from(signed)) as i32);
    let (start, end) = (b.float(b.ty(float), -end), b.float(b.ty(float), end));
    let (under, over) = (b.compare(Compare::FloatLess, float, start), b.compare(Compare::FloatLessEqual, end, float));
    (b.binary(Binary::Or, below, under), b.binary(Binary::Or, above, over))
}
