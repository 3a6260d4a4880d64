//! Cuts text into preprocessing tokens. Needs text with `\n` line ends and continued lines already joined.

use crate::sources::Text;
use crate::symbol::Interner;
use crate::{Dialect, Span, Symbol, Token, TokenKind};
use std::sync::Arc;

static IS_NAME_BYTE: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
        byte += 1;
    }
    table
};

/// The kind and length of the token at the start of `text`, which starts with neither white space nor a comment.
#[inline]
pub(crate) fn first_token(text: &str, dialect: Dialect) -> (TokenKind, usize) {
    use TokenKind::*;
    let bytes = text.as_bytes();
    let at = |index: usize| bytes.get(index).copied().unwrap_or(b'\n');
    let or_assign = |plain, assign| if at(1) == b'=' { (assign, 2) } else { (plain, 1) };
    let digraphs = dialect == Dialect::OpenCl;
    match (at(0), at(1)) {
        (b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$', _) => (Identifier, name_length(text)),
        (b'1', b'.') if dialect == Dialect::Hlsl && text.starts_with("1.#INF") => (Number, 3 + name_length(&text[3..])),
        (b'0'..=b'9', _) | (b'.', b'0'..=b'9') => (Number, number_length(bytes)),
        (b'(', _) => (LeftParen, 1),
        (b')', _) => (RightParen, 1),
        (b'[', _) => (LeftBracket, 1),
        (b']', _) => (RightBracket, 1),
        (b'{', _) => (LeftBrace, 1),
        (b'}', _) => (RightBrace, 1),
        (b',', _) => (Comma, 1),
        (b';', _) => (Semicolon, 1),
        (b'?', _) => (Question, 1),
        (b'~', _) => (Tilde, 1),
        (b'.', b'.') if at(2) == b'.' => (Ellipsis, 3),
        (b'.', _) => (Dot, 1),
        (b':', b':') if !digraphs => (ColonColon, 2),
        (b':', b'>') if digraphs => (RightBracket, 2),
        (b':', _) => (Colon, 1),
        (b'#', b'#') => (HashHash, 2),
        (b'#', _) => (Hash, 1),
        (b'+', b'+') => (PlusPlus, 2),
        (b'+', _) => or_assign(Plus, PlusEqual),
        (b'-', b'-') => (MinusMinus, 2),
        (b'-', b'>') => (Arrow, 2),
        (b'-', _) => or_assign(Minus, MinusEqual),
        (b'*', _) => or_assign(Star, StarEqual),
        (b'/', _) => or_assign(Slash, SlashEqual),
        (b'%', b'>') if digraphs => (RightBrace, 2),
        (b'%', b':') if digraphs && text.starts_with("%:%:") => (HashHash, 4),
        (b'%', b':') if digraphs => (Hash, 2),
        (b'%', _) => or_assign(Percent, PercentEqual),
        (b'&', b'&') => (AmpAmp, 2),
        (b'&', _) => or_assign(Amp, AmpEqual),
        (b'|', b'|') => (PipePipe, 2),
        (b'|', _) => or_assign(Pipe, PipeEqual),
        (b'^', _) => or_assign(Caret, CaretEqual),
        (b'!', _) => or_assign(Bang, BangEqual),
        (b'=', _) => or_assign(Equal, EqualEqual),
        (b'<', b'<') if at(2) == b'=' => (ShiftLeftEqual, 3),
        (b'<', b'<') => (ShiftLeft, 2),
        (b'<', b':') if digraphs => (LeftBracket, 2),
        (b'<', b'%') if digraphs => (LeftBrace, 2),
        (b'<', _) => or_assign(Less, LessEqual),
        (b'>', b'>') if at(2) == b'=' => (ShiftRightEqual, 3),
        (b'>', b'>') => (ShiftRight, 2),
        (b'>', _) => or_assign(Greater, GreaterEqual),
        (quote @ (b'"' | b'\''), _) => match quoted_length(bytes) {
            Ok(length) => (if quote == b'"' { String } else { Character }, length),
            Err(length) => (Stray, length),
        },
        _ => match text.chars().next() {
            Some(letter) if letter.is_alphabetic() => (Identifier, name_length(text)),
            Some(other) => (Stray, other.len_utf8()),
            None => (End, 0),
        },
    }
}

#[inline]
fn name_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let ascii = bytes.iter().position(|&byte| !IS_NAME_BYTE[byte as usize]).unwrap_or(bytes.len());
    if bytes.get(ascii).is_none_or(u8::is_ascii) {
        return ascii;
    }
    text.find(|c: char| !c.is_alphanumeric() && c != '_' && c != '$').unwrap_or(text.len())
}

#[inline]
fn number_length(bytes: &[u8]) -> usize {
    let continues = |at: usize| match bytes[at] {
        b'+' | b'-' => matches!(bytes[at - 1], b'e' | b'E' | b'p' | b'P'),
        byte => byte == b'.' || IS_NAME_BYTE[byte as usize],
    };
    (1..bytes.len()).find(|&at| !continues(at)).unwrap_or(bytes.len())
}

/// The length of a quoted literal; or, as an error, of the rest of the line in which it is never closed.
fn quoted_length(bytes: &[u8]) -> Result<usize, usize> {
    let mut escaped = false;
    for (at, &byte) in bytes.iter().enumerate().skip(1) {
        if byte == b'\n' {
            return Err(at);
        }
        if byte == bytes[0] && !escaped {
            return Ok(at + 1);
        }
        escaped = byte == b'\\' && !escaped;
    }
    Err(bytes.len())
}

