//! Parses and checks in one pass, by recursive descent: C cannot be parsed without knowing which names are types.
//!
//! Any error abandons its statement or declaration, which is then skipped, so no node ever has an invalid type.

mod assembly;
mod attribute;
mod call;
mod clang;
mod convert;
mod declaration;
mod declarator;
mod enumeration;
mod expression;
mod function;
mod initializer;
mod label;
mod literal;
mod names;
mod operator;
mod place;
mod pragma;
mod record;
mod specifier;
mod statement;
mod unevaluated;
mod warn;

pub(crate) use clang::has;

use crate::ast::{Expr, ExprId, ExprKind, GlobalId, List, Unit};
use crate::builtins::Signature;
use crate::form::Form;
use crate::types::{RecordId, Ty};
use crate::{Options, limits};
use abreast_source::{Diagnostic, Diagnostics, Sources, Span, Symbol, Token, TokenKind};
use names::{Entity, Keyword, Scopes};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

/// An error that has already been reported.
pub(crate) struct Reported;

type Checked<T> = Result<T, Reported>;

pub(crate) fn translation_unit(
    sources: &Sources,
    mut tokens: Vec<Token>,
    options: &Options,
    diagnostics: &mut Diagnostics,
) -> Unit {
    let mut checker = Checker {
        pragmas: pragma::Pragmas::extract(&mut tokens, !options.no_contraction),
        unit: Unit {
            allows_short_groups: options.version >= crate::Version::V2_0 && !options.uniform_groups,
            ..Unit::default()
        },
        scopes: Scopes::new(sources.symbol_count()),
        sources,
        options,
        diagnostics,
        tokens,
        at: 0,
        depth: 0,
        abandoned: false,
        constant_bytes: 0,
        function: None,
        members: FxHashMap::default(),
        externals: FxHashMap::default(),
        functions: FxHashMap::default(),
        strings: FxHashMap::default(),
        signatures: FxHashMap::default(),
        excused: FxHashSet::default(),
        enums: Vec::new(),
        is_reachable: true,
        is_in_braces: false,
        changes: 0,
        last_address_operator: None,
        last_measured: [None; 2],
    };
    checker.unit.exprs.items.reserve(checker.tokens.len());
    checker.declare_language();
    while checker.peek() != TokenKind::End && !checker.abandoned {
        checker.recovering(|checker| checker.external_declaration());
    }
    checker.unit
}

struct Checker<'a> {
    sources: &'a Sources,
    options: &'a Options,
    diagnostics: &'a mut Diagnostics,
    tokens: Vec<Token>,
    /// The index of the next token.
    at: usize,
    depth: u32,
    /// Set when a limit is passed; nothing more is reported.
    abandoned: bool,
    /// What counts against [`limits::CONSTANT_DATA`] so far.
    constant_bytes: u64,
    pragmas: pragma::Pragmas,
    scopes: Scopes,
    unit: Unit,
    /// The function whose body is being read.
    function: Option<function::Context>,
    /// The index of the field that has a name, or that is the anonymous member which holds it.
    members: FxHashMap<(RecordId, Symbol), u32>,
    /// The program-scope variables, whichever scope declared them.
    externals: FxHashMap<Symbol, GlobalId>,
    /// The latest function of each name, whichever scope declared it.
    functions: FxHashMap<Symbol, crate::ast::FunctionId>,
    strings: FxHashMap<Vec<u8>, GlobalId>,
    /// The built-in functions looked up so far.
    signatures: FxHashMap<Symbol, Rc<[Signature]>>,
    /// Names that an earlier error may have kept from being declared.
    excused: FxHashSet<Symbol>,
    enums: Vec<enumeration::Enumeration>,

    // The rest serves only the warnings.
    /// Whether control may get to the next token.
    is_reachable: bool,
    /// Whether the next token is in the braces of an initializer.
    is_in_braces: bool,
    /// How many assignments and increments of variables have been read.
    changes: usize,
    /// The index of the last unary `&`.
    last_address_operator: Option<usize>,
    /// The operands of the last two `sizeof`s, and whether each is an expression.
    last_measured: [Option<(Ty, bool)>; 2],
}

impl<'a> Checker<'a> {
    #[inline]
    fn token(&self) -> Token {
        self.tokens[self.at]
    }

    #[inline]
    fn peek(&self) -> TokenKind {
        self.tokens[self.at].kind
    }

    /// The token `distance` after the next one.
    fn ahead(&self, distance: usize) -> Token {
        self.tokens[(self.at + distance).min(self.tokens.len() - 1)]
    }

    #[inline]
    fn advance(&mut self) -> Token {
        let token = self.token();
        self.at += usize::from(token.kind != TokenKind::End);
        token
    }

