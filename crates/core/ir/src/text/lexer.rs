//! Splits the text form into tokens, and steps through them.

use std::fmt;

/// Why text is not IR.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseError {
    /// The line, from 1.
    pub line: u32,
    /// What is wrong there.
    pub message: String,
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)
    }
}

impl std::error::Error for ParseError {}

pub(crate) type Parsed<T> = Result<T, ParseError>;

/// Deeper nesting, of regions or of terms, is refused.
const NESTING_LIMIT: u32 = 512;

/// A cursor over tokens: words (names and numbers), strings with their quotes, and single marks.
pub(crate) struct Tokens<'a> {
    tokens: Vec<(&'a str, u32)>,
    pub position: usize,
    depth: u32,
}

pub(crate) fn is_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_.-".contains(character)
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut tokens = Vec::new();
        for (mut rest, line) in text.lines().map(str::trim_start).zip(1..) {
            while let Some(first) = rest.chars().next().filter(|_| !rest.starts_with("//")) {
                let length = match first {
                    '"' => rest[1..].find('"').map_or(rest.len(), |end| end + 2),
                    _ if is_word(first) => rest.find(|next| !is_word(next)).unwrap_or(rest.len()),
                    _ => first.len_utf8(),
                };
                tokens.push((&rest[..length], line));
                rest = rest[length..].trim_start();
            }
        }
        Self { tokens, position: 0, depth: 0 }
    }

    /// The next token; empty at the end.
    pub fn peek(&self) -> &'a str {
        self.tokens.get(self.position).map_or("", |token| token.0)
    }

    pub fn take(&mut self) -> &'a str {
        let token = self.peek();
        self.position += usize::from(!token.is_empty());
        token
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.peek() == token;
        self.position += usize::from(found);
        found
    }

    pub fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { self.expected(&format!("`{token}`")) }
    }

    /// Whether the next token is the first of its line.
    pub fn at_line_start(&self) -> bool {
        self.position == 0
            || self.tokens.get(self.position).is_none_or(|next| next.1 != self.tokens[self.position - 1].1)
    }

    /// An error at the token just taken.
    pub fn error<T>(&self, message: impl Into<String>) -> Parsed<T> {
        let line = self.tokens.get(self.position.saturating_sub(1)).map_or(1, |token| token.1);
        Err(ParseError { line, message: message.into() })
    }

    pub fn expected<T>(&mut self, what: &str) -> Parsed<T> {
        match self.take() {
            "" => self.error(format!("expected {what}, found the end")),
            found => self.error(format!("expected {what}, found `{found}`")),
        }
    }

    /// Takes the next token if `read` makes something of it.
    pub fn read<T>(&mut self, what: &str, read: impl FnOnce(&'a str) -> Option<T>) -> Parsed<T> {
        let Some(result) = read(self.peek()) else { return self.expected(what) };
        self.take();
        Ok(result)
    }

    /// Items with commas between them, up to and including `close`.
    pub fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.descend()?;
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        self.ascend();
        Ok(items)
    }

    pub fn descend(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > NESTING_LIMIT { self.error(format!("nested deeper than {NESTING_LIMIT}")) } else { Ok(()) }
    }

    pub fn ascend(&mut self) {
        self.depth -= 1;
    }
}
