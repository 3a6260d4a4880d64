//! Evaluates the condition of `#if` and `#elif`.

use super::expand::Builtin;
use super::{Preprocessor, limits};
use crate::literal::{self, Number};
use crate::{Diagnostic, Sources, Span, Token, TokenKind};

impl Preprocessor<'_> {
    /// Reads the rest of the line as a condition. A faulty one is reported and false.
    pub(super) fn condition(&mut self, directive: Span) -> bool {
        let line = self.rest_of_line();
        self.in_condition = true;
        let tokens = self.expand_alone(&line);
        self.in_condition = false;
        let end = line.last().map_or(directive, |token| token.span);
        let mut evaluator = Evaluator { sources: self.sources, tokens: &tokens, end, depth: 0 };
        let result = evaluator.conditional(true).and_then(|value| match evaluator.tokens {
            [] => Ok(value.bits != 0),
            _ => Err(evaluator.expected("an operator")),
        });
        result.unwrap_or_else(|diagnostic| {
            self.report(diagnostic);
            false
        })
    }

    /// Reads the operand of `defined` or of a `__has_` operator, and answers it.
    pub(super) fn query(&mut self, operator: Token, builtin: Builtin) -> bool {
        let next = self.next_raw();
        if builtin == Builtin::Defined && next.kind == TokenKind::Identifier {
            return self.is_defined(next.symbol);
        }
        self.pending.push(next);
        let Some(operand) = self.operand(operator) else { return false };
        let answer = match (builtin, &operand[..]) {
            (Builtin::Defined, [name]) if name.kind == TokenKind::Identifier => Some(self.is_defined(name.symbol)),
            (Builtin::Defined, _) => None,
            (Builtin::HasInclude, _) => {
                self.computed_header_name(&operand).map(|name| self.find_header(&name, operator.span).is_some())
            }
            (_, [name]) => {
                let (question, name) = (operator.text(self.sources), name.text(self.sources));
                Some(self.config.has.is_some_and(|has| has(question, name)))
            }
            _ => Some(false),
        };
        answer.unwrap_or_else(|| {
            self.error(operator.span, format!("{} needs one name", operator.describe(self.sources)));
            false
        })
    }
}

#[derive(Clone, Copy)]
struct Value {
    bits: u64,
    unsigned: bool,
}

impl From<bool> for Value {
    fn from(truth: bool) -> Value {
        Value { bits: truth.into(), unsigned: false }
    }
}

/// In each method, `live` is false inside an operand that is not evaluated.
struct Evaluator<'a> {
    sources: &'a Sources,

    tokens: &'a [Token],
    end: Span,
    depth: usize,
}

