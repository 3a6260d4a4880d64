//! Structs, classes and enumerations.

use abreast_ir::Id;
use abreast_source::Span;

use super::Parser;
use super::declarations::Owner;
use super::instances::Instance;
use super::scopes::{Entity, HIDDEN, ScopeId};
use super::specifiers::Specifiers;
use crate::ast::{Declaration, Modifiers, Number};
use crate::report::Result;
use crate::tokens::{Kind, Token};
use crate::types::{Field, Numeric, Scalar, Shape, Struct, StructId, Type};

/// What only the parser needs to know about a struct.
pub struct StructInfo<'a> {
    pub scope: ScopeId,
    pub instance: Option<Instance<'a>>,
}

impl<'a> Parser<'a> {
    pub(super) fn new_struct(&mut self, parent: ScopeId, name: &str, span: Span) -> StructId {
        let scope = self.new_scope(parent, name);
        self.scopes[scope].of_struct = Some(self.structs.next_id());
        let name = [&self.scopes[parent].prefix, name].concat();
        self.program.types.structs.push(Struct { name, span, ..Struct::default() });
        self.structs.push(StructInfo { scope, instance: None })
    }

    pub(super) fn complete_struct(&mut self, id: StructId) -> Result<()> {
        let definition = &mut self.program.types.structs[id.index()];
        definition.complete = true;
        let span = definition.span;
        self.check_size(Type::Struct(id), span)
    }

    /// Gives a struct without a name that of its `typedef`.
    pub(super) fn name_anonymous(&mut self, ty: Type, name: &str) {
        if let Type::Struct(id) = ty
            && self.program.types.structs[id.index()].name.is_empty()
        {
            self.program.types.structs[id.index()].name = name.into();
        }
    }

    /// (`struct` | `class` | `interface`) attributes name? struct-body?
    pub(super) fn struct_specifier(&mut self) -> Result<Type> {
        let keyword = self.advance();
        self.attributes()?;
        if self.token().kind != Kind::Name && !self.is("::") {
            let id = self.new_struct(self.context.scope, "", keyword.span);
            return self.struct_body(id);
        }
        let first = self.at;
        let home = self.qualifiers(&[])?.0;
        if self.at > first && matches!(self.ahead(1).text, "{" | ":") {
            return self.declaring_in(home, Self::named_struct);
        }
        self.at = first;
        let declares = matches!(self.ahead(1).text, "{" | ":" | ";");
        if self.is("::") || !declares && self.lookup(self.text()).is_some() {
            let path = self.path()?;
            let Some(Entity::Type(ty, _)) = path.entity else {
                return Err(self.error(path.span, format!("`{}` is not a struct", path.name)));
            };
            return Ok(ty);
        }
        self.named_struct()
    }

    /// name struct-body?
    fn named_struct(&mut self) -> Result<Type> {
        let name = self.name()?;
        let id = match self.declared_here(name.text) {
            Some(Entity::Type(Type::Struct(id), _))
                if self.is(";") || !self.program.types.structs[id.index()].complete =>
            {
                id
            }
            _ => {
                let id = self.new_struct(self.context.scope, name.text, name.span);
                self.declare(name.text, name.span, Entity::Type(Type::Struct(id), Modifiers::empty()))?;
                id
            }
        };
        if self.is("{") || self.is(":") { self.struct_body(id) } else { Ok(Type::Struct(id)) }
    }

    /// struct-body: (`:` base,+)? `{` declaration* `}`
    pub(super) fn struct_body(&mut self, id: StructId) -> Result<Type> {
        let scope = self.structs[id].scope;
        let mut more = self.eat(":");
        while more {
            let _ = self.eat("public") || self.eat("private") || self.eat("protected");
            let (first, start) = (self.at, self.span());
            let base = self.specifiers(Vec::new())?.ty;
            self.require_complete(base, start)?;
            let Type::Struct(base_id) = base else {
                return Err(self.error(start, format!("`{}` is not a struct", self.type_name(base))));
            };
            let declaration = Declaration::new(&self.type_name(base), base, start);
            self.program.types.add_field(id, Field { declaration, bits: None, is_base: true });
            let inherited = self.structs[base_id].scope;
            let is_of_template =
                |token: &Token<'_>| self.nearest(token.text).is_some_and(|it| self.scopes[it.0].in_template);
            let is_dependent = self.scopes[scope].in_template && self.tokens[first..self.at].iter().any(is_of_template);
            self.scopes[scope].imports.insert(0, (inherited, if is_dependent { HIDDEN } else { 0 }));
            more = self.eat(",");
        }
        self.open_structs += 1;
        let members = self.in_scope(scope, |parser| parser.declarations_in_braces(Owner::Struct(id)));
        self.open_structs -= 1;
        let complete = self.complete_struct(id);
        if self.open_structs == 0 {
            for body in std::mem::take(&mut self.methods) {
                self.read_body(body);
            }
        }
        members.and(complete).map(|()| Type::Struct(id))
    }

