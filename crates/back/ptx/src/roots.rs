//! Square roots of floats and their reciprocals, correctly rounded and without a branch.
//!
//! `sqrt.rn` and `rcp.rn` each branch to a routine for unusual operands, and `ptxas` moves no instruction past a branch,
//! so a loop would wait for each in turn. Here one Newton step on an exact residual corrects the card's approximation,
//! as it does in those instructions' usual path.

use abreast_analysis::floats::FloatRange;
use abreast_analysis::range::Range;
use abreast_ir::{Function, Op, Scalar, Unary, Value};

use crate::writer::{Operand, Writer, value};

/// Below this, a square root's residual may be subnormal, and so inexact.
const TINY: i32 = -100;
/// A tiny operand is scaled by the square of two to this power.
const SCALE: i32 = 32;

fn power_of_two(exponent: i32) -> Operand {
    Operand::Constant(Scalar::F32, 2f32.powi(exponent).to_bits().into())
}

/// Whether a division of floats is of one by a square root.
pub fn is_inverse_root(function: &Function, operands: &[Value]) -> bool {
    function.as_constant(operands[0]) == power_of_two(0).as_constant()
        && matches!(function.as_result(operands[1]), Some((Op::Unary(Unary::FloatSqrt), _)))
}

/// Whether a float is a NaN or at least two to the [`TINY`], as a softened sum of squares is.
pub fn is_never_tiny(function: &Function, value: Value) -> bool {
    FloatRange::of(function, value, &|integer| Range::full(function.ty(integer).scalar())).min >= 2f64.powi(TINY)
}

impl Writer {
    fn is_tiny(&mut self, a: Operand, is_never_tiny: bool) -> Option<Operand> {
        (!is_never_tiny).then(|| value!(self, Predicate, "setp.lt.f32", a, power_of_two(TINY)))
    }

    /// `rsqrt`, as the library computes it but from the card's guess. Both round every float correctly.
    pub fn inverse_root(&mut self, a: Operand, is_never_tiny: bool) -> Operand {
        let is_tiny = self.is_tiny(a, is_never_tiny);
        let scaled = self.scaled_if(is_tiny, a, 2 * SCALE);
        let guess = value!(self, Word, "rsqrt.approx.ftz.f32", scaled);
        let (high, negated) = (value!(self, Word, "mul.rn.f32", scaled, guess), value!(self, Word, "neg.f32", guess));
        let low = value!(self, Word, "fma.rn.f32", scaled, guess, value!(self, Word, "neg.f32", high));
        let rough = value!(self, Word, "fma.rn.f32", high, negated, power_of_two(0));
        let residual = value!(self, Word, "fma.rn.f32", low, negated, rough);
        // A zero or an infinity has made a NaN. Any positive number in its place leaves the guess, which was exact.
        let residual = value!(self, Word, "min.f32", residual, power_of_two(0));
        let three_eighths = Operand::Constant(Scalar::F32, 0.375f32.to_bits().into());
        let series = value!(self, Word, "fma.rn.f32", residual, three_eighths, power_of_two(-1));
        let step = value!(self, Word, "mul.rn.f32", residual, guess);
        let corrected = value!(self, Word, "fma.rn.f32", series, step, guess);
        self.scaled_if(is_tiny, corrected, SCALE)
    }

    pub fn float_root(&mut self, a: Operand, is_never_tiny: bool) -> Operand {
        let is_tiny = self.is_tiny(a, is_never_tiny);
        let scaled = self.scaled_if(is_tiny, a, 2 * SCALE);
        let inverse = value!(self, Word, "rsqrt.approx.ftz.f32", scaled);
        let root = value!(self, Word, "mul.rn.f32", scaled, inverse);
        let slope = value!(self, Word, "mul.rn.f32", inverse, power_of_two(-1));
        let corrected = self.newton_step(root, root, scaled, slope);
        // Zeros and infinity give a NaN above, but are their own roots. Only their inverses equal their own halves.
        let is_own_root = value!(self, Predicate, "setp.eq.f32", slope, inverse);
        let root = self.select(is_own_root, scaled, corrected);
        self.scaled_if(is_tiny, root, -SCALE)
    }

    /// The reciprocal of a square root, which is never near either end of the range of floats.
    pub fn inverse_of_root(&mut self, root: Operand) -> Operand {
        let inverse = value!(self, Word, "rcp.approx.ftz.f32", root);
        let corrected = self.newton_step(inverse, root, power_of_two(0), inverse);
        // The step makes a NaN of a zero or an infinity, which was exact.
        let is_nan = value!(self, Predicate, "setp.nan.f32", corrected, corrected);
        self.select(is_nan, inverse, corrected)
    }

    fn scaled_if(&mut self, condition: Option<Operand>, a: Operand, exponent: i32) -> Operand {
        let Some(condition) = condition else { return a };
        let scaled = value!(self, Word, "mul.rn.f32", a, power_of_two(exponent));
        self.select(condition, scaled, a)
    }

    /// `guess + (goal - guess * factor) * slope`.
    fn newton_step(&mut self, guess: Operand, factor: Operand, goal: Operand, slope: Operand) -> Operand {
        let negated = value!(self, Word, "neg.f32", guess);
        let residual = value!(self, Word, "fma.rn.f32", negated, factor, goal);
        value!(self, Word, "fma.rn.f32", residual, slope, guess)
    }
}
