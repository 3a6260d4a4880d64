//! Arithmetic with the IR's meaning, on 32- and 64-bit scalars or vectors, from the operations that the target has.

use abreast_ir::{Binary, Compare, Conversion, Scalar, Ternary, Unary, evaluate};

use super::{Emitter, INT, either, for_each_lane};
use crate::code::{Op, Type, Value};
use crate::context::Scratch;

/// How many operations are looked through for the sign of a float.
const SIGN_DEPTH: u32 = 4;

impl Emitter {
    /// Whether vectors of this type have only the basic instructions.
    pub(super) fn is_basic(&self, ty: Type) -> bool {
        !ty.is_uniform() && !self.costs.full_arithmetic
    }

    pub(super) fn float(&mut self, like: Value, number: f64) -> Value {
        self.constant(self.ty(like), evaluate::float_bits(self.ty(like).scalar(), number))
    }

    pub fn unary(&mut self, op: Unary, a: Value) -> Value {
        let ty = self.ty(a);
        match op {
            Unary::Negate => {
                let zero = self.like(a, 0);
                self.binary(Binary::Subtract, zero, a)
            }
            Unary::Abs if ty.is_uniform() || (self.is_basic(ty) && ty.scalar() == Scalar::I64) => {
                let (negative, negated) = (self.compare_with(Compare::SignedLess, a, 0), self.unary(Unary::Negate, a));
                self.select(negative, negated, a)
            }
            Unary::PopulationCount | Unary::BitReverse if self.costs.bit_counts => self.pure(Op::Unary(op), &[a], ty),
            Unary::LeadingZeros | Unary::TrailingZeros | Unary::PopulationCount if !ty.is_uniform() => {
                self.count(op, a)
            }
            Unary::ByteSwap if !ty.is_uniform() => self.shuffle_bytes(a, |byte| ty.scalar().size() - 1 - byte),
            Unary::BitReverse => self.reverse_bits(a),
            _ => self.pure(Op::Unary(op), &[a], ty),
        }
    }

    pub fn binary_with(&mut self, op: Binary, a: Value, b: i64) -> Value {
        let b = self.like(a, b);
        self.binary(op, a, b)
    }

    pub fn binary(&mut self, op: Binary, a: Value, b: Value) -> Value {
        use Binary::*;
        let ty = self.ty(a);
        let (is_long, bits) = (ty.scalar() == Scalar::I64, i64::from(ty.scalar().bits()));
        let lacks_long = is_long && self.is_basic(ty);
        if op.is_commutative() && self.as_constant(a).is_some() && self.as_constant(b).is_none() {
            return self.binary(op, b, a);
        }
        let power = self.as_constant(b).filter(|bits| bits.is_power_of_two()).map(|bits| bits.ilog2().into());
        match (op, power) {
            (Multiply, Some(power)) => self.binary_with(ShiftLeft, a, power),
            (UnsignedDivide, Some(power)) => self.binary_with(UnsignedShiftRight, a, power),
            (UnsignedRemainder, Some(power)) => self.binary_with(And, a, (1i64 << power).wrapping_sub(1)),
            (Multiply, _) if !ty.is_uniform() && self.as_constant(b).is_some_and(|bits| bits.count_ones() == 2) => {
                let bits = self.as_constant(b).unwrap_or_default();
                let [low, high] =
                    [bits.trailing_zeros(), bits.ilog2()].map(|count| self.binary_with(ShiftLeft, a, count.into()));
                self.binary(Add, low, high)
            }
            (Multiply, _) if is_long && !ty.is_uniform() => self.multiply_longs(a, b),
            (SignedMultiplyHigh | UnsignedMultiplyHigh, _) if is_long && !ty.is_uniform() => {
                self.multiply_longs_high(op == SignedMultiplyHigh, a, b)
            }
            (SignedDivide | UnsignedDivide | SignedRemainder | UnsignedRemainder, _) => self.divide(op, a, b),
            (SignedMin | SignedMax | UnsignedMin | UnsignedMax, _) if ty.is_uniform() || lacks_long => {
                let less =
                    if matches!(op, SignedMin | SignedMax) { Compare::SignedLess } else { Compare::UnsignedLess };
                let less = self.compare(less, a, b);
                if matches!(op, SignedMin | UnsignedMin) { self.select(less, a, b) } else { self.select(less, b, a) }
            }
            (SignedShiftRight, _) if lacks_long => {
                let sign = self.like(a, i64::MIN);
                let (shifted, sign) = (self.binary(UnsignedShiftRight, a, b), self.binary(UnsignedShiftRight, sign, b));
                let flipped = self.binary(Xor, shifted, sign);
                self.binary(Subtract, flipped, sign)
            }
            (ShiftLeft | SignedShiftRight | UnsignedShiftRight, _) => {
                let wraps_itself = ty.is_uniform() && self.as_constant(b).is_none();
                let count = if wraps_itself { b } else { self.binary_with(And, b, bits - 1) };
                self.pure(Op::Binary(op), &[a, count], ty)
            }
            (RotateLeft, _) => self.rotate(a, b),
            (FloatMin | FloatMax, _) => self.float_extreme(op, a, b),
            _ => self.pure(Op::Binary(op), &[a, b], ty),
        }
    }

