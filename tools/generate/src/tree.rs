//! Source text that remembers which of its pieces can go without making the kernel wrong.

use crate::types::Type;

/// An expression that any value of its type could replace stands as `OPEN type SEPARATOR expression CLOSE`.
pub const OPEN: char = '«';
pub const SEPARATOR: char = '¦';
pub const CLOSE: char = '»';

/// Marks an expression as one that any value of its type could replace.
pub fn replaceable(ty: Type, expression: &str) -> String {
    format!("{OPEN}{ty}{SEPARATOR}{expression}{CLOSE}")
}

/// A statement or a declaration. Without it, the kernel either fails to compile or is still well defined.
#[derive(Clone, Debug, Default)]
pub struct Statement {
    pub parts: Vec<Part>,
    /// Whether one of its bodies can take its place.
    pub unwraps: bool,
}

/// A piece of a statement.
#[derive(Clone, Debug)]
pub enum Part {
    Line(String),
    Body(Vec<Statement>),
}

impl Statement {
    pub fn new(line: impl Into<String>) -> Self {
        Self::default().line(line)
    }

    pub fn line(mut self, line: impl Into<String>) -> Self {
        self.parts.push(Part::Line(line.into()));
        self
    }

    pub fn body(mut self, body: Vec<Statement>) -> Self {
        self.parts.push(Part::Body(body));
        self
    }

    pub fn unwrapping(self) -> Self {
        Self { unwraps: true, ..self }
    }
}

/// Appends the text of some statements.
pub fn write(statements: &[Statement], depth: usize, text: &mut String) {
    for part in statements.iter().flat_map(|statement| &statement.parts) {
        match part {
            Part::Body(body) => write(body, depth + 1, text),
            Part::Line(line) => {
                text.push_str(&"    ".repeat(depth));
                for piece in line.split(OPEN) {
                    let expression = piece.split_once(SEPARATOR).map_or(piece, |(_, expression)| expression);
                    text.extend(expression.split(CLOSE));
                }
                text.push('\n');
            }
        }
    }
}
