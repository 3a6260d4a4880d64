//! Changes a text token by token, so that it often still parses and reaches the steps after the parser.

use std::ops::Range;

use fastrand::Rng;

/// Numbers at which sizes, shifts and conversions tend to go wrong.
const EDGES: &str = "0 1 2 3 4 5 7 8 16 31 32 33 63 64 255 256 1024 65535 65536 2147483647 2147483648 4294967295 \
    4294967296 9223372036854775807 18446744073709551615 0x80000000 0.0 0.5f 1e38f 1e999";

/// Makes mutants of texts in one language.
pub struct Mutator {
    donors: Vec<Vec<u8>>,
    words: Vec<Vec<u8>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Word,
    Number,
    Operator,
    Other,
}

fn is_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

fn kind(token: &[u8]) -> Kind {
    match token {
        [b'0'..=b'9', ..] => Kind::Number,
        [first, ..] if is_word(first) => Kind::Word,
        [first, ..] if b"+-*/%&|^<>".contains(first) => Kind::Operator,
        _ => Kind::Other,
    }
}

/// Words, runs of spaces, and single other bytes.
fn tokens(text: &[u8]) -> Vec<&[u8]> {
    text.chunk_by(|a, b| is_word(a) && is_word(b) || *a == b' ' && *b == b' ').collect()
}

/// Some tokens: a few, a line, or a pair of brackets with what they hold.
fn stretch(tokens: &[&[u8]], shape: u8, random: &mut Rng) -> Range<usize> {
    let (start, end) = (random.usize(..=tokens.len()), tokens.len());
    let find = |from: usize, bytes: &[u8]| (from..end).find(|&at| bytes.contains(&tokens[at][0])).unwrap_or(end);
    match shape {
        0 => start..end.min(start + random.usize(..8)),
        1 => {
            let start = find(start, b"\n");
            start..find(start + 1, b"\n")
        }
        _ => {
            let (start, mut depth) = (find(start, b"([{"), 0);
            let closes = |&at: &usize| {
                depth += i32::from(b"([{".contains(&tokens[at][0])) - i32::from(b")]}".contains(&tokens[at][0]));
                depth == 0
            };
            start..(start..end).find(closes).map_or(end, |last| last + 1)
        }
    }
}

impl Mutator {
    /// Pieces come from `donors`, and new words from `vocabulary`.
    pub(crate) fn new(donors: &[Vec<u8>], vocabulary: &[u8]) -> Self {
        let words = tokens(vocabulary).into_iter().filter(|token| kind(token) == Kind::Word);
        let words: std::collections::BTreeSet<_> = words.map(Vec::from).collect();
        Self { donors: donors.to_vec(), words: words.into_iter().collect() }
    }

    /// The text with one or two changes, which the seed decides.
    pub fn mutate(&self, text: &[u8], seed: u64) -> Vec<u8> {
        let (random, own) = (&mut Rng::with_seed(seed), tokens(text));
        let (mut mutant, other) = (own.clone(), tokens(&self.donors[random.usize(..self.donors.len())]));
        for _ in 0..random.u8(1..=2) {
            let donor = if random.u8(..3) == 0 { &other } else { &own };
            if random.bool() {
                self.replace_token(&mut mutant, donor, random);
                continue;
            }
            let shape = random.u8(..3);
            let (place, piece) = (stretch(&mutant, shape, random), &donor[stretch(donor, shape, random)]);
            let (place, copies) = match random.u8(..16) {
                0..=2 => (place, 0),
                3..=9 => (place, 1),
                10..=14 => (place.start..place.start, 1),
                _ => (place.start..place.start, random.usize(2..40)),
            };
            mutant.splice(place, piece.repeat(copies));
        }
        mutant.concat()
    }

    /// Puts a token in the place of one of its kind.
    fn replace_token<'a>(&'a self, mutant: &mut [&'a [u8]], donor: &[&'a [u8]], random: &mut Rng) {
        let places: Vec<_> = mutant.iter_mut().filter(|token| kind(token) != Kind::Other).collect();
        let Some(place) = random.choice(places) else { return };
        let choices: Vec<&[u8]> = match kind(place) {
            Kind::Number if random.bool() => EDGES.split_whitespace().map(str::as_bytes).collect(),
            Kind::Word if random.u8(..4) == 0 => random.choice(&self.words).into_iter().map(Vec::as_slice).collect(),
            wanted => donor.iter().copied().filter(|token| kind(token) == wanted).collect(),
        };
        *place = random.choice(choices).unwrap_or(place);
    }
}
