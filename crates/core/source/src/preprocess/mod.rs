//! The C99 preprocessor: a file in, the tokens of a translation unit out.
//!
//! Tokens come from the innermost file, unless a macro has left some in `pending`. A marker below each macro's tokens
//! ends the stretch in which that macro's name is not expanded again, so no token carries a set of names.

mod condition;
mod directive;
mod expand;
mod include;
mod on_demand;
mod pragma;

pub use self::on_demand::MacroTable;
use crate::encoding::stray_byte;
use crate::lexer::Lexer;
use crate::{Diagnostic, Diagnostics, FileId, Sources, Span, Symbol, Token, TokenKind, Warning};
use expand::{Builtin, Meaning};
use std::io;

/// What the preprocessor refuses to go beyond.
pub mod limits {
    /// Files open at once.
    pub const INCLUDE_DEPTH: usize = 200;
    /// Macro calls or parentheses inside the arguments of macro calls, and parentheses in `#if`.
    pub const NESTING: usize = 1024;
    /// Tokens that macros and repeated includes may make in one translation unit, on the way or in the result.
    pub const EXPANDED_TOKENS: usize = 24_000_000;
    /// The further ones that each byte of its files allows. A runaway expansion comes from a small file.
    pub const EXPANDED_PER_BYTE: usize = 8;
    /// The bytes of one file.
    pub const FILE_SIZE: u64 = 256 << 20;
}

/// The language, as far as tokens and includes differ.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    /// Has digraphs.
    #[default]
    OpenCl,
    /// Has `::`, the number `1.#INF`, and backslashes in include paths.
    Hlsl,
}

/// How to preprocess.
#[derive(Clone, Copy, Debug, Default)]
pub struct Config<'a> {
    /// The language.
    pub dialect: Dialect,
    /// The language's own `#define` lines, read first.
    pub predefined: &'a str,
    /// Further macros, each defined only when its name is met, so that a long list costs nothing.
    pub on_demand: Option<&'a MacroTable>,
    /// Answers `__has_builtin(name)` and its kin, given the operator and the name. Without it the answer is 0.
    pub has: Option<fn(&str, &str) -> bool>,
    /// Whether an argument's macros are expanded even beside `##`, as older HLSL compilers do.
    pub expands_before_pasting: bool,
    /// The values of `-D`: `NAME`, `NAME=VALUE` or `NAME(a,b)=VALUE`.
    pub defines: &'a [String],
    /// The values of `-U`, applied after `defines`.
    pub undefines: &'a [String],
    /// The values of `-I`. They are searched after the including file's folder, or for `<name>` before it.
    pub include_dirs: &'a [String],
    /// Headers held in memory, as name and text. They win over files.
    pub headers: &'a [(&'a str, &'a str)],
}

/// Reads included files for the compiler, which does no I/O itself. `|path: &str| std::fs::read(path)` is one.
pub trait Includes {
    /// The bytes of the file at `path`. An error of kind `NotFound` makes the search go on.
    fn read(&mut self, path: &str) -> io::Result<Vec<u8>>;

    /// Does the whole search for an `#include`, and gives the file's name and bytes, or why there is none. With `None`
    /// the preprocessor searches, through [`Self::read`].
    fn resolve(&mut self, _: IncludeRequest<'_>) -> Option<Result<(String, Vec<u8>), String>> {
        None
    }
}

/// An `#include`.
#[derive(Clone, Copy, Debug)]
pub struct IncludeRequest<'a> {
    /// The name as it is written.
    pub name: &'a str,
    /// Whether it is in quotes, and not in angle brackets.
    pub is_quoted: bool,
    /// The name of the file that has it.
    pub from: &'a str,
    /// 1 in the main file, 2 in a file that the main one includes, and so on.
    pub depth: usize,
}

impl<F: FnMut(&str) -> io::Result<Vec<u8>>> Includes for F {
    fn read(&mut self, path: &str) -> io::Result<Vec<u8>> {
        self(path)
    }
}

