//! The built-in functions: what each does, and its overloads as a few generic signatures.

mod families;
mod groups;
mod resolve;
mod table;

pub(crate) use resolve::{Argument, Resolved, conversion_cost, nearest, resolve};
pub(crate) use table::takes_order;

use crate::Version;
use crate::types::{Base, Qualifiers, Ty, Types};
pub(crate) use abreast_clstd::arithmetic::{Arithmetic, Test};
pub(crate) use abreast_clstd::bytes::Bytes;
use abreast_clstd::sub_group::SubGroup;
use abreast_clstd::work_group::WorkGroup;
use abreast_ir::{Atomic, Binary, ImageAccess, ImageOp, ImageShape, Math, Property, Rounding, Space, Unary, WorkItem};
use abreast_source::Sources;

/// What a call becomes. Where there are two operations, the first is for signed integers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Builtin {
    Unary(Unary),
    Binary(Binary, Binary),
    Math(Math),
    Arithmetic(Arithmetic),
    Test(Test),
    Media(Media),
    /// `select`, and `?:` on vectors.
    Choose,
    Shuffle,
    Convert {
        saturate: bool,
        rounding: Option<Rounding>,
    },
    Reinterpret,
    /// `vload`; with the flag, `vloada`.
    Load(bool),
    Store(bool, Rounding),
    Atomic(Atomic, Atomic),
    /// An atomic operation whose operand is this number.
    AtomicWith(Atomic, u8),
    /// An atomic operation on a float.
    AtomicFloat(Binary),
    AtomicLoad,
    /// With the flag, `atomic_init`.
    AtomicStore(bool),
    /// Gives whether it succeeded, and updates the expected value.
    AtomicCompareExchange,
    WorkItem(WorkItem),
    /// The first is a place along each dimension, the second that dimension's length.
    LinearId(WorkItem, WorkItem),
    Barrier,
    Fence,
    SubGroup(SubGroup),
    WorkGroup(WorkGroup),
    AsyncCopy,
    WaitForCopies,
    Nothing,
    Image(ImageOp),
    Describe(Property),
    ImageDimensions,
    Print,
    PrintBuffer,
    Bytes(Bytes),
    /// `(a, b, pointer)`: stores what fits of the exact result, and gives whether that is not all.
    Overflow(Binary),
    /// `(a, b, carry, pointer)`: gives the sum or difference, and stores the next carry.
    Carry(Binary),
}

impl Builtin {
    /// Whether it only computes a value, unless it is given a pointer.
    pub(crate) fn is_pure(self) -> bool {
        use Builtin::*;
        matches!(
            self,
            Unary(_) | Binary(..) | Math(_) | Arithmetic(_) | Test(_) | Choose | Convert { .. } | WorkItem(_)
        )
    }
}

/// A function of `cl_amd_media_ops` or `cl_amd_media_ops2`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Media {
    Pack,
    Unpack(u8),
    BitAlign,
    ByteAlign,
    Lerp,
    /// A sum of absolute differences of parts of this many bits.
    Sad(u8),
    SadHi,
    Sad4,
    MaskedSad,
    /// With the flag, masked.
    QuadSad(bool),
    BitFieldMask,
    BitFieldExtract,
}

/// An element type, given that of a signature's generic type.
#[derive(Clone, Copy, Debug)]
enum Element {
    Same,
    Signed,
    Unsigned,
    Wider,
    /// `int` for a scalar, else the signed integer of the same size.
    Truth,
    Is(Base),
}

/// A parameter or result of a signature. A count of 0 is that of the generic type.
#[derive(Clone, Copy, Debug)]
enum Pattern {
    Numbers(Element, u8),
    /// A pointer to numbers in one of these spaces.
    Pointer(&'static [Space], Qualifiers, Element, u8),
    /// A pointer to this type in one of these spaces.
    PointerTo(&'static [Space], Ty),
    Image(ImageShape, ImageAccess),
    Fixed(Ty),
}

/// The overloads in which a generic type takes each of `bases` with each of `counts`.
#[derive(Clone, Debug)]
pub(crate) struct Signature {
    bases: &'static [Base],
    counts: &'static [u8],
    result: Pattern,
    parameters: Vec<Pattern>,
    op: Builtin,
}

/// The signatures of the built-in function of this name; none if there is no such function.
pub(crate) fn signatures(name: &str, version: Version) -> Vec<Signature> {
    let mut signatures = table::signatures(name, version);
    if signatures.is_empty() {
        signatures = families::signatures(name).unwrap_or_default();
        signatures.extend(groups::signature(name, version));
    }
    signatures
}

/// The names that are not made of parts, as `convert_int4_sat` is.
pub(crate) fn plain_names() -> Vec<&'static str> {
    table::names(Version::V1_2).collect()
}

/// One overload of a built-in function, with its types as C spells them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Overload {
    /// The function's name.
    pub name: String,
    /// The type of its result.
    pub result: String,
    /// The types of its parameters.
    pub parameters: Vec<String>,
}

/// Every overload of every built-in function but `printf`.
pub fn overloads(version: Version) -> Vec<Overload> {
    let (mut types, sources, mut all) = (Types::default(), Sources::new(), Vec::new());
    let mut names: Vec<String> =
        table::names(version).map(str::to_owned).chain(families::names()).chain(groups::names()).collect();
    names.sort();
    names.dedup();
    for name in names {
        let mut seen = rustc_hash::FxHashSet::default();
        for signature in signatures(&name, version) {
            if version < Version::V2_0
                && signature.parameters.iter().any(|p| matches!(p, Pattern::Image(_, ImageAccess::ReadWrite)))
            {
                continue;
            }
            let has_pointer =
                signature.parameters.iter().any(|p| matches!(p, Pattern::Pointer(..) | Pattern::PointerTo(..)));
            for generic in signature.generics() {
                for &space in &table::ANY_SPACE[..if has_pointer { 4 } else { 1 }] {
                    let parameters: Vec<Ty> =
                        signature.parameters.iter().map(|p| p.ty(&mut types, generic, space)).collect();
                    let result = signature.result.ty(&mut types, generic, space);
                    if seen.insert(parameters.clone()) {
                        let parameters = parameters.iter().map(|&ty| types.name(ty, &sources)).collect();
                        all.push(Overload { name: name.clone(), result: types.name(result, &sources), parameters });
                    }
                }
            }
        }
    }
    all
}
