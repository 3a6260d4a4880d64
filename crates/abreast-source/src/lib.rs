//! Source files, spans, diagnostics, the lexer and the C preprocessor.

#![forbid(unsafe_code)]

mod span;

pub use span::Span;
