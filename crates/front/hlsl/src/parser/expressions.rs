//! The grammar of expressions.

use abreast_source::Span;

use super::Parser;
use super::scopes::{Entity, Path};
use crate::ast::{Binary, ExprId, ExprKind, Unary};
use crate::layout::{Layouts, Rule};
use crate::report::Result;
use crate::tokens::Kind;
use crate::types::{Scalar, Type};

/// An operator, and how tightly it binds.
pub fn binary_operator(symbol: &str) -> Option<(Binary, u8)> {
    Some(match symbol {
        "*" => (Binary::Multiply, 10),
        "/" => (Binary::Divide, 10),
        "%" => (Binary::Remainder, 10),
        "+" => (Binary::Add, 9),
        "-" => (Binary::Subtract, 9),
        "<<" => (Binary::ShiftLeft, 8),
        ">>" => (Binary::ShiftRight, 8),
        "<" => (Binary::Less, 7),
        "<=" => (Binary::LessEqual, 7),
        ">" => (Binary::Greater, 7),
        ">=" => (Binary::GreaterEqual, 7),
        "==" => (Binary::Equal, 6),
        "!=" => (Binary::NotEqual, 6),
        "&" => (Binary::And, 5),
        "^" => (Binary::Xor, 4),
        "|" => (Binary::Or, 3),
        "&&" => (Binary::AndThen, 2),
        "||" => (Binary::OrElse, 1),
        _ => return None,
    })
}

impl<'a> Parser<'a> {
    /// The operator that starts here and its length in tokens. `>>` is two, as it may close two templates.
    pub(super) fn operator_symbol(&self) -> (&'a str, usize) {
        if self.token().kind == Kind::HalfShift { (">>", 2) } else { (self.text(), 1) }
    }

