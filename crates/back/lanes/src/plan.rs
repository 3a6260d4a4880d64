//! The decisions that vector code is compiled for: how work-items form gangs.

use abreast_analysis::uniformity::{Lanes, Shape};
use abreast_ir::{Space, WorkItem};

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
    /// How many gangs run as one, whose code has a copy for each. The ids are those of the first. Parts of a group fill
    /// a part of a row or of a layer. Gangs in rows lie above each other, and each task has a multiple of so many rows.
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
        let (gangs, width, [row, rows, _]) = (self.gangs, self.width, self.local_size);
        (0..self.coarsening).map(move |copy| match gangs {
            Gangs::Rows { axes, .. } => [0, 1, 2].map(|axis| if axis == axes[1] { copy } else { 0 }),
            _ => [copy * width % row, copy * width / row % rows, copy * width / row / rows],
        })
    }

    /// Which ids those steps add to, as if each of the gangs were a lane.
    pub fn copies(&self) -> Lanes {
        let of_group = Lanes::of_one_group(2);
        let Gangs::Rows { axes, .. } = self.gangs else { return of_group };
        // The rows are either all in one group, or each in its own.
        let stepped = if self.local_size[usize::from(axes[1])] == 1 { WorkItem::GroupId } else { WorkItem::LocalId };
        let shape = |id: WorkItem, axis: u8| match axis == axes[1] && [WorkItem::GlobalId, stepped].contains(&id) {
            true => Shape::Varying,
            false => Shape::Uniform,
        };
        Lanes { ids: Lanes::IDS.map(|id| [0, 1, 2].map(|axis| shape(id, axis))), ..of_group }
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
    pub(crate) fn step(&self) -> u32 {
        if matches!(self.gangs, Gangs::Rows { .. }) && !self.alone { self.width } else { self.groups_per_gang() }
    }

    /// How far a row of gangs advances a task's second range.
    pub(crate) fn rows(&self) -> u32 {
        if matches!(self.gangs, Gangs::Rows { .. }) { self.coarsening } else { 1 }
    }

    /// The work-items that one step of each of a task's ranges stands for.
    pub fn unit(&self) -> [u32; 3] {
        if matches!(self.gangs, Gangs::Rows { .. }) { [1; 3] } else { self.local_size }
    }

    /// The least box of work-items that it runs, along its axes. A task starts at a multiple of that.
    pub fn cell(&self) -> [u32; 3] {
        let [x, y, z] = self.unit();
        [x * self.step(), y * self.rows(), z]
    }

    /// Whether the lanes of a gang that is part of a group differ only in x.
    pub(crate) fn lanes_follow_x(&self) -> bool {
        self.local_size[0].is_multiple_of(self.width) || self.local_size[0] == self.group_size()
    }
}