    pub fn ternary(&mut self, op: Ternary, a: Value, b: Value, c: Value) -> Value {
        let ty = self.ty(a);
        match op {
            Ternary::FunnelLeft | Ternary::FunnelRight => self.funnel(op == Ternary::FunnelLeft, a, b, c),
            Ternary::BytePermute => self.permute_bytes(a, b, c),
            Ternary::Dot(signs) => self.dot(signs, a, b, c),
            Ternary::Logic(table) if ty.is_uniform() || self.is_basic(ty) => self.logic(table.into(), &[a, b, c]),
            _ => self.pure(Op::Ternary(op), &[a, b, c], ty),
        }
    }

    pub fn compare_with(&mut self, op: Compare, a: Value, b: i64) -> Value {
        let b = self.like(a, b);
        self.compare(op, a, b)
    }

    pub fn compare(&mut self, op: Compare, a: Value, b: Value) -> Value {
        let ty = self.ty(a);
        let negated = |emitter: &mut Self, op: Compare, a: Value, b: Value| {
            let mask = emitter.compare(op, a, b);
            emitter.mask_not(mask)
        };
        match op {
            _ if ty.is_uniform() => self.pure(Op::Compare(op), &[a, b], INT),
            Compare::NotEqual if self.is_basic(ty) => negated(self, Compare::Equal, a, b),
            Compare::SignedLessEqual if self.is_basic(ty) => negated(self, Compare::SignedLess, b, a),
            Compare::UnsignedLessEqual if self.is_basic(ty) => negated(self, Compare::UnsignedLess, b, a),
            Compare::UnsignedLess if self.is_basic(ty) => {
                let [a, b] = [a, b].map(|value| self.binary_with(Binary::Xor, value, ty.scalar().sign_bit() as i64));
                self.compare(Compare::SignedLess, a, b)
            }
            _ => self.pure(Op::Compare(op), &[a, b], Type::Mask(ty.scalar().as_integer())),
        }
    }

