//! The HLSL front end: tokens to a typed tree, and the tree to IR.
//!
//! Preprocess with [`predefined`], [`parse`] the tokens into a [`Program`], and [`lower`] it. Parsing checks every
//! function; lowering visits only what the entry points reach. Nothing is read at start-up: built-in types and
//! intrinsics are looked up in tables when a name is first met.
//!
//! Both steps recurse over nesting, which is limited, and so want a large stack.

#![forbid(unsafe_code)]

mod ast;
mod constant;
mod intrinsics;
mod layout;
mod lower;
mod objects;
mod options;
mod parser;
mod print;
mod report;
mod tokens;
mod types;
mod warnings;

use abreast_ir::Module;
use abreast_source::{Diagnostics, Sources, Token, Warning};

pub use ast::Program;
pub use options::{Detail, Dialect, Options, Packing, predefined};
use report::Report;

/// The warnings that flags and pragmas can name, for [`Diagnostics::with_warnings`].
pub const WARNINGS: &[Warning] = warnings::ALL;

/// Parses and checks a preprocessed translation unit. Gives `None` after reporting an error.
pub fn parse(sources: &Sources, tokens: &[Token], options: &Options, diagnostics: &mut Diagnostics) -> Option<Program> {
    let mut report = Report::default();
    let program = parser::parse(tokens::Tokens::new(sources, tokens), options, &mut report);
    report.give_named_warnings(sources, diagnostics);
    report.finish(program, diagnostics)
}

/// Makes the IR of the entry points that the program's options select. Gives `None` after reporting an error.
pub fn lower(program: &Program, detail: Detail, diagnostics: &mut Diagnostics) -> Option<Module> {
    let mut report = Report::default();
    let module = lower::lower(program, detail, &mut report);
    report.finish(module, diagnostics)
}
