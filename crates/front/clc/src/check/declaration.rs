//! Declarations of typedefs and variables, at program scope and in blocks.

use super::declarator::Declarator;
use super::names::{Entity, Keyword, Storage};
use super::specifier::Specifiers;
use super::{Checked, Checker, Reported};
use crate::ast::{Data, Global, GlobalId, Local, LocalId, Parts, StatementId, StatementKind};
use crate::features::GLOBAL_VARIABLES;
use crate::limits;
use crate::types::{Flavour, Kind, Qualifiers, Ty};
use crate::warnings::{EXTERN_INITIALIZER, MISSING_DECLARATIONS};
use abreast_ir::Space;
use abreast_source::{Diagnostic, Span, Symbol, TokenKind, decode};

impl Checker<'_> {
    pub(super) fn external_declaration(&mut self) -> Checked<()> {
        self.is_reachable = true;
        if self.eat_keyword(Keyword::Asm) {
            self.parenthesised(Self::empty_instructions)?;
            return self.expect(TokenKind::Semicolon).map(drop);
        }
        if self.eat(TokenKind::Semicolon) { Ok(()) } else { self.declaration(&mut Vec::new()) }
    }

    // declaration = specifiers [ declarator [ "=" initializer ] { "," declarator [ "=" initializer ] } ] ";"
    //             | specifiers declarator block
    /// Appends to `statements` what initialises private variables.
    pub(super) fn declaration(&mut self, statements: &mut Vec<StatementId>) -> Checked<()> {
        if self.static_assertion()? {
            return Ok(());
        }
        let specifiers = self.specifiers_or_auto()?;
        if self.peek() == TokenKind::Semicolon {
            let types = &self.unit.types;
            let has_tag =
                types.record(specifiers.ty).is_some_and(|record| types.records[record].name != Symbol::default());
            if specifiers.storage == Some(Storage::Typedef) || !(has_tag || specifiers.ty.flavour().is_some()) {
                self.warn(MISSING_DECLARATIONS, specifiers.span, "this declares no name");
            }
        }
        while !self.eat(TokenKind::Semicolon) {
            let declarator = self.declarator(&specifiers)?;
            if declarator.name == Symbol::default() {
                return self.expected("a name");
            }
            if specifiers.is_deduced {
                self.deduced_variable(&specifiers, declarator, statements)?;
            } else if declarator.parameters.is_some() {
                if self.function_declaration(&specifiers, declarator)? {
                    return Ok(());
                }
            } else if specifiers.is_kernel || specifiers.is_inline {
                return self.fail(declarator.span, "only a function can be `kernel` or `inline`");
            } else if specifiers.storage == Some(Storage::Typedef) {
                self.typedef(&declarator)?;
            } else {
                self.variable(&specifiers, &declarator, statements)?;
            }
            if self.peek() != TokenKind::Semicolon
                && (!self.eat(TokenKind::Comma) || self.peek() == TokenKind::Semicolon)
            {
                return self.expected(if self.peek() == TokenKind::Semicolon { "a name" } else { "`;`" });
            }
        }
        Ok(())
    }

    // static-assertion = "_Static_assert" "(" constant [ "," string ] ")" ";"
    /// Returns whether there was one.
    pub(super) fn static_assertion(&mut self) -> Checked<bool> {
        let span = self.token().span;
        if !self.eat_keyword(Keyword::StaticAssert) {
            return Ok(false);
        }
        let (value, text) = self.parenthesised(|checker| {
            Ok((
                checker.integer_constant()?,
                if checker.eat(TokenKind::Comma) { checker.string_bytes()? } else { Vec::new() },
            ))
        })?;
        if value == 0 {
            return self.fail(span, format!("a static assertion failed: {}", decode(&text)));
        }
        self.expect(TokenKind::Semicolon).map(|_| true)
    }

    fn typedef(&mut self, declarator: &Declarator) -> Checked<()> {
        let &Declarator { name, ty, span, type_align, .. } = declarator;
        let types = &mut self.unit.types;
        if let Some(record) = types.record(ty).filter(|&record| types.records[record].name == Symbol::default()) {
            types.records[record].name = name;
        }
        if let Some(Flavour::Enum(index)) = ty.flavour() {
            self.enums[index].is_named = true;
        }
        let inherited = if type_align == types.align(ty) { 0 } else { type_align };
        let align = if declarator.attributes.align > 0 { declarator.attributes.align } else { inherited };
        self.declare(name, Entity::Typedef(ty, align), span)
    }

    /// Reads the initializer of an `__auto_type` variable, and then declares it.
    fn deduced_variable(
        &mut self,
        specifiers: &Specifiers,
        mut declarator: Declarator,
        statements: &mut Vec<StatementId>,
    ) -> Checked<()> {
        let Declarator { name, span, .. } = declarator;
        let is_variable = declarator.parameters.is_none() && specifiers.storage != Some(Storage::Typedef);
        if !is_variable || self.unit.types.element(declarator.ty).is_some() || self.peek() != TokenKind::Equal {
            return self.fail(span, "`__auto_type` needs a plain variable with an initializer");
        }
        let start = self.at;
        self.advance();
        let value = self.whole_expression(Self::assignment)?;
        let value = self.value(value)?;
        declarator.ty = self.ty(value).with(declarator.ty.qualifiers());
        declarator.type_align = self.unit.types.align(declarator.ty);
        self.complete_size(declarator.ty, span)?;
        if self.function.is_none() || specifiers.storage.is_some() || declarator.ty.space() != Space::Private {
            // Its initializer is a constant, which can be read again.
            self.at = start;
            return self.variable(specifiers, &declarator, statements);
        }
        let local = self.new_local(name, declarator.ty, declarator.type_align.max(declarator.attributes.align), span);
        self.declare(name, Entity::Local(local), span)?;
        statements.push(self.define_local(local, vec![(0, value)]));
        Ok(())
    }

    fn variable(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        statements: &mut Vec<StatementId>,
    ) -> Checked<()> {
        let &Declarator { name, mut ty, span, .. } = declarator;
        let align = declarator.type_align.max(declarator.attributes.align);
        let is_lasting =
            self.function.is_none() || matches!(specifiers.storage, Some(Storage::Static | Storage::Extern));
        let is_sampler = ty.plain() == Ty::SAMPLER;
        let has_globals = is_lasting && self.options.has(GLOBAL_VARIABLES);
        if has_globals && !is_sampler && ty.qualifiers().space().is_none() {
            ty = ty.with(Qualifiers::in_space(Space::Global));
        } else if is_lasting && (is_sampler || (ty.has(Qualifiers::CONST) && ty.qualifiers().space().is_none())) {
            // Some drivers allow `const` alone, and so programs have it.
            if !is_sampler {
                self.diagnostics.warning(span, "this variable is taken to be `constant`, as OpenCL C requires");
            }
            ty = ty.with(Qualifiers::in_space(Space::Constant));
        }
        if matches!(self.unit.types.kind(ty), Kind::Image(..)) {
            return self.fail(span, "an image can only be a parameter");
        }
        match ty.space() {
            Space::Constant => self.lasting_variable(specifiers.storage, name, ty, align, span),
            Space::Global if has_globals => self.lasting_variable(specifiers.storage, name, ty, align, span),
            Space::Generic => self.fail(span, "only a pointer can point into the `generic` address space"),
            _ if has_globals => self.fail(
                span,
                "a variable that is `static`, `extern` or outside functions must be `global` or `constant`",
            ),
            _ if is_lasting => {
                let message = "a variable that is `static`, `extern` or outside functions must be in the `constant` address space";
                self.fail_with_help(
                    span,
                    message,
                    "declare it `constant`, pass a buffer to the kernel, or build with `-cl-std=CL3.0`",
                )
            }
            Space::Global => {
                let help = "to point into global memory, declare a pointer";
                self.fail_with_help(span, "a function's variable cannot be in the `global` address space", help)
            }
            Space::Local => {
                if !self.function.as_ref().is_some_and(|context| self.unit.functions[context.id].is_kernel) {
                    let help = "declare it in the kernel, and pass a `local` pointer";
                    return self.fail_with_help(span, "only a kernel can declare a `local` variable", help);
                }
                let global = self.unit.globals.push(Global { name, ty, align, span, is_external: false, data: None });
                self.declare(name, Entity::Global(global), span)?;
                if self.peek() == TokenKind::Equal {
                    return self.fail_with_help(
                        span,
                        "a `local` variable cannot have an initializer",
                        "assign to it instead",
                    );
                }
                self.complete_size(ty, span).map(drop)
            }
            Space::Private => {
                let local = self.new_local(name, ty, align, span);
                self.unit.locals[local].is_used = declarator.attributes.may_be_unused;
                self.declare(name, Entity::Local(local), span)?;
                if !self.eat(TokenKind::Equal) {
                    self.unit.locals[local].needs_memory = true;
                    return self.complete_size(ty, span).map(drop);
                }
                statements.push(self.initialize_local(local)?);
                Ok(())
            }
        }
    }

    pub(super) fn new_local(&mut self, name: Symbol, ty: Ty, align: u32, span: Span) -> LocalId {
        let switch = self.function.as_ref().and_then(|context| context.switches.last());
        let needs_memory = switch.is_some_and(|switch| switch.level == self.scopes.level());
        self.unit.locals.push(Local {
            name,
            ty,
            align,
            span,
            needs_memory,
            constant: None,
            has_decayed: false,
            is_used: true,
        })
    }

    /// Reads a private variable's initializer.
    pub(super) fn initialize_local(&mut self, local: LocalId) -> Checked<StatementId> {
        let (ty, parts) = self.initializer(self.unit.locals[local].ty)?;
        self.unit.locals[local].ty = ty;
        Ok(self.define_local(local, parts))
    }

    /// The statement that gives a private variable its first value.
    pub(super) fn define_local(&mut self, local: LocalId, parts: Parts) -> StatementId {
        let Local { ty, span, .. } = self.unit.locals[local];
        if let [(_, value)] = parts[..]
            && ty.has(Qualifiers::CONST)
            && !ty.has(Qualifiers::VOLATILE)
            && self.ty(value) == ty.plain()
        {
            self.unit.locals[local].constant = self.unit.constant(value);
        }
        self.add_statement(StatementKind::Initialize(local, parts), span)
    }

    fn lasting_variable(
        &mut self,
        storage: Option<Storage>,
        name: Symbol,
        ty: Ty,
        align: u32,
        span: Span,
    ) -> Checked<()> {
        let has_linkage = self.function.is_none() || storage == Some(Storage::Extern);
        let global = match self.externals.get(&name).copied().filter(|_| has_linkage) {
            Some(global) => {
                let (old, types) = (self.unit.globals[global].ty, &self.unit.types);
                let agree = match (types.kind(old), types.kind(ty)) {
                    (Kind::Array(a, m), Kind::Array(b, n)) => a == b && (m == n || m.is_none() || n.is_none()),
                    _ => old.plain() == ty.plain(),
                };
                if !agree {
                    let error =
                        Diagnostic::error(span, format!("{} was declared as {}", self.quote(name), self.show(old)));
                    return self.report(error.with_note(self.unit.globals[global].span, "it was declared here"));
                }
                if types.size(old).is_none() {
                    self.unit.globals[global].ty = ty;
                }
                global
            }
            None => {
                let is_external = has_linkage && storage != Some(Storage::Static);
                self.unit.globals.push(Global { name, ty, align, span, is_external, data: None })
            }
        };
        if has_linkage {
            self.externals.insert(name, global);
        }
        self.declare(name, Entity::Global(global), span)?;
        if !self.eat(TokenKind::Equal) {
            return if storage == Some(Storage::Extern) { Ok(()) } else { self.define_as_zero(global, span) };
        }
        // One in global memory that has no bytes yet was defined only tentatively.
        let is_final = |data: &Data| !data.bytes.is_empty() || ty.space() == Space::Constant;
        if self.unit.globals[global].data.as_ref().is_some_and(is_final) {
            return self.redefinition(name, span, self.unit.globals[global].span);
        }
        if storage == Some(Storage::Extern) && !ty.has(Qualifiers::CONST) {
            self.warn(EXTERN_INITIALIZER, span, "this `extern` variable has an initializer");
        }
        self.unit.globals[global].align = self.unit.globals[global].align.max(align);
        self.initialize_global(global)
    }

    fn define_as_zero(&mut self, global: GlobalId, span: Span) -> Checked<()> {
        let ty = self.unit.globals[global].ty;
        if ty.space() == Space::Constant {
            return self.fail(span, "a `constant` variable needs an initializer");
        }
        self.unit.globals[global].data.get_or_insert_default();
        self.complete_size(ty, span).map(drop)
    }

    /// Reads the initializer of a constant or global object.
    pub(super) fn initialize_global(&mut self, global: GlobalId) -> Checked<()> {
        let exprs = self.unit.exprs.len();
        let (ty, parts) = self.initializer(self.unit.globals[global].ty)?;
        let data = self.constant_data(&parts)?;
        (self.unit.globals[global].ty, self.unit.globals[global].data) = (ty, Some(data));
        // Only the bytes are kept, which matters for tables of millions.
        if self.function.is_none() {
            self.unit.exprs.items.truncate(exprs);
        }
        Ok(())
    }

    /// Counts bytes against the limit on constant data.
    pub(super) fn charge_data(&mut self, bytes: u64) -> Checked<()> {
        self.constant_bytes = self.constant_bytes.saturating_add(bytes);
        if self.constant_bytes > limits::CONSTANT_DATA {
            let message = format!("the program has more than {} MiB of constant data", limits::CONSTANT_DATA >> 20);
            return self.abandon(self.token().span, message);
        }
        Ok(())
    }

    fn constant_data(&mut self, parts: &Parts) -> Checked<Data> {
        self.charge_data(self.unit.extent_of(parts).into())?;
        let data = match self.unit.evaluate_parts(parts) {
            Ok(data) => data,
            Err(part) => {
                return self
                    .fail(self.span(part), "the initializer of a `constant` or `global` variable must be constant");
            }
        };
        match data.pointers.values().find(|&&(target, _)| self.unit.globals[target].ty.space() == Space::Local) {
            Some(_) => self.fail(self.span(parts[0].1), "the address of a `local` variable is not constant"),
            None => Ok(data),
        }
    }

    /// The size of a type that must be complete.
    pub(super) fn complete_size(&mut self, ty: Ty, span: Span) -> Checked<u32> {
        match self.unit.types.size(ty) {
            Some(size) => Ok(size),
            // An array whose initializer was faulty never got its length.
            None if self.unit.types.element(ty).is_some() && self.diagnostics.has_errors() => Err(Reported),
            None => {
                self.fail(span, format!("the type {} is incomplete here: its size is unknown", self.show(ty.plain())))
            }
        }
    }
}
