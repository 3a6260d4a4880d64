//! What precedes a declared name: modifiers and a type. And what follows it: array lengths.

use abreast_ir::Id;
use abreast_source::Span;

use super::predefined::find;
use super::scopes::Entity;
use super::{COMPONENT_LIMIT, MEMBER_LIMIT, NESTING_LIMIT, Parser};
use crate::ast::{Attribute, Declaration, ExprId, ExprKind, Modifiers};
use crate::report::Result;
use crate::tokens::{Kind, Token};
use crate::types::{Numeric, Scalar, Type};
use crate::warnings;

#[derive(Clone)]
pub struct Specifiers {
    pub ty: Type,
    pub modifiers: Modifiers,
    pub attributes: Vec<Attribute>,
}

/// The modifiers that are always modifiers.
const RESERVED: &[(&str, Modifiers)] = &[
    ("const", Modifiers::CONST),
    ("static", Modifiers::STATIC),
    ("in", Modifiers::IN),
    ("out", Modifiers::OUT),
    ("inout", Modifiers::IN.union(Modifiers::OUT)),
    ("uniform", Modifiers::UNIFORM),
    ("extern", Modifiers::UNIFORM),
    ("groupshared", Modifiers::GROUPSHARED),
    ("row_major", Modifiers::ROW_MAJOR),
    ("column_major", Modifiers::COLUMN_MAJOR),
    ("inline", Modifiers::empty()),
    ("volatile", Modifiers::empty()),
    ("typename", Modifiers::empty()),
];

/// The modifiers that may also be names.
fn contextual(word: &str) -> Option<Modifiers> {
    Some(match word {
        "precise" => Modifiers::PRECISE,
        "nointerpolation" => Modifiers::NOINTERPOLATION,
        "noperspective" => Modifiers::NOPERSPECTIVE,
        "centroid" => Modifiers::CENTROID,
        "sample" => Modifiers::SAMPLE,
        "globallycoherent" | "reordercoherent" => Modifiers::GLOBALLYCOHERENT,
        "point" => Modifiers::POINT,
        "line" => Modifiers::LINE,
        "triangle" => Modifiers::TRIANGLE,
        "lineadj" => Modifiers::LINEADJ,
        "triangleadj" => Modifiers::TRIANGLEADJ,
        "vertices" => Modifiers::VERTICES,
        "indices" => Modifiers::INDICES,
        "primitives" => Modifiers::PRIMITIVES,
        "payload" => Modifiers::PAYLOAD,
        "export" => Modifiers::EXPORT,
        "linear" | "center" | "shared" | "snorm" | "unorm" => Modifiers::empty(),
        _ => return None,
    })
}

impl<'a> Parser<'a> {
    pub(super) fn modifier(&mut self) -> Option<Modifiers> {
        let modifier = match self.token() {
            Token { kind: Kind::Keyword, text, .. } => find(RESERVED, text)?,
            Token { kind: Kind::Name, text, .. } if matches!(self.ahead(1).kind, Kind::Name | Kind::Keyword) => {
                contextual(text).filter(|_| !matches!(self.lookup(text), Some(Entity::Type(..))))?
            }
            _ => return None,
        };
        self.advance();
        Some(modifier)
    }

    /// specifiers: (modifier | attribute)* type `const`?
    ///
    /// Reads nothing if no type starts here.
    pub(super) fn try_specifiers(&mut self, mut attributes: Vec<Attribute>) -> Result<Option<Specifiers>> {
        let start = self.at;
        let mut modifiers = Modifiers::empty();
        loop {
            if let Some(modifier) = self.modifier() {
                modifiers |= modifier;
            } else if self.at > start && self.is("[") || self.at_layout() {
                self.attributes_into(&mut attributes)?;
            } else {
                break;
            }
        }
        let before_type = self.at;
        let Some((ty, carried)) = self.try_type()? else {
            self.at = before_type;
            return if before_type == start { Ok(None) } else { Err(self.not_a_type()) };
        };
        let orders = Modifiers::ROW_MAJOR | Modifiers::COLUMN_MAJOR;
        modifiers |= if modifiers.intersects(orders) { carried - orders } else { carried };
        // A pragma's order becomes part of the type, so that a typedef keeps it.
        if !modifiers.intersects(orders) && self.program.types.holds_matrices(ty) {
            modifiers |= self.pragma_order();
        }
        while self.token().kind == Kind::Keyword
            && let Some(modifier) = self.modifier()
        {
            modifiers |= modifier;
        }
        Ok(Some(Specifiers { ty, modifiers, attributes }))
    }

