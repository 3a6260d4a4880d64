//! The instances of struct, alias and variable templates.
//!
//! Naming a struct's instance only makes its type. Its specialisation is chosen, and its body read, when something
//! first needs its members.

use std::rc::Rc;

use abreast_ir::Id;
use abreast_source::Span;

use super::Parser;
use super::deduction::{covers, most_special};
use super::scopes::{Entity, ScopeId};
use super::templates::{TemplateId, TemplateKind, Text};
use crate::ast::{Modifiers, Storage};
use crate::report::Result;
use crate::types::{StructId, TemplateArgument, Type};

/// Where a struct came from.
pub struct Instance<'a> {
    pub template: TemplateId,
    pub arguments: Vec<TemplateArgument>,
    /// The definition that it was made from, once it has been.
    text: Option<Rc<Text<'a>>>,
}

impl<'a> Parser<'a> {
    /// What `name<given…>` means.
    pub(super) fn instance(&mut self, id: TemplateId, given: Vec<TemplateArgument>, span: Span) -> Result<Entity> {
        if let Some(&known) = self.templates[id].instances.get(&given) {
            return Ok(known);
        }
        let mark = self.report.mark();
        let result = self.new_instance(id, given, span);
        let name = self.templates[id].primary.head.name.text;
        self.report.add_note(mark, span, || format!("in this instance of `{name}`"));
        result
    }

    fn new_instance(&mut self, id: TemplateId, given: Vec<TemplateArgument>, span: Span) -> Result<Entity> {
        let interface = self.templates[id].interface.clone();
        let (scope, arguments) = self.bind_parameters(&interface, given.iter().copied().map(Some).collect(), span)?;
        let entity = match (self.templates[id].instances.get(&arguments), interface.head.kind) {
            (Some(&known), _) => known,
            (_, TemplateKind::Alias) => self.elsewhere(interface.head.rest, scope, Self::aliased_type)?,
            (_, TemplateKind::Variable) => self.variable_instance(id, &arguments, span)?,
            _ => {
                let name = self.instance_name(interface.head.name, &arguments);
                let made = self.new_struct(interface.scope, &name, interface.head.name.span);
                self.structs[made].instance = Some(Instance { template: id, arguments: arguments.clone(), text: None });
                Entity::Type(Type::Struct(made), Modifiers::empty())
            }
        };
        self.templates[id].instances.extend([(given, entity), (arguments, entity)]);
        Ok(entity)
    }

    /// Reads the body of a struct that is the instance of a template, unless it has been read or there is none yet.
    #[inline]
    pub(super) fn instantiate(&mut self, ty: Type) -> Result<()> {
        match ty {
            Type::Struct(id) if self.structs[id].instance.as_ref().is_some_and(|it| it.text.is_none()) => {
                let (mark, span) = (self.report.mark(), self.tokens[self.at - 1].span);
                let result = self.read_instance(id, span);
                let types = &self.program.types;
                self.report.add_note(mark, span, || format!("in `{}`, which is needed here", types.name(ty)));
                // These are errors even while a substitution is only being tried.
                self.report.keep(mark);
                result
            }
            _ => Ok(()),
        }
    }

    fn read_instance(&mut self, id: StructId, span: Span) -> Result<()> {
        let Some(Instance { template, ref arguments, .. }) = self.structs[id].instance else { return Ok(()) };
        let (text, scope) = self.choose_text(template, &arguments.clone(), span)?;
        // Choosing may have needed this very instance.
        let Some(instance) = self.structs[id].instance.as_mut().filter(|it| text.has_body && it.text.is_none()) else {
            return Ok(());
        };
        instance.text = Some(text.clone());
        self.define(scope, text.head.name.text, Entity::Type(Type::Struct(id), Modifiers::empty()));
        let members = &mut self.scopes[self.structs[id].scope];
        (members.parent, members.in_template) = (Some(scope), true);
        self.program.types.structs[id.index()].span = text.head.name.span;
        self.elsewhere(text.head.rest, scope, |parser| parser.struct_body(id))?;
        self.templates[template].completed.push(id);
        self.templates[template].members.clone().iter().try_for_each(|member| self.define_member(id, member))
    }

