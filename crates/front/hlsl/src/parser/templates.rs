//! Templates of structs, aliases and functions: their declarations and instances.

use abreast_ir::ids;
use abreast_source::Span;
use rustc_hash::FxHashMap;

use super::Parser;
use super::declarations::Owner;
use super::scopes::{Entity, Overload, ScopeId};
use crate::ast::{FunctionId, Modifiers, Number};
use crate::report::Result;
use crate::tokens::{Kind, Token};
use crate::types::{Shape, StructId, TemplateArgument, Type};

ids! { TemplateId, }

/// The most tokens that all instances together may read.
const REPLAY_LIMIT: usize = 1 << 22;
/// The longest name that an instance is given. Names of nested instances would otherwise grow exponentially.
const NAME_LIMIT: usize = 200;

#[derive(Clone, Copy)]
pub struct Parameter<'a> {
    pub name: &'a str,
    /// The first token of a value parameter's type.
    value_type: Option<usize>,
    /// The first token of its default.
    default: Option<usize>,
}

/// The parameters of `template<…>`, and the token where reading resumes once they are bound.
#[derive(Clone)]
struct Pattern<'a> {
    parameters: Vec<Parameter<'a>>,
    start: usize,
}

pub struct Template<'a> {
    name: Token<'a>,
    scope: ScopeId,
    /// Resumes after the name of a struct or alias, or at the start of a function's declaration.
    primary: Pattern<'a>,
    /// The struct that a function template is a member of.
    owner: Option<StructId>,
    /// A struct's specialisations, which resume at their `<`.
    specializations: Vec<Pattern<'a>>,
    /// A struct's members that are defined outside it.
    members: Vec<Pattern<'a>>,
    /// A function's specialisations, with the arguments that they spell out.
    explicit: Vec<(Vec<TemplateArgument>, FunctionId)>,
    types: FxHashMap<Vec<TemplateArgument>, Entity>,
    functions: FxHashMap<Vec<TemplateArgument>, Option<FunctionId>>,
}

pub type Bindings = Vec<Option<TemplateArgument>>;

impl<'a> Parser<'a> {
    /// `template` `<` parameter,* `>` declaration
    pub(super) fn template_declaration(&mut self, owner: Owner) -> Result<()> {
        let keyword = self.advance();
        if self.options.version < 2021 && !self.options.lenient() {
            return Err(self.error(keyword.span, "templates need HLSL 2021; pass -HV 2021"));
        }
        let parameters = self.template_parameters()?;
        let start = self.at;
        let owner = if let Owner::Struct(id) = owner { Some(id) } else { None };
        if matches!(self.text(), "struct" | "class" | "using")
            && matches!(self.ahead(2).text, "{" | ":" | ";" | "<" | "=")
        {
            self.advance();
            let name = self.name()?;
            let pattern = Pattern { parameters, start: self.at };
            match self.declared_here(name.text) {
                Some(Entity::Template(id)) if self.is("<") => self.templates[id].specializations.push(pattern),
                _ if self.is("<") => return Err(self.error(name.span, format!("`{}` is not a template", name.text))),
                Some(Entity::Template(_)) if self.is(";") => {}
                Some(Entity::Template(id)) => self.redeclare_template(id, pattern),
                _ => {
                    let id = self.new_template(name, pattern, None);
                    self.declare(name.text, name.span, Entity::Template(id))?;
                }
            }
            self.skip_item();
            return Ok(());
        }
        let (name, qualifier) = self.scan_to_name()?;
        self.at = start;
        let pattern = Pattern { parameters, start };
        if pattern.parameters.is_empty() && qualifier.is_none() {
            return self.function_specialization(owner);
        } else if pattern.parameters.is_empty() {
            return self.declaration();
        } else if let Some(qualifier) = qualifier {
            self.outer_member(qualifier, name, pattern)?;
        } else {
            let overloads = self.overloads_named(name)?;
            match self.declared_template(&self.overloads[overloads].clone(), &pattern) {
                Some(id) => self.redeclare_template(id, pattern),
                None => {
                    let id = self.new_template(name, pattern, owner);
                    self.overloads[overloads].push(Overload::Template(id));
                }
            }
        }
        self.skip_item();
        Ok(())
    }