/// A position in one file.
pub(crate) struct Lexer {
    text: Arc<Text>,
    base: u32,
    dialect: Dialect,
    pub(crate) offset: usize,
    /// The flags of the next token.
    flags: u8,
    /// The start of a comment that ran to the end of the file.
    pub(crate) open_comment: Option<Span>,
}

impl Lexer {
    pub(crate) fn new(text: Arc<Text>, base: u32, dialect: Dialect) -> Lexer {
        Lexer { text, base, dialect, offset: 0, flags: Token::STARTS_LINE, open_comment: None }
    }

    /// Where it is, among the positions of all files.
    pub(crate) fn position(&self) -> u32 {
        self.base + self.offset as u32
    }

    fn span(&self, start: usize, length: usize) -> Span {
        Span { start: self.base + start as u32, end: self.base + (start + length) as u32 }
    }

    /// Moves past white space and comments. With `in_line`, stops at the line's end.
    #[inline]
    fn skip_space(&mut self, in_line: bool) {
        let text = &self.text.joined;
        let bytes = text.as_bytes();
        let mut at = self.offset;
        while let Some(&byte) = bytes.get(at) {
            match byte {
                b' ' | b'\t' | 0x0b | 0x0c | 0x1a | 0 => at += 1,
                b'\n' if !in_line => {
                    at += 1;
                    self.flags |= Token::STARTS_LINE;
                }
                b'/' if bytes.get(at + 1) == Some(&b'/') => {
                    at = text[at..].find('\n').map_or(bytes.len(), |end| at + end)
                }
                b'/' if bytes.get(at + 1) == Some(&b'*') => match text[at + 2..].find("*/") {
                    Some(end) => at += end + 4,
                    None => {
                        self.open_comment = Some(self.span(at, 2));
                        at = bytes.len();
                    }
                },
                // Joined files keep their byte order marks, and text from a web page its no-break spaces.
                0x80.. => match text[at..].chars().next() {
                    Some(c) if c.is_whitespace() || c == '\u{feff}' => at += c.len_utf8(),
                    _ => break,
                },
                _ => break,
            }
        }
        self.flags |= if at > self.offset { Token::SPACE_BEFORE } else { 0 };
        self.offset = at;
    }

    #[inline]
    fn cut(&mut self, symbols: &mut Interner, in_directive: bool) -> Token {
        let rest = &self.text.joined[self.offset..];
        let (kind, length) = first_token(rest, self.dialect);
        let symbol = match kind {
            TokenKind::Number if !in_directive => symbols.number(&rest[..length]),
            TokenKind::Identifier | TokenKind::Number | TokenKind::Character | TokenKind::String | TokenKind::Stray => {
                symbols.intern(&rest[..length])
            }
            _ => Symbol::default(),
        };
        let span = self.span(self.offset, length);
        self.offset += length;
        Token { kind, flags: std::mem::take(&mut self.flags), symbol, span }
    }

    /// The next token; `End` from the end of the file on.
    #[inline]
    pub(crate) fn next(&mut self, symbols: &mut Interner) -> Token {
        self.skip_space(false);
        self.cut(symbols, false)
    }

    /// The next token of this line.
    pub(crate) fn next_in_line(&mut self, symbols: &mut Interner) -> Option<Token> {
        self.skip_space(true);
        self.text.joined.as_bytes().get(self.offset).is_some_and(|&byte| byte != b'\n').then(|| self.cut(symbols, true))
    }

    /// The `"name"` or `<name>` that comes next, with its delimiters. It has no escapes and no comments.
    pub(crate) fn header_name(&mut self) -> Option<(String, Span)> {
        self.skip_space(true);
        let rest = &self.text.joined[self.offset..];
        let close = match rest.as_bytes().first()? {
            b'"' => '"',
            b'<' => '>',
            _ => return None,
        };
        let name = &rest[..rest[1..].find([close, '\n'])? + 2];
        let span = self.span(self.offset, name.len());
        name.ends_with(close).then(|| {
            self.offset += name.len();
            (name.to_owned(), span)
        })
    }

    /// Moves to the end of the line without making tokens, and returns the text passed.
    pub(crate) fn skip_line(&mut self) -> &str {
        let start = self.offset;
        loop {
            self.skip_space(true);
            let rest = &self.text.joined.as_bytes()[self.offset..];
            self.offset += match rest.first() {
                None | Some(b'\n') => return &self.text.joined[start..self.offset],
                Some(b'"' | b'\'') => quoted_length(rest).unwrap_or_else(|length| length),
                Some(_) => {
                    1 + rest[1..]
                        .iter()
                        .position(|b| matches!(b, b'\n' | b'/' | b'"' | b'\''))
                        .unwrap_or(rest.len() - 1)
                }
            };
        }
    }

    /// Moves past the `#` of the next directive. Returns false at the end of the file.
    pub(crate) fn skip_to_directive(&mut self) -> bool {
        loop {
            self.skip_line();
            self.skip_space(false);
            match first_token(&self.text.joined[self.offset..], self.dialect) {
                (TokenKind::End, _) => return false,
                (TokenKind::Hash, length) => {
                    self.offset += length;
                    self.flags = 0;
                    return true;
                }
                _ => {}
            }
        }
    }
}
