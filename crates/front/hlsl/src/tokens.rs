//! Turns the preprocessor's tokens into the parser's: keywords are told from names, and pragmas are taken out.

use abreast_source::{Sources, Span, TokenKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Name,
    Keyword,
    Number,
    Character,
    String,
    Punctuation,
    /// The first `>` of `>>`.
    HalfShift,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    /// Empty only at the end.
    pub text: &'a str,
    pub kind: Kind,
    pub span: Span,
}

pub struct Tokens<'a> {
    pub list: Vec<Token<'a>>,
    /// Where each `#pragma pack_matrix` takes effect, and whether it says `row_major`.
    pub matrix_orders: Vec<(usize, bool)>,
}

#[rustfmt::skip]
fn word_kind(word: &str) -> Kind {
    match word {
        "break" | "case" | "cbuffer" | "class" | "column_major" | "const" | "continue" | "default" | "discard" | "do"
        | "else" | "enum" | "extern" | "false" | "for" | "groupshared" | "if" | "in" | "inline" | "inout" | "interface"
        | "namespace" | "operator" | "out" | "return" | "row_major" | "sizeof" | "static" | "struct" | "switch"
        | "tbuffer" | "template" | "this" | "true" | "typedef" | "typename" | "uniform" | "unsigned" | "using" | "void"
        | "volatile" | "while" | "__decltype" => Kind::Keyword,
        _ => Kind::Name,
    }
}

impl<'a> Tokens<'a> {
    pub fn new(sources: &'a Sources, tokens: &[abreast_source::Token]) -> Tokens<'a> {
        let mut result = Tokens { list: Vec::with_capacity(tokens.len() + 256), matrix_orders: Vec::new() };
        let mut rest = tokens.iter();
        while let Some(token) = rest.next() {
            let (text, span) = (token.text(sources), token.span);
            let mut push = |text, kind| result.list.push(Token { text, kind, span });
            match token.kind {
                TokenKind::Identifier => push(text, word_kind(text)),
                TokenKind::Character => push(text, Kind::Character),
                TokenKind::String => push(text, Kind::String),
                TokenKind::Number => {
                    // To the preprocessor `1.0.xxx` is one number.
                    let end = [".x", ".r"].iter().filter_map(|swizzle| text.find(swizzle)).min().unwrap_or(text.len());
                    push(&text[..end], Kind::Number);
                    for swizzle in text[end..].split('.').skip(1) {
                        push(".", Kind::Punctuation);
                        if !swizzle.is_empty() {
                            push(swizzle, Kind::Name);
                        }
                    }
                }
                TokenKind::ShiftRight => {
                    push(">", Kind::HalfShift);
                    push(">", Kind::Punctuation);
                }
                TokenKind::Pragma => {
                    let line = rest.by_ref().take_while(|token| token.kind != TokenKind::PragmaEnd);
                    let words: Vec<String> = line.map(|token| token.text(sources).to_ascii_lowercase()).collect();
                    if let [name, _, order, _] = &words[..]
                        && name == "pack_matrix"
                        && matches!(order.as_str(), "row_major" | "column_major")
                    {
                        result.matrix_orders.push((result.list.len(), order == "row_major"));
                    }
                }
                TokenKind::End => {}
                _ => push(text, Kind::Punctuation),
            }
        }
        let span = tokens.last().map(|token| token.span).unwrap_or_default();
        result.list.push(Token { text: "", kind: Kind::End, span });
        result
    }
}

/// Splits the body of a library function, in which spaces surround each operator of more than one character.
pub fn split_library(body: &'static str, span: Span, list: &mut Vec<Token<'_>>) {
    let mut push = |text, kind| list.push(Token { text, kind, span });
    push("{", Kind::Punctuation);
    for mut rest in body.split_whitespace() {
        if rest == ">>" {
            push(">", Kind::HalfShift);
            rest = ">";
        }
        while let Some(first) = rest.chars().next() {
            let run = |continues: fn(char) -> bool| rest.find(|letter| !continues(letter)).unwrap_or(rest.len());
            let (length, kind) = match first {
                '0'..='9' => (run(|letter| letter.is_alphanumeric() || "#.".contains(letter)), Some(Kind::Number)),
                'a'..='z' | 'A'..='Z' | '_' => (run(|letter| letter.is_alphanumeric() || letter == '_'), None),
                _ => (run(|letter| "<>=!+-*/&|^".contains(letter)).max(1), Some(Kind::Punctuation)),
            };
            push(&rest[..length], kind.unwrap_or_else(|| word_kind(&rest[..length])));
            rest = &rest[length..];
        }
    }
    push("}", Kind::Punctuation);
    push("", Kind::End);
}
