//! Declarations and definitions of functions, and what a kernel's signature may hold.

use super::declarator::Declarator;
use super::label::Labels;
use super::names::{Entity, Storage};
use super::specifier::Specifiers;
use super::warn::Exits;
use super::{Checked, Checker};
use crate::ast::{Advice, Body, Expr, Function, FunctionId, Jumps, LocalId, Parameter};
use crate::types::{Base, Kind, Ty};
use crate::warnings::{RETURN_TYPE, UNUSED_VARIABLE};
use abreast_ir::{Inlining, Space};
use abreast_source::{Diagnostic, Span, Symbol, TokenKind};
use rustc_hash::FxHashMap;

/// What is known while a function's body is read.
pub(super) struct Context {
    pub(super) id: FunctionId,
    /// The jumps out of, and into, the statement being read.
    pub(super) jumps: Jumps,
    /// How many loops are open.
    pub(super) loops: u32,
    pub(super) switches: Vec<Switch>,
    pub(super) labels: Labels,
    /// A statement expression that `break` or `continue` leaves.
    pub(super) left_expression: Option<Span>,
    pub(super) exits: Exits,
    /// The `else` of the statement just read, if that ends in an `if` which has one.
    pub(super) trailing_else: Option<Span>,
}

pub(super) struct Switch {
    pub(super) ty: Ty,
    /// The scope level of its body.
    pub(super) level: u32,
    pub(super) cases: FxHashMap<Option<u64>, Span>,
    /// The selector before its promotion.
    pub(super) selector: Expr,
    pub(super) is_reachable: bool,
    pub(super) has_only_enumerators: bool,
}