/// Finds no file.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoIncludes;

impl Includes for NoIncludes {
    fn read(&mut self, _: &str) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::NotFound.into())
    }
}

/// Preprocesses `file`. The tokens always end with one `End`; after an error they are not worth parsing.
///
/// `#pragma once`, `push_macro`, `pop_macro`, `message` and the diagnostic pragmas are obeyed here. The last, and every
/// other pragma, are passed on.
pub fn preprocess(
    sources: &mut Sources,
    file: FileId,
    config: &Config<'_>,
    includes: &mut dyn Includes,
    diagnostics: &mut Diagnostics,
) -> Vec<Token> {
    let mut preprocessor = Preprocessor {
        input: Input::new(sources, file, config.dialect, 0),
        sources,
        config,
        includes,
        diagnostics,
        outer: Vec::new(),
        headers: include::Headers::default(),
        conditionals: Vec::new(),
        meanings: Vec::new(),
        macros: Vec::new(),
        saved_macros: Default::default(),
        pending: Vec::new(),
        spare: Vec::new(),
        budget: limits::EXPANDED_TOKENS,
        spent: 0,
        nesting: 0,
        counter: 0,
        in_condition: false,
        after_empty_macro: false,
        stopped: false,
    };
    preprocessor.run(file)
}

/// The names that expand without having been defined.
pub(crate) fn builtin_macros() -> impl Iterator<Item = &'static str> {
    Builtin::ALL.into_iter().filter(|&(_, builtin)| builtin != Builtin::Defined).map(|(name, _)| name)
}

/// An open file.
struct Input {
    file: FileId,
    lexer: Lexer,
    /// How many conditionals were open when the file was.
    conditionals: usize,
    /// The file's place among the headers.
    header: Option<usize>,
    guard: include::Guard,
}

impl Input {
    fn new(sources: &Sources, file: FileId, dialect: Dialect, conditionals: usize) -> Input {
        let entry = &sources.files[file.0 as usize];
        let lexer = Lexer::new(entry.text.clone(), entry.base, dialect);
        Input { file, lexer, conditionals, header: None, guard: include::Guard::Possible }
    }
}

struct Preprocessor<'a> {
    sources: &'a mut Sources,
    config: &'a Config<'a>,
    includes: &'a mut dyn Includes,
    diagnostics: &'a mut Diagnostics,
    input: Input,
    /// The files that wait for `input` to end.
    outer: Vec<Input>,
    headers: include::Headers,
    conditionals: Vec<directive::Conditional>,
    /// What each symbol means, as far as they have been met.
    meanings: Vec<Meaning>,
    macros: Vec<expand::Macro>,
    saved_macros: rustc_hash::FxHashMap<Symbol, Vec<Meaning>>,
    /// Tokens to read before the file's, the next one last.
    pending: Vec<Token>,
    /// Emptied buffers, kept so that expanding a macro allocates nothing.
    spare: Vec<expand::Arguments>,
    /// The tokens that may be made, and those that have been.
    budget: usize,
    spent: usize,
    nesting: usize,
    counter: u32,
    in_condition: bool,
    /// Whether the last thing read was a macro that expanded to nothing.
    after_empty_macro: bool,
    /// Set by an error after which nothing more is read.
    stopped: bool,
}

