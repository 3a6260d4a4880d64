//! The declarations of templates, their parameters, and their arguments.
//!
//! Nothing but the shape of a declaration is read until an instance is needed.

use std::rc::Rc;

use abreast_ir::ids;
use abreast_source::Span;
use rustc_hash::FxHashMap;

use super::Parser;
use super::declarations::Owner;
use super::patterns::{Pattern, plain_patterns};
use super::scopes::{Entity, Overload, OverloadsId, ScopeId};
use super::skipping::Head;
use crate::ast::{FunctionId, Modifiers, Number};
use crate::report::Result;
use crate::tokens::{Kind, Token};
use crate::types::{Scalar, Shape, StructId, TemplateArgument, Type};

ids! { TemplateId, }

/// The most tokens that all instances together may read.
const REPLAY_LIMIT: usize = 1 << 22;
/// The longest name that an instance is given. Names of nested instances would otherwise grow exponentially.
const NAME_LIMIT: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TemplateKind {
    Struct,
    Alias,
    Variable,
    Function,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Takes {
    Type,
    /// With the first token of its type.
    Value(usize),
    Template,
}

#[derive(Clone, Copy)]
pub struct Parameter<'a> {
    pub name: &'a str,
    takes: Takes,
    /// The first token of its default.
    default: Option<usize>,
}

/// What follows one `template<…>`: a template, a specialisation, or a member that is defined outside its struct.
pub struct Text<'a> {
    pub parameters: Vec<Parameter<'a>>,
    /// Where its names are looked up.
    pub scope: ScopeId,
    /// The token after the parameters.
    pub start: usize,
    pub head: Head<'a>,
    /// The `<` of the arguments that it applies to, unless it is a template itself.
    pub arguments: Option<usize>,
    /// Those arguments; or a function's parameters; or what an alias stands for.
    pub patterns: Vec<Pattern<'a>>,
    /// Whether it has a body in braces.
    pub has_body: bool,
}

pub struct Template<'a> {
    /// Its definition, or until then its declaration.
    pub primary: Rc<Text<'a>>,
    /// The declaration that states the defaults.
    pub interface: Rc<Text<'a>>,
    pub partial: Vec<Rc<Text<'a>>>,
    pub explicit: FxHashMap<Vec<TemplateArgument>, Rc<Text<'a>>>,
    /// A struct's members that are defined outside it.
    pub members: Vec<Rc<Text<'a>>>,
    /// A struct's instances whose bodies have been read.
    pub completed: Vec<StructId>,
    /// By their arguments, both as given and with the defaults.
    pub instances: FxHashMap<Vec<TemplateArgument>, Entity>,
    /// A function's instances; `None` where substitution fails.
    pub functions: FxHashMap<Vec<TemplateArgument>, Option<FunctionId>>,
    /// The struct that a function is a member of, and the functions that have its name.
    pub home: Option<(Option<StructId>, OverloadsId)>,
}

pub type Bindings = Vec<Option<TemplateArgument>>;

impl<'a> Parser<'a> {
    /// `template` `<` parameter,* `>` declaration
    pub(super) fn template_declaration(&mut self, owner: Owner) -> Result<()> {
        let keyword = self.advance();
        if self.options.version < 2021 && !self.options.lenient() {
            return Err(self.error(keyword.span, "templates need HLSL 2021; pass -HV 2021"));
        } else if !self.is("<") {
            // An explicit instantiation changes nothing, since each instance is made when it is needed.
            self.skip_item();
            return Ok(());
        }
        let parameters = self.template_parameters()?;
        let (start, head) = (self.at, self.scan_head()?);
        self.skip_item();
        let has_body = self.tokens[head.rest..self.at].iter().any(|token| token.text == "{");
        let (end, scope) = (self.at, self.context.scope);
        let mut text =
            Text { parameters, scope, start, head, arguments: head.arguments, patterns: Vec::new(), has_body };
        self.at = head.path;
        let (home, outer) = self.qualifiers(&text.parameters)?;
        self.at = start;
        if let Some((outer, arguments)) = outer {
            text.arguments = Some(arguments);
            self.outer_member(outer, text)?;
        } else if self.is("template") {
            return self.nested(|parser| parser.template_declaration(owner));
        } else if text.parameters.is_empty() && head.kind == TemplateKind::Function {
            return self.function_specialization(owner.as_struct());
        } else if text.parameters.is_empty() && head.arguments.is_none() {
            // A static member of one instance.
            return self.declaration_in(owner);
        } else {
            self.declaring_in(home, |parser| {
                text.scope = parser.context.scope;
                parser.add_template(text, owner.as_struct())
            })?;
        }
        self.at = end;
        Ok(())
    }

