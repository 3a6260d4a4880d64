//! The words that start a declaration: storage class, qualifiers and basic type.

use super::attribute::Attributes;
use super::names::{Entity, Keyword, Storage, TypeWord};
use super::{Checked, Checker};
use crate::types::{Base, Kind, Qualifiers, Ty};
use crate::warnings::{DUPLICATE_SPECIFIER, IMPLICIT_INT};
use abreast_ir::ImageAccess;
use abreast_source::{Span, Symbol, TokenKind};

const TWO_SPACES: &str = "a type can have only one address space";

pub(super) struct Specifiers {
    pub(super) ty: Ty,
    pub(super) span: Span,
    pub(super) storage: Option<Storage>,
    pub(super) is_kernel: bool,
    pub(super) is_inline: bool,
    /// `__auto_type`: the type is `int` only until the initializer has been read.
    pub(super) is_deduced: bool,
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
        match self.keyword() {
            Some(Storage(_) | Kernel | Inline | Noreturn | AutoType | Alignas | StaticAssert) => true,
            Some(Extension) => {
                self.starts_type(1) || self.scopes.entity(self.ahead(1).symbol) == Entity::Keyword(AutoType)
            }
            _ => self.starts_type(0),
        }
    }

    /// Whether an undeclared name comes next, and another name after it.
    pub(super) fn starts_unknown_type(&self) -> bool {
        self.peek() == TokenKind::Identifier
            && self.ahead(1).kind == TokenKind::Identifier
            && self.scopes.entity(self.token().symbol) == Entity::None
    }

    // type-name = specifiers abstract-declarator
    pub(super) fn type_name(&mut self) -> Checked<Ty> {
        self.aligned_type_name().map(|(ty, _)| ty)
    }

    /// A type, and its alignment, which a typedef may have changed.
    pub(super) fn aligned_type_name(&mut self) -> Checked<(Ty, u32)> {
        let specifiers = self.specifiers()?;
        let declarator = self.declarator(&specifiers)?;
        let declares = declarator.name != Symbol::default() || declarator.parameters.is_some();
        if declares || specifiers.storage.is_some() {
            return self.fail(declarator.span, "expected only a type here");
        }
        Ok((declarator.ty, declarator.type_align))
    }

    pub(super) fn qualify(&mut self, old: Qualifiers, new: Qualifiers, span: Span) -> Checked<Qualifiers> {
        match (old.space(), new.space()) {
            (Some(a), Some(b)) if a != b => self.fail(span, TWO_SPACES),
            _ => {
                if old.and(new) == old {
                    self.warn(DUPLICATE_SPECIFIER, span, "this qualifier is repeated");
                }
                Ok(old.and(new))
            }
        }
    }

    // specifiers = { storage-class | qualifier | type-specifier | "kernel" | "inline" | attributes }
    pub(super) fn specifiers(&mut self) -> Checked<Specifiers> {
        let specifiers = self.specifiers_or_auto()?;
        if specifiers.is_deduced {
            return self.fail(specifiers.span, "`__auto_type` can only declare a variable");
        }
        Ok(specifiers)
    }

    pub(super) fn specifiers_or_auto(&mut self) -> Checked<Specifiers> {
        let start = self.at;
        let mut result = Specifiers {
            ty: Ty::VOID,
            span: self.token().span,
            storage: None,
            is_kernel: false,
            is_inline: false,
            is_deduced: false,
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
                Keyword::AutoType => {
                    result.is_deduced = true;
                    words.is_empty() && named.replace(Ty::INT).is_none()
                }
                Keyword::Unsupported(what) => return self.fail(token.span, what.message()),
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
                        Keyword::Noreturn => result.attributes.advice.never_returns = true,
                        Keyword::Extension | Keyword::Nullability => {}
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
                // `const n = 1;` and `static f(int n)` leave out `int`. Any other name here was meant as a type.
                let follows_word = self.at > start && result.storage != Some(Storage::Typedef);
                let omits_int = match self.ahead(1).kind {
                    TokenKind::Equal => follows_word,
                    TokenKind::LeftParen => self.function.is_none() && self.starts_type(2),
                    _ => false,
                };
                if !omits_int {
                    return self.undeclared(self.token(), "type");
                }
                self.warn(IMPLICIT_INT, self.token().span, "this declaration has no type, and is taken to be `int`");
                Ty::INT
            }
            _ if words.is_empty() => return self.expected("a type"),
            (_, Some(ty)) => ty,
            (_, None) => return self.fail(result.span, "OpenCL C has no such type"),
        };
        match (access, self.unit.types.kind(ty)) {
            (None, _) => {}
            (Some(ImageAccess::ReadWrite), Kind::Image(..)) if self.options.version < crate::Version::V2_0 => {
                let help = "build with `-cl-std=CL3.0`, or pass a `read_only` image and a `write_only` one";
                return self.fail_with_help(result.span, "`read_write` images need OpenCL C 2.0 or later", help);
            }
            (Some(access), Kind::Image(shape, _)) => ty = self.unit.types.intern(Kind::Image(shape, access)),
            (Some(_), _) => return self.fail(result.span, "only an image can have an access qualifier"),
        }
        let qualifiers = result.attributes.space.take().map_or(qualifiers, |space| qualifiers.and(space));
        if ty.qualifiers().space().is_some() && qualifiers.space().is_some_and(|space| space != ty.space()) {
            return self.fail(result.span, TWO_SPACES);
        }
        result.ty = ty.with(qualifiers);
        Ok(result)
    }
}
