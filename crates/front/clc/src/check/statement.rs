//! Statements, and the jumps that leave or enter each.

use super::attribute::Attributes;
use super::function::{Label, Switch};
use super::names::Keyword;
use super::{Checked, Checker, Reported};
use crate::ast::{ExprId, ExprKind, Jumps, LabelId, Loop, Statement, StatementId, StatementKind};
use crate::limits;
use crate::types::Ty;
use abreast_ir::Unroll;
use abreast_source::{Diagnostic, Span, Token, TokenKind};

impl Checker<'_> {
    /// Adds a statement that has the jumps met since the enclosing [`Self::tracking`] began.
    pub(super) fn add_statement(&mut self, kind: StatementKind, span: Span) -> StatementId {
        let jumps = self.context().jumps;
        self.unit.statements.push(Statement { kind, jumps, span })
    }

    /// Runs `inner` with no jumps noted, and adds those that it leaves to the enclosing statement's.
    #[inline]
    fn tracking<T>(&mut self, inner: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        let outer = std::mem::take(&mut self.context().jumps);
        let result = inner(self);
        self.context().jumps |= outer;
        result
    }

    // block = "{" { item } "}"
    pub(super) fn block_in_this_scope(&mut self) -> Checked<StatementId> {
        self.tracking(|checker| {
            let open = checker.expect(TokenKind::LeftBrace)?.span;
            let (contract, mut statements) = (checker.pragmas.contract, Vec::new());
            while !matches!(checker.peek(), TokenKind::RightBrace | TokenKind::End) && !checker.abandoned {
                checker.recovering(|checker| checker.item(&mut statements));
            }
            checker.obey_pragmas();
            checker.pragmas.contract = contract;
            if checker.abandoned {
                return Err(Reported);
            } else if !checker.eat(TokenKind::RightBrace) {
                let result = checker.fail(open, "this `{` is never closed");
                checker.abandoned = true;
                return result;
            }
            Ok(checker.add_statement(StatementKind::Block(statements), open))
        })
    }

    // item = { label } ( declaration | statement )
    fn item(&mut self, statements: &mut Vec<StatementId>) -> Checked<()> {
        let mut is_labelled = false;
        while self.tracking(|checker| checker.label(statements))? {
            self.obey_pragmas();
            is_labelled = true;
        }
        if is_labelled && self.peek() == TokenKind::RightBrace {
            return Ok(());
        }
        let start = self.at;
        while self.eat_keyword(Keyword::Attribute) {
            self.skip_parentheses()?;
        }
        let is_declaration = self.starts_declaration() || self.starts_unknown_type();
        self.at = start;
        if is_declaration {
            return self.tracking(|checker| checker.declaration(statements));
        }
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        let pragma = self.pragmas.unroll.filter(|&(before, _)| before == start).map(|(_, unroll)| unroll);
        let unroll = attributes.unroll.or(pragma).unwrap_or_default();
        if !self.eat(TokenKind::Semicolon) {
            statements.push(self.nested(|checker| checker.tracking(|checker| checker.statement(unroll)))?);
        }
        Ok(())
    }

    /// The statement that an `if` or a loop controls.
    fn body(&mut self) -> Checked<StatementId> {
        self.obey_pragmas();
        self.tracking(|checker| {
            let span = checker.token().span;
            if checker.peek() == TokenKind::LeftBrace {
                return checker.scoped(Self::block_in_this_scope);
            } else if checker.starts_declaration() && checker.keyword() != Some(Keyword::Attribute) {
                return checker.fail_with_help(span, "a declaration cannot stand here alone", "put braces around it");
            }
            let mut statements = Vec::new();
            checker.scoped(|checker| checker.item(&mut statements))?;
            Ok(checker.add_statement(StatementKind::Block(statements), span))
        })
    }

    // label = name ":" | "case" constant [ "..." constant ] ":" | "default" ":"
    /// Returns whether there was one.
    fn label(&mut self, statements: &mut Vec<StatementId>) -> Checked<bool> {
        let token = self.token();
        let values = match self.keyword() {
            None if token.kind == TokenKind::Identifier && self.ahead(1).kind == TokenKind::Colon => {
                self.at += 2;
                let id = self.label_id(token);
                let label = &mut self.context().labels[id.0 as usize];
                let first = std::mem::replace(&mut label.span, token.span);
                if std::mem::replace(&mut label.is_defined, true) {
                    return self.redefinition(token.symbol, token.span, first);
                }
                statements.push(self.add_statement(StatementKind::Label(id), token.span));
                return Ok(true);
            }
            Some(Keyword::Default) => {
                self.at += 1;
                None
            }
            Some(Keyword::Case) => {
                self.at += 1;
                let low = self.integer_constant()?;
                Some(low..=if self.eat(TokenKind::Ellipsis) { self.integer_constant()? } else { low })
            }
            _ => return Ok(false),
        };
        let span = self.since(token.span);
        self.expect(TokenKind::Colon)?;
        let Some(mask) = self.context().switches.last().map(|switch| switch.ty.base().scalar().mask()) else {
            return self.fail(span, "this label is outside any `switch`");
        };
        if values.as_ref().is_some_and(|values| values.end() - values.start() >= limits::CASE_RANGE.into()) {
            return self.fail(span, format!("a range of cases can hold at most {} values", limits::CASE_RANGE));
        }
        if self.context().switches.last().is_some_and(|switch| switch.cases.len() >= limits::CASES) {
            return self.abandon(span, format!("this `switch` has more than {} cases", limits::CASES));
        }
        self.context().jumps.cases = true;
        let default = values.is_none().then_some(None);
        for value in values.into_iter().flatten().map(|value| Some(value as u64 & mask)).chain(default) {
            if let Some(first) = self.context().switches.last_mut().and_then(|switch| switch.cases.insert(value, span))
            {
                return self.report(
                    Diagnostic::error(span, "this `switch` already has this case").with_note(first, "it is here"),
                );
            }
            statements.push(self.add_statement(StatementKind::Case(value), span));
        }
        Ok(true)
    }

    fn label_id(&mut self, name: Token) -> LabelId {
        let context = self.context();
        context.jumps.unstructured = true;
        *context.label_ids.entry(name.symbol).or_insert_with(|| {
            context.labels.push(Label { name: name.symbol, span: name.span, is_defined: false });
            LabelId(context.labels.len() as u32 - 1)
        })
    }

    fn statement(&mut self, unroll: Unroll) -> Checked<StatementId> {
        let span = self.token().span;
        if self.peek() == TokenKind::LeftBrace {
            return self.scoped(Self::block_in_this_scope);
        }
        let keyword = self.keyword();
        self.advance();
        let kind = match keyword {
            Some(Keyword::If) => self.if_statement()?,
            Some(Keyword::Switch) => self.switch_statement()?,
            Some(Keyword::For) => self.scoped(|checker| checker.for_statement(unroll, span))?,
            Some(Keyword::While) => {
                let condition = Some(self.parenthesised(Self::condition)?);
                StatementKind::Loop(Loop { condition, tests_first: true, body: self.loop_body()?, step: None, unroll })
            }
            _ => {
                let kind = self.simple_statement(keyword, unroll, span)?;
                self.expect(TokenKind::Semicolon)?;
                kind
            }
        };
        Ok(self.add_statement(kind, span))
    }

    /// A statement that ends in `;`, from after its first token.
    fn simple_statement(&mut self, keyword: Option<Keyword>, unroll: Unroll, span: Span) -> Checked<StatementKind> {
        let context = self.context();
        match keyword {
            Some(Keyword::Break) if context.loops == 0 && context.switches.is_empty() => {
                self.fail(span, "`break` is outside any loop or `switch`")
            }
            Some(Keyword::Continue) if context.loops == 0 => self.fail(span, "`continue` is outside any loop"),
            Some(Keyword::Break) => {
                context.jumps.breaks = true;
                Ok(StatementKind::Break)
            }
            Some(Keyword::Continue) => {
                context.jumps.continues = true;
                Ok(StatementKind::Continue)
            }
            Some(Keyword::Goto) => self.expect_name().map(|name| StatementKind::Goto(self.label_id(name))),
            Some(Keyword::Return) => self.return_statement(span),
            Some(Keyword::Do) => {
                let body = self.loop_body()?;
                if !self.eat_keyword(Keyword::While) {
                    return self.expected("`while`");
                }
                let condition = Some(self.parenthesised(Self::condition)?);
                Ok(StatementKind::Loop(Loop { condition, tests_first: false, body, step: None, unroll }))
            }
            Some(Keyword::Asm) => self.fail(span, "inline assembly is not supported"),
            _ => {
                self.at -= usize::from(self.tokens[self.at - 1].span == span);
                self.discarded().map(StatementKind::Expression)
            }
        }
    }

    fn condition(&mut self) -> Checked<ExprId> {
        let value = self.expression()?;
        self.truth(value)
    }

    /// An expression whose value is not used.
    fn discarded(&mut self) -> Checked<ExprId> {
        let value = self.expression()?;
        self.value(value)
    }

    // if = "if" "(" expression ")" body { "else" "if" "(" expression ")" body } [ "else" body ]
    fn if_statement(&mut self) -> Checked<StatementKind> {
        let mut arms = Vec::new();
        loop {
            arms.push((self.parenthesised(Self::condition)?, self.body()?));
            if !self.eat_keyword(Keyword::Else) {
                return Ok(StatementKind::If(arms, None));
            } else if !self.eat_keyword(Keyword::If) {
                return Ok(StatementKind::If(arms, Some(self.body()?)));
            }
        }
    }

    // for = "for" "(" ( declaration | [ expression ] ";" ) [ expression ] ";" [ expression ] ")" body
    fn for_statement(&mut self, unroll: Unroll, span: Span) -> Checked<StatementKind> {
        self.expect(TokenKind::LeftParen)?;
        let mut statements = Vec::new();
        if self.starts_declaration() || self.starts_unknown_type() {
            self.declaration(&mut statements)?;
        } else if let Some(start) = self.unless_next(TokenKind::Semicolon, Self::discarded)? {
            statements.push(self.add_statement(StatementKind::Expression(start), span));
        }
        let condition = self.unless_next(TokenKind::Semicolon, Self::condition)?;
        let step = self.unless_next(TokenKind::RightParen, Self::discarded)?;
        let kind = StatementKind::Loop(Loop { condition, tests_first: true, body: self.loop_body()?, step, unroll });
        statements.push(self.add_statement(kind, span));
        Ok(StatementKind::Block(statements))
    }

    /// An optional expression, and the token that closes it.
    fn unless_next(&mut self, close: TokenKind, inner: fn(&mut Self) -> Checked<ExprId>) -> Checked<Option<ExprId>> {
        let expr = if self.peek() == close { None } else { Some(inner(self)?) };
        self.expect(close).map(|_| expr)
    }

    fn loop_body(&mut self) -> Checked<StatementId> {
        self.tracking(|checker| {
            checker.context().loops += 1;
            let body = checker.body();
            let context = checker.context();
            context.loops -= 1;
            context.jumps = Jumps { breaks: false, continues: false, ..context.jumps };
            body
        })
    }

    // switch = "switch" "(" expression ")" body
    fn switch_statement(&mut self) -> Checked<StatementKind> {
        let selector = self.parenthesised(Self::expression)?;
        let selector = self.value(selector)?;
        if !self.ty(selector).is_integer() {
            return self
                .fail(self.span(selector), format!("`switch` needs an integer, not {}", self.show(self.ty(selector))));
        }
        let ty = Ty::of(self.ty(selector).base().promoted(), 1);
        let selector = self.convert(selector, ty);
        self.tracking(|checker| {
            let level = checker.scopes.level() + 1;
            checker.context().switches.push(Switch { ty, level, cases: Default::default() });
            let body = checker.body();
            checker.context().switches.pop();
            let (body, statements) = (body?, &checker.unit.statements);
            let hides_case = |&id: &StatementId| {
                statements[id].jumps.cases && !matches!(statements[id].kind, StatementKind::Case(_))
            };
            let is_irregular =
                matches!(&statements[body].kind, StatementKind::Block(items) if items.iter().any(hides_case));
            let jumps = &mut checker.context().jumps;
            *jumps = Jumps { breaks: false, cases: false, unstructured: jumps.unstructured || is_irregular, ..*jumps };
            Ok(StatementKind::Switch(selector, body))
        })
    }

    fn return_statement(&mut self, span: Span) -> Checked<StatementKind> {
        let id = self.context().id;
        let result = self.unit.functions[id].result;
        if self.peek() == TokenKind::Semicolon {
            if result != Ty::VOID {
                return self.fail(span, format!("this function must return a value of type {}", self.show(result)));
            }
            return Ok(StatementKind::Return(None));
        }
        let value = self.expression()?;
        if result == Ty::VOID && self.ty(value) != Ty::VOID {
            return self.fail(self.span(value), "a `void` function cannot return a value");
        }
        Ok(StatementKind::Return(Some(self.assign_to(value, result)?)))
    }

    // statement-expression = "(" block ")"
    /// Reads the block.
    pub(super) fn statement_expression(&mut self) -> Checked<ExprId> {
        let span = self.token().span;
        if self.function.is_none() {
            return self.fail(span, "a statement expression can only be inside a function");
        }
        let errors = self.diagnostics.error_count();
        let block = self.scoped(Self::block_in_this_scope)?;
        let jumps = self.unit.statements[block].jumps;
        if self.diagnostics.error_count() > errors {
            return Err(Reported);
        } else if jumps.unstructured || jumps.cases {
            return self.fail(span, "labels and `goto` inside a statement expression are not supported");
        } else if jumps.breaks || jumps.continues {
            self.context().left_expression = Some(span);
        }
        let statements = &mut self.unit.statements;
        let last = if let StatementKind::Block(items) = &statements[block].kind { items.last().copied() } else { None };
        let value = match last.map(|last| &mut statements[last].kind) {
            Some(kind @ &mut StatementKind::Expression(value)) => {
                *kind = StatementKind::Block(Vec::new());
                value
            }
            _ => self.node(ExprKind::Constant(0), Ty::VOID, span),
        };
        Ok(self.node(ExprKind::Statements(block, value), self.ty(value), span))
    }
}
