//! What precedes a declared name: modifiers and a type. And what follows it: array lengths.

use abreast_ir::Id;
use abreast_source::Span;

use super::predefined::find;
use super::scopes::Entity;
use super::{COMPONENT_LIMIT, MEMBER_LIMIT, NESTING_LIMIT, Parser};
use crate::ast::{Attribute, Declaration, Modifiers};
use crate::report::Result;
use crate::tokens::{Kind, Token};
use crate::types::{Numeric, Scalar, Type};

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
    fn modifier(&mut self) -> Option<Modifiers> {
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
        match self.token() {
            Token { text: "vk", .. } if self.ahead(1).text == "::" => {
                self.error(self.ahead(2).span, format!("`vk::{}` is not a supported type", self.ahead(2).text))
            }
            Token { kind: Kind::Name, text, span } => self.error(span, format!("`{text}` is not a type")),
            _ => self.unexpected("a type"),
        }
    }

    fn try_type(&mut self) -> Result<Option<(Type, Modifiers)>> {
        let ty = match self.token() {
            Token { kind: Kind::Name, .. } | Token { text: "::", .. } => {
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
                "__decltype" => {
                    self.advance();
                    let operand = self.parenthesized()?;
                    self.ty(operand).concrete()
                }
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
        let problem = match ty {
            Type::Void => "has no values",
            Type::Struct(id) if !self.program.types.structs[id.index()].complete => "is not complete here",
            _ if self.program.types.array(ty).is_some_and(|array| array.length == 0) => "needs a length",
            _ => return Ok(()),
        };
        Err(self.error(span, format!("`{}` {problem}", self.type_name(ty))))
    }

    /// Reads what follows a declared name, up to any initialiser.
    pub(super) fn declarator(&mut self, specifiers: &Specifiers, name: &str, span: Span) -> Result<Declaration> {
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
