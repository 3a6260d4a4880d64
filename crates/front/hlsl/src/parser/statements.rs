//! Statements.

use rustc_hash::FxHashSet;

use super::Parser;
use super::specifiers::Specifiers;
use crate::ast::{Attribute, Case, ExprId, ExprKind, Hint, Number, Stmt};
use crate::report::Result;
use crate::tokens::Kind;
use crate::types::{Scalar, Type};

fn hint(attributes: &[Attribute]) -> Hint {
    let named = attributes.iter().find_map(|attribute| match attribute.name {
        "unroll" => Some(Hint::Expand),
        "loop" | "fastopt" => Some(Hint::Keep),
        _ => None,
    });
    named.unwrap_or_default()
}

impl<'a> Parser<'a> {
    /// `{` statement* `}`
    pub(super) fn statements_in_braces(&mut self) -> Result<Vec<Stmt>> {
        self.expect("{")?;
        let mut statements = Vec::new();
        while !self.is("}") && !self.at_end() {
            self.recovering(|parser| parser.statement(&mut statements));
        }
        self.expect("}")?;
        Ok(statements)
    }

    /// The statement that an `if` or a loop controls.
    fn substatement(&mut self) -> Result<Vec<Stmt>> {
        self.in_block(|parser| {
            if parser.is("{") {
                return parser.statements_in_braces();
            }
            let mut statements = Vec::new();
            parser.statement(&mut statements)?;
            Ok(statements)
        })
    }

    fn statement(&mut self, out: &mut Vec<Stmt>) -> Result<()> {
        let attributes = self.attributes()?;
        let (token, hint) = (self.token(), hint(&attributes));
        let statement = match token.text {
            "{" => Stmt::Block(self.substatement()?),
            "if" => {
                return self.in_head(|parser| parser.if_statement(out)).map(|()| self.hint_branch(&attributes, out));
            }
            // Before HLSL 2021 a loop's variables outlive it.
            "for" if self.options.version < 2021 && !self.options.lenient() => return self.for_statement(hint, out),
            "for" => return self.in_head(|parser| parser.for_statement(hint, out)),
            "while" => self.in_head(|parser| parser.while_statement(hint))?,
            "do" => {
                self.advance();
                let body = self.loop_body()?;
                self.expect("while")?;
                let condition = self.parenthesized()?;
                let condition = Some(self.condition(condition)?);
                self.expect(";")?;
                Stmt::Loop { condition, tests_first: false, step: None, body, hint }
            }
            "switch" => {
                return self
                    .in_block(|parser| parser.switch_statement(out))
                    .map(|()| self.hint_branch(&attributes, out));
            }
            "break" | "continue" | "discard" => {
                self.advance();
                self.expect(";")?;
                match token.text {
                    "discard" => Stmt::Discard(token.span),
                    "break" if self.context.in_loop || self.context.in_switch => Stmt::Break,
                    "continue" if self.context.in_loop => Stmt::Continue,
                    word => return Err(self.error(token.span, format!("`{word}` is outside any loop"))),
                }
            }
            "return" => return self.return_statement(out),
            "case" | "default" => {
                return Err(
                    self.error(token.span, "a label must stand in a `switch`, and not within an `if` or a loop")
                );
            }
            _ => return self.simple_statement(attributes, out),
        };
        out.push(statement);
        Ok(())
    }

    /// Notes what the attributes ask of the `if` or the `switch` that was just read.
    fn hint_branch(&mut self, attributes: &[Attribute], statements: &[Stmt]) {
        let tested = match statements.last() {
            Some(Stmt::If { arms, .. }) => arms[0].0,
            Some(&Stmt::Switch(selector, ..)) => selector,
            _ => return,
        };
        let hint = attributes.iter().find_map(|attribute| match attribute.name {
            "flatten" => Some(Hint::Expand),
            "branch" => Some(Hint::Keep),
            _ => None,
        });
        self.program.branch_hints.extend(hint.map(|hint| (tested, hint)));
    }