impl Checker<'_> {
    /// Declares a function, and reads its body if one follows. Returns whether one did.
    pub(super) fn function_declaration(&mut self, specifiers: &Specifiers, declarator: Declarator) -> Checked<bool> {
        let Declarator { name, span, ty, parameters, attributes, .. } = declarator;
        let (parameters, has_body) = (parameters.unwrap_or_default(), self.peek() == TokenKind::LeftBrace);
        if specifiers.storage == Some(Storage::Typedef) {
            return self.fail(span, "OpenCL C has no pointers to functions, and so no typedefs of them");
        } else if has_body && self.function.is_some() {
            return self.fail(span, "a function cannot be defined inside another");
        } else if matches!(self.unit.types.kind(ty), Kind::Array(..) | Kind::Image(..)) {
            return self.fail(span, format!("a function cannot return {}", self.show(ty)));
        } else if self.sources.text(name) == "printf" && !has_body {
            return Ok(false);
        }

        let latest = self.functions.get(&name).copied();
        let same_parameters =
            |old: &Function| old.parameters.iter().map(|p| p.ty.plain()).eq(parameters.iter().map(|p| p.ty.plain()));
        let same = self.overloads(latest).find(|&id| same_parameters(&self.unit.functions[id]));
        let clash = match same {
            Some(id) => Some(id).filter(|&id| self.unit.functions[id].result != ty.plain()),
            None => latest.filter(|&id| !attributes.overloadable && !self.unit.functions[id].is_overloadable),
        };
        if let Some(old) = clash {
            let error = Diagnostic::error(span, format!("{} was declared with other types", self.quote(name)));
            return self.report(error.with_note(self.unit.functions[old].span, "it was declared here"));
        }
        let id = same.unwrap_or_else(|| {
            self.unit.functions.push(Function {
                name,
                span,
                result: ty.plain(),
                parameters: Vec::new(),
                is_kernel: false,
                is_static: false,
                is_inline: false,
                is_overloadable: attributes.overloadable,
                inlining: Inlining::Default,
                advice: Advice::default(),
                required_local_size: None,
                sub_group_size: None,
                attributes: Vec::new(),
                overloads: latest,
                body: None,
            })
        });
        let latest = latest.filter(|_| same.is_some()).unwrap_or(id);
        self.functions.insert(name, latest);

        let function = &mut self.unit.functions[id];
        if function.body.is_none() {
            (function.parameters, function.span) = (parameters, span);
        } else if has_body {
            let first = function.span;
            return self.redefinition(name, span, first);
        }
        function.is_kernel |= specifiers.is_kernel;
        function.is_static |= specifiers.storage == Some(Storage::Static);
        function.is_inline |= specifiers.is_inline;
        function.advice |= attributes.advice;
        function.required_local_size = attributes.required_local_size.or(function.required_local_size);
        function.sub_group_size = attributes.sub_group_size.or(function.sub_group_size);
        if attributes.inlining != Inlining::Default {
            function.inlining = attributes.inlining;
        }
        for attribute in attributes.spelled {
            if !function.attributes.contains(&attribute) {
                function.attributes.push(attribute);
            }
        }
        self.declare(name, Entity::Function(latest), span)?;
        if self.unit.functions[id].is_kernel {
            self.check_kernel(id)?;
        }
        if has_body {
            let result = self.scoped(|checker| checker.function_body(id));
            self.function = None;
            self.unit.functions[id].body = Some(result?);
        }
        Ok(has_body)
    }

    /// A function and the earlier ones of its name.
    pub(super) fn overloads(&self, latest: Option<FunctionId>) -> impl Iterator<Item = FunctionId> {
        std::iter::successors(latest, |&id| self.unit.functions[id].overloads)
    }

    fn check_kernel(&mut self, id: FunctionId) -> Checked<()> {
        let Function { result, span, is_static, overloads, .. } = self.unit.functions[id];
        if result != Ty::VOID {
            return self.fail_with_help(
                span,
                "a kernel must return `void`",
                "write results through a `global` pointer",
            );
        } else if is_static || overloads.is_some() {
            return self.fail(span, "a kernel cannot be `static` or overloaded");
        }
        for index in 0..self.unit.functions[id].parameters.len() {
            let Parameter { ty, span, .. } = self.unit.functions[id].parameters[index];
            match self.unit.types.kind(ty) {
                Kind::Pointer(pointee) if pointee.space().overlaps(Space::Private) => {
                    let help = "say what it points into: `global`, `constant` or `local`";
                    return self.fail_with_help(
                        span,
                        "a kernel's parameter cannot point to private or generic memory",
                        help,
                    );
                }
                Kind::Numbers(Base::Bool, _) | Kind::Event => {
                    return self
                        .fail(span, format!("a kernel's parameter cannot be of type {}", self.show(ty.plain())));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn function_body(&mut self, id: FunctionId) -> Checked<Body> {
        let first_local = self.unit.locals.len() as u32;
        for index in 0..self.unit.functions[id].parameters.len() {
            let Parameter { name, ty, span, has_decayed, .. } = self.unit.functions[id].parameters[index];
            self.complete_size(ty, span)?;
            let local = self.new_local(name, ty, self.unit.types.align(ty), span);
            self.unit.locals[local].has_decayed = has_decayed;
            if name != Symbol::default() {
                self.declare(name, Entity::Local(local), span)?;
            }
        }
        let Function { result, span, .. } = self.unit.functions[id];
        if result != Ty::VOID {
            self.complete_size(result, span)?;
        }
        self.function = Some(Context {
            id,
            jumps: Jumps::default(),
            loops: 0,
            switches: Vec::new(),
            labels: Labels::default(),
            left_expression: None,
            exits: Exits::default(),
            trailing_else: None,
        });
        let errors = self.diagnostics.error_count();
        let statement = self.block_in_this_scope()?;

        let labels = std::mem::take(&mut self.context().labels);
        // A label may have been skipped with a faulty statement.
        if let Some(name) = labels.missing().filter(|_| self.diagnostics.error_count() == errors) {
            return self.fail(name.span, format!("this function has no label {}", self.quote(name.symbol)));
        }
        if let Some(span) =
            self.context().left_expression.filter(|_| self.unit.statements[statement].jumps.unstructured)
        {
            return self
                .fail(span, "in a function with `goto`, `break` and `continue` cannot leave a statement expression");
        }
        let locals = first_local..self.unit.locals.len() as u32;
        // What a faulty statement did is not known.
        if self.diagnostics.error_count() == errors {
            self.inspect_function(result, locals.clone());
        }
        Ok(Body { statement, locals })
    }

    /// Looks over the function whose closing brace was just read.
    fn inspect_function(&mut self, result: Ty, locals: std::ops::Range<u32>) {
        let close = self.tokens[self.at - 1].span;
        if result != Ty::VOID && self.is_reachable {
            self.warn(RETURN_TYPE, close, format!("this function can end without returning {}", self.show(result)));
        }
        for id in locals {
            let local = &self.unit.locals[LocalId(id)];
            if !local.is_used && self.diagnostics.is_enabled(self.sources, UNUSED_VARIABLE, local.span) {
                self.warn(UNUSED_VARIABLE, local.span, format!("{} is never used", self.quote(local.name)));
            }
        }
    }

    pub(super) fn context(&mut self) -> &mut Context {
        self.function.as_mut().expect("statements are read only inside functions")
    }
}