    pub(super) fn specifiers(&mut self, attributes: Vec<Attribute>) -> Result<Specifiers> {
        self.try_specifiers(attributes)?.ok_or_else(|| self.not_a_type())
    }

    fn not_a_type(&mut self) -> crate::report::Failed {
        if self.token().kind != Kind::Name && !self.is("::") {
            return self.unexpected("a type");
        }
        let path = match self.path() {
            Ok(path) => path,
            Err(failed) => return failed,
        };
        let name = if path.name == "dx" && self.is("::") { self.ahead(1).text } else { path.name };
        let message = match (path.entity, path.within) {
            _ if name == "auto" => "`auto` can only be the type of a variable that has an initialiser".into(),
            _ if path.in_vk => format!("`vk::{name}` is not a supported type"),
            (Some(Entity::Template(_)), _) => format!("`{name}` needs template arguments"),
            (_, Some(scope)) => format!("`{}{name}` is not a type", self.scopes[scope].prefix),
            _ => format!("`{name}` is not a type"),
        };
        self.unknown_name(name, path.span, message)
    }

    /// Runs `parse` on an expression of which only the type is wanted.
    pub(super) fn unevaluated(&mut self, parse: impl FnOnce(&mut Self) -> Result<ExprId>) -> Result<ExprId> {
        let outer = std::mem::replace(&mut self.context.is_unevaluated, true);
        let result = self.nested(parse);
        self.context.is_unevaluated = outer;
        result
    }

    /// decltype: `__decltype` `(` expression `)`
    pub(super) fn declared_type(&mut self) -> Result<Entity> {
        self.advance();
        let operand = self.unevaluated(Self::parenthesized)?;
        let declared = match self.program[operand].kind {
            ExprKind::Variable(variable) => self.program[variable].declaration.modifiers,
            ExprKind::Field(base, at) => self.program.types.fields(self.ty(base))[at as usize].declaration.modifiers,
            _ => Modifiers::empty(),
        };
        Ok(Entity::Type(self.ty(operand).concrete(), declared & Modifiers::CONST))
    }

    /// Whether `auto` starts the declaration of a variable with an initialiser.
    fn at_auto(&self) -> bool {
        let name = 1 + usize::from(self.ahead(1).text == "const");
        self.ahead(name).kind == Kind::Name && self.ahead(name + 1).text == "=" && self.lookup("auto").is_none()
    }

    fn try_type(&mut self) -> Result<Option<(Type, Modifiers)>> {
        let ty = match self.token() {
            Token { text: "auto", span, .. } if self.at_auto() => {
                self.advance();
                if self.options.version <= 2021 {
                    self.warn(warnings::EXTENSION, span, "`auto` belongs to HLSL 202x");
                }
                return Ok(Some((Type::Void, Modifiers::AUTO)));
            }
            Token { kind: Kind::Name, .. } | Token { text: "::" | "__decltype", .. } => {
                let entity = self.path()?.entity;
                return Ok(if let Some(Entity::Type(ty, modifiers)) = entity { Some((ty, modifiers)) } else { None });
            }
            Token { kind: Kind::Keyword, text, .. } => match text {
                "void" => {
                    self.advance();
                    Type::Void
                }
                "struct" | "class" | "interface" => self.struct_specifier()?,
                "enum" => self.enum_specifier()?,
                "unsigned" => self.unsigned()?,
                _ => return Ok(None),
            },
            _ => return Ok(None),
        };
        Ok(Some((ty, Modifiers::empty())))
    }

