//! Statements, and the jumps that leave or enter each.

use super::attribute::Attributes;
use super::function::Switch;
use super::names::{Entity, Keyword};
use super::warn::Exits;
use super::{Checked, Checker, Reported};
use crate::ast::{ExprId, ExprKind, Jumps, Loop, Statement, StatementId, StatementKind};
use crate::form::{Form, Shape};
use crate::limits;
use crate::types::Ty;
use crate::warnings::DANGLING_ELSE;
use abreast_ir::Unroll;
use abreast_source::{Diagnostic, Span, TokenKind};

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

    // block = "{" local-labels { item } "}"
    pub(super) fn block_in_this_scope(&mut self) -> Checked<StatementId> {
        self.tracking(|checker| {
            let open = checker.expect(TokenKind::LeftBrace)?.span;
            let hidden = checker.local_labels()?;
            let (contract, mut statements) = (checker.pragmas.contract, Vec::new());
            while !matches!(checker.peek(), TokenKind::RightBrace | TokenKind::End) && !checker.abandoned {
                checker.recovering(|checker| checker.item(&mut statements));
            }
            checker.obey_pragmas();
            checker.pragmas.contract = contract;
            checker.context().labels.restore(hidden);
            checker.context().trailing_else = None;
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
        self.context().trailing_else = None;
        let start = self.at;
        while self.eat_keyword(Keyword::Attribute) {
            self.skip_parentheses()?;
        }
        let is_declaration = self.starts_declaration() || (self.starts_unknown_type() && !self.starts_assembly());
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

    /// Whether `asm` comes next as a keyword. It is one only in other dialects, so a program may use the name.
    fn starts_assembly(&self) -> bool {
        self.scopes.entity(self.token().symbol) == Entity::None
            && self.peek() == TokenKind::Identifier
            && self.text() == "asm"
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
                self.is_reachable = true;
                let id = self.define_label(token)?;
                statements.push(self.add_statement(StatementKind::Label(id), token.span));
                return Ok(true);
            }
            Some(Keyword::Default) => {
                self.at += 1;
                None
            }
            Some(Keyword::Case) => {
                self.at += 1;
                let is_enumerator = matches!(self.scopes.entity(self.token().symbol), Entity::Enumerator(..));
                if let Some(switch) = self.context().switches.last_mut() {
                    switch.has_only_enumerators &= is_enumerator;
                }
                let low = self.aside(true, Self::integer_constant)?;
                self.inspect_case(low, self.since(token.span));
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
        self.is_reachable |= self.context().switches.last().is_some_and(|switch| switch.may_enter(values.as_ref()));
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

    fn statement(&mut self, unroll: Unroll) -> Checked<StatementId> {
        let span = self.token().span;
        if self.peek() == TokenKind::LeftBrace {
            return self.scoped(Self::block_in_this_scope);
        }
        let keyword = if self.starts_assembly() { Some(Keyword::Asm) } else { self.keyword() };
        let start = self.at;
        self.advance();
        let kind = match keyword {
            Some(Keyword::If) => self.if_statement()?,
            Some(Keyword::Switch) => self.switch_statement(start)?,
            Some(Keyword::For) => self.scoped(|checker| checker.for_statement(unroll, start))?,
            Some(Keyword::While) => {
                let condition = Some(self.parenthesised(Self::condition)?);
                let body = self.tested_body(condition, start)?;
                StatementKind::Loop(Loop { condition, tests_first: true, body, step: None, unroll })
            }
            _ => {
                let kind = self.simple_statement(keyword, unroll, start)?;
                self.is_reachable &=
                    matches!(kind, StatementKind::Expression(_) | StatementKind::Loop(_) | StatementKind::Block(_));
                self.context().trailing_else = None;
                self.expect(TokenKind::Semicolon)?;
                kind
            }
        };
        Ok(self.add_statement(kind, span))
    }

    /// A statement that ends in `;`, from after its first token.
    fn simple_statement(&mut self, keyword: Option<Keyword>, unroll: Unroll, start: usize) -> Checked<StatementKind> {
        let (span, is_reachable) = (self.tokens[start].span, self.is_reachable);
        let context = self.context();
        match keyword {
            Some(Keyword::Break) if context.loops == 0 && context.switches.is_empty() => {
                self.fail(span, "`break` is outside any loop or `switch`")
            }
            Some(Keyword::Continue) if context.loops == 0 => self.fail(span, "`continue` is outside any loop"),
            Some(Keyword::Break) => {
                context.jumps.breaks = true;
                context.exits.breaks |= is_reachable;
                Ok(StatementKind::Break)
            }
            Some(Keyword::Continue) => {
                context.jumps.continues = true;
                context.exits.continues |= is_reachable;
                Ok(StatementKind::Continue)
            }
            Some(Keyword::Goto) => self.expect_name().map(|name| StatementKind::Goto(self.label_id(name))),
            Some(Keyword::Return) => self.return_statement(span),
            Some(Keyword::Do) => {
                let (body, is_left) = self.loop_body()?;
                if !self.eat_keyword(Keyword::While) {
                    return self.expected("`while`");
                }
                let condition = Some(self.parenthesised(Self::condition)?);
                self.is_reachable = is_left || (self.is_reachable && self.may_be(false, condition));
                Ok(StatementKind::Loop(Loop { condition, tests_first: false, body, step: None, unroll }))
            }
            Some(Keyword::Asm) => self.assembly(span),
            _ => {
                self.at = start;
                self.discarded().map(StatementKind::Expression)
            }
        }
    }

    fn condition(&mut self) -> Checked<ExprId> {
        let first = self.token();
        let value = self.whole_expression(Self::expression)?;
        self.inspect_condition(value, first);
        self.truth(value)
    }

    /// Whether a condition can give `truth`. One that is left out is true.
    fn may_be(&self, truth: bool, condition: Option<ExprId>) -> bool {
        condition.map_or(Some(true), |condition| self.known_truth(condition)) != Some(!truth)
    }

    /// An expression whose value is not used, unless it is the last of a statement expression.
    fn discarded(&mut self) -> Checked<ExprId> {
        let value = self.whole_expression(Self::expression)?;
        if self.ahead(1).kind != TokenKind::RightBrace || self.ahead(2).kind != TokenKind::RightParen {
            self.inspect_discarded(value);
        }
        self.value(value)
    }

    // if = "if" "(" expression ")" body { "else" "if" "(" expression ")" body } [ "else" body ]
    fn if_statement(&mut self) -> Checked<StatementKind> {
        let (mut arms, mut first_else, mut reaches_end) = (Vec::new(), None, false);
        let otherwise = loop {
            let start = self.at - 1;
            let condition = self.parenthesised(Self::condition)?;
            let reaches_else = self.is_reachable && self.may_be(false, Some(condition));
            self.is_reachable &= self.may_be(true, Some(condition));
            self.inspect_body(start);
            arms.push((condition, self.body()?));
            reaches_end |= std::mem::replace(&mut self.is_reachable, reaches_else);
            if self.keyword() != Some(Keyword::Else) {
                if let Some(span) = self.context().trailing_else {
                    self.warn_with_help(DANGLING_ELSE, span, "this `else` belongs to the inner `if`", "add braces");
                }
                break None;
            }
            first_else.get_or_insert(self.advance().span);
            if !self.eat_keyword(Keyword::If) {
                break Some(self.body()?);
            }
        };
        self.is_reachable |= reaches_end;
        self.context().trailing_else = first_else;
        Ok(StatementKind::If(arms, otherwise))
    }

    // for = "for" "(" ( declaration | [ expression ] ";" ) [ expression ] ";" [ expression ] ")" body
    fn for_statement(&mut self, unroll: Unroll, start: usize) -> Checked<StatementKind> {
        let span = self.tokens[start].span;
        self.expect(TokenKind::LeftParen)?;
        let mut statements = Vec::new();
        if self.starts_declaration() || self.starts_unknown_type() {
            self.declaration(&mut statements)?;
        } else if let Some(first) = self.unless_next(TokenKind::Semicolon, Self::discarded)? {
            statements.push(self.add_statement(StatementKind::Expression(first), span));
        }
        let condition = self.unless_next(TokenKind::Semicolon, Self::condition)?;
        let step = self.unless_next(TokenKind::RightParen, Self::discarded)?;
        let body = self.tested_body(condition, start)?;
        let kind = StatementKind::Loop(Loop { condition, tests_first: true, body, step, unroll });
        statements.push(self.add_statement(kind, span));
        Ok(StatementKind::Block(statements))
    }

    /// An optional expression, and the token that closes it.
    fn unless_next(&mut self, close: TokenKind, inner: fn(&mut Self) -> Checked<ExprId>) -> Checked<Option<ExprId>> {
        let expr = if self.peek() == close { None } else { Some(inner(self)?) };
        self.expect(close).map(|_| expr)
    }

    /// The body of the `for` or `while` at the token `start`.
    fn tested_body(&mut self, condition: Option<ExprId>, start: usize) -> Checked<StatementId> {
        self.inspect_body(start);
        let is_entered = self.is_reachable;
        self.is_reachable &= self.may_be(true, condition);
        let (body, is_left) = self.loop_body()?;
        self.is_reachable = is_left || ((is_entered || self.is_reachable) && self.may_be(false, condition));
        Ok(body)
    }

    /// A loop's body, and whether a `break` that can be reached leaves it.
    fn loop_body(&mut self) -> Checked<(StatementId, bool)> {
        self.tracking(|checker| {
            checker.context().loops += 1;
            let outer = std::mem::take(&mut checker.context().exits);
            let body = checker.body();
            let context = checker.context();
            context.loops -= 1;
            context.jumps = Jumps { breaks: false, continues: false, ..context.jumps };
            let Exits { breaks, continues } = std::mem::replace(&mut context.exits, outer);
            checker.is_reachable |= continues;
            Ok((body?, breaks))
        })
    }

    // switch = "switch" "(" expression ")" body
    fn switch_statement(&mut self, start: usize) -> Checked<StatementKind> {
        let selector = self.parenthesised(Self::expression)?;
        let selector = self.value(selector)?;
        if !self.ty(selector).is_integer() {
            return self
                .fail(self.span(selector), format!("`switch` needs an integer, not {}", self.show(self.ty(selector))));
        }
        let ty = Ty::of(self.ty(selector).base().promoted(), 1);
        let (written, selector) = (self.unit.exprs[selector], self.convert(selector, ty));
        self.inspect_body(start);
        self.tracking(|checker| {
            let switch = Switch {
                ty,
                level: checker.scopes.level() + 1,
                cases: Default::default(),
                selector: written,
                is_reachable: std::mem::take(&mut checker.is_reachable),
                has_only_enumerators: true,
            };
            checker.context().switches.push(switch);
            let outer_breaks = std::mem::take(&mut checker.context().exits.breaks);
            let body = checker.body();
            let switch = checker.context().switches.pop().expect("it was pushed above");
            let is_left = std::mem::replace(&mut checker.context().exits.breaks, outer_breaks);
            let is_exhaustive = checker.inspect_switch(&switch);
            checker.is_reachable |= is_left || (!is_exhaustive && switch.may_enter(None));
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
        let value = self.whole_expression(Self::expression)?;
        if result == Ty::VOID && self.ty(value) != Ty::VOID {
            return self.fail(self.span(value), "a `void` function cannot return a value");
        }
        let value = self.assign_to(value, result)?;
        self.inspect_returned(value, self.span(value));
        Ok(StatementKind::Return(Some(value)))
    }

    // statement-expression = "(" block ")"
    /// Reads the block.
    pub(super) fn statement_expression(&mut self) -> Checked<ExprId> {
        let (open, span) = (self.token(), self.token().span);
        if self.function.is_none() {
            return self.fail(span, "a statement expression can only be inside a function");
        }
        let (errors, left) = (self.diagnostics.error_count(), self.context().left_expression);
        // Its own jumps make a flow graph of their own, and do not make one of the function.
        let (outer, was_unstructured) = (std::mem::take(&mut self.context().labels), self.context().jumps.unstructured);
        let block = self.scoped(Self::block_in_this_scope);
        let labels = std::mem::replace(&mut self.context().labels, outer);
        self.context().jumps.unstructured = was_unstructured;
        let block = block?;
        let jumps = self.unit.statements[block].jumps;
        if self.diagnostics.error_count() > errors {
            return Err(Reported);
        } else if let Some(name) = labels.missing() {
            return self.fail(
                name.span,
                format!(
                    "there is no label {} inside this statement expression, and `goto` cannot leave it",
                    self.quote(name.symbol)
                ),
            );
        } else if jumps.cases {
            return self.fail(span, "a `switch` cannot jump into a statement expression");
        } else if jumps.unstructured && (jumps.breaks || jumps.continues || self.context().left_expression != left) {
            return self.fail(span, "in a statement expression with `goto`, `break` and `continue` cannot leave one");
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
        let form = Form::new(Shape::Other).inherit(Form::IDLE | Form::IN_MACRO_BODY, self.form(value));
        let expr = self.node(ExprKind::Statements(block, value), self.ty(value), span);
        Ok(self.written(expr, open, form.with(Form::IN_MACRO_BODY, open.is_expanded())))
    }
}

impl Switch {
    /// Whether control can come to a label for these values, or for `None` to the default.
    fn may_enter(&self, values: Option<&std::ops::RangeInclusive<i128>>) -> bool {
        let Some(known) = self.selector.integer() else { return self.is_reachable };
        let has_case = || self.cases.contains_key(&Some(known as u64 & self.ty.base().scalar().mask()));
        self.is_reachable && values.map_or_else(|| !has_case(), |values| values.contains(&known))
    }
}