impl Evaluator<'_> {
    fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.tokens.first().is_some_and(|token| token.kind == kind);
        self.tokens = &self.tokens[usize::from(found)..];
        found
    }

    fn expect(&mut self, kind: TokenKind) -> Result<(), Diagnostic> {
        if self.eat(kind) { Ok(()) } else { Err(self.expected(kind.describe())) }
    }

    fn expected(&self, what: &str) -> Diagnostic {
        match self.tokens.first() {
            Some(token) => {
                Diagnostic::error(token.span, format!("expected {what}, found {}", token.describe(self.sources)))
            }
            None => Diagnostic::error(self.end, format!("expected {what} at the end of this condition")),
        }
    }

    fn nested(&mut self, inner: impl FnOnce(&mut Self) -> Result<Value, Diagnostic>) -> Result<Value, Diagnostic> {
        if self.depth == limits::NESTING {
            return Err(Diagnostic::error(
                self.end,
                format!("this condition is nested more than {} deep", limits::NESTING),
            ));
        }
        self.depth += 1;
        let value = inner(self);
        self.depth -= 1;
        value
    }

    // conditional = binary [ "?" conditional ":" conditional ]
    fn conditional(&mut self, live: bool) -> Result<Value, Diagnostic> {
        let condition = self.binary(1, live)?;
        if !self.eat(TokenKind::Question) {
            return Ok(condition);
        }
        let truth = condition.bits != 0;
        let yes = self.nested(|this| this.conditional(live && truth))?;
        self.expect(TokenKind::Colon)?;
        let no = self.nested(|this| this.conditional(live && !truth))?;
        Ok(Value { bits: if truth { yes.bits } else { no.bits }, unsigned: yes.unsigned || no.unsigned })
    }

    // binary = unary { operator unary }
    fn binary(&mut self, weakest: u8, live: bool) -> Result<Value, Diagnostic> {
        use TokenKind::*;
        let mut left = self.unary(live)?;
        while let Some(&operator) = self.tokens.first().filter(|token| token.kind.precedence() >= weakest) {
            self.tokens = &self.tokens[1..];
            let decided = (operator.kind == AmpAmp && left.bits == 0) || (operator.kind == PipePipe && left.bits != 0);
            let right = self.binary(operator.kind.precedence() + 1, live && !decided)?;
            let is_shift = matches!(operator.kind, ShiftLeft | ShiftRight);
            let unsigned = left.unsigned || (right.unsigned && !is_shift);
            let widen = |value: Value| if unsigned { i128::from(value.bits) } else { i128::from(value.bits as i64) };
            let (a, b) = (widen(left), widen(right));
            let number = |wide: i128| Value { bits: wide as u64, unsigned };
            left = match operator.kind {
                Slash | Percent if b == 0 && live => return Err(Diagnostic::error(operator.span, "division by zero")),
                Slash => number(a.checked_div(b).unwrap_or(0)),
                Percent => number(a.checked_rem(b).unwrap_or(0)),
                Star => number(a.wrapping_mul(b)),
                Plus => number(a + b),
                Minus => number(a - b),
                ShiftLeft => number(a << right.bits.min(64)),
                ShiftRight => number(a >> right.bits.min(64)),
                Amp => number(a & b),
                Caret => number(a ^ b),
                Pipe => number(a | b),
                Less => (a < b).into(),
                Greater => (a > b).into(),
                LessEqual => (a <= b).into(),
                GreaterEqual => (a >= b).into(),
                EqualEqual => (a == b).into(),
                BangEqual => (a != b).into(),
                AmpAmp => (a != 0 && b != 0).into(),
                _ => (a != 0 || b != 0).into(),
            };
        }
        Ok(left)
    }

    // unary = ( "+" | "-" | "~" | "!" ) unary | "(" conditional ")" | number | character | identifier
    fn unary(&mut self, live: bool) -> Result<Value, Diagnostic> {
        use TokenKind::{Bang, Character, Identifier, LeftParen, Minus, Plus, RightParen, Tilde};
        let starts_value = |token: &&Token| {
            matches!(token.kind, Plus | Minus | Tilde | Bang | LeftParen | TokenKind::Number | Character | Identifier)
        };
        let Some(&token) = self.tokens.first().filter(starts_value) else { return Err(self.expected("a value")) };
        self.tokens = &self.tokens[1..];
        let text = token.text(self.sources);
        let invalid = |message| Diagnostic::error(token.span, message);
        match token.kind {
            Identifier => Ok((text == "true").into()),
            Character => Ok(Value { bits: literal::character(text).map_err(invalid)? as u64, unsigned: false }),
            TokenKind::Number => match literal::number(text).map_err(invalid)? {
                (Number::Integer { value, .. }, suffix) if suffix.chars().all(|c| "uUlL".contains(c)) => {
                    Ok(Value { bits: value, unsigned: suffix.contains(['u', 'U']) || value > i64::MAX as u64 })
                }
                _ => Err(invalid("only integers can appear in a preprocessor condition")),
            },
            LeftParen => {
                let value = self.nested(|this| this.conditional(live))?;
                self.expect(RightParen).map(|()| value)
            }
            operator => self.nested(|this| this.unary(live)).map(|value| match operator {
                Minus => Value { bits: value.bits.wrapping_neg(), ..value },
                Tilde => Value { bits: !value.bits, ..value },
                Bang => (value.bits == 0).into(),
                _ => value,
            }),
        }
    }
}
