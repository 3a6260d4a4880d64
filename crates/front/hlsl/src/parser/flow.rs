//! Finds out whether control can reach the end of a function's body.
//!
//! As in DXC, a constant condition has only one outcome, and a `switch` on an enumeration needs no `default`.

use crate::ast::{Case, ExprId, ExprKind, Program, Stmt};
use crate::types::Type;

bitflags::bitflags! {
    /// The ways in which control may leave some statements, other than by leaving the function.
    #[derive(Clone, Copy, PartialEq)]
    struct Exits: u8 {
        const END = 1;
        const BREAK = 1 << 1;
        const CONTINUE = 1 << 2;
    }
}

impl Program {
    pub(super) fn may_reach_end(&self, body: &[Stmt]) -> bool {
        !matches!(body.last(), Some(Stmt::Return(_))) && self.exits(body).contains(Exits::END)
    }

    fn exits(&self, statements: &[Stmt]) -> Exits {
        let mut exits = Exits::END;
        for statement in statements {
            if exits.contains(Exits::END) {
                exits = (exits - Exits::END) | self.exits_of(statement);
            }
        }
        exits
    }

    fn truth(&self, condition: ExprId) -> Option<bool> {
        self.integer(condition).map(|value| value != 0)
    }

    fn exits_of(&self, statement: &Stmt) -> Exits {
        match *statement {
            Stmt::Expr(_) | Stmt::Declare(_) => Exits::END,
            Stmt::Break => Exits::BREAK,
            Stmt::Continue => Exits::CONTINUE,
            Stmt::Return(_) | Stmt::Discard(_) => Exits::empty(),
            Stmt::Block(ref inner, ..) => self.exits(inner),
            Stmt::If { ref arms, ref otherwise, .. } => {
                let mut exits = Exits::empty();
                for (condition, body) in arms {
                    match self.truth(*condition) {
                        Some(true) => return exits | self.exits(body),
                        Some(false) => {}
                        None => exits |= self.exits(body),
                    }
                }
                exits | self.exits(otherwise)
            }
            Stmt::Loop { condition, tests_first, ref body, .. } => {
                let inner = self.exits(body);
                let is_tested = tests_first || inner.intersects(Exits::END | Exits::CONTINUE);
                let may_fail = condition.is_some_and(|condition| self.truth(condition) != Some(true));
                if inner.contains(Exits::BREAK) || is_tested && may_fail { Exits::END } else { Exits::empty() }
            }
            Stmt::Switch(selector, ref cases, ..) => self.switch_exits(selector, cases),
        }
    }

    fn switch_exits(&self, selector: ExprId, cases: &[Case]) -> Exits {
        let is_enumeration =
            matches!(self[selector].kind, ExprKind::Convert(value) if matches!(self[value].ty, Type::Enum(..)));
        let is_covered = is_enumeration || self.truth(selector).is_some() || cases.iter().any(|case| case.is_default);
        let each: Vec<Exits> = cases.iter().map(|case| self.exits(&case.body)).collect();
        let any = each.iter().fold(Exits::empty(), |all, &exits| all | exits);
        let runs_out = each.last().is_none_or(|last| last.contains(Exits::END));
        let mut exits = any & Exits::CONTINUE;
        exits.set(Exits::END, runs_out || !is_covered || any.contains(Exits::BREAK));
        exits
    }
}
