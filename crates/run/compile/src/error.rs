//! Why a build failed.

use std::fmt;

use abreast_source::{Diagnostic, Diagnostics, Sources, Span};

/// The step that refused its input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The options are invalid.
    Options,
    /// The source is invalid, or beyond a limit.
    Source,
    /// The units do not fit together.
    Link,
    /// A program binary is damaged, or from another version.
    Binary,
    /// The kernel is past a limit of the device that it is compiled for.
    TooLarge,
    /// The process is out of address space. The same input may build later.
    Memory,
}

/// A failed build.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The step that failed.
    pub kind: ErrorKind,
    /// The rendered diagnostics, warnings included.
    pub log: String,
}

impl Error {
    /// An error that has no place in the source.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self::at(kind, &Diagnostic::error(Span::default(), message), &Sources::new())
    }

    /// One diagnostic.
    pub fn at(kind: ErrorKind, diagnostic: &Diagnostic, sources: &Sources) -> Self {
        Self { kind, log: diagnostic.render(sources) }
    }

    /// All that a step reported.
    pub fn all(kind: ErrorKind, diagnostics: &Diagnostics, sources: &Sources) -> Self {
        Self { kind, log: diagnostics.render(sources) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.log.trim_end())
    }
}

impl std::error::Error for Error {}
