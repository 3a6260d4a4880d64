//! Finds a variable that one expression changes and also uses, in no set order.

use crate::ast::{ExprId, ExprKind, LocalId};
use crate::check::Checker;
use crate::warnings::UNSEQUENCED;
use abreast_source::{Span, Symbol};

/// Larger expressions come from generators, and the search is quadratic.
const MOST_NODES: usize = 256;

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Read,
    /// A change that a sequence point inside the expression has completed.
    Change,
    /// A change that may happen as late as the end of the whole expression.
    LateChange,
}

type Uses = Vec<(LocalId, Use)>;

/// Where a variable is changed and used.
type Clash = (LocalId, Span);

fn completed(uses: Uses) -> Uses {
    uses.into_iter().map(|(local, kind)| (local, if kind == Use::LateChange { Use::Change } else { kind })).collect()
}

impl Checker<'_> {
    /// Reads an expression that is not part of another, and looks over the order of its effects.
    #[inline]
    pub(in crate::check) fn whole_expression(
        &mut self,
        inner: fn(&mut Self) -> crate::check::Checked<ExprId>,
    ) -> crate::check::Checked<ExprId> {
        let (nodes, changes) = (self.unit.exprs.len(), self.changes);
        let expr = inner(self)?;
        let is_change = matches!(self.unit.exprs[expr].kind, ExprKind::Assign(..) | ExprKind::Update { .. });
        if self.changes - changes > usize::from(is_change)
            && self.is_reachable
            && self.unit.exprs.len() - nodes <= MOST_NODES
            && let Err((local, span)) = self.uses(expr)
        {
            let message =
                format!("{} is changed and used here, in no set order", self.quote(self.unit.locals[local].name));
            self.warn_with_help(UNSEQUENCED, span, message, "change it in a statement of its own");
        }
        Ok(expr)
    }

    fn uses(&self, expr: ExprId) -> Result<Uses, Clash> {
        let (kind, span) = (self.unit.exprs[expr].kind, self.span(expr));
        let variable = |expr: ExprId| match self.unit.exprs[expr].kind {
            ExprKind::Local(local) if self.unit.locals[local].name != Symbol::default() => Some(local),
            _ => None,
        };
        match kind {
            ExprKind::Local(_) => Ok(Vec::from_iter(variable(expr).map(|local| (local, Use::Read)))),
            ExprKind::Address(object) if variable(object).is_some() => Ok(Vec::new()),
            ExprKind::Statements(..) => Ok(Vec::new()),
            ExprKind::And(a, b) | ExprKind::Or(a, b) | ExprKind::Comma(a, b) => {
                Ok([completed(self.uses(a)?), self.uses(b)?].concat())
            }
            ExprKind::Conditional(a, b, c) => Ok([completed(self.uses(a)?), self.uses(b)?, self.uses(c)?].concat()),
            ExprKind::Assign(target, operand) | ExprKind::Update { target, operand, .. } => {
                let Some(local) = variable(target) else { return self.unordered(&[target, operand], span) };
                let mut uses = self.uses(operand)?;
                let reads_too = matches!(kind, ExprKind::Update { .. });
                if uses.contains(&(local, Use::LateChange)) || (reads_too && uses.contains(&(local, Use::Change))) {
                    return Err((local, span));
                }
                uses.push((local, Use::LateChange));
                Ok(uses)
            }
            ExprKind::Call(..) | ExprKind::Builtin(..) => {
                self.unordered(&self.unit.operands(kind), span).map(completed)
            }
            _ => self.unordered(&self.unit.operands(kind), span),
        }
    }

    /// The uses in operands that may be evaluated in any order.
    fn unordered(&self, operands: &[ExprId], span: Span) -> Result<Uses, Clash> {
        let mut all = Uses::new();
        for &operand in operands {
            let uses = self.uses(operand)?;
            for &(local, kind) in &uses {
                if all.iter().any(|&(other, earlier)| other == local && (kind, earlier) != (Use::Read, Use::Read)) {
                    return Err((local, span));
                }
            }
            all.extend(uses);
        }
        Ok(all)
    }
}
