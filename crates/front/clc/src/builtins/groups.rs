//! What the functions of sub-groups and work-groups do, and the signatures of their reductions and scans.

use super::table::{INTEGERS, NUMBERS, T, UINT, WIDE_NUMBERS};
use super::{Builtin, Signature};
use crate::Version;
use crate::types::Base;
use abreast_ir::Binary;
use abreast_ir::shader::WaveOp;

/// A function of a sub-group, which is a wave.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum SubGroup {
    /// The last sub-group of a work-group may be short.
    Size,
    FullSize,
    Count,
    Id,
    Lane,
    Barrier,
    Vote(WaveOp),
    BroadcastFirst,
    Shuffle(Shuffle),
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
pub(crate) enum Shuffle {
    From,
    /// By this operation on the lane's own number.
    By(Binary),
    InCluster,
}

/// Lanes, by where they are from this one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Lanes(u8);

impl Lanes {
    pub(crate) const EARLIER: Lanes = Lanes(1);
    pub(crate) const OWN: Lanes = Lanes(2);
    pub(crate) const LATER: Lanes = Lanes(4);
    pub(crate) const ALL: Lanes = Lanes(7);

    pub(crate) const fn and(self, other: Lanes) -> Lanes {
        Lanes(self.0 | other.0)
    }

    pub(crate) fn has(self, part: Lanes) -> bool {
        self.0 & part.0 != 0
    }
}

/// A function of a whole work-group.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum WorkGroup {
    Vote(Binary),
    Broadcast,
    Combine(Combination, Extent),
}

/// Whose values a work-item gets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Extent {
    All,
    UpToOwn,
    BeforeOwn,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Combination {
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

const SCOPES: [&str; 4] = ["sub_group_non_uniform_", "sub_group_clustered_", "sub_group_", "work_group_"];
const EXTENTS: [(&str, Extent); 3] =
    [("reduce_", Extent::All), ("scan_inclusive_", Extent::UpToOwn), ("scan_exclusive_", Extent::BeforeOwn)];
const COMBINATIONS: [(&str, Combination); 10] = [
    ("add", Combination::Add),
    ("min", Combination::Min),
    ("max", Combination::Max),
    ("mul", Combination::Multiply),
    ("and", Combination::Bitwise(Binary::And)),
    ("or", Combination::Bitwise(Binary::Or)),
    ("xor", Combination::Bitwise(Binary::Xor)),
    ("logical_and", Combination::Logical(Binary::And)),
    ("logical_or", Combination::Logical(Binary::Or)),
    ("logical_xor", Combination::Logical(Binary::Xor)),
];

// name = scope extent combination
pub(super) fn signature(name: &str, version: Version) -> Option<Signature> {
    let (scope, rest) = SCOPES.iter().find_map(|&scope| Some((scope, name.strip_prefix(scope)?)))?;
    let (extent, rest) = EXTENTS.iter().find_map(|&(word, extent)| Some((extent, rest.strip_prefix(word)?)))?;
    let &(_, combination) = COMBINATIONS.iter().find(|(word, _)| *word == rest)?;
    let is_basic = matches!(combination, Combination::Add | Combination::Min | Combination::Max);
    let bases = match combination {
        Combination::Bitwise(_) => INTEGERS,
        Combination::Logical(_) => &[Base::Int],
        _ => NUMBERS,
    };
    let in_sub_group = Builtin::SubGroup(SubGroup::Combine(combination, extent));
    let (bases, parameters, op) = match scope {
        "sub_group_non_uniform_" => (bases, vec![T], in_sub_group),
        "sub_group_" if is_basic => (bases, vec![T], in_sub_group),
        "sub_group_clustered_" if extent == Extent::All => {
            (bases, vec![T, UINT], Builtin::SubGroup(SubGroup::CombineCluster(combination)))
        }
        "work_group_" if is_basic && version >= Version::V2_0 => {
            (WIDE_NUMBERS, vec![T], Builtin::WorkGroup(WorkGroup::Combine(combination, extent)))
        }
        _ => return None,
    };
    Some(Signature { bases, counts: &[1], result: T, parameters, op })
}

/// Every name of this family, among some that name nothing.
pub(super) fn names() -> impl Iterator<Item = String> {
    let starts = SCOPES.iter().flat_map(|scope| EXTENTS.map(|(extent, _)| format!("{scope}{extent}")));
    starts.flat_map(|start| COMBINATIONS.map(|(combination, _)| format!("{start}{combination}")))
}