    fn new_template(&mut self, name: Token<'a>, primary: Pattern<'a>, owner: Option<StructId>) -> TemplateId {
        let (specializations, members, explicit, types, functions) = Default::default();
        let scope = self.context.scope;
        self.templates.push(Template {
            name,
            scope,
            primary,
            owner,
            specializations,
            members,
            explicit,
            types,
            functions,
        })
    }

    /// The function template that was declared, without a body, by the same tokens as start `pattern`.
    fn declared_template(&self, overloads: &[Overload], pattern: &Pattern<'a>) -> Option<TemplateId> {
        overloads.iter().find_map(|&overload| {
            let Overload::Template(id) = overload else { return None };
            let header = |start: usize| {
                let tokens = self.tokens[start..].iter().map(|token| token.text);
                tokens.take_while(|&text| text != ";" && text != "{").filter(|&text| matches!(text, "," | "(" | "<"))
            };
            let earlier = &self.templates[id].primary;
            let end = self.tokens[earlier.start..].iter().find(|token| matches!(token.text, ";" | "{"))?;
            (end.text == ";" && header(earlier.start).eq(header(pattern.start))).then_some(id)
        })
    }

    /// Replaces a template's declaration by its definition.
    fn redeclare_template(&mut self, id: TemplateId, mut pattern: Pattern<'a>) {
        for (new, old) in pattern.parameters.iter_mut().zip(&self.templates[id].primary.parameters) {
            new.default = new.default.or(old.default);
        }
        self.templates[id].primary = pattern;
        // Calls so far used the declaration, and now get their bodies.
        let mut instances: Vec<_> = std::mem::take(&mut self.templates[id].functions).into_iter().collect();
        instances.sort_by_key(|instance| instance.1);
        for (arguments, declared) in instances {
            if let Some(declared) = declared
                && let Some(defined) = self.function_instance(id, arguments.clone())
                && let Some(mut body) = self.uncalled.remove(&defined)
            {
                self.program.functions.swap(declared.0 as usize, defined.0 as usize);
                self.templates[id].functions.insert(arguments, Some(declared));
                body.function = declared;
                self.called.push(body);
            }
        }
    }

    /// A member of a struct template that is defined outside it.
    fn outer_member(&mut self, qualifier: Token<'a>, name: Token<'a>, pattern: Pattern<'a>) -> Result<()> {
        let Some(Entity::Template(id)) = self.lookup(qualifier.text) else {
            return Err(self.error(name.span, "define this function template where it is declared"));
        };
        self.templates[id].members.push(pattern.clone());
        let known = self.structs.items.iter().filter_map(|info| info.instance_of.clone().filter(|of| of.0 == id));
        for (_, arguments) in known.collect::<Vec<_>>() {
            self.define_member(id, &pattern, &arguments)?;
        }
        Ok(())
    }

    fn define_member(&mut self, id: TemplateId, member: &Pattern<'a>, arguments: &[TemplateArgument]) -> Result<()> {
        let bindings = arguments.iter().copied().map(Some).collect();
        let (scope, _) = self.bind_parameters(id, &member.parameters, bindings, self.templates[id].name.span)?;
        self.elsewhere(member.start, scope, Self::declaration)
    }

