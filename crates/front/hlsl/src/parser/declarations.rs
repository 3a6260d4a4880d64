//! Declarations of variables, constant buffers, aliases and namespaces.

use abreast_ir::Id;

use super::Parser;
use super::missing::STATE_SUBOBJECTS;
use super::placement::block_storage;
use super::scopes::{Entity, ScopeId};
use super::specifiers::Specifiers;
use crate::ast::{Attribute, Declaration, Expr, ExprId, ExprKind, Modifiers, Stmt, Storage, Variable, VariableId};
use crate::objects::{Object, ObjectKind};
use crate::report::Result;
use crate::tokens::{Kind, Token};
use crate::types::{Field, StructId, Type};
use crate::warnings;

/// The parts of an effect file, which a shader compiler passes over.
const EFFECT_WORDS: &[&str] =
    &["technique", "technique10", "technique11", "BlendState", "DepthStencilState", "RasterizerState"];

/// Where a declaration stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    Namespace,
    Struct(StructId),
    Buffer(VariableId),
}

impl Owner {
    pub fn as_struct(self) -> Option<StructId> {
        if let Owner::Struct(id) = self { Some(id) } else { None }
    }
}

impl<'a> Parser<'a> {
    pub(super) fn declaration(&mut self) -> Result<()> {
        self.declaration_in(Owner::Namespace)
    }

    /// `{` declaration* `}`
    pub(super) fn declarations_in_braces(&mut self, owner: Owner) -> Result<()> {
        self.expect("{")?;
        while !self.is("}") && !self.at_end() {
            self.recovering(|parser| parser.declaration_in(owner));
        }
        self.expect("}")
    }

    /// Any declaration outside a function.
    pub(super) fn declaration_in(&mut self, owner: Owner) -> Result<()> {
        let attributes = self.attributes()?;
        if self.eat(";") || self.alias_or_assertion(&attributes)? {
            return Ok(());
        }
        let buffer_at = usize::from(matches!(self.text(), "row_major" | "column_major" | "uniform"));
        match self.text() {
            "namespace" => return self.namespace(),
            "template" => return self.template_declaration(owner),
            _ if matches!(self.ahead(buffer_at).text, "cbuffer" | "tbuffer") => return self.buffer(attributes),
            "public" | "private" | "protected" if self.ahead(1).text == ":" => {
                self.at += 2;
                return Ok(());
            }
            word if EFFECT_WORDS.contains(&word) && self.lookup(word).is_none() => {
                self.warn(warnings::EFFECTS_SYNTAX, self.span(), "effect syntax is ignored");
                self.skip_item();
                return Ok(());
            }
            word if self.ahead(2).text == "=" && STATE_SUBOBJECTS.contains(&word) && self.lookup(word).is_none() => {
                let message =
                    "state subobjects are not supported, and are ignored; in Vulkan the host describes the pipeline";
                self.warn(warnings::IGNORED_SUBOBJECT, self.span(), message);
                self.skip_item();
                return Ok(());
            }
            _ => {}
        }
        let specifiers = self.specifiers(attributes)?;
        if self.eat(";") {
            return Ok(());
        }
        loop {
            let (scope, name) = self.declared_name()?;
            if self.is("(") {
                return self.declaring_in(scope, |parser| parser.function(&specifiers, name, owner.as_struct()));
            }
            match owner {
                Owner::Struct(id) if !specifiers.modifiers.contains(Modifiers::STATIC) => {
                    self.field(id, &specifiers, name)?;
                }
                _ if scope != self.context.scope => {
                    self.declaring_in(scope, |parser| parser.definition(&specifiers, name))?
                }
                _ => self.global(owner, &specifiers, name)?,
            }
            if !self.eat(",") {
                return self.expect(";");
            }
        }
    }

    /// Reads a name that may be qualified, and gives the scope that it belongs to.
    pub(super) fn declared_name(&mut self) -> Result<(ScopeId, Token<'a>)> {
        Ok((self.qualifiers(&[])?.0, self.name_or_operator()?))
    }

