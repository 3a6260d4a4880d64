//! Arithmetic on the bytes or shorts that are packed in a vector, from the operations that the target has.

use abreast_ir::{Binary, Compare, Scalar};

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
