//! Rotating, counting and rearranging bits, where the target has no instruction for it.

use abreast_ir::{Binary, Compare, Conversion, Scalar, Unary};

use super::Emitter;
use crate::code::{Op, Value};

const ZERO_BYTE: u32 = 0x80;

impl Emitter {
    fn bit_count(&self, value: Value) -> i64 {
        self.ty(value).scalar().bits().into()
    }

    /// Rearranges the bytes of each lane of a vector.
    pub(super) fn shuffle_bytes(&mut self, value: Value, source: impl Fn(u32) -> u32) -> Value {
        let ty = self.ty(value);
        let pattern = (0..ty.scalar().size()).map(|byte| u64::from(source(byte)) << (8 * byte)).sum();
        self.pure(Op::ShuffleBytes(pattern), &[value], ty)
    }

    pub(super) fn rotate(&mut self, value: Value, count: Value) -> Value {
        let ty = self.ty(value);
        let size = ty.scalar().size();
        match self.as_constant(count).map(|count| count as u32 % (8 * size)) {
            Some(0) => value,
            _ if !self.is_basic(ty) => self.pure(Op::Binary(Binary::RotateLeft), &[value, count], ty),
            Some(count) if count % 8 == 0 => self.shuffle_bytes(value, |byte| (byte + size - count / 8) % size),
            _ => self.funnel_by_shifts(true, value, value, count),
        }
    }

    pub(super) fn funnel(&mut self, left: bool, high: Value, low: Value, count: Value) -> Value {
        if high != low {
            return self.funnel_by_shifts(left, high, low, count);
        }
        let count = if left { count } else { self.unary(Unary::Negate, count) };
        self.rotate(high, count)
    }

    fn funnel_by_shifts(&mut self, left: bool, high: Value, low: Value, count: Value) -> Value {
        let (ty, bits) = (self.ty(high), self.bit_count(high));
        let (up, down) = ((Binary::ShiftLeft, high), (Binary::UnsignedShiftRight, low));
        let ((main_op, main), (rest_op, rest)) = if left { (up, down) } else { (down, up) };
        let count = self.binary_with(Binary::And, count, bits - 1);
        if self.as_constant(count) == Some(0) {
            return main;
        }
        let main = self.pure(Op::Binary(main_op), &[main, count], ty);
        let rest = if ty.is_uniform() && self.as_constant(count).is_none() {
            // A scalar shift by the whole width would be one by zero, so it takes two steps.
            let (rest, count) = (self.binary_with(rest_op, rest, 1), self.binary_with(Binary::Xor, count, bits - 1));
            self.binary(rest_op, rest, count)
        } else {
            let width = self.like(count, bits);
            let count = self.binary(Binary::Subtract, width, count);
            self.pure(Op::Binary(rest_op), &[rest, count], ty)
        };
        self.binary(Binary::Or, main, rest)
    }

    pub(super) fn permute_bytes(&mut self, a: Value, b: Value, selector: Value) -> Value {
        let mut result = self.like(a, 0);
        if let Some(selector) = self.as_constant(selector).filter(|_| !self.ty(a).is_uniform()) {
            for (value, first) in [(a, 0), (b, 4)] {
                let source = |byte: u32| Some((selector as u32 >> (4 * byte) & 7) ^ first).filter(|&source| source < 4);
                if (0..4).any(|byte| source(byte).is_some()) {
                    let bytes = self.shuffle_bytes(value, |byte| source(byte).unwrap_or(ZERO_BYTE));
                    result = self.binary(Binary::Or, result, bytes);
                }
            }
            return result;
        }
        for byte in 0..4 {
            let source = self.binary_with(Binary::UnsignedShiftRight, selector, 4 * byte);
            let side = self.binary_with(Binary::And, source, 4);
            let from_a = self.compare_with(Compare::Equal, side, 0);
            let (word, count) = (self.select(from_a, a, b), self.binary_with(Binary::ShiftLeft, source, 3));
            let shifted = self.binary(Binary::UnsignedShiftRight, word, count);
            let picked = self.binary_with(Binary::And, shifted, 0xff);
            let placed = self.binary_with(Binary::ShiftLeft, picked, 8 * byte);
            result = self.binary(Binary::Or, result, placed);
        }
        result
    }

