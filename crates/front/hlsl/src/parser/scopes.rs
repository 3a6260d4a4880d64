//! What names mean: namespaces, structs, blocks and qualified names.
//!
//! A template is read long after its place in the source, but its names mean what they meant there. So a name in a
//! namespace notes the token from which it is visible. One that is hidden still counts where nothing else is found.

use abreast_ir::ids;
use abreast_source::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Parser;
use super::templates::{Parameter, TemplateId};
use crate::ast::{ExprId, FunctionId, Modifiers, Number, VariableId};
use crate::intrinsics;
use crate::report::Result;
use crate::tokens::{Kind, Token};
use crate::types::{StructId, Type};

ids! { OverloadsId, ScopeId, }

impl ScopeId {
    pub const GLOBAL: ScopeId = ScopeId(0);
}

impl Default for ScopeId {
    fn default() -> Self {
        ScopeId::GLOBAL
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Entity {
    Variable(VariableId),
    /// A member of a `cbuffer`, or a loose global.
    Member(VariableId, u32),
    Field(StructId, u32),
    Constant(Number, Type),
    Functions(OverloadsId),
    /// With the modifiers that a `typedef` carries.
    Type(Type, Modifiers),
    Namespace(ScopeId),
    /// A struct, alias or variable template.
    Template(TemplateId),
    /// `ResourceDescriptorHeap` or `SamplerDescriptorHeap`.
    Heap(Type),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Overload {
    Function(FunctionId),
    Template(TemplateId),
}

/// The position of what no unqualified name sees: the members of a base that depends on a template's parameters.
pub const HIDDEN: usize = usize::MAX;

#[derive(Default)]
pub struct Scope<'a> {
    pub parent: Option<ScopeId>,
    /// Each with the token from which it is visible.
    names: FxHashMap<&'a str, (Entity, usize)>,
    /// Base classes, and namespaces named by `using`, each with the token from which its names are visible.
    pub imports: Vec<(ScopeId, usize)>,
    /// The scope that takes the names declared here, if it is another.
    home: Option<ScopeId>,
    /// What precedes a member's name in its full name, such as `N::`.
    pub prefix: String,
    /// Whether it is part of a template's instance.
    pub in_template: bool,
    /// The struct whose members it holds.
    pub of_struct: Option<StructId>,
    /// Whether its names are a template's parameters.
    pub holds_parameters: bool,
}

impl Scope<'_> {
    /// A scope from which no name of the user's is seen.
    pub fn with_prefix(prefix: &str) -> Self {
        Scope { prefix: prefix.into(), ..Scope::default() }
    }

    fn is_namespace(&self) -> bool {
        self.of_struct.is_none() && !self.in_template
    }
}

/// A name with its qualifiers. What has no entity may still be an intrinsic.
pub struct Path<'a> {
    pub entity: Option<Entity>,
    pub name: &'a str,
    pub span: Span,
    pub in_vk: bool,
    /// The scope that its qualifiers name, unless that is `vk`.
    pub within: Option<ScopeId>,
}

impl<'a> Parser<'a> {
    /// A scope within `parent`. An empty name adds nothing to its members' full names.
    pub(super) fn new_scope(&mut self, parent: ScopeId, name: &str) -> ScopeId {
        let Scope { prefix, in_template, .. } = &self.scopes[parent];
        let prefix = if name.is_empty() { prefix.clone() } else { format!("{prefix}{name}::") };
        self.scopes.push(Scope { parent: Some(parent), prefix, in_template: *in_template, ..Scope::default() })
    }

    pub(super) fn full_name(&self, name: &str) -> String {
        [&self.scopes[self.context.scope].prefix, name].concat()
    }

