//! The numbers that a program in flat form runs on.

use crate::Origin;

/// A launch, as a [`Program`](crate::Program) can observe it.
#[derive(Clone, Copy, Debug)]
pub struct Launch<'a> {
    /// The table of origins.
    pub origins: &'a [Origin],
    /// The argument block.
    pub arguments: &'a [u8],
    /// The length of a group's local block, local arguments included.
    pub local_bytes: u32,
    /// The number of dimensions.
    pub dimensions: u32,
    /// The first global id.
    pub global_offset: [u64; 3],
    /// The work-items in a group.
    pub local_size: [u32; 3],
    /// The number of groups.
    pub group_count: [u32; 3],
}

impl Launch<'_> {
    /// The bits of the scalar of `size` bytes at a place in the argument block.
    pub fn argument(&self, place: u32, size: u32) -> u64 {
        let bytes = &self.arguments[place as usize..][..size as usize];
        bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte))
    }
}