    /// Reads the specifiers of a declaration, or nothing if an expression starts here.
    fn try_declaration(&mut self, attributes: Vec<Attribute>) -> Result<Option<Specifiers>> {
        let start = self.at;
        if self.token().kind == Kind::Name && !matches!(self.ahead(1).kind, Kind::Name | Kind::Keyword) {
            if !matches!(self.ahead(1).text, "<" | "::" | ";") && !self.at_layout() {
                return Ok(None);
            }
        } else if self.token().kind == Kind::Name {
            return self.specifiers(attributes).map(Some);
        }
        let specifiers = self.try_specifiers(attributes)?.filter(|_| !self.is("("));
        if specifiers.is_none() {
            self.at = start;
        }
        Ok(specifiers)
    }

    /// A declaration, an expression, or only a semicolon.
    fn simple_statement(&mut self, attributes: Vec<Attribute>, out: &mut Vec<Stmt>) -> Result<()> {
        if self.eat(";") || self.alias_or_assertion(&attributes)? {
            return Ok(());
        }
        if let Some(specifiers) = self.try_declaration(attributes)? {
            return self.locals(&specifiers, out);
        }
        let value = self.expression()?;
        self.check_unused(value);
        out.push(Stmt::Expr(value));
        self.expect(";")
    }

    /// `(` (expression | declaration) `)`. A declaration goes to `out`.
    fn tested_value(&mut self, out: &mut Vec<Stmt>) -> Result<ExprId> {
        self.expect("(")?;
        let value = match self.try_declaration(Vec::new())? {
            Some(specifiers) => {
                let variable = self.local(&specifiers)?;
                out.push(Stmt::Declare(variable));
                let declaration = &self.program[variable].declaration;
                self.add(ExprKind::Variable(variable), declaration.ty, declaration.span)
            }
            None => {
                let (first, value) = (self.at, self.expression()?);
                self.check_condition(value, first);
                value
            }
        };
        self.expect(")")?;
        Ok(value)
    }

    fn condition(&mut self, value: ExprId) -> Result<ExprId> {
        match self.ty(value).numeric() {
            Some(numeric) if numeric.shape.count() > 1 && !self.options.lenient() => {
                let message = format!("a condition must be a scalar, not `{numeric}`; use `any` or `all`");
                Err(self.error(self.span_of(value), message))
            }
            _ => self.convert(value, Type::BOOL),
        }
    }

    fn if_statement(&mut self, out: &mut Vec<Stmt>) -> Result<()> {
        let (mut arms, mut otherwise) = (Vec::new(), Vec::new());
        self.advance();
        let mut value = self.tested_value(out)?;
        loop {
            arms.push((self.condition(value)?, self.substatement()?));
            if !self.eat("else") {
                break;
            }
            // An arm that declares a variable needs a block of its own.
            let declares = self.ahead(2).kind != Kind::Punctuation && self.ahead(3).kind == Kind::Name;
            if declares || !self.eat("if") {
                otherwise = self.substatement()?;
                break;
            }
            value = self.parenthesized()?;
        }
        out.push(Stmt::If { arms, otherwise });
        Ok(())
    }

    fn loop_body(&mut self) -> Result<Vec<Stmt>> {
        let outer = std::mem::replace(&mut self.context.in_loop, true);
        let body = self.substatement();
        self.context.in_loop = outer;
        body
    }

    fn for_statement(&mut self, hint: Hint, out: &mut Vec<Stmt>) -> Result<()> {
        self.advance();
        self.expect("(")?;
        let mark = self.context.hidden.len();
        self.context.block_depth += 1;
        let start = self.simple_statement(Vec::new(), out);
        self.context.block_depth -= 1;
        // Marked as belonging to no block, a variable that outlives its loop can be declared again.
        for (name, _) in &self.context.hidden[mark..] {
            self.context.block.entry(name).and_modify(|entry| entry.1 = 0);
        }
        start?;
        let mut condition = None;
        if !self.is(";") {
            let value = self.expression()?;
            condition = Some(self.condition(value)?);
        }
        self.expect(";")?;
        let step = if self.is(")") { None } else { Some(self.expression()?) };
        self.expect(")")?;
        out.push(Stmt::Loop { condition, tests_first: true, step, body: self.loop_body()?, hint });
        Ok(())
    }

