//! Numbers, characters and strings.

use super::{Checked, Checker};
use crate::ast::{Data, ExprId, ExprKind, Global};
use crate::form::Shape;
use crate::types::{Base, Qualifiers, Ty};
use crate::warnings::MULTICHAR;
use abreast_ir::{Scalar, Space, evaluate};
use abreast_source::literal::{self, Number};
use abreast_source::{Span, Symbol, TokenKind};

impl Checker<'_> {
    pub(super) fn number(&mut self) -> Checked<ExprId> {
        let token = self.advance();
        let text = token.text(self.sources);
        let (number, suffix) = match literal::number(text) {
            Ok(parts) => parts,
            Err(message) => return self.fail(token.span, message),
        };
        let (bits, base) = match (number, suffix) {
            (Number::Float { double, .. }, "") if !self.options.single_precision_constants => {
                (double.to_bits(), Base::Double)
            }
            (Number::Float { double, .. }, "l" | "L") => (double.to_bits(), Base::Double),
            (Number::Float { single, .. }, "" | "f" | "F") => (single.to_bits().into(), Base::Float),
            (Number::Integer { value, decimal }, _)
                if matches!(suffix.trim_matches(['u', 'U']), "" | "l" | "L" | "ll" | "LL") =>
            {
                let (unsigned, long) = (suffix.contains(['u', 'U']), suffix.contains(['l', 'L']));
                let base = match value {
                    ..=0x7fff_ffff if !unsigned && !long => Base::Int,
                    ..=0xffff_ffff if !long && (unsigned || !decimal) => Base::UInt,
                    ..=0x7fff_ffff_ffff_ffff if !unsigned => Base::Long,
                    _ => Base::ULong,
                };
                (value, base)
            }
            (Number::Float { double, .. }, "h" | "H" | "f16" | "F16") => {
                (evaluate::float_bits(Scalar::F16, double), Base::Half)
            }
            _ => return self.fail(token.span, format!("this number cannot end in `{suffix}`")),
        };
        if base.is_float() && !evaluate::is_normal(base.scalar(), bits) {
            self.inspect_float(token, base, bits);
        }
        let constant = self.constant(bits, Ty::of(base, 1), token.span);
        Ok(self.written_idle(constant, token, if text.starts_with('0') { Shape::BitPattern } else { Shape::Decimal }))
    }

    pub(super) fn character(&mut self) -> Checked<ExprId> {
        let token = self.advance();
        let text = token.text(self.sources);
        let value = literal::character(text).or_else(|message| self.fail(token.span, message))?;
        self.inspect_escapes(token);
        // Four characters are the usual way to spell a tag.
        if literal::bytes(text).is_ok_and(|bytes| !matches!(bytes.len(), 1 | 4)) {
            self.warn_with_help(
                MULTICHAR,
                token.span,
                "this constant has several characters",
                "a string has double quotes",
            );
        }
        let constant = self.constant(value as u64, Ty::INT, token.span);
        Ok(self.written_idle(constant, token, Shape::Other))
    }

    /// The bytes of adjacent string tokens, without a closing zero.
    pub(super) fn string_bytes(&mut self) -> Checked<Vec<u8>> {
        let mut bytes = Vec::new();
        loop {
            let token = self.expect(TokenKind::String)?;
            match literal::bytes(token.text(self.sources)) {
                Ok(part) => bytes.extend(part),
                Err(message) => return self.fail(token.span, message),
            }
            self.inspect_escapes(token);
            self.check_size(bytes.len() as u128, token.span)?;
            if self.peek() != TokenKind::String {
                return Ok(bytes);
            }
        }
    }

    pub(super) fn string(&mut self, bytes: Vec<u8>, span: Span) -> Checked<ExprId> {
        let ty =
            self.array_of(Ty::CHAR.with(Qualifiers::in_space(Space::Constant)), Some(bytes.len() as i128 + 1), span)?;
        let global = *self.strings.entry(bytes).or_insert_with_key(|bytes| {
            let data = Some(Data { bytes: bytes.clone(), ..Data::default() });
            self.unit.globals.push(Global { name: Symbol::default(), ty, align: 1, span, is_external: false, data })
        });
        Ok(self.node(ExprKind::Global(global), ty, span))
    }
}
