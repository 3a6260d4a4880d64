//! How far an access moves from one iteration of a counted loop to the next.
//!
//! It holds in a launch that is not wide, where an index that wraps as a signed number is out of range on both sides.

use abreast_ir::Binary::{Add, Multiply, ShiftLeft, Subtract};
use abreast_ir::Conversion::{SignExtend, ZeroExtend};
use abreast_ir::{Function, Op, Scalar, Value};

use super::{Counted, Loop, Loops};

/// How many operations of an offset are looked through.
const DEPTH: u32 = 8;

impl Counted {
    /// Whether a value is the counter, and cannot wrap as an unsigned number.
    pub fn is_unsigned_counter(&self, value: Value) -> bool {
        !self.is_signed && value == self.counter.parameter
    }
}

impl Loops {
    /// How much an offset grows in each iteration. An unsigned index to which nothing is added is read as signed: a
    /// negative one is as far out of range as a huge one. Inside an inner loop, it compares like iterations of that loop.
    pub fn stride(&self, function: &Function, within: &Loop, counted: &Counted, offset: Value) -> Option<i64> {
        Search { function, loops: self, within, counted }.stride(offset, true, DEPTH)
    }
}

struct Search<'a> {
    function: &'a Function,
    loops: &'a Loops,
    within: &'a Loop,
    counted: &'a Counted,
}

impl Search<'_> {
    /// `is_alone` says that nothing is added to this term.
    fn stride(&self, term: Value, is_alone: bool, depth: u32) -> Option<i64> {
        let function = self.function;
        if self.loops.is_invariant(self.within, term) {
            return Some(0);
        }
        let of = |operand: Value, is_alone: bool| self.stride(operand, is_alone, depth.checked_sub(1)?);
        let Some((op, operands)) = function.as_result(term) else {
            let induction = self.loops.induction(function, term)?;
            if self.loops.depth(term) == self.within.depth {
                return induction.constant_step(function);
            }
            return of(induction.initial, false).filter(|_| of(induction.step, false) == Some(0));
        };
        let is_fixed = || operands.iter().all(|&it| of(it, false) == Some(0));
        let constant = |value: Value| Some(function.ty(value).scalar().signed(function.as_constant(value)?));
        let is_int = |value: Value| function.ty(value).scalar() == Scalar::I32;
        match (op, operands) {
            (Op::Convert(SignExtend), &[index]) if is_int(index) => of(index, false),
            (Op::Convert(ZeroExtend), &[index]) if is_int(index) => {
                of(index, false).filter(|_| is_alone || self.counted.is_unsigned_counter(index))
            }
            (Op::Binary(Add), &[a, b]) => of(a, false)?.checked_add(of(b, false)?),
            (Op::Binary(Subtract), &[a, b]) => of(a, false)?.checked_sub(of(b, false)?),
            (Op::Binary(Multiply), &[a, b]) if constant(b).is_some() => of(a, is_alone)?.checked_mul(constant(b)?),
            (Op::Binary(ShiftLeft), &[a, b]) if constant(b).is_some() => {
                let count = constant(b).filter(|count| (0..31).contains(count))?;
                of(a, is_alone)?.checked_mul(1 << count)
            }
            (Op::Binary(_) | Op::Convert(_), _) => is_fixed().then_some(0),
            _ => None,
        }
    }
}
