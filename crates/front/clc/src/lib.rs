//! The OpenCL C front end: text → tokens → typed AST → IR.
//!
//! [`check`] parses and checks every function of a translation unit in one pass. [`lower`] links units by name and makes
//! IR of only what their kernels reach. Both recurse over nesting, up to [`limits::NESTING`], and need a large stack.

#![forbid(unsafe_code)]

mod ast;
mod builtins;
mod check;
mod constant;
mod features;
mod form;
pub mod format;
mod lower;
mod options;
mod predefined;
mod print;
mod types;
mod warnings;

pub use abreast_clstd::{SUB_GROUP_SIZE, SUB_GROUP_SIZES};
pub use ast::Unit;
pub use builtins::{Overload, overloads};
pub use features::{FEATURES, Feature};
pub use lower::{Roots, lower};
pub use options::{Options, Version};

use abreast_ir::Module;
use abreast_source::{Config, Diagnostics, Dialect, FileId, Includes, NoIncludes, Sources, Token};

/// What the front end refuses to go beyond.
pub mod limits {
    /// Statements, expressions, declarators or types inside one another. A chain of operators or `else if`s is flat.
    pub const NESTING: u32 = 1024;
    /// The bytes of one object.
    pub const OBJECT_SIZE: u32 = 1 << 30;
    /// The bytes of a unit's constant objects in all, each up to its last value that is given.
    pub const CONSTANT_DATA: u64 = 1 << 28;
    /// The values of one `switch`.
    pub const CASES: usize = 1 << 20;
    /// The values of one `case low ... high:`.
    pub const CASE_RANGE: u64 = 1024;
}

/// Whether `name` is among `names`, which spaces separate.
fn lists(names: &str, name: &str) -> bool {
    names.contains(name) && names.as_bytes().split(|&byte| byte == b' ').any(|listed| listed == name.as_bytes())
}

/// Preprocesses `file` with the language's macros and the options'. `headers` are included files held in memory.
///
/// Warnings obey the options if `diagnostics` came from [`Options::diagnostics`].
pub fn preprocess(
    sources: &mut Sources,
    file: FileId,
    options: &Options,
    headers: &[(&str, &str)],
    includes: &mut dyn Includes,
    diagnostics: &mut Diagnostics,
) -> Vec<Token> {
    let config = Config {
        dialect: Dialect::OpenCl,
        predefined: &predefined::macros(options),
        on_demand: Some(&predefined::CONSTANTS),
        has: Some(check::has),
        expands_before_pasting: false,
        defines: &options.defines,
        undefines: &options.undefines,
        include_dirs: &options.include_dirs,
        headers: &[headers, &predefined::HEADERS].concat(),
    };
    abreast_source::preprocess(sources, file, &config, includes, diagnostics)
}

/// The tokens of text that [`abreast_source::print_tokens`] wrote. No macro is predefined, and no file is read.
pub fn reread(sources: &mut Sources, file: FileId, diagnostics: &mut Diagnostics) -> Vec<Token> {
    abreast_source::preprocess(sources, file, &Config::default(), &mut NoIncludes, diagnostics)
}

/// Parses and checks the output of [`preprocess`]. Gives `None` if `diagnostics` has errors, before or after.
pub fn check(sources: &Sources, tokens: Vec<Token>, options: &Options, diagnostics: &mut Diagnostics) -> Option<Unit> {
    let unit = (!diagnostics.has_errors()).then(|| check::translation_unit(sources, tokens, options, diagnostics));
    unit.filter(|_| !diagnostics.has_errors())
}

/// Preprocesses, checks and lowers one file.
pub fn compile(
    sources: &mut Sources,
    file: FileId,
    options: &Options,
    includes: &mut dyn Includes,
    roots: Roots<'_>,
    diagnostics: &mut Diagnostics,
) -> Option<Module> {
    let tokens = preprocess(sources, file, options, &[], includes, diagnostics);
    let unit = check(sources, tokens, options, diagnostics)?;
    lower(&[&unit], sources, roots, diagnostics)
}
