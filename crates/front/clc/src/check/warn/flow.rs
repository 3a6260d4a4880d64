//! Follows, as the parser reads, whether control can get to where it is.

use crate::ast::{ExprId, ExprKind};
use crate::check::{Checked, Checker};
use crate::types::Ty;
use abreast_ir::Unary;

/// How far into a condition a constant operand is looked for. Without a bound, a chain of `&&` would be quadratic.
const DEEPEST_OPERAND: u32 = 4;

/// Whether a `break`, and a `continue`, that can be reached has been met in the innermost loop or switch.
#[derive(Clone, Copy, Default)]
pub(in crate::check) struct Exits {
    pub(in crate::check) breaks: bool,
    pub(in crate::check) continues: bool,
}

impl Checker<'_> {
    /// What a condition always gives, if that is plain.
    pub(in crate::check) fn known_truth(&self, condition: ExprId) -> Option<bool> {
        self.truth_within(condition, DEEPEST_OPERAND)
    }

    fn truth_within(&self, expr: ExprId, depth: u32) -> Option<bool> {
        let of = |operand| self.truth_within(operand, depth.checked_sub(1)?);
        let decided_by = |truth: bool, a, b| (of(b) == Some(truth) || of(a) == Some(truth)).then_some(truth);
        match self.unit.exprs[expr].kind {
            ExprKind::Constant(bits) => Some(bits != 0),
            ExprKind::Convert(_, truth) if self.ty(truth) == Ty::BOOL => of(truth),
            ExprKind::Unary(Unary::Not, truth) if self.ty(truth) == Ty::BOOL => of(truth).map(|truth| !truth),
            ExprKind::And(a, b) => decided_by(false, a, b),
            ExprKind::Or(a, b) => decided_by(true, a, b),
            _ => None,
        }
    }

    /// Reads an operand that may not be evaluated, or with `is_dead` never is.
    #[inline]
    pub(in crate::check) fn aside<T>(
        &mut self,
        is_dead: bool,
        inner: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<T> {
        let is_reachable = self.is_reachable;
        self.is_reachable &= !is_dead;
        let result = inner(self);
        self.is_reachable = is_reachable;
        result
    }
}
