//! Arithmetic on the bytes or shorts that are packed in a vector, from the operations that the target has.

use abreast_ir::{Binary, Compare, DotProducts, Scalar, Ternary};

use super::Emitter;
use crate::code::{Op, Packed, Type, Value};

impl Emitter {
    /// A vector whose every four bytes are a uniform `I32`.
    pub fn repeated(&mut self, word: Value, ty: Type) -> Value {
        let (scalar, per_word) = (ty.scalar(), i64::from(4 / ty.scalar().size()));
        match self.as_constant(word) {
            Some(bits) => self.lanes(scalar, |lane| (bits >> (lane % per_word * i64::from(scalar.bits()))) as i64),
            None => self.pure(Op::Splat, &[word], ty),
        }
    }

    /// A vector like another, with one number in each element.
    pub fn elements(&mut self, like: Value, element: Scalar, number: u64) -> Value {
        let word = self.constant(super::INT, (number & element.mask()) * (Scalar::I32.mask() / element.mask()));
        self.repeated(word, self.ty(like))
    }

    pub fn packed(&mut self, op: Packed, element: Scalar, a: Value, b: Value) -> Value {
        self.pure(Op::Packed(op, element), &[a, b], self.ty(a))
    }

    /// A shift by a constant that is less than an element's width.
    pub fn packed_shift(&mut self, op: Binary, element: Scalar, a: Value, count: u32) -> Value {
        let shifted = |emit: &mut Self, op: Binary| {
            let count = emit.like(a, count.into());
            emit.packed(Packed::Binary(op), Scalar::I16, a, count)
        };
        match (op, element) {
            (_, Scalar::I16) => shifted(self, op),
            (Binary::SignedShiftRight, _) => {
                let lowered = self.packed_shift(Binary::UnsignedShiftRight, element, a, count);
                let sign = self.elements(a, element, 0x80 >> count);
                let flipped = self.binary(Binary::Xor, lowered, sign);
                self.packed(Packed::Binary(Binary::Subtract), element, flipped, sign)
            }
            // Bytes shift as shorts, and lose the bits that came from their neighbours.
            _ => {
                let own = if op == Binary::ShiftLeft { 0xff << count } else { 0xff >> count };
                let (shifted, own) = (shifted(self, op), self.elements(a, element, own));
                self.binary(Binary::And, shifted, own)
            }
        }
    }

    pub fn packed_not(&mut self, a: Value) -> Value {
        let ones = self.like(a, -1);
        self.binary(Binary::Xor, a, ones)
    }

    /// Ones in each element of which a comparison of integers holds.
    pub fn packed_compare(&mut self, op: Compare, element: Scalar, a: Value, b: Value) -> Value {
        let (negation, a, b) = match op {
            Compare::Equal => return self.packed(Packed::Equal, element, a, b),
            Compare::SignedLess => return self.packed(Packed::Greater, element, b, a),
            Compare::UnsignedLessEqual => {
                let least = self.packed(Packed::Binary(Binary::UnsignedMin), element, a, b);
                return self.packed(Packed::Equal, element, least, a);
            }
            Compare::SignedLessEqual => (Compare::SignedLess, b, a),
            Compare::UnsignedLess => (Compare::UnsignedLessEqual, b, a),
            _ => (Compare::Equal, a, b),
        };
        let opposite = self.packed_compare(negation, element, a, b);
        self.packed_not(opposite)
    }

    /// Takes the bits that are set in a vector from one vector, and the rest from another.
    pub fn packed_select(&mut self, ones: Value, then: Value, otherwise: Value) -> Value {
        let then = self.binary(Binary::And, ones, then);
        if self.as_constant(otherwise) == Some(0) {
            return then;
        }
        let otherwise = self.pure(Op::AndNot, &[ones, otherwise], self.ty(ones));
        self.binary(Binary::Or, then, otherwise)
    }

