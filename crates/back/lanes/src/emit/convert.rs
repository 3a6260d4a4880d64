//! Conversions with the IR's meaning, between 32- and 64-bit scalars or vectors.

use abreast_ir::{Binary, Compare, Conversion, Scalar, Ternary, Unary};

use super::Emitter;
use crate::code::{Op, Value};

const TWO_31: f64 = (1u64 << 31) as f64;
const TWO_32: f64 = (1u64 << 32) as f64;
const TWO_52: f64 = (1u64 << 52) as f64;

impl Emitter {
    fn native(&mut self, conversion: Conversion, value: Value, to: Scalar) -> Value {
        let ty = self.ty(value);
        if ty.scalar() == to { value } else { self.pure(Op::Convert(conversion), &[value], ty.with(to)) }
    }

    fn float_with(&mut self, op: Binary, value: Value, number: f64) -> Value {
        let number = self.float(value, number);
        self.binary(op, value, number)
    }

    /// Truncates or extends an integer.
    pub fn resize(&mut self, value: Value, signed: bool, to: Scalar) -> Value {
        let conversion = match (to, signed) {
            (Scalar::I32, _) => Conversion::Truncate,
            (_, true) => Conversion::SignExtend,
            (_, false) => Conversion::ZeroExtend,
        };
        self.native(conversion, value, to)
    }

    pub fn convert(&mut self, conversion: Conversion, value: Value, to: Scalar) -> Value {
        let ty = self.ty(value);
        let has_all = !ty.is_uniform() && self.costs.full_arithmetic;
        match (conversion, ty.scalar(), to) {
            _ if self.costs.saturating_conversions => self.native(conversion, value, to),
            (Conversion::SignedToFloat, Scalar::I64, _) if self.is_basic(ty) => self.long_to_float(true, value, to),
            (Conversion::UnsignedToFloat, Scalar::I64, _) if !has_all => self.long_to_float(false, value, to),
            (Conversion::UnsignedToFloat, _, _) if !has_all => self.unsigned_to_float(value, to),
            (Conversion::FloatToSigned, ..) => self.float_to_signed(value, to),
            (Conversion::FloatToUnsigned, ..) => {
                let zero = self.float(value, 0.0);
                let value = self.pure(Op::Greatest, &[value, zero], ty);
                if has_all { self.native(conversion, value, to) } else { self.natural_to_unsigned(value, to) }
            }
            _ => self.native(conversion, value, to),
        }
    }

    /// Converts an `F32` to an `I32` from 0 to `greatest`. A NaN gives 0.
    pub fn clamped_to_integer(&mut self, value: Value, greatest: f64) -> Value {
        let (ty, zero, greatest) = (self.ty(value), self.float(value, 0.0), self.float(value, greatest));
        let natural = self.pure(Op::Greatest, &[value, zero], ty);
        let clamped = self.pure(Op::Least, &[natural, greatest], ty);
        self.native(Conversion::FloatToSigned, clamped, Scalar::I32)
    }

    /// `high * factor + low`, rounded once.
    fn combine(&mut self, high: Value, factor: f64, low: Value) -> Value {
        let factor = self.float(high, factor);
        self.ternary(Ternary::Fma, high, factor, low)
    }

    fn unsigned_to_float(&mut self, value: Value, to: Scalar) -> Value {
        if self.ty(value).is_uniform() {
            let long = self.resize(value, false, Scalar::I64);
            return self.native(Conversion::SignedToFloat, long, to);
        }
        if to == Scalar::F64 {
            let shifted = self.binary_with(Binary::Xor, value, i32::MIN.into());
            let shifted = self.native(Conversion::SignedToFloat, shifted, to);
            return self.float_with(Binary::FloatAdd, shifted, TWO_31);
        }
        let [high, low] = [(Binary::UnsignedShiftRight, 16), (Binary::And, 0xffff)].map(|(op, operand)| {
            let half = self.binary_with(op, value, operand);
            self.native(Conversion::SignedToFloat, half, to)
        });
        self.combine(high, 65536.0, low)
    }