    /// `unsigned` integer-type?
    fn unsigned(&mut self) -> Result<Type> {
        self.advance();
        let Some(Numeric { scalar, shape }) = Numeric::from_name(self.text()) else { return Ok(Type::UINT) };
        let token = self.advance();
        let scalar = match scalar {
            Scalar::Min16Int => Scalar::Min16Uint,
            Scalar::Int16 => Scalar::Uint16,
            Scalar::Int => Scalar::Uint,
            Scalar::Int64 => Scalar::Uint64,
            _ if scalar.is_integer() => scalar,
            _ => return Err(self.error(token.span, format!("`{}` cannot be unsigned", token.text))),
        };
        Ok(self.native(scalar, token.text)?.of(shape))
    }

    /// type-name: specifiers lengths
    pub(super) fn try_type_name(&mut self) -> Result<Option<Type>> {
        let Some(specifiers) = self.try_specifiers(Vec::new())? else { return Ok(None) };
        self.lengths(specifiers.ty).map(Some)
    }

    /// lengths: (`[` expression? `]`)*
    pub(super) fn lengths(&mut self, element: Type) -> Result<Type> {
        let start = self.span();
        if !self.is("[") || self.ahead(1).text == "[" {
            return Ok(element);
        }
        self.advance();
        let mut length = 0;
        if !self.eat("]") {
            let (value, span) = self.bracketed(Self::constant_integer)?;
            self.expect("]")?;
            if value < 1 {
                return Err(self.error(span, format!("an array's length must be positive, not {value}")));
            }
            length = u32::try_from(value).unwrap_or(u32::MAX);
        }
        let element = self.nested(|parser| parser.lengths(element))?;
        self.require_complete(element, start)?;
        let ty = self.program.types.array_of(element, length);
        self.check_size(ty, self.since(start))?;
        Ok(ty)
    }

    pub(super) fn check_size(&mut self, ty: Type, span: Span) -> Result<()> {
        let contents = self.program.types.contents(ty);
        if contents.components > COMPONENT_LIMIT {
            return Err(self.error(span, format!("this type has more than {COMPONENT_LIMIT} components")));
        }
        if contents.members > MEMBER_LIMIT {
            return Err(self
                .report
                .fatal(span, format!("this type has more than {MEMBER_LIMIT} members at all levels")));
        }
        if contents.depth > NESTING_LIMIT {
            return Err(self.report.fatal(span, format!("this type nests more than {NESTING_LIMIT} levels deep")));
        }
        Ok(())
    }

    /// Refuses a type that no object can have.
    pub(super) fn require_complete(&mut self, ty: Type, span: Span) -> Result<()> {
        self.instantiate(ty)?;
        let problem = match ty {
            Type::Void => "has no values",
            Type::Struct(id) if !self.program.types.structs[id.index()].complete => "is not complete here",
            _ if self.program.types.array(ty).is_some_and(|array| array.length == 0) => "needs a length",
            _ => return Ok(()),
        };
        Err(self.error(span, format!("`{}` {problem}", self.type_name(ty))))
    }

    /// Reads what follows the name of a variable or a field, up to any initialiser.
    pub(super) fn declarator(&mut self, specifiers: &Specifiers, name: &str, span: Span) -> Result<Declaration> {
        self.instantiate(specifiers.ty)?;
        self.signature_declarator(specifiers, name, span)
    }

    /// The same for a parameter or a result, whose type need not be complete.
    pub(super) fn signature_declarator(
        &mut self,
        specifiers: &Specifiers,
        name: &str,
        span: Span,
    ) -> Result<Declaration> {
        let ty = self.lengths(specifiers.ty)?;
        let mut declaration = self.declaration_of(specifiers, name, ty, span);
        self.annotations(&mut declaration)?;
        Ok(declaration)
    }

    pub(super) fn declaration_of(&self, specifiers: &Specifiers, name: &str, ty: Type, span: Span) -> Declaration {
        let mut modifiers = specifiers.modifiers;
        if !modifiers.contains(Modifiers::COLUMN_MAJOR) && self.default_row_major() {
            modifiers |= Modifiers::ROW_MAJOR;
        }
        Declaration { modifiers, attributes: specifiers.attributes.clone(), ..Declaration::new(name, ty, span) }
    }
}
