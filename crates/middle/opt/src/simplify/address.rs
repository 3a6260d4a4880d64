//! Takes the constant out of a 32-bit index, so that `a[i]` and `a[i + 1]` are seen to be neighbours.
//!
//! Extending `i + 1` differs from extending `i` and adding 1 only where the sum wraps. In a launch that is not wide,
//! both indices are then out of range, so the access does the same.

use abreast_ir::Binary::{Add, Multiply, ShiftLeft, Subtract};
use abreast_ir::Conversion::{SignExtend, ZeroExtend};
use abreast_ir::{Scalar, Specialization, Type, Value};

use super::Simplifier;
use super::known::Node;

/// The constants that are taken out are smaller than this.
const SLACK: u64 = (1 << 31) - Specialization::NARROW_LIMIT;
/// How many operations of an offset, and then of an index, are looked through.
const DEPTH: u32 = 4;

impl Simplifier<'_> {
    /// An offset that does the same in a read or a write of these scalars, with the constants of its indices added last.
    pub(super) fn separate_constant(&mut self, offset: Value, count: usize, ty: Type) -> Value {
        let last_scalar = (count as u64 - 1) * u64::from(ty.size());
        self.rebuild_offset(offset, DEPTH, Some(last_scalar)).unwrap_or(offset)
    }

    /// `added` is the most that any scalar's offset adds to this term, in the term's units, if that is known. With
    /// zero, a negative index is as far out as a huge one.
    fn rebuild_offset(&mut self, term: Value, depth: u32, added: Option<u64>) -> Option<Value> {
        let depth = depth.checked_sub(1)?;
        Some(match self.node(term) {
            Node::Convert(op, index) if self.scalar(index) == Scalar::I32 && (op == SignExtend || op == ZeroExtend) => {
                if op == ZeroExtend && added != Some(0) && !self.is_non_negative(index) {
                    return None;
                }
                let constant = Scalar::I32.signed(self.constant_term(index, DEPTH));
                if constant == 0 || constant.unsigned_abs() >= SLACK {
                    return None;
                }
                let variable = self.without_constant(index, DEPTH);
                let extended = self.convert(SignExtend, variable, Scalar::I64);
                self.with(Add, extended, constant as u64)
            }
            Node::With(op @ Add, x, k)
            | Node::With(op @ Multiply, x, k @ 1..SLACK)
            | Node::With(op @ ShiftLeft, x, k @ 0..16) => {
                let added =
                    added.filter(|_| op != Add).map(|added| if op == Multiply { added / k } else { added >> k });
                let x = self.rebuild_offset(x, depth, added)?;
                self.with(op, x, k)
            }
            Node::Binary(Add, x, y) => match [x, y].map(|it| self.rebuild_offset(it, depth, None)) {
                [None, None] => return None,
                [new_x, new_y] => self.binary(Add, new_x.unwrap_or(x), new_y.unwrap_or(y)),
            },
            _ => return None,
        })
    }

    /// The constant that a sum holds, modulo its width.
    fn constant_term(&self, sum: Value, depth: u32) -> u64 {
        let of = |term: Value| self.constant_term(term, depth - 1);
        match self.node(sum) {
            _ if depth == 0 => 0,
            Node::With(Add, x, k) => of(x).wrapping_add(k),
            Node::With(Multiply, x, k) => of(x).wrapping_mul(k),
            Node::With(ShiftLeft, x, k) => of(x) << (k % 32),
            Node::Binary(Add, x, y) => of(x).wrapping_add(of(y)),
            Node::Binary(Subtract, x, y) => of(x).wrapping_sub(of(y)),
            _ => 0,
        }
    }

    /// The sum without its [`Self::constant_term`].
    fn without_constant(&mut self, sum: Value, depth: u32) -> Value {
        match self.node(sum) {
            _ if self.constant_term(sum, depth) == 0 => sum,
            Node::With(op, x, k) => {
                let x = self.without_constant(x, depth - 1);
                if op == Add { x } else { self.with(op, x, k) }
            }
            Node::Binary(op, x, y) => {
                let [x, y] = [x, y].map(|term| self.without_constant(term, depth - 1));
                self.binary(op, x, y)
            }
            _ => sum,
        }
    }
}