    /// field: lengths annotations (`:` width)?
    pub(super) fn field(&mut self, id: StructId, specifiers: &Specifiers, name: Token<'a>) -> Result<()> {
        let mut declaration = self.declarator(specifiers, name.text, name.span)?;
        self.require_complete(declaration.ty, name.span)?;
        let mut bits = None;
        if self.eat(":") {
            let (width, span) = self.constant_integer()?;
            let Some(Numeric { scalar, shape: Shape::Scalar }) =
                declaration.ty.numeric().filter(|n| !n.scalar.is_float())
            else {
                return Err(self.error(name.span, "a bit-field must be an integer"));
            };
            let most = scalar.bytes() * 8;
            if !(1..=most.into()).contains(&width) {
                return Err(self.error(span, format!("this bit-field's width must be from 1 to {most}")));
            }
            bits = Some(width as u32);
            self.annotations(&mut declaration)?;
        }
        if self.is("=") {
            return Err(self.error(self.span(), "a field cannot have an initialiser"));
        }
        let index = self.program.types.add_field(id, Field { declaration, bits, is_base: false });
        // glslang lets two fields share a name, which then means the first.
        let is_repeated = self.options.lenient() && matches!(self.declared_here(name.text), Some(Entity::Field(..)));
        if is_repeated { Ok(()) } else { self.declare(name.text, name.span, Entity::Field(id, index)) }
    }

    /// `enum` (`class` | `struct`)? name? (`:` type)? (`{` (name (`=` expression)?),* `}`)?
    pub(super) fn enum_specifier(&mut self) -> Result<Type> {
        let keyword = self.advance();
        let scoped = self.eat("class") || self.eat("struct");
        let name = if self.token().kind == Kind::Name { self.advance() } else { Token { text: "", ..keyword } };
        let mut scalar = Scalar::Int;
        if self.eat(":") {
            scalar = match self.specifiers(Vec::new())?.ty {
                Type::Numeric(Numeric { scalar, shape: Shape::Scalar }) if !scalar.is_float() => scalar,
                _ => return Err(self.error(name.span, "an enumeration's type must be an integer")),
            };
        }
        let known = if self.is("{") { self.declared_here(name.text) } else { self.lookup(name.text) };
        let (id, ty) = match known {
            Some(Entity::Type(ty @ Type::Enum(id, _), _)) => (id, ty),
            _ => {
                let scope = self.new_scope(self.context.scope, name.text);
                let id = self.enum_scopes.push(scope);
                self.program.types.enums.push(self.full_name(if name.text.is_empty() { "enum" } else { name.text }));
                if !name.text.is_empty() {
                    self.declare(name.text, name.span, Entity::Type(Type::Enum(id, scalar), Modifiers::empty()))?;
                }
                (id, Type::Enum(id, scalar))
            }
        };
        if !self.eat("{") {
            return Ok(ty);
        }
        let (scope, mut next) = (self.enum_scopes[id], 0);
        while !self.eat("}") {
            let name = self.name()?;
            if self.eat("=") {
                next = self.in_scope(scope, Self::constant_integer)?.0;
            }
            let constant = Entity::Constant(Number::Int(next).convert(Scalar::Int64, scalar), ty);
            self.in_scope(scope, |parser| parser.declare(name.text, name.span, constant))?;
            if !scoped {
                self.declare(name.text, name.span, constant)?;
            }
            next = next.wrapping_add(1);
            if !self.is("}") {
                self.expect(",")?;
            }
        }
        Ok(ty)
    }
}