    /// A truth table of the inputs, the first of which is the most significant, as `low ^ (first & (low ^ high))`.
    pub(super) fn logic(&mut self, table: u32, inputs: &[Value]) -> Value {
        let [first, rest @ ..] = inputs else { unreachable!("a table has an input") };
        let rows = 1 << rest.len();
        let (low, high) = (table & ((1 << rows) - 1), table >> rows);
        let [low, difference] = [low, low ^ high]
            .map(|half| if rest.is_empty() { self.like(*first, -i64::from(half)) } else { self.logic(half, rest) });
        let picked = self.binary(Binary::And, *first, difference);
        self.binary(Binary::Xor, picked, low)
    }

    /// `LeadingZeros`, `TrailingZeros` or `PopulationCount` of a vector.
    pub(super) fn count(&mut self, op: Unary, value: Value) -> Value {
        let ty = self.ty(value);
        match op {
            Unary::LeadingZeros if !self.is_basic(ty) => self.pure(Op::Unary(op), &[value], ty),
            Unary::LeadingZeros if ty.scalar() == Scalar::I32 => {
                // The exponent of the nearest float, once a cleared bit keeps it from rounding up.
                let below = self.binary_with(Binary::UnsignedShiftRight, value, 8);
                let sparse = self.pure(Op::AndNot, &[below, value], ty);
                let float = self.convert(Conversion::SignedToFloat, sparse, Scalar::F32);
                let float = self.bitcast(float, Scalar::I32);
                let (exponent, top) = (self.binary_with(Binary::UnsignedShiftRight, float, 23), self.like(value, 158));
                let count = self.binary(Binary::Subtract, top, exponent);
                let count = self.binary_with(Binary::SignedMax, count, 0);
                self.binary_with(Binary::SignedMin, count, 32)
            }
            Unary::LeadingZeros => {
                let high = self.binary_with(Binary::UnsignedShiftRight, value, 32);
                let [high, low] = [high, value].map(|half| {
                    let half = self.resize(half, false, Scalar::I32);
                    self.count(op, half)
                });
                let (empty, both) = (self.compare_with(Compare::Equal, high, 32), self.binary(Binary::Add, high, low));
                let count = self.select(empty, both, high);
                self.resize(count, false, Scalar::I64)
            }
            Unary::TrailingZeros => {
                let below = self.binary_with(Binary::Add, value, -1);
                let trailing = self.pure(Op::AndNot, &[value, below], ty);
                let (width, others) =
                    (self.like(value, self.bit_count(value)), self.count(Unary::LeadingZeros, trailing));
                self.binary(Binary::Subtract, width, others)
            }
            _ => self.population(value),
        }
    }

    /// The low and the high of each pair of neighbouring fields of 1, 2 or 4 bits, both in the low one's place.
    fn field_pairs(&mut self, value: Value, length: i64) -> [Value; 2] {
        let low_fields = (u64::MAX / ((1 << length) + 1)) as i64;
        let high = self.binary_with(Binary::UnsignedShiftRight, value, length);
        [value, high].map(|fields| self.binary_with(Binary::And, fields, low_fields))
    }

    fn population(&mut self, mut value: Value) -> Value {
        for length in [1, 2, 4] {
            let [low, high] = self.field_pairs(value, length);
            value = self.binary(Binary::Add, low, high);
        }
        let bits = self.bit_count(value);
        for length in [8, 16, 32].into_iter().filter(|&length| length < bits) {
            let high = self.binary_with(Binary::UnsignedShiftRight, value, length);
            value = self.binary(Binary::Add, value, high);
        }
        self.binary_with(Binary::And, value, 0x7f)
    }

    pub(super) fn reverse_bits(&mut self, mut value: Value) -> Value {
        for length in [1, 2, 4] {
            let [low, high] = self.field_pairs(value, length);
            let raised = self.binary_with(Binary::ShiftLeft, low, length);
            value = self.binary(Binary::Or, raised, high);
        }
        self.unary(Unary::ByteSwap, value)
    }
}
