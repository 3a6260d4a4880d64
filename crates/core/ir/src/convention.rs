//! What a launch gives a kernel in flat form beside its arguments. Most give nothing, and their code pays nothing.

use std::ops::Range;

use crate::WorkItem;

/// The launches that a [`Program`](crate::Program) is lowered for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Convention {
    /// The entries in the table of shared allocations, in which an integer that becomes a pointer is looked up: zero or
    /// a power of two.
    pub allocations: u32,
    /// Whether pointer arguments may point past the start of their origins.
    pub has_offsets: bool,
    /// Whether the launch is one part of a larger one whose last groups are short.
    pub is_part: bool,
}

/// Where a program finds what its [`Convention`] promises, and its program-scope variables.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hidden {
    /// The origins of the shared allocations. They are sorted by address, after any that are null.
    pub allocations: Range<u32>,
    /// The origin and the symbol of each program-scope variable that it names.
    pub variables: Vec<(u32, String)>,
    /// For each origin of a pointer argument, the place of its `i64` offset in the argument block.
    pub offsets: Vec<(u32, u32)>,
    /// The place of the whole launch's numbers: three `i64`s for each of [`Self::WHOLE`].
    pub whole: Option<u32>,
    /// Whether it turns an integer into a pointer that could be in a shared allocation.
    pub follows_pointers: bool,
}

impl Hidden {
    /// The questions that a part answers as the whole launch would. For the group's id, the number is its first group's.
    pub const WHOLE: [WorkItem; 5] = [
        WorkItem::GroupId,
        WorkItem::GroupCount,
        WorkItem::GlobalSize,
        WorkItem::GlobalOffset,
        WorkItem::EnqueuedLocalSize,
    ];

    /// The place of one of the whole launch's numbers, if the program has it.
    pub fn whole_place(&self, question: WorkItem, dimension: u8) -> Option<u32> {
        let position = Self::WHOLE.iter().position(|&known| known == question)? as u32;
        Some(self.whole? + 8 * (3 * position + u32::from(dimension)))
    }
}
