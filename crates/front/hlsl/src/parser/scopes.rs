//! What names mean: namespaces, structs, blocks and qualified names.

use abreast_ir::ids;
use abreast_source::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Parser;
use super::templates::TemplateId;
use crate::ast::{ExprId, FunctionId, Modifiers, Number, VariableId};
use crate::report::Result;
use crate::tokens::Kind;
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
    /// A struct or alias template.
    Template(TemplateId),
    /// `ResourceDescriptorHeap` or `SamplerDescriptorHeap`.
    Heap(Type),
}

#[derive(Clone, Copy, Debug)]
pub enum Overload {
    Function(FunctionId),
    Template(TemplateId),
}

#[derive(Default)]
pub struct Scope<'a> {
    pub parent: Option<ScopeId>,
    pub names: FxHashMap<&'a str, Entity>,
    /// Base classes, and namespaces named by `using`.
    pub imports: Vec<ScopeId>,
    /// What precedes a member's name in its full name, such as `N::`.
    pub prefix: String,
    /// Whether it is part of a template's instance.
    pub in_template: bool,
    pub is_struct: bool,
}

/// A name with its qualifiers. What has no entity may still be an intrinsic.
pub struct Path<'a> {
    pub entity: Option<Entity>,
    pub name: &'a str,
    pub span: Span,
    pub in_vk: bool,
    pub qualified: bool,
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

    /// What a name means in the innermost block or scope alone.
    pub(super) fn declared_here(&self, name: &str) -> Option<Entity> {
        match self.context.block_depth {
            0 => self.scopes[self.context.scope].names.get(name).copied(),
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
            self.scopes[self.context.scope].names.insert(name, entity);
        } else {
            let hidden = self.context.block.insert(name, (entity, self.context.block_depth));
            self.context.hidden.push((name, hidden));
        }
    }

    pub(super) fn lookup(&self, name: &str) -> Option<Entity> {
        if let Some(entry) = self.context.block.get(name) {
            return Some(entry.0);
        }
        std::iter::successors(Some(self.context.scope), |&scope| self.scopes[scope].parent)
            .find_map(|scope| self.lookup_in(scope, name))
    }

    /// What a name means as a member of `scope`.
    pub(super) fn lookup_in(&self, scope: ScopeId, name: &str) -> Option<Entity> {
        let Scope { names, imports, .. } = &self.scopes[scope];
        let own = names.get(name);
        if own.is_some() || imports.is_empty() {
            return own.copied();
        }
        let (mut waiting, mut seen) = (imports.clone(), FxHashSet::default());
        while let Some(scope) = waiting.pop() {
            if let Some(&entity) = self.scopes[scope].names.get(name) {
                return Some(entity);
            }
            if seen.insert(scope) {
                waiting.extend(&self.scopes[scope].imports);
            }
        }
        None
    }

    /// The functions that an unqualified call may mean: those in the nearest scope that has the name or imports it,
    /// and, unless that is a struct, those in the namespaces of the arguments' types.
    pub(super) fn visible_overloads(&self, name: &str, arguments: &[ExprId]) -> Vec<OverloadsId> {
        let outward = |scope| std::iter::successors(Some(scope), |&scope| self.scopes[scope].parent);
        let nearest = outward(self.context.scope).find(|&scope| self.lookup_in(scope, name).is_some());
        let mut scopes = Vec::from_iter(nearest);
        if nearest.is_none_or(|scope| !self.scopes[scope].is_struct) {
            scopes.extend(nearest.iter().flat_map(|&scope| &self.scopes[scope].imports));
            let is_namespace = |&scope: &ScopeId| !self.scopes[scope].is_struct && !self.scopes[scope].in_template;
            for &argument in arguments {
                let own = self.scope_of(Entity::Type(self.ty(argument), Modifiers::empty()));
                scopes.extend(own.and_then(|own| outward(own).skip(1).find(is_namespace)));
            }
        }
        let functions =
            |scope| if let Entity::Functions(found) = self.lookup_in(scope, name)? { Some(found) } else { None };
        let mut found: Vec<OverloadsId> = scopes.into_iter().filter_map(functions).collect();
        found.sort_unstable();
        found.dedup();
        found
    }

    pub(super) fn scope_of(&self, entity: Entity) -> Option<ScopeId> {
        match entity {
            Entity::Namespace(scope) => Some(scope),
            Entity::Type(Type::Struct(id), _) => Some(self.structs[id].scope),
            Entity::Type(Type::Enum(id, _), _) => Some(self.enum_scopes[id]),
            _ => None,
        }
    }

    /// path: `::`? (name template-arguments? `::`)* name template-arguments?
    ///
    /// A function's template arguments are left to the call.
    pub(super) fn path(&mut self) -> Result<Path<'a>> {
        let start = self.span();
        let mut within = self.eat("::").then_some(ScopeId::GLOBAL);
        let mut in_vk = false;
        loop {
            if within.is_some() {
                self.eat("template");
            }
            let first = self.at;
            let name = if self.eat("operator") { self.operator_name()? } else { self.name()?.text };
            let mut entity = match within {
                _ if in_vk => self.lookup("vk").and_then(|vk| self.lookup_in(self.scope_of(vk)?, name)),
                Some(scope) => self.lookup_in(scope, name),
                None => self.lookup(name),
            };
            if name == "vk" && self.eat("::") {
                in_vk = true;
                continue;
            }
            if let Some(&(instance, end)) = self.context.instances.get(&first) {
                (entity, self.at) = (Some(instance), end);
            } else {
                if entity.is_none() && within.is_none_or(|scope| scope == ScopeId::GLOBAL) {
                    entity = self.predefined(name, in_vk)?;
                } else if self.is("<")
                    && let Some(template) = entity.and_then(|entity| self.template_of(entity))
                {
                    let arguments = self.template_arguments()?;
                    entity = Some(self.instantiate_type(template, arguments, self.since(start))?);
                }
                if let Some(entity) = entity.filter(|_| self.at > first + 2) {
                    self.context.instances.insert(first, (entity, self.at));
                }
            }
            let scope = entity.and_then(|entity| self.scope_of(entity));
            if scope.is_none() || !self.is("::") || !matches!(self.ahead(1).kind, Kind::Name | Kind::Keyword) {
                return Ok(Path { entity, name, span: self.since(start), in_vk, qualified: in_vk || within.is_some() });
            }
            self.advance();
            (within, in_vk) = (scope, false);
        }
    }
}
