//! Operators: precedence that misleads, comparisons with one answer, and constants that make no sense.

use super::is_comparison;
use crate::ast::{Expr, ExprId, ExprKind};
use crate::check::Checker;
use crate::form::{Form, Shape};
use crate::types::{Base, Kind, Qualifiers, Ty};
use crate::warnings::*;
use abreast_source::TokenKind::{
    Amp, AmpAmp, Bang, BangEqual, Caret, EqualEqual, Minus, Percent, Pipe, PipePipe, Plus, ShiftLeft, ShiftRight,
    Slash, Star,
};
use abreast_source::{Diagnostic, Span, Token, TokenKind, Warning};

const PARENTHESISE: &str = "put parentheses around the part that comes first";

fn bare_operator(form: Form) -> Option<TokenKind> {
    if let Shape::Infix(operator) = form.bare() { Some(operator) } else { None }
}

/// Whether it is a comparison, a logical operation or a `bool`.
fn looks_like_truth(expr: &Expr) -> bool {
    match expr.form.shape {
        Shape::Infix(operator) => is_comparison(operator) || matches!(operator, AmpAmp | PipePipe),
        shape => shape == Shape::Prefix(Bang) || expr.ty.plain() == Ty::BOOL,
    }
}

impl Checker<'_> {
    /// Looks over a binary operator, given its operands as they were before any conversion. Returns its form.
    pub(in crate::check) fn inspect_infix(&mut self, operator: Token, left: &Expr, right: &Expr) -> Form {
        let (kind, span) = (operator.kind, operator.span);
        let both = |flag| left.form.has(flag) && right.form.has(flag);
        let form = Form::new(Shape::Infix(kind)).with(Form::ENDS_IN_TRUTH, looks_like_truth(right));
        let form = form.inherit(Form::HAS_VARIABLE, left.form).inherit(Form::HAS_VARIABLE, right.form);
        match kind {
            AmpAmp | PipePipe => {
                self.inspect_logical(operator, left, right);
                return form.with(Form::BOOLEAN, true).with(Form::IDLE, both(Form::IDLE));
            }
            Amp | Pipe | Caret => {
                self.inspect_bitwise(operator, left, right);
                return form.with(Form::BOOLEAN, both(Form::BOOLEAN)).with(Form::IDLE, true);
            }
            ShiftLeft | ShiftRight => {
                for inner in [left, right].iter().filter_map(|operand| bare_operator(operand.form)) {
                    if matches!(inner, Plus | Minus) {
                        self.warn_of_precedence(SHIFT_PARENTHESES, span, inner, kind);
                    }
                }
            }
            Slash | Percent => self.inspect_division(operator, left, right),
            Plus | Minus | Star => self.inspect_arithmetic(operator, left, right),
            _ => {
                self.inspect_comparison(operator, left, right);
                let is_object = matches!(left.form.shape, Shape::Variable | Shape::Member) && left.integer().is_none();
                let is_assignable = is_object && !left.ty.has(Qualifiers::CONST) && left.ty.numbers().is_some();
                return form.with(Form::BOOLEAN | Form::IDLE, true).with(Form::STARTS_WITH_OBJECT, is_assignable);
            }
        }
        form.with(Form::IDLE, true)
    }

    fn warn_of_precedence(&mut self, warning: Warning, span: Span, first: TokenKind, then: TokenKind) {
        let then = if then == TokenKind::Question { "`?:`" } else { then.describe() };
        self.warn_with_help(warning, span, format!("{} is applied before {then}", first.describe()), PARENTHESISE);
    }

    /// `a =+ b`, where `operator` is the assignment just read.
    #[inline]
    pub(in crate::check) fn inspect_reversed_operator(&mut self, operator: Token) {
        let sign = self.token();
        let is_joined =
            matches!(sign.kind, Plus | Minus) && !sign.has_space_before() && operator.kind == TokenKind::Equal;
        if is_joined && self.ahead(1).has_space_before() && !sign.is_expanded() && !operator.is_expanded() {
            let warning = Diagnostic::warning(sign.span, "this sign belongs to the value, and not to the `=`");
            self.diagnostics.push(warning.with_help(format!("did you mean `{}=`?", sign.kind.spelling())));
        }
    }

    /// Looks over the condition of `?:`.
    pub(in crate::check) fn inspect_choice(&mut self, condition: ExprId, question: Span) {
        let form = self.form(condition);
        let Some(operator) = bare_operator(form).filter(|_| form.has(Form::ENDS_IN_TRUTH)) else { return };
        let warning = match operator {
            Amp | Pipe => BITWISE_CONDITIONAL,
            Plus | Minus | Star | Slash | Percent | ShiftLeft | ShiftRight => PARENTHESES,
            _ => return,
        };
        self.warn_of_precedence(warning, question, operator, TokenKind::Question);
    }

    fn inspect_logical(&mut self, operator: Token, left: &Expr, right: &Expr) {
        let Some(value) = right.integer().filter(|_| !right.form.has(Form::HAS_VARIABLE)) else { return };
        // A macro that is 0 or 1 is a switch of the program's, and so is `true`.
        let is_switch = matches!(value, 0 | 1) && (right.form.has(Form::EXPANDED) || right.ty == Ty::BOOL);
        if left.ty.is_integer() && left.ty.plain() != Ty::BOOL && !is_switch && !operator.is_expanded() {
            let help = if operator.kind == AmpAmp { "to test bits, use `&`" } else { "to combine bits, use `|`" };
            let message = format!("the right operand of {} is a constant", operator.kind.describe());
            self.warn_with_help(CONSTANT_LOGICAL_OPERAND, operator.span, message, help);
        }
    }

    fn inspect_bitwise(&mut self, operator: Token, left: &Expr, right: &Expr) {
        let inner = [left, right].map(|operand| bare_operator(operand.form));
        // `a == b & c == d & e` is `&&` without the short circuit, and is meant.
        let is_chain = inner.iter().any(|inner| matches!(inner, Some(Amp | Pipe | Caret)));
        if let ([Some(comparison), None] | [None, Some(comparison)], false) =
            (inner.map(|inner| inner.filter(|&inner| is_comparison(inner))), is_chain)
        {
            self.warn_of_precedence(PARENTHESES, operator.span, comparison, operator.kind);
        }
        let is_plain = |operand: &Expr| operand.form.bare() == Shape::Decimal && !operand.form.has(Form::EXPANDED);
        match operator.kind {
            Amp => self.inspect_negated(operator, left, right),
            Caret if is_plain(left) && is_plain(right) && matches!(left.integer(), Some(2 | 10)) => {
                let help = "for a power of two, use `1 << n`; to keep this, write an operand in hexadecimal";
                self.warn_with_help(XOR_USED_AS_POW, operator.span, "`^` is exclusive or, and not a power", help);
            }
            _ => {}
        }
    }

    /// `!a == b` and `!a & b`
    fn inspect_negated(&mut self, operator: Token, left: &Expr, right: &Expr) {
        let negates_number = left.form.bare() == Shape::Prefix(Bang) && !left.form.has(Form::ENDS_IN_TRUTH);
        if negates_number && !right.form.has(Form::BOOLEAN) && left.ty.count() == 1 && right.ty.count() == 1 {
            self.warn_of_precedence(LOGICAL_NOT, left.span, Bang, operator.kind);
        }
    }

    /// Looks over `/`, `%`, `/=` or `%=`.
    pub(in crate::check) fn inspect_division(&mut self, operator: Token, left: &Expr, right: &Expr) {
        if right.integer() == Some(0) && left.ty.is_integer() {
            self.warn_if_reachable(DIVISION_BY_ZERO, operator.span, "this divides by zero");
        }
        if operator.kind == Slash && left.form.shape == Shape::Sizeof && right.form.shape == Shape::Sizeof {
            self.inspect_length(operator.span, right.form);
        }
    }

    /// `sizeof(a) / sizeof(b)`, which is meant to be the length of an array.
    fn inspect_length(&mut self, span: Span, divisor: Form) {
        let [Some((whole, true)), Some((part, _))] = self.last_measured else { return };
        let types = &self.unit.types;
        match types.kind(whole) {
            Kind::Pointer(pointee) if pointee.plain() == part.plain() && types.pointee(part).is_none() => {
                self.warn(SIZEOF_POINTER_DIVISION, span, "this divides the size of a pointer, and not of an array");
            }
            Kind::Array(element, _)
                if types.element(element).is_none()
                    && types.size(element) > Some(1)
                    && types.size(element) != types.size(part)
                    && !divisor.has(Form::PARENTHESISED) =>
            {
                let message = format!("this is not the array's length, since its elements are {}", self.show(element));
                self.warn(SIZEOF_ARRAY_DIVISION, span, message);
            }
            _ => {}
        }
    }

    fn inspect_arithmetic(&mut self, operator: Token, left: &Expr, right: &Expr) {
        if let (Some(a), Some(b)) = (left.integer(), right.integer()) {
            let base = left.ty.base().max(right.ty.base()).promoted();
            let exact = match operator.kind {
                Plus => a + b,
                Minus => a - b,
                _ => a.saturating_mul(b),
            };
            if base.is_signed() && !base.holds(exact) {
                let message = format!("the result, {exact}, does not fit in `{}`", base.name());
                self.warn_if_reachable(INTEGER_OVERFLOW, operator.span, message);
            }
        } else if operator.kind == Plus
            && left.form.shape == Shape::String
            && right.ty.is_integer()
            && right.integer().is_none()
        {
            let message = "adding a number to a string skips characters, and appends nothing";
            self.warn_with_help(STRING_PLUS_INT, operator.span, message, "if that is meant, write `&string[n]`");
        }
    }

    fn inspect_comparison(&mut self, operator: Token, left: &Expr, right: &Expr) {
        self.inspect_negated(operator, left, right);
        let span = operator.span;
        let is_written_out = !left.form.has(Form::EXPANDED) && !right.form.has(Form::EXPANDED);
        if let (ExprKind::Local(a), ExprKind::Local(b)) = (left.kind, right.kind)
            && a == b
            && is_written_out
            && !left.ty.base().is_float()
        {
            self.warn_if_reachable(SELF_COMPARE, span, "this compares a variable with itself");
        }
        for (one, other) in [(left, right), (right, left)] {
            self.inspect_range(span, one, other);
            let Some(pointee) = self.unit.types.pointee(one.ty) else { continue };
            let is_null = matches!(other.kind, ExprKind::Constant(0));
            let is_in_macro = operator.is_expanded() || one.form.has(Form::EXPANDED);
            let tests_equality = matches!(operator.kind, EqualEqual | BangEqual) && !is_in_macro;
            let names_variable =
                |object| matches!(self.unit.exprs[object].kind, ExprKind::Local(_) | ExprKind::Global(_));
            match (one.kind, self.unit.types.pointee(other.ty)) {
                _ if one.form.shape == Shape::String && !is_null => {
                    return self.warn_if_reachable(
                        STRING_COMPARE,
                        span,
                        "this compares a string's address, not its text",
                    );
                }
                (ExprKind::Address(object), _) if is_null && tests_equality && names_variable(object) => {
                    self.warn(POINTER_COMPARE, span, "the address of a variable is never null");
                }
                (_, None) if !is_null => {
                    self.warn(POINTER_INTEGER_COMPARE, span, "this compares a pointer with an integer")
                }
                (_, Some(second))
                    if ![second.plain(), Ty::VOID].contains(&pointee.plain()) && second.plain() != Ty::VOID =>
                {
                    let message =
                        format!("this compares {} with {}", self.show(one.ty.plain()), self.show(other.ty.plain()));
                    return self.warn(COMPARE_DISTINCT_POINTERS, span, message);
                }
                _ => {}
            }
        }
    }

    /// A comparison with a constant that the other operand's type cannot hold.
    fn inspect_range(&mut self, span: Span, constant: &Expr, other: &Expr) {
        let Some(value) = constant.integer().filter(|_| !constant.form.has(Form::HAS_VARIABLE)) else { return };
        if !other.ty.is_integer() || other.integer().is_some() {
            return;
        }
        let own = if other.form.has(Form::BOOLEAN) { Base::Bool } else { other.ty.base() };
        let common = other.ty.base().max(constant.ty.base()).promoted();
        // Negative values that become unsigned leave no simple range.
        if (common.is_signed() || !own.is_signed()) && !own.holds(common.value(value as u64)) {
            let what = if own == Base::Bool { "a truth value".to_owned() } else { self.show(other.ty.plain()) };
            let message = format!("this comparison has only one answer, since {what} is never {value}");
            self.warn_if_reachable(OUT_OF_RANGE_COMPARE, span, message);
        }
    }
}
