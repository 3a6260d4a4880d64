//! The bounds of a float, from the few operations that made it.
//!
//! Rounding never changes an order, so an operation that only rises or only falls with each operand has its extremes where
//! its operands have theirs. It holds for targets that round as [`evaluate`] does.

use abreast_ir::{Binary, Compare, Conversion, Function, Op, Scalar, Ternary, Unary, Value, evaluate};

use crate::range::Range;

/// How many operations deep it looks: enough for the squares of a vector of four, added one at a time.
const DEPTH: u32 = 6;

/// The numbers that a float may be, or each component of a vector of them. It does not tell the zeros apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FloatRange {
    /// The least.
    pub min: f64,
    /// The greatest.
    pub max: f64,
    /// Whether it may be no number at all.
    pub may_be_nan: bool,
}

impl FloatRange {
    const FULL: Self = Self { min: f64::NEG_INFINITY, max: f64::INFINITY, may_be_nan: true };

    /// That of a value. `integers` gives the ranges of those that are converted.
    pub fn of(function: &Function, value: Value, integers: &dyn Fn(Value) -> Range) -> Self {
        Finder { function, integers }.find(value, DEPTH)
    }

    /// The outcome of a comparison, if the bounds give it.
    pub fn decide(op: Compare, a: Self, b: Self) -> Option<bool> {
        let are_apart = a.max < b.min || b.max < a.min;
        let (never, always) = match op {
            Compare::FloatLess => (a.min >= b.max, a.max < b.min),
            Compare::FloatLessEqual => (a.min > b.max, a.max <= b.min),
            Compare::FloatEqual => (are_apart, false),
            Compare::FloatNotEqual => return are_apart.then_some(true),
            _ => unreachable!("{op:?} compares integers"),
        };
        (never || (always && !a.may_be_nan && !b.may_be_nan)).then_some(!never)
    }

    /// The range of its bits as an integer. Those of positive numbers are in the numbers' order.
    pub fn bits(self, ty: Scalar) -> Option<Range> {
        let [min, max] = [self.min, self.max].map(|bound| evaluate::float_bits(ty, bound) as i64);
        (self.min > 0.0 && !self.may_be_nan).then(|| Range::between(min, max))
    }

    /// The least range that holds some numbers. A NaN among them leaves nothing known.
    fn around(numbers: impl IntoIterator<Item = f64>, may_be_nan: bool) -> Self {
        let empty = Self { min: f64::INFINITY, max: f64::NEG_INFINITY, may_be_nan };
        let widen = |range: Self, number: f64| {
            (!number.is_nan()).then(|| Self { min: range.min.min(number), max: range.max.max(number), ..range })
        };
        numbers.into_iter().try_fold(empty, widen).unwrap_or(Self::FULL)
    }

    fn magnitude(self) -> Self {
        Self { min: self.min.max(-self.max).max(0.0), max: self.max.max(-self.min), ..self }
    }

    fn is_finite(self) -> bool {
        self.min.is_finite() && self.max.is_finite() && !self.may_be_nan
    }
}

struct Finder<'a> {
    function: &'a Function,
    integers: &'a dyn Fn(Value) -> Range,
}

impl Finder<'_> {
    fn find(&self, value: Value, depth: u32) -> FloatRange {
        let ty = self.function.ty(value).scalar();
        if let Some(bits) = self.function.as_constant(value) {
            return FloatRange::around([evaluate::float_value(ty, bits)], false);
        }
        let Some(((op, operands), depth)) = self.function.as_result(value).zip(depth.checked_sub(1)) else {
            return FloatRange::FULL;
        };
        match (op, operands) {
            _ if ty == Scalar::F16 => FloatRange::FULL,
            (Op::Unary(Unary::FloatAbs), &[a]) => self.find(a, depth).magnitude(),
            (Op::Convert(how @ (Conversion::SignedToFloat | Conversion::UnsignedToFloat)), &[a]) => {
                let (from, range) = (self.function.ty(a).scalar(), (self.integers)(a));
                let signed = (range.min as u64 & from.mask(), range.max as u64 & from.mask());
                let (min, max) = if how == Conversion::SignedToFloat { signed } else { range.unsigned(from) };
                let convert = |bits| evaluate::float_value(ty, evaluate::convert(how, from, ty, bits));
                FloatRange::around([min, max].map(convert), false)
            }
            (
                Op::Unary(Unary::FloatNegate)
                | Op::Binary(Binary::FloatAdd | Binary::FloatSubtract | Binary::FloatMultiply)
                | Op::Ternary(Ternary::Fma),
                _,
            ) => self.at_corners(op, ty, operands, depth),
            _ => FloatRange::FULL,
        }
    }

    /// The range of an operation whose extremes are where its operands' are.
    fn at_corners(&self, op: Op, ty: Scalar, operands: &[Value], depth: u32) -> FloatRange {
        let is_product = matches!(op, Op::Binary(Binary::FloatMultiply) | Op::Ternary(Ternary::Fma));
        let is_square = is_product && operands[0] == operands[1];
        let mut ranges = [FloatRange::FULL; 3];
        for (index, &operand) in operands.iter().enumerate() {
            ranges[index] = match index {
                0 if is_square => self.find(operand, depth).magnitude(),
                1 if is_square => ranges[0],
                _ => self.find(operand, depth),
            };
            if ranges[index] == FloatRange::FULL {
                return FloatRange::FULL;
            }
        }
        let ranges = &ranges[..operands.len()];
        // Bit `n` of a corner chooses the bound of operand `n`.
        let corners = (0..1u32 << ranges.len()).filter(|corner| !is_square || corner & 1 == corner >> 1 & 1);
        let result = |corner: u32| {
            let mut bits = [0; 3];
            for (index, range) in ranges.iter().enumerate() {
                bits[index] = evaluate::float_bits(ty, if corner >> index & 1 == 0 { range.min } else { range.max });
            }
            let bits = evaluate::operation(op, ty, ty, &bits[..ranges.len()]).expect("it is a primitive operation");
            evaluate::float_value(ty, bits)
        };
        FloatRange::around(corners.map(result), !ranges.iter().all(|range| range.is_finite()))
    }
}

