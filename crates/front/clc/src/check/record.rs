//! Structs and unions: their tags, members and layout.

use super::attribute::Attributes;
use super::names::Entity;
use super::{Checked, Checker};
use crate::limits;
use crate::types::{Field, Kind, Record, RecordId, Ty};
use abreast_source::{Span, Symbol, TokenKind};

/// A member before its struct is laid out.
struct Member {
    name: Symbol,
    ty: Ty,
    span: Span,
    /// The alignment of its type; 1 if the member is packed.
    natural_align: u32,
    /// What an attribute asked for, or 0.
    least_align: u32,
}

impl Checker<'_> {
    // record = attributes [ tag ] [ "{" { members } "}" attributes ]
    pub(super) fn record(&mut self, is_union: bool) -> Checked<Ty> {
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        let span = self.token().span;
        let name = if self.peek() == TokenKind::LeftBrace { Symbol::default() } else { self.expect_name()?.symbol };
        let declares = matches!(self.peek(), TokenKind::LeftBrace | TokenKind::Semicolon);
        let ty = match self.scopes.tag(name) {
            Some((ty, is_innermost)) if is_innermost || !declares => ty,
            _ => {
                let record = self.unit.types.records.push(Record { name, is_union, span, fields: Vec::new() });
                let ty = self.unit.types.intern(Kind::Record(record));
                if name != Symbol::default() {
                    self.scopes.bind(name, Entity::Tag(ty), span);
                }
                ty
            }
        };
        let Some(record) = self.unit.types.record(ty).filter(|&id| self.unit.types.records[id].is_union == is_union)
        else {
            return self.fail(span, format!("the tag {} belongs to another kind of type", self.quote(name)));
        };
        if !self.eat(TokenKind::LeftBrace) {
            return Ok(ty);
        }
        let pack = self.pragmas.pack;
        let mut members = Vec::new();
        while !self.eat(TokenKind::RightBrace) {
            self.members(&mut members)?;
        }
        self.attributes(&mut attributes)?;
        if self.unit.types.size(ty).is_some() {
            return self.redefinition(name, span, self.unit.types.records[record].span);
        }
        self.lay_out(record, &members, &attributes, pack)?;
        self.check_depth(ty)
    }

    // members = specifiers [ declarator { "," declarator } ] ";"
    fn members(&mut self, members: &mut Vec<Member>) -> Checked<()> {
        self.obey_pragmas();
        if self.eat(TokenKind::Semicolon) || self.static_assertion()? {
            return Ok(());
        }
        let specifiers = self.specifiers()?;
        loop {
            let declarator = self.declarator(&specifiers)?;
            let (name, ty, span) = (declarator.name, declarator.ty, declarator.span);
            let types = &self.unit.types;
            let problem = match types.kind(ty) {
                _ if self.peek() == TokenKind::Colon => Some("OpenCL C has no bit-fields".to_owned()),
                _ if declarator.parameters.is_some() || specifiers.storage.is_some() => {
                    Some("a member cannot be a function or have a storage class".to_owned())
                }
                _ if ty.qualifiers().space().is_some() => Some("a member cannot have an address space".to_owned()),
                Kind::Image(..) | Kind::Sampler | Kind::Event => {
                    Some(format!("a member cannot be of type {}", self.show(ty)))
                }
                Kind::Array(_, None) => None,
                _ if types.size(ty).is_none() => {
                    Some(format!("this member's type {} is incomplete here", self.show(ty)))
                }
                _ => None,
            };
            if let Some(problem) = problem {
                return self.fail(span, problem);
            }
            let is_anonymous_record = types.record(ty).is_some_and(|id| types.records[id].name == Symbol::default());
            if name != Symbol::default() || is_anonymous_record {
                let natural_align = if declarator.attributes.packed { 1 } else { declarator.type_align };
                members.push(Member { name, ty, span, natural_align, least_align: declarator.attributes.align });
            }
            if self.peek() == TokenKind::RightBrace {
                self.diagnostics.warning(span, "this member lacks its `;`");
                return Ok(());
            } else if !self.eat(TokenKind::Comma) {
                return self.expect(TokenKind::Semicolon).map(drop);
            }
        }
    }

    fn lay_out(
        &mut self,
        record: RecordId,
        members: &[Member],
        attributes: &Attributes,
        pack: Option<u32>,
    ) -> Checked<()> {
        let Record { is_union, span, .. } = self.unit.types.records[record];
        let (mut size, mut align, mut fields) = (0u64, attributes.align.max(1), Vec::new());
        for (index, member) in members.iter().enumerate() {
            let member_size = self.unit.types.size(member.ty);
            if member_size.is_none() && index + 1 < members.len() {
                return self.fail(member.span, "only the last member can be an array of no length");
            }
            let natural_align = if attributes.packed { 1 } else { member.natural_align };
            let member_align = natural_align.max(member.least_align).min(pack.unwrap_or(u32::MAX));
            let offset = if is_union { 0 } else { size.next_multiple_of(member_align.into()) };
            size = size.max(offset + u64::from(member_size.unwrap_or(0)));
            align = align.max(member_align);
            let field = Field { name: member.name, ty: member.ty, offset: offset as u32 };
            self.enter_member(record, index as u32, field, member.span)?;
            fields.push(field);
        }
        let size = self.check_size(size.next_multiple_of(align.into()).into(), span)?;
        self.unit.types.complete(record, fields, size, align);
        Ok(())
    }

    /// Makes the field's name, or those inside an anonymous field, lead to `index`.
    fn enter_member(&mut self, record: RecordId, index: u32, field: Field, span: Span) -> Checked<()> {
        if let Some(inner) = self.unit.types.record(field.ty).filter(|_| field.name == Symbol::default()) {
            let fields = self.unit.types.records[inner].fields.clone();
            return fields.into_iter().try_for_each(|field| self.enter_member(record, index, field, span));
        }
        match self.members.insert((record, field.name), index) {
            Some(_) => self.fail(span, format!("two members are named {}", self.quote(field.name))),
            None => Ok(()),
        }
    }

    /// The field of `ty` that has this name or holds it anonymously, with its index.
    pub(super) fn field(&mut self, ty: Ty, name: Symbol, span: Span) -> Checked<(u32, Field)> {
        let record = self.unit.types.record(ty).filter(|_| self.unit.types.size(ty).is_some());
        match record.and_then(|record| Some((record, *self.members.get(&(record, name))?))) {
            Some((record, index)) => Ok((index, self.unit.types.records[record].fields[index as usize])),
            None => {
                let (ty, name) = (self.show(ty.plain()), self.quote(name));
                self.fail(span, format!("{ty} has no member named {name}"))
            }
        }
    }

    pub(super) fn check_size(&mut self, size: u128, span: Span) -> Checked<u32> {
        if size > limits::OBJECT_SIZE.into() {
            return self.fail(span, format!("this object has {size} bytes; the limit is {}", limits::OBJECT_SIZE));
        }
        Ok(size as u32)
    }

    pub(super) fn check_depth(&mut self, ty: Ty) -> Checked<Ty> {
        if self.unit.types.depth(ty) > limits::NESTING { self.too_deep().map(|()| ty) } else { Ok(ty) }
    }
}
