//! Tests of a scalar float's bits, which work alike for every width, and the logic that joins them.

use abreast_ir::{Binary, Builder, Compare, Conversion, Scalar, Ternary, Unary, Value, evaluate};

/// What a float may be.
#[derive(Clone, Copy)]
pub enum Class {
    Zero,
    /// Zero or subnormal.
    Tiny,
    Finite,
    Infinite,
    Nan,
    SignallingNan,
    /// Neither zero, infinite nor a NaN.
    Ordinary,
}

/// The bits of a float's fraction, and the bias of its exponent.
pub fn format_of(scalar: Scalar) -> (i64, i64) {
    match scalar {
        Scalar::F16 => (10, 15),
        Scalar::F32 => (23, 127),
        _ => (52, 1023),
    }
}

/// A builder of truths about floats.
pub trait Tests {
    fn is(&mut self, x: Value, class: Class) -> Value;
    fn any_is(&mut self, values: &[Value], class: Class) -> Value;
    fn all_are(&mut self, values: &[Value], class: Class) -> Value;
    fn not(&mut self, truth: Value) -> Value;
    fn all(&mut self, truths: &[Value]) -> Value;
    fn any(&mut self, truths: &[Value]) -> Value;
    /// `x` in the comparison with a number, which `x`'s type holds.
    fn compare_to(&mut self, compare: Compare, x: Value, number: f64) -> Value;
    /// Whether `a * b` has bits below the least subnormal number.
    fn product_is_too_fine(&mut self, a: Value, b: Value) -> Value;
    /// Whether a tiny `quotient` is not exactly `a / b`.
    fn quotient_is_inexact(&mut self, a: Value, b: Value, quotient: Value) -> Value;
    /// Whether an ordinary float is a power of two, or the negative of one.
    fn is_power_of_two(&mut self, x: Value) -> Value;
    /// Whether a float or an integer is whole.
    fn is_whole(&mut self, x: Value) -> Value;
}

fn magnitude(builder: &mut Builder, x: Value) -> Value {
    let scalar = builder.ty(x).scalar();
    let bits = builder.bitcast(x, scalar.as_integer());
    builder.binary_with(Binary::And, bits, (scalar.sign_bit() - 1) as i64)
}

/// A float's biased exponent, which for a subnormal number is that of the least normal one, and its significand.
fn exponent_and_significand(builder: &mut Builder, x: Value) -> (Value, Value) {
    let (fraction_bits, bits) = (format_of(builder.ty(x).scalar()).0, magnitude(builder, x));
    let field = builder.binary_with(Binary::UnsignedShiftRight, bits, fraction_bits);
    let exponent = builder.binary_with(Binary::UnsignedMax, field, 1);
    let above = builder.binary_with(Binary::Subtract, exponent, 1);
    let above = builder.binary_with(Binary::ShiftLeft, above, fraction_bits);
    (exponent, builder.binary(Binary::Subtract, bits, above))
}

impl Tests for Builder<'_> {
    fn is(&mut self, x: Value, class: Class) -> Value {
        let scalar = self.ty(x).scalar();
        let (normal, infinity) = (1 << format_of(scalar).0, evaluate::float_bits(scalar, f64::INFINITY));
        let magnitudes = match class {
            Class::Zero => 0..1,
            Class::Tiny => 0..normal,
            Class::Finite => 0..infinity,
            Class::Infinite => infinity..infinity + 1,
            Class::Nan => infinity + 1..scalar.sign_bit(),
            Class::SignallingNan => infinity + 1..infinity + normal / 2,
            Class::Ordinary => 1..infinity,
        };
        let bits = magnitude(self, x);
        let past_start = self.binary_with(Binary::Subtract, bits, magnitudes.start as i64);
        let length = self.constant(scalar.as_integer(), magnitudes.end - magnitudes.start);
        self.compare(Compare::UnsignedLess, past_start, length)
    }

    fn any_is(&mut self, values: &[Value], class: Class) -> Value {
        let truths: Vec<Value> = values.iter().map(|&x| self.is(x, class)).collect();
        self.any(&truths)
    }

    fn all_are(&mut self, values: &[Value], class: Class) -> Value {
        let truths: Vec<Value> = values.iter().map(|&x| self.is(x, class)).collect();
        self.all(&truths)
    }

    fn not(&mut self, truth: Value) -> Value {
        self.unary(Unary::Not, truth)
    }

    fn all(&mut self, truths: &[Value]) -> Value {
        truths.iter().copied().reduce(|a, b| self.binary(Binary::And, a, b)).unwrap_or_else(|| self.boolean(true))
    }

    fn any(&mut self, truths: &[Value]) -> Value {
        truths.iter().copied().reduce(|a, b| self.binary(Binary::Or, a, b)).unwrap_or_else(|| self.boolean(false))
    }

    fn compare_to(&mut self, compare: Compare, x: Value, number: f64) -> Value {
        let number = self.float(self.ty(x), number);
        self.compare(compare, x, number)
    }

    fn product_is_too_fine(&mut self, a: Value, b: Value) -> Value {
        // The lowest bit of a number is worth 2^(this - bias - fraction bits), and the least subnormal's is 1.
        let [low_a, low_b] = [a, b].map(|x| {
            let (exponent, significand) = exponent_and_significand(self, x);
            let zeros = self.unary(Unary::TrailingZeros, significand);
            self.binary(Binary::Add, exponent, zeros)
        });
        let ((fraction_bits, bias), sum) = (format_of(self.ty(a).scalar()), self.binary(Binary::Add, low_a, low_b));
        let least = self.integer(self.ty(sum), bias + fraction_bits + 1);
        let truths = [self.compare(Compare::UnsignedLess, sum, least), self.all_are(&[a, b], Class::Ordinary)];
        self.all(&truths)
    }

    fn quotient_is_inexact(&mut self, a: Value, b: Value, quotient: Value) -> Value {
        // The scale lifts every bit of the remainder into range.
        let wide = self.ty(a).scalar().max(Scalar::F32);
        let [a, b, quotient] = [a, b, quotient].map(|x| self.convert(Conversion::FloatToFloat, x, wide));
        let scale = 2f64.powi(2 * format_of(wide).0 as i32 + 4);
        let [a, quotient] = [(a, -scale), (quotient, scale)].map(|(x, scale)| {
            let scale = self.float(wide, scale);
            self.binary(Binary::FloatMultiply, x, scale)
        });
        let remainder = self.ternary(Ternary::Fma, quotient, b, a);
        self.is(remainder, Class::Ordinary)
    }

    fn is_power_of_two(&mut self, x: Value) -> Value {
        let significand = exponent_and_significand(self, x).1;
        let (count, one) = (self.unary(Unary::PopulationCount, significand), self.integer(self.ty(significand), 1));
        self.compare(Compare::Equal, count, one)
    }

    fn is_whole(&mut self, x: Value) -> Value {
        if !self.ty(x).scalar().is_float() {
            return self.boolean(true);
        }
        let whole = self.unary(Unary::Trunc, x);
        self.compare(Compare::FloatEqual, whole, x)
    }
}
