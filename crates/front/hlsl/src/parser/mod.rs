//! Parses and checks in one pass, from tokens to the typed tree.
//!
//! A template is kept as its place among the tokens, and is parsed again for each instance. So are the bodies of
//! methods, once their struct is complete.

mod annotations;
mod calls;
mod comparisons;
mod conversions;
mod declarations;
mod deduction;
mod expressions;
mod flow;
mod function_templates;
mod functions;
mod instances;
mod intrinsic_calls;
mod literals;
mod members;
mod missing;
mod operators;
mod patterns;
mod placement;
mod predefined;
mod scopes;
mod skipping;
mod specifiers;
mod stated_types;
mod statements;
mod structs;
mod suspicions;
mod templates;

use abreast_ir::{Id, IdVec};
use abreast_source::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ast::{Expr, ExprId, ExprKind, FunctionId, Number, Program, VariableId};
use crate::intrinsics::Intrinsic;
use crate::options::Options;
use crate::report::{Failed, Report, Result};
use crate::tokens::{Kind, Token, Tokens};
use crate::types::{EnumId, Scalar, StructId, TemplateArgument, Type};
use functions::Body;
use scopes::{Entity, Overload, OverloadsId, Scope, ScopeId};
use structs::StructInfo;
use templates::{Template, TemplateId};

/// How deeply expressions, statements, types and template instances may nest.
pub const NESTING_LIMIT: u32 = 1024;
/// The most scalars that one object may hold.
pub const COMPONENT_LIMIT: u64 = 1 << 28;
/// Copying a struct, or describing it, takes a step for each member.
const MEMBER_LIMIT: u64 = 1 << 18;

/// What changes when the parser leaves its place to read a template or a method's body.
#[derive(Default)]
struct Context<'a> {
    /// The innermost namespace, struct or set of template parameters.
    scope: ScopeId,
    /// The names of the open blocks, each with the depth of its block.
    block: FxHashMap<&'a str, (Entity, u32)>,
    /// What each name in `block` hid.
    hidden: Vec<(&'a str, Option<(Entity, u32)>)>,
    block_depth: u32,
    function: Option<FunctionId>,
    this: Option<VariableId>,
    in_loop: bool,
    in_switch: bool,
    /// Whether `>` ends the expression.
    in_template_arguments: bool,
    /// Whether only the expression's type is wanted, so that what it calls need not be defined.
    is_unevaluated: bool,
    /// Whether this is the body of an intrinsic.
    in_library: bool,
    /// The last expression that the source wrote with the comma operator.
    last_comma: Option<ExprId>,
    /// The template instances named so far, by first token, with the token after them: an attempt to read a type
    /// that turns out to be an expression must not cost twice at each level.
    instances: FxHashMap<usize, (Entity, usize)>,
}

struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    /// Where each `#pragma pack_matrix` takes effect, and whether it says `row_major`.
    matrix_orders: Vec<(usize, bool)>,
    at: usize,
    options: &'a Options,
    report: &'a mut Report,
    program: Program,
    context: Context<'a>,
    nesting: u32,
    scopes: IdVec<ScopeId, Scope<'a>>,
    /// The built-in names that have been used.
    predefined: FxHashMap<&'a str, Entity>,
    /// The functions of each name, each with the token from which it is visible.
    overloads: IdVec<OverloadsId, Vec<(Overload, usize)>>,
    templates: IdVec<TemplateId, Template<'a>>,
    /// Every name that some template has.
    template_names: FxHashSet<&'a str>,
    library_templates: FxHashMap<&'a str, Entity>,
    /// The tokens that instantiating templates has read.
    replayed: usize,
    structs: IdVec<StructId, StructInfo<'a>>,
    enum_scopes: IdVec<EnumId, ScopeId>,
    /// The bodies of the methods of the structs that are open.
    methods: Vec<Body<'a>>,
    open_structs: u32,
    /// Bodies within templates, which are read only if they are called.
    uncalled: FxHashMap<FunctionId, Body<'a>>,
    /// Those that are, each with the place of a call.
    called: Vec<(Body<'a>, Span)>,
    /// The functions that were called before they had a body.
    awaited: Vec<(FunctionId, Span)>,
    /// The instances of function templates that are only declared.
    undefined: FxHashMap<FunctionId, (TemplateId, Vec<TemplateArgument>)>,
    /// The functions that have a definition of their own, in the place of their template's.
    specialized: FxHashSet<FunctionId>,
    /// Default arguments within templates, which are read only if they are used: their first tokens and their scopes.
    unread_defaults: FxHashMap<VariableId, (usize, ScopeId)>,
    /// The constant static members that have no value yet, each with the place of its first use.
    valueless_members: FxHashMap<VariableId, Option<Span>>,
    /// The types of inline SPIR-V, by what they were made from and by the number in `vk::ext_type`.
    stated_numbers: FxHashMap<(&'static str, Vec<TemplateArgument>), u32>,
    numbered_types: FxHashMap<i64, Type>,
    /// The constant buffer that holds loose globals.
    loose_globals: Option<VariableId>,
    /// The forms of the intrinsic, if any, of each name that has been called.
    intrinsics: FxHashMap<(&'a str, bool), &'static [Intrinsic]>,
    /// The intrinsics that are written in HLSL, by name and parameter types.
    library: FxHashMap<(&'static str, Vec<Type>), FunctionId>,
}

/// Parses a translation unit. The program is sound only if no error was reported.
pub fn parse(tokens: Tokens<'_>, options: &Options, report: &mut Report) -> Program {
    let end = tokens.list.last().map(|token| token.span).unwrap_or_default();
    let mut parser = Parser {
        program: Program { end, options: options.clone(), ..Program::default() },
        tokens: tokens.list,
        matrix_orders: tokens.matrix_orders,
        at: 0,
        options,
        report,
        context: Context::default(),
        nesting: 0,
        scopes: vec![Scope::default()].into(),
        predefined: FxHashMap::default(),
        overloads: IdVec::default(),
        templates: IdVec::default(),
        template_names: FxHashSet::default(),
        library_templates: FxHashMap::default(),
        replayed: 0,
        structs: IdVec::default(),
        enum_scopes: IdVec::default(),
        methods: Vec::new(),
        open_structs: 0,
        uncalled: FxHashMap::default(),
        called: Vec::new(),
        awaited: Vec::new(),
        undefined: FxHashMap::default(),
        specialized: FxHashSet::default(),
        unread_defaults: FxHashMap::default(),
        valueless_members: FxHashMap::default(),
        stated_numbers: FxHashMap::default(),
        numbered_types: FxHashMap::default(),
        loose_globals: None,
        intrinsics: FxHashMap::default(),
        library: FxHashMap::default(),
    };
    parser.program.exprs.reserve(parser.tokens.len() / 2);
    while !parser.at_end() {
        parser.recovering(|parser| parser.declaration());
    }
    parser.read_called_bodies();
    parser.refuse_valueless_members();
    parser.spread_identity();
    parser.program
}

impl<'a> Parser<'a> {
    fn token(&self) -> Token<'a> {
        self.tokens[self.at]
    }

    fn text(&self) -> &'a str {
        self.tokens[self.at].text
    }

    fn span(&self) -> Span {
        self.tokens[self.at].span
    }

    fn ahead(&self, distance: usize) -> Token<'a> {
        self.tokens[(self.at + distance).min(self.tokens.len() - 1)]
    }

    fn at_end(&self) -> bool {
        self.token().kind == Kind::End || self.report.is_full()
    }

    fn advance(&mut self) -> Token<'a> {
        let token = self.token();
        self.at += usize::from(token.kind != Kind::End);
        token
    }

    #[inline(always)]
    fn is(&self, text: &str) -> bool {
        self.text() == text
    }

    #[inline(always)]
    fn eat(&mut self, text: &str) -> bool {
        let found = self.is(text);
        self.at += usize::from(found);
        found
    }

    #[inline(always)]
    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.missing(text)) }
    }

    #[cold]
    fn missing(&mut self, text: &str) -> Failed {
        self.unexpected(&format!("`{text}`"))
    }

    #[cold]
    fn unexpected(&mut self, wanted: &str) -> Failed {
        match self.token() {
            Token { kind: Kind::End, span, .. } => self.error(span, format!("expected {wanted}, but the file ends")),
            Token { text, span, .. } => self.error(span, format!("expected {wanted}, found `{text}`")),
        }
    }

    fn name(&mut self) -> Result<Token<'a>> {
        if self.token().kind == Kind::Name { Ok(self.advance()) } else { Err(self.unexpected("a name")) }
    }

    #[cold]
    fn error(&mut self, span: Span, message: impl Into<String>) -> Failed {
        self.report.error(span, message)
    }

    /// From `start` to the end of the last token read.
    fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.at.max(1) - 1].span)
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.nesting >= NESTING_LIMIT {
            return Err(self.report.fatal(self.span(), format!("this nests more than {NESTING_LIMIT} levels deep")));
        }
        self.nesting += 1;
        let result = parse(self);
        self.nesting -= 1;
        result
    }

    /// Parses a declaration or statement, and skips the whole of it if it is faulty.
    fn recovering<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Option<T> {
        let start = self.at;
        let result = parse(self).ok();
        if result.is_none() {
            let reached = self.at;
            self.at = start;
            self.context.in_template_arguments = false;
            while !self.at_end() && (self.at < reached.max(start + 1) || self.is("else")) {
                if self.is("}") { self.at += 1 } else { self.skip_item() }
            }
        }
        result
    }

    /// Skips one token, or a whole bracketed group.
    fn skip_group(&mut self) {
        let mut depth = 0;
        loop {
            match self.advance() {
                Token { kind: Kind::End, .. } => return,
                Token { text: "(" | "[" | "{", .. } => depth += 1,
                Token { text: ")" | "]" | "}", .. } => depth -= 1,
                _ => {}
            }
            if depth <= 0 {
                return;
            }
        }
    }

    /// Skips to the end of a declaration or statement: a semicolon, or a group in braces.
    fn skip_item(&mut self) {
        while !self.at_end() && !self.is("}") && !self.eat(";") {
            let braces = self.is("{");
            self.skip_group();
            if braces {
                self.eat(";");
                return;
            }
        }
    }

    /// Runs `parse` at another place among the tokens, and comes back.
    fn elsewhere<T>(&mut self, at: usize, scope: ScopeId, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let context = std::mem::replace(&mut self.context, Context { scope, ..Context::default() });
        let back = std::mem::replace(&mut self.at, at);
        let result = self.nested(parse);
        if self.scopes[scope].in_template {
            self.replayed += self.at.saturating_sub(at);
        }
        (self.context, self.at) = (context, back);
        result
    }

    fn add(&mut self, kind: ExprKind, ty: Type, span: Span) -> ExprId {
        self.program.exprs.push(Expr { kind, ty, span });
        ExprId::new(self.program.exprs.len() - 1)
    }

    fn add_integer(&mut self, value: i64, scalar: Scalar, span: Span) -> ExprId {
        self.add(ExprKind::Constant(Number::Int(value).convert(Scalar::Int64, scalar)), scalar.ty(), span)
    }

    fn ty(&self, expr: ExprId) -> Type {
        self.program[expr].ty
    }

    fn span_of(&self, expr: ExprId) -> Span {
        self.program[expr].span
    }

    fn type_name(&self, ty: Type) -> String {
        self.program.types.name(ty)
    }
}
