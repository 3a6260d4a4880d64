//! Numbers, characters and strings.

use abreast_source::Span;

use super::Parser;
use crate::ast::{ExprId, ExprKind, Number};
use crate::report::Result;
use crate::tokens::Kind;
use crate::types::{Scalar, Type};

fn integer(text: &str) -> Option<(Number, Scalar)> {
    let digits = text.trim_end_matches(['u', 'U', 'l', 'L']);
    let suffix = &text[digits.len()..];
    let value = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => u64::from_str_radix(&digits[2..], 16),
        [b'0', b'b' | b'B', ..] => u64::from_str_radix(&digits[2..], 2),
        [b'0', ..] => u64::from_str_radix(digits, 8),
        _ => digits.parse(),
    };
    let (value, unsigned) = (value.ok()?, suffix.contains(['u', 'U']));
    let scalar = match (unsigned, suffix.len() - usize::from(unsigned)) {
        (false, 0) if value <= i64::MAX as u64 => Scalar::LiteralInt,
        (true, 0) if value <= u32::MAX.into() => Scalar::Uint,
        (false, 1 | 2) if value <= i64::MAX as u64 => Scalar::Int64,
        (_, 0..=2) => Scalar::Uint64,
        _ => return None,
    };
    Some((Number::Int(value as i64), scalar))
}

fn float(text: &str) -> Option<(Number, Scalar)> {
    if text.starts_with("1.#INF") {
        return Some((Number::Float(f64::INFINITY), Scalar::LiteralFloat));
    }
    let digits = text.trim_end_matches(|letter: char| letter.is_ascii_alphabetic());
    let scalar = match &text[digits.len()..] {
        "" if digits.contains(['.', 'e', 'E']) => Scalar::LiteralFloat,
        "f" | "F" => return Some((Number::Float(digits.parse::<f32>().ok()?.into()), Scalar::Float)),
        "h" | "H" | "hf" | "HF" => Scalar::Half,
        "l" | "L" | "lf" | "LF" => Scalar::Double,
        _ => return None,
    };
    Some((Number::Float(digits.parse().ok()?), scalar))
}

impl<'a> Parser<'a> {
    pub(super) fn number(&mut self) -> Result<ExprId> {
        let token = self.advance();
        let Some((value, mut scalar)) = integer(token.text).or_else(|| float(token.text)) else {
            return Err(self.error(token.span, format!("`{}` is not a number that fits in 64 bits", token.text)));
        };
        if scalar == Scalar::Int64 && self.options.lenient() && !token.text.to_ascii_lowercase().ends_with("ll") {
            scalar = Scalar::LiteralInt;
        }
        if self.options.version > 2021 {
            scalar = match (scalar, value.integer()) {
                (Scalar::LiteralInt, 0x8000_0000..=0xffff_ffff) if token.text.starts_with('0') => Scalar::Uint,
                (Scalar::LiteralInt, 0x8000_0000..) => Scalar::Int64,
                _ => scalar.concrete(),
            };
        }
        let scalar = self.native(scalar, token.text)?;
        Ok(self.add(ExprKind::Constant(value.convert(scalar, scalar)), scalar.ty(), token.span))
    }

    pub(super) fn character(&mut self) -> Result<ExprId> {
        let span = self.span();
        match self.quoted()?[..] {
            [byte] => Ok(self.add_integer(byte.into(), Scalar::Uint, span)),
            _ => Err(self.error(span, "a character constant must hold one character")),
        }
    }

    pub(super) fn string(&mut self) -> Result<ExprId> {
        let (start, mut bytes) = (self.span(), Vec::new());
        while self.token().kind == Kind::String {
            bytes.extend(self.quoted()?);
        }
        Ok(self.add_string(String::from_utf8_lossy(&bytes).into(), self.since(start)))
    }

    pub(super) fn add_string(&mut self, text: Box<str>, span: Span) -> ExprId {
        self.add(ExprKind::String(text), Type::String, span)
    }

    /// The bytes between a token's quotes.
    fn quoted(&mut self) -> Result<Vec<u8>> {
        let token = self.advance();
        abreast_source::literal::bytes(token.text).map_err(|message| self.error(token.span, message))
    }
}
