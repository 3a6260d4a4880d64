//! What each operation does to ranges.

use abreast_ir::{Binary, Compare, Conversion, Op, Scalar, Ternary, Unary, evaluate};

use super::domain::{Range, below};

type Bounds = (i128, i128);

fn extremes([a, b, c, d]: [i128; 4]) -> Bounds {
    (a.min(b).min(c.min(d)), a.max(b).max(c.max(d)))
}

fn unsigned(range: Range, ty: Scalar) -> Bounds {
    let (least, most) = range.unsigned(ty);
    (least.into(), most.into())
}

fn constant(range: Range, ty: Scalar) -> Option<u64> {
    (range.min == range.max).then_some(range.min as u64 & ty.mask())
}

impl Range {
    /// The result of an operation, whose first operand has type `from`. It asks only for the operands that matter.
    #[inline]
    pub fn of(op: Op, from: Scalar, to: Scalar, operand: impl Fn(usize) -> Self) -> Self {
        let (bounds, ones) = match op {
            _ if !to.is_integer() => return Self::full(to),
            Op::Select => return operand(1).union(operand(2)),
            Op::Binary(op) => return binary(op, to, operand(0), operand(1)),
            Op::Unary(op) => unary(op, to, operand(0)),
            Op::Convert(op @ (Conversion::SignExtend | Conversion::ZeroExtend | Conversion::Truncate)) => {
                let a = operand(0);
                let bounds = if op == Conversion::ZeroExtend { unsigned(a, from) } else { a.bounds() };
                (Some(bounds), evaluate::convert(op, from, to, a.ones(from)))
            }
            Op::Ternary(op @ (Ternary::FunnelLeft | Ternary::FunnelRight | Ternary::BytePermute)) => {
                let Some(control) = constant(operand(2), to) else { return Self::full(to) };
                (None, evaluate::ternary(op, to, operand(0).ones(to), operand(1).ones(to), control))
            }
            _ => return Self::full(to),
        };
        let (low, high) = bounds.unwrap_or(Self::full(to).bounds());
        Self::wrapping(to, low, high, !ones)
    }

    /// The outcome of a comparison of integers, if their ranges give it.
    pub fn decide(op: Compare, ty: Scalar, a: Self, b: Self) -> Option<bool> {
        let ((a_least, a_most), (b_least, b_most)) = match op {
            Compare::Equal | Compare::NotEqual => {
                let is_apart = a.max < b.min || b.max < a.min;
                let is_excluded = constant(b, ty).is_some_and(|bits| !a.contains(ty, bits));
                return (is_apart || is_excluded).then_some(op == Compare::NotEqual);
            }
            Compare::SignedLess | Compare::SignedLessEqual => (a.bounds(), b.bounds()),
            Compare::UnsignedLess | Compare::UnsignedLessEqual => (unsigned(a, ty), unsigned(b, ty)),
            _ => return None,
        };
        let gap = i128::from(matches!(op, Compare::SignedLess | Compare::UnsignedLess));
        let (always, ever) = (a_most + gap <= b_least, a_least + gap <= b_most);
        (always == ever).then_some(always)
    }
}

/// The bounds of the result, and the bits of it that may be one.
fn unary(op: Unary, ty: Scalar, a: Range) -> (Option<Bounds>, u64) {
    let (low, high) = a.bounds();
    let aligned = !below(a.zeros().trailing_ones());
    match op {
        Unary::Negate => (Some((-high, -low)), aligned),
        Unary::Not => (Some((!high, !low)), u64::MAX),
        Unary::Abs => (Some((0, high.max(-low))), aligned),
        Unary::LeadingZeros | Unary::TrailingZeros | Unary::PopulationCount => (Some((0, ty.bits().into())), u64::MAX),
        Unary::ByteSwap | Unary::BitReverse => (None, evaluate::unary(op, ty, a.ones(ty))),
        _ => (None, u64::MAX),
    }
}

fn binary(op: Binary, ty: Scalar, a: Range, b: Range) -> Range {
    let full = Range::full(ty);
    // Most of a hash is of this kind.
    if (a == full || b == full) && matches!(op, Binary::Add | Binary::Subtract | Binary::Xor | Binary::Or) {
        return full;
    }
    let (low, high) = binary_bounds(op, ty, a, b).unwrap_or(full.bounds());
    Range::wrapping(ty, low, high, !binary_ones(op, ty, a, b))
}

fn binary_ones(op: Binary, ty: Scalar, a: Range, b: Range) -> u64 {
    use Binary::*;
    let (x, y) = (a.ones(ty), b.ones(ty));
    match (op, constant(b, ty)) {
        (And, _) => x & y,
        (Or | Xor | SignedMin | SignedMax | UnsignedMin | UnsignedMax, _) => x | y,
        (Add, _) if x & y == 0 => x | y,
        (Add | Subtract, _) => !below((x | y).trailing_zeros()),
        (Multiply, _) => !below(x.trailing_zeros() + y.trailing_zeros()),
        (ShiftLeft | UnsignedShiftRight | SignedShiftRight | RotateLeft, Some(count)) => {
            evaluate::binary(op, ty, x, count)
        }
        (ShiftLeft, None) => !below(x.trailing_zeros()),
        _ => u64::MAX,
    }
}

