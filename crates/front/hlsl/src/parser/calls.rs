//! Calls, and the choice among overloads.

use abreast_ir::Id;
use abreast_source::Span;

use super::Parser;
use super::functions::operator_function;
use super::scopes::{Entity, Overload, OverloadsId, Path};
use crate::ast::{ExprId, ExprKind, FunctionId, Modifiers};
use crate::intrinsics;
use crate::report::{Failed, Result};
use crate::types::{TemplateArgument, Type};

#[derive(Clone, Copy)]
struct Choice {
    function: FunctionId,
    cost: u64,
    /// Whether another overload is as good.
    ambiguous: bool,
}

impl<'a> Parser<'a> {
    /// A call of a function or an intrinsic, from its template arguments on.
    pub(super) fn call(&mut self, path: Path<'a>) -> Result<ExprId> {
        let mut overloads = if let Some(Entity::Functions(overloads)) = path.entity { Some(overloads) } else { None };
        // Older code defines these for itself.
        let is_own = overloads.is_some() && self.options.version < 2021 && matches!(path.name, "select" | "and" | "or");
        let rows = if is_own { &[] } else { intrinsics::functions(path.name, path.in_vk) };
        let undeclared = |parser: &mut Self| {
            let prefix = if path.in_vk { "vk::" } else { "" };
            Err(parser.error(path.span, format!("`{prefix}{}` is not declared", path.name)))
        };
        if overloads.is_none() && rows.is_empty() && !self.is("(") {
            return undeclared(self);
        }
        let given = if self.is("<") { self.template_arguments()? } else { Vec::new() };
        let arguments = self.arguments()?;
        let span = self.since(path.span);
        if !path.qualified && !self.context.block.contains_key(path.name) {
            overloads = match self.visible_overloads(path.name, &arguments)[..] {
                [] => None,
                [only] => Some(only),
                ref several => {
                    Some(self.overloads.push(several.iter().flat_map(|&set| self.overloads[set].clone()).collect()))
                }
            };
        }
        if overloads.is_none() && rows.is_empty() {
            return undeclared(self);
        }
        let intrinsic = self.best_intrinsic(rows, None, &given, &arguments);
        if let Some(overloads) = overloads {
            let own = intrinsic.as_ref().and_then(|_| self.best_overload(overloads, &given, &arguments));
            if intrinsic.as_ref().is_none_or(|intrinsic| own.is_some_and(|own| own.cost <= intrinsic.cost)) {
                return self.call_overloads(overloads, path.name, None, &given, arguments, span);
            }
        }
        match intrinsic {
            Some(intrinsic) => self.call_intrinsic(intrinsic, arguments, span),
            None => Err(self.no_overload(path.name, &arguments, span)),
        }
    }

    #[cold]
    pub(super) fn no_overload(&mut self, name: &str, arguments: &[ExprId], span: Span) -> Failed {
        let types: Vec<String> =
            arguments.iter().map(|&argument| self.type_name(self.ty(argument).concrete())).collect();
        self.error(span, format!("no form of `{name}` takes ({})", types.join(", ")))
    }

    /// An operator whose first operand is a struct.
    pub(super) fn call_operator(
        &mut self,
        symbol: &str,
        object: ExprId,
        others: Vec<ExprId>,
        span: Span,
    ) -> Result<ExprId> {
        let name = operator_function(symbol).unwrap_or_default();
        if let Type::Struct(id) = self.ty(object)
            && let Some(Entity::Functions(overloads)) = self.lookup_in(self.structs[id].scope, name)
        {
            return self.call_overloads(overloads, name, Some(object), &[], others, span);
        }
        if let Some(Entity::Functions(overloads)) = self.lookup(name) {
            return self.call_overloads(overloads, name, None, &[], [vec![object], others].concat(), span);
        }
        Err(self.error(span, format!("`{}` has no `operator{symbol}`", self.type_name(self.ty(object)))))
    }

    fn call_cost(&self, function: FunctionId, arguments: &[ExprId]) -> Option<u64> {
        let function = &self.program[function];
        let parameters = &function.parameters[usize::from(function.is_method)..];
        let defaults = parameters.get(arguments.len()..)?;
        if defaults.iter().any(|&parameter| self.program[parameter].initializer.is_none()) {
            return None;
        }
        let costs = parameters.iter().zip(arguments).map(|(&parameter, &argument)| {
            let declaration = &self.program[parameter].declaration;
            self.argument_cost(self.ty(argument), declaration.ty, declaration.modifiers)
        });
        costs.sum()
    }

