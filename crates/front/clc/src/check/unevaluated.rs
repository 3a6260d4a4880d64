//! The operators that look only at their operand's type: `sizeof` and its kin, `_Generic`, `typeof` and `offsetof`.

use super::names::Keyword;
use super::{Checked, Checker};
use crate::ast::{ExprId, ExprKind};
use crate::form::Shape;
use crate::types::{Qualifiers, Ty};
use abreast_source::{Token, TokenKind};

impl Checker<'_> {
    /// `sizeof`, `_Alignof` or `vec_step`.
    pub(super) fn measure(&mut self, token: Token, keyword: Keyword) -> Checked<ExprId> {
        let (ty, align, operand) = self.aside(true, |checker| checker.nested(Self::measured))?;
        let span = self.since(token.span);
        let size = if ty.plain() == Ty::VOID { 1 } else { self.complete_size(ty, span)? };
        let (value, result, shape) = match keyword {
            Keyword::Sizeof => {
                operand.into_iter().for_each(|operand| self.inspect_measured(operand));
                self.last_measured = [self.last_measured[1], Some((ty, operand.is_some()))];
                (size, Ty::ULONG, Shape::Sizeof)
            }
            Keyword::Alignof => (align, Ty::ULONG, Shape::Other),
            _ => (ty.count().next_power_of_two().into(), Ty::INT, Shape::Other),
        };
        let constant = self.constant(value.into(), result, span);
        Ok(self.written_idle(constant, token, shape))
    }

    /// The type and alignment of the operand of `sizeof`, and the operand if it is an expression.
    fn measured(&mut self) -> Checked<(Ty, u32, Option<ExprId>)> {
        let start = self.at;
        if self.peek() == TokenKind::LeftParen && self.starts_type(1) {
            self.skip_parentheses()?;
            let is_literal = matches!(self.peek(), TokenKind::LeftBrace | TokenKind::LeftParen);
            self.at = start;
            if !is_literal {
                return self.parenthesised(Self::aligned_type_name).map(|(ty, align)| (ty, align, None));
            }
        }
        let operand = self.unary()?;
        let natural = self.unit.types.align(self.ty(operand));
        let align = match self.unit.exprs[operand].kind {
            ExprKind::Local(local) => self.unit.locals[local].align,
            ExprKind::Global(global) => self.unit.globals[global].align,
            ExprKind::Member(record, _) => natural.min(self.unit.types.align(self.ty(record))),
            _ => natural,
        };
        Ok((self.ty(operand), align, Some(operand)))
    }

    // generic-selection = assignment "," ( type-name | "default" ) ":" assignment { "," ... }
    pub(super) fn generic_selection(&mut self) -> Checked<ExprId> {
        let control = self.aside(true, Self::assignment)?;
        let control = self.value(control)?;
        // Each choice that fits, after how well it does.
        let mut choices = Vec::new();
        while self.eat(TokenKind::Comma) {
            let start = self.at;
            let ty = if self.eat_keyword(Keyword::Default) { None } else { Some(self.type_name()?) };
            // `long long` is `long` here, and `signed char` is `char`. A list may name both, and means the second.
            let words = self.tokens[start..self.at].iter().map(|token| token.text(self.sources));
            let is_alias = words.filter(|word| matches!(*word, "long" | "signed" | "char")).count() > 1;
            let rank = match ty {
                Some(ty) if ty.plain() == self.ty(control) && ty.qualifiers() == Qualifiers::NONE => {
                    Some(u8::from(is_alias))
                }
                Some(_) => None,
                None => Some(2),
            };
            self.expect(TokenKind::Colon)?;
            // Whether the default is chosen is not known yet.
            let value = self.aside(rank.is_none_or(|rank| rank > 0), Self::assignment)?;
            choices.extend(rank.map(|rank| (rank, value)));
        }
        match choices.into_iter().min() {
            Some((_, chosen)) => Ok(chosen),
            None => self
                .fail(self.span(control), format!("this `_Generic` has no choice for {}", self.show(self.ty(control)))),
        }
    }

    /// The operand of `typeof`. An object's address space is not part of the result.
    pub(super) fn type_of_operand(&mut self) -> Checked<Ty> {
        self.parenthesised(|checker| {
            if checker.starts_type(0) {
                return checker.type_name();
            }
            let operand = checker.aside(true, Self::expression)?;
            let ty = checker.unit.exprs[operand].ty;
            Ok([Qualifiers::CONST, Qualifiers::VOLATILE].into_iter().filter(|&q| ty.has(q)).fold(ty.plain(), Ty::with))
        })
    }

    // offset-of = type-name "," name postfix
    pub(super) fn offset_of(&mut self) -> Checked<ExprId> {
        let (span, ty) = (self.token().span, self.type_name()?);
        self.expect(TokenKind::Comma)?;
        let (name, pointer) = (self.expect_name()?, self.unit.types.pointer_to(ty));
        let null = self.constant(0, pointer, span);
        let object = self.dereference(null, span)?;
        let member = self.member(object, name, span)?;
        let member = self.aside(true, |checker| checker.postfix(member, checker.at))?;
        let address = self.address(member, span)?;
        self.cast_to(address, Ty::ULONG, span)
    }
}