    /// Reads a `typedef`, a `using` or a `static_assert`, if one starts here.
    pub(super) fn alias_or_assertion(&mut self, attributes: &[Attribute]) -> Result<bool> {
        match self.text() {
            "typedef" => {
                self.advance();
                let specifiers = self.specifiers(attributes.into())?;
                self.require_for_type(specifiers.ty, specifiers.attributes.clone());
                loop {
                    let name = self.name()?;
                    let ty = self.lengths(specifiers.ty)?;
                    self.name_anonymous(ty, name.text);
                    self.declare(name.text, name.span, Entity::Type(ty, specifiers.modifiers))?;
                    if !self.eat(",") {
                        break;
                    }
                }
            }
            "using" => self.using()?,
            "static_assert" | "_Static_assert" => {
                let start = self.advance().span;
                let arguments = self.arguments()?;
                let Some(&condition) = arguments.first() else { return Err(self.error(start, "expected a condition")) };
                if self.require_constant(condition)? == 0 {
                    let reason = arguments.get(1).and_then(|&text| self.program.string(text)).unwrap_or("it is false");
                    return Err(self.error(self.since(start), format!("static assertion failed: {reason}")));
                }
            }
            _ => return Ok(false),
        }
        self.expect(";").map(|()| true)
    }

    /// `using` (`namespace` path | name `=` type-name | path)
    fn using(&mut self) -> Result<()> {
        self.advance();
        if matches!(self.ahead(1).text, "=" | "[") {
            let name = self.name()?;
            let alias = self.aliased_type()?;
            return self.declare(name.text, name.span, alias);
        }
        let whole_namespace = self.eat("namespace");
        self.eat("typename");
        let path = self.path()?;
        match path.entity {
            Some(Entity::Namespace(scope)) if whole_namespace => {
                // A function gets a scope of its own, so that the names do not outlive it.
                if self.context.function.is_some() {
                    self.context.scope = self.new_scope(self.context.scope, "");
                }
                self.scopes[self.context.scope].imports.push((scope, self.at));
            }
            // Nothing in it is supported, and each of its names says so.
            None if whole_namespace && path.name == "dx" && !self.is("::") => {}
            Some(Entity::Functions(functions)) if !whole_namespace => {
                let overloads = self.overloads_named(Token { text: path.name, kind: Kind::Name, span: path.span })?;
                let added: Vec<_> = self.declared_so_far(functions).filter(|_| functions != overloads).collect();
                added.into_iter().for_each(|overload| self.add_overload(overloads, overload));
            }
            Some(entity) if !whole_namespace => self.bind(path.name, entity),
            _ => {
                let name = if self.is("::") { self.ahead(1).text } else { path.name };
                return Err(self.unknown_name(name, path.span, format!("`{name}` cannot be named by this `using`")));
            }
        }
        Ok(())
    }

    /// attributes `=` type-name
    pub(super) fn aliased_type(&mut self) -> Result<Entity> {
        let attributes = self.attributes()?;
        self.expect("=")?;
        let specifiers = self.specifiers(Vec::new())?;
        self.require_for_type(specifiers.ty, attributes);
        Ok(Entity::Type(self.lengths(specifiers.ty)?, specifiers.modifiers))
    }

    /// `namespace` (name? `{` declaration* `}` | name `=` path `;`)
    fn namespace(&mut self) -> Result<()> {
        self.advance();
        if self.ahead(1).text == "=" {
            let name = self.name()?;
            self.advance();
            let path = self.path()?;
            let Some(namespace @ Entity::Namespace(_)) = path.entity else {
                return Err(self.error(path.span, format!("`{}` is not a namespace", path.name)));
            };
            self.declare(name.text, name.span, namespace)?;
            return self.expect(";");
        }
        let mut scope = self.context.scope;
        while self.token().kind == Kind::Name {
            let name = self.advance();
            scope = match self.in_scope(scope, |parser| Ok(parser.declared_here(name.text)))? {
                Some(Entity::Namespace(known)) => known,
                _ => {
                    let inner = self.new_scope(scope, name.text);
                    self.in_scope(scope, |parser| parser.declare(name.text, name.span, Entity::Namespace(inner)))?;
                    inner
                }
            };
            if !self.eat("::") {
                break;
            }
        }
        self.in_scope(scope, |parser| parser.declarations_in_braces(Owner::Namespace))
    }

