//! Operations that count or rearrange bits. The hardware's work on words, so a long is two of them.

use abreast_ir::{Scalar, Unary};

use crate::arithmetic::width;
use crate::writer::{Class, Operand, Writer, value, word};

impl Writer {
    /// Counts bits, or reverses bits or bytes.
    pub fn scan(&mut self, op: Unary, ty: Scalar, a: Operand) -> Operand {
        let (class, width) = (Class::of(ty), width(ty));
        let spare = word(width - ty.bits());
        let count = match (op, ty) {
            (Unary::ByteSwap, Scalar::I64) => {
                let [low, high] = self.split(a).map(|half| self.scan(op, Scalar::I32, half));
                return self.join([high, low]);
            }
            (Unary::ByteSwap, Scalar::I32) => return self.permute(a, word(0), word(0x0123)),
            (Unary::ByteSwap, Scalar::I16) => return self.permute(a, word(0), word(0x4401)),
            (Unary::ByteSwap, _) => return a,
            (Unary::BitReverse, _) => {
                let reversed = value!(self, class, "brev.b{width}", a);
                return if ty.bits() < 32 { value!(self, Word, "shr.u32", reversed, spare) } else { reversed };
            }
            (Unary::TrailingZeros, _) => {
                let reversed = self.scan(Unary::BitReverse, ty, a);
                return self.scan(Unary::LeadingZeros, ty, reversed);
            }
            (Unary::LeadingZeros, _) => {
                let zeros = value!(self, Word, "clz.b{width}", a);
                if ty.bits() < 32 { value!(self, Word, "sub.u32", zeros, spare) } else { zeros }
            }
            _ => value!(self, Word, "popc.b{width}", a),
        };
        if class == Class::Long { value!(self, Long, "cvt.u64.u32", count) } else { count }
    }

    pub fn permute(&mut self, a: Operand, b: Operand, selector: Operand) -> Operand {
        // The fourth bit of each digit would ask for the byte's sign.
        let selector = match selector.as_constant() {
            Some(digits) => word(digits as u32 & 0x7777),
            None => value!(self, Word, "and.b32", selector, word(0x7777)),
        };
        value!(self, Word, "prmt.b32", a, b, selector)
    }

    pub fn logic(&mut self, table: u8, ty: Scalar, operands: [Operand; 3]) -> Operand {
        if ty == Scalar::I64 {
            let halves = operands.map(|operand| self.split(operand));
            let words = [0, 1].map(|half| self.logic(table, Scalar::I32, halves.map(|words| words[half])));
            return self.join(words);
        }
        let result = value!(self, Word, "lop3.b32", operands[0], operands[1], operands[2], word(table));
        if table & 1 == 1 { self.narrowed(ty, result) } else { result }
    }

    /// The high half of `high:low` shifted left, or its low half shifted right.
    pub fn funnel(&mut self, left: bool, ty: Scalar, high: Operand, low: Operand, count: Operand) -> Operand {
        let direction = if left { 'l' } else { 'r' };
        if ty == Scalar::I32 {
            let count = count.as_constant().map_or(count, |count| word(count as u32 % 32));
            return value!(self, Word, "shf.{direction}.wrap.b32", low, high, count);
        }
        let count = self.shift_count(ty, count);
        if ty != Scalar::I64 {
            let raised = value!(self, Word, "shl.b32", high, word(ty.bits()));
            let joined = value!(self, Word, "or.b32", raised, low);
            let down = if left { value!(self, Word, "sub.u32", word(ty.bits()), count) } else { count };
            let shifted = value!(self, Word, "shr.u32", joined, down);
            return self.narrowed(ty, shifted);
        }
        // The result comes from the lower or the upper three of the four words.
        let words = [self.split(low), self.split(high)].concat();
        let three = match count.as_constant() {
            Some(count) => [0, 1, 2].map(|index| words[index + usize::from((count < 32) == left)]),
            None => {
                let test = if left { "lt" } else { "ge" };
                let upper = value!(self, Predicate, "setp.{test}.u32", count, word(32));
                [0, 1, 2].map(|index| self.select(upper, words[index + 1], words[index]))
            }
        };
        let result = [0, 1].map(|index| self.funnel(left, Scalar::I32, three[index + 1], three[index], count));
        self.join(result)
    }
}
