//! Takes the pragmas out of the token stream, where they may stand anywhere, and obeys them in their turn.

use super::{Checked, Checker};
use crate::FEATURES;
use crate::warnings::IGNORED_PRAGMAS;
use abreast_ir::Unroll;
use abreast_source::{Span, Symbol, Token, TokenKind};

pub(super) struct Pragmas {
    /// For each pragma, last first: the token that it precedes, and where its own tokens now are.
    waiting: Vec<(usize, usize)>,
    /// `FP_CONTRACT`
    pub(super) contract: bool,
    contract_by_default: bool,
    /// The greatest alignment of a struct's members.
    pub(super) pack: Option<u32>,
    saved_packs: Vec<Option<u32>>,
    /// A request to unroll, with the token at which its loop must start.
    pub(super) unroll: Option<(usize, Unroll)>,
}

impl Pragmas {
    /// Moves each pragma's tokens behind the program's `End`, and closes them with one of their own.
    pub(super) fn extract(tokens: &mut Vec<Token>, contract: bool) -> Pragmas {
        let end = |span| Token::new(TokenKind::End, Symbol::default(), span);
        let (mut waiting, mut moved) = (Vec::new(), Vec::new());
        let (mut kept, mut read) = (0, 0);
        while read < tokens.len() {
            let next = |kind, from: usize| {
                tokens[from..].iter().position(|token| token.kind == kind).map_or(tokens.len(), |at| from + at)
            };
            let start = next(TokenKind::Pragma, read);
            let close = next(TokenKind::PragmaEnd, start);
            if close < tokens.len() {
                waiting.push((kept + start - read, moved.len()));
                moved.extend(tokens[start + 1..close].iter().copied().chain([end(tokens[close].span)]));
            }
            tokens.copy_within(read..start, kept);
            (kept, read) = (kept + start - read, close + 1);
        }
        tokens.truncate(kept);
        tokens.push(end(Span::default()));
        let waiting = waiting.into_iter().rev().map(|(before, start)| (before, start + tokens.len())).collect();
        tokens.extend(moved);
        tokens.push(end(Span::default()));
        Pragmas { waiting, contract, contract_by_default: contract, pack: None, saved_packs: Vec::new(), unroll: None }
    }
}

impl<'a> Checker<'a> {
    /// Obeys the pragmas before the next token.
    #[inline]
    pub(super) fn obey_pragmas(&mut self) {
        while let Some((before, start)) = self.pragmas.waiting.pop_if(|(before, _)| *before <= self.at) {
            let (resume, depth) = (std::mem::replace(&mut self.at, start), self.depth);
            // A faulty pragma has been reported, and leaves nothing to skip.
            let _ = self.pragma(before);
            (self.at, self.depth) = (resume, depth);
        }
    }

    fn word(&mut self) -> &'a str {
        self.advance().text(self.sources)
    }

    fn pragma(&mut self, before: usize) -> Checked<()> {
        match self.word() {
            "GCC" if self.text() == "unroll" => self.pragma(before)?,
            "clang" => self.clang_pragma(before)?,
            "nounroll" => self.pragmas.unroll = Some((before, Unroll::Never)),
            "unroll" if self.peek() == TokenKind::End => self.pragmas.unroll = Some((before, Unroll::Fully)),
            "unroll" => self.pragmas.unroll = Some((before, self.unroll_count()?)),
            "pack" => self.pack()?,
            "OPENCL" | "STDC" => match self.word() {
                "FP_CONTRACT" => {
                    let span = self.token().span;
                    self.pragmas.contract = match self.word() {
                        "ON" | "on" => true,
                        "OFF" | "off" => false,
                        "DEFAULT" => self.pragmas.contract_by_default,
                        _ => return self.fail(span, "expected `ON`, `OFF` or `DEFAULT`"),
                    }
                }
                "EXTENSION" => {
                    let token = self.advance();
                    let name = token.text(self.sources);
                    let enables = self.eat(TokenKind::Colon) && self.word() == "enable";
                    if enables && name != "all" && FEATURES.iter().all(|feature| feature.name != name) {
                        self.warn(IGNORED_PRAGMAS, token.span, format!("the extension `{name}` is not supported"));
                    }
                }
                _ => {}
            },
            _ => {}
        }
        Ok(())
    }

    // clang-pragma = ( "loop" | "fp" ) { option "(" value ")" }
    fn clang_pragma(&mut self, before: usize) -> Checked<()> {
        let subject = self.word();
        while self.peek() == TokenKind::Identifier && self.ahead(1).kind == TokenKind::LeftParen {
            match (subject, self.word(), self.ahead(1).text(self.sources)) {
                ("loop", "unroll_count", _) => {
                    self.pragmas.unroll = Some((before, self.parenthesised(Self::unroll_count)?));
                    continue;
                }
                ("loop", "unroll", "disable") => self.pragmas.unroll = Some((before, Unroll::Never)),
                ("loop", "unroll", _) => self.pragmas.unroll = Some((before, Unroll::Fully)),
                ("fp", "contract", setting) => self.pragmas.contract = setting != "off",
                _ => {}
            }
            self.skip_parentheses()?;
        }
        Ok(())
    }

    pub(super) fn unroll_count(&mut self) -> Checked<Unroll> {
        Ok(match self.integer_constant()? {
            ..=1 => Unroll::Never,
            count => u8::try_from(count).map_or(Unroll::Fully, Unroll::Times),
        })
    }

    // pack = "(" [ "push" | "pop" ] [ "," ] [ alignment ] ")"
    fn pack(&mut self) -> Checked<()> {
        self.expect(TokenKind::LeftParen)?;
        match self.eat_name().map(|name| name.text(self.sources)) {
            Some("push") => self.pragmas.saved_packs.push(self.pragmas.pack),
            Some("pop") => self.pragmas.pack = self.pragmas.saved_packs.pop().flatten(),
            Some(_) => return Ok(()),
            None => self.pragmas.pack = None,
        }
        while self.eat(TokenKind::Comma) || self.eat_name().is_some() {}
        if self.peek() != TokenKind::RightParen {
            let span = self.token().span;
            match u32::try_from(self.integer_constant()?) {
                Ok(0) => self.pragmas.pack = None,
                Ok(align) if align.is_power_of_two() => self.pragmas.pack = Some(align),
                _ => self.warn(IGNORED_PRAGMAS, span, "this alignment is not a power of two, and is ignored"),
            }
        }
        Ok(())
    }
}
