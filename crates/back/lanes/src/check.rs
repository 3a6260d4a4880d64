//! What the slow path of a memory check needs to know about its access.
//!
//! When an active lane is out of range, generated code hands the access to the host, which checks each scalar of each
//! lane and lets the code use a copy, the *bounce buffer*.

use abreast_ir::{Space, Span};

/// One checked access.
#[derive(Clone, Copy, Debug)]
pub struct Check {
    /// Where it is in the source.
    pub span: Span,
    /// The memory.
    pub space: Space,
    /// Whether it writes.
    pub write: bool,
    /// The length of each scalar.
    pub size: u32,
    /// The number of scalars for each lane.
    pub count: u32,
    /// What the window's offset operand is multiplied by.
    pub scale: i64,
    /// What is then added, to give the offset of lane 0 or the part that all lanes share.
    pub displacement: i64,
    /// How each lane's offset follows from that.
    pub lanes: Lanes,
}

/// How the lanes of an access differ.
#[derive(Clone, Copy, Debug)]
pub enum Lanes {
    /// They do not. A write has one scalar, and no flush follows it. Where a gang has several local blocks, the
    /// variable's place counts from the first.
    Same,
    /// They all use one row of private memory, which has a word for each. No flush follows a write.
    Row,
    /// They are evenly spaced, and the window starts at lane 0's bytes.
    Strided {
        /// The bytes between lanes.
        stride: i64,
        /// The 32-bit index that the offsets come from, if it might wrap within the gang. The window's guard operand
        /// is its value in lane 0.
        wrap: Option<Wrap>,
    },
    /// Each has an index in the scratch vectors. The code goes on with the window's address plus, for each lane,
    /// `table_scale` times its entry in the scratch table.
    Indexed {
        /// How the indices are stored.
        index: Index,
        /// Whether they are in the scratch table itself.
        in_table: bool,
        /// The bytes for each step of an index.
        scale: i64,
        /// The bytes for each step of the table.
        table_scale: u32,
        /// Whether the table has 64-bit entries.
        wide_table: bool,
        /// Whether each lane has its own origin in the scratch vectors.
        own_origins: bool,
    },
}

/// A 32-bit index that rises evenly across the lanes.
#[derive(Clone, Copy, Debug)]
pub struct Wrap {
    /// Whether it is sign-extended.
    pub signed: bool,
    /// What is added from lane to lane.
    pub step: i32,
}

/// The type of the lanes' indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Index {
    Signed,
    Unsigned,
    Long,
}

impl Wrap {
    /// How many steps of the index `lane` is from lane 0, once both are extended.
    pub fn distance(self, first: u32, lane: u32) -> i64 {
        let index = first.wrapping_add((self.step as u32).wrapping_mul(lane));
        if self.signed {
            i64::from(index as i32) - i64::from(first as i32)
        } else {
            i64::from(index) - i64::from(first)
        }
    }
}