    /// Finds the name that a declaration declares, and the name before its `::`, without knowing any types.
    fn scan_to_name(&mut self) -> Result<(Token<'a>, Option<Token<'a>>)> {
        let (mut name, mut qualifier, mut qualified) = (None, None, false);
        loop {
            let mut token = self.token();
            match token.text {
                "(" | "=" | ";" | "{" | "" => break,
                "<" => self.skip_angles(),
                "__decltype" => {
                    self.advance();
                    self.skip_group();
                }
                "::" => qualified = self.advance().kind != Kind::End,
                _ if token.kind == Kind::Name || token.text == "operator" => {
                    self.advance();
                    if token.text == "operator" {
                        token.text = self.operator_name()?;
                    }
                    qualifier = name.replace(token).filter(|_| std::mem::take(&mut qualified));
                }
                _ => self.skip_group(),
            }
        }
        match name {
            Some(name) if self.is("(") || qualifier.is_some() => Ok((name, qualifier)),
            _ => Err(self.error(self.span(), "a template must be a struct, an alias or a function")),
        }
    }

    fn function_specialization(&mut self, owner: Option<StructId>) -> Result<()> {
        let attributes = self.attributes()?;
        let specifiers = self.specifiers(attributes)?;
        let name = self.declared_name()?.1;
        let arguments = if self.is("<") { self.template_arguments()? } else { Vec::new() };
        let (function, names) = self.signature(&specifiers, name, owner)?;
        let function = self.new_function(function);
        let overloads = self.overloads_named(name)?;
        for &overload in &self.overloads[overloads] {
            if let Overload::Template(id) = overload {
                self.templates[id].explicit.push((arguments.clone(), function));
            }
        }
        self.body(function, names)
    }

