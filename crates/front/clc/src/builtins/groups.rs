//! The signatures of the reductions and scans of sub-groups and work-groups.

use super::table::{INTEGERS, NUMBERS, T, UINT};
use super::{Builtin, Signature};
use crate::Version;
use crate::types::Base;
use abreast_clstd::sub_group::{Combination, Extent, SubGroup};
use abreast_clstd::work_group::WorkGroup;
use abreast_ir::Binary;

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
        "work_group_" if version >= Version::V2_0 => {
            // A narrower integer is promoted.
            let narrow = bases.iter().take_while(|&&base| base < Base::Int).count();
            (&bases[narrow..], vec![T], Builtin::WorkGroup(WorkGroup::Combine(combination, extent)))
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
