//! The functions of sub-groups, by what they do.

use abreast_ir::shader::WaveOp;
use abreast_ir::{Binary, Type};

use crate::Base;

/// A function of a sub-group, which is a wave.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum SubGroup {
    /// The last sub-group of a work-group may be short.
    Size,
    FullSize,
    Count,
    /// In a group that is not short.
    EnqueuedCount,
    Id,
    Lane,
    Barrier,
    Vote(WaveOp),
    BroadcastFirst,
    Shuffle(Shuffle),
    /// `(buffer)` or `(image, byte coordinates)`: each lane reads so many numbers, a sub-group or a row apart.
    BlockRead(Type),
    /// The same, with the numbers to write.
    BlockWrite,
    Ballot,
    /// A mask's bit for this lane, or for the one that is named.
    Bit,
    CountBits(Lanes),
    LowestBit,
    HighestBit,
    Mask(Lanes),
    Combine(Combination, Extent),
    /// A reduction in each run of lanes of a given length.
    CombineCluster(Combination),
}

/// How a shuffle finds the lane to read.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Shuffle {
    From,
    /// By this operation on the lane's own number.
    By(Binary),
    InCluster,
    /// Further on, in two values that lie one after the other.
    DownPair,
    /// Further back, from the second of them.
    UpPair,
}

/// Lanes, by where they are from this one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lanes(u8);

#[allow(missing_docs)]
impl Lanes {
    pub const EARLIER: Lanes = Lanes(1);
    pub const OWN: Lanes = Lanes(2);
    pub const LATER: Lanes = Lanes(4);
    pub const ALL: Lanes = Lanes(7);

    pub const fn and(self, other: Lanes) -> Lanes {
        Lanes(self.0 | other.0)
    }

    pub(super) fn has(self, part: Lanes) -> bool {
        self.0 & part.0 != 0
    }
}

/// Whose values a work-item gets.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Extent {
    All,
    UpToOwn,
    BeforeOwn,
}

/// How values are combined.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Combination {
    Add,
    Multiply,
    Min,
    Max,
    Bitwise(Binary),
    /// On truth values.
    Logical(Binary),
}

impl Combination {
    pub(crate) fn on(self, base: Base) -> Binary {
        use Binary::*;
        match self {
            Combination::Add => base.choose(Add, Add, FloatAdd),
            Combination::Multiply => base.choose(Multiply, Multiply, FloatMultiply),
            Combination::Min => base.choose(SignedMin, UnsignedMin, FloatMin),
            Combination::Max => base.choose(SignedMax, UnsignedMax, FloatMax),
            Combination::Bitwise(op) | Combination::Logical(op) => op,
        }
    }
}