    fn long_to_float(&mut self, signed: bool, mut value: Value, to: Scalar) -> Value {
        if to == Scalar::F32 {
            // Where a double cannot hold it, round to odd first, so that only the last rounding counts.
            let centred = self.binary_with(Binary::Add, value, i64::from(signed) << 53);
            let excess = self.binary_with(Binary::UnsignedShiftRight, centred, 53 + i64::from(signed));
            let fits = self.compare_with(Compare::Equal, excess, 0);
            let dropped = self.binary_with(Binary::And, value, 0x7ff);
            let sticky = self.binary_with(Binary::Add, dropped, 0x7ff);
            let odd = self.binary(Binary::Or, value, sticky);
            let odd = self.binary_with(Binary::And, odd, !0x7ff);
            value = self.select(fits, value, odd);
        }
        let high = self.binary_with(Binary::UnsignedShiftRight, value, 32);
        let [high, low] = [(high, signed), (value, false)].map(|(half, signed)| {
            let half = self.resize(half, false, Scalar::I32);
            self.convert(
                if signed { Conversion::SignedToFloat } else { Conversion::UnsignedToFloat },
                half,
                Scalar::F64,
            )
        });
        let double = self.combine(high, TWO_32, low);
        self.native(Conversion::FloatToFloat, double, to)
    }

    /// `greatest` where `value >= limit`, else `result`.
    fn saturate(&mut self, value: Value, limit: f64, greatest: u64, result: Value) -> Value {
        let (limit, greatest) = (self.float(value, limit), self.like(result, greatest as i64));
        let beyond = self.compare(Compare::FloatLessEqual, limit, value);
        self.select(beyond, greatest, result)
    }

    fn float_to_signed(&mut self, value: Value, to: Scalar) -> Value {
        let limit = to.sign_bit() as f64;
        let result = if to == Scalar::I64 && self.is_basic(self.ty(value)) {
            let least = self.float(value, -limit);
            let value = self.pure(Op::Greatest, &[value, least], self.ty(value));
            self.float_to_long(value)
        } else {
            self.native(Conversion::FloatToSigned, value, to)
        };
        let result = self.saturate(value, limit, to.sign_bit() - 1, result);
        let (is_number, zero) = (self.compare(Compare::FloatEqual, value, value), self.like(result, 0));
        self.select(is_number, result, zero)
    }

    /// Converts a float that is neither negative nor a NaN.
    fn natural_to_unsigned(&mut self, value: Value, to: Scalar) -> Value {
        let result = match (self.ty(value).scalar(), to) {
            (_, Scalar::I64) => self.float_to_long(value),
            (Scalar::F64, _) => {
                let whole = self.unary(Unary::Trunc, value);
                let shifted = self.float_with(Binary::FloatSubtract, whole, TWO_31);
                let shifted = self.native(Conversion::FloatToSigned, shifted, to);
                self.binary_with(Binary::Xor, shifted, i32::MIN.into())
            }
            _ => {
                // From 2^31 on, the first conversion gives just the top bit, and the second the rest.
                let shifted = self.float_with(Binary::FloatSubtract, value, TWO_31);
                let [small, rest] = [value, shifted].map(|float| self.native(Conversion::FloatToSigned, float, to));
                let is_large = self.binary_with(Binary::SignedShiftRight, small, 31);
                let rest = self.binary(Binary::And, rest, is_large);
                self.binary(Binary::Or, small, rest)
            }
        };
        self.saturate(value, 2.0 * to.sign_bit() as f64, u64::MAX, result)
    }

    /// The low 64 bits of a truncated float from -2^63 up to 2^64.
    fn float_to_long(&mut self, value: Value) -> Value {
        let double = self.native(Conversion::FloatToFloat, value, Scalar::F64);
        let whole = self.unary(Unary::Trunc, double);
        let high = self.float_with(Binary::FloatMultiply, whole, TWO_32.recip());
        let high = self.unary(Unary::Floor, high);
        let low = self.combine(high, -TWO_32, whole);
        // Adding 1.5 * 2^52 leaves a small integer in the low bits of the sum.
        let [high, low] = [high, low].map(|half| {
            let sum = self.float_with(Binary::FloatAdd, half, 1.5 * TWO_52);
            self.bitcast(sum, Scalar::I64)
        });
        let (high, low) =
            (self.binary_with(Binary::ShiftLeft, high, 32), self.binary_with(Binary::And, low, 0xffff_ffff));
        self.binary(Binary::Or, high, low)
    }
}
