//! The grammar of expressions. Chains of operators are read in loops, so only brackets nest.

use super::names::{Entity, Keyword};
use super::{Checked, Checker};
use crate::ast::{Data, ExprId, ExprKind, Global};
use crate::types::{Base, Qualifiers, Ty};
use abreast_ir::Space;
use abreast_source::literal::{self, Number};
use abreast_source::{Span, Symbol, Token, TokenKind};

/// The operator that a compound assignment applies.
fn compound_operator(kind: TokenKind) -> Option<TokenKind> {
    use TokenKind::*;
    Some(match kind {
        PlusEqual => Plus,
        MinusEqual => Minus,
        StarEqual => Star,
        SlashEqual => Slash,
        PercentEqual => Percent,
        AmpEqual => Amp,
        PipeEqual => Pipe,
        CaretEqual => Caret,
        ShiftLeftEqual => ShiftLeft,
        ShiftRightEqual => ShiftRight,
        _ => return None,
    })
}

impl Checker<'_> {
    // expression = assignment { "," assignment }
    pub(super) fn expression(&mut self) -> Checked<ExprId> {
        let mut left = self.assignment()?;
        while self.peek() == TokenKind::Comma {
            let (span, right) = (self.advance().span, self.assignment()?);
            let (first, right) = (self.value(left)?, self.value(right)?);
            left = self.node(ExprKind::Comma(first, right), self.ty(right), span);
        }
        Ok(left)
    }

    // assignment = conditional [ ( "=" | "+=" | ... ) assignment ]
    pub(super) fn assignment(&mut self) -> Checked<ExprId> {
        let target = self.conditional()?;
        let operator = compound_operator(self.peek());
        if operator.is_none() && self.peek() != TokenKind::Equal {
            return Ok(target);
        }
        let (span, value) = (self.advance().span, self.nested(Self::assignment)?);
        match operator {
            Some(operator) => self.update(operator, target, value, false, span),
            None => {
                self.check_assignable(target)?;
                let value = self.assign_to(value, self.ty(target))?;
                Ok(self.node(ExprKind::Assign(target, value), self.ty(target), self.span(target).to(span)))
            }
        }
    }

    // conditional = binary { "?" expression ":" binary }
    pub(super) fn conditional(&mut self) -> Checked<ExprId> {
        let mut last = self.binary(1)?;
        let mut arms = Vec::new();
        while self.peek() == TokenKind::Question {
            arms.push((last, self.advance().span, self.nested(Self::expression)?));
            self.expect(TokenKind::Colon)?;
            last = self.binary(1)?;
        }
        // Only a chain of scalar conditions is lowered flat.
        if arms.iter().filter(|(condition, ..)| self.ty(*condition).count() > 1).count()
            > crate::limits::NESTING as usize
        {
            self.too_deep()?;
        }
        arms.into_iter()
            .try_rfold(last, |otherwise, (condition, span, then)| self.choice(condition, then, otherwise, span))
    }

    // binary = unary { operator unary }
    fn binary(&mut self, weakest: u8) -> Checked<ExprId> {
        let mut left = self.unary()?;
        while self.peek().precedence() >= weakest {
            let operator = self.advance();
            let right = self.binary(operator.kind.precedence() + 1)?;
            left = self.operate(operator.kind, left, right, operator.span)?;
        }
        Ok(left)
    }

    /// The value of an integer constant expression.
    pub(super) fn integer_constant(&mut self) -> Checked<i128> {
        let expr = self.nested(Self::conditional)?;
        self.as_integer_constant(expr).map_or_else(|| self.fail(self.span(expr), "this must be a constant integer"), Ok)
    }

    pub(super) fn as_integer_constant(&mut self, expr: ExprId) -> Option<i128> {
        let base = Some(self.ty(expr)).filter(|ty| ty.is_integer())?.base();
        let expr = self.value(expr).ok()?;
        let bits = self.unit.constant(expr).or_else(|| Some(self.unit.components(expr, 0)?[0]))?;
        Some(if base.is_signed() { base.scalar().signed(bits).into() } else { bits.into() })
    }

    // unary = ( "+" | "-" | "~" | "!" | "*" | "&" | "++" | "--" ) unary | cast | primary postfix
    fn unary(&mut self) -> Checked<ExprId> {
        use TokenKind::*;
        let token = self.token();
        match token.kind {
            Plus | Minus | Tilde | Bang | Star | Amp | PlusPlus | MinusMinus => {
                self.at += 1;
                let operand = self.nested(Self::unary)?;
                let span = self.since(token.span);
                match token.kind {
                    Star => self.dereference(operand, span),
                    Amp => self.address(operand, span),
                    PlusPlus | MinusMinus => self.increment(token.kind, operand, false, span),
                    operator => self.prefix(operator, operand, span),
                }
            }
            LeftParen if self.starts_type(1) => self.nested(Self::cast),
            _ => {
                let primary = self.primary()?;
                self.postfix(primary)
            }
        }
    }

    // cast = "(" type-name ")" ( unary | braces postfix | "(" arguments ")" postfix )
    fn cast(&mut self) -> Checked<ExprId> {
        let start = self.token().span;
        let ty = self.parenthesised(Self::type_name)?;
        let literal = if self.peek() == TokenKind::LeftBrace {
            self.compound_literal(ty, self.since(start))?
        } else if ty.count() > 1
            && self.peek() == TokenKind::LeftParen
            && !self.starts_type(1)
            && self.ahead(1).kind != TokenKind::LeftBrace
        {
            match self.arguments()?[..] {
                [one] => {
                    // This is a literal and no cast, so `true` is 1.
                    let one = self.promote(one);
                    self.cast_to(one, ty.plain(), self.since(start))?
                }
                ref several => self.vector(ty.plain(), several.to_vec(), self.since(start))?,
            }
        } else {
            let operand = self.unary()?;
            return self.cast_to(operand, ty.plain(), self.since(start));
        };
        self.postfix(literal)
    }

    fn compound_literal(&mut self, ty: Ty, span: Span) -> Checked<ExprId> {
        let (name, align) = (Symbol::default(), self.unit.types.align(ty));
        if self.function.is_none() || ty.space() == Space::Constant {
            let ty = ty.with(Qualifiers::in_space(Space::Constant));
            let global = self.unit.globals.push(Global { name, ty, align, span, is_external: false, data: None });
            self.initialize_global(global)?;
            return Ok(self.node(ExprKind::Global(global), self.unit.globals[global].ty, span));
        } else if ty.space() != Space::Private {
            return self.fail(span, "a compound literal is `private` or `constant`");
        }
        let local = self.new_local(name, ty, align, span);
        let statement = self.initialize_local(local)?;
        Ok(self.node(ExprKind::Literal(local, statement), self.unit.locals[local].ty, span))
    }

    // arguments = "(" [ assignment { "," assignment } ] ")"
    pub(super) fn arguments(&mut self) -> Checked<Vec<ExprId>> {
        self.parenthesised(|checker| {
            let mut arguments = Vec::new();
            while if arguments.is_empty() {
                checker.peek() != TokenKind::RightParen
            } else {
                checker.eat(TokenKind::Comma)
            } {
                let argument = checker.assignment()?;
                arguments.push(checker.value(argument)?);
            }
            Ok(arguments)
        })
    }

    // postfix = { "[" expression "]" | "." name | "->" name | "++" | "--" }
    fn postfix(&mut self, mut expr: ExprId) -> Checked<ExprId> {
        use TokenKind::*;
        let depth = self.depth;
        while matches!(self.peek(), LeftBracket | Dot | Arrow | PlusPlus | MinusMinus | LeftParen) {
            self.descend()?;
            let (start, operator) = (self.span(expr), self.advance());
            expr = match operator.kind {
                LeftBracket => {
                    let index = self.expression()?;
                    self.expect(RightBracket)?;
                    self.index(expr, index, self.since(start))?
                }
                Dot | Arrow => {
                    let name = self.expect(Identifier)?;
                    let object = if operator.kind == Arrow { self.dereference(expr, start)? } else { expr };
                    self.member(object, name, start.to(name.span))?
                }
                LeftParen => {
                    return self.fail(start, format!("a value of type {} cannot be called", self.show(self.ty(expr))));
                }
                _ => self.increment(operator.kind, expr, true, self.since(start))?,
            };
        }
        self.depth = depth;
        Ok(expr)
    }

    // primary = name | name arguments | number | character | { string } | "(" expression ")" | "(" block ")"
    fn primary(&mut self) -> Checked<ExprId> {
        let token = self.token();
        match token.kind {
            TokenKind::Identifier => self.name(token),
            TokenKind::Number => self.number(),
            TokenKind::LeftParen => {
                // A function's name in parentheses escapes a macro of the same name.
                let inner = self.ahead(1);
                let is_function = matches!(self.scopes.entity(inner.symbol), Entity::None | Entity::Function(_));
                if is_function
                    && inner.kind == TokenKind::Identifier
                    && self.ahead(2).kind == TokenKind::RightParen
                    && self.ahead(3).kind == TokenKind::LeftParen
                {
                    self.at += 3;
                    return self.call(inner);
                }
                self.parenthesised(if inner.kind == TokenKind::LeftBrace {
                    Self::statement_expression
                } else {
                    Self::expression
                })
            }
            TokenKind::Character => match literal::character(self.advance().text(self.sources)) {
                Ok(value) => Ok(self.constant(value as u64, Ty::INT, token.span)),
                Err(message) => self.fail(token.span, message),
            },
            TokenKind::String => {
                let bytes = self.string_bytes()?;
                self.string(bytes, self.since(token.span))
            }
            _ => self.expected("an expression"),
        }
    }

    fn name(&mut self, token: Token) -> Checked<ExprId> {
        let (entity, span) = (self.scopes.entity(token.symbol), token.span);
        self.at += 1;
        match entity {
            Entity::Local(local) => Ok(self.node(ExprKind::Local(local), self.unit.locals[local].ty, span)),
            Entity::Global(global) => Ok(self.node(ExprKind::Global(global), self.unit.globals[global].ty, span)),
            Entity::Enumerator(value, base) => Ok(self.constant(value, Ty::of(base, 1), span)),
            Entity::None | Entity::Function(_) if self.peek() == TokenKind::LeftParen => self.call(token),
            Entity::None => self.undeclared(token, "name"),
            Entity::Function(_) => {
                self.fail(span, "a function can only be called: OpenCL C has no pointers to functions")
            }
            Entity::Keyword(Keyword::Truth(truth)) => Ok(self.constant(truth.into(), Ty::BOOL, span)),
            Entity::Keyword(Keyword::Extension) => self.nested(Self::unary),
            Entity::Keyword(Keyword::Offsetof) => self.parenthesised(Self::offset_of),
            Entity::Keyword(Keyword::FunctionName) => {
                let name = self
                    .function
                    .as_ref()
                    .map_or("", |context| self.sources.text(self.unit.functions[context.id].name));
                self.string(name.into(), span)
            }
            Entity::Keyword(keyword @ (Keyword::Sizeof | Keyword::Alignof | Keyword::VecStep)) => {
                let (ty, span) = (self.nested(Self::measured_type)?, self.since(span));
                let size = if ty.plain() == Ty::VOID { 1 } else { self.complete_size(ty, span)? };
                Ok(match keyword {
                    Keyword::Sizeof => self.constant(size.into(), Ty::ULONG, span),
                    Keyword::Alignof => self.constant(self.unit.types.align(ty).into(), Ty::ULONG, span),
                    _ => self.constant(ty.count().next_power_of_two().into(), Ty::INT, span),
                })
            }
            Entity::Typedef(ty, _) if ty.count() > 1 && self.peek() == TokenKind::LeftParen => {
                let help = format!("a vector is written `({})(...)`", token.text(self.sources));
                self.fail_with_help(span, "a type cannot be called", help)
            }
            _ => {
                self.at -= 1;
                self.expected("an expression")
            }
        }
    }

    /// The type of the operand of `sizeof`, which is not evaluated.
    fn measured_type(&mut self) -> Checked<Ty> {
        let start = self.at;
        if self.peek() == TokenKind::LeftParen && self.starts_type(1) {
            self.skip_parentheses()?;
            let is_literal = matches!(self.peek(), TokenKind::LeftBrace | TokenKind::LeftParen);
            self.at = start;
            if !is_literal {
                return self.parenthesised(Self::type_name);
            }
        }
        self.unary().map(|operand| self.ty(operand))
    }

    /// The operand of `typeof`. An object's address space is not part of the result.
    pub(super) fn type_of_operand(&mut self) -> Checked<Ty> {
        self.parenthesised(|checker| {
            if checker.starts_type(0) {
                return checker.type_name();
            }
            let operand = checker.expression()?;
            let ty = checker.unit.exprs[operand].ty;
            Ok([Qualifiers::CONST, Qualifiers::VOLATILE].into_iter().filter(|&q| ty.has(q)).fold(ty.plain(), Ty::with))
        })
    }

    // offset-of = type-name "," name postfix
    fn offset_of(&mut self) -> Checked<ExprId> {
        let (span, ty) = (self.token().span, self.type_name()?);
        self.expect(TokenKind::Comma)?;
        let (name, pointer) = (self.expect_name()?, self.unit.types.pointer_to(ty));
        let null = self.constant(0, pointer, span);
        let object = self.dereference(null, span)?;
        let member = self.member(object, name, span)?;
        let member = self.postfix(member)?;
        let address = self.address(member, span)?;
        self.cast_to(address, Ty::ULONG, span)
    }

    fn number(&mut self) -> Checked<ExprId> {
        let token = self.advance();
        let (number, suffix) = match literal::number(token.text(self.sources)) {
            Ok(parts) => parts,
            Err(message) => return self.fail(token.span, message),
        };
        let (bits, base) = match (number, suffix) {
            (Number::Float { double, .. }, "") if !self.options.single_precision_constants => {
                (double.to_bits(), Base::Double)
            }
            (Number::Float { double, .. }, "l" | "L") => (double.to_bits(), Base::Double),
            (Number::Float { single, .. }, "" | "f" | "F") => (single.to_bits().into(), Base::Float),
            (Number::Integer { value, decimal }, _)
                if matches!(suffix.trim_matches(['u', 'U']), "" | "l" | "L" | "ll" | "LL") =>
            {
                let (unsigned, long) = (suffix.contains(['u', 'U']), suffix.contains(['l', 'L']));
                let base = match value {
                    ..=0x7fff_ffff if !unsigned && !long => Base::Int,
                    ..=0xffff_ffff if !long && (unsigned || !decimal) => Base::UInt,
                    ..=0x7fff_ffff_ffff_ffff if !unsigned => Base::Long,
                    _ => Base::ULong,
                };
                (value, base)
            }
            (Number::Float { .. }, "h" | "H") => {
                (self.refuse_half(Ty::of(Base::Half, 1), token.span).map(|()| 0)?, Base::Half)
            }
            _ => return self.fail(token.span, format!("this number cannot end in `{suffix}`")),
        };
        Ok(self.constant(bits, Ty::of(base, 1), token.span))
    }

    /// The bytes of adjacent string tokens, without a closing zero.
    pub(super) fn string_bytes(&mut self) -> Checked<Vec<u8>> {
        let mut bytes = Vec::new();
        loop {
            let token = self.expect(TokenKind::String)?;
            match literal::bytes(token.text(self.sources)) {
                Ok(part) => bytes.extend(part),
                Err(message) => return self.fail(token.span, message),
            }
            self.check_size(bytes.len() as u128, token.span)?;
            if self.peek() != TokenKind::String {
                return Ok(bytes);
            }
        }
    }

    fn string(&mut self, bytes: Vec<u8>, span: Span) -> Checked<ExprId> {
        let ty =
            self.array_of(Ty::CHAR.with(Qualifiers::in_space(Space::Constant)), Some(bytes.len() as i128 + 1), span)?;
        let global = *self.strings.entry(bytes).or_insert_with_key(|bytes| {
            let data = Some(Data { bytes: bytes.clone(), ..Data::default() });
            self.unit.globals.push(Global { name: Symbol::default(), ty, align: 1, span, is_external: false, data })
        });
        Ok(self.node(ExprKind::Global(global), ty, span))
    }
}
