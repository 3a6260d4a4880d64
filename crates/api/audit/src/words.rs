//! The wordlist, streamed.

use crate::Result;
use crate::lines::Lines;

/// The most bytes in a word or a candidate.
pub const LONGEST: usize = 256;
/// How many words that are too long get a warning of their own.
const WARNINGS: u64 = 5;

/// The words of one share of a wordlist.
pub struct Words {
    lines: Lines,
    /// The number of the share's last line.
    last: u64,
    /// The lines that were left out for their length.
    pub too_long: u64,
    /// Whether they get warnings, which only one pass over a list should give.
    pub warns: bool,
}

impl Words {
    /// `skip` and `limit` count lines, usable or not, so that shares which meet cover the list.
    pub fn new(mut lines: Lines, skip: u64, limit: Option<u64>) -> Result<Self> {
        while lines.number < skip && lines.advance()? {}
        Ok(Self { lines, last: skip.saturating_add(limit.unwrap_or(u64::MAX)), too_long: 0, warns: true })
    }

    /// Appends the next word to `text`, if there is one.
    pub fn read(&mut self, text: &mut Vec<u8>) -> Result<bool> {
        while self.lines.number < self.last && self.lines.advance()? {
            let line = self.lines.line();
            let digits = line.strip_prefix(b"$HEX[").and_then(|rest| rest.strip_suffix(b"]"));
            let decoded = digits.and_then(|digits| hex::decode(digits).ok());
            let word = decoded.as_deref().unwrap_or(line);
            if word.len() <= LONGEST {
                text.extend_from_slice(word);
                return Ok(true);
            }
            self.too_long += 1;
            if self.warns && self.too_long <= WARNINGS {
                let more = if self.too_long == WARNINGS { ", and further ones get no warning" } else { "" };
                self.lines.warn(&format!("this word has more than {LONGEST} bytes; it is left out{more}"));
            }
        }
        Ok(false)
    }

    /// The number of lines in the share that are still to be read.
    pub fn count_rest(mut self) -> Result<u64> {
        let mut count = 0;
        while self.lines.number < self.last && self.lines.advance()? {
            count += 1;
        }
        Ok(count)
    }
}

/// A password as a wordlist would hold it: as it is if it is printable text, and otherwise as `$HEX[…]`.
pub fn spell(word: &[u8]) -> String {
    match str::from_utf8(word) {
        Ok(text) if !text.contains(char::is_control) && !text.starts_with("$HEX[") => text.into(),
        _ => format!("$HEX[{}]", hex::encode(word)),
    }
}
