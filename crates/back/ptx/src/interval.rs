//! Intervals of integers, and what each operation does to them.

use abreast_ir::{Binary, Conversion, Op, Scalar, Unary};

/// The values that an integer may have, read as signed: the multiples of `1 << zeros` from `low` to `high`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub low: i64,
    pub high: i64,
    zeros: u8,
}

/// The most trailing zeros that are tracked.
const MOST_ZEROS: u8 = 32;

impl Interval {
    pub fn any(ty: Scalar) -> Self {
        Self::between(ty.signed(ty.sign_bit()), (ty.sign_bit() - 1) as i64)
    }

    pub fn between(low: i64, high: i64) -> Self {
        Self { low, high, zeros: if low == high { (low.trailing_zeros() as u8).min(MOST_ZEROS) } else { 0 } }
    }

    pub fn exactly(ty: Scalar, bits: u64) -> Self {
        Self::between(ty.signed(bits), ty.signed(bits))
    }

    /// These bounds, or everything if one of them wraps.
    fn wrapping(ty: Scalar, low: i128, high: i128, zeros: u8) -> Self {
        let (any, zeros) = (Self::any(ty), zeros.min(MOST_ZEROS).min(ty.bits() as u8 - 1));
        let fits = low >= any.low.into() && high <= any.high.into();
        let loose = Self { zeros, ..if fits { Self::between(low as i64, high as i64) } else { any } };
        loose.clamp(any.low.into(), any.high.into()).unwrap_or(loose)
    }

    pub fn join(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high), zeros: self.zeros.min(other.zeros) }
    }

    /// The values that are also within these bounds, if there are any.
    pub fn clamp(self, low: i128, high: i128) -> Option<Self> {
        let mask = (1i128 << self.zeros) - 1;
        let (low, high) = ((low.max(self.low.into()) + mask) & !mask, high.min(self.high.into()) & !mask);
        (low <= high).then_some(Self { low: low as i64, high: high as i64, ..self })
    }

    pub fn bounds(self) -> (i128, i128) {
        (self.low.into(), self.high.into())
    }

    /// Whether all its values are multiples of a power of two.
    pub fn is_aligned(self, align: u32) -> bool {
        u32::from(self.zeros) >= align.ilog2()
    }

    /// An interval that holds `next`, and grows in a few steps at either end. The first is to the value at which a loop
    /// may `stop`; a later one leaves room for a counter to be advanced before it is tested.
    pub fn widen(self, next: Self, ty: Scalar, stop: i64) -> Self {
        let any = Self::any(ty);
        let first = |steps: [i64; 4], fits: &dyn Fn(i64) -> bool| steps.into_iter().find(|&step| fits(step));
        Self {
            low: first([self.low, self.low.min(stop), self.low.min(0), any.low / 2], &|low| low <= next.low)
                .unwrap_or(any.low),
            high: first([self.high, self.high.max(stop), self.high.max(0), any.high / 2], &|high| high >= next.high)
                .unwrap_or(any.high),
            zeros: self.zeros.min(next.zeros),
        }
    }

    /// The bounds of its values, read as unsigned.
    fn unsigned(self, ty: Scalar) -> (i128, i128) {
        if self.low >= 0 { self.bounds() } else { (0, ty.mask().into()) }
    }

    /// The result of an operation whose first operand has type `from`, if anything is known of it.
    pub fn of(op: Op, from: Scalar, to: Scalar, a: Self, b: Self) -> Option<Self> {
        let ((a_low, a_high), (b_low, b_high)) = (a.bounds(), b.bounds());
        let ((a_least, a_most), (b_least, b_most)) = (a.unsigned(from), b.unsigned(from));
        let common = a.zeros.min(b.zeros);
        // The least and the greatest count of a shift.
        let (near, far) =
            if b_most < to.bits().into() { (b_least as u8, b_most as u8) } else { (0, to.bits() as u8 - 1) };
        let extremes = |all: [i128; 4], zeros| {
            (all.into_iter().fold(i128::MAX, i128::min), all.into_iter().fold(i128::MIN, i128::max), zeros)
        };
        let (low, high, zeros) = match op {
            Op::Binary(op) => match op {
                Binary::Add => (a_low + b_low, a_high + b_high, common),
                Binary::Subtract => (a_low - b_high, a_high - b_low, common),
                Binary::Multiply => {
                    extremes([a_low * b_low, a_low * b_high, a_high * b_low, a_high * b_high], a.zeros + b.zeros)
                }
                Binary::ShiftLeft => {
                    extremes([a_low << near, a_low << far, a_high << near, a_high << far], a.zeros + near)
                }
                Binary::SignedShiftRight => extremes([a_low >> near, a_low >> far, a_high >> near, a_high >> far], 0),
                Binary::UnsignedShiftRight => (a_least >> far, a_most >> near, 0),
                Binary::SignedMultiplyHigh => {
                    let products = [a_low * b_low, a_low * b_high, a_high * b_low, a_high * b_high];
                    extremes(products.map(|product| product >> to.bits()), 0)
                }
                Binary::UnsignedMultiplyHigh => {
                    let b_most = if b_low == b_high { b_low & i128::from(to.mask()) } else { b_most };
                    (0, a_most.checked_mul(b_most)? >> to.bits(), 0)
                }
                Binary::SignedDivide if b_low > 0 => {
                    extremes([a_low / b_low, a_low / b_high, a_high / b_low, a_high / b_high], 0)
                }
                Binary::UnsignedDivide if b_low > 0 => (a_least / b_high, a_most / b_low, 0),
                Binary::SignedRemainder if b_low > 0 => (a_low.clamp(1 - b_high, 0), a_high.clamp(0, b_high - 1), 0),
                Binary::UnsignedRemainder if b_low > 0 => (0, a_most.min(b_high - 1), 0),
                Binary::SignedMin => (a_low.min(b_low), a_high.min(b_high), common),
                Binary::SignedMax => (a_low.max(b_low), a_high.max(b_high), common),
                Binary::UnsignedMin => (a_least.min(b_least), a_most.min(b_most), common),
                Binary::UnsignedMax => (a_least.max(b_least), a_most.max(b_most), common),
                Binary::And => (0, a_most.min(b_most), a.zeros.max(b.zeros)),
                Binary::Or | Binary::Xor => {
                    let all_bits = ((a_most.max(b_most) + 1) as u128).next_power_of_two() as i128 - 1;
                    (0, all_bits.min(a_most + b_most), common)
                }
                _ => return None,
            },
            Op::Unary(Unary::Negate) => (-a_high, -a_low, a.zeros),
            Op::Unary(Unary::Not) => (!a_high, !a_low, 0),
            Op::Unary(Unary::Abs) => (0, a_high.max(-a_low), a.zeros),
            Op::Unary(Unary::LeadingZeros | Unary::TrailingZeros | Unary::PopulationCount) => (0, to.bits().into(), 0),
            Op::Convert(Conversion::SignExtend | Conversion::Truncate) => (a_low, a_high, a.zeros),
            Op::Convert(Conversion::ZeroExtend) => (a_least, a_most, a.zeros),
            _ => return None,
        };
        Some(Self::wrapping(to, low, high, zeros))
    }
}

