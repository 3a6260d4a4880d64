//! The instances of function templates, and their specialisations.
//!
//! Each declaration is a template of its own. An instance of one that has no body gets that of a namesake whose
//! instance has the same signature, once the whole source has been read.

use abreast_ir::Id;

use super::Parser;
use super::deduction::{covers, most_special};
use super::patterns::Pattern;
use super::scopes::{Overload, ScopeId};
use super::templates::{Bindings, TemplateId, Text};
use crate::ast::{Function, FunctionId};
use crate::objects::ObjectKind;
use crate::report::Result;
use crate::tokens::Token;
use crate::types::{StructId, TemplateArgument, Type};

impl<'a> Parser<'a> {
    /// The instance of a function template that a call with arguments of these types means, if there is one.
    pub(super) fn deduce_function(
        &mut self,
        id: TemplateId,
        given: &[TemplateArgument],
        types: &[Type],
    ) -> Option<FunctionId> {
        let text = self.templates[id].primary.clone();
        if text.head.is_qualified || given.len() > text.parameters.len() || types.len() > text.patterns.len() {
            return None;
        }
        let mut bindings: Bindings = vec![None; text.parameters.len()];
        let deduced = text.patterns.iter().zip(types).enumerate();
        let deduced = deduced.filter(|(_, (pattern, _))| pattern.shows_parameter_from(given.len()));
        // A literal adapts to the other arguments, so it speaks last and cannot disagree.
        let (exact, literals): (Vec<_>, Vec<_>) = deduced.partition(|&(_, (_, &ty))| ty == ty.concrete());
        let mut matched = Vec::new();
        for (index, (pattern, &ty)) in exact {
            matched.push((index, self.deduce_from_argument(pattern, ty, &mut bindings)?));
        }
        for (_, (pattern, ty)) in literals {
            self.deduce(pattern, TemplateArgument::Type(ty.concrete()), &mut bindings);
        }
        bindings.splice(..given.len(), given.iter().copied().map(Some));
        let function = self.function_instance(id, &text, bindings)?;
        let Function { parameters, is_method, .. } = &self.program[function];
        let is_as_deduced = |&(index, ty): &(usize, Type)| {
            let declared = parameters.get(index + usize::from(*is_method)).map(|&it| self.program[it].declaration.ty);
            let array = declared.and_then(|declared| self.program.types.array(declared));
            declared == Some(ty) || array.is_some_and(|array| array.length == 0)
        };
        matched.iter().all(is_as_deduced).then_some(function)
    }

    /// Matches an argument's type, or else what it holds as a constant buffer or one of its bases. Gives that type.
    fn deduce_from_argument(&self, pattern: &Pattern<'a>, ty: Type, bindings: &mut Bindings) -> Option<Type> {
        let before = bindings.clone();
        if self.deduce(pattern, TemplateArgument::Type(ty), bindings) {
            return Some(ty);
        }
        *bindings = before;
        let types = &self.program.types;
        let buffer =
            types.object(ty).filter(|it| matches!(it.kind, ObjectKind::ConstantBuffer | ObjectKind::TextureBuffer));
        let bases = types.fields(ty).iter().filter(|field| field.is_base).map(|field| field.declaration.ty);
        let mut others = buffer.map(|buffer| buffer.element).into_iter().chain(bases);
        others.find_map(|other| self.deduce_from_argument(pattern, other, bindings))
    }

    fn function_instance(&mut self, id: TemplateId, text: &Text<'a>, bindings: Bindings) -> Option<FunctionId> {
        let complete: Option<Vec<_>> = bindings.iter().copied().collect();
        if let Some(&known) = complete.and_then(|arguments| self.templates[id].functions.get(&arguments)) {
            return known;
        }
        let (scope, arguments) = self.tentatively(|parser| parser.bind_parameters(text, bindings, parser.span()))?;
        if let Some(&known) = self.templates[id].functions.get(&arguments) {
            return known;
        }
        // A result type that calls the function itself does not find this instance.
        self.templates[id].functions.insert(arguments.clone(), None);
        let owner = self.templates[id].home?.0;
        let instance = self.read_signature(text, scope, &arguments, owner, |parser, function, names| {
            let function = parser.new_function(function);
            parser.body(function, names).map(|()| function)
        });
        if let Some(function) = instance.filter(|_| !text.has_body) {
            self.undefined.insert(function, (id, arguments.clone()));
        }
        self.templates[id].functions.insert(arguments, instance);
        instance
    }

