//! Warnings about code that is legal, but seldom what was meant.

use abreast_source::{Span, Warning};

use super::Parser;
use crate::ast::{Binary, ExprId, ExprKind, Number};
use crate::tokens::Kind;
use crate::types::{Scalar, Type};
use crate::warnings;

impl Parser<'_> {
    /// Gives a warning, unless the code is only looked at for its type.
    pub(super) fn warn(&mut self, warning: Warning, span: Span, message: impl Into<String>) {
        if !self.context.is_unevaluated {
            self.report.warn(warning, span, message);
        }
    }

    /// What is odd in one instance of a template may be needed in another, and glslang has none of these warnings.
    fn suspect(&mut self, warning: Warning, span: Span, message: impl Into<String>) {
        if !self.scopes[self.context.scope].in_template && !self.options.lenient() && !self.context.in_library {
            self.warn(warning, span, message);
        }
    }

    /// Looks at a value that is converted without a cast.
    pub(super) fn check_literal(&mut self, value: ExprId, to: Type) {
        if let ExprKind::Constant(Number::Float(number)) = self.program[value].kind
            && number.fract() != 0.0
            && self.tokens[self.at - 1].span == self.span_of(value)
            && self.tokens[self.at - 1].kind == Kind::Number
            && matches!(to, Type::Numeric(numeric) if numeric.scalar.is_integer() && numeric.shape.count() == 1)
        {
            let message = format!("as `{}`, this number loses its fraction", self.type_name(to));
            self.suspect(warnings::LITERAL_CONVERSION, self.span_of(value), message);
        }
    }

    pub(super) fn check_divisor(&mut self, operator: Binary, scalar: Scalar, divisor: ExprId) {
        if matches!(operator, Binary::Divide | Binary::Remainder)
            && scalar.is_integer()
            && self.context.function.is_some()
            && self.tokens[self.at - 1].text == "0"
            && self.tokens[self.at - 1].span == self.span_of(divisor)
        {
            self.suspect(warnings::DIVISION_BY_ZERO, self.span_of(divisor), "an integer is divided by zero");
        }
    }

    /// Looks at a condition that starts with token `first`.
    pub(super) fn check_condition(&mut self, value: ExprId, first: usize) {
        if matches!(self.program[value].kind, ExprKind::Assign(..)) && self.tokens[first].text != "(" {
            let message = "this assigns; write `==` to compare, or put it in parentheses";
            self.suspect(warnings::PARENTHESES, self.span_of(value), message);
        }
    }

    /// Looks at an expression that is a whole statement.
    pub(super) fn check_unused(&mut self, value: ExprId) {
        if matches!(self.program[value].kind, ExprKind::Binary(Binary::Equal | Binary::NotEqual, ..))
            && self.tokens[self.at - 1].text != ")"
        {
            self.suspect(warnings::UNUSED_COMPARISON, self.span_of(value), "the result of this comparison is not used");
        }
    }

    /// Looks at the initialiser of something of type `ty`.
    pub(super) fn check_initializer(&mut self, value: ExprId, ty: Type) {
        let has_parts = self.program.types.components(ty) > 1;
        if has_parts
            && matches!(self.program[value].kind, ExprKind::Comma(..))
            && self.context.last_comma == Some(value)
        {
            let message = format!("only the last value counts; write `{}(…)` to use all", self.type_name(ty));
            self.suspect(warnings::COMMA_IN_INITIALIZER, self.span_of(value), message);
        }
    }
}
