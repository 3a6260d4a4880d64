//! Splits a response file, which `@FILE` names, into arguments.
//!
//! Build systems quote these files as GCC does or as Windows does. One reading serves both: either kind of quote
//! groups, and a backslash stays in its path unless a quote or a blank follows it.

use super::{FlagError, Tool};

impl Tool {
    /// The arguments in a response file. A line that starts with `#` is a comment.
    pub fn split_response_file(bytes: &[u8]) -> Result<Vec<String>, FlagError> {
        let mut arguments = Vec::new();
        for (line, number) in abreast_source::decode(bytes).lines().zip(1..) {
            if !line.trim_start().starts_with('#') {
                let words = split(line).ok_or_else(|| format!("a quote in line {number} is never closed"))?;
                arguments.extend(words);
            }
        }
        Ok(arguments)
    }
}

/// The words of a line, unless it ends within quotes.
fn split(line: &str) -> Option<Vec<String>> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut quote = None;
    let mut characters = line.chars().peekable();
    while let Some(character) = characters.next() {
        let is_escapable = |next: &char| quote.map_or(matches!(next, '"' | '\'' | ' ' | '\t'), |open| open == *next);
        match (character, quote) {
            // Windows doubles the backslash that ends a quoted folder.
            ('\\', Some('"')) if characters.clone().take(2).eq(['\\', '"']) => {
                word.get_or_insert_default().extend(characters.next())
            }
            // A shell's way to continue a line.
            ('\\', None) if characters.peek().is_none() && word.is_none() => {}
            ('\\', None | Some('"')) => {
                word.get_or_insert_default().push(characters.next_if(is_escapable).unwrap_or('\\'))
            }
            ('"' | '\'', None) => {
                quote = Some(character);
                word.get_or_insert_default();
            }
            (_, Some(open)) if open == character => quote = None,
            (_, None) if character.is_ascii_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(character),
        }
    }
    words.extend(word);
    quote.is_none().then_some(words)
}