    /// (`cbuffer` | `tbuffer`) name annotations `{` declaration* `}`
    fn buffer(&mut self, attributes: Vec<Attribute>) -> Result<()> {
        let row_major = self.is("row_major") || !self.is("column_major") && self.default_row_major();
        let overrides_order = self.eat("row_major") || self.eat("column_major");
        self.eat("uniform");
        let keyword = self.advance();
        let kind = if keyword.text == "cbuffer" { ObjectKind::ConstantBuffer } else { ObjectKind::TextureBuffer };
        let name = if self.token().kind == Kind::Name { self.advance() } else { Token { text: "", ..keyword } };
        let mut declaration = Declaration { attributes, ..Declaration::new(name.text, Type::Void, name.span) };
        self.annotations(&mut declaration)?;
        let buffer = self.new_block(declaration, kind);
        let _ = self.check_global(&self.program[buffer].declaration.clone());
        if overrides_order {
            let (start, outer) = (self.at, self.default_row_major());
            self.skip_group();
            let place = self.matrix_orders.partition_point(|&(at, _)| at <= start);
            self.matrix_orders.splice(place..place, [(start, row_major), (self.at, outer)]);
            self.matrix_orders.sort_by_key(|&(at, _)| at);
            self.at = start;
        }
        let position = self.program.globals.len() - 1;
        self.nested(|parser| parser.declarations_in_braces(Owner::Buffer(buffer)))?;
        // DXC numbers the resources in a buffer before the buffer.
        self.program.globals[position..].rotate_left(1);
        Ok(())
    }

    fn new_block(&mut self, mut declaration: Declaration, kind: ObjectKind) -> VariableId {
        let members = self.new_struct(ScopeId::GLOBAL, &declaration.name, declaration.span);
        declaration.ty = self.program.types.intern_object(Object::plain(kind, Type::Struct(members)));
        let storage = block_storage(&declaration).unwrap_or(Storage::Block);
        self.new_variable(declaration, storage)
    }

    pub(super) fn new_variable(&mut self, declaration: Declaration, storage: Storage) -> VariableId {
        let id = VariableId::new(self.program.variables.len());
        let (initializer, constant, written, needs_identity) = Default::default();
        self.program.variables.push(Variable { declaration, storage, initializer, constant, written, needs_identity });
        if !matches!(storage, Storage::Local | Storage::Parameter) {
            self.program.globals.push(id);
        }
        id
    }

    /// A variable outside a function, or a static member.
    fn global(&mut self, owner: Owner, specifiers: &Specifiers, name: Token<'a>) -> Result<()> {
        let mut declaration = self.declarator(specifiers, &self.full_name(name.text), name.span)?;
        let contents = self.program.types.contents(declaration.ty);
        if contents.resources && (self.is("{") || self.is("=") && self.ahead(1).text == "sampler_state") {
            self.warn(warnings::EFFECTS_SYNTAX, self.span(), "a sampler's state is ignored; the host sets it");
            self.at += if self.is("=") { 2 } else { 0 };
            self.skip_group();
        }
        self.check_global(&declaration)?;
        let storage = match self.attributed_storage(&declaration)? {
            Some(storage) => storage,
            None if declaration.is(Modifiers::GROUPSHARED) => Storage::GroupShared,
            None if declaration.is(Modifiers::STATIC) || declaration.ty == Type::String => Storage::Static,
            None if contents.resources || self.is_resource_array(declaration.ty) => Storage::Resource,
            // glslang takes these for constants, where DXC takes them for uniforms.
            None if self.options.lenient()
                && owner == Owner::Namespace
                && declaration.modifiers & (Modifiers::CONST | Modifiers::UNIFORM) == Modifiers::CONST
                && self.is("=") =>
            {
                Storage::Static
            }
            None => {
                declaration.name = name.text.into();
                return self.uniform(owner, declaration, name);
            }
        };
        if storage == Storage::Specialization && !self.is("=") {
            return Err(self.error(name.span, "a specialisation constant needs a default value"));
        }
        let numbers = (storage == Storage::Resource && contents.data).then(|| declaration.clone());
        let first_expr = self.program.exprs.len();
        let variable = self.variable(declaration, storage, name)?;
        let Variable { declaration, initializer, .. } = &self.program[variable];
        if owner.as_struct().is_some()
            && declaration.is(Modifiers::CONST)
            && initializer.is_none()
            && storage == Storage::Static
        {
            self.valueless_members.insert(variable, None);
        }
        let is_own_call = |expr: &Expr| matches!(expr.kind, ExprKind::Call(id, _) if !self.program[id].is_library());
        let is_computed = storage == Storage::Static && self.program[variable].constant.is_none();
        if is_computed && self.program.exprs[first_expr..].iter().any(is_own_call) {
            self.program.effectful_statics.push(variable);
        }
        if let Some(numbers) = numbers {
            let (buffer, index) = self.add_uniform(owner, numbers)?;
            self.program.uniform_parts.push((variable, buffer, index));
        }
        if let Some(value) = self.program[variable].initializer
            && !matches!(storage, Storage::Static | Storage::Specialization)
        {
            self.report.warning(self.span_of(value), "this initialiser is ignored; only a `static` global has one");
            let variable = &mut self.program.variables[variable.index()];
            (variable.initializer, variable.constant) = (None, None);
        }
        Ok(())
    }