#[cfg(test)]
mod tests {
    use abreast_ir::evaluate;

    use super::*;

    /// Tries every pair of values, for many pairs of intervals of bytes.
    #[test]
    fn an_interval_holds_every_result() {
        use Binary::*;
        let arithmetic = [Add, Subtract, Multiply, SignedMultiplyHigh, UnsignedMultiplyHigh, And, Or, Xor];
        let divisions = [SignedDivide, UnsignedDivide, SignedRemainder, UnsignedRemainder];
        let others = [ShiftLeft, SignedShiftRight, UnsignedShiftRight, SignedMin, SignedMax, UnsignedMin, UnsignedMax];
        let binary =
            [&arithmetic[..], &divisions, &others].concat().into_iter().map(|op| (Op::Binary(op), 2, Scalar::I8));
        let unary =
            [Unary::Negate, Unary::Not, Unary::Abs, Unary::LeadingZeros].map(|op| (Op::Unary(op), 1, Scalar::I8));
        let extensions = [Conversion::SignExtend, Conversion::ZeroExtend].map(|op| (Op::Convert(op), 1, Scalar::I16));
        let samples = [
            (-128, -120, 2),
            (-128, 112, 4),
            (-9, 5, 0),
            (-3, -3, 0),
            (0, 0, 32),
            (0, 7, 0),
            (2, 6, 1),
            (1, 11, 0),
            (120, 127, 0),
        ];
        let samples = samples.map(|(low, high, zeros)| Interval { low, high, zeros });
        let members = |of: Interval| (of.low..=of.high).step_by(1 << of.zeros).map(|member| member as u64 & 0xff);
        for (op, arity, to) in binary.chain(unary).chain(extensions) {
            for (a, b) in samples.iter().flat_map(|&a| samples.map(|b| (a, b))) {
                let Some(result) = Interval::of(op, Scalar::I8, to, a, b) else { continue };
                for operands in members(a).flat_map(|x| members(b).map(move |y| [x, y])) {
                    let value = to.signed(evaluate::operation(op, Scalar::I8, to, &operands[..arity]).unwrap()).into();
                    assert!(result.clamp(value, value).is_some(), "{op:?} of {operands:?} is not in {result:?}");
                }
            }
        }
    }
}
