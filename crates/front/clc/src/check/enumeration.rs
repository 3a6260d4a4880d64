//! Enums. The type of one is an integer type that remembers it, for the warnings.

use super::attribute::Attributes;
use super::names::Entity;
use super::{Checked, Checker};
use crate::types::{Base, Flavour, Ty};
use abreast_source::{Symbol, Token, TokenKind};
use std::collections::BTreeMap;

pub(super) struct Enumeration {
    /// Whether it has a tag or a typedef.
    pub(super) is_named: bool,
    /// A name for each value.
    pub(super) members: BTreeMap<i128, Symbol>,
}

impl Checker<'_> {
    // enumeration = attributes [ tag ] [ ":" type ] [ "{" enumerators "}" attributes ]
    pub(super) fn enumeration(&mut self) -> Checked<Ty> {
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        let tag = self.eat_name();
        let known = tag.and_then(|tag| self.scopes.tag(tag.symbol));
        let fixed = self.underlying_type()?;
        if !self.eat(TokenKind::LeftBrace) {
            return match (tag, known) {
                (_, Some((ty, _))) if ty.is_integer() => Ok(ty),
                (Some(tag), _) => self.undeclared(tag, "enum"),
                _ => self.expected("a name or `{`"),
            };
        }
        if let (Some(tag), Some((_, true))) = (tag, known) {
            return self.fail(tag.span, format!("the tag {} is defined twice", self.quote(tag.symbol)));
        }
        let index = self.enums.len();
        self.enums.push(Enumeration { is_named: tag.is_some(), members: BTreeMap::new() });
        let enumerators = self.enumerators(index, fixed)?;
        self.expect(TokenKind::RightBrace)?;
        self.attributes(&mut attributes)?;

        let is_signed = enumerators.iter().any(|&(_, value)| value < 0);
        let sizes: &[u32] = if attributes.packed { &[1, 2, 4] } else { &[4] };
        let mut candidates = sizes.iter().map(|&size| Base::integer(size, is_signed));
        let smallest = candidates.find(|base| enumerators.iter().all(|&(_, value)| base.holds(value)));
        let base = fixed.or(smallest).unwrap_or(Base::integer(8, is_signed));
        let ty = Ty::of(base, 1).flavoured(Flavour::Enum(index));
        // Those that are too large for an `int` end up with the enum's own type.
        for &(name, value) in enumerators.iter().filter(|&&(_, value)| !Base::Int.holds(value)) {
            self.scopes.bind(name.symbol, Entity::Enumerator(value as u64, ty), name.span);
        }
        if let Some(tag) = tag {
            self.scopes.bind(tag.symbol, Entity::Tag(ty), tag.span);
        }
        Ok(ty)
    }

    /// The type after a colon, if there is one.
    fn underlying_type(&mut self) -> Checked<Option<Base>> {
        if self.peek() != TokenKind::Colon || !self.starts_type(1) {
            return Ok(None);
        }
        self.advance();
        let specifiers = self.specifiers()?;
        if !specifiers.ty.is_integer() {
            return self.fail(specifiers.span, "an enum's type must be an integer type");
        }
        Ok(Some(specifiers.ty.base()))
    }

    // enumerators = name attributes [ "=" constant ] { "," ... } [ "," ]
    fn enumerators(&mut self, index: usize, fixed: Option<Base>) -> Checked<Vec<(Token, i128)>> {
        let mut enumerators: Vec<(Token, i128)> = Vec::new();
        loop {
            let name = self.expect_name()?;
            self.attributes(&mut Attributes::default())?;
            let next = enumerators.last().map_or(0, |(_, value)| value + 1);
            let value = if self.eat(TokenKind::Equal) { self.integer_constant()? } else { next };
            let least = [Base::Int, Base::UInt, Base::Long].into_iter().find(|base| base.holds(value));
            let base = fixed.or(least).unwrap_or(Base::ULong);
            let (value, ty) = (base.value(value as u64), Ty::of(base, 1).flavoured(Flavour::Enum(index)));
            self.declare(name.symbol, Entity::Enumerator(value as u64, ty), name.span)?;
            self.enums[index].members.entry(value).or_insert(name.symbol);
            enumerators.push((name, value));
            if !self.eat(TokenKind::Comma) || self.peek() == TokenKind::RightBrace {
                return Ok(enumerators);
            }
        }
    }
}