#[cfg(test)]
mod tests {
    use abreast_ir::{Builder, Type};
    use fastrand::Rng;

    use super::*;

    const EDGES: [f64; 12] = [0.0, -0.0, 1.0, -1.0, 0.3, -7.5, 1e-45, 1e-30, 3e38, -3e38, f64::INFINITY, f64::NAN];
    const INTEGERS: [i64; 8] = [i32::MIN as i64, -(1 << 24) - 1, -3, 0, 1, 255, (1 << 24) + 3, i32::MAX as i64];

    /// Random floats that are made of each other, with the bits that each has in one run.
    fn sample(builder: &mut Builder, random: &mut Rng, integer: i64) -> Vec<(Value, u64)> {
        let (ty, parameters) = (Scalar::F32, builder.function.parameters().to_vec());
        let edge = |random: &mut Rng| evaluate::float_bits(ty, EDGES[random.usize(..EDGES.len())]);
        let mut made = vec![(parameters[0], edge(random))];
        made.extend([edge(random), edge(random)].map(|bits| (builder.constant(ty, bits), bits)));
        for how in [Conversion::SignedToFloat, Conversion::UnsignedToFloat] {
            let bits = evaluate::convert(how, Scalar::I32, ty, (integer as u32).into());
            made.push((builder.convert(how, parameters[1], ty), bits));
        }
        let unary = [Unary::FloatAbs, Unary::FloatNegate].map(|op| (Op::Unary(op), 1));
        let binary = [Binary::FloatAdd, Binary::FloatSubtract, Binary::FloatMultiply].map(|op| (Op::Binary(op), 2));
        let operations = [&unary[..], &binary, &[(Op::Ternary(Ternary::Fma), 3)]].concat();
        for _ in 0..12 {
            let (op, count) = operations[random.usize(..operations.len())];
            let (values, bits): (Vec<_>, Vec<_>) = (0..count).map(|_| made[random.usize(..made.len())]).unzip();
            made.push((builder.value(op, &values, ty), evaluate::operation(op, ty, ty, &bits).unwrap()));
        }
        made
    }

    #[test]
    fn no_float_leaves_its_range() {
        let (ty, mut decided) = (Scalar::F32, 0);
        for seed in 0..3000 {
            let random = &mut Rng::with_seed(seed);
            let mut integers = [(); 3].map(|()| INTEGERS[random.usize(..INTEGERS.len())]);
            integers.sort_unstable();
            let mut function = Function::new("", &[ty.into(), Type::I32], &[]);
            let made = sample(&mut Builder::new(&mut function), random, integers[1]);
            let range = |value| FloatRange::of(&function, value, &|_| Range::between(integers[0], integers[2]));
            for &(value, bits) in &made {
                let (own, number) = (range(value), evaluate::float_value(ty, bits));
                assert!(if number.is_nan() { own.may_be_nan } else { (own.min..=own.max).contains(&number) }, "{seed}");
                assert!(own.bits(ty).is_none_or(|it| (it.min..=it.max).contains(&(bits as i64))), "{seed}");
                let (other, other_bits) = made[random.usize(..made.len())];
                for op in [Compare::FloatLess, Compare::FloatLessEqual, Compare::FloatEqual, Compare::FloatNotEqual] {
                    if let Some(outcome) = FloatRange::decide(op, own, range(other)) {
                        assert_eq!(outcome, evaluate::compare(op, ty, bits, other_bits), "{seed}");
                        decided += 1;
                    }
                }
            }
        }
        assert!(decided > 20_000, "only {decided} comparisons were decided");
    }
}
