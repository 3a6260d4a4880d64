//! Statements: values that are dropped, conditions that assign, empty bodies, and cases that do not fit.

use super::is_comparison;
use crate::ast::{Expr, ExprId};
use crate::check::Checker;
use crate::check::function::Switch;
use crate::form::{Form, Shape};
use crate::types::{Flavour, Ty};
use crate::warnings::*;
use abreast_source::{Span, Token, TokenKind};

/// How many of the missing cases a warning names.
const SHOWN_CASES: usize = 3;

impl Checker<'_> {
    /// Looks over an expression whose value is not used.
    #[inline]
    pub(in crate::check) fn inspect_discarded(&mut self, expr: ExprId) {
        let Expr { form, ty, span, .. } = self.unit.exprs[expr];
        match form.shape {
            Shape::KeptCall => self.warn(UNUSED_RESULT, span, "this function asks that its result be used"),
            // A macro cannot know whether its value is wanted.
            _ if !form.has(Form::IDLE) || form.has(Form::IN_MACRO_BODY) || ty.plain() == Ty::VOID => {}
            Shape::Infix(TokenKind::EqualEqual) => {
                self.warn_with_help(
                    UNUSED_COMPARISON,
                    span,
                    "the result of this comparison is not used",
                    "to assign, use `=`",
                );
            }
            Shape::Infix(operator) if is_comparison(operator) => {
                self.warn(UNUSED_COMPARISON, span, "the result of this comparison is not used");
            }
            _ => self.warn_if_reachable(UNUSED_VALUE, span, "this value is not used"),
        }
    }

    /// Looks over the left operand of a comma.
    pub(in crate::check) fn inspect_before_comma(&mut self, left: ExprId) {
        let Expr { form, ty, span, .. } = self.unit.exprs[left];
        if form.has(Form::IDLE) && !form.has(Form::IN_MACRO_BODY) && ty.plain() != Ty::VOID && self.is_reachable {
            let help = "a comma gives its right operand; a vector is written `(float4)(1, 2, 3, 4)`";
            self.warn_with_help(UNUSED_VALUE, span, "the left operand of this comma has no effect", help);
        }
    }

    /// Looks over the condition of an `if` or a loop, which starts with the token `first`.
    pub(in crate::check) fn inspect_condition(&mut self, condition: ExprId, first: Token) {
        let Expr { form, span, .. } = self.unit.exprs[condition];
        if let Shape::Assignment(TokenKind::Equal | TokenKind::PipeEqual) = form.bare() {
            let help = "to compare, use `==` or `!=`; to assign, put a second pair of parentheses around it";
            self.warn_with_help(PARENTHESES, span, "this condition is an assignment", help);
        } else if form.shape == Shape::Infix(TokenKind::EqualEqual)
            && form.has(Form::PARENTHESISED)
            && form.has(Form::STARTS_WITH_OBJECT)
            && !first.is_expanded()
        {
            let help = "to assign, use `=`; to compare, take the inner pair away";
            self.warn_with_help(PARENTHESES_EQUALITY, span, "double parentheses suggest an assignment", help);
        }
    }

    /// Looks at the body that comes next, of the statement whose keyword is the token `start`.
    #[inline]
    pub(in crate::check) fn inspect_body(&mut self, start: usize) {
        let semicolon = self.token();
        if semicolon.kind != TokenKind::Semicolon || semicolon.is_expanded() || semicolon.follows_empty_macro() {
            return;
        }
        let (keyword, next) = (self.tokens[start], self.ahead(1));
        let places =
            [keyword, self.tokens[self.at - 1], semicolon, next].map(|token| self.sources.location(token.span));
        let [Some(keyword_at), Some(close_at), Some(semicolon_at), Some(next_at)] = places else { return };
        let is_suspect = match keyword.text(self.sources) {
            "if" => next.text(self.sources) != "else",
            "switch" => true,
            // An empty loop is common, and a slip only if what follows looks like its body.
            _ => {
                use TokenKind::{LeftBrace, RightBrace, Semicolon};
                let is_in_block = matches!(self.tokens[start - 1].kind, Semicolon | LeftBrace | RightBrace);
                is_in_block && next.kind != RightBrace && (next.kind == LeftBrace || next_at.column > keyword_at.column)
            }
        };
        if is_suspect && close_at.line == semicolon_at.line && !keyword.is_expanded() {
            let message = format!("this `;` is the whole body of the {}", keyword.describe(self.sources));
            self.warn_with_help(EMPTY_BODY, semicolon.span, message, "if that is meant, put it on a line of its own");
        }
    }

    /// Looks over the value of a `case` of the innermost switch.
    pub(in crate::check) fn inspect_case(&mut self, value: i128, span: Span) {
        let Some(&Switch { selector, ty, .. }) = self.context().switches.last() else { return };
        let own = selector.ty.base();
        // A value of either sign fits, as it does in an assignment.
        let fits = [true, false].iter().any(|&signed| crate::types::Base::integer(own.size(), signed).holds(value));
        if !fits && !selector.form.has(Form::BOOLEAN) {
            self.warn(SWITCH, span, format!("a value of type `{}` is never {value}", own.name()));
        } else if let Some(Flavour::Enum(index)) = selector.ty.flavour()
            && selector.form.shape != Shape::Enumerator
            && !self.enums[index].members.contains_key(&ty.base().value(value as u64))
        {
            self.warn(SWITCH, span, "this case is not a value of the enum");
        }
    }

    /// Looks over a whole switch. Returns whether it has a case for every value that the selector is meant to take.
    pub(in crate::check) fn inspect_switch(&mut self, switch: &Switch) -> bool {
        let Expr { ty, span, form, .. } = switch.selector;
        if form.has(Form::BOOLEAN) {
            self.warn(SWITCH_BOOL, span, "this `switch` is on a truth value");
        }
        if switch.cases.contains_key(&None) {
            return true;
        }
        let Some(Flavour::Enum(index)) = ty.flavour().filter(|_| form.shape != Shape::Enumerator) else {
            // An element, or the result of a call, may be of an enum although its type does not show it.
            return switch.has_only_enumerators && !matches!(form.shape, Shape::Variable | Shape::Member);
        };
        let mask = switch.ty.base().scalar().mask();
        let is_missing = |&(&value, _): &(&i128, _)| !switch.cases.contains_key(&Some(value as u64 & mask));
        let missing = self.enums[index].members.iter().filter(is_missing).take(SHOWN_CASES + 1);
        let mut names: Vec<String> = missing.map(|(_, &name)| self.quote(name)).collect();
        if let Some(last) = names.get_mut(SHOWN_CASES) {
            *last = "and more".to_owned();
        }
        if !names.is_empty() && switch.selector.integer().is_none() {
            self.warn_with_help(
                SWITCH,
                span,
                format!("this `switch` has no case for {}", names.join(", ")),
                "add `default`",
            );
        }
        names.is_empty()
    }
}
