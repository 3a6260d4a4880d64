//! Divides by a 32-bit argument with a multiplication, whose factor the host works out for each launch.
//!
//! The card has no integer divider. The methods are Robison's (2005) for unsigned numbers, and Granlund and
//! Montgomery's (1994) for signed ones, each with a way to give all ones for a divisor of zero.

use abreast_ir::Binary::{SignedDivide, SignedRemainder, UnsignedDivide, UnsignedRemainder};
use abreast_ir::{Op, Scalar, Value};

use crate::function::Emitter;
use crate::parameters::Slot;
use crate::writer::{Class, Operand, value, word};

/// The numbers that stand for a divisor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Factor,
    Shift,
    /// If unsigned, it is added to the 64-bit product; if signed, to the quotient.
    Addend,
    Sign,
}

impl Part {
    /// Its bits for a divisor.
    pub fn of(self, divisor: u32, signed: bool) -> u64 {
        let sign = (divisor as i32).signum();
        let (factor, shift, addend) = match (signed, u64::from(divisor)) {
            (true, 0) => (0, 0, u64::MAX),
            (false, 0) => (0, 0, u64::MAX << 32),
            (true, _) => {
                let size = u64::from((divisor as i32).unsigned_abs());
                let shift = (size - 1).max(1).ilog2();
                ((1 << (32 + shift)) / size + 1, shift, 0)
            }
            (false, size) => {
                let shift = size.ilog2();
                let below = ((1 << (32 + shift)) - 1) / size;
                // The factor is rounded up if that is close enough. If it is rounded down, the dividend gains one.
                let excess = (below + 1) * size - (1 << (32 + shift));
                if excess > 0 && excess <= 1 << shift { (below + 1, shift, 0) } else { (below, shift, below) }
            }
        };
        match self {
            Self::Factor => factor,
            Self::Shift => shift.into(),
            Self::Addend => addend,
            Self::Sign => sign as u64,
        }
    }
}

impl Emitter<'_, '_> {
    /// The result of an operation, if it divides by such an argument.
    pub fn divide_by_argument(&mut self, op: Op, operands: &[Value]) -> Option<Operand> {
        let Op::Binary(op @ (SignedDivide | UnsignedDivide | SignedRemainder | UnsignedRemainder)) = op else {
            return None;
        };
        let (Op::Argument(place), _) = self.function.as_result(operands[1])? else { return None };
        if self.scalar(operands[1]) != Scalar::I32 || !self.unit.slots.has_room() {
            return None;
        }
        let signed = matches!(op, SignedDivide | SignedRemainder);
        let slot = |part| Slot::Divisor { place, signed, part };
        let (dividend, divisor) = (self.operand(operands[0]), self.operand(operands[1]));
        let [factor, shift] = [Part::Factor, Part::Shift].map(|part| self.slot(slot(part), Class::Word));
        let quotient = if signed {
            let [sign, addend] = [Part::Sign, Part::Addend].map(|part| self.slot(slot(part), Class::Word));
            let high = value!(self.out, Word, "mad.hi.s32", dividend, factor, dividend);
            let floor = value!(self.out, Word, "shr.s32", high, shift);
            let is_negative = value!(self.out, Word, "shr.u32", dividend, word(31));
            let toward_zero = value!(self.out, Word, "add.s32", floor, is_negative);
            value!(self.out, Word, "mad.lo.s32", toward_zero, sign, addend)
        } else {
            let addend = self.slot(slot(Part::Addend), Class::Long);
            let product = value!(self.out, Long, "mad.wide.u32", dividend, factor, addend);
            let [_, high] = self.out.split(product);
            value!(self.out, Word, "shr.u32", high, shift)
        };
        if matches!(op, SignedDivide | UnsignedDivide) {
            return Some(quotient);
        }
        let multiple = value!(self.out, Word, "mul.lo.s32", quotient, divisor);
        Some(value!(self.out, Word, "sub.s32", dividend, multiple))
    }
}

#[cfg(test)]
mod tests {
    use abreast_ir::evaluate;

    use super::*;

    /// What the instructions above compute.
    fn quotient(dividend: u32, divisor: u32, signed: bool) -> u32 {
        let [factor, shift, addend, sign] =
            [Part::Factor, Part::Shift, Part::Addend, Part::Sign].map(|part| part.of(divisor, signed));
        if !signed {
            return ((u64::from(dividend) * u64::from(factor as u32) + addend) >> 32) as u32 >> shift;
        }
        let high =
            (((i64::from(dividend as i32) * i64::from(factor as i32)) >> 32) as i32).wrapping_add(dividend as i32);
        ((high >> shift) as u32).wrapping_add(dividend >> 31).wrapping_mul(sign as u32).wrapping_add(addend as u32)
    }

    #[test]
    fn the_parts_of_a_divisor_give_every_quotient() {
        let random = &mut fastrand::Rng::with_seed(1);
        let near_powers = (0..32).flat_map(|bit| [-1, 0, 1].map(|step| (1u32 << bit).wrapping_add_signed(step)));
        let others: Vec<u32> = (0..20_000).map(|_| random.u32(..) >> random.u32(..32)).collect();
        for divisor in (0..300).chain(near_powers).chain(others).flat_map(|it| [it, it.wrapping_neg()]) {
            // An error is greatest beside the last multiples before each end of a range.
            let size = (divisor as i32).unsigned_abs().max(1);
            let last =
                [u32::MAX / divisor.max(1) * divisor, (1 << 31) / size * size, 1 << 31, divisor, 0, random.u32(..)];
            let dividends = last.into_iter().flat_map(|it| [-1, 0, 1].map(|step| it.wrapping_add_signed(step)));
            for dividend in dividends.flat_map(|it| [it, it.wrapping_neg()]) {
                for (op, signed) in [(SignedDivide, true), (UnsignedDivide, false)] {
                    let operands = [dividend.into(), divisor.into()];
                    let expected = evaluate::operation(Op::Binary(op), Scalar::I32, Scalar::I32, &operands);
                    assert_eq!(Some(quotient(dividend, divisor, signed).into()), expected, "{op:?} of {operands:?}");
                }
            }
        }
    }
}
