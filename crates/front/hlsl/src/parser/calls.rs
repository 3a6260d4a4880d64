//! Calls, and the choice among overloads.

use abreast_ir::Id;
use abreast_source::Span;
use rustc_hash::FxHashMap;

use super::Parser;
use super::expressions::binary_operator;
use super::functions::operator_function;
use super::scopes::{Entity, Overload, Path, ScopeId};
use crate::ast::{Binary, ExprId, ExprKind, FunctionId, Modifiers, Storage, Variable, VariableId};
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
        let named = if let Some(Entity::Functions(overloads)) = path.entity { Some(overloads) } else { None };
        // Older code defines these for itself.
        let is_own = named.is_some() && self.options.version < 2021 && matches!(path.name, "select" | "and" | "or");
        let is_template = named.is_some() && self.is("<") && !path.in_vk;
        let is_global = path.within.is_none_or(|scope| scope == ScopeId::GLOBAL);
        let rows = *self
            .intrinsics
            .entry((path.name, path.in_vk))
            .or_insert_with(|| intrinsics::functions(path.name, path.in_vk));
        let rows = if is_own || is_template || !is_global { &[] } else { rows };
        if named.is_none() && rows.is_empty() && !self.is("(") {
            return Err(self.undeclared(&path));
        }
        let given = if self.is("<") { self.template_arguments()? } else { Vec::new() };
        let arguments = self.arguments()?;
        let span = self.since(path.span);
        let candidates = match path.within.is_some() || path.in_vk || self.context.block.contains_key(path.name) {
            true => named.into_iter().flat_map(|overloads| self.declared_so_far(overloads)).collect(),
            false => self.visible_overloads(path.name, &arguments),
        };
        if candidates.is_empty() && rows.is_empty() {
            return Err(self.undeclared(&path));
        }
        let plain = if rows.is_empty() { Vec::new() } else { self.plain_arguments(given.clone())? };
        let intrinsic = self.best_intrinsic(rows, None, &plain, &arguments);
        let own = self.best_overload(&candidates, &given, &arguments);
        if let Some(own) = own.filter(|own| intrinsic.as_ref().is_none_or(|intrinsic| own.cost <= intrinsic.cost)) {
            return self.call_choice(own, path.name, None, arguments, span);
        }
        match intrinsic {
            Some(intrinsic) => self.call_intrinsic(intrinsic, arguments, span),
            None => Err(self.no_overload(path.name, &arguments, span)),
        }
    }

    #[cold]
    fn undeclared(&mut self, path: &Path<'a>) -> Failed {
        let name = if path.name == "dx" && self.is("::") { self.ahead(1).text } else { path.name };
        let prefix = path.within.map_or(if path.in_vk { "vk::" } else { "" }, |scope| &self.scopes[scope].prefix);
        self.unknown_name(name, path.span, format!("`{prefix}{name}` is not declared"))
    }

    #[cold]
    pub(super) fn no_overload(&mut self, name: &str, arguments: &[ExprId], span: Span) -> Failed {
        let types: Vec<String> =
            arguments.iter().map(|&argument| self.type_name(self.ty(argument).concrete())).collect();
        self.error(span, format!("no form of `{name}` takes ({})", types.join(", ")))
    }

    /// An operator with a struct among its operands.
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
            let candidates: Vec<_> = self.declared_so_far(overloads).collect();
            return self.call_overloads(&candidates, name, Some(object), &[], others, span);
        }
        let operands = [vec![object], others].concat();
        let mut candidates = self.visible_overloads(name, &operands);
        // The operators of the struct whose method this is are not those of another.
        if self.nearest(name).is_some_and(|(scope, _)| self.scopes[scope].of_struct.is_some()) {
            candidates = self.in_scope(ScopeId::GLOBAL, |parser| Ok(parser.visible_overloads(name, &operands)))?;
        }
        if !candidates.is_empty() {
            return self.call_overloads(&candidates, name, None, &[], operands, span);
        }
        if let (Some(operator @ (Binary::Equal | Binary::NotEqual)), &[left, right]) =
            (binary_operator(symbol).map(|it| it.0), &operands[..])
            && self.options.lenient()
            && self.ty(left) == self.ty(right)
        {
            return self.compare_parts(operator, left, right, span);
        }
        Err(self.error(span, format!("`{}` has no `operator{symbol}`", self.type_name(self.ty(object)))))
    }

    fn call_cost(&self, function: FunctionId, arguments: &[ExprId]) -> Option<u64> {
        let function = &self.program[function];
        let parameters = &function.parameters[usize::from(function.is_method)..];
        let defaults = parameters.get(arguments.len()..)?;
        let has_default =
            |it: &VariableId| self.program[*it].initializer.is_some() || self.unread_defaults.contains_key(it);
        if !defaults.iter().all(has_default) {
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

    /// The cheapest candidate. Among equals a function beats a template, and a special template a general one.
    fn best_overload(
        &mut self,
        candidates: &[Overload],
        given: &[TemplateArgument],
        arguments: &[ExprId],
    ) -> Option<Choice> {
        let (mut least, mut plain, mut instances) = (u64::MAX, None::<Choice>, Vec::new());
        for &candidate in candidates {
            let function = match candidate {
                Overload::Function(function) => Some(function).filter(|_| given.is_empty()),
                Overload::Template(template) => {
                    let types: Vec<Type> = arguments.iter().map(|&argument| self.ty(argument)).collect();
                    self.deduce_function(template, given, &types)
                }
            };
            let Some((function, cost)) = function.and_then(|id| Some((id, self.call_cost(id, arguments)?))) else {
                continue;
            };
            if cost < least {
                (least, plain, instances) = (cost, None, Vec::new());
            }
            match (candidate, &mut plain) {
                _ if cost > least => {}
                (Overload::Template(template), _) => instances.push((function, template)),
                (_, Some(first)) => first.ambiguous |= first.function != function,
                (_, None) => plain = Some(Choice { function, cost, ambiguous: false }),
            }
        }
        plain.or_else(|| {
            let best = self.most_special_function(&instances, arguments.len());
            Some(Choice { function: best.or(Some(instances.last()?.0))?, cost: least, ambiguous: best.is_none() })
        })
    }

    pub(super) fn call_overloads(
        &mut self,
        candidates: &[Overload],
        name: &str,
        object: Option<ExprId>,
        given: &[TemplateArgument],
        arguments: Vec<ExprId>,
        span: Span,
    ) -> Result<ExprId> {
        match self.best_overload(candidates, given, &arguments) {
            Some(choice) => self.call_choice(choice, name, object, arguments, span),
            None => Err(self.no_overload(name, &arguments, span)),
        }
    }

    fn default_argument(&mut self, parameter: VariableId) -> Result<Option<ExprId>> {
        if let (None, Some(&(at, scope))) = (self.program[parameter].initializer, self.unread_defaults.get(&parameter))
        {
            let ty = self.program[parameter].declaration.ty;
            let value = self.elsewhere(at, scope, |parser| parser.initializer(ty))?;
            self.program.variables[parameter.index()].initializer = Some(value);
        }
        Ok(self.program[parameter].initializer)
    }

    fn call_choice(
        &mut self,
        choice: Choice,
        name: &str,
        object: Option<ExprId>,
        mut arguments: Vec<ExprId>,
        span: Span,
    ) -> Result<ExprId> {
        let Choice { function, ambiguous, .. } = choice;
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
            let may_change =
                is_output || is_method && index == 0 || parameter.declaration.attribute("vk::ext_reference").is_some();
            let Some(&argument) = arguments.get(index) else {
                arguments.extend(self.default_argument(self.program[function].parameters[index])?);
                continue;
            };
            if !is_output || ty.numeric().is_none() {
                arguments[index] = self.convert(argument, ty)?;
            }
            if is_output && !self.program.types.contents(ty).resources && !self.context.is_unevaluated {
                self.require_writable(arguments[index])?;
            } else if may_change && let Ok(Some(variable)) = self.written_variable(arguments[index]) {
                self.note_write(variable, arguments[index]);
            }
        }
        if self.program[function].declaration.attribute("vk::ext_type_def").is_some() {
            return self.define_numbered_type(function, &arguments, span);
        } else if self.context.is_unevaluated {
        } else if let Some(body) = self.uncalled.remove(&function) {
            self.called.push((body, span));
        } else if self.program[function].body.is_none() {
            self.awaited.push((function, span));
        }
        self.instantiate(self.program[function].declaration.ty)?;
        let call = self.add(ExprKind::Call(function, arguments.into()), self.program[function].declaration.ty, span);
        Ok(match object {
            Some(object) if !is_method => self.add(ExprKind::Comma(object, call), self.ty(call), span),
            _ => call,
        })
    }

    /// The variable that a place is a part of, unless it lies in a resource.
    fn root_variable(&self, mut place: ExprId) -> Option<VariableId> {
        loop {
            match self.program[place].kind {
                ExprKind::Field(base, _) | ExprKind::Index(base, _) | ExprKind::Swizzle(base, _)
                    if self.program.types.object(self.ty(base)).is_none() =>
                {
                    place = base
                }
                ExprKind::Variable(variable) => return Some(variable),
                _ => return None,
            }
        }
    }

    /// Notes that a parameter which `place` is part of cannot be a copy of its argument.
    pub(super) fn require_identity(&mut self, place: ExprId) {
        if let Some(variable) = self.root_variable(place) {
            self.program.variables[variable.index()].needs_identity = true;
        }
    }

    /// Passes the need to be no copy from each parameter to the parameters that its arguments are parts of.
    pub(super) fn spread_identity(&mut self) {
        let variables = (0..self.program.variables.len()).map(VariableId::new);
        let mut waiting: Vec<VariableId> = variables.filter(|&id| self.program[id].needs_identity).collect();
        let mut passed: FxHashMap<VariableId, Vec<VariableId>> = FxHashMap::default();
        for expr in self.program.exprs.iter().take(if waiting.is_empty() { 0 } else { usize::MAX }) {
            let ExprKind::Call(function, arguments) = &expr.kind else { continue };
            for (&parameter, &argument) in self.program[*function].parameters.iter().zip(arguments) {
                // Any variable can be a reference, and so can a function's own copy of its input.
                let takes_copy = self.program[parameter].declaration.attribute("vk::ext_reference").is_some();
                let root = self.root_variable(argument);
                let root = root.filter(|&root| !takes_copy || self.program[root].declaration.is(Modifiers::OUT));
                passed.entry(parameter).or_default().extend(root);
            }
        }
        while let Some(parameter) = waiting.pop() {
            // A local may be a view of the inputs that it starts as.
            let Variable { storage, initializer, .. } = self.program[parameter];
            let source = initializer.filter(|_| storage == Storage::Local).and_then(|value| self.root_variable(value));
            let source = source.filter(|&source| !self.program[source].needs_identity);
            for root in passed.remove(&parameter).into_iter().flatten().chain(source) {
                self.program.variables[root.index()].needs_identity = true;
                waiting.push(root);
            }
        }
    }
}
