//! The memory that a gang's code finds through its two fixed pointers.
//!
//! The *context* belongs to a thread: a [`Header`], and then the areas of a [`Layout`]. A *frame* belongs to a gang: a
//! [`FrameHeader`], and from [`PRIVATE`] on the gang's private memory, in which byte `p` of lane `l` is at
//! `(p & !3) * width + 4 * l + (p & 3)`.

use abreast_ir::{Origin, Program};

use crate::Plan;

/// The start of the context.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Header {
    /// The first work-item or group of the task, in the order of [`Plan::axes`].
    pub begin: [u64; 3],
    /// The end of the task's first two ranges; the third has one member.
    pub end: [u64; 2],
    /// The launch's global offset.
    pub global_offset: [u64; 3],
    /// The launch's global size.
    pub global_size: [u64; 3],
    /// The launch's local size.
    pub local_size: [u64; 3],
    /// The launch's number of groups.
    pub group_count: [u64; 3],
    /// The launch's number of dimensions.
    pub dimensions: u64,
    /// How many times a gang has finished a group in this task. It starts at zero.
    pub finished: u64,
    /// In a kernel that waits and has no barrier: how many gangs have been begun in this task. It starts at zero.
    pub claimed: u64,
    /// In a kernel that waits: how many gangs are at the current barrier. It starts at zero.
    pub arrived: u64,
    /// In a kernel that waits: how many barriers have opened.
    pub passed: u64,
}

/// The start of a frame.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct FrameHeader {
    /// Where the gang's code goes on when its turn comes.
    pub resume: usize,
    /// The frame of the gang whose turn is next.
    pub next: usize,
    /// The gang's number in its group.
    pub index: u64,
    /// Where in the task the gang is, for the functions that it calls.
    pub position: [u64; 2],
    /// What [`Header::finished`] will be when every gang has finished the last group that this one has. It starts at
    /// zero.
    pub finished: u64,
}

/// Where private memory starts in a frame.
pub const PRIVATE: u32 = 64;

/// The longest run of memory that one access may span and still be checked as a whole.
pub const LONGEST_WINDOW: u32 = 16 * 8 * 64;

/// The scratch vectors: the lanes' indices as the source has them, their origins, the indices that the access uses,
/// the components of a value, and 16 more in which they change between that order and the one in memory.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub enum Scratch {
    Index,
    Origin,
    Table,
    Value(u8),
    Flat,
}

/// Where the areas of the context start.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// The launch's table of origins.
    pub origins: u32,
    /// The launch's argument block.
    pub arguments: u32,
    /// A copy of the bytes that an access spans, made when some are out of range.
    pub bounce: u32,
    /// A copy of the bytes that the active lanes of a read span, made when only other lanes are out of range.
    pub edge: u32,
    /// The first local block. Inactive lanes may read a window's length before it, and after the last.
    pub local: u32,
    /// The distance between local blocks.
    pub local_stride: u32,
    /// The arguments and results of calls. It is last, since its length is known last.
    pub transfer: u32,
    scratch: u32,
    vector: u32,
}

impl Layout {
    pub(crate) fn new(program: &Program, plan: &Plan) -> Self {
        let mut end = size_of::<Header>() as u32;
        let mut area = |bytes: u32| {
            let start = end.next_multiple_of(64);
            end = start + bytes;
            start
        };
        let vector = plan.width * 8;
        let local_stride = plan.local_bytes.next_multiple_of(64);
        Self {
            origins: area(program.origin_count * size_of::<Origin>() as u32),
            arguments: area(program.argument_size),
            scratch: area((3 + 2 * 16) * vector),
            bounce: area(LONGEST_WINDOW),
            edge: area(LONGEST_WINDOW),
            local: area(local_stride * plan.groups_per_gang() + LONGEST_WINDOW),
            transfer: area(0),
            local_stride,
            vector,
        }
    }

    /// Where a scratch vector starts.
    pub fn scratch(&self, which: Scratch) -> u32 {
        let index = match which {
            Scratch::Index => 0,
            Scratch::Origin => 1,
            Scratch::Table => 2,
            Scratch::Value(component) => 3 + u32::from(component),
            Scratch::Flat => 3 + 16,
        };
        self.scratch + index * self.vector
    }
}
