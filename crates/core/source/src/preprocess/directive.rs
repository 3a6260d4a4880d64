//! Obeys the lines that start with `#`.

use super::Preprocessor;
use super::expand::{Builtin, Meaning};
use super::include::Guard;
use crate::{Diagnostic, Dialect, Span, Token, TokenKind, decode, literal, warning};

/// An `#if` whose `#endif` has not come.
pub(super) struct Conditional {
    pub(super) span: Span,
    /// Whether one of its groups has been chosen.
    taken: bool,
    seen_else: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Directive {
    If,
    Ifdef,
    Ifndef,
    Elif,
    Elifdef,
    Elifndef,
    Else,
    Endif,
    Define,
    Undef,
    Include,
    Line,
    Pragma,
    Error,
    Warning,
    /// A note for an object file.
    Ident,
    Unknown,
}

impl Directive {
    fn named(name: &str) -> Directive {
        match name {
            "if" => Directive::If,
            "ifdef" => Directive::Ifdef,
            "ifndef" => Directive::Ifndef,
            "elif" => Directive::Elif,
            "elifdef" => Directive::Elifdef,
            "elifndef" => Directive::Elifndef,
            "ident" | "sccs" => Directive::Ident,
            "else" => Directive::Else,
            "endif" => Directive::Endif,
            "define" => Directive::Define,
            "undef" => Directive::Undef,
            "include" => Directive::Include,
            "line" => Directive::Line,
            "pragma" => Directive::Pragma,
            "error" => Directive::Error,
            "warning" => Directive::Warning,
            _ => Directive::Unknown,
        }
    }
}

impl Preprocessor<'_> {
    fn next_in_line(&mut self) -> Option<Token> {
        self.input.lexer.next_in_line(&mut self.sources.symbols).inspect(|token| self.meet(token.symbol))
    }

    pub(super) fn rest_of_line(&mut self) -> Vec<Token> {
        std::iter::from_fn(|| self.next_in_line()).collect()
    }

    /// Obeys the directive whose `#` was just read.
    #[inline(never)]
    pub(super) fn directive(&mut self, hash: Token) {
        let Some(name) = self.next_in_line() else { return };
        let span = hash.span.to(name.span);
        let directive = Directive::named(self.sources.text(name.symbol));
        let may_be_guard = self.input.guard == Guard::Possible;
        self.input.guard.see_content();
        match directive {
            Directive::If | Directive::Ifdef | Directive::Ifndef => {
                let tested = if directive == Directive::If { None } else { self.macro_name(span) };
                if tested.is_some() {
                    self.end_directive();
                }
                let taken = match tested {
                    Some(name) => self.is_defined(name.symbol) == (directive == Directive::Ifdef),
                    None => directive == Directive::If && self.condition(span),
                };
                if let Some(name) = tested.filter(|_| may_be_guard && directive == Directive::Ifndef) {
                    self.input.guard = Guard::Open(name.symbol);
                }
                self.conditionals.push(Conditional { span, taken, seen_else: false });
                if !taken {
                    self.skip_groups();
                }
            }
            Directive::Ident => {}
            Directive::Elif | Directive::Elifdef | Directive::Elifndef | Directive::Else | Directive::Endif => {
                if !self.next_group(directive, span) {
                    self.skip_groups();
                }
            }
            Directive::Define => {
                if let Some(name) = self.macro_to_change(span) {
                    let line = self.rest_of_line();
                    self.define(name, &line).unwrap_or_else(|diagnostic| self.report(diagnostic));
                }
            }
            Directive::Undef => {
                if let Some(name) = self.macro_to_change(span) {
                    self.set_meaning(name.symbol, Meaning::None);
                    self.end_directive();
                }
            }
            Directive::Include => return self.include(span),
            Directive::Line => {
                let line = self.rest_of_line();
                self.renumber(&line, span);
            }
            Directive::Pragma => {
                let line = self.rest_of_line();
                self.pragma(line, span);
            }
            Directive::Error => {
                let message = format!("#error {}", self.input.lexer.skip_line().trim());
                self.error(span, message);
            }
            Directive::Warning => {
                let message = format!("#warning {}", self.input.lexer.skip_line().trim());
                self.warn(warning::DIRECTIVE, Diagnostic::warning(span, message));
            }
            // Other preprocessors write `# 12 "file" 1` for `#line`.
            Directive::Unknown if name.kind == TokenKind::Number => {
                let line = [vec![name], self.rest_of_line()].concat();
                self.renumber(&line, span);
            }
            Directive::Unknown => self.error(span, format!("unknown directive `#{}`", name.text(self.sources))),
        }
        self.input.lexer.skip_line();
    }

