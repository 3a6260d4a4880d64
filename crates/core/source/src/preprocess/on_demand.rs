//! Defines the macros of [`Config::on_demand`](super::Config::on_demand) as their names are met.

use super::Preprocessor;
use super::expand::Meaning;
use crate::lexer::first_token;
use crate::{Span, Symbol, Token, TokenKind};
use std::cmp::Ordering;

/// The value on the line for `name`, by binary search.
fn find<'a>(mut lines: &'a str, name: &str) -> Option<&'a str> {
    while !lines.is_empty() {
        let start = lines[..lines.len() / 2].rfind('\n').map_or(0, |at| at + 1);
        let (line, later) = lines[start..].split_once('\n')?;
        let (key, value) = line.split_once(' ').unwrap_or((line, ""));
        match name.cmp(key) {
            Ordering::Less => lines = &lines[..start],
            Ordering::Equal => return Some(value),
            Ordering::Greater => lines = later,
        }
    }
    None
}

impl Preprocessor<'_> {
    /// Gives a symbol its first meaning. Every name passes through here before its meaning is asked for or changed.
    #[inline]
    pub(super) fn meet(&mut self, symbol: Symbol) {
        while self.meanings.len() <= symbol.index() {
            let next = Symbol::from_index(self.meanings.len());
            self.meanings.push(Meaning::None);
            if self.sources.text(next).starts_with('_') {
                self.define_on_demand(next);
            }
        }
    }

    #[inline(never)]
    fn define_on_demand(&mut self, name: Symbol) {
        let Some(value) = find(self.config.on_demand, self.sources.text(name)) else { return };
        let mut body = Vec::new();
        for mut word in value.split(' ') {
            let mut flags = Token::SPACE_BEFORE;
            while !word.is_empty() {
                let (kind, length) = first_token(word, self.config.dialect);
                let text = if kind.spelling().is_empty() { &word[..length] } else { "" };
                let symbol = self.sources.intern(text);
                body.push(Token { kind, flags: std::mem::take(&mut flags), symbol, span: Span::default() });
                word = &word[length..];
            }
        }
        body.iter().for_each(|token| self.meet(token.symbol));
        let name = Token::new(TokenKind::Identifier, name, Span::default());
        self.define(name, &body).expect("a list of plain tokens is a valid macro");
    }
}