    fn is_resource_array(&self, ty: Type) -> bool {
        self.program.types.contents(self.program.types.innermost(ty)).resources
    }

    /// A member of a `cbuffer`, or a loose global.
    fn uniform(&mut self, owner: Owner, mut declaration: Declaration, name: Token<'a>) -> Result<()> {
        self.check_uniform(&declaration)?;
        if self.eat("=") {
            let value = self.initializer(declaration.ty)?;
            declaration.ty = self.ty(value);
            self.report.warning(self.span_of(value), "this initialiser is ignored; declare a constant `static const`");
        }
        let (buffer, index) = self.add_uniform(owner, declaration)?;
        self.declare(name.text, name.span, Entity::Member(buffer, index))
    }

    fn add_uniform(&mut self, owner: Owner, declaration: Declaration) -> Result<(VariableId, u32)> {
        let span = declaration.span;
        self.require_complete(declaration.ty, span)?;
        let buffer = match (owner, self.loose_globals) {
            (Owner::Buffer(buffer), _) | (_, Some(buffer)) => buffer,
            _ => {
                let block = if self.options.lenient() { "$Global" } else { "$Globals" };
                let buffer = self.new_block(Declaration::new(block, Type::Void, span), ObjectKind::ConstantBuffer);
                *self.loose_globals.insert(buffer)
            }
        };
        let Some(Object { element: Type::Struct(members), .. }) =
            self.program.types.object(self.program[buffer].declaration.ty)
        else {
            unreachable!("a block holds a struct")
        };
        let index = self.program.types.add_field(members, Field { declaration, bits: None, is_base: false });
        self.check_size(Type::Struct(members), span)?;
        Ok((buffer, index))
    }

    /// The definition of a static member, outside its struct.
    fn definition(&mut self, specifiers: &Specifiers, name: Token<'a>) -> Result<()> {
        let ty = self.lengths(specifiers.ty)?;
        let types = &self.program.types;
        let is_unsized = |ty| types.array(ty).is_some_and(|array| array.length == 0);
        let element = |ty| types.array(ty).map(|array| array.element);
        let agrees = |own| own == ty || (is_unsized(own) || is_unsized(ty)) && element(own) == element(ty);
        match self.declared_here(name.text) {
            Some(Entity::Variable(variable)) if agrees(self.program[variable].declaration.ty) => {
                self.valueless_members.remove(&variable);
                // A template's definition gives way to that of one instance.
                if self.program[variable].initializer.is_some()
                    && self.home_of(self.context.scope) != self.context.scope
                {
                    self.skip_list_item(";");
                    return Ok(());
                }
                self.initialize(variable)
            }
            _ => Err(self.error(name.span, format!("`{}` is not a static member of this type", name.text))),
        }
    }

    /// Refuses the use of a constant static member that was never given a value.
    pub(super) fn refuse_valueless_members(&mut self) {
        let mut used: Vec<_> = self.valueless_members.iter().filter_map(|(&id, &span)| Some((id, span?))).collect();
        used.sort_by_key(|&(id, _)| id);
        for (id, span) in used {
            self.error(span, format!("`{}` is used but never defined", self.program[id].declaration.name));
        }
    }

