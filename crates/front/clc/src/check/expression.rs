//! The grammar of expressions. Chains of operators are read in loops, so only brackets nest.

use super::names::{Entity, Keyword, Unsupported};
use super::{Checked, Checker};
use crate::ast::{Expr, ExprId, ExprKind, Global};
use crate::form::{Form, Shape};
use crate::types::{Flavour, Qualifiers, Ty};
use abreast_ir::Space;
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
            self.inspect_before_comma(left);
            let (comma, right) = (self.advance(), self.assignment()?);
            let (first, right) = (self.value(left)?, self.value(right)?);
            let Expr { kind, ty, form, .. } = self.unit.exprs[right];
            // Macros end in `, 0` to hide a value.
            let is_idle = form.has(Form::IDLE) && !matches!(kind, ExprKind::Constant(0));
            let form = Form::new(Shape::Other).with(Form::IDLE, is_idle).inherit(Form::IN_MACRO_BODY, form);
            let both = self.node(ExprKind::Comma(first, right), ty.plain(), comma.span);
            left = self.written(both, comma, form);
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
        let token = self.advance();
        self.inspect_reversed_operator(token);
        let value = self.nested(Self::assignment)?;
        let value = self.value(value)?;
        let result = match operator {
            Some(operator) => {
                if matches!(operator, TokenKind::Slash | TokenKind::Percent) {
                    self.inspect_division(token, &{ self.unit.exprs[target] }, &{ self.unit.exprs[value] });
                }
                self.update(operator, target, value, false, token.span)?
            }
            None => {
                self.check_assignable(target)?;
                let value = self.assign_to(value, self.unit.exprs[target].ty)?;
                self.node(ExprKind::Assign(target, value), self.ty(target), self.span(target).to(token.span))
            }
        };
        Ok(self.written_change(result, token))
    }

    /// Notes that `expr` is an assignment or an increment.
    fn written_change(&mut self, expr: ExprId, operator: Token) -> ExprId {
        self.changes += 1;
        self.written(expr, operator, Form::new(Shape::Assignment(operator.kind)))
    }

    // conditional = binary { "?" [ expression ] ":" binary }
    pub(super) fn conditional(&mut self) -> Checked<ExprId> {
        let mut last = self.binary(1)?;
        if self.peek() != TokenKind::Question {
            return Ok(last);
        }
        let (mut arms, is_reachable) = (Vec::new(), self.is_reachable);
        while self.peek() == TokenKind::Question {
            let (condition, question) = (self.value(last)?, self.advance());
            self.inspect_choice(condition, question.span);
            let known = self.known_truth(condition);
            let has_middle = self.peek() != TokenKind::Colon;
            let then = has_middle.then(|| self.aside(known == Some(false), |checker| checker.nested(Self::expression)));
            arms.push((condition, question, then.transpose()?));
            self.expect(TokenKind::Colon)?;
            self.is_reachable &= known != Some(true);
            last = self.binary(1)?;
        }
        self.is_reachable = is_reachable;
        // Only a chain of scalar conditions is lowered flat.
        if arms.iter().filter(|(condition, _, then)| self.ty(*condition).count() > 1 || then.is_none()).count()
            > crate::limits::NESTING as usize
        {
            self.too_deep()?;
        }
        arms.into_iter().try_rfold(last, |otherwise, (condition, question, then)| {
            let forms = [condition, then.unwrap_or(condition), otherwise].map(|operand| self.form(operand));
            let is_idle = forms[1].has(Form::IDLE) && forms[2].has(Form::IDLE);
            let form = Form::new(Shape::Other).with(Form::IDLE, is_idle);
            let form = forms.into_iter().fold(form, |form, operand| form.inherit(Form::HAS_VARIABLE, operand));
            let chosen = match then {
                Some(then) => self.choice(condition, then, otherwise, question.span)?,
                None => self.sharing([condition], |checker, [condition]| {
                    let (condition, then) = (checker.again(condition), checker.again(condition));
                    checker.choice(condition, then, otherwise, question.span)
                })?,
            };
            Ok(self.written(chosen, question, form))
        })
    }

    // binary = unary { operator unary }
    fn binary(&mut self, weakest: u8) -> Checked<ExprId> {
        let mut left = self.unary()?;
        while self.peek().precedence() >= weakest {
            let (first, operator) = (self.value(left)?, self.advance());
            let right = match operator.kind {
                TokenKind::AmpAmp | TokenKind::PipePipe => {
                    let is_decided = self.known_truth(first) == Some(operator.kind == TokenKind::PipePipe);
                    self.aside(is_decided, |checker| checker.binary(operator.kind.precedence() + 1))?
                }
                _ => self.binary(operator.kind.precedence() + 1)?,
            };
            let right = self.value(right)?;
            let operands = (self.unit.exprs[first], self.unit.exprs[right]);
            let result = self.operate(operator.kind, first, right, operator.span)?;
            let form = self.inspect_infix(operator, &operands.0, &operands.1);
            left = self.written(result, operator, form);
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
        Some(base.value(bits))
    }

    // unary = ( "+" | "-" | "~" | "!" | "*" | "&" | "++" | "--" ) unary | cast | primary postfix
    pub(super) fn unary(&mut self) -> Checked<ExprId> {
        use TokenKind::*;
        let start = self.at;
        match self.peek() {
            Plus | Minus | Tilde | Bang | Star | Amp | PlusPlus | MinusMinus => self.prefixed(),
            LeftParen if self.starts_type(1) => self.nested(Self::cast),
            _ => {
                let primary = self.primary()?;
                self.postfix(primary, start)
            }
        }
    }

    fn prefixed(&mut self) -> Checked<ExprId> {
        use TokenKind::*;
        let (start, operator) = (self.at, self.advance());
        if operator.kind == Amp {
            self.last_address_operator = Some(start);
        }
        let operand = self.nested(Self::unary)?;
        let (inner, span) = (self.form(operand), self.since(operator.span));
        let result = match operator.kind {
            Amp => self.address(operand, span)?,
            Star => {
                let object = self.dereference(operand, span)?;
                self.inspect_dereference(start, object);
                return Ok(self.written_idle(object, operator, Shape::Prefix(Star)));
            }
            PlusPlus | MinusMinus => {
                let result = self.increment(operator.kind, operand, false, span)?;
                return Ok(self.written_change(result, operator));
            }
            _ => self.prefix(operator.kind, operand, span)?,
        };
        let is_number = operator.kind == Minus && matches!(inner.shape, Shape::Decimal | Shape::BitPattern);
        let form = Form::new(if is_number { Shape::NegatedNumber } else { Shape::Prefix(operator.kind) });
        let form = form.with(Form::BOOLEAN, operator.kind == Bang).with(Form::ENDS_IN_TRUTH, inner.has(Form::BOOLEAN));
        Ok(self.written(result, operator, form.with(Form::IDLE, true).inherit(Form::HAS_VARIABLE, inner)))
    }

    // cast = "(" type-name ")" ( unary | braces postfix | "(" arguments ")" postfix )
    fn cast(&mut self) -> Checked<ExprId> {
        let (first, open) = (self.at, self.token());
        let (start, ty) = (open.span, self.parenthesised(Self::type_name)?);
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
            let (operand, span) = (self.value(operand)?, self.since(start));
            let form = Form::new(Shape::Other).with(Form::IDLE, true).inherit(Form::HAS_VARIABLE, self.form(operand));
            self.inspect_cast(operand, ty, span);
            let result = match self.unit.types.record(ty) {
                Some(_) if self.ty(operand) != ty.plain() => self.cast_to_union(operand, ty.plain(), span)?,
                _ if ty.flavour() == Some(Flavour::GccVector) => self.reinterpret(operand, ty.plain(), span)?,
                _ => self.cast_to(operand, ty.plain(), span)?,
            };
            // What was an enumerator is now a plain number.
            self.unit.exprs[result].ty = self.ty(result);
            return Ok(self.written(result, open, form));
        };
        let literal = self.written_idle(literal, open, Shape::Other);
        self.postfix(literal, first)
    }

    /// GCC's cast of a value to a union that has a member of its type.
    fn cast_to_union(&mut self, value: ExprId, ty: Ty, span: Span) -> Checked<ExprId> {
        let types = &self.unit.types;
        let union = types.record(ty).map(|record| &types.records[record]).filter(|record| record.is_union);
        let has_member = union.is_some_and(|union| union.fields.iter().any(|field| field.ty.plain() == self.ty(value)));
        if !has_member || self.function.is_none() {
            return self.cast_to(value, ty, span);
        }
        let local = self.new_local(Symbol::default(), ty, types.align(ty), span);
        let statement = self.define_local(local, vec![(0, value)]);
        Ok(self.node(ExprKind::Literal(local, statement), ty, span))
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
    /// `expr` starts at the token `first`.
    #[inline]
    pub(super) fn postfix(&mut self, mut expr: ExprId, first: usize) -> Checked<ExprId> {
        use TokenKind::*;
        let depth = self.depth;
        while matches!(self.peek(), LeftBracket | Dot | Arrow | PlusPlus | MinusMinus | LeftParen) {
            self.descend()?;
            let (start, operator) = (self.span(expr), self.advance());
            expr = match operator.kind {
                LeftBracket => {
                    let address_operator = self.last_address_operator;
                    let index = self.expression()?;
                    let index = self.value(index)?;
                    self.expect(RightBracket)?;
                    self.last_address_operator = address_operator;
                    self.inspect_index(first, expr, index);
                    let element = self.index(expr, index, self.since(start))?;
                    self.written_idle(element, self.tokens[first], Shape::Other)
                }
                Dot | Arrow => {
                    let name = self.expect(Identifier)?;
                    let object = if operator.kind == Arrow { self.dereference(expr, start)? } else { expr };
                    let member = self.member(object, name, start.to(name.span))?;
                    self.written_idle(member, name, Shape::Member)
                }
                LeftParen => {
                    return self.fail(start, format!("a value of type {} cannot be called", self.show(self.ty(expr))));
                }
                _ => {
                    let result = self.increment(operator.kind, expr, true, self.since(start))?;
                    self.written_change(result, operator)
                }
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
                if inner.kind == TokenKind::LeftBrace {
                    return self.parenthesised(Self::statement_expression);
                }
                let expr = self.parenthesised(Self::expression)?;
                self.unit.exprs[expr].form = self.form(expr).with(Form::PARENTHESISED, true);
                Ok(expr)
            }
            TokenKind::Caret => self.fail(token.span, Unsupported::Block.message()),
            TokenKind::Character => self.character(),
            TokenKind::String => {
                let bytes = self.string_bytes()?;
                let string = self.string(bytes, self.since(token.span))?;
                Ok(self.written_idle(string, token, Shape::String))
            }
            _ => self.expected("an expression"),
        }
    }

    fn name(&mut self, token: Token) -> Checked<ExprId> {
        let (entity, span) = (self.scopes.entity(token.symbol), token.span);
        self.at += 1;
        let (expr, shape) = match entity {
            Entity::Local(local) => {
                self.unit.locals[local].is_used = true;
                (self.node(ExprKind::Local(local), self.unit.locals[local].ty, span), Shape::Variable)
            }
            Entity::Global(global) => {
                (self.node(ExprKind::Global(global), self.unit.globals[global].ty, span), Shape::Variable)
            }
            Entity::Enumerator(value, ty) => (self.constant(value, ty, span), Shape::Enumerator),
            Entity::Keyword(Keyword::Truth(truth)) => (self.constant(truth.into(), Ty::BOOL, span), Shape::Other),
            _ => return self.rarer_name(token, entity),
        };
        Ok(self.written_idle(expr, token, shape))
    }

    /// An expression that starts with a name which is not a value.
    fn rarer_name(&mut self, token: Token, entity: Entity) -> Checked<ExprId> {
        let span = token.span;
        match entity {
            Entity::None | Entity::Function(_) if self.peek() == TokenKind::LeftParen => self.call(token),
            Entity::None => self.undeclared(token, "name"),
            Entity::Function(_) => {
                self.fail(span, "a function can only be called: OpenCL C has no pointers to functions")
            }
            Entity::Keyword(Keyword::Extension) => self.nested(Self::unary),
            Entity::Keyword(Keyword::Offsetof) => self.parenthesised(Self::offset_of),
            Entity::Keyword(Keyword::Generic) => self.parenthesised(Self::generic_selection),
            Entity::Keyword(Keyword::FunctionName) => self.function_name(span),
            Entity::Keyword(Keyword::Unsupported(what)) => self.fail(span, what.message()),
            Entity::Keyword(keyword @ (Keyword::Sizeof | Keyword::Alignof | Keyword::VecStep)) => {
                self.measure(token, keyword)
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

    pub(super) fn function_name(&mut self, span: Span) -> Checked<ExprId> {
        let name = self.function.as_ref().map(|context| self.unit.functions[context.id].name);
        self.string(self.sources.text(name.unwrap_or_default()).into(), span)
    }
}
