//! Defines the macros of [`Config::on_demand`](super::Config::on_demand) as their names are met.

use super::Preprocessor;
use super::expand::Meaning;
use crate::lexer::first_token;
use crate::{Span, Symbol, Token, TokenKind};

/// The places in a table: a power of two, and far more than it has macros, so that most searches end at once.
const SLOTS: usize = 2048;

/// Macros without parameters, in a hash table that is made when the compiler is built.
#[derive(Debug)]
pub struct MacroTable {
    lines: &'static str,
    /// For each place, one more than where a line starts; or zero.
    slots: [u16; SLOTS],
}

/// The place at which the search starts for the name that begins at `start`.
const fn home(text: &[u8], mut start: usize) -> usize {
    let mut hash = 0usize;
    while start < text.len() && text[start] > b' ' {
        hash = hash.wrapping_mul(31).wrapping_add(text[start] as usize);
        start += 1;
    }
    hash % SLOTS
}

impl MacroTable {
    /// Each line is a name that does not start in lower case, a space and a value.
    pub const fn new(lines: &'static str) -> Self {
        assert!(lines.len() < u16::MAX as usize);
        let (text, mut slots, mut at) = (lines.as_bytes(), [0; SLOTS], 0);
        while at < text.len() {
            if at == 0 || text[at - 1] == b'\n' {
                assert!(!text[at].is_ascii_lowercase());
                let mut slot = home(text, at);
                while slots[slot] != 0 {
                    slot = (slot + 1) % SLOTS;
                }
                slots[slot] = at as u16 + 1;
            }
            at += 1;
        }
        Self { lines, slots }
    }

    fn value(&self, name: &str) -> Option<&'static str> {
        let starts = (home(name.as_bytes(), 0)..).map(|slot| usize::from(self.slots[slot % SLOTS]));
        let mut rests =
            starts.map_while(|start| start.checked_sub(1)).filter_map(|at| self.lines[at..].strip_prefix(name));
        Some(rests.find(|rest| rest.starts_with([' ', '\n']))?.lines().next()?.trim_start())
    }
}

impl Preprocessor<'_> {
    /// Gives a symbol its first meaning. Every name passes through here before its meaning is asked for or changed.
    #[inline]
    pub(super) fn meet(&mut self, symbol: Symbol) {
        while self.meanings.len() <= symbol.index() {
            let next = Symbol::from_index(self.meanings.len());
            self.meanings.push(Meaning::None);
            if self.sources.text(next).starts_with(|first: char| first == '_' || first.is_ascii_uppercase()) {
                self.define_on_demand(next);
            }
        }
    }

    #[inline(never)]
    fn define_on_demand(&mut self, name: Symbol) {
        let Some(value) = self.config.on_demand.and_then(|table| table.value(self.sources.text(name))) else { return };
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
