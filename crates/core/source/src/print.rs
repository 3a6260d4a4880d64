//! Writes preprocessed tokens as text that reads back to the same tokens on the same lines.

use crate::preprocess::builtin_macros;
use crate::{Location, Sources, Token, TokenKind, literal};
use std::collections::BTreeSet;
use std::fmt::Write;

/// The longest gap that is bridged with empty lines rather than `#line`.
const LONGEST_GAP: u32 = 8;
/// Tokens are moved right to their own column as far as this one.
const LAST_ALIGNED_COLUMN: usize = 200;

/// Writes tokens as text. Preprocessing that text with no macros defined gives the same tokens, files and lines, except
/// that a literal has escapes for its bytes that are not UTF-8.
pub fn print_tokens(sources: &Sources, tokens: &[Token]) -> String {
    let mut text = String::with_capacity(tokens.len() * 4);
    // A built-in macro's name is left only where the program undefined it.
    let builtins: Vec<_> = builtin_macros().filter_map(|name| sources.lookup(name)).collect();
    let left: BTreeSet<_> =
        tokens.iter().map(|token| token.symbol).filter(|symbol| builtins.contains(symbol)).collect();
    text.extend(left.into_iter().flat_map(|name| ["#undef ", sources.text(name), "\n"]));
    let (mut file, mut line, mut line_start) = (None, 0, text.len());
    let mut cached: Option<(std::ops::Range<u32>, Location)> = None;
    let mut previous: Option<Token> = None;
    let mut in_pragma = false;
    for &token in tokens.iter().filter(|token| token.kind != TokenKind::End) {
        let position = sources.site(token.span).start;
        if cached.as_ref().is_none_or(|(range, _)| !range.contains(&position)) {
            cached =
                sources.line(position).map(|line| (line.start..line.start + line.text.len() as u32, line.location));
        }
        let must_start_line = token.kind == TokenKind::Pragma && text.len() > line_start;
        if let Some((range, location)) = cached.as_ref().filter(|_| !in_pragma) {
            let gap = location.line.checked_sub(line).unwrap_or(u32::MAX);
            if file != Some(location.file) || gap > LONGEST_GAP || (gap == 0 && must_start_line) {
                let _ = write!(text, "{}#line {}", if text.len() > line_start { "\n" } else { "" }, location.line);
                if file != Some(location.file) {
                    let _ = write!(text, " {}", literal::quote(location.file));
                }
                text.push('\n');
                line_start = text.len();
            } else if gap > 0 {
                text.extend(std::iter::repeat_n('\n', gap as usize));
                line_start = text.len();
            }
            (file, line) = (Some(location.file), location.line);
            let column = (position - range.start) as usize;
            if token.kind != TokenKind::Pragma && column <= LAST_ALIGNED_COLUMN {
                text.extend(std::iter::repeat_n(' ', column.saturating_sub(text.len() - line_start)));
            }
        } else if must_start_line {
            text.push('\n');
        }
        match token.kind {
            TokenKind::Pragma => {
                text.push_str("#pragma ");
                in_pragma = true;
            }
            TokenKind::PragmaEnd => {
                text.push('\n');
                (in_pragma, line, line_start) = (false, line.saturating_add(1), text.len());
            }
            _ => {
                let apart = token.has_space_before() || previous.is_some_and(|previous| might_merge(previous, token));
                if apart && text.len() > line_start && !text.ends_with(' ') {
                    text.push(' ');
                }
                match token.kind {
                    TokenKind::String | TokenKind::Character => literal::write_as_utf_8(&mut text, token.text(sources)),
                    _ => text.push_str(token.text(sources)),
                }
            }
        }
        previous = Some(token);
    }
    if text.len() > line_start {
        text.push('\n');
    }
    text
}

/// Whether two tokens written side by side could read back as something else.
fn might_merge(left: Token, right: Token) -> bool {
    use TokenKind::*;
    let separates = |kind| {
        matches!(kind, LeftParen | RightParen | LeftBracket | RightBracket | LeftBrace | RightBrace | Comma | Semicolon)
    };
    let written_so = left.span.expansion().is_none()
        && left.span.end == right.span.start
        && (left.flags | right.flags) & Token::COMPUTED == 0;
    let name_and_sign = |name: Token, sign: Token| name.kind == Identifier && !sign.kind.spelling().is_empty();
    !(written_so
        || separates(left.kind)
        || separates(right.kind)
        || name_and_sign(left, right)
        || name_and_sign(right, left))
}
