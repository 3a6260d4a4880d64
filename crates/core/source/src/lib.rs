//! Source files, spans, diagnostics, the lexer and the C preprocessor.
//!
//! One [`Sources`] holds every file and name of a program, and gives meaning to its [`Span`]s and [`Symbol`]s. A front
//! end adds its file, calls [`preprocess`] and parses the [`Token`]s. Whatever goes wrong lands in [`Diagnostics`].

#![forbid(unsafe_code)]

mod diagnostic;
mod lexer;
pub mod literal;
mod preprocess;
mod print;
mod sources;
mod span;
mod symbol;
mod token;

pub use diagnostic::{Diagnostic, Diagnostics, Severity};
pub use preprocess::{Config, Dialect, Includes, NoIncludes, limits, preprocess};
pub use print::print_tokens;
pub use sources::{FileId, Location, Sources, decode, read_limited};
pub use span::Span;
pub use symbol::Symbol;
pub use token::{Token, TokenKind};
