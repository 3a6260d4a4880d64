//! Variables in flat form: where each lies, which is also how an access names it.

use crate::{Function, Space, Span, Type, Value};

/// Where a variable's bytes are in its space's block: the frame, the local block, or the program's constants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Extent {
    /// The distance of its first byte from the start of the block. In the frame it is a multiple of 4.
    pub place: u32,
    /// Its length in bytes, which is below 2^31.
    pub size: u32,
}

impl Extent {
    /// The size is this far up in the bits, above the place. So the range of an origin bounds its variable's size.
    pub const SIZE_SHIFT: u32 = 32;

    /// The `i64` origin of an access to it. Zero is null, which has no bytes. Any other origin that is below 2^32
    /// is a buffer's index, or a local argument with no bytes.
    pub const fn bits(self) -> u64 {
        (self.size as u64) << Self::SIZE_SHIFT | self.place as u64
    }

    /// The reverse of [`Self::bits`].
    pub const fn from_bits(bits: u64) -> Self {
        Self { place: bits as u32, size: (bits >> Self::SIZE_SHIFT) as u32 }
    }

    /// The place just past its last byte.
    pub fn end(self) -> u64 {
        u64::from(self.place) + u64::from(self.size)
    }

    /// Whether the two share a byte, if they are in one space.
    pub fn overlaps(self, other: Self) -> bool {
        u64::from(self.place) < other.end() && u64::from(other.place) < self.end()
    }
}

/// A private, local or constant variable, for reports to name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    /// Its name in the source.
    pub name: Box<str>,
    /// Its address space.
    pub space: Space,
    /// Where it lies.
    pub extent: Extent,
    /// Its alignment in bytes.
    pub align: u32,
    /// Its declaration.
    pub span: Span,
}

impl Function {
    /// Whether an access's origin is a variable's [`Extent`], and not a buffer's index.
    pub fn is_extent(&self, origin: Value) -> bool {
        self.ty(origin) == Type::I64
    }

    /// The variable of an access's origin, if that is a constant one.
    pub fn as_extent(&self, origin: Value) -> Option<Extent> {
        self.as_constant(origin).filter(|_| self.is_extent(origin)).map(Extent::from_bits)
    }

    /// The buffer of an access's origin, if that is a constant one.
    pub fn as_buffer(&self, origin: Value) -> Option<u32> {
        self.as_constant(origin).filter(|_| !self.is_extent(origin)).map(|index| index as u32)
    }
}
