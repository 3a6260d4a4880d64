//! Cuts the words and the rules into portions, in the order of words and then of rules.

use std::hash::{Hash, Hasher};
use std::sync::mpsc::{self, Receiver, Sender};

use abreast::Buffer;

use crate::Result;
use crate::rules::{RuleList, Rules};
use crate::words::Words;

/// How far the candidates have got.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Position {
    /// The words that have met every rule.
    pub words: u64,
    /// The rules that the next word has met.
    pub rules: u64,
}

/// A position, and a checksum of all the input that led there.
pub type Progress = (Position, u64);

/// Some words with every rule, or one word with some. The last portion has no words.
pub struct Portion {
    /// The words, end to end, and where each starts.
    pub text: Buffer<u8>,
    pub starts: Buffer<u32>,
    pub rules: RuleList,
    /// As they are after this portion.
    pub progress: Progress,
    pub words_too_long: u64,
}

impl Portion {
    pub fn word_count(&self) -> usize {
        self.starts.len() - 1
    }
}

pub struct Feed {
    words: Words,
    rules: Rules,
    position: Position,
    /// A checksum of the rules, and of every word read so far.
    checksum: crc32fast::Hasher,
    /// The last words read, and where each starts. A word that has rules to come stays for the next portion.
    text: Vec<u8>,
    starts: Vec<u32>,
}

impl Feed {
    pub fn new(words: Words, rules: Rules) -> Self {
        let mut checksum = crc32fast::Hasher::new();
        rules.hash(&mut checksum);
        Self { words, rules, position: Position::default(), checksum, text: Vec::new(), starts: Vec::new() }
    }

    pub fn progress(&self) -> Progress {
        (self.position, self.checksum.finish())
    }

    pub fn candidates_done(&self) -> u64 {
        self.position.words.saturating_mul(self.rules.count()).saturating_add(self.position.rules)
    }

    /// Reads up to `count` words in place of the last ones.
    fn read_words(&mut self, count: u64) -> Result<()> {
        self.text.clear();
        self.starts = vec![0];
        while self.starts.len() as u64 <= count && self.words.read(&mut self.text)? {
            self.text[self.starts[self.starts.len() - 1] as usize..].hash(&mut self.checksum);
            self.starts.push(self.text.len() as u32);
        }
        Ok(())
    }

    /// Passes over the candidates before `position`, or as many as there are.
    pub fn seek(&mut self, position: Position) -> Result<()> {
        for _ in 0..position.words.saturating_add((position.rules > 0).into()) {
            self.read_words(1)?;
            if self.starts.len() == 1 {
                return Ok(());
            }
        }
        self.position = Position { rules: position.rules.min(self.rules.count() - 1), ..position };
        Ok(())
    }

    /// The input of up to `most` candidates.
    pub fn portion(&mut self, most: usize) -> Result<Portion> {
        let (first_rule, all_rules) = (self.position.rules, self.rules.count());
        if first_rule == 0 {
            self.read_words((most as u64 / all_rules).max(1))?;
        }
        // Equal shares of the rules leave no small portion at a word's end.
        let (word_count, rules_left) = (self.starts.len() as u64 - 1, all_rules - first_rule);
        let end = first_rule + rules_left.div_ceil(rules_left.div_ceil(most as u64));
        self.position = match end < all_rules && word_count > 0 {
            true => Position { rules: end, ..self.position },
            false => Position { words: self.position.words + word_count, rules: 0 },
        };
        Ok(Portion {
            text: Buffer::from_slice(&self.text)?,
            starts: Buffer::from_slice(&self.starts)?,
            rules: self.rules.list(first_rule..end),
            progress: self.progress(),
            words_too_long: self.words.too_long,
        })
    }

    /// Moves to a thread of its own, which starts on a portion of up to `most` candidates.
    pub fn read_ahead(mut self, mut most: usize) -> ReadAhead {
        let ((sizes, wanted), (finished, portions)) = (mpsc::channel(), mpsc::channel());
        // Nothing waits for the thread to end, since it may itself be waiting for standard input.
        std::thread::spawn(move || {
            while finished.send(self.portion(most).map_err(|error| error.to_string())).is_ok()
                && let Ok(next) = wanted.recv()
            {
                most = next;
            }
        });
        ReadAhead { sizes, portions }
    }
}

/// A feed that reads one portion while the device works on the one before.
pub struct ReadAhead {
    sizes: Sender<usize>,
    portions: Receiver<std::result::Result<Portion, String>>,
}

impl ReadAhead {
    /// The next portion. Unless it is the last, one of up to `most` candidates is begun.
    pub fn portion(&self, most: usize) -> Result<Portion> {
        let portion = self.portions.recv()??;
        if portion.word_count() > 0 {
            self.sizes.send(most)?;
        }
        Ok(portion)
    }
}
