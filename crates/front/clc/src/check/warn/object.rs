//! Objects: indices outside an array, null pointers, `sizeof`, and addresses that outlive their variables.

use crate::ast::{Expr, ExprId, ExprKind};
use crate::check::Checker;
use crate::form::{Form, Shape};
use crate::types::{Kind, Qualifiers};
use crate::warnings::*;
use abreast_source::{Span, TokenKind};

impl Checker<'_> {
    /// Whether the operand that starts at this token is that of a unary `&`.
    fn is_addressed(&self, start: usize) -> bool {
        let between = self.last_address_operator.and_then(|operator| self.tokens.get(operator + 1..start));
        between.is_some_and(|tokens| tokens.iter().all(|token| token.kind == TokenKind::LeftParen))
    }

    /// Looks over `array[index]`, where the array starts at the token `start`.
    pub(in crate::check) fn inspect_index(&mut self, start: usize, array: ExprId, index: ExprId) {
        let (Expr { kind, ty, .. }, index) = (self.unit.exprs[array], self.unit.exprs[index]);
        let (Some(value), Kind::Array(_, Some(length))) = (index.integer(), self.unit.types.kind(ty)) else { return };
        // A member of one element is the old way to write an array of any length.
        let is_flexible = length == 0 || (length == 1 && matches!(kind, ExprKind::Member(..)));
        let length = i128::from(length);
        let is_end_pointer = value == length && self.is_addressed(start);
        if !(0..length).contains(&value) && !is_flexible && !is_end_pointer {
            let message = format!("the index {value} is outside this array of {length}");
            self.warn_if_reachable(ARRAY_BOUNDS, index.span, message);
        }
    }

    /// Looks over a `*` at the token `start`.
    pub(in crate::check) fn inspect_dereference(&mut self, start: usize, object: ExprId) {
        let Expr { kind: ExprKind::Dereference(pointer), ty, span, .. } = self.unit.exprs[object] else { return };
        let is_null = self.unit.constant(pointer) == Some(0) && !self.form(pointer).has(Form::HAS_VARIABLE);
        if is_null && ty.numbers().is_some() && !ty.has(Qualifiers::VOLATILE) && !self.is_addressed(start) {
            self.warn_if_reachable(NULL_DEREFERENCE, span, "this goes through a null pointer");
        }
    }

    /// Looks over an expression that `sizeof` measures.
    pub(in crate::check) fn inspect_measured(&mut self, operand: ExprId) {
        let Expr { kind, form, span, .. } = self.unit.exprs[operand];
        match (kind, form.shape) {
            (ExprKind::Local(local), _) if self.unit.locals[local].has_decayed => {
                self.warn(
                    SIZEOF_ARRAY_ARGUMENT,
                    span,
                    "this parameter is a pointer, though it is declared as an array",
                );
            }
            (_, Shape::Assignment(_)) if !form.has(Form::EXPANDED) => {
                self.warn(
                    UNEVALUATED_EXPRESSION,
                    span,
                    "the operand of `sizeof` is not evaluated, so this changes nothing",
                );
            }
            _ => {}
        }
    }

    /// Looks over a value that is returned.
    pub(in crate::check) fn inspect_returned(&mut self, value: ExprId, span: Span) {
        if let ExprKind::Address(object) = self.unit.exprs[value].kind
            && let ExprKind::Local(local) = self.whole(object)
        {
            let message =
                format!("this returns the address of {}, which ends here", self.quote(self.unit.locals[local].name));
            self.warn(RETURN_STACK_ADDRESS, span, message);
        }
    }
}