    fn add_template(&mut self, mut text: Text<'a>, owner: Option<StructId>) -> Result<()> {
        let Head { kind, name, rest, .. } = text.head;
        self.template_names.insert(name.text);
        let known = if let Some(Entity::Template(id)) = self.declared_here(name.text) { Some(id) } else { None };
        let known = known.filter(|&id| self.templates[id].primary.head.kind == kind && kind != TemplateKind::Alias);
        if let Some(arguments) = text.arguments {
            let message = || format!("`{}` is not a template that can be specialised in this way", name.text);
            let id = known.ok_or_else(|| self.error(name.span, message()))?;
            return self.add_specialization(id, text, arguments);
        }
        text.patterns = match kind {
            TemplateKind::Function => self.patterns_at(rest, &text.parameters),
            TemplateKind::Alias => {
                self.at = rest;
                self.skip_attributes();
                self.expect("=")?;
                vec![self.pattern(&text.parameters, ";")]
            }
            TemplateKind::Struct | TemplateKind::Variable => plain_patterns(text.parameters.len()),
        };
        let text = Rc::new(text);
        if let Some(id) = known {
            return self.redeclare_template(id, text);
        }
        let id = self.new_template(text);
        if kind != TemplateKind::Function {
            return self.declare(name.text, name.span, Entity::Template(id));
        }
        let overloads = self.overloads_named(name)?;
        self.templates[id].home = Some((owner, overloads));
        self.add_overload(overloads, Overload::Template(id));
        Ok(())
    }

    fn new_template(&mut self, primary: Rc<Text<'a>>) -> TemplateId {
        let (partial, explicit, members, completed, instances, functions) = Default::default();
        let (interface, home) = (primary.clone(), None);
        let template =
            Template { primary, interface, partial, explicit, members, completed, instances, functions, home };
        self.templates.push(template)
    }

    fn redeclare_template(&mut self, id: TemplateId, text: Rc<Text<'a>>) -> Result<()> {
        let (template, name) = (&mut self.templates[id], text.head.name);
        if text.parameters.len() != template.primary.parameters.len() {
            return Err(self.error(name.span, format!("`{}` was declared with other parameters", name.text)));
        } else if text.has_body && template.primary.has_body {
            return Err(self.error(name.span, format!("`{}` is already defined", name.text)));
        }
        let defaults = |text: &Text<'_>| text.parameters.iter().filter(|it| it.default.is_some()).count();
        if defaults(&text) > defaults(&template.interface) {
            template.interface = text.clone();
        }
        if !template.primary.has_body {
            template.primary = text;
        }
        Ok(())
    }

    fn add_specialization(&mut self, id: TemplateId, mut text: Text<'a>, open: usize) -> Result<()> {
        text.patterns = self.patterns_at(open, &text.parameters);
        if !text.parameters.is_empty() {
            self.templates[id].partial.push(text.into());
            return Ok(());
        }
        self.at = open;
        let given = self.template_arguments()?;
        let arguments = self.complete_arguments(id, given, text.head.name.span)?;
        let explicit = &mut self.templates[id].explicit;
        if !explicit.get(&arguments).is_some_and(|known| known.has_body) {
            explicit.insert(arguments, text.into());
        }
        Ok(())
    }

    /// Notes a member of a struct template that is defined outside it, and defines it for the instances so far.
    fn outer_member(&mut self, id: TemplateId, mut text: Text<'a>) -> Result<()> {
        text.patterns = text.arguments.map(|open| self.patterns_at(open, &text.parameters)).unwrap_or_default();
        let text = Rc::new(text);
        self.templates[id].members.push(text.clone());
        self.templates[id].completed.clone().into_iter().try_for_each(|instance| self.define_member(instance, &text))
    }

