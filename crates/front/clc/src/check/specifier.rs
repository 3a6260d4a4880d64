//! The words that start a declaration: storage class, qualifiers and basic type.

use super::attribute::Attributes;
use super::names::{Entity, Keyword, Storage, TypeWord};
use super::{Checked, Checker};
use crate::types::{Base, Kind, Qualifiers, Ty};
use abreast_ir::ImageAccess;
use abreast_source::{Span, Symbol, TokenKind};

pub(super) struct Specifiers {
    pub(super) ty: Ty,
    pub(super) span: Span,
    pub(super) storage: Option<Storage>,
    pub(super) is_kernel: bool,
    pub(super) is_inline: bool,
    pub(super) attributes: Attributes,
    /// The typedef that gave the type.
    pub(super) typedef: Option<Symbol>,
    /// The alignment that the typedef carries, or 0.
    pub(super) typedef_align: u32,
}

/// The keywords of a basic type, which may come in any order.
#[derive(Default)]
struct Words {
    sign: Option<TypeWord>,
    size: Option<TypeWord>,
    main: Option<TypeWord>,
}

impl Words {
    fn is_empty(&self) -> bool {
        self.sign.is_none() && self.size.is_none() && self.main.is_none()
    }

    /// Returns false if the word clashes with an earlier one. `long long` is `long`.
    fn add(&mut self, word: TypeWord) -> bool {
        let place = match word {
            TypeWord::Signed | TypeWord::Unsigned => &mut self.sign,
            TypeWord::Short | TypeWord::Long => &mut self.size,
            _ => &mut self.main,
        };
        place.replace(word).is_none_or(|old| old == word && word == TypeWord::Long)
    }

    fn ty(&self) -> Option<Ty> {
        use TypeWord::*;
        let integer = |size| Some(Ty::of(Base::integer(size, self.sign != Some(Unsigned)), 1));
        match (self.main, self.size, self.sign) {
            (Some(Char), None, _) => integer(1),
            (Some(Int) | None, Some(Short), _) => integer(2),
            (Some(Int) | None, None, _) => integer(4),
            (Some(Int) | None, Some(_), _) => integer(8),
            (Some(Float), None, None) => Some(Ty::FLOAT),
            (Some(Double), None, None) => Some(Ty::DOUBLE),
            (Some(Bool), None, None) => Some(Ty::BOOL),
            (Some(Void), None, None) => Some(Ty::VOID),
            _ => None,
        }
    }
}

impl Checker<'_> {
    /// Whether a type name starts `distance` tokens ahead.
    #[inline]
    pub(super) fn starts_type(&self, distance: usize) -> bool {
        use Keyword::*;
        matches!(
            self.scopes.entity(self.ahead(distance).symbol),
            Entity::Typedef(..)
                | Entity::Keyword(Type(_) | Qualifier(_) | Access(_) | Struct | Union | Enum | Typeof | Attribute)
        )
    }

    pub(super) fn starts_declaration(&self) -> bool {
        use Keyword::*;
        self.starts_type(0) || matches!(self.keyword(), Some(Storage(_) | Kernel | Inline | Alignas | StaticAssert))
    }

    /// Whether an undeclared name comes next, and another name after it.
    pub(super) fn starts_unknown_type(&self) -> bool {
        self.peek() == TokenKind::Identifier
            && self.ahead(1).kind == TokenKind::Identifier
            && self.scopes.entity(self.token().symbol) == Entity::None
    }

    // type-name = specifiers abstract-declarator
    pub(super) fn type_name(&mut self) -> Checked<Ty> {
        let specifiers = self.specifiers()?;
        let declarator = self.declarator(&specifiers)?;
        if declarator.name != Symbol::default() || declarator.parameters.is_some() || specifiers.storage.is_some() {
            return self.fail(declarator.span, "expected only a type here");
        }
        Ok(declarator.ty)
    }

    pub(super) fn qualify(&mut self, old: Qualifiers, new: Qualifiers, span: Span) -> Checked<Qualifiers> {
        match (old.space(), new.space()) {
            (Some(a), Some(b)) if a != b => self.fail(span, "a type can have only one address space"),
            _ => Ok(old.and(new)),
        }
    }

    // specifiers = { storage-class | qualifier | type-specifier | "kernel" | "inline" | attributes }
    pub(super) fn specifiers(&mut self) -> Checked<Specifiers> {
        let mut result = Specifiers {
            ty: Ty::VOID,
            span: self.token().span,
            storage: None,
            is_kernel: false,
            is_inline: false,
            attributes: Attributes::default(),
            typedef: None,
            typedef_align: 0,
        };
        let (mut words, mut named, mut qualifiers, mut access) = (Words::default(), None, Qualifiers::default(), None);
        loop {
            let token = self.token();
            let keyword = match self.scopes.entity(token.symbol) {
                Entity::Keyword(Keyword::Attribute) => {
                    self.attributes(&mut result.attributes)?;
                    continue;
                }
                Entity::Keyword(keyword) => keyword,
                Entity::Typedef(ty, align) if named.is_none() && words.is_empty() => {
                    (named, result.typedef, result.typedef_align) = (Some(ty), Some(token.symbol), align);
                    self.at += 1;
                    continue;
                }
                _ => break,
            };
            self.at += 1;
            let fits = match keyword {
                Keyword::Type(word) => named.is_none() && words.add(word),
                Keyword::Storage(storage) => result.storage.replace(storage).is_none(),
                Keyword::Access(new) => access.replace(new).is_none_or(|old| old == new),
                Keyword::Struct | Keyword::Union | Keyword::Enum | Keyword::Typeof => {
                    let ty = self.nested(|checker| match keyword {
                        Keyword::Enum => checker.enumeration(),
                        Keyword::Typeof => checker.type_of_operand(),
                        _ => checker.record(keyword == Keyword::Union),
                    })?;
                    words.is_empty() && named.replace(ty).is_none()
                }
                _ => {
                    match keyword {
                        Keyword::Qualifier(new) => qualifiers = self.qualify(qualifiers, new, token.span)?,
                        Keyword::Kernel => result.is_kernel = true,
                        Keyword::Inline => result.is_inline = true,
                        Keyword::Alignas => result.attributes.align = self.parenthesised(Self::alignment)?,
                        Keyword::Extension => {}
                        _ => {
                            self.at -= 1;
                            break;
                        }
                    }
                    true
                }
            };
            if !fits {
                let message = format!("{} does not go with the words before it", self.quote(token.symbol));
                return self.fail(token.span, message);
            }
        }

        result.span = self.since(result.span);
        let mut ty = match (named, words.ty()) {
            (Some(ty), _) => ty,
            _ if words.is_empty() && self.peek() == TokenKind::Identifier && self.keyword().is_none() => {
                return self.undeclared(self.token(), "type");
            }
            _ if words.is_empty() => return self.expected("a type"),
            (_, Some(ty)) => ty,
            (_, None) => return self.fail(result.span, "OpenCL C has no such type"),
        };
        match (access, self.unit.types.kind(ty)) {
            (None, _) => {}
            (Some(ImageAccess::ReadWrite), Kind::Image(..)) => {
                let help = "pass a `read_only` image and a `write_only` one";
                return self.fail_with_help(result.span, "`read_write` images are not supported", help);
            }
            (Some(access), Kind::Image(shape, _)) => ty = self.unit.types.intern(Kind::Image(shape, access)),
            (Some(_), _) => return self.fail(result.span, "only an image can have an access qualifier"),
        }
        result.ty = ty.with(self.qualify(ty.qualifiers(), qualifiers, result.span)?);
        Ok(result)
    }
}
