//! The vector constants of a kernel, which follow its code.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

type Bytes = SmallVec<[u8; 64]>;

#[derive(Default)]
pub struct Pool {
    pub bytes: Vec<u8>,
    offsets: FxHashMap<Bytes, u32>,
}

impl Pool {
    /// The offset of a vector of `length` bytes, from its elements of `size` bytes. It is a multiple of the length.
    pub fn vector(&mut self, length: u8, size: u32, element: impl Fn(usize) -> u64) -> u32 {
        let mut bytes = Bytes::new();
        for index in 0..usize::from(length) / size as usize {
            bytes.extend_from_slice(&element(index).to_le_bytes()[..size as usize]);
        }
        *self.offsets.entry(bytes).or_insert_with_key(|bytes| {
            let offset = self.bytes.len().next_multiple_of(bytes.len());
            self.bytes.resize(offset, 0);
            self.bytes.extend_from_slice(bytes);
            offset as u32
        })
    }
}
