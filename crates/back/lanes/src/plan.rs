//! The decisions that vector code is compiled for: how work-items form gangs.

use abreast_ir::Space;

/// How work-items form gangs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gangs {
    /// For work-items that do not cooperate: consecutive ones along an axis, whatever groups they are in.
    /// Tasks count work-items.
    Rows {
        /// The dimensions, from the one along the lanes to the outermost.
        axes: [u8; 3],
        /// Whether every task's rows are a multiple of the width.
        full: bool,
    },
    /// One or more gangs for each group, which take turns at barriers. Tasks count groups.
    PartsOfGroup,
    /// Several groups in each gang, each padded to a power of two. Tasks count groups.
    WholeGroups,
}

/// One way to run a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Plan {
    /// The lanes in a gang: 1, or a power of two from 4 to 64.
    pub width: u32,
    /// How many gangs that are parts of a group run as one, whose code has a copy for each. They fill a part of a row or
    /// of a layer, and the ids are those of the first.
    pub coarsening: u32,
    /// Whether all lanes of a gang in rows run one work-item, which may share out iterations among them. The kernel
    /// has no atomic operations, since every lane would do them.
    pub alone: bool,
    /// Whether the kernel has a loop that may wait for another work-item. Its gangs then give way to each other there.
    pub waits: bool,
    /// How work-items form gangs.
    pub gangs: Gangs,
    /// The local size; any, if the kernel cannot tell.
    pub local_size: [u32; 3],
    /// The length of a group's local block, its arguments included.
    pub local_bytes: u32,
    /// Whether each lane is a group of its own, whose local memory is interleaved with the others' as private memory is.
    pub interleaves_local: bool,
    /// Whether the launch is wide, as [`abreast_ir::Specialization`] means it.
    pub wide: bool,
    /// A bit for each origin whose bytes do not change during the launch.
    pub unchanging: u64,
    /// A bit for each origin of which every thread has its own copy, so that atomic operations need no lock.
    pub copied: u64,
    /// A bit for each origin that is never read, and whose whole cache lines are written past the caches.
    pub streamed: u64,
    /// A bit for each origin in which a gang asks for what a later group of its row will need.
    pub prefetched: u64,
}

impl std::fmt::Display for Plan {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "gangs of {}: {:?}", self.width, self.gangs)?;
        if self.coarsening > 1 {
            write!(out, ", {} in one", self.coarsening)?;
        }
        out.write_str(if self.alone { ", each with one work-item" } else { "" })?;
        out.write_str(if self.streamed == 0 { "" } else { ", streaming" })
    }
}

impl Plan {
    /// The work-items in a group.
    pub fn group_size(&self) -> u32 {
        self.local_size.iter().product()
    }

    /// The gangs that are in progress together.
    pub fn gangs_per_group(&self) -> u32 {
        if self.gangs == Gangs::PartsOfGroup { self.group_size().div_ceil(self.width * self.coarsening) } else { 1 }
    }

    /// How far the ids of each gang in a [coarsened](Self::coarsening) one are from those of the first.
    pub fn steps(&self) -> impl Iterator<Item = [u32; 3]> + use<> {
        let (width, [row, rows, _]) = (self.width, self.local_size);
        (0..self.coarsening).map(move |copy| [copy * width % row, copy * width / row % rows, copy * width / row / rows])
    }

    /// The local blocks that one gang uses.
    pub fn groups_per_gang(&self) -> u32 {
        if self.gangs == Gangs::WholeGroups { self.width / self.group_size().next_power_of_two() } else { 1 }
    }

    /// Whether the lanes' own copies of a space are interleaved in words.
    pub fn interleaves(&self, space: Space) -> bool {
        match space {
            Space::Private => self.width > 1,
            Space::Local => self.interleaves_local,
            _ => false,
        }
    }

    /// The dimensions that a task's three ranges stand for.
    pub fn axes(&self) -> [u8; 3] {
        if let Gangs::Rows { axes, .. } = self.gangs { axes } else { [0, 1, 2] }
    }

    /// How far one gang, or one group of gangs, advances a task's first range.
    pub fn step(&self) -> u32 {
        if matches!(self.gangs, Gangs::Rows { .. }) && !self.alone { self.width } else { self.groups_per_gang() }
    }

    /// Whether the lanes of a gang that is part of a group differ only in x.
    pub(crate) fn lanes_follow_x(&self) -> bool {
        self.local_size[0].is_multiple_of(self.width) || self.local_size[0] == self.group_size()
    }
}