    fn template_parameters(&mut self) -> Result<Vec<Parameter<'a>>> {
        self.expect("<")?;
        let mut parameters = Vec::new();
        while !self.eat(">") {
            parameters.push(self.template_parameter()?);
            if !self.is(">") {
                self.expect(",")?;
            }
        }
        Ok(parameters)
    }

    /// parameter: ((`template` `<` … `>`)? (`typename` | `class`) | type) name? (`=` argument)?
    fn template_parameter(&mut self) -> Result<Parameter<'a>> {
        let first = self.at;
        let takes = match self.text() {
            "template" => Takes::Template,
            "typename" | "class" if self.ahead(1).text != "::" && !matches!(self.ahead(2).text, "::" | "<") => {
                Takes::Type
            }
            _ => Takes::Value(first),
        };
        while !matches!(self.text(), "," | ">" | "=" | ";" | "") {
            if self.is("...") {
                return Err(self.error(self.span(), "HLSL has no variadic templates"));
            }
            self.skip_piece();
        }
        let (before, last) = (self.tokens[self.at - 2], self.tokens[self.at - 1]);
        let is_named = self.at > first + 1 && last.kind == Kind::Name && !matches!(before.text, "::" | "const");
        let is_named = is_named && !(before.text == "unsigned" && last.text == "int");
        let name = if is_named { last.text } else { "" };
        if takes == Takes::Template {
            self.template_names.insert(name);
        }
        let default = self.eat("=").then_some(self.at);
        self.skip_list_item(">");
        Ok(Parameter { name, takes, default })
    }

    /// `<` (type-name | template-name | expression),* `>`
    pub(super) fn template_arguments(&mut self) -> Result<Vec<TemplateArgument>> {
        self.expect("<")?;
        let mut arguments = Vec::new();
        while !self.eat(">") {
            arguments.push(self.nested(Self::template_argument)?);
            if !self.is(">") {
                self.expect(",")?;
            }
        }
        Ok(arguments)
    }

    /// The arguments of a built-in template, to which `const` means nothing, and which looks inside its types.
    pub(super) fn plain_arguments(&mut self, mut arguments: Vec<TemplateArgument>) -> Result<Vec<TemplateArgument>> {
        for argument in &mut arguments {
            if let TemplateArgument::Type(ty) | TemplateArgument::Const(ty) = *argument {
                self.instantiate(ty)?;
                *argument = TemplateArgument::Type(ty);
            }
        }
        Ok(arguments)
    }

    fn template_argument(&mut self) -> Result<TemplateArgument> {
        let start = self.at;
        if let Some(specifiers) = self.try_specifiers(Vec::new())?.filter(|_| !self.is("(")) {
            let (ty, is_const) = (self.lengths(specifiers.ty)?, specifiers.modifiers.contains(Modifiers::CONST));
            return Ok(if is_const { TemplateArgument::Const(ty) } else { TemplateArgument::Type(ty) });
        }
        self.at = start;
        if (self.token().kind == Kind::Name || self.is("::"))
            && let Some(Entity::Template(id)) = self.path()?.entity
        {
            return Ok(TemplateArgument::Template(id.0));
        }
        self.at = start;
        let outer = std::mem::replace(&mut self.context.in_template_arguments, true);
        let value = self.constant_integer();
        self.context.in_template_arguments = outer;
        Ok(TemplateArgument::Value(value?.0))
    }

    /// The template that a name followed by `<` means. Within a template's instance, its name is also the instance's.
    pub(super) fn template_of(&self, entity: Entity) -> Option<TemplateId> {
        match entity {
            Entity::Template(id) => Some(id),
            Entity::Type(Type::Struct(id), _) => self.structs[id].instance.as_ref().map(|instance| instance.template),
            _ => None,
        }
    }

    /// All of a template's arguments, given the first ones.
    pub(super) fn complete_arguments(
        &mut self,
        id: TemplateId,
        given: Vec<TemplateArgument>,
        span: Span,
    ) -> Result<Vec<TemplateArgument>> {
        let interface = self.templates[id].interface.clone();
        Ok(self.bind_parameters(&interface, given.into_iter().map(Some).collect(), span)?.1)
    }

    /// Makes a scope in which the parameters have their arguments, or else their defaults.
    pub(super) fn bind_parameters(
        &mut self,
        text: &Text<'a>,
        bindings: Bindings,
        span: Span,
    ) -> Result<(ScopeId, Vec<TemplateArgument>)> {
        let name = text.head.name.text;
        if self.replayed > REPLAY_LIMIT {
            return Err(self.report.fatal(span, format!("templates expand to more than {REPLAY_LIMIT} tokens")));
        } else if bindings.len() > text.parameters.len() {
            return Err(self.error(span, format!("too many template arguments for `{name}`")));
        }
        let scope = self.new_scope(text.scope, "");
        (self.scopes[scope].in_template, self.scopes[scope].holds_parameters) = (true, true);
        let mut arguments = Vec::new();
        for (index, parameter) in text.parameters.iter().enumerate() {
            let argument = match (bindings.get(index), parameter.default) {
                (Some(&Some(argument)), _) => argument,
                (_, Some(default)) => self.elsewhere(default, scope, Self::template_argument)?,
                _ => return Err(self.error(span, format!("`{name}` needs an argument for `{}`", parameter.name))),
            };
            let Some((argument, entity)) = self.accept(parameter.takes, argument, scope)? else {
                let wanted = match parameter.takes {
                    Takes::Type => "a type",
                    Takes::Value(_) => "an integer",
                    Takes::Template => "a template",
                };
                return Err(self.error(span, format!("argument {} of `{name}` must be {wanted}", index + 1)));
            };
            self.define(scope, parameter.name, entity);
            arguments.push(argument);
        }
        Ok((scope, arguments))
    }

    /// An argument as its parameter takes it, and what the parameter's name then means.
    fn accept(
        &mut self,
        takes: Takes,
        argument: TemplateArgument,
        scope: ScopeId,
    ) -> Result<Option<(TemplateArgument, Entity)>> {
        Ok(match (takes, argument) {
            (Takes::Type, TemplateArgument::Type(ty)) => Some((argument, Entity::Type(ty, Modifiers::empty()))),
            (Takes::Type, TemplateArgument::Const(ty)) => Some((argument, Entity::Type(ty, Modifiers::CONST))),
            (Takes::Template, TemplateArgument::Template(id)) => Some((argument, Entity::Template(TemplateId(id)))),
            (Takes::Template, TemplateArgument::Type(ty)) => self
                .template_of(Entity::Type(ty, Modifiers::empty()))
                .map(|id| (TemplateArgument::Template(id.0), Entity::Template(id))),
            (Takes::Value(at), TemplateArgument::Value(value)) => {
                let ty = self.elsewhere(at, scope, |parser| parser.specifiers(Vec::new()))?.ty;
                let integer = ty.numeric().filter(|it| it.shape == Shape::Scalar && !it.scalar.is_float());
                let number = integer.map(|integer| Number::Int(value).convert(Scalar::Int64, integer.scalar));
                number.map(|number| (TemplateArgument::Value(number.integer()), Entity::Constant(number, ty)))
            }
            _ => None,
        })
    }

    pub(super) fn argument_names(&self, arguments: &[TemplateArgument]) -> String {
        let name = |&argument: &TemplateArgument| match argument {
            TemplateArgument::Type(ty) => self.type_name(ty),
            TemplateArgument::Const(ty) => format!("const {}", self.type_name(ty)),
            TemplateArgument::Value(value) => value.to_string(),
            TemplateArgument::Template(id) => self.templates[TemplateId(id)].primary.head.name.text.into(),
        };
        arguments.iter().map(name).collect::<Vec<_>>().join(", ")
    }

    pub(super) fn instance_name(&self, name: Token<'a>, arguments: &[TemplateArgument]) -> String {
        let names = self.argument_names(arguments);
        format!("{}<{}>", name.text, if names.len() > NAME_LIMIT { "..." } else { &names })
    }

    /// Runs `attempt`, and forgets its errors: a substitution that fails only rules a candidate out.
    pub(super) fn tentatively<T>(&mut self, attempt: impl FnOnce(&mut Self) -> Result<T>) -> Option<T> {
        let mark = self.report.mark();
        let result = attempt(self).ok();
        if result.is_none() {
            self.report.rewind(mark);
        }
        result
    }
}
