//! Calls: of the program's functions, with `overloadable` ones among them, and of built-ins.

use super::names::Entity;
use super::{Checked, Checker};
use crate::ast::{ExprId, ExprKind, FunctionId};
use crate::builtins::{self, Argument, Builtin, Signature, conversion_cost};
use crate::types::{Kind, Qualifiers, Ty};
use abreast_ir::Space;
use abreast_source::{Diagnostic, Span, Token};
use std::rc::Rc;

/// How many signatures a diagnostic lists.
const SHOWN_SIGNATURES: usize = 4;

impl Checker<'_> {
    /// Reads the arguments of a call to `name`.
    pub(super) fn call(&mut self, name: Token) -> Checked<ExprId> {
        let latest = if let Entity::Function(id) = self.scopes.entity(name.symbol) { Some(id) } else { None };
        let only = latest
            .filter(|&id| !self.unit.functions[id].is_overloadable && self.unit.functions[id].overloads.is_none());
        if let Some(function) = only {
            let arguments = self.arguments()?;
            return self.call_function(function, arguments, self.since(name.span));
        }
        let text = name.text(self.sources);
        let version = self.options.version;
        let signatures =
            Rc::clone(self.signatures.entry(name.symbol).or_insert_with(|| builtins::signatures(text, version).into()));
        if signatures.is_empty() && latest.is_none() {
            return self.call_special(name);
        }
        let arguments = self.arguments()?;
        let span = self.since(name.span);
        let given: Vec<Argument> =
            arguments.iter().map(|&expr| Argument { ty: self.ty(expr), is_null: self.is_null(expr) }).collect();
        let cost_of = |id: FunctionId| {
            let parameters =
                Some(&self.unit.functions[id].parameters).filter(|parameters| parameters.len() == given.len())?;
            let costs = given
                .iter()
                .zip(parameters)
                .map(|(&argument, to)| conversion_cost(&self.unit.types, argument, to.ty.plain()));
            Some((costs.sum::<Option<u32>>()?, id))
        };
        let own = self.overloads(latest).filter_map(cost_of).min();
        match (own, builtins::resolve(&mut self.unit.types, &signatures, &given)) {
            // A mere prototype of a built-in still means the built-in.
            (Some((cost, id)), builtin)
                if builtin
                    .as_ref()
                    .is_none_or(|b| cost < b.cost + u32::from(self.unit.functions[id].body.is_some())) =>
            {
                self.call_function(id, arguments, span)
            }
            (_, Some(found)) => self.call_builtin(found.op, found.result, &found.parameters, arguments, span),
            (_, None) => self.no_overload(name, latest, &signatures, &given, span),
        }
    }

    fn call_function(&mut self, id: FunctionId, mut arguments: Vec<ExprId>, span: Span) -> Checked<ExprId> {
        let function = &self.unit.functions[id];
        let (wanted, result) = (function.parameters.len(), function.result);
        if arguments.len() != wanted {
            let plural = if wanted == 1 { "" } else { "s" };
            let message =
                format!("{} takes {wanted} argument{plural}, not {}", self.quote(function.name), arguments.len());
            return self.report(Diagnostic::error(span, message).with_note(function.span, "it is declared here"));
        }
        for (index, argument) in arguments.iter_mut().enumerate() {
            *argument = self.assign_to(*argument, self.unit.functions[id].parameters[index].ty)?;
        }
        if result != Ty::VOID {
            self.complete_size(result, span)?;
        }
        let list = self.list(&arguments);
        Ok(self.node(ExprKind::Call(id, list), result, span))
    }

    fn call_builtin(
        &mut self,
        op: Builtin,
        result: Ty,
        parameters: &[Ty],
        mut arguments: Vec<ExprId>,
        span: Span,
    ) -> Checked<ExprId> {
        for (argument, &parameter) in arguments.iter_mut().zip(parameters) {
            *argument = self.assign_to(*argument, parameter)?;
        }
        let kind = match (op, &arguments[..]) {
            (Builtin::Reinterpret, &[value]) => match self.unit.constant(value) {
                Some(bits) if result.count() == 1 => ExprKind::Constant(bits),
                _ => ExprKind::Reinterpret(value),
            },
            _ => ExprKind::Builtin(op, self.list(&arguments)),
        };
        Ok(self.node(kind, result, span))
    }

    fn no_overload<T>(
        &mut self,
        name: Token,
        latest: Option<FunctionId>,
        signatures: &[Signature],
        given: &[Argument],
        span: Span,
    ) -> Checked<T> {
        let mut nearest = builtins::nearest(&mut self.unit.types, signatures, given);
        let own = self.overloads(latest).map(|id| &self.unit.functions[id]);
        nearest.splice(
            ..0,
            own.map(|function| (function.result, function.parameters.iter().map(|p| p.ty.plain()).collect())),
        );
        let spell = |ty: &Ty| self.unit.types.name(*ty, self.sources);
        let name = name.text(self.sources);
        let types = given.iter().map(|argument| spell(&argument.ty)).collect::<Vec<_>>().join(", ");
        let mut error = Diagnostic::error(span, format!("no overload of `{name}` takes ({types})"));
        for (result, parameters) in nearest.iter().take(SHOWN_SIGNATURES) {
            let parameters = parameters.iter().map(spell).collect::<Vec<_>>().join(", ");
            error = error.with_note(Span::default(), format!("there is `{} {name}({parameters})`", spell(result)));
        }
        self.report(error)
    }

    /// The built-ins that no signature can describe.
    fn call_special(&mut self, name: Token) -> Checked<ExprId> {
        let text = name.text(self.sources);
        if !matches!(
            text,
            "printf" | "__builtin_expect" | "__builtin_constant_p" | "__builtin_assume" | "__builtin_unreachable"
        ) {
            return self.undeclared(name, "function");
        }
        let arguments = self.arguments()?;
        let span = self.since(name.span);
        match (text, &arguments[..]) {
            ("printf", [_, ..]) => self.printf(arguments, span),
            ("__builtin_expect", &[value, _]) if self.ty(value).is_integer() => Ok(self.as_temporary(value, span)),
            ("__builtin_constant_p", &[value]) => {
                Ok(self.constant(self.unit.constant(value).is_some().into(), Ty::INT, span))
            }
            ("__builtin_assume", [_]) | ("__builtin_unreachable", []) => Ok(self.constant(0, Ty::VOID, span)),
            _ => self.fail(span, format!("`{text}` does not take these arguments")),
        }
    }

    fn printf(&mut self, mut arguments: Vec<ExprId>, span: Span) -> Checked<ExprId> {
        let text = self.unit.types.pointer_to(Ty::CHAR.with(Qualifiers::in_space(Space::Constant)));
        arguments[0] = self.assign_to(arguments[0], text)?;
        if self.unit.string_at(arguments[0]).is_none() {
            return self
                .fail(self.span(arguments[0]), "the format of `printf` must be a string that is known when compiling");
        }
        for argument in &mut arguments[1..] {
            if !matches!(self.unit.types.kind(self.ty(*argument)), Kind::Numbers(..) | Kind::Pointer(_)) {
                return self
                    .fail(self.span(*argument), format!("`printf` cannot print {}", self.show(self.ty(*argument))));
            }
            *argument = self.promote(*argument);
        }
        let list = self.list(&arguments);
        Ok(self.node(ExprKind::Builtin(Builtin::Print, list), Ty::INT, span))
    }
}