    /// An `I32` as `(word << shift) & mask`, where a negative shift is to the right. `depth` bounds the search.
    fn moved_bits(&self, value: Value, depth: u32) -> Option<(Value, i32, u32)> {
        let whole = Some((value, 0, u32::MAX));
        let Some((op, operands)) = self.function.as_result(value).filter(|_| depth > 0) else { return whole };
        let part = |&operand: &Value| self.moved_bits(operand, depth - 1);
        match (op, operands.last().and_then(|&last| self.as_constant(last))) {
            (Op::Binary(Binary::And), Some(bits)) => {
                part(&operands[0]).map(|(word, shift, mask)| (word, shift, mask & bits as u32))
            }
            (Op::Binary(Binary::ShiftLeft), Some(count @ 0..32)) => {
                part(&operands[0]).map(|(word, shift, mask)| (word, shift + count as i32, mask << count))
            }
            (Op::Binary(Binary::UnsignedShiftRight), Some(count @ 0..32)) => {
                part(&operands[0]).map(|(word, shift, mask)| (word, shift - count as i32, mask >> count))
            }
            (Op::Binary(Binary::Or) | Op::Ternary(Ternary::Logic(0xfe)), _) => {
                operands[1..].iter().try_fold(part(&operands[0])?, |all, next| {
                    part(next)
                        .filter(|next| (next.0, next.1) == (all.0, all.1))
                        .map(|next| (all.0, all.1, all.2 | next.2))
                })
            }
            _ => whole,
        }
    }

    /// [`Ternary::Dot`].
    pub fn dot(&mut self, signs: u8, a: Value, b: Value, sum: Value) -> Value {
        // A read of four bytes takes its word apart, and a cast of them puts it together again.
        let [a, b] = [a, b]
            .map(|word| self.moved_bits(word, 6).filter(|it| (it.1, it.2) == (0, u32::MAX)).map_or(word, |it| it.0));
        let ty = self.ty(a);
        if ty.is_uniform() || self.costs.dot_products == DotProducts::None {
            return (0..4).fold(sum, |sum, byte| {
                let [a, b] = [(a, 1), (b, 2)].map(|(word, sign)| {
                    let raised = self.binary_with(Binary::ShiftLeft, word, 24 - 8 * byte);
                    let lower = if signs & sign == 0 { Binary::UnsignedShiftRight } else { Binary::SignedShiftRight };
                    self.binary_with(lower, raised, 24)
                });
                let product = self.binary(Binary::Multiply, a, b);
                self.binary(Binary::Add, sum, product)
            });
        }
        // An unsigned operand comes first.
        let (signs, a, b) = if signs & 3 == 1 { (2, b, a) } else { (signs & 3, a, b) };
        let native = match self.costs.dot_products {
            DotProducts::Mixed => 2,
            _ if signs == 0 => 0,
            _ => 3,
        };
        let dot = |emit: &mut Self, operands: [Value; 3]| emit.pure(Op::Ternary(Ternary::Dot(native)), &operands, ty);
        if signs == native {
            return dot(self, [a, b, sum]);
        }
        // Flipping a byte's top bit changes its kind, and moves it by 128. A second product undoes that.
        let (tops, zero) = (self.like(a, 0x8080_8080), self.like(a, 0));
        let [moved, excess] = match signs {
            0 => [[a, self.binary(Binary::Xor, b, tops), sum], [a, tops, zero]],
            _ => [[self.binary(Binary::Xor, a, tops), b, sum], [tops, b, zero]],
        }
        .map(|operands| dot(self, operands));
        self.binary(Binary::Subtract, moved, excess)
    }

    /// The even bytes and the odd ones, each extended to shorts. No byte leaves its short, so no shuffle is needed.
    pub fn unzip_bytes(&mut self, bytes: Value, signed: bool) -> [Value; 2] {
        let lower = if signed { Binary::SignedShiftRight } else { Binary::UnsignedShiftRight };
        let even = if signed {
            let raised = self.packed_shift(Binary::ShiftLeft, Scalar::I16, bytes, 8);
            self.packed_shift(lower, Scalar::I16, raised, 8)
        } else {
            let low = self.elements(bytes, Scalar::I16, 0xff);
            self.binary(Binary::And, bytes, low)
        };
        [even, self.packed_shift(lower, Scalar::I16, bytes, 8)]
    }

    /// The reverse, which keeps the low byte of each short.
    pub fn zip_bytes(&mut self, [even, odd]: [Value; 2]) -> Value {
        let low = self.elements(even, Scalar::I16, 0xff);
        let (even, odd) =
            (self.binary(Binary::And, even, low), self.packed_shift(Binary::ShiftLeft, Scalar::I16, odd, 8));
        self.binary(Binary::Or, even, odd)
    }
}
