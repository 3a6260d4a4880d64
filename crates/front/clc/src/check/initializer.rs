//! Initializers: braces, designators and strings become a flat list of values at offsets.

use super::{Checked, Checker};
use crate::ast::{ExprId, ExprKind, Parts};
use crate::types::{Base, Kind, Ty};
use abreast_source::{Span, TokenKind};

/// An aggregate being filled, and its next element.
#[derive(Clone, Copy)]
struct Cursor {
    ty: Ty,
    offset: u32,
    index: u32,
}

impl Checker<'_> {
    /// Reads the initializer of an object. Returns its type, with an array's length filled in.
    pub(super) fn initializer(&mut self, ty: Ty) -> Checked<(Ty, Parts)> {
        let (span, mut parts) = (self.token().span, Parts::new());
        let kind = self.unit.types.kind(ty);
        if !matches!(kind, Kind::Array(..)) {
            self.complete_size(ty, span)?;
        }
        let length = match kind {
            _ if self.peek() == TokenKind::LeftBrace => self.braces(ty, 0, &mut parts)?,
            _ if self.string_fits(ty) => self.string_initializer(ty, 0, &mut parts)?,
            Kind::Array(..) => return self.fail(span, "an array's initializer needs braces"),
            _ => {
                let value = self.assignment()?;
                parts.push((0, self.assign_to(value, ty)?));
                1
            }
        };
        match kind {
            Kind::Array(element, None) => {
                Ok((self.array_of(element.with(ty.qualifiers()), Some(length.into()), span)?, parts))
            }
            _ => Ok((ty, parts)),
        }
    }

    /// Whether `ty` is an array of characters, and a whole string comes next.
    fn string_fits(&self, ty: Ty) -> bool {
        let is_text = |element: Ty| matches!(element.numbers(), Some((Base::Char | Base::UChar, 1)));
        self.peek() == TokenKind::String
            && self.ahead(1).kind != TokenKind::LeftBracket
            && self.unit.types.element(ty).is_some_and(is_text)
    }

    /// Returns the string's length with its zero.
    fn string_initializer(&mut self, ty: Ty, offset: u32, parts: &mut Parts) -> Checked<u32> {
        let span = self.token().span;
        let mut bytes = self.string_bytes()?;
        let room = self.unit.types.size(ty).map_or(usize::MAX, |size| size as usize);
        if bytes.len() > room {
            self.diagnostics.warning(span, "this string is longer than its array");
        }
        bytes.push(0);
        for (index, &byte) in bytes.iter().take(room).enumerate() {
            parts.push((offset + index as u32, self.node(ExprKind::Constant(byte.into()), Ty::CHAR, span)));
        }
        Ok(bytes.len() as u32)
    }

    // braces = "{" [ [ designators "=" ] ( braces | assignment ) { "," ... } [ "," ] ] "}"
    /// Returns how many elements the outermost aggregate was given.
    fn braces(&mut self, ty: Ty, offset: u32, parts: &mut Parts) -> Checked<u32> {
        let open = self.expect(TokenKind::LeftBrace)?.span;
        self.descend()?;
        let length = if self.string_fits(ty) {
            let length = self.string_initializer(ty, offset, parts)?;
            self.eat(TokenKind::Comma);
            length
        } else if self.unit.types.is_aggregate(ty) {
            self.elements(ty, offset, parts)?
        } else if self.peek() == TokenKind::LeftBrace {
            self.braces(ty, offset, parts)?;
            self.eat(TokenKind::Comma);
            1
        } else {
            let mut values = Vec::new();
            while self.peek() != TokenKind::RightBrace && (values.is_empty() || self.eat(TokenKind::Comma)) {
                if self.peek() != TokenKind::RightBrace {
                    values.push(self.assignment()?);
                }
            }
            parts.push((offset, self.braced_value(ty.plain(), values, self.since(open))?));
            1
        };
        self.depth -= 1;
        self.expect(TokenKind::RightBrace).map(|_| length)
    }

    /// The scalar or vector that braces hold. Components that are left out are zero.
    fn braced_value(&mut self, ty: Ty, mut values: Vec<ExprId>, span: Span) -> Checked<ExprId> {
        let given: usize = values.iter().map(|&value| usize::from(self.ty(value).count())).sum();
        for _ in given..ty.count().into() {
            values.push(self.node(ExprKind::Constant(0), Ty::INT, span));
        }
        match values[..] {
            [value] => self.assign_to(value, ty),
            _ if ty.count() > 1 => self.vector(ty, values, span),
            _ => self.fail(span, format!("{} takes one value, not {}", self.show(ty), values.len())),
        }
    }

    fn elements(&mut self, ty: Ty, offset: u32, parts: &mut Parts) -> Checked<u32> {
        // The aggregate of these braces, and those inside it whose braces were left out.
        let mut path = vec![Cursor { ty, offset, index: 0 }];
        let (mut length, mut end) = (0, 0);
        while self.peek() != TokenKind::RightBrace {
            let span = self.token().span;
            if matches!(self.peek(), TokenKind::Dot | TokenKind::LeftBracket) {
                self.designators(&mut path)?;
            }
            let mut value = None;
            loop {
                let cursor = path[path.len() - 1];
                let Some((ty, offset)) = self.element_at(cursor, span)? else {
                    if path.len() == 1 {
                        return self.fail(span, format!("too many values for {}", self.show(cursor.ty.plain())));
                    }
                    path.pop();
                    self.step(&mut path);
                    continue;
                };
                let is_string = value.is_none() && self.string_fits(ty);
                if value.is_none() && (is_string || self.peek() == TokenKind::LeftBrace) {
                    // A designator may name again what has been given; all of it then starts over.
                    if offset < end && self.unit.types.is_aggregate(ty) {
                        parts.push((offset, self.node(ExprKind::Constant(0), ty.plain(), span)));
                    }
                    _ = if is_string {
                        self.string_initializer(ty, offset, parts)?
                    } else {
                        self.braces(ty, offset, parts)?
                    };
                } else {
                    // A string is left unread until it is known whether it fills an array.
                    if value.is_none() && !(self.peek() == TokenKind::String && self.unit.types.is_aggregate(ty)) {
                        value = Some(self.assignment()?);
                    }
                    let fits = |&expr: &ExprId| match self.unit.types.kind(ty) {
                        Kind::Array(..) => false,
                        Kind::Record(_) => self.ty(expr) == ty.plain(),
                        _ => true,
                    };
                    let Some(expr) = value.filter(fits) else {
                        if self.unit.types.size(ty) == Some(0) {
                            return self.fail(span, "an empty struct or array needs braces of its own");
                        }
                        path.push(Cursor { ty, offset, index: 0 });
                        continue;
                    };
                    parts.push((offset, self.assign_to(expr, ty)?));
                }
                end = end.max(offset + self.unit.types.stride(ty));
                break;
            }
            length = length.max(path[0].index + 1);
            self.step(&mut path);
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        Ok(length)
    }

    /// Moves the innermost cursor to its next element. A union is full after one.
    fn step(&self, path: &mut [Cursor]) {
        let (types, cursor) = (&self.unit.types, &mut path[path.len() - 1]);
        let is_union = types.record(cursor.ty).is_some_and(|record| types.records[record].is_union);
        cursor.index = if is_union { u32::MAX } else { cursor.index + 1 };
    }

    /// The type and offset of the element at a cursor; `None` past the end.
    fn element_at(&mut self, Cursor { ty, offset, index }: Cursor, span: Span) -> Checked<Option<(Ty, u32)>> {
        match self.unit.types.kind(ty) {
            Kind::Array(element, length) if index < length.unwrap_or(u32::MAX) => {
                let stride = self.unit.types.stride(element);
                self.check_size((u128::from(index) + 1) * u128::from(stride.max(1)), span)?;
                Ok(Some((element, offset + index * stride)))
            }
            Kind::Record(record) => match self.unit.types.records[record].fields.get(index as usize).copied() {
                Some(field) => self.complete_size(field.ty, span).map(|_| Some((field.ty, offset + field.offset))),
                None => Ok(None),
            },
            _ => Ok(None),
        }
    }

    // designators = ( "." name | "[" constant "]" ) { ... } "="
    fn designators(&mut self, path: &mut Vec<Cursor>) -> Checked<()> {
        let mut cursor = path[0];
        path.clear();
        // A name inside an anonymous member takes several steps.
        let mut unfinished = None;
        loop {
            let span = self.token().span;
            if unfinished.is_some() || self.eat(TokenKind::Dot) {
                let name = unfinished.map_or_else(|| self.expect_name(), Ok)?;
                let (index, field) = self.field(cursor.ty, name.symbol, name.span)?;
                (cursor.index, unfinished) = (index, Some(name).filter(|_| field.name != name.symbol));
            } else {
                self.expect(TokenKind::LeftBracket)?;
                cursor.index = u32::try_from(self.integer_constant()?).unwrap_or(u32::MAX);
                self.expect(TokenKind::RightBracket)?;
                if self.unit.types.element(cursor.ty).is_none() {
                    return self.fail(span, format!("{} is not an array", self.show(cursor.ty.plain())));
                }
            }
            let Some((ty, offset)) = self.element_at(cursor, span)? else {
                return self.fail(span, "this index is outside the array");
            };
            path.push(cursor);
            if unfinished.is_none() && !matches!(self.peek(), TokenKind::Dot | TokenKind::LeftBracket) {
                return self.expect(TokenKind::Equal).map(drop);
            }
            cursor = Cursor { ty, offset, index: 0 };
        }
    }
}
