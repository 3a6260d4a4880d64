//! Interned text: each distinct name or literal is stored once and compared as a number.

use rustc_hash::FxHasher;
use std::hash::Hasher;

/// Interned text. Symbols are numbered densely from 0, which is the empty text, so a `Vec` can map them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(u32);

impl Symbol {
    /// The symbol whose [`index`](Self::index) this is.
    pub fn from_index(index: usize) -> Symbol {
        Symbol(index as u32)
    }

    /// The symbol's number, below [`Sources::symbol_count`](crate::Sources::symbol_count).
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The symbols up to which equal numbers share one.
const SHARED_NUMBERS: usize = 1 << 16;

#[derive(Clone, Copy, Debug, Default)]
struct Slot {
    hash: u32,
    /// 0 marks a free slot: the empty text is never entered.
    symbol: u32,
}

/// An open-addressed table over one string, so that a new name costs no allocation.
#[derive(Clone, Debug)]
pub(crate) struct Interner {
    text: String,
    /// Symbol `n` is `text[bounds[n]..bounds[n + 1]]`.
    bounds: Vec<u32>,
    slots: Vec<Slot>,
    filled: usize,
}

impl Default for Interner {
    fn default() -> Self {
        Interner { text: String::new(), bounds: vec![0, 0], slots: vec![Slot::default(); 1024], filled: 0 }
    }
}

impl Interner {
    pub(crate) fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    #[inline]
    pub(crate) fn text(&self, symbol: Symbol) -> &str {
        &self.text[self.bounds[symbol.index()] as usize..self.bounds[symbol.index() + 1] as usize]
    }

    /// The symbol of `text`, or else its hash and the free slot where it belongs.
    #[inline]
    pub(crate) fn find(&self, text: &str) -> Result<Symbol, (u32, usize)> {
        if text.is_empty() {
            return Ok(Symbol(0));
        }
        let mut hasher = FxHasher::default();
        hasher.write(text.as_bytes());
        let hash = hasher.finish() as u32;
        let mask = self.slots.len() - 1;
        let mut at = hash as usize & mask;
        loop {
            let slot = self.slots[at];
            if slot.symbol == 0 {
                return Err((hash, at));
            }
            if slot.hash == hash && self.text(Symbol(slot.symbol)) == text {
                return Ok(Symbol(slot.symbol));
            }
            at = (at + 1) & mask;
        }
    }

    #[inline]
    pub(crate) fn intern(&mut self, text: &str) -> Symbol {
        self.find(text).unwrap_or_else(|(hash, at)| self.insert(text, hash, at))
    }

    /// A symbol for a number that is never compared with another. Among millions, each search would miss the cache, so
    /// past [`SHARED_NUMBERS`] each gets a symbol of its own.
    #[inline]
    pub(crate) fn number(&mut self, text: &str) -> Symbol {
        if self.len() < SHARED_NUMBERS { self.intern(text) } else { self.append(text) }
    }

    fn append(&mut self, text: &str) -> Symbol {
        self.text.push_str(text);
        self.bounds.push(self.text.len() as u32);
        Symbol(self.len() as u32 - 1)
    }

    fn insert(&mut self, text: &str, hash: u32, at: usize) -> Symbol {
        let Symbol(symbol) = self.append(text);
        self.slots[at] = Slot { hash, symbol };
        self.filled += 1;
        if self.filled * 2 > self.slots.len() {
            let grown = vec![Slot::default(); self.slots.len() * 4];
            let mask = grown.len() - 1;
            for slot in std::mem::replace(&mut self.slots, grown).into_iter().filter(|slot| slot.symbol != 0) {
                let mut at = slot.hash as usize & mask;
                while self.slots[at].symbol != 0 {
                    at = (at + 1) & mask;
                }
                self.slots[at] = slot;
            }
        }
        Symbol(symbol)
    }
}