impl Preprocessor<'_> {
    fn run(&mut self, file: FileId) -> Vec<Token> {
        for (name, builtin) in Builtin::ALL {
            let name = self.sources.intern(name);
            self.set_meaning(name, Meaning::Builtin(builtin));
        }
        let mut command_line = String::new();
        for define in self.config.defines {
            let (name, value) = define.split_once('=').unwrap_or((define, "1"));
            // The comment keeps a final backslash from joining the next line.
            let comment = if value.trim_end().ends_with('\\') { "//" } else { "" };
            command_line += &format!("#define {name} {value}{comment}").replace(['\n', '\r'], " ");
            command_line.push('\n');
        }
        for name in self.config.undefines {
            command_line += &format!("#undef {}\n", name.replace(['\n', '\r'], " "));
        }
        self.check_size(file, Span::default());
        self.admit(file);
        for (name, text) in [("<command line>", command_line.as_str()), ("<built-in>", self.config.predefined)] {
            if !text.is_empty() {
                let file = self.sources.add(name, text);
                self.open(file, None, Span::default());
            }
        }

        let mut output = Vec::with_capacity(self.sources.files[file.0 as usize].text.joined.len().min(1 << 26) / 3);
        loop {
            let mut token = self.next_expanded();
            if std::mem::take(&mut self.after_empty_macro) {
                token.flags |= Token::AFTER_EMPTY_MACRO;
            }
            match token.kind {
                TokenKind::End if self.close() => {}
                TokenKind::End => {
                    output.push(token);
                    return output;
                }
                TokenKind::Stray | TokenKind::Hash | TokenKind::HashHash => self.report_stray(token),
                // A literal is read again at each use, so a long one counts as many tokens.
                TokenKind::Number | TokenKind::String => {
                    self.charge(self.sources.text(token.symbol).len() / 32 * 8, token.span);
                    output.push(token);
                }
                _ => output.push(token),
            }
        }
    }

    /// The next token as it stands, after obeying the directives before it.
    #[inline]
    fn next_unexpanded(&mut self) -> Token {
        loop {
            let token = self.next_raw();
            if token.kind != TokenKind::Hash || token.flags & Token::STARTS_LINE == 0 {
                return token;
            }
            self.directive(token);
        }
    }

    /// The next token as it stands, which may be the `#` of a directive.
    #[inline]
    fn next_raw(&mut self) -> Token {
        if self.stopped {
            return Token::new(TokenKind::End, Symbol::default(), Span::default());
        }
        while let Some(token) = self.pending.pop() {
            if token.kind != TokenKind::Marker {
                return token;
            }
            self.macros[token.span.start as usize].active = false;
        }
        let token = self.input.lexer.next(&mut self.sources.symbols);
        self.meet(token.symbol);
        if !matches!(token.kind, TokenKind::Hash | TokenKind::End) {
            self.input.guard.see_content();
        }
        token
    }

    fn report_stray(&mut self, token: Token) {
        let error = |message: &str| Diagnostic::error(token.span, message);
        let diagnostic = match token.text(self.sources).chars().next().unwrap_or('#') {
            '"' => error("this string is never closed"),
            '\'' => error("this character constant is never closed"),
            c if c == char::REPLACEMENT_CHARACTER || stray_byte(c).is_some() => {
                return self.stop(error("these bytes are not text").with_help("save the file as UTF-8"));
            }
            c if c.is_ascii_graphic() => error(&format!("stray `{c}` in the program")),
            c => error(&format!("stray character U+{:04X} in the program", c as u32)),
        };
        self.report(diagnostic);
    }

    fn error(&mut self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::error(span, message));
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        if !self.stopped {
            self.diagnostics.push(diagnostic);
            self.stopped = self.diagnostics.is_full();
        }
    }

    fn warn(&mut self, warning: Warning, diagnostic: Diagnostic) {
        if !self.stopped {
            self.diagnostics.warn(self.sources, warning, diagnostic);
        }
    }

    fn stop(&mut self, diagnostic: Diagnostic) {
        self.report(diagnostic);
        self.stopped = true;
    }

    /// Counts work against the limit on expansion.
    #[inline]
    fn charge(&mut self, tokens: usize, span: Span) {
        self.spent = self.spent.saturating_add(tokens);
        if self.spent > self.budget && !self.stopped {
            let limit = self.budget;
            self.stop(Diagnostic::error(span, format!("macros and includes expand to more than {limit} tokens")));
        }
    }
}