    /// The most special definition that fits the arguments, and the scope of its parameters.
    fn choose_text(
        &mut self,
        id: TemplateId,
        arguments: &[TemplateArgument],
        span: Span,
    ) -> Result<(Rc<Text<'a>>, ScopeId)> {
        if let Some(text) = self.templates[id].explicit.get(arguments).cloned() {
            let scope = self.bind_parameters(&text, Vec::new(), span)?.0;
            return Ok((text, scope));
        }
        let mut fitting = Vec::new();
        for text in self.templates[id].partial.clone() {
            fitting.extend(self.fit(id, &text, arguments).map(|scope| (text, scope)));
        }
        // A declaration gives way to its definition.
        let defined: Vec<_> = fitting.iter().filter(|it| it.0.has_body).map(|it| it.0.clone()).collect();
        fitting.retain(|it| it.0.has_body || defined.iter().all(|other| other.patterns != it.0.patterns));
        match most_special(&fitting, |it| &it.0.patterns)[..] {
            [best] => Ok(best.clone()),
            _ if fitting.is_empty() => {
                let primary = self.templates[id].primary.clone();
                let scope = self.bind_parameters(&primary, arguments.iter().copied().map(Some).collect(), span)?.0;
                Ok((primary, scope))
            }
            _ => {
                let name = self.instance_name(fitting[0].0.head.name, arguments);
                Err(self.error(span, format!("two specialisations fit `{name}` equally well")))
            }
        }
    }

    /// The scope in which a text's parameters make it apply to the arguments, if any do.
    fn fit(&mut self, id: TemplateId, text: &Text<'a>, arguments: &[TemplateArgument]) -> Option<ScopeId> {
        let (mut bindings, open, span) = (vec![None; text.parameters.len()], text.arguments?, text.head.name.span);
        if !self.deduce_all(&text.patterns, arguments, &mut bindings) {
            return None;
        }
        let (scope, spelled) = self.tentatively(|parser| {
            let scope = parser.bind_parameters(text, bindings, span)?.0;
            let spelled = parser.elsewhere(open, scope, Self::template_arguments)?;
            Ok((scope, if spelled == arguments { spelled } else { parser.complete_arguments(id, spelled, span)? }))
        })?;
        (spelled == arguments).then_some(scope)
    }

    /// Reads a member's definition for one instance, if it belongs to the specialisation that the instance is from.
    pub(super) fn define_member(&mut self, id: StructId, member: &Text<'a>) -> Result<()> {
        let Some(Instance { template, arguments, text: Some(text) }) = &self.structs[id].instance else {
            return Ok(());
        };
        if !covers(&text.patterns, &member.patterns) || !covers(&member.patterns, &text.patterns) {
            return Ok(());
        }
        match self.fit(*template, member, &arguments.clone()) {
            Some(scope) => self.elsewhere(member.start, scope, Self::declaration),
            None => Ok(()),
        }
    }

    fn variable_instance(&mut self, id: TemplateId, arguments: &[TemplateArgument], span: Span) -> Result<Entity> {
        let (text, scope) = self.choose_text(id, arguments, span)?;
        let (name, declared_at) = (self.instance_name(text.head.name, arguments), text.head.name.span);
        let read = |parser: &mut Self| {
            let attributes = parser.attributes()?;
            let specifiers = parser.specifiers(attributes)?;
            parser.at = text.head.rest;
            let declaration = parser.declarator(&specifiers, &parser.full_name(&name), declared_at)?;
            let is_member = parser.scopes[parser.home_of(text.scope)].of_struct.is_some();
            let storage = match declaration.modifiers {
                modifiers if modifiers.contains(Modifiers::GROUPSHARED) => Storage::GroupShared,
                modifiers if modifiers.contains(Modifiers::STATIC) || is_member || text.arguments.is_some() => {
                    Storage::Static
                }
                _ => return Err(parser.error(declared_at, "a variable template must be `static` or `groupshared`")),
            };
            let variable = parser.new_variable(declaration, storage);
            parser.initialize(variable)?;
            parser.require_complete(parser.program[variable].declaration.ty, declared_at)?;
            parser.expect(";").map(|()| Entity::Variable(variable))
        };
        self.elsewhere(text.start, scope, read)
    }
}