    /// Runs `parse` where `>` is an operator again.
    pub(super) fn bracketed<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = std::mem::take(&mut self.context.in_template_arguments);
        let result = self.nested(parse);
        self.context.in_template_arguments = outer;
        result
    }

    /// `(` expression `)`
    pub(super) fn parenthesized(&mut self) -> Result<ExprId> {
        self.expect("(")?;
        let value = self.bracketed(Self::expression)?;
        self.expect(")")?;
        Ok(value)
    }

    /// `(` assignment,* `)`
    pub(super) fn arguments(&mut self) -> Result<Vec<ExprId>> {
        self.expect("(")?;
        let mut arguments = Vec::new();
        let mut more = !self.is(")");
        while more {
            arguments.push(self.bracketed(Self::assignment)?);
            more = self.eat(",");
        }
        self.expect(")")?;
        Ok(arguments)
    }

    pub(super) fn constant_integer(&mut self) -> Result<(i64, Span)> {
        let value = self.conditional()?;
        Ok((self.require_constant(value)?, self.span_of(value)))
    }

    pub(super) fn require_constant(&mut self, value: ExprId) -> Result<i64> {
        self.program.integer(value).ok_or_else(|| self.error(self.span_of(value), "expected a constant integer"))
    }

    /// expression: assignment (`,` assignment)*
    pub(super) fn expression(&mut self) -> Result<ExprId> {
        let mut left = self.assignment()?;
        while self.eat(",") {
            let right = self.assignment()?;
            left = self.add(ExprKind::Comma(left, right), self.ty(right), self.span_of(right));
            self.context.last_comma = Some(left);
        }
        Ok(left)
    }

    /// assignment: conditional (assignment-operator assignment)?
    pub(super) fn assignment(&mut self) -> Result<ExprId> {
        let start = self.span();
        let target = self.conditional()?;
        let Some(symbol) = self.text().strip_suffix('=').filter(|_| self.token().kind == Kind::Punctuation) else {
            return Ok(target);
        };
        let operator = binary_operator(symbol).map(|found| found.0);
        if operator.is_none() && !symbol.is_empty() || operator.is_some_and(Binary::compares) {
            return Ok(target);
        }
        self.advance();
        let value = match self.is("{") && operator.is_none() && self.options.lenient() {
            true => self.initializer(self.ty(target))?,
            false => self.nested(Self::assignment)?,
        };
        match operator {
            Some(operator) => self.update(operator, symbol, target, value, self.since(start)),
            None => self.assign(target, value, self.since(start)),
        }
    }

    /// conditional: binary (`?` expression `:` assignment)?
    fn conditional(&mut self) -> Result<ExprId> {
        let mut last = self.binary(1)?;
        if !self.is("?") {
            return Ok(last);
        }
        // `a ? b : c ? d : …` is a chain, and is not counted as nesting.
        let mut arms = Vec::new();
        while self.eat("?") {
            arms.push((last, self.bracketed(Self::expression)?));
            self.expect(":")?;
            last = self.binary(1)?;
        }
        if self.eat("=") {
            let value = self.nested(Self::assignment)?;
            last = self.assign(last, value, self.since(self.span_of(last)))?;
        }
        for (condition, yes) in arms.into_iter().rev() {
            last = self.choose(condition, yes, last, self.since(self.span_of(condition)))?;
        }
        Ok(last)
    }

    /// The operators that bind at least as tightly as `least`.
    fn binary(&mut self, least: u8) -> Result<ExprId> {
        let start = self.span();
        let mut left = self.unary()?;
        loop {
            let (symbol, length) = self.operator_symbol();
            let Some((operator, precedence)) = binary_operator(symbol).filter(|found| found.1 >= least) else {
                return Ok(left);
            };
            if self.context.in_template_arguments && self.is(">") {
                return Ok(left);
            }
            self.at += length;
            let right = self.binary(precedence + 1)?;
            left = self.combine(operator, symbol, left, right, self.since(start))?;
        }
    }

    /// unary: prefix-operator unary | `(` type-name `)` unary | postfix
    fn unary(&mut self) -> Result<ExprId> {
        let token = self.token();
        if token.kind != Kind::Punctuation {
            return self.postfix();
        }
        let operator = match token.text {
            "(" => return self.cast_or_postfix(),
            "-" => Some(Unary::Negate),
            "!" => Some(Unary::Not),
            "~" => Some(Unary::Complement),
            "+" | "++" | "--" => None,
            _ => return self.postfix(),
        };
        self.advance();
        let operand = self.nested(Self::unary)?;
        match token.text {
            "++" | "--" => self.step(token.text, operand, false, self.since(token.span)),
            symbol => self.apply_unary(operator, symbol, operand, self.since(token.span)),
        }
    }

    fn cast_or_postfix(&mut self) -> Result<ExprId> {
        let (first, start) = (self.at, self.span());
        let Some(ty) = self.try_parenthesized_type()? else {
            self.at = first;
            return self.postfix();
        };
        if self.is("{") && self.options.lenient() {
            return self.initializer(ty);
        }
        let operand = self.nested(Self::unary)?;
        self.cast(operand, ty, self.since(start))
    }

    /// `(` type-name `)`. Leaves the position anywhere if that is not what follows.
    fn try_parenthesized_type(&mut self) -> Result<Option<Type>> {
        let may_be_type = match (self.ahead(1).kind, self.ahead(2)) {
            (Kind::Name, next) => next.kind != Kind::Punctuation || matches!(next.text, ")" | "<" | "::" | "["),
            (kind, _) => kind == Kind::Keyword || self.ahead(1).text == "::",
        };
        if !may_be_type || !self.eat("(") {
            return Ok(None);
        }
        Ok(self.bracketed(Self::try_type_name)?.filter(|_| self.eat(")")))
    }

    /// postfix: primary (`.` member | `[` expression `]` | arguments | `++` | `--`)*
    fn postfix(&mut self) -> Result<ExprId> {
        let start = self.span();
        let mut value = self.primary()?;
        loop {
            value = match self.text() {
                "." => {
                    self.advance();
                    self.member(value, start)?
                }
                "[" => {
                    let index = self.subscript()?;
                    self.index(value, index, self.since(start))?
                }
                "(" => {
                    let arguments = self.arguments()?;
                    self.call_operator("()", value, arguments, self.since(start))?
                }
                "++" | "--" => {
                    let symbol = self.advance().text;
                    self.step(symbol, value, true, self.since(start))?
                }
                _ => return Ok(value),
            };
        }
    }

    /// `[` expression `]`
    pub(super) fn subscript(&mut self) -> Result<ExprId> {
        self.expect("[")?;
        let index = self.bracketed(Self::expression)?;
        self.expect("]")?;
        Ok(index)
    }

    fn primary(&mut self) -> Result<ExprId> {
        let token = self.token();
        match (token.kind, token.text) {
            (Kind::Name, _) | (_, "::" | "operator" | "__decltype") => {
                let path = self.path()?;
                self.named_value(path)
            }
            (Kind::Number, _) => self.number(),
            (Kind::Character, _) => self.character(),
            (Kind::String, _) => self.string(),
            (_, "(") => self.parenthesized(),
            (_, "true" | "false") => {
                self.advance();
                Ok(self.add_integer((token.text == "true").into(), Scalar::Bool, token.span))
            }
            (_, "this") => {
                self.advance();
                self.this(token.span)
            }
            (_, "sizeof") => self.size_of(),
            (_, "unsigned" | "typename") => {
                let ty = self.specifiers(Vec::new())?.ty;
                self.construction(ty, token.span)
            }
            _ => Err(self.unexpected("an expression")),
        }
    }

    pub(super) fn this(&mut self, span: Span) -> Result<ExprId> {
        let this = self.context.this.ok_or_else(|| self.error(span, "this needs an object, and there is no `this`"))?;
        Ok(self.add(ExprKind::Variable(this), self.program[this].declaration.ty, span))
    }

    fn size_of(&mut self) -> Result<ExprId> {
        let start = self.advance().span;
        let first = self.at;
        let ty = match self.try_parenthesized_type()? {
            Some(ty) => ty,
            None => {
                self.at = first;
                let operand = self.unevaluated(Self::unary)?;
                self.ty(operand)
            }
        };
        self.require_complete(ty, start)?;
        if self.program.types.contents(ty).resources {
            return Err(self.error(self.since(start), format!("`{}` has no size", self.type_name(ty))));
        }
        let size = Layouts::default().extent(&self.program.types, ty, Rule::Scalar, false).size;
        Ok(self.add_integer(size.into(), Scalar::Uint, self.since(start)))
    }

    fn construction(&mut self, ty: Type, start: Span) -> Result<ExprId> {
        let ty = self.lengths(ty)?;
        self.instantiate(ty)?;
        let arguments = self.arguments()?;
        self.construct(ty, arguments, self.since(start))
    }

    pub(super) fn named_value(&mut self, path: Path<'a>) -> Result<ExprId> {
        let Path { entity, name, span, .. } = path;
        Ok(match entity {
            Some(Entity::Variable(variable)) => {
                if let Some(first_use @ None) = self.valueless_members.get_mut(&variable) {
                    *first_use = Some(span).filter(|_| !self.context.is_unevaluated);
                }
                self.add(ExprKind::Variable(variable), self.program[variable].declaration.ty, span)
            }
            Some(Entity::Member(buffer, index)) => {
                let buffer = self.add(ExprKind::Variable(buffer), self.program[buffer].declaration.ty, span);
                let members = self.contents(buffer);
                self.field_of(members, index, span)
            }
            Some(Entity::Field(owner, index)) => {
                let this = self.this(span)?;
                let this = self.convert(this, Type::Struct(owner))?;
                self.field_of(this, index, span)
            }
            Some(Entity::Constant(value, ty)) => self.add(ExprKind::Constant(value), ty, span),
            Some(Entity::Heap(ty)) => self.add(ExprKind::Construct([].into()), ty, span),
            Some(Entity::Type(ty, _)) => return self.construction(ty, span),
            Some(Entity::Functions(_)) | None => return self.call(path),
            Some(Entity::Namespace(_) | Entity::Template(_)) => {
                return Err(self.error(span, format!("`{name}` is not a value")));
            }
        })
    }
}