    #[inline]
    fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.peek() == kind;
        self.at += usize::from(found);
        found
    }

    #[inline]
    fn expect(&mut self, kind: TokenKind) -> Checked<Token> {
        if self.peek() == kind { Ok(self.advance()) } else { self.expected(kind.describe()) }
    }

    #[cold]
    fn expected<T>(&mut self, what: &str) -> Checked<T> {
        let token = self.token();
        // What is missing at the end of a line is reported there, and not on whatever line comes next.
        let line = |span| self.sources.location(span).map(|location| (location.file, location.line));
        let previous = self.tokens[self.at.saturating_sub(1)].span;
        let span = if what.starts_with('`') && line(previous) != line(token.span) { previous } else { token.span };
        self.fail(span, format!("expected {what}, found {}", token.describe(self.sources)))
    }

    #[inline]
    fn keyword(&self) -> Option<Keyword> {
        if let Entity::Keyword(keyword) = self.scopes.entity(self.token().symbol) { Some(keyword) } else { None }
    }

    fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        let found = self.keyword() == Some(keyword);
        self.at += usize::from(found);
        found
    }

    /// The next token, if it is an identifier and no keyword.
    fn eat_name(&mut self) -> Option<Token> {
        (self.peek() == TokenKind::Identifier && self.keyword().is_none()).then(|| self.advance())
    }

    fn expect_name(&mut self) -> Checked<Token> {
        self.eat_name().map_or_else(|| self.expected("a name"), Ok)
    }

    /// From `start` to the last token read.
    fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.at.saturating_sub(1)].span)
    }

    /// Moves past the `)` that matches the next token.
    fn skip_parentheses(&mut self) -> Checked<()> {
        self.expect(TokenKind::LeftParen)?;
        let mut open = 1;
        while open > 0 {
            match self.peek() {
                TokenKind::LeftParen if open > limits::NESTING => return self.too_deep(),
                TokenKind::LeftParen => open += 1,
                TokenKind::RightParen => open -= 1,
                TokenKind::End => return self.expected("`)`"),
                _ => {}
            }
            self.at += 1;
        }
        Ok(())
    }

    #[cold]
    fn report<T>(&mut self, diagnostic: Diagnostic) -> Checked<T> {
        if !self.abandoned {
            self.diagnostics.push(diagnostic);
            self.abandoned = self.diagnostics.is_full();
        }
        Err(Reported)
    }

    #[cold]
    fn fail<T>(&mut self, span: Span, message: impl Into<String>) -> Checked<T> {
        self.report(Diagnostic::error(span, message))
    }

    #[cold]
    fn fail_with_help<T>(&mut self, span: Span, message: impl Into<String>, help: impl Into<String>) -> Checked<T> {
        self.report(Diagnostic::error(span, message).with_help(help))
    }

    /// Goes one level deeper. The caller restores `depth`.
    #[inline]
    fn descend(&mut self) -> Checked<()> {
        self.depth += 1;
        if self.depth > limits::NESTING { self.too_deep() } else { Ok(()) }
    }

    #[cold]
    fn too_deep(&mut self) -> Checked<()> {
        self.abandon(self.token().span, format!("this is nested more than {} deep", limits::NESTING))
    }

    /// Reports that a limit is passed.
    #[cold]
    fn abandon<T>(&mut self, span: Span, message: String) -> Checked<T> {
        let result = self.fail(span, message);
        self.abandoned = true;
        result
    }

    #[inline]
    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        self.descend()?;
        let result = inner(self);
        self.depth -= 1;
        result
    }

    #[inline]
    fn scoped<T>(&mut self, inner: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        self.scopes.enter();
        let result = inner(self);
        self.scopes.leave();
        result
    }

    /// Reads one statement or declaration. After an error in it, moves to its end.
    fn recovering(&mut self, item: impl FnOnce(&mut Self) -> Checked<()>) {
        let (start, depth) = (self.at, self.depth);
        self.obey_pragmas();
        let is_declaration = self.function.is_none() || self.starts_declaration() || self.starts_unknown_type();
        if item(self).is_ok() || self.abandoned {
            return;
        }
        let failed_at = self.at;
        (self.at, self.depth) = (start, depth);
        let (mut braces, mut in_for) = (0usize, 0usize);
        loop {
            let token = self.token();
            match token.kind {
                TokenKind::End => return,
                TokenKind::RightBrace if braces == 0 && self.at > start => return,
                TokenKind::LeftBrace => braces += 1,
                TokenKind::RightBrace => braces = braces.saturating_sub(1),
                TokenKind::Identifier if braces == 0 && self.keyword() == Some(Keyword::For) => in_for = 2,
                TokenKind::Identifier if is_declaration => drop(self.excused.insert(token.symbol)),
                _ => {}
            }
            self.at += 1;
            let ends = match token.kind {
                _ if braces > 0 => false,
                TokenKind::Semicolon if in_for > 0 => {
                    in_for -= 1;
                    false
                }
                TokenKind::Semicolon => true,
                // The declarators of a struct follow its closing brace.
                TokenKind::RightBrace => {
                    !matches!(self.peek(), TokenKind::Comma | TokenKind::RightParen)
                        && (self.peek() != TokenKind::Identifier || self.ahead(1).kind != TokenKind::Semicolon)
                }
                _ => false,
            };
            if ends && self.at >= failed_at && self.keyword() != Some(Keyword::Else) {
                return;
            }
        }
    }

    #[inline]
    fn node(&mut self, kind: ExprKind, ty: Ty, span: Span) -> ExprId {
        self.unit.exprs.push(Expr { kind, ty, span, form: Form::default() })
    }

    /// The next token's text.
    fn text(&self) -> &'a str {
        self.token().text(self.sources)
    }

    fn list(&mut self, exprs: &[ExprId]) -> List {
        let start = self.unit.lists.len() as u32;
        self.unit.lists.extend_from_slice(exprs);
        List { start, length: exprs.len() as u32 }
    }

    /// The type of an expression's value.
    #[inline]
    fn ty(&self, expr: ExprId) -> Ty {
        self.unit.exprs[expr].ty.plain()
    }

    #[inline]
    fn span(&self, expr: ExprId) -> Span {
        self.unit.exprs[expr].span
    }

    /// A type in backquotes, for a message.
    fn show(&self, ty: Ty) -> String {
        format!("`{}`", self.unit.types.name(ty, self.sources))
    }

    /// A name in backquotes, for a message.
    fn quote(&self, name: Symbol) -> String {
        format!("`{}`", self.sources.text(name))
    }
}
