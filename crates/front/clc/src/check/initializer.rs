//! Initializers: braces, designators and strings become a flat list of values at offsets.

use super::{Checked, Checker};
use crate::ast::{ExprId, ExprKind, Parts};
use crate::types::{Base, Kind, Ty};
use crate::warnings::{BRACED_SCALAR, EXCESS_INITIALIZERS, GNU_DESIGNATOR, INITIALIZER_OVERRIDES};
use abreast_source::{Span, TokenKind};
use rustc_hash::FxHashSet;

/// A designator `[first ... last]`. The cursor is at the last element, and this many come before it.
struct Range {
    earlier: u32,
    stride: u32,
}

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
            _ if self.peek() == TokenKind::LeftBrace => {
                let outer = std::mem::replace(&mut self.is_in_braces, true);
                let length = self.braces(ty, 0, &mut parts);
                self.is_in_braces = outer;
                length?
            }
            _ if self.string_fits(ty) => self.string_initializer(ty, 0, &mut parts)?,
            Kind::Array(..) => return self.fail(span, "an array's initializer needs braces"),
            _ => {
                let value = self.whole_expression(Self::assignment)?;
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
        if !self.unit.types.element(ty).is_some_and(is_text) {
            return false;
        }
        // Macros put parentheses around their strings.
        let is_wrapped =
            [0, 1, 2].map(|at| self.ahead(at).kind) == [TokenKind::LeftParen, TokenKind::String, TokenKind::RightParen];
        (self.peek() == TokenKind::String || is_wrapped)
            && self.ahead(if is_wrapped { 3 } else { 1 }).kind != TokenKind::LeftBracket
    }

    /// Returns the string's length with its zero.
    fn string_initializer(&mut self, ty: Ty, offset: u32, parts: &mut Parts) -> Checked<u32> {
        let span = self.token().span;
        let is_wrapped = self.peek() == TokenKind::LeftParen;
        let mut bytes = if is_wrapped { self.parenthesised(Self::string_bytes)? } else { self.string_bytes()? };
        let room = self.unit.types.size(ty).map_or(usize::MAX, |size| size as usize);
        if bytes.len() > room {
            self.warn(EXCESS_INITIALIZERS, span, "this string is longer than its array");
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
            _ => {
                self.warn_of_excess(ty, self.span(values[1]));
                self.assign_to(values[0], ty)
            }
        }
    }

    fn warn_of_excess(&mut self, ty: Ty, span: Span) {
        self.warn(
            EXCESS_INITIALIZERS,
            span,
            format!("this is one value too many for {}, and is dropped", self.show(ty.plain())),
        );
    }

    /// Reads a value, or any depth of them in braces, for which there is no room.
    fn drop_value(&mut self) -> Checked<()> {
        if !self.eat(TokenKind::LeftBrace) {
            return self.aside(true, Self::assignment).map(drop);
        }
        while self.peek() != TokenKind::RightBrace {
            self.nested(Self::drop_value)?;
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        self.expect(TokenKind::RightBrace).map(drop)
    }

    fn elements(&mut self, ty: Ty, offset: u32, parts: &mut Parts) -> Checked<u32> {
        // The aggregate of these braces, and those inside it whose braces were left out.
        let mut path = vec![Cursor { ty, offset, index: 0 }];
        let (mut length, mut end, mut has_excess) = (0, 0, false);
        let mut designated = FxHashSet::default();
        'values: while self.peek() != TokenKind::RightBrace {
            let (span, first_part) = (self.token().span, parts.len());
            let ranges = self.designators(&mut path)?;
            let mut value = None;
            loop {
                let cursor = path[path.len() - 1];
                let Some((ty, offset)) = self.element_at(cursor, span)? else {
                    if path.len() == 1 {
                        if !std::mem::replace(&mut has_excess, true) {
                            self.warn_of_excess(cursor.ty, span);
                        }
                        self.drop_value()?;
                        if self.eat(TokenKind::Comma) { continue 'values } else { break 'values }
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
                    if !is_string && ty.count() == 1 && !self.unit.types.is_aggregate(ty) {
                        self.warn(BRACED_SCALAR, span, "these braces are around a single value");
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
            if let Some(ranges) = ranges {
                ranges.iter().try_for_each(|range| self.repeat(range, parts, first_part))?;
                let given =
                    parts[first_part..].iter().filter(|&&(_, part)| !self.unit.types.is_aggregate(self.ty(part)));
                if given.fold(false, |is_again, &(offset, _)| !designated.insert(offset) || is_again) {
                    self.warn(INITIALIZER_OVERRIDES, span, "this replaces a value that was given before");
                }
            }
            length = length.max(path[0].index + 1);
            self.step(&mut path);
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        Ok(length)
    }

    /// Gives the earlier elements of a range the parts from `first` on, which are those of its last element.
    fn repeat(&mut self, &Range { earlier, stride }: &Range, parts: &mut Parts, first: usize) -> Checked<()> {
        let count = parts.len() - first;
        self.charge_data(u64::from(earlier) * (count * size_of_val(&parts[0])) as u64)?;
        let mut copies = Parts::new();
        for (offset, part) in &mut parts[first..] {
            let again;
            (*part, again) = self.share(*part);
            copies.push((*offset, self.again(again)));
        }
        for distance in 1..=earlier {
            parts.extend(copies.iter().map(|&(offset, copy)| (offset - distance * stride, copy)));
        }
        Ok(())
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

    // designators = ( "." name | "[" constant [ "..." constant ] "]" ) { ... } "=" | name ":"
    /// Moves the cursors to what is designated, and returns the ranges on the way. `None` if there is no designator.
    fn designators(&mut self, path: &mut Vec<Cursor>) -> Checked<Option<Vec<Range>>> {
        let is_old_form = self.peek() == TokenKind::Identifier && self.ahead(1).kind == TokenKind::Colon;
        if !is_old_form && !matches!(self.peek(), TokenKind::Dot | TokenKind::LeftBracket) {
            return Ok(None);
        }
        let (mut cursor, mut ranges) = (path[0], Vec::new());
        path.clear();
        // A name inside an anonymous member takes several steps.
        let mut unfinished = None;
        loop {
            let span = self.token().span;
            if unfinished.is_some() || is_old_form || self.eat(TokenKind::Dot) {
                let name = unfinished.map_or_else(|| self.expect_name(), Ok)?;
                let (index, field) = self.field(cursor.ty, name.symbol, name.span)?;
                (cursor.index, unfinished) = (index, Some(name).filter(|_| field.name != name.symbol));
            } else {
                self.expect(TokenKind::LeftBracket)?;
                let first = self.integer_constant()?;
                let last = if self.eat(TokenKind::Ellipsis) { self.integer_constant()? } else { first };
                self.expect(TokenKind::RightBracket)?;
                let Some(element) = self.unit.types.element(cursor.ty) else {
                    return self.fail(span, format!("{} is not an array", self.show(cursor.ty.plain())));
                };
                if last < first {
                    return self.fail(span, "this range is empty");
                }
                cursor.index = u32::try_from(last).ok().filter(|_| first >= 0).unwrap_or(u32::MAX);
                if first < last {
                    ranges.push(Range { earlier: (last - first) as u32, stride: self.unit.types.stride(element) });
                }
            }
            let Some((ty, offset)) = self.element_at(cursor, span)? else {
                return self.fail(span, "this index is outside the array");
            };
            path.push(cursor);
            if unfinished.is_none() && !matches!(self.peek(), TokenKind::Dot | TokenKind::LeftBracket) {
                if !self.eat(TokenKind::Equal) {
                    let ends_in_bracket = self.tokens[self.at - 1].kind == TokenKind::RightBracket;
                    let has_colon = is_old_form && self.eat(TokenKind::Colon);
                    if !has_colon && !ends_in_bracket {
                        return self.expected("`=`");
                    }
                    self.warn_with_help(
                        GNU_DESIGNATOR,
                        span,
                        "this is an old form of GCC's",
                        "write `.name =` or `[index] =`",
                    );
                }
                return Ok(Some(ranges));
            }
            cursor = Cursor { ty, offset, index: 0 };
        }
    }
}
