//! `#pragma` and `_Pragma`: those that the preprocessor obeys, and the passing on of all others.

use super::Preprocessor;
use crate::lexer::Lexer;
use crate::sources::Text;
use crate::warning::{self, Request};
use crate::{Diagnostic, Span, Symbol, Token, TokenKind, decode, literal};
use std::sync::Arc;

/// What a diagnostic pragma counts as against the limit on expansion, since each keeps a setting for every warning.
const DIAGNOSTIC_PRAGMA_TOKENS: usize = 64;

impl Preprocessor<'_> {
    pub(super) fn pragma_operator(&mut self, operator: Token) {
        let Some(operand) = self.operand(operator) else { return };
        let [string @ Token { kind: TokenKind::String, .. }] = self.expand_alone(&operand)[..] else {
            return self.error(operator.span, "`_Pragma` needs one string");
        };
        let text = string.text(self.sources);
        let text = text[1..text.len() - 1].replace("\\\"", "\"").replace("\\\\", "\\");
        self.charge(text.len(), operator.span);
        let mut lexer = Lexer::new(Arc::new(Text::new(&text)), 0, self.config.dialect);
        let line: Vec<Token> = std::iter::from_fn(|| lexer.next_in_line(&mut self.sources.symbols))
            .map(|token| Token { span: operator.span, flags: token.flags & Token::SPACE_BEFORE, ..token })
            .collect();
        line.iter().for_each(|token| self.meet(token.symbol));
        self.pragma(line, operator.span);
    }

    /// Obeys a pragma, passes it on, or both.
    pub(super) fn pragma(&mut self, mut line: Vec<Token>, span: Span) {
        let word = |index: usize| line.get(index).map_or("", |token| token.text(self.sources));
        match (word(0), word(1)) {
            ("once", _) => return self.include_once(),
            (action @ ("push_macro" | "pop_macro"), _) => {
                let (is_push, name) = (action == "push_macro", word(2).trim_matches('"').to_owned());
                return self.save_or_restore_macro(&name, is_push);
            }
            ("message", _) => {
                let message = self.message(&line[1..]);
                return self.warn(warning::PRAGMA_MESSAGE, Diagnostic::warning(span, message));
            }
            ("GCC", "warning") => {
                let message = self.message(&line[2..]);
                return self.warn(warning::PRAGMA_MESSAGE, Diagnostic::warning(span, message));
            }
            ("GCC", "error") => {
                let message = self.message(&line[2..]);
                return self.error(span, message);
            }
            ("clang" | "GCC" | "dxc", "diagnostic") => self.diagnostic_pragma(&line[2..], span),
            ("unroll" | "pack", _) | ("clang", "loop") | ("GCC", "unroll") => {
                let arguments = self.expand_alone(&line[1..]);
                line.splice(1.., arguments);
            }
            _ => {}
        }
        use TokenKind::{Hash, HashHash, Pragma, PragmaEnd, Stray};
        // What would be an error in the program ends a pragma, since a pragma may hold any text.
        line.truncate(
            line.iter().take_while(|t| !matches!(t.kind, Stray | Hash | HashHash | Pragma | PragmaEnd)).count(),
        );
        self.pending.push(Token::new(PragmaEnd, Symbol::default(), span));
        self.pending.extend(line.into_iter().rev().map(|token| Token { flags: token.flags | Token::FINAL, ..token }));
        self.pending.push(Token::new(Pragma, Symbol::default(), span));
    }

    fn save_or_restore_macro(&mut self, name: &str, saves: bool) {
        let name = self.sources.intern(name);
        self.meet(name);
        let meaning = self.meaning(name);
        let saved = self.saved_macros.entry(name).or_default();
        if saves {
            saved.push(meaning);
        } else if let Some(meaning) = saved.pop() {
            self.set_meaning(name, meaning);
        }
    }

    /// The strings that `tokens` expand to, joined.
    fn message(&mut self, tokens: &[Token]) -> String {
        let strings = self.expand_alone(tokens).into_iter().filter(|token| token.kind == TokenKind::String);
        let bytes: Vec<u8> = strings.flat_map(|token| literal::bytes(token.text(self.sources))).flatten().collect();
        decode(&bytes).into_owned()
    }

    // diagnostic = "push" | "pop" | ( "ignored" | "warning" | "error" | "fatal" ) string
    fn diagnostic_pragma(&mut self, line: &[Token], span: Span) {
        self.charge(DIAGNOSTIC_PRAGMA_TOKENS, span);
        // All that a macro makes has one place. So a request in a macro holds from the macro's name on, and a `pop`
        // only from its end, which keeps the request in force for what lies between them.
        let (start, end) = (self.sources.site(span).start, self.input.lexer.position());
        let word = |index: usize| line.get(index).map_or("", |token| token.text(self.sources));
        let policy = &mut self.diagnostics.policy;
        let problem = match (word(0), word(1).trim_matches('"').strip_prefix("-W")) {
            ("push", _) => return policy.push(),
            ("pop", _) if policy.pop(end) => return,
            ("pop", _) => "this `pop` has no `push` before it",
            ("ignored", Some(name)) => return policy.request(Request::Ignore, name, start),
            ("warning", Some(name)) => return policy.request(Request::OnlyWarn, name, start),
            ("error" | "fatal", Some(name)) => return policy.request(Request::Fail, name, start),
            _ => "expected `push`, `pop`, or one of `ignored`, `warning` and `error` with a \"-Wname\"",
        };
        self.warn(warning::MALFORMED_PRAGMA, Diagnostic::warning(span, problem));
    }
}