    /// Chooses between scalars by a uniform truth, or between vectors by a mask.
    pub fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        let ty = self.ty(then);
        if ty.scalar().is_float()
            && let Some([a, b]) = self.operands_of(condition, Op::Compare(Compare::FloatLess))
        {
            if (a, b) == (then, otherwise) {
                return self.pure(Op::Least, &[a, b], ty);
            } else if (b, a) == (then, otherwise) {
                return self.pure(Op::Greatest, &[b, a], ty);
            }
        }
        let condition = if ty.is_uniform() { condition } else { self.mask_for(condition, ty.scalar()) };
        self.pure(Op::Select, &[condition, then, otherwise], ty)
    }

    /// A float with any signalling NaN made quiet, by the target's own maximum.
    fn quiet(&mut self, value: Value) -> Value {
        let ty = self.ty(value);
        if let Some(bits) = self.as_constant(value) {
            let is_nan = evaluate::float_value(ty.scalar(), bits).is_nan();
            return if is_nan { self.like(value, -1) } else { value };
        }
        let is_quiet = match self.function.as_result(value) {
            Some((Op::Splat, &[scalar])) => {
                let scalar = self.quiet(scalar);
                return self.splat(scalar);
            }
            Some((Op::Binary(_) | Op::Ternary(_) | Op::HalfToFloat, _)) => true,
            Some((Op::Convert(Conversion::SignedToFloat | Conversion::UnsignedToFloat), _)) => true,
            _ => false,
        };
        if is_quiet { value } else { self.pure(Op::Binary(Binary::FloatMax), &[value, value], ty) }
    }

    fn float_extreme(&mut self, op: Binary, a: Value, b: Value) -> Value {
        let (ty, least) = (self.ty(a), op == Binary::FloatMin);
        let known = self.as_constant(b).map(|bits| evaluate::float_value(ty.scalar(), bits));
        let zeros_matter = known.is_none_or(|b| b == 0.0 && b.is_sign_negative() != least);
        if self.costs.float_extremes && (zeros_matter || !self.costs.compared_extremes) {
            let operands = [a, b].map(|value| self.quiet(value));
            return self.pure(Op::Binary(op), &operands, ty);
        }
        // Of two zeros the second is taken: rightly for a maximum if it is positive, and for a minimum if the first is.
        let is_safe = |[a, b]: &[Value; 2]| self.is_unsigned(if least { *a } else { *b }, SIGN_DEPTH);
        let safe_order = [[a, b], [b, a]].into_iter().find(is_safe).filter(|_| zeros_matter);
        let [a, b] = safe_order.unwrap_or([a, b]);
        // This gives `b` if the two are equal or either is a NaN.
        let mut result = self.pure(if least { Op::Least } else { Op::Greatest }, &[a, b], ty);
        if zeros_matter && safe_order.is_none() {
            let equal = self.compare(Compare::FloatEqual, a, b);
            let zero = self.pure(Op::Binary(if least { Binary::Or } else { Binary::And }), &[a, b], ty);
            result = self.select(equal, zero, result);
        }
        let is_number = self.compare(Compare::FloatEqual, b, b);
        self.select(is_number, result, a)
    }

    /// Whether a float is positive, +0 or a NaN.
    fn is_unsigned(&self, value: Value, depth: u32) -> bool {
        if let Some(bits) = self.as_constant(value) {
            return bits & self.ty(value).scalar().sign_bit() == 0;
        }
        let unsigned = |value: Value| depth > 0 && self.is_unsigned(value, depth - 1);
        match self.function.as_result(value) {
            Some((Op::Unary(Unary::FloatAbs) | Op::Convert(Conversion::UnsignedToFloat), _)) => true,
            Some((Op::Splat | Op::Unary(Unary::FloatSqrt), &[a])) => unsigned(a),
            Some((Op::Binary(Binary::FloatMultiply), &[a, b])) => a == b || (unsigned(a) && unsigned(b)),
            Some((Op::Ternary(Ternary::Fma), &[a, b, c])) => a == b && unsigned(c),
            Some((Op::Binary(Binary::FloatAdd) | Op::Select | Op::Least | Op::Greatest, &[.., a, b])) => {
                unsigned(a) && unsigned(b)
            }
            _ => false,
        }
    }

    /// Whether an `I64` is its low half, extended in this way.
    fn is_half(&self, value: Value, signed: bool) -> bool {
        let constant = |value: Value| self.as_constant(value);
        match self.function.as_result(value) {
            Some((Op::Splat, &[scalar])) => self.is_half(scalar, signed),
            Some((Op::Convert(Conversion::SignExtend), _)) => signed,
            Some((Op::Convert(Conversion::ZeroExtend), _)) => !signed,
            Some((Op::Binary(Binary::And), &[_, mask])) => {
                constant(mask).is_some() && self.is_half(mask, false) && !signed
            }
            Some((Op::Binary(Binary::UnsignedShiftRight), &[_, count])) => constant(count) >= Some(32) && !signed,
            _ if signed => constant(value).is_some_and(|bits| i32::try_from(bits as i64).is_ok()),
            _ => constant(value).is_some_and(|bits| bits >> 32 == 0),
        }
    }

    fn multiply_halves(&mut self, signed: bool, a: Value, b: Value) -> Value {
        self.pure(Op::MultiplyHalves { signed }, &[a, b], self.ty(a))
    }

    fn high_half(&mut self, value: Value) -> Value {
        self.binary_with(Binary::UnsignedShiftRight, value, 32)
    }

    fn multiply_longs(&mut self, a: Value, b: Value) -> Value {
        if let Some(signed) =
            [false, true].into_iter().find(|&signed| self.is_half(a, signed) && self.is_half(b, signed))
        {
            return self.multiply_halves(signed, a, b);
        }
        if self.costs.full_arithmetic {
            return self.pure(Op::Binary(Binary::Multiply), &[a, b], self.ty(a));
        }
        let mut cross = self.like(a, 0);
        for (wide, other) in [(a, b), (b, a)] {
            if !self.is_half(wide, false) {
                let high = self.high_half(wide);
                let product = self.multiply_halves(false, other, high);
                cross = self.binary(Binary::Add, cross, product);
            }
        }
        let (low, cross) = (self.multiply_halves(false, a, b), self.binary_with(Binary::ShiftLeft, cross, 32));
        self.binary(Binary::Add, low, cross)
    }

    fn multiply_longs_high(&mut self, signed: bool, a: Value, b: Value) -> Value {
        let (a_high, b_high) = (self.high_half(a), self.high_half(b));
        let [low, left, right, mut high] =
            [(a, b), (a_high, b), (a, b_high), (a_high, b_high)].map(|(x, y)| self.multiply_halves(false, x, y));
        let carry = self.high_half(low);
        let left = self.binary(Binary::Add, left, carry);
        let carry = self.binary_with(Binary::And, left, 0xffff_ffff);
        let right = self.binary(Binary::Add, right, carry);
        for part in [left, right] {
            let carry = self.high_half(part);
            high = self.binary(Binary::Add, high, carry);
        }
        for (factor, other) in [(a, b), (b, a)].into_iter().filter(|_| signed) {
            let (negative, zero) = (self.compare_with(Compare::SignedLess, factor, 0), self.like(a, 0));
            let excess = self.select(negative, other, zero);
            high = self.binary(Binary::Subtract, high, excess);
        }
        high
    }

    fn divide(&mut self, op: Binary, a: Value, b: Value) -> Value {
        let signed = matches!(op, Binary::SignedDivide | Binary::SignedRemainder);
        let wants_quotient = matches!(op, Binary::SignedDivide | Binary::UnsignedDivide);
        let quotient = match self.ty(a) {
            Type::Uniform(_) if op == Binary::UnsignedRemainder => {
                let (by_zero, one) = (self.compare_with(Compare::Equal, b, 0), self.like(a, 1));
                let divisor = self.select(by_zero, one, b);
                let remainder = self.pure(Op::Binary(op), &[a, divisor], self.ty(a));
                return self.select(by_zero, a, remainder);
            }
            Type::Uniform(_) => self.divide_scalars(signed, a, b),
            Type::Vector(Scalar::I32) => self.divide_ints(signed, a, b),
            _ => return self.divide_longs(op, wants_quotient, a, b),
        };
        if wants_quotient {
            let (by_zero, ones) = (self.compare_with(Compare::Equal, b, 0), self.like(a, -1));
            return self.select(by_zero, ones, quotient);
        }
        let product = self.binary(Binary::Multiply, quotient, b);
        self.binary(Binary::Subtract, a, product)
    }

    /// The quotient, unless `b` is zero.
    fn divide_scalars(&mut self, signed: bool, a: Value, b: Value) -> Value {
        let (one, shifted) = (self.like(a, 1), self.binary_with(Binary::Add, b, signed.into()));
        let traps = self.compare_with(Compare::UnsignedLessEqual, shifted, signed.into());
        let divisor = self.select(traps, one, b);
        if !signed {
            return self.pure(Op::Binary(Binary::UnsignedDivide), &[a, divisor], self.ty(a));
        }
        let quotient = self.pure(Op::Binary(Binary::SignedDivide), &[a, divisor], self.ty(a));
        let negated = self.unary(Unary::Negate, a);
        self.select(traps, negated, quotient)
    }

    /// The quotient, unless `b` is zero. A double holds that of two 32-bit numbers closely enough to truncate it.
    fn divide_ints(&mut self, signed: bool, a: Value, b: Value) -> Value {
        let conversion = if signed { Conversion::SignedToFloat } else { Conversion::UnsignedToFloat };
        let [a, b] = [a, b].map(|value| self.convert(conversion, value, Scalar::F64));
        let quotient = self.binary(Binary::FloatDivide, a, b);
        if self.costs.saturating_conversions {
            // The most negative number over -1 must wrap.
            let long = self.convert(Conversion::FloatToSigned, quotient, Scalar::I64);
            return self.resize(long, false, Scalar::I32);
        }
        if signed {
            return self.pure(Op::Convert(Conversion::FloatToSigned), &[quotient], Type::Vector(Scalar::I32));
        }
        self.convert(Conversion::FloatToUnsigned, quotient, Scalar::I32)
    }

    /// Most `size_t` arithmetic is on small numbers, and can stay in vectors.
    fn divide_longs(&mut self, op: Binary, wants_quotient: bool, a: Value, b: Value) -> Value {
        let below = self.binary_with(Binary::Add, b, -1);
        let both = self.binary(Binary::Or, a, below);
        let excess = self.binary_with(Binary::UnsignedShiftRight, both, 30);
        let small = self.compare_with(Compare::Equal, excess, 0);
        let small = self.all(small);
        let in_vectors = |emitter: &mut Self| {
            let [a, b] = [a, b].map(|value| emitter.resize(value, false, Scalar::I32));
            let result =
                emitter.divide(if wants_quotient { Binary::SignedDivide } else { Binary::SignedRemainder }, a, b);
            vec![emitter.resize(result, false, Scalar::I64)]
        };
        let by_lane = |emitter: &mut Self| {
            emitter.spill(Scratch::Value(0), a);
            emitter.spill(Scratch::Value(1), b);
            let all = emitter.all_lanes();
            for_each_lane(emitter, all, &[], |emitter, lane, _| {
                let (a, b) = (emitter.lane_of(Scratch::Value(0), a, lane), emitter.lane_of(Scratch::Value(1), b, lane));
                let result = emitter.divide(op, a, b);
                let address = emitter.lane_address(Scratch::Value(2), Scalar::I64, lane);
                emitter.store(address, result);
                Vec::new()
            });
            let address = emitter.scratch(Scratch::Value(2));
            vec![emitter.load_vector(address, Scalar::I64)]
        };
        either(self, small, false, in_vectors, by_lane)[0]
    }
}