fn binary_bounds(op: Binary, ty: Scalar, a: Range, b: Range) -> Option<Bounds> {
    use Binary::*;
    let ((a_low, a_high), (b_low, b_high)) = (a.bounds(), b.bounds());
    let ((a_least, a_most), (b_least, b_most)) = (unsigned(a, ty), unsigned(b, ty));
    // The least and the greatest count of a shift.
    let (near, far) = if b_most < ty.bits().into() { (b_least as u32, b_most as u32) } else { (0, ty.bits() - 1) };
    let products = || [a_low * b_low, a_low * b_high, a_high * b_low, a_high * b_high];
    let divide = |a: i128, b: i128| i128::from(a as i64 / b as i64);
    Some(match op {
        Add => (a_low + b_low, a_high + b_high),
        Subtract => (a_low - b_high, a_high - b_low),
        Multiply => extremes(products()),
        ShiftLeft => extremes([a_low << near, a_low << far, a_high << near, a_high << far]),
        SignedShiftRight => extremes([a_low >> near, a_low >> far, a_high >> near, a_high >> far]),
        UnsignedShiftRight => (a_least >> far, a_most >> near),
        SignedMultiplyHigh => extremes(products().map(|product| product >> ty.bits())),
        UnsignedMultiplyHigh => (0, ((a_most as u128 * b_most as u128) >> ty.bits()) as i128),
        SignedDivide if b_low > 0 => {
            extremes([divide(a_low, b_low), divide(a_low, b_high), divide(a_high, b_low), divide(a_high, b_high)])
        }
        // Division by zero gives -1.
        SignedDivide if a_low >= 0 => (-a_high.max(1), a_high),
        UnsignedDivide if b_least > 0 => (a_least / b_most, a_most / b_least),
        SignedRemainder if b_low > 0 => (a_low.clamp(1 - b_high, 0), a_high.clamp(0, b_high - 1)),
        SignedRemainder => (a_low.min(0), a_high.max(0)),
        UnsignedRemainder if b_least > 0 => (0, a_most.min(b_most - 1)),
        UnsignedRemainder => (0, a_most),
        SignedMin => (a_low.min(b_low), a_high.min(b_high)),
        SignedMax => (a_low.max(b_low), a_high.max(b_high)),
        UnsignedMin => (a_least.min(b_least), a_most.min(b_most)),
        UnsignedMax => (a_least.max(b_least), a_most.max(b_most)),
        And => (0, a_most.min(b_most)),
        Or | Xor => (0, a_most + b_most),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const BYTE: Scalar = Scalar::I8;

    fn samples() -> impl Iterator<Item = Range> + Clone {
        let samples: [(i8, i8, u8); 12] = [
            (-128, -120, 3),
            (-128, 112, 15),
            (-128, 127, 0x56),
            (-9, 5, 0),
            (-3, -3, 2),
            (0, 0, 0xff),
            (0, 7, 0),
            (2, 6, 1),
            (3, 3, 0),
            (1, 11, 0),
            (0, 127, 0x9b),
            (120, 127, 0),
        ];
        samples.into_iter().map(|(low, high, zeros)| Range::wrapping(BYTE, low.into(), high.into(), zeros.into()))
    }

    fn members(of: Range) -> impl Iterator<Item = u64> {
        (0..256).filter(move |&bits| of.contains(BYTE, bits))
    }

    /// Calls `check` with every pair of values, for many pairs of ranges.
    fn for_all_pairs(check: impl Fn([Range; 2], [u64; 2])) {
        for (a, b) in samples().flat_map(|a| samples().map(move |b| (a, b))) {
            members(a).for_each(|x| members(b).for_each(|y| check([a, b], [x, y])));
        }
    }

    #[test]
    fn a_range_holds_every_result() {
        use Binary::*;
        let arithmetic = [Add, Subtract, Multiply, SignedMultiplyHigh, UnsignedMultiplyHigh, And, Or, Xor];
        let divisions = [SignedDivide, UnsignedDivide, SignedRemainder, UnsignedRemainder, RotateLeft];
        let others = [ShiftLeft, SignedShiftRight, UnsignedShiftRight, SignedMin, SignedMax, UnsignedMin, UnsignedMax];
        let binary = [&arithmetic[..], &divisions, &others].concat().into_iter().map(|op| (Op::Binary(op), 2, BYTE));
        let unary = [Unary::Negate, Unary::Not, Unary::Abs, Unary::LeadingZeros, Unary::BitReverse];
        let extensions = [Conversion::SignExtend, Conversion::ZeroExtend].map(|op| (Op::Convert(op), 1, Scalar::I16));
        for (op, arity, to) in binary.chain(unary.map(|op| (Op::Unary(op), 1, BYTE))).chain(extensions) {
            for_all_pairs(|ranges, operands| {
                let result = Range::of(op, BYTE, to, |index| ranges[index]);
                let bits = evaluate::operation(op, BYTE, to, &operands[..arity]).unwrap();
                assert!(result.contains(to, bits), "{op:?} of {operands:?} is not in {result:?}");
            });
        }
    }

    #[test]
    fn a_decided_comparison_holds_for_every_pair() {
        use Compare::*;
        for op in [Equal, NotEqual, SignedLess, SignedLessEqual, UnsignedLess, UnsignedLessEqual] {
            for_all_pairs(|[a, b], [x, y]| {
                assert_ne!(Range::decide(op, BYTE, a, b), Some(!evaluate::compare(op, BYTE, x, y)), "{op:?} {x} {y}");
            });
        }
        assert_eq!(Range::decide(SignedLess, BYTE, Range::between(-9, 5), Range::between(6, 7)), Some(true));
    }
}
