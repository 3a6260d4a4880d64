//! Looks for the slips that clang warns of. The parser calls in here as it reads, and nothing here changes the AST.

mod conversion;
mod flow;
mod format;
mod object;
mod operator;
mod sequence;
mod statement;

pub(super) use flow::Exits;

use super::Checker;
use crate::ast::{Expr, ExprId};
use crate::form::{Form, Shape};
use crate::types::Ty;
use abreast_source::{Diagnostic, Span, Token, TokenKind, Warning};

fn is_comparison(operator: TokenKind) -> bool {
    use TokenKind::*;
    matches!(operator, EqualEqual | BangEqual | Less | Greater | LessEqual | GreaterEqual)
}

impl Checker<'_> {
    #[cold]
    pub(super) fn warn(&mut self, warning: Warning, span: Span, message: impl Into<String>) {
        self.diagnostics.warn(self.sources, warning, Diagnostic::warning(span, message));
    }

    #[cold]
    pub(super) fn warn_with_help(&mut self, warning: Warning, span: Span, message: impl Into<String>, help: &str) {
        self.diagnostics.warn(self.sources, warning, Diagnostic::warning(span, message).with_help(help));
    }

    /// Warns of what goes wrong only if the code runs. Macros leave much that a constant condition rules out.
    #[cold]
    fn warn_if_reachable(&mut self, warning: Warning, span: Span, message: impl Into<String>) {
        if self.is_reachable {
            self.warn(warning, span, message);
        }
    }

    #[inline]
    pub(super) fn form(&self, expr: ExprId) -> Form {
        self.unit.exprs[expr].form
    }

    /// Notes how `expr` was written.
    #[inline]
    pub(super) fn written(&mut self, expr: ExprId, token: Token, form: Form) -> ExprId {
        let form = form.with(Form::EXPANDED, token.is_expanded());
        let form = form.with(Form::IN_MACRO_BODY, self.sources.is_from_macro(token.span));
        self.unit.exprs[expr].form = form.with(Form::BOOLEAN, self.ty(expr) == Ty::BOOL);
        expr
    }

    /// Notes that `expr` is a constant, or names an object: alone, it does nothing.
    #[inline]
    pub(super) fn written_idle(&mut self, expr: ExprId, token: Token, shape: Shape) -> ExprId {
        let is_volatile = self.unit.exprs[expr].ty.has(crate::types::Qualifiers::VOLATILE);
        let form = Form::new(shape).with(Form::IDLE, !is_volatile);
        self.written(expr, token, form.with(Form::HAS_VARIABLE, self.unit.constant(expr).is_none()))
    }
}

impl Expr {
    /// Its value, if it has folded to an integer.
    pub(super) fn integer(&self) -> Option<i128> {
        let crate::ast::ExprKind::Constant(bits) = self.kind else { return None };
        self.ty.is_integer().then(|| self.ty.base().value(bits))
    }
}
