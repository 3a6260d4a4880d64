//! Calls: of the program's functions, with `overloadable` ones among them, and of built-ins.

use super::names::Entity;
use super::{Checked, Checker};
use crate::ast::{ExprId, ExprKind, FunctionId};
use crate::builtins::{self, Argument, Builtin, Resolved, Signature, conversion_cost};
use crate::features::GENERIC_SPACE;
use crate::form::{Form, Shape};
use crate::types::{Kind, Qualifiers, Ty};
use crate::warnings::DEPRECATED;
use abreast_ir::Space;
use abreast_source::{Diagnostic, Span, Token};
use std::rc::Rc;

/// How many signatures a diagnostic lists.
const SHOWN_SIGNATURES: usize = 4;
/// `memory_order_seq_cst`
const SEQUENTIALLY_CONSISTENT: u64 = 5;

impl Checker<'_> {
    /// Reads the arguments of a call to `name`.
    pub(super) fn call(&mut self, name: Token) -> Checked<ExprId> {
        let call = self.resolve_call(name)?;
        let (shape, is_pure) = match self.unit.exprs[call].kind {
            ExprKind::Call(id, _) => {
                let advice = self.unit.functions[id].advice;
                if advice.is_deprecated {
                    self.warn(DEPRECATED, name.span, format!("{} is deprecated", self.quote(name.symbol)));
                }
                self.is_reachable &= !advice.never_returns;
                (if advice.result_matters { Shape::KeptCall } else { Shape::Other }, advice.is_pure)
            }
            ExprKind::Builtin(op, list) => {
                let has_pointer = self.unit.list(list).iter().any(|&it| self.unit.types.pointee(self.ty(it)).is_some());
                (Shape::Other, op.is_pure() && !has_pointer)
            }
            _ => (Shape::Other, false),
        };
        // In clang, no call is a constant expression.
        Ok(self.written(call, name, Form::new(shape).with(Form::IDLE, is_pure).with(Form::HAS_VARIABLE, true)))
    }

    fn resolve_call(&mut self, name: Token) -> Checked<ExprId> {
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
            if let Some(call) = self.call_about_space(name)? {
                return Ok(call);
            }
            return self.call_of_clang(name);
        }
        let arguments = self.arguments()?;
        let span = self.since(name.span);
        let given = self.describe_arguments(&arguments);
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
            (_, Some(found)) => self.call_builtin(text, &found, arguments, span),
            (_, None) => self.no_overload(text, latest, &signatures, &given, span),
        }
    }

    /// A call of `to_global`, `to_local`, `to_private` or `get_fence`, if that is the name.
    fn call_about_space(&mut self, name: Token) -> Checked<Option<ExprId>> {
        let (text, is_on) = (name.text(self.sources), self.options.has(GENERIC_SPACE));
        let space = match text {
            "to_global" if is_on => Space::Global,
            "to_local" | "get_fence" if is_on => Space::Local,
            "to_private" if is_on => Space::Private,
            _ => return Ok(None),
        };
        let (arguments, span) = (self.arguments()?, self.since(name.span));
        let pointee = if let [only] = arguments[..] { self.unit.types.pointee(self.ty(only)) } else { None };
        let Some(pointee) = pointee.filter(|pointee| pointee.space() != Space::Constant) else {
            return self.fail(span, format!("`{text}` takes one pointer, which is not to `constant` memory"));
        };
        let named = self.unit.types.pointer_to(pointee.with(Qualifiers::in_space(space)));
        let named = self.node(ExprKind::Retype(arguments[0]), named, span);
        if text != "get_fence" {
            return Ok(Some(named));
        }
        let [local, global] = [1, 2].map(|flags| self.constant(flags, Ty::UINT, span));
        self.choice(named, local, global, span).map(Some)
    }

    fn describe_arguments(&self, arguments: &[ExprId]) -> Vec<Argument> {
        arguments.iter().map(|&expr| Argument { ty: self.ty(expr), is_null: self.is_null(expr) }).collect()
    }

    /// A call of the built-in function that has this name in the latest version, whatever the program has declared.
    pub(super) fn call_named(&mut self, name: &str, arguments: Vec<ExprId>, span: Span) -> Checked<ExprId> {
        let (signatures, given) =
            (builtins::signatures(name, crate::Version::V3_0), self.describe_arguments(&arguments));
        match builtins::resolve(&mut self.unit.types, &signatures, &given) {
            Some(found) => self.call_builtin(name, &found, arguments, span),
            None => self.no_overload(name, None, &signatures, &given, span),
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
        name: &str,
        &Resolved { op, result, ref parameters, .. }: &Resolved,
        mut arguments: Vec<ExprId>,
        span: Span,
    ) -> Checked<ExprId> {
        for (argument, &parameter) in arguments.iter_mut().zip(parameters) {
            *argument = self.assign_to(*argument, parameter)?;
        }
        if builtins::takes_order(name) {
            arguments.push(self.constant(SEQUENTIALLY_CONSISTENT, Ty::INT, span));
        }
        match op {
            Builtin::Reinterpret => self.reinterpret(arguments[0], result, span),
            _ => Ok(self.builtin_node(op, &arguments, result, span)),
        }
    }

    pub(super) fn builtin_node(&mut self, op: Builtin, arguments: &[ExprId], result: Ty, span: Span) -> ExprId {
        let list = self.list(arguments);
        self.node(ExprKind::Builtin(op, list), result, span)
    }

    fn no_overload<T>(
        &mut self,
        name: &str,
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
        let types = given.iter().map(|argument| spell(&argument.ty)).collect::<Vec<_>>().join(", ");
        let mut error = Diagnostic::error(span, format!("no overload of `{name}` takes ({types})"));
        for (result, parameters) in nearest.iter().take(SHOWN_SIGNATURES) {
            let parameters = parameters.iter().map(spell).collect::<Vec<_>>().join(", ");
            error = error.with_note(Span::default(), format!("there is `{} {name}({parameters})`", spell(result)));
        }
        self.report(error)
    }

    pub(super) fn printf(&mut self, format: ExprId, values: &[ExprId], span: Span) -> Checked<ExprId> {
        let text = self.unit.types.pointer_to(Ty::CHAR.with(Qualifiers::in_space(Space::Constant)));
        let format = self.assign_to(format, text)?;
        if let ExprKind::Conditional(condition, then, otherwise) = self.unit.exprs[format].kind {
            // Each format gets a call of its own, and only one of them evaluates the values.
            let then = self.nested(|checker| checker.printf(then, values, span))?;
            let otherwise = self.nested(|checker| checker.printf(otherwise, values, span))?;
            return self.choice(condition, then, otherwise, span);
        }
        let Some(bytes) = self.unit.string_at(format).map(<[u8]>::to_vec) else {
            return self
                .fail(self.span(format), "the format of `printf` must be a string that is known when compiling");
        };
        let mut arguments = vec![format];
        for &value in values {
            if !matches!(self.unit.types.kind(self.ty(value)), Kind::Numbers(..) | Kind::Pointer(_)) {
                return self.fail(self.span(value), format!("`printf` cannot print {}", self.show(self.ty(value))));
            }
            arguments.push(self.promote(value));
        }
        self.inspect_format(&bytes, values, self.span(format));
        Ok(self.builtin_node(Builtin::Print, &arguments, Ty::INT, span))
    }
}