    pub(super) fn in_block<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.nested(|parser| parser.in_head(parse))
    }

    /// A block for the names that a statement declares in its head. Only its body counts as a level of nesting.
    pub(super) fn in_head<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let mark = self.context.hidden.len();
        self.context.block_depth += 1;
        let result = parse(self);
        self.context.block_depth -= 1;
        for (name, hidden) in self.context.hidden.drain(mark..).rev() {
            match hidden {
                Some(hidden) => self.context.block.insert(name, hidden),
                None => self.context.block.remove(name),
            };
        }
        result
    }

    /// Runs `parse` with `scope` as the place where names are declared.
    pub(super) fn in_scope<T>(&mut self, scope: ScopeId, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = (self.context.scope, self.context.block_depth);
        (self.context.scope, self.context.block_depth) = (scope, 0);
        let result = self.nested(parse);
        (self.context.scope, self.context.block_depth) = outer;
        result
    }

    /// Runs `parse` on the rest of a declaration whose name belongs to `scope`. Template parameters stay in sight.
    pub(super) fn declaring_in<T>(&mut self, scope: ScopeId, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let parameters = self.outward(self.context.scope).take_while(|&outer| self.scopes[outer].holds_parameters);
        let parameters: Vec<ScopeId> = parameters.filter(|_| scope != self.context.scope).collect();
        if parameters.is_empty() {
            return self.in_scope(scope, parse);
        }
        let names = parameters.iter().rev().flat_map(|&outer| self.scopes[outer].names.clone()).collect();
        let bridge = self.new_scope(scope, "");
        let made = &mut self.scopes[bridge];
        (made.names, made.home, made.in_template) = (names, Some(scope), true);
        self.in_scope(bridge, parse)
    }

    pub(super) fn home_of(&self, scope: ScopeId) -> ScopeId {
        self.scopes[scope].home.unwrap_or(scope)
    }

    fn outward(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self.scopes[scope].parent)
    }

    /// What a name means in the innermost block or scope alone.
    pub(super) fn declared_here(&self, name: &str) -> Option<Entity> {
        match self.context.block_depth {
            0 => self.scopes[self.home_of(self.context.scope)].names.get(name).map(|entry| entry.0),
            depth => self.context.block.get(name).filter(|entry| entry.1 == depth).map(|entry| entry.0),
        }
    }

    pub(super) fn declare(&mut self, name: &'a str, span: Span, entity: Entity) -> Result<()> {
        match (self.declared_here(name), entity) {
            (None, _) => {}
            (Some(Entity::Type(old, _)), Entity::Type(new, _)) if old == new => {}
            // As in C, a variable may share its name with a struct.
            (Some(Entity::Type(Type::Struct(_), _)), Entity::Variable(_) | Entity::Member(..) | Entity::Field(..)) => {}
            _ => return Err(self.error(span, format!("`{name}` is already declared in this scope"))),
        }
        self.bind(name, entity);
        Ok(())
    }

    pub(super) fn bind(&mut self, name: &'a str, entity: Entity) {
        if self.context.block_depth == 0 {
            let (home, position) = (self.home_of(self.context.scope), self.visible_from());
            self.scopes[home].names.insert(name, (entity, position));
        } else {
            let hidden = self.context.block.insert(name, (entity, self.context.block_depth));
            self.context.hidden.push((name, hidden));
        }
    }

    /// Gives a scope a name that is visible everywhere.
    pub(super) fn define(&mut self, scope: ScopeId, name: &'a str, entity: Entity) {
        self.scopes[scope].names.insert(name, (entity, 0));
    }

    /// The token from which a name that is declared now is visible.
    fn visible_from(&self) -> usize {
        if self.scopes[self.home_of(self.context.scope)].is_namespace() { self.at } else { 0 }
    }

    pub(super) fn add_overload(&mut self, overloads: OverloadsId, overload: Overload) {
        let position = self.visible_from();
        self.overloads[overloads].push((overload, position));
    }

    pub(super) fn lookup(&self, name: &str) -> Option<Entity> {
        match self.context.block.get(name) {
            Some(entry) => Some(entry.0),
            None => self.nearest(name).map(|found| found.1),
        }
    }

    /// What an unqualified name means before the token `next`. Before `::`, a variable or a function hides nothing.
    pub(super) fn lookup_before(&self, name: &str, next: &str) -> Option<Entity> {
        let has_members = |entity: &Entity| matches!(entity, Entity::Namespace(_) | Entity::Type(..));
        let nearest = self.lookup(name)?;
        if next != "::" || has_members(&nearest) {
            return Some(nearest);
        }
        let mut all = self.outward(self.context.scope).filter_map(|scope| self.lookup_in(scope, name));
        all.find(has_members).or(Some(nearest))
    }

    /// The nearest scope that has an unqualified name or imports it, and what the name means there.
    pub(super) fn nearest(&self, name: &str) -> Option<(ScopeId, Entity)> {
        let find =
            |limit| self.outward(self.context.scope).find_map(|scope| Some((scope, self.seen_in(scope, name, limit)?)));
        let is_replayed = self.scopes[self.context.scope].in_template;
        find(self.at)
            .or_else(|| is_replayed.then(|| find(HIDDEN))?.filter(|_| intrinsics::functions(name, false).is_empty()))
    }

    /// What a name means as a member of `scope`.
    pub(super) fn lookup_in(&self, scope: ScopeId, name: &str) -> Option<Entity> {
        self.seen_in(scope, name, HIDDEN)
    }

    /// The same, among the names that are visible at token `limit`.
    #[inline]
    fn seen_in(&self, scope: ScopeId, name: &str, limit: usize) -> Option<Entity> {
        let own =
            |scope: ScopeId| self.scopes[scope].names.get(name).filter(|entry| entry.1 <= limit).map(|entry| entry.0);
        let found = own(scope);
        if found.is_some() || self.scopes[scope].imports.is_empty() {
            return found;
        }
        let (mut waiting, mut seen) = (Vec::from_iter(self.imports(scope, limit)), FxHashSet::default());
        while let Some(scope) = waiting.pop() {
            if let Some(entity) = own(scope) {
                return Some(entity);
            }
            // The bases of a base are known, whatever they depended on.
            let limit = if self.scopes[scope].of_struct.is_some() { HIDDEN } else { limit };
            waiting.extend(seen.insert(scope).then(|| self.imports(scope, limit)).into_iter().flatten());
        }
        None
    }

    fn imports(&self, scope: ScopeId, limit: usize) -> impl Iterator<Item = ScopeId> {
        self.scopes[scope].imports.iter().filter(move |import| import.1 <= limit).map(|import| import.0)
    }

    /// Those of a name's functions that were declared before this place; all of them, if none was.
    pub(super) fn declared_so_far(&self, overloads: OverloadsId) -> impl Iterator<Item = Overload> {
        let all = &self.overloads[overloads];
        let limit = if all.first().is_some_and(|first| first.1 <= self.at) { self.at } else { usize::MAX };
        all.iter().filter(move |entry| entry.1 <= limit).map(|entry| entry.0)
    }

    /// The functions that an unqualified call may mean: those in the nearest scope that has the name or imports it,
    /// and, unless that is a struct, those in the namespaces of the arguments' types.
    pub(super) fn visible_overloads(&self, name: &str, arguments: &[ExprId]) -> Vec<Overload> {
        let functions =
            |scope| if let Entity::Functions(found) = self.lookup_in(scope, name)? { Some(found) } else { None };
        let (nearest, entity) = self.nearest(name).unzip();
        let own = if let Some(Entity::Functions(own)) = entity { Some(own) } else { None };
        let mut found: Vec<Overload> = own.into_iter().flat_map(|set| self.declared_so_far(set)).collect();
        if nearest.is_some_and(|scope| self.scopes[scope].of_struct.is_some()) {
            return found;
        }
        let imported = nearest.iter().flat_map(|&scope| self.imports(scope, self.at)).filter_map(functions);
        let associated = arguments.iter().filter_map(|&argument| {
            let own = self.scope_of(Entity::Type(self.ty(argument), Modifiers::empty()))?;
            functions(self.outward(own).skip(1).find(|&scope| self.scopes[scope].is_namespace())?)
        });
        let count = found.len();
        found.extend(
            imported.flat_map(|set| &self.overloads[set]).filter(|entry| entry.1 <= self.at).map(|entry| entry.0),
        );
        found.extend(associated.flat_map(|set| self.overloads[set].iter().map(|entry| entry.0)));
        if found.len() > count {
            found.sort_unstable();
            found.dedup();
        }
        found
    }

    /// The scope whose names may follow an entity and `::`.
    pub(super) fn members_of(&mut self, entity: Entity) -> Result<Option<ScopeId>> {
        if let Entity::Type(ty, _) = entity {
            self.instantiate(ty)?;
        }
        Ok(self.scope_of(entity))
    }

    pub(super) fn scope_of(&self, entity: Entity) -> Option<ScopeId> {
        match entity {
            Entity::Namespace(scope) => Some(scope),
            Entity::Type(Type::Struct(id), _) => Some(self.structs[id].scope),
            Entity::Type(Type::Enum(id, _), _) => Some(self.enum_scopes[id]),
            _ => None,
        }
    }

    /// path: (`::` | decltype `::`)? (name template-arguments? `::`)* name template-arguments?
    ///
    /// A function's template arguments are left to the call.
    pub(super) fn path(&mut self) -> Result<Path<'a>> {
        let start = self.span();
        let mut within = self.eat("::").then_some(ScopeId::GLOBAL);
        let mut in_vk = false;
        loop {
            if within.is_some() || in_vk {
                self.eat("template");
            }
            let (name, entity) = match self.text() {
                "__decltype" => (self.text(), Some(self.declared_type()?)),
                "vk" if self.ahead(1).text == "::" => {
                    self.at += 2;
                    (within, in_vk) = (None, true);
                    continue;
                }
                _ => self.path_step(within, in_vk, start)?,
            };
            let goes_on = self.is("::") && matches!(self.ahead(1).kind, Kind::Name | Kind::Keyword);
            let Some(scope) = entity.filter(|_| goes_on).map_or(Ok(None), |entity| self.members_of(entity))? else {
                if let Some(Entity::Type(ty, _)) = entity.filter(|_| goes_on) {
                    return Err(self.no_member(ty, self.ahead(1)));
                }
                return Ok(Path { entity, name, span: self.since(start), in_vk, within });
            };
            self.advance();
            (within, in_vk) = (Some(scope), false);
        }
    }

    /// name template-arguments?
    fn path_step(&mut self, within: Option<ScopeId>, in_vk: bool, start: Span) -> Result<(&'a str, Option<Entity>)> {
        let first = self.at;
        let name = self.name_or_operator()?.text;
        if self.is("<")
            && let Some(&(instance, end)) = self.context.instances.get(&first)
        {
            self.at = end;
            return Ok((name, Some(instance)));
        }
        let mut entity = match within {
            _ if in_vk => self.lookup("vk").and_then(|vk| self.lookup_in(self.scope_of(vk)?, name)),
            Some(scope) => self.lookup_in(scope, name),
            None => self.lookup_before(name, self.text()),
        };
        if entity.is_none() && within.is_none_or(|scope| scope == ScopeId::GLOBAL) {
            entity = self.predefined(name, in_vk)?;
        }
        if self.is("<")
            && self.at <= first + 2
            && let Some(template) = entity.and_then(|entity| self.template_of(entity))
        {
            let arguments = self.template_arguments()?;
            entity = Some(self.instance(template, arguments, self.since(start))?);
        }
        if let Some(entity) = entity.filter(|_| self.at > first + 2) {
            self.context.instances.insert(first, (entity, self.at));
        }
        Ok((name, entity))
    }

    pub(super) fn name_or_operator(&mut self) -> Result<Token<'a>> {
        let token = self.token();
        let text = if self.eat("operator") { self.operator_name()? } else { self.name()?.text };
        Ok(Token { text, ..token })
    }

    /// Reads the qualifiers of a name that is being declared, and gives the scope that they name. It stops at an
    /// instance whose arguments depend on `parameters`, and then also gives its template and its `<`.
    pub(super) fn qualifiers(
        &mut self,
        parameters: &[Parameter<'a>],
    ) -> Result<(ScopeId, Option<(TemplateId, usize)>)> {
        let mut scope = self.eat("::").then_some(ScopeId::GLOBAL);
        while self.token().kind == Kind::Name && matches!(self.ahead(1).text, "::" | "<") {
            let (first, name) = (self.at, self.advance());
            if self.opens_arguments() {
                self.skip_arguments();
            }
            if !self.is("::") {
                self.at = first;
                break;
            }
            let entity = scope.map_or_else(|| self.lookup(name.text), |scope| self.lookup_in(scope, name.text));
            if let Some(template) = entity.and_then(|entity| self.template_of(entity))
                && self.mentions(first + 1, parameters)
            {
                return Ok((self.context.scope, Some((template, first + 1))));
            }
            self.at = first;
            let entity = self.path_step(scope, false, name.span)?.1;
            let inner = entity.map_or(Ok(None), |entity| self.members_of(entity))?;
            let message = || format!("`{}` is not a namespace or struct", name.text);
            scope = Some(inner.ok_or_else(|| self.error(name.span, message()))?);
            self.expect("::")?;
        }
        Ok((scope.unwrap_or(self.context.scope), None))
    }
}