    /// Declares a variable and reads its initialiser.
    fn variable(&mut self, declaration: Declaration, storage: Storage, name: Token<'a>) -> Result<VariableId> {
        let variable = self.new_variable(declaration, storage);
        // glslang reads `float x = x;` as using an outer `x`.
        let early = self.options.lenient().then(|| self.initialize(variable));
        self.declare(name.text, name.span, Entity::Variable(variable))?;
        early.unwrap_or_else(|| self.initialize(variable))?;
        let ty = self.program[variable].declaration.ty;
        if storage != Storage::Resource || !self.is_resource_array(ty) {
            self.require_complete(ty, name.span)?;
        }
        Ok(variable)
    }

    pub(super) fn initialize(&mut self, variable: VariableId) -> Result<()> {
        if !self.eat("=") {
            return Ok(());
        }
        let declaration = &self.program[variable].declaration;
        let value = if declaration.is(Modifiers::AUTO) {
            self.deduced_initializer()
        } else {
            self.initializer(declaration.ty)
        }?;
        let Variable { declaration, storage, .. } = &self.program[variable];
        let is_constant = declaration.is(Modifiers::CONST) && *storage != Storage::Specialization;
        let constant = if is_constant { self.program.evaluate(value).map(Into::into) } else { None };
        let ty = self.ty(value);
        let variable = &mut self.program.variables[variable.index()];
        (variable.declaration.ty, variable.initializer, variable.constant) = (ty, Some(value), constant);
        Ok(())
    }

    /// The initialiser of a variable that takes its type.
    fn deduced_initializer(&mut self) -> Result<ExprId> {
        let value = self.assignment()?;
        let ty = self.ty(value);
        let is_of_heap =
            matches!(self.program.types.kind(ty), Some(ObjectKind::Heap { .. } | ObjectKind::HeapEntry { .. }));
        if is_of_heap || matches!(ty, Type::Void | Type::String) {
            return Err(self.error(self.span_of(value), format!("`auto` cannot stand for `{}`", self.type_name(ty))));
        }
        let scalar = ty.numeric().map(|_| self.operand(value, "=")).transpose()?.filter(|_| ty != ty.concrete());
        self.convert(value, scalar.map_or(ty, |it| Type::Numeric(it).concrete()))
    }

    /// initializer: assignment | `{` initializer,* `}`
    ///
    /// The result has type `ty`, with a length if that was an array without one.
    pub(super) fn initializer(&mut self, ty: Type) -> Result<ExprId> {
        let start = self.span();
        self.instantiate(ty)?;
        if !self.is("{") {
            let value = self.assignment()?;
            self.check_initializer(value, ty);
            return self.convert(value, ty);
        }
        let mut operands = Vec::new();
        self.braces(&mut operands)?;
        self.construct_from_braces(ty, operands, self.since(start))
    }

    /// Inner braces mean nothing: the operands are one flat list.
    fn braces(&mut self, operands: &mut Vec<ExprId>) -> Result<()> {
        self.advance();
        while !self.eat("}") {
            if self.is("{") {
                self.nested(|parser| parser.braces(operands))?;
            } else {
                operands.push(self.assignment()?);
            }
            if !self.is("}") {
                self.expect(",")?;
            }
        }
        Ok(())
    }

    /// The names after the specifiers of a declaration in a function.
    pub(super) fn locals(&mut self, specifiers: &Specifiers, statements: &mut Vec<Stmt>) -> Result<()> {
        if self.ahead(1).text == "(" {
            // A function that is declared in a block belongs to the namespace around it.
            let scope = if self.context.this.is_some() { ScopeId::GLOBAL } else { self.context.scope };
            let name = self.name()?;
            return self.in_scope(scope, |parser| parser.function(specifiers, name, None));
        }
        while !self.is(";") {
            statements.push(Stmt::Declare(self.local(specifiers)?));
            if !self.eat(",") {
                break;
            }
        }
        self.expect(";")
    }

    pub(super) fn local(&mut self, specifiers: &Specifiers) -> Result<VariableId> {
        let name = self.name()?;
        let declaration = self.declarator(specifiers, name.text, name.span)?;
        if declaration.is(Modifiers::GROUPSHARED | Modifiers::OUT) {
            return Err(self.error(name.span, "a local variable cannot be `groupshared` or `out`"));
        }
        let storage = self.local_storage(&declaration)?;
        self.variable(declaration, storage, name)
    }
}