    fn macro_name(&mut self, directive: Span) -> Option<Token> {
        let token = self.next_in_line();
        let name = token.filter(|t| {
            t.kind == TokenKind::Identifier && self.meaning(t.symbol) != Meaning::Builtin(Builtin::Defined)
        });
        if name.is_none() {
            self.error(token.map_or(directive, |token| token.span), "expected the name of a macro");
        }
        name
    }

    /// The name after `#define` or `#undef`.
    fn macro_to_change(&mut self, directive: Span) -> Option<Token> {
        let name = self.macro_name(directive)?;
        if matches!(self.meaning(name.symbol), Meaning::Builtin(_)) {
            let message = format!("the built-in macro {} loses its meaning", name.describe(self.sources));
            self.warn_in_c(warning::BUILTIN_MACRO_REDEFINED, Diagnostic::warning(name.span, message));
        }
        Some(name)
    }

    /// Warns of whatever is left on the line.
    pub(super) fn end_directive(&mut self) {
        if let Some(extra) = self.next_in_line() {
            let warning = Diagnostic::warning(extra.span, "the rest of this directive is ignored");
            self.warn_in_c(warning::EXTRA_TOKENS, warning.with_help("make it a comment"));
        }
    }

    /// Gives a warning that not all of HLSL's compilers give.
    fn warn_in_c(&mut self, warning: crate::Warning, diagnostic: Diagnostic) {
        if self.config.dialect != Dialect::Hlsl {
            self.warn(warning, diagnostic);
        }
    }

    /// Obeys `#elif`, `#else` or `#endif`. Returns whether the lines after it count.
    fn next_group(&mut self, directive: Directive, span: Span) -> bool {
        let open = self.conditionals.len() - self.input.conditionals;
        if open == 0 {
            self.error(span, "this directive has no `#if` before it");
            return true;
        }
        if let (1, Guard::Open(name)) = (open, self.input.guard) {
            self.input.guard = if directive == Directive::Endif { Guard::Closed(name) } else { Guard::None };
        }
        if directive == Directive::Endif {
            self.conditionals.pop();
            self.end_directive();
            return true;
        }
        let last = self.conditionals.len() - 1;
        if self.conditionals[last].seen_else {
            self.error(span, "only `#endif` can follow `#else`");
        }
        let chosen = match directive {
            _ if self.conditionals[last].taken => false,
            Directive::Else => true,
            Directive::Elif => self.condition(span),
            _ => {
                self.macro_name(span).is_some_and(|it| self.is_defined(it.symbol) == (directive == Directive::Elifdef))
            }
        };
        if directive == Directive::Else {
            self.end_directive();
        }
        self.conditionals[last].taken |= chosen;
        self.conditionals[last].seen_else |= directive == Directive::Else;
        chosen
    }

    /// Passes over lines until a group of the innermost conditional is chosen, or it ends.
    fn skip_groups(&mut self) {
        let mut depth = 0usize;
        while !self.stopped && self.input.lexer.skip_to_directive() {
            let Some(name) = self.next_in_line() else { continue };
            match Directive::named(self.sources.text(name.symbol)) {
                Directive::If | Directive::Ifdef | Directive::Ifndef => depth += 1,
                Directive::Endif if depth > 0 => depth -= 1,
                directive @ (Directive::Elif
                | Directive::Elifdef
                | Directive::Elifndef
                | Directive::Else
                | Directive::Endif)
                    if depth == 0 && self.next_group(directive, name.span) =>
                {
                    return;
                }
                _ => {}
            }
        }
    }

    fn renumber(&mut self, line: &[Token], span: Span) {
        let line = self.expand_alone(line);
        let Some(number) = line.first().and_then(|token| token.text(self.sources).parse().ok()) else {
            return self.error(span, "`#line` needs a line number");
        };
        let name = line.get(1).filter(|token| token.kind == TokenKind::String).map(|token| {
            let text = token.text(self.sources);
            // A Windows path whose backslashes were not doubled is taken as it stands.
            let bytes = literal::bytes(text).unwrap_or_else(|_| text.trim_matches('"').into());
            self.sources.intern(&decode(&bytes))
        });
        self.sources.mark_line(self.input.file, self.input.lexer.offset as u32, number, name);
    }
}