    fn template_parameters(&mut self) -> Result<Vec<Parameter<'a>>> {
        self.expect("<")?;
        let mut parameters = Vec::new();
        while !self.eat(">") {
            let is_type = matches!(self.text(), "typename" | "class") && !matches!(self.ahead(2).text, "::" | "<");
            let mut parameter = Parameter { name: "", value_type: (!is_type).then_some(self.at), default: None };
            let first = self.at;
            while !matches!(self.text(), "," | ">" | "=" | "") {
                parameter.name = if self.at > first && self.token().kind == Kind::Name { self.text() } else { "" };
                if self.is("<") { self.skip_angles() } else { self.skip_group() }
            }
            if self.eat("=") {
                parameter.default = Some(self.at);
                self.skip_list_item();
            }
            parameters.push(parameter);
            if !self.is(">") {
                self.expect(",")?;
            }
        }
        Ok(parameters)
    }

    /// Skips to the end of a template argument or a function's parameter.
    pub(super) fn skip_list_item(&mut self) {
        while !matches!(self.text(), "," | ">" | ")" | "") {
            if self.is("<") { self.skip_angles() } else { self.skip_group() }
        }
    }

    /// `<` (type-name | expression),* `>`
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

    fn template_argument(&mut self) -> Result<TemplateArgument> {
        let start = self.at;
        if let Some(ty) = self.try_type_name()?.filter(|_| !self.is("(")) {
            return Ok(TemplateArgument::Type(ty));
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
            Entity::Type(Type::Struct(id), _) => self.structs[id].instance_of.as_ref().map(|of| of.0),
            _ => None,
        }
    }

    /// Makes a scope in which the parameters have their arguments, or else their defaults.
    fn bind_parameters(
        &mut self,
        id: TemplateId,
        parameters: &[Parameter<'a>],
        bindings: Bindings,
        span: Span,
    ) -> Result<(ScopeId, Vec<TemplateArgument>)> {
        let Template { name, scope, .. } = self.templates[id];
        if self.replayed > REPLAY_LIMIT {
            return Err(self.report.fatal(span, format!("templates expand to more than {REPLAY_LIMIT} tokens")));
        } else if bindings.len() > parameters.len() {
            return Err(self.error(span, format!("too many template arguments for `{}`", name.text)));
        }
        let scope = self.new_scope(scope, "");
        self.scopes[scope].in_template = true;
        let mut arguments = Vec::new();
        for (index, parameter) in parameters.iter().enumerate() {
            let argument = match (bindings.get(index), parameter.default) {
                (Some(&Some(argument)), _) => argument,
                (_, Some(default)) => self.elsewhere(default, scope, Self::template_argument)?,
                _ => {
                    return Err(self.error(span, format!("`{}` needs an argument for `{}`", name.text, parameter.name)));
                }
            };
            let entity = match (argument, parameter.value_type) {
                (TemplateArgument::Type(ty), None) => Some(Entity::Type(ty, Modifiers::empty())),
                (TemplateArgument::Value(value), Some(at)) => {
                    let ty = self.elsewhere(at, scope, |parser| parser.specifiers(Vec::new()))?.ty;
                    let scalar = ty.numeric().filter(|n| n.shape == Shape::Scalar).map(|numeric| numeric.scalar);
                    scalar.map(|scalar| Entity::Constant(Number::Int(value).convert(scalar, scalar), ty))
                }
                _ => None,
            };
            let Some(entity) = entity else {
                let wanted = if parameter.value_type.is_some() { "an integer" } else { "a type" };
                return Err(self.error(span, format!("argument {} of `{}` must be {wanted}", index + 1, name.text)));
            };
            self.scopes[scope].names.insert(parameter.name, entity);
            arguments.push(argument);
        }
        Ok((scope, arguments))
    }

    pub(super) fn instantiate_type(
        &mut self,
        id: TemplateId,
        given: Vec<TemplateArgument>,
        span: Span,
    ) -> Result<Entity> {
        if let Some(&known) = self.templates[id].types.get(&given) {
            return Ok(known);
        }
        let Pattern { parameters, mut start } = self.templates[id].primary.clone();
        let (mut scope, arguments) =
            self.bind_parameters(id, &parameters, given.into_iter().map(Some).collect(), span)?;
        if let Some(&known) = self.templates[id].types.get(&arguments) {
            return Ok(known);
        }
        if self.tokens[start].text == "=" {
            let alias = self.elsewhere(start + 1, scope, Self::aliased_type)?;
            self.templates[id].types.insert(arguments, alias);
            return Ok(alias);
        }
        // Of the specialisations that fit, the one that leaves the least open is taken for the most special.
        let mut specializations = self.templates[id].specializations.clone();
        specializations.sort_by_key(|pattern| pattern.parameters.len());
        let special = specializations.iter().find_map(|pattern| self.match_specialization(id, pattern, &arguments));
        (scope, start) = special.unwrap_or((scope, start));
        let name = self.templates[id].name;
        let struct_id = self.new_struct(scope, &self.instance_name(name.text, &arguments), name.span);
        let entity = Entity::Type(Type::Struct(struct_id), Modifiers::empty());
        self.scopes[scope].names.insert(name.text, entity);
        self.structs[struct_id].instance_of = Some((id, arguments.clone()));
        if self.tokens[start].text != ";" {
            self.templates[id].types.insert(arguments.clone(), entity);
            self.elsewhere(start, scope, |parser| parser.struct_body(struct_id))?;
            for member in self.templates[id].members.clone().iter().filter(|_| special.is_none()) {
                self.define_member(id, member, &arguments)?;
            }
        }
        Ok(entity)
    }

    fn instance_name(&self, name: &str, arguments: &[TemplateArgument]) -> String {
        let names: Vec<String> = arguments.iter().map(|&each| self.program.types.argument_name(each)).collect();
        let names = names.join(", ");
        format!("{name}<{}>", if names.len() > NAME_LIMIT { "..." } else { &names })
    }

    /// Runs `attempt`, and forgets its errors: a substitution that fails only rules a candidate out.
    fn tentatively<T>(&mut self, attempt: impl FnOnce(&mut Self) -> Result<T>) -> Option<T> {
        let mark = self.report.mark();
        let result = attempt(self).ok();
        if result.is_none() {
            self.report.rewind(mark);
        }
        result
    }

    /// The scope and first token of a specialisation's body, if it fits the arguments.
    fn match_specialization(
        &mut self,
        id: TemplateId,
        pattern: &Pattern<'a>,
        arguments: &[TemplateArgument],
    ) -> Option<(ScopeId, usize)> {
        let mut bindings = vec![None; pattern.parameters.len()];
        let back = std::mem::replace(&mut self.at, pattern.start);
        self.deduce_arguments(&pattern.parameters, arguments, &mut bindings);
        self.at = back;
        let (scope, spelled, start) = self.tentatively(|parser| {
            let span = parser.span();
            let (scope, _) = parser.bind_parameters(id, &pattern.parameters, bindings, span)?;
            let (spelled, start) =
                parser.elsewhere(pattern.start, scope, |parser| Ok((parser.template_arguments()?, parser.at)))?;
            let primary = parser.templates[id].primary.parameters.clone();
            Ok((scope, parser.bind_parameters(id, &primary, spelled.into_iter().map(Some).collect(), span)?.1, start))
        })?;
        (spelled == arguments).then_some((scope, start))
    }

    /// The instance of a function template that a call with these arguments means, if there is one.
    pub(super) fn deduce_function(
        &mut self,
        id: TemplateId,
        given: &[TemplateArgument],
        types: &[Type],
    ) -> Option<FunctionId> {
        let Pattern { parameters, start } = self.templates[id].primary.clone();
        let mut bindings: Bindings = given.iter().copied().map(Some).collect();
        bindings.resize(parameters.len().max(given.len()), None);
        let back = std::mem::replace(&mut self.at, start);
        let _ = self.scan_to_name();
        let list = self.at;
        // Literals adapt to the other arguments, so they speak last.
        for literals in [false, true] {
            self.at = list;
            for &ty in types {
                if !self.eat("(") && !self.eat(",") {
                    break;
                } else if literals == (ty != ty.concrete()) {
                    self.deduce(&parameters, TemplateArgument::Type(ty.concrete()), &mut bindings);
                } else {
                    self.skip_list_item();
                }
            }
        }
        self.at = back;
        if let Some(&known) =
            bindings.iter().copied().collect::<Option<Vec<_>>>().and_then(|all| self.templates[id].functions.get(&all))
        {
            return known;
        }
        let (_, arguments) =
            self.tentatively(|parser| parser.bind_parameters(id, &parameters, bindings, parser.span()))?;
        self.function_instance(id, arguments)
    }

    fn function_instance(&mut self, id: TemplateId, arguments: Vec<TemplateArgument>) -> Option<FunctionId> {
        if let Some(&known) = self.templates[id].functions.get(&arguments) {
            return known;
        }
        let Template { ref primary, owner, name, .. } = self.templates[id];
        let Pattern { parameters, start } = primary.clone();
        let instance = self.tentatively(|parser| {
            let bindings = arguments.iter().copied().map(Some).collect();
            let (scope, _) = parser.bind_parameters(id, &parameters, bindings, name.span)?;
            parser.elsewhere(start, scope, |parser| {
                let attributes = parser.attributes()?;
                let specifiers = parser.specifiers(attributes)?;
                parser.declared_name()?;
                let (mut function, names) = parser.signature(&specifiers, name, owner)?;
                let special = parser.templates[id].explicit.iter().find(|(spelled, special)| {
                    let special = &parser.program[*special];
                    arguments.starts_with(spelled)
                        && special.declaration.ty == function.declaration.ty
                        && parser.same_parameters(special, &function)
                });
                if let Some(&(_, special)) = special {
                    return Ok(special);
                }
                function.declaration.name = parser.instance_name(&function.declaration.name, &arguments);
                let function = parser.new_function(function);
                parser.body(function, names).map(|()| function)
            })
        });
        self.templates[id].functions.insert(arguments, instance);
        instance
    }
}