    fn while_statement(&mut self, hint: Hint) -> Result<Stmt> {
        self.advance();
        let mut head = Vec::new();
        let value = self.tested_value(&mut head)?;
        let condition = self.condition(value)?;
        let body = self.loop_body()?;
        if head.is_empty() {
            return Ok(Stmt::Loop { condition: Some(condition), tests_first: true, step: None, body, hint });
        }
        head.push(Stmt::If { arms: vec![(condition, body)], otherwise: vec![Stmt::Break] });
        Ok(Stmt::Loop { condition: None, tests_first: true, step: None, body: head, hint })
    }

    fn switch_statement(&mut self, out: &mut Vec<Stmt>) -> Result<()> {
        self.advance();
        let selector = self.tested_value(out)?;
        let scalar = match self.ty(selector).numeric().map(|numeric| numeric.scalar) {
            Some(scalar) if scalar.is_integer() && scalar.bytes() >= 4 => scalar.concrete(),
            _ => Scalar::Int,
        };
        let selector = self.convert(selector, scalar.ty())?;
        let outer = std::mem::replace(&mut self.context.in_switch, true);
        // Statements before the first label are a case that nothing selects.
        let mut cases = vec![Case { values: Vec::new(), is_default: false, body: Vec::new() }];
        let result = self.switch_items(scalar, &mut cases, &mut FxHashSet::default());
        self.context.in_switch = outer;
        out.push(Stmt::Switch(selector, cases));
        result
    }

    /// `{` (label | statement)* `}`
    fn switch_items(&mut self, scalar: Scalar, cases: &mut Vec<Case>, seen: &mut FxHashSet<Option<i64>>) -> Result<()> {
        self.expect("{")?;
        while !self.is("}") && !self.at_end() {
            self.recovering(|parser| parser.switch_item(scalar, cases, seen));
        }
        self.expect("}")
    }

    /// Whether a label stands directly in the block that starts here.
    fn holds_label(&mut self) -> bool {
        let start = self.at;
        self.advance();
        while !matches!(self.text(), "case" | "default" | "}" | "") {
            self.skip_group();
        }
        let found = matches!(self.text(), "case" | "default");
        self.at = start;
        found
    }

    /// A label or a statement. `seen` holds the labels so far, with `None` for `default`.
    fn switch_item(&mut self, scalar: Scalar, cases: &mut Vec<Case>, seen: &mut FxHashSet<Option<i64>>) -> Result<()> {
        let start = self.span();
        let last = cases.len() - 1;
        let label = match self.text() {
            "default" | "case" if self.advance().text == "default" => None,
            "default" | "case" => Some(Number::Int(self.constant_integer()?.0).convert(scalar, scalar).integer()),
            "{" if self.holds_label() => return self.in_block(|parser| parser.switch_items(scalar, cases, seen)),
            _ => return self.statement(&mut cases[last].body),
        };
        self.expect(":")?;
        if !seen.insert(label) {
            return Err(self.error(self.since(start), "this `switch` already has this label"));
        }
        let mut case = cases.pop_if(|case| case.body.is_empty()).unwrap_or_default();
        case.is_default |= label.is_none();
        case.values.extend(label);
        cases.push(case);
        Ok(())
    }

    fn return_statement(&mut self, out: &mut Vec<Stmt>) -> Result<()> {
        let keyword = self.advance();
        let ty = self.context.function.map_or(Type::Void, |function| self.program[function].declaration.ty);
        let value = match self.text() {
            ";" if ty == Type::Void => None,
            ";" => return Err(self.error(keyword.span, format!("this function must return `{}`", self.type_name(ty)))),
            "{" => Some(self.initializer(ty)?),
            _ => {
                let value = self.expression()?;
                Some(self.convert(value, ty)?)
            }
        };
        out.push(Stmt::Return(value));
        self.expect(";")
    }
}
