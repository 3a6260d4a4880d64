//! Declarators: the pointers, arrays and parameter lists around a name.

use super::attribute::Attributes;
use super::names::{Entity, Keyword, Unsupported};
use super::specifier::Specifiers;
use super::{Checked, Checker};
use crate::ast::Parameter;
use crate::features::GENERIC_SPACE;
use crate::types::{Base, COUNTS, Flavour, Kind, Qualifiers, Ty};
use abreast_ir::Space;
use abreast_source::{Span, Symbol, TokenKind};

pub(super) struct Declarator {
    /// Empty in an abstract declarator.
    pub(super) name: Symbol,
    pub(super) span: Span,
    /// The type of the object, or of the function's result.
    pub(super) ty: Ty,
    /// The alignment of that type, which a typedef may have changed.
    pub(super) type_align: u32,
    /// `Some` for a function.
    pub(super) parameters: Option<Vec<Parameter>>,
    /// Its own and those of its specifiers.
    pub(super) attributes: Attributes,
}

impl Checker<'_> {
    /// The pointer that a declarator makes. Where there is a generic address space, that is the one that is not named.
    fn declared_pointer(&mut self, pointee: Ty) -> Ty {
        let is_generic = pointee.qualifiers().space().is_none() && self.options.has(GENERIC_SPACE);
        self.unit.types.pointer_to(if is_generic {
            pointee.with(Qualifiers::in_space(Space::Generic))
        } else {
            pointee
        })
    }

    pub(super) fn declarator(&mut self, specifiers: &Specifiers) -> Checked<Declarator> {
        let mut declarator = Declarator {
            name: Symbol::default(),
            span: specifiers.span,
            ty: specifiers.ty,
            type_align: 0,
            parameters: None,
            attributes: specifiers.attributes.clone(),
        };
        self.derive(&mut declarator)?;
        // The name of a symbol for a linker, or of a register, means nothing here.
        if self.eat_keyword(Keyword::Asm) {
            self.parenthesised(Self::string_bytes)?;
        }
        self.attributes(&mut declarator.attributes)?;
        declarator.ty = self.vector_by_attribute(&declarator)?;
        let types = &self.unit.types;
        let keeps_typedef_align = specifiers.typedef_align > 0
            && std::iter::successors(Some(declarator.ty), |&ty| types.element(ty))
                .any(|ty| ty.plain() == specifiers.ty.plain());
        declarator.type_align = if keeps_typedef_align { specifiers.typedef_align } else { types.align(declarator.ty) };
        Ok(declarator)
    }

    /// The declarator's type, after `ext_vector_type` or `vector_size`.
    fn vector_by_attribute(&mut self, &Declarator { ty, span, ref attributes, .. }: &Declarator) -> Checked<Ty> {
        if attributes.vector_count.is_none() && attributes.vector_bytes.is_none() {
            return Ok(ty);
        }
        let Some((base, 1)) = ty.numbers().filter(|&(base, _)| base != Base::Bool) else {
            return self.fail(span, "a vector's components must be numbers");
        };
        let has_size =
            |&count: &u8| count != 3 && attributes.vector_bytes == Some((u32::from(count) * base.size()).into());
        let vector = match (attributes.vector_count, COUNTS[1..].iter().copied().find(has_size)) {
            (Some(count), _) => Ty::of(base, count),
            (None, Some(count)) => Ty::of(base, count).flavoured(Flavour::GccVector),
            (None, None) => return self.fail(span, "this size must be that of 2, 4, 8 or 16 components"),
        };
        Ok(vector.with(ty.qualifiers()))
    }

    // declarator = { "*" qualifiers } [ name | "(" declarator ")" ] ( "(" parameters ")" | { "[" [ length ] "]" } )
    fn derive(&mut self, declarator: &mut Declarator) -> Checked<()> {
        self.attributes(&mut declarator.attributes)?;
        while self.peek() == TokenKind::Star {
            let span = self.advance().span;
            if matches!(self.unit.types.kind(declarator.ty), Kind::Image(..) | Kind::Sampler) {
                return self.fail(span, format!("there can be no pointer to {}", self.show(declarator.ty)));
            }
            let pointer = self.declared_pointer(declarator.ty);
            declarator.ty = self.check_depth(pointer)?.with(self.qualifiers(&mut declarator.attributes)?);
        }

        let inner = self.ahead(1);
        if self.peek() == TokenKind::LeftParen && inner.kind == TokenKind::Caret {
            return self.fail(inner.span, Unsupported::Block.message());
        }
        let is_name = inner.kind == TokenKind::Identifier && !self.starts_type(1);
        if self.peek() == TokenKind::LeftParen && is_name && self.ahead(2).kind == TokenKind::RightParen {
            self.at += 1;
            (declarator.name, declarator.span) = (self.expect_name()?.symbol, inner.span);
            self.at += 1;
        } else if self.peek() == TokenKind::LeftParen
            && (is_name || matches!(inner.kind, TokenKind::Star | TokenKind::LeftParen))
        {
            // What follows the parentheses applies to the type first.
            let open = self.at;
            self.skip_parentheses()?;
            if self.peek() == TokenKind::LeftParen {
                return self.fail(inner.span, "OpenCL C has no pointers to functions");
            }
            declarator.ty = self.dimensions(declarator.ty)?;
            let end = std::mem::replace(&mut self.at, open);
            self.parenthesised(|checker| checker.derive(declarator))?;
            self.at = end;
            return Ok(());
        } else if let Some(name) = self.eat_name() {
            (declarator.name, declarator.span) = (name.symbol, name.span);
        }

        if self.peek() == TokenKind::LeftParen {
            let name = declarator.name;
            declarator.parameters = Some(self.parenthesised(|checker| checker.parameters(name))?);
        } else {
            declarator.ty = self.dimensions(declarator.ty)?;
        }
        Ok(())
    }

    fn qualifiers(&mut self, attributes: &mut Attributes) -> Checked<Qualifiers> {
        let mut qualifiers = Qualifiers::default();
        loop {
            self.attributes(attributes)?;
            if self.eat_keyword(Keyword::Nullability) {
                continue;
            }
            let Some(Keyword::Qualifier(new)) = self.keyword() else { return Ok(qualifiers) };
            let span = self.advance().span;
            qualifiers = self.qualify(qualifiers, new, span)?;
        }
    }

    fn dimensions(&mut self, element: Ty) -> Checked<Ty> {
        if self.peek() != TokenKind::LeftBracket {
            return Ok(element);
        }
        let open = self.advance().span;
        // A parameter may say `[static const 4]`.
        while matches!(self.keyword(), Some(Keyword::Qualifier(_) | Keyword::Storage(_))) {
            self.at += 1;
        }
        let length = if self.peek() == TokenKind::RightBracket {
            None
        } else {
            let length = self.nested(Self::conditional)?;
            let Some(length) = self.as_integer_constant(length) else {
                let help = "OpenCL C has no variable-length arrays";
                return self.fail_with_help(self.span(length), "an array's length must be a constant integer", help);
            };
            Some(length)
        };
        let span = open.to(self.expect(TokenKind::RightBracket)?.span);
        let element = self.nested(|checker| checker.dimensions(element))?;
        self.array_of(element, length, span)
    }

    pub(super) fn array_of(&mut self, element: Ty, length: Option<i128>, span: Span) -> Checked<Ty> {
        let is_opaque = matches!(self.unit.types.kind(element), Kind::Image(..) | Kind::Sampler);
        let Some(size) = self.unit.types.size(element).filter(|_| !is_opaque) else {
            return self.fail(span, format!("there can be no array of {}", self.show(element)));
        };
        let Ok(count) = u128::try_from(length.unwrap_or(0)) else {
            return self.fail(span, "this array's length is negative");
        };
        self.check_size(count * u128::from(size.max(1)), span)?;
        let array = self.unit.types.array_of(element, length.map(|length| length as u32));
        self.check_depth(array)
    }

    // parameters = "void" | [ specifiers declarator { "," specifiers declarator } ]
    fn parameters(&mut self, function: Symbol) -> Checked<Vec<Parameter>> {
        let mut parameters = Vec::new();
        while self.peek() != TokenKind::RightParen {
            if !parameters.is_empty() {
                self.expect(TokenKind::Comma)?;
            }
            if self.peek() == TokenKind::Ellipsis {
                let span = self.advance().span;
                if self.sources.text(function) == "printf" {
                    break;
                }
                return self.fail(span, "OpenCL C has no variadic functions");
            }
            let specifiers = self.specifiers()?;
            let Declarator { name, span, mut ty, parameters: own, .. } = self.declarator(&specifiers)?;
            if ty == Ty::VOID && name == Symbol::default() && parameters.is_empty() {
                break;
            }
            let has_decayed = self.unit.types.element(ty).is_some();
            if let Some(element) = self.unit.types.element(ty) {
                ty = self.declared_pointer(element);
            }
            let is_image = matches!(self.unit.types.kind(ty), Kind::Image(..));
            if own.is_some() {
                return self.fail(span, "OpenCL C has no pointers to functions");
            } else if ty.plain() == Ty::VOID {
                return self.fail(span, "a parameter cannot be `void`");
            } else if ty.space() != Space::Private && !is_image {
                let help = "to point into that address space, declare a pointer";
                return self.fail_with_help(span, "a parameter itself is always private", help);
            }
            let typedef = specifiers.typedef.and_then(|name| match self.scopes.entity(name) {
                Entity::Typedef(ty, _) => Some((name, ty)),
                _ => None,
            });
            parameters.push(Parameter { name, ty: if is_image { ty.plain() } else { ty }, span, typedef, has_decayed });
        }
        Ok(parameters)
    }
}