    /// Reads an instance's signature and goes on with `rest`, unless substitution fails.
    fn read_signature<T>(
        &mut self,
        text: &Text<'a>,
        scope: ScopeId,
        arguments: &[TemplateArgument],
        owner: Option<StructId>,
        rest: impl FnOnce(&mut Self, Function, Vec<Token<'a>>) -> Result<T>,
    ) -> Option<T> {
        self.tentatively(|parser| {
            parser.elsewhere(text.start, scope, |parser| {
                let attributes = parser.attributes()?;
                let specifiers = parser.specifiers(attributes)?;
                parser.at = text.head.rest;
                let (mut function, names) = parser.signature(&specifiers, text.head.name, owner)?;
                function.declaration.name = parser.full_name(&parser.instance_name(text.head.name, arguments));
                parser.complete_built_in(&mut function, text.head.name.text, arguments);
                rest(parser, function, names)
            })
        })
    }

    /// Gives an instance of a template that was only declared the body of its definition, if there is one.
    pub(super) fn find_definition(&mut self, declared: FunctionId) {
        let Some((id, arguments)) = self.undefined.remove(&declared) else { return };
        let own = self.templates[id].primary.clone();
        let namesakes = self.templates[id].home.map(|(_, overloads)| self.overloads[overloads].clone());
        for (overload, _) in namesakes.unwrap_or_default() {
            let Overload::Template(other) = overload else { continue };
            let text = self.templates[other].primary.clone();
            let is_alike = text.parameters.len() == arguments.len()
                && covers(&text.patterns, &own.patterns)
                && covers(&own.patterns, &text.patterns);
            if !text.has_body || !is_alike || self.program[declared].body.is_some() {
                continue;
            }
            let bindings = arguments.iter().copied().map(Some).collect();
            let Some((scope, _)) = self.tentatively(|parser| parser.bind_parameters(&text, bindings, parser.span()))
            else {
                continue;
            };
            self.read_signature(&text, scope, &arguments, None, |parser, function, names| {
                let is_same = parser.same_signature(&parser.program[declared], &function);
                if is_same { parser.define_function(declared, function, names) } else { Ok(()) }
            });
        }
    }

    /// Of instances that fit `count` arguments equally well, the one whose template is the most special.
    pub(super) fn most_special_function(
        &self,
        instances: &[(FunctionId, TemplateId)],
        count: usize,
    ) -> Option<FunctionId> {
        let text = |instance: &(FunctionId, TemplateId)| &*self.templates[instance.1].primary;
        let best = most_special(instances, |instance| &text(instance).patterns[..count]);
        // A declaration and its definition are one function, and the declaration has the defaults.
        let first = &self.program[best.first()?.0];
        let is_one = best.iter().filter(|instance| text(instance).has_body).count() <= 1
            && best.iter().all(|instance| self.same_signature(first, &self.program[instance.0]));
        is_one.then_some(best[0].0)
    }

    /// `template<>` and a function: the definition of one instance, or of a method of one struct's instance.
    pub(super) fn function_specialization(&mut self, owner: Option<StructId>) -> Result<()> {
        let attributes = self.attributes()?;
        let specifiers = self.specifiers(attributes)?;
        let (scope, name) = self.declared_name()?;
        let given = if self.is("<") { self.template_arguments()? } else { Vec::new() };
        self.declaring_in(scope, |parser| {
            let (mut function, names) = parser.signature(&specifiers, name, owner)?;
            let parameters = &function.parameters[usize::from(function.is_method)..];
            let types: Vec<Type> = parameters.iter().map(|&it| parser.program[it].declaration.ty).collect();
            let overloads = parser.overloads_named(name)?;
            let (mut method, mut instances) = (None, Vec::new());
            for (overload, _) in parser.overloads[overloads].clone() {
                match overload {
                    Overload::Function(id)
                        if given.is_empty() && parser.same_signature(&parser.program[id], &function) =>
                    {
                        method = Some(id);
                    }
                    Overload::Function(_) => {}
                    Overload::Template(template) => {
                        let instance = parser.deduce_function(template, &given, &types);
                        let same = instance.filter(|&id| parser.same_signature(&parser.program[id], &function));
                        instances.extend(same.map(|id| (id, template)));
                    }
                }
            }
            let Some(id) = parser.most_special_function(&instances, types.len()).or(method) else {
                return Err(parser.error(name.span, format!("no template `{}` has an instance like this", name.text)));
            };
            function.declaration.name = parser.program[id].declaration.name.clone();
            if parser.uncalled.remove(&id).is_some() {
                parser.program.functions[id.index()].body = None;
            }
            // A specialisation has its own attributes: it is not the instruction that its template is.
            parser.program.functions[id.index()].declaration.attributes.clear();
            parser.undefined.remove(&id);
            parser.specialized.insert(id);
            parser.define_function(id, function, names)
        })
    }
}
