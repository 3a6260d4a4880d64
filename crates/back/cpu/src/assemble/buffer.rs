//! The bytes of a kernel's code so far, and the places in them that refer to others.

/// A place in the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(u32);

impl Label {
    /// The start of the pool of constants, which is a multiple of 64.
    pub const POOL: Self = Self(0);
}

/// Four bytes that will hold the distance from them to a label, plus an addend.
struct Reference {
    position: u32,
    target: Label,
    addend: i32,
}

/// Code that is being assembled.
pub struct Buffer {
    /// What has been written.
    pub bytes: Vec<u8>,
    positions: Vec<Option<u32>>,
    references: Vec<Reference>,
    /// Where the latest label was bound.
    last_bound: u32,
}

impl Default for Buffer {
    fn default() -> Self {
        Self { bytes: Vec::new(), positions: vec![None], references: Vec::new(), last_bound: 0 }
    }
}

impl Buffer {
    /// Where the next byte goes.
    #[inline]
    pub fn position(&self) -> u32 {
        self.bytes.len() as u32
    }

    /// A label that is not bound yet.
    #[inline]
    pub fn label(&mut self) -> Label {
        self.positions.push(None);
        Label(self.positions.len() as u32 - 1)
    }

    /// Puts a label where the next byte goes.
    #[inline]
    pub fn bind(&mut self, label: Label) {
        self.last_bound = self.position();
        self.positions[label.0 as usize] = Some(self.last_bound);
    }

    /// Whether a jump may lead to the next byte.
    pub fn is_at_label(&self) -> bool {
        self.last_bound == self.position()
    }

    /// Where a label is, if it is bound.
    #[inline]
    pub fn position_of(&self, label: Label) -> Option<u32> {
        self.positions[label.0 as usize]
    }

    /// Has [`super::Encode::patch`] called at the end for the four bytes at `position`, with their distance to
    /// `addend` bytes after `target`.
    #[inline]
    pub fn refer(&mut self, position: u32, target: Label, addend: i32) {
        self.references.push(Reference { position, target, addend });
    }

    /// Fills in every reference. Returns nothing if one does not reach.
    pub(super) fn finish(mut self, patch: impl Fn(u32, i64) -> Option<u32>) -> Option<Vec<u8>> {
        for &Reference { position, target, addend } in &self.references {
            let target = self.position_of(target).expect("every label that is used is bound");
            let distance = i64::from(target) + i64::from(addend) - i64::from(position);
            let field: &mut [u8; 4] = self.bytes[position as usize..].first_chunk_mut().expect("it has been written");
            *field = patch(u32::from_le_bytes(*field), distance)?.to_le_bytes();
        }
        Some(self.bytes)
    }
}