    /// The cost of passing an argument in the directions that `modifiers` name.
    pub(super) fn argument_cost(&self, argument: Type, parameter: Type, modifiers: Modifiers) -> Option<u64> {
        let inward = self.conversion_cost(argument, parameter);
        if !modifiers.contains(Modifiers::OUT) || argument.numeric().is_none() {
            return inward;
        }
        let outward = self.conversion_cost(parameter, argument);
        if modifiers.contains(Modifiers::IN) { Some(inward? + outward?) } else { outward }
    }

    fn best_overload(
        &mut self,
        overloads: OverloadsId,
        given: &[TemplateArgument],
        arguments: &[ExprId],
    ) -> Option<Choice> {
        let mut best: Option<(Choice, bool)> = None;
        for index in 0..self.overloads[overloads].len() {
            let (function, is_template) = match self.overloads[overloads][index] {
                Overload::Function(function) => (Some(function).filter(|_| given.is_empty()), false),
                Overload::Template(template) => {
                    let types: Vec<Type> = arguments.iter().map(|&argument| self.ty(argument)).collect();
                    (self.deduce_function(template, given, &types), true)
                }
            };
            let Some((function, cost)) = function.and_then(|id| Some((id, self.call_cost(id, arguments)?))) else {
                continue;
            };
            match &mut best {
                Some((choice, was_template)) if (choice.cost, *was_template) < (cost, is_template) => {}
                // Of two templates that fit equally, the later is taken for the more special.
                Some((choice, false)) if choice.cost == cost => choice.ambiguous = true,
                _ => best = Some((Choice { function, cost, ambiguous: false }, is_template)),
            }
        }
        best.map(|best| best.0)
    }

    pub(super) fn call_overloads(
        &mut self,
        overloads: OverloadsId,
        name: &str,
        object: Option<ExprId>,
        given: &[TemplateArgument],
        mut arguments: Vec<ExprId>,
        span: Span,
    ) -> Result<ExprId> {
        let Some(Choice { function, ambiguous, .. }) = self.best_overload(overloads, given, &arguments) else {
            return Err(self.no_overload(name, &arguments, span));
        };
        if ambiguous && !self.options.lenient() {
            return Err(self.error(span, format!("two forms of `{name}` fit this call equally well; cast an argument")));
        }
        let is_method = self.program[function].is_method;
        if is_method {
            arguments.insert(0, object.map_or_else(|| self.this(span), Ok)?);
        }
        for index in 0..self.program[function].parameters.len() {
            let parameter = &self.program[self.program[function].parameters[index]];
            let (ty, is_output) = (parameter.declaration.ty, parameter.declaration.is(Modifiers::OUT));
            let needs_identity = parameter.needs_identity;
            let may_change =
                is_output || is_method && index == 0 || parameter.declaration.attribute("vk::ext_reference").is_some();
            let Some(&argument) = arguments.get(index) else {
                arguments.extend(parameter.initializer);
                continue;
            };
            if !is_output || ty.numeric().is_none() {
                arguments[index] = self.convert(argument, ty)?;
            }
            if is_output && !self.program.types.contents(ty).resources {
                self.require_writable(arguments[index])?;
            } else if may_change && let Ok(Some(variable)) = self.written_variable(arguments[index]) {
                self.program.variables[variable.index()].written = true;
            }
            if needs_identity {
                self.require_identity(arguments[index]);
            }
        }
        if let Some(body) = self.uncalled.remove(&function) {
            self.called.push(body);
        }
        let call = self.add(ExprKind::Call(function, arguments.into()), self.program[function].declaration.ty, span);
        Ok(match object {
            Some(object) if !is_method => self.add(ExprKind::Comma(object, call), self.ty(call), span),
            _ => call,
        })
    }

    /// Notes that a parameter which `place` is part of cannot be a copy of its argument.
    pub(super) fn require_identity(&mut self, mut place: ExprId) {
        while let ExprKind::Field(base, _) | ExprKind::Index(base, _) | ExprKind::Swizzle(base, _) =
            self.program[place].kind
        {
            if self.program.types.object(self.ty(base)).is_some() {
                return;
            }
            place = base;
        }
        if let ExprKind::Variable(variable) = self.program[place].kind {
            self.program.variables[variable.index()].needs_identity = true;
        }
    }
}
