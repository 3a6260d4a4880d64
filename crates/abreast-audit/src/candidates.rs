//! Makes candidates on the device, a batch at a time, in the order of words and then of rules.

use std::hash::{Hash, Hasher};

use abreast::{Buffer, Device, Kernel, Range, Source};

use crate::Result;
use crate::rules::Rules;
use crate::words::{LONGEST, Words};

/// The work-items in a group, for both kernels.
pub const GROUP: usize = 64;

/// How far the candidates have got.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Position {
    /// The words that have met every rule.
    pub words: u64,
    /// The rules that the next word has met.
    pub rules: u64,
}

pub struct Generator {
    kernel: Kernel,
    words: Words,
    rules: Rules,
    position: Position,
    /// A checksum of the rules, and of every word read so far.
    checksum: crc32fast::Hasher,
    /// The batch's words, end to end, and where each starts. A word that has rules to come stays for the next batch.
    text: Vec<u8>,
    starts: Vec<u32>,
    /// The batch's candidates, `LONGEST` bytes apart. They stay on the device.
    pub candidates: Buffer<u8>,
    pub lengths: Vec<u16>,
}

impl Generator {
    pub fn new(device: Device, words: Words, rules: Rules) -> Result<Self> {
        let kernel = Source::new("rules.cl", include_str!("../kernels/rules.cl")).build()?.kernel("mangle", device)?;
        let mut checksum = crc32fast::Hasher::new();
        rules.hash(&mut checksum);
        let (position, candidates) = (Position::default(), Buffer::zeros(0)?);
        Ok(Self {
            kernel,
            words,
            rules,
            position,
            checksum,
            text: Vec::new(),
            starts: Vec::new(),
            candidates,
            lengths: Vec::new(),
        })
    }

    /// The position after the batch, and a checksum of all the input that led there.
    pub fn progress(&self) -> (Position, u64) {
        (self.position, self.checksum.finish())
    }

    pub fn rule_count(&self) -> u64 {
        self.rules.count()
    }

    pub fn words_too_long(&self) -> u64 {
        self.words.too_long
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

    /// Makes up to `most` candidates: some words with every rule, or one word with some. False at the end.
    pub fn next_batch(&mut self, most: usize) -> Result<bool> {
        let (first_rule, all_rules) = (self.position.rules, self.rules.count());
        if first_rule == 0 {
            self.read_words((most as u64 / all_rules).max(1))?;
        }
        // Equal shares of the rules leave no small batch at a word's end.
        let rules_left = all_rules - first_rule;
        let (word_count, rule_count) = (self.starts.len() - 1, rules_left.div_ceil(rules_left.div_ceil(most as u64)));
        if word_count == 0 {
            return Ok(false);
        }
        let rules = self.rules.list(first_rule..first_rule + rule_count);
        self.position = match first_rule + rule_count {
            rules if rules < all_rules => Position { rules, ..self.position },
            _ => Position { words: self.position.words + word_count as u64, rules: 0 },
        };

        let count = word_count * rule_count as usize;
        if self.candidates.len() < count * LONGEST {
            self.candidates = Buffer::zeros(count.next_power_of_two() * LONGEST)?;
        }
        let lengths = Buffer::<u16>::zeros(count)?;
        self.kernel.launch(
            Range::new([count.next_multiple_of(GROUP)]).local([GROUP]),
            &[
                &Buffer::from_slice(&self.text)?,
                &Buffer::from_slice(&self.starts)?,
                &(word_count as u32),
                &Buffer::from_slice(&rules.steps)?,
                &Buffer::from_slice(&rules.starts)?,
                &(rule_count as u32),
                &self.candidates,
                &lengths,
            ],
        )?;
        self.lengths = lengths.to_vec()?;
        Ok(true)
    }

    /// One of the batch's candidates.
    pub fn get(&self, index: usize) -> Result<Vec<u8>> {
        let mut candidate = vec![0; self.lengths[index].into()];
        self.candidates.read(index * LONGEST, &mut candidate)?;
        Ok(candidate)
    }

    /// All the batch's candidates.
    pub fn all(&mut self) -> Result<impl Iterator<Item = &[u8]>> {
        let places = self.candidates.as_mut_slice()?.chunks(LONGEST);
        Ok(places.zip(&self.lengths).map(|(place, &length)| &place[..length.into()]))
    }
}
