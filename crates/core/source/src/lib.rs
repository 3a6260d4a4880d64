//! Source files, spans, diagnostics, the lexer and the C preprocessor.
//!
//! One [`Sources`] holds every file and name of a program, and gives meaning to its [`Span`]s and [`Symbol`]s. A front
//! end adds its file, calls [`preprocess`] and parses the [`Token`]s. Whatever goes wrong lands in [`Diagnostics`].

#![forbid(unsafe_code)]

mod diagnostic;
mod encoding;
mod lexer;
pub mod literal;
mod preprocess;
mod print;
mod sources;
mod span;
mod symbol;
mod token;
mod warning;

pub use diagnostic::{Diagnostic, Diagnostics, Severity};
pub use encoding::{decode, encode};
pub use preprocess::{Config, Dialect, IncludeRequest, Includes, MacroTable, NoIncludes, limits, preprocess};
pub use print::print_tokens;
pub use sources::{FileId, Location, Sources, read_limited};
pub use span::Span;
pub use symbol::Symbol;
pub use token::{Token, TokenKind};
pub use warning::{Warning, WarningFlags};
