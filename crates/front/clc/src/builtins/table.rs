//! The signatures of the built-in functions whose names are not made of parts.

use super::Element::{Is, Same, Signed, Truth, Unsigned, Wider};
use super::Pattern::{Fixed, Numbers, Pointer, PointerTo};
use super::{Arithmetic, Builtin, Media, Pattern, Signature, Test};
use crate::types::Base::{self, Char, Double, Float, Half, Int, Long, Short, UChar, UInt, ULong, UShort};
use crate::types::{COUNTS, Qualifiers, Ty};
use crate::{Version, lists};
use abreast_clstd::sub_group::{Lanes, Shuffle, SubGroup};
use abreast_clstd::work_group::WorkGroup;
use abreast_ir::shader::WaveOp;
use abreast_ir::{Atomic, Binary, Compare, Math, Property, Space, Unary, WorkItem};

pub(super) const NUMBERS: &[Base] = &[Char, UChar, Short, UShort, Int, UInt, Long, ULong, Float, Double, Half];
pub(super) const INTEGERS: &[Base] = NUMBERS.split_at(8).0;
/// The types that a work-group combines. A narrower integer is promoted.
const WIDE_NUMBERS: &[Base] = NUMBERS.split_at(4).1;
const FLOATS: &[Base] = NUMBERS.split_at(8).1;
pub(super) const WIDE_FLOATS: &[Base] = &[Float, Double];
const WORDS: &[Base] = &[Int, UInt];
const ATOMIC_INTEGERS: &[Base] = &[Int, UInt, Long, ULong];
const ATOMIC_NUMBERS: &[Base] = &[Int, UInt, Long, ULong, Float, Double];

const ALL: &[u8] = &COUNTS;
const ONE: &[u8] = &[1];
const SHUFFLED: &[u8] = &[2, 4, 8, 16];

pub(super) const ANY_SPACE: &[Space] = &[Space::Global, Space::Local, Space::Private, Space::Constant];
pub(super) const WRITABLE: &[Space] = ANY_SPACE.split_at(3).0;
const SHARED: &[Space] = ANY_SPACE.split_at(2).0;
pub(super) const PLAIN: Qualifiers = Qualifiers::NONE;

/// The generic type, and its scalar.
pub(super) const T: Pattern = Numbers(Same, 0);
const S: Pattern = Numbers(Same, 1);
const U: Pattern = Numbers(Unsigned, 0);
const TRUTH: Pattern = Numbers(Truth, 0);
const INTS: Pattern = Numbers(Is(Int), 0);
const UINTS: Pattern = Numbers(Is(UInt), 0);
const FLOAT_N: Pattern = Numbers(Is(Float), 0);
const OUT_T: Pattern = Pointer(WRITABLE, PLAIN, Same, 0);
const OUT_INTS: Pattern = Pointer(WRITABLE, PLAIN, Is(Int), 0);
const ATOMIC: Pattern = Pointer(SHARED, Qualifiers::VOLATILE, Same, 0);
const TO_LOCAL: Pattern = Pointer(&[Space::Local], PLAIN, Same, 0);
const TO_GLOBAL: Pattern = Pointer(&[Space::Global], PLAIN, Same, 0);
const FROM_LOCAL: Pattern = Pointer(&[Space::Local], Qualifiers::CONST, Same, 0);
const FROM_GLOBAL: Pattern = Pointer(&[Space::Global], Qualifiers::CONST, Same, 0);
const BUFFER: Pattern = PointerTo(&[Space::Global, Space::Constant], Ty::VOID.with(Qualifiers::CONST));
pub(super) const VOID: Pattern = Fixed(Ty::VOID);
pub(super) const INT: Pattern = Fixed(Ty::INT);
pub(super) const SIZE: Pattern = Fixed(Ty::ULONG);
pub(super) const UINT: Pattern = Fixed(Ty::UINT);
const CHAR4: Pattern = Fixed(Ty::of(Char, 4));
const UCHAR4: Pattern = Fixed(Ty::of(UChar, 4));
/// A bit for each work-item of a sub-group.
const MASK: Pattern = Fixed(Ty::of(UInt, 4));
const BOOL: Pattern = Fixed(Ty::BOOL);
const EVENT: Pattern = Fixed(Ty::EVENT);

/// Functions that share their signature: the generic type's elements and counts, the result and the parameters.
struct Row(&'static [Base], &'static [u8], Pattern, &'static [Pattern], Names);

enum Names {
    /// Library functions, which the IR knows by the same names, separated by spaces.
    Library(&'static str),
    /// Names, separated by spaces, and what they do.
    Are(&'static [(&'static str, Builtin)]),
}
use Names::{Are, Library};

const fn same(op: Binary) -> Builtin {
    Builtin::Binary(op, op)
}

const fn atomic(op: Atomic) -> Builtin {
    Builtin::Atomic(op, op)
}

const fn compare(op: Compare, swapped: bool) -> Builtin {
    Builtin::Test(Test::Compare(op, swapped))
}

const fn of(op: Arithmetic) -> Builtin {
    Builtin::Arithmetic(op)
}

const fn sub_group(op: SubGroup) -> Builtin {
    Builtin::SubGroup(op)
}

const fn dot(left_is_signed: bool, right_is_signed: bool) -> Builtin {
    of(Arithmetic::Dot([left_is_signed, right_is_signed]))
}

const FLOAT_MIN_MAX: Names = Are(&[("fmin", same(Binary::FloatMin)), ("fmax", same(Binary::FloatMax))]);
const MIN_MAX: Names = Are(&[("min", of(Arithmetic::Min)), ("max", of(Arithmetic::Max))]);
const BROADCAST: Names = Are(&[("work_group_broadcast", Builtin::WorkGroup(WorkGroup::Broadcast))]);
const ATOMIC_MIN: Builtin = Builtin::Atomic(Atomic::SignedMin, Atomic::UnsignedMin);
const ATOMIC_MAX: Builtin = Builtin::Atomic(Atomic::SignedMax, Atomic::UnsignedMax);

#[rustfmt::skip]
const ROWS: &[Row] = &[
    Row(&[Int], ONE, UINT, &[], Are(&[("get_work_dim", Builtin::WorkItem(WorkItem::Dimensions))])),
    Row(&[Int], ONE, SIZE, &[UINT], Are(&[
        ("get_global_id", Builtin::WorkItem(WorkItem::GlobalId)),
        ("get_local_id", Builtin::WorkItem(WorkItem::LocalId)),
        ("get_group_id", Builtin::WorkItem(WorkItem::GroupId)),
        ("get_global_size", Builtin::WorkItem(WorkItem::GlobalSize)),
        ("get_local_size", Builtin::WorkItem(WorkItem::LocalSize)),
        ("get_num_groups", Builtin::WorkItem(WorkItem::GroupCount)),
        ("get_global_offset", Builtin::WorkItem(WorkItem::GlobalOffset)),
    ])),
    Row(&[Int], ONE, VOID, &[UINT], Are(&[
        ("barrier", Builtin::Barrier),
        ("mem_fence read_mem_fence write_mem_fence", Builtin::Fence),
    ])),

    Row(FLOATS, ALL, T, &[T], Library(
        "acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt cos cosh cospi erf erfc exp exp2 exp10 expm1 lgamma \
         log log2 log10 log1p logb round rsqrt sin sinh sinpi tan tanh tanpi tgamma degrees radians sign",
    )),
    Row(FLOATS, ALL, T, &[T], Are(&[
        ("ceil", Builtin::Unary(Unary::Ceiling)),
        ("floor", Builtin::Unary(Unary::Floor)),
        ("trunc", Builtin::Unary(Unary::Trunc)),
        ("rint", Builtin::Unary(Unary::RoundEven)),
        ("fabs", Builtin::Unary(Unary::FloatAbs)),
        ("sqrt", Builtin::Unary(Unary::FloatSqrt)),
    ])),
    Row(FLOATS, ALL, T, &[T, T], Library("atan2 atan2pi copysign fdim fmod hypot maxmag minmag nextafter pow powr remainder step")),
    Row(FLOATS, ALL, T, &[T, T], FLOAT_MIN_MAX),
    Row(FLOATS, ALL, T, &[T, S], FLOAT_MIN_MAX),
    Row(FLOATS, ALL, T, &[T, INTS], Library("ldexp pown rootn")),
    Row(FLOATS, ALL, T, &[T, INT], Library("ldexp")),
    Row(FLOATS, ALL, T, &[T, OUT_T], Library("fract modf sincos")),
    Row(FLOATS, ALL, T, &[T, OUT_INTS], Library("frexp lgamma_r")),
    Row(FLOATS, ALL, T, &[T, T, OUT_INTS], Library("remquo")),
    Row(FLOATS, ALL, INTS, &[T], Library("ilogb")),
    Row(FLOATS, ALL, T, &[U], Library("nan")),
    Row(FLOATS, ALL, T, &[T, T, T], Are(&[("fma mad", of(Arithmetic::Fma))])),
    Row(&[Float], ALL, T, &[T], Are(&[
        ("native_cos", Builtin::Math(Math::NativeCos)),
        ("half_cos", Builtin::Math(Math::HalfCos)),
        ("native_sin", Builtin::Math(Math::NativeSin)),
        ("half_sin", Builtin::Math(Math::HalfSin)),
        ("native_tan", Builtin::Math(Math::NativeTan)),
        ("half_tan", Builtin::Math(Math::HalfTan)),
        ("native_exp half_exp", Builtin::Math(Math::NativeExp)),
        ("native_exp2 half_exp2", Builtin::Math(Math::NativeExp2)),
        ("native_exp10 half_exp10", Builtin::Math(Math::NativeExp10)),
        ("native_log", Builtin::Math(Math::NativeLog)),
        ("half_log", Builtin::Math(Math::HalfLog)),
        ("native_log2", Builtin::Math(Math::NativeLog2)),
        ("half_log2", Builtin::Math(Math::HalfLog2)),
        ("native_log10", Builtin::Math(Math::NativeLog10)),
        ("half_log10", Builtin::Math(Math::HalfLog10)),
        ("native_rsqrt half_rsqrt", Builtin::Math(Math::NativeRsqrt)),
        ("native_sqrt half_sqrt", Builtin::Math(Math::NativeSqrt)),
        ("native_recip half_recip", Builtin::Math(Math::NativeRecip)),
    ])),
    Row(&[Float], ALL, T, &[T, T], Are(&[
        ("native_powr", Builtin::Math(Math::NativePowr)),
        ("half_powr", Builtin::Math(Math::HalfPowr)),
        ("native_divide", Builtin::Math(Math::NativeDivide)),
        ("half_divide", Builtin::Math(Math::HalfDivide)),
    ])),

    Row(INTEGERS, ALL, U, &[T], Are(&[("abs", of(Arithmetic::Abs))])),
    Row(INTEGERS, ALL, U, &[T, T], Are(&[("abs_diff", of(Arithmetic::AbsDiff))])),
    Row(INTEGERS, ALL, T, &[T], Are(&[
        ("clz", Builtin::Unary(Unary::LeadingZeros)),
        ("ctz", Builtin::Unary(Unary::TrailingZeros)),
        ("popcount", Builtin::Unary(Unary::PopulationCount)),
    ])),
    Row(INTEGERS, ALL, T, &[T, T], Are(&[
        ("add_sat", of(Arithmetic::AddSat)),
        ("sub_sat", of(Arithmetic::SubSat)),
        ("hadd", of(Arithmetic::Hadd)),
        ("rhadd", of(Arithmetic::Rhadd)),
        ("mul_hi", Builtin::Binary(Binary::SignedMultiplyHigh, Binary::UnsignedMultiplyHigh)),
        ("rotate", same(Binary::RotateLeft)),
    ])),
    Row(INTEGERS, ALL, T, &[T, T, T], Are(&[
        ("clamp", of(Arithmetic::Clamp)),
        ("mad_hi", of(Arithmetic::MadHi)),
        ("mad_sat", of(Arithmetic::MadSat)),
    ])),
    Row(INTEGERS, ALL, T, &[T, S, S], Are(&[("clamp", of(Arithmetic::Clamp))])),
    Row(INTEGERS.split_at(6).0, ALL, Numbers(Wider, 0), &[T, U], Are(&[("upsample", of(Arithmetic::Upsample))])),
    Row(WORDS, ALL, T, &[T, T], Are(&[("mul24", same(Binary::Multiply))])),
    Row(WORDS, ALL, T, &[T, T, T], Are(&[("mad24", of(Arithmetic::Mad24))])),

    Row(INTEGERS, ALL, T, &[T], Are(&[("bit_reverse", Builtin::Unary(Unary::BitReverse))])),
    Row(INTEGERS, ALL, T, &[T, T, UINT, UINT], Are(&[("bitfield_insert", of(Arithmetic::InsertField))])),
    Row(INTEGERS, ALL, Numbers(Signed, 0), &[T, UINT, UINT], Are(&[("bitfield_extract_signed", of(Arithmetic::ExtractField(true)))])),
    Row(INTEGERS, ALL, U, &[T, UINT, UINT], Are(&[("bitfield_extract_unsigned", of(Arithmetic::ExtractField(false)))])),

    Row(&[UInt], ONE, T, &[UCHAR4, UCHAR4], Are(&[("dot", dot(false, false))])),
    Row(&[Int], ONE, T, &[CHAR4, CHAR4], Are(&[("dot", dot(true, true))])),
    Row(&[Int], ONE, T, &[UCHAR4, CHAR4], Are(&[("dot", dot(false, true))])),
    Row(&[Int], ONE, T, &[CHAR4, UCHAR4], Are(&[("dot", dot(true, false))])),
    Row(&[UInt], ONE, T, &[UCHAR4, UCHAR4, T], Are(&[("dot_acc_sat", dot(false, false))])),
    Row(&[Int], ONE, T, &[CHAR4, CHAR4, T], Are(&[("dot_acc_sat", dot(true, true))])),
    Row(&[Int], ONE, T, &[UCHAR4, CHAR4, T], Are(&[("dot_acc_sat", dot(false, true))])),
    Row(&[Int], ONE, T, &[CHAR4, UCHAR4, T], Are(&[("dot_acc_sat", dot(true, false))])),
    Row(&[UInt], ONE, T, &[UINT, UINT], Are(&[("dot_4x8packed_uu_uint", dot(false, false))])),
    Row(&[Int], ONE, T, &[UINT, UINT], Are(&[
        ("dot_4x8packed_ss_int", dot(true, true)),
        ("dot_4x8packed_us_int", dot(false, true)),
        ("dot_4x8packed_su_int", dot(true, false)),
    ])),
    Row(&[UInt], ONE, T, &[UINT, UINT, T], Are(&[("dot_acc_sat_4x8packed_uu_uint", dot(false, false))])),
    Row(&[Int], ONE, T, &[UINT, UINT, T], Are(&[
        ("dot_acc_sat_4x8packed_ss_int", dot(true, true)),
        ("dot_acc_sat_4x8packed_us_int", dot(false, true)),
        ("dot_acc_sat_4x8packed_su_int", dot(true, false)),
    ])),

    Row(NUMBERS, ALL, T, &[T, T], MIN_MAX),
    Row(NUMBERS, ALL, T, &[T, S], MIN_MAX),
    Row(FLOATS, ALL, T, &[T, T, T], Library("clamp mix smoothstep")),
    Row(FLOATS, ALL, T, &[T, S, S], Library("clamp")),
    Row(FLOATS, ALL, T, &[T, T, S], Library("mix")),
    Row(FLOATS, ALL, T, &[S, T], Library("step")),
    Row(FLOATS, ALL, T, &[S, S, T], Library("smoothstep")),

    Row(FLOATS, &[3, 4], T, &[T, T], Library("cross")),
    Row(FLOATS, &[1, 2, 3, 4], S, &[T, T], Library("dot distance")),
    Row(FLOATS, &[1, 2, 3, 4], S, &[T], Library("length")),
    Row(FLOATS, &[1, 2, 3, 4], T, &[T], Library("normalize")),
    Row(&[Float], &[1, 2, 3, 4], S, &[T, T], Library("fast_distance")),
    Row(&[Float], &[1, 2, 3, 4], S, &[T], Library("fast_length")),
    Row(&[Float], &[1, 2, 3, 4], T, &[T], Library("fast_normalize")),

    Row(FLOATS, ALL, TRUTH, &[T, T], Are(&[
        ("isequal", compare(Compare::FloatEqual, false)),
        ("isnotequal", compare(Compare::FloatNotEqual, false)),
        ("isless", compare(Compare::FloatLess, false)),
        ("islessequal", compare(Compare::FloatLessEqual, false)),
        ("isgreater", compare(Compare::FloatLess, true)),
        ("isgreaterequal", compare(Compare::FloatLessEqual, true)),
        ("islessgreater", Builtin::Test(Test::LessOrGreater)),
        ("isordered", Builtin::Test(Test::Ordered)),
        ("isunordered", Builtin::Test(Test::Unordered)),
    ])),
    Row(FLOATS, ALL, TRUTH, &[T], Are(&[
        ("isfinite", Builtin::Test(Test::Finite)),
        ("isinf", Builtin::Test(Test::Infinite)),
        ("isnan", Builtin::Test(Test::Nan)),
        ("isnormal", Builtin::Test(Test::Normal)),
        ("signbit", Builtin::Test(Test::SignBit)),
    ])),
    Row(&[Char, Short, Int, Long], ALL, INT, &[T], Are(&[("any", of(Arithmetic::Any)), ("all", of(Arithmetic::All))])),
    Row(NUMBERS, ALL, T, &[T, T, T], Are(&[("bitselect", of(Arithmetic::Bitselect))])),
    Row(NUMBERS, ALL, T, &[T, T, Numbers(Signed, 0)], Are(&[("select", Builtin::Choose)])),
    Row(NUMBERS, ALL, T, &[T, T, U], Are(&[("select", Builtin::Choose)])),
    Row(NUMBERS, SHUFFLED, Numbers(Same, 2), &[T, Numbers(Unsigned, 2)], Are(&[("shuffle", Builtin::Shuffle)])),
    Row(NUMBERS, SHUFFLED, Numbers(Same, 4), &[T, Numbers(Unsigned, 4)], Are(&[("shuffle", Builtin::Shuffle)])),
    Row(NUMBERS, SHUFFLED, Numbers(Same, 8), &[T, Numbers(Unsigned, 8)], Are(&[("shuffle", Builtin::Shuffle)])),
    Row(NUMBERS, SHUFFLED, Numbers(Same, 16), &[T, Numbers(Unsigned, 16)], Are(&[("shuffle", Builtin::Shuffle)])),
    Row(NUMBERS, SHUFFLED, Numbers(Same, 2), &[T, T, Numbers(Unsigned, 2)], Are(&[("shuffle2", Builtin::Shuffle)])),
    Row(NUMBERS, SHUFFLED, Numbers(Same, 4), &[T, T, Numbers(Unsigned, 4)], Are(&[("shuffle2", Builtin::Shuffle)])),
    Row(NUMBERS, SHUFFLED, Numbers(Same, 8), &[T, T, Numbers(Unsigned, 8)], Are(&[("shuffle2", Builtin::Shuffle)])),
    Row(NUMBERS, SHUFFLED, Numbers(Same, 16), &[T, T, Numbers(Unsigned, 16)], Are(&[("shuffle2", Builtin::Shuffle)])),

    Row(NUMBERS, ALL, EVENT, &[TO_LOCAL, FROM_GLOBAL, SIZE, EVENT], Are(&[("async_work_group_copy", Builtin::AsyncCopy)])),
    Row(NUMBERS, ALL, EVENT, &[TO_GLOBAL, FROM_LOCAL, SIZE, EVENT], Are(&[("async_work_group_copy", Builtin::AsyncCopy)])),
    Row(NUMBERS, ALL, EVENT, &[TO_LOCAL, FROM_GLOBAL, SIZE, SIZE, EVENT], Are(&[("async_work_group_strided_copy", Builtin::AsyncCopy)])),
    Row(NUMBERS, ALL, EVENT, &[TO_GLOBAL, FROM_LOCAL, SIZE, SIZE, EVENT], Are(&[("async_work_group_strided_copy", Builtin::AsyncCopy)])),
    Row(&[Int], ONE, VOID, &[INT, PointerTo(&[Space::Private], Ty::EVENT)], Are(&[("wait_group_events", Builtin::WaitForCopies)])),
    Row(NUMBERS, ALL, VOID, &[FROM_GLOBAL, SIZE], Are(&[("prefetch", Builtin::Nothing)])),

    Row(ATOMIC_INTEGERS, ONE, T, &[ATOMIC], Are(&[
        ("atomic_inc atom_inc", Builtin::AtomicWith(Atomic::Add, 1)),
        ("atomic_dec atom_dec", Builtin::AtomicWith(Atomic::Subtract, 1)),
    ])),
    Row(ATOMIC_INTEGERS, ONE, T, &[ATOMIC, T], Are(&[
        ("atomic_add atom_add", atomic(Atomic::Add)),
        ("atomic_sub atom_sub", atomic(Atomic::Subtract)),
        ("atomic_and atom_and", atomic(Atomic::And)),
        ("atomic_or atom_or", atomic(Atomic::Or)),
        ("atomic_xor atom_xor", atomic(Atomic::Xor)),
        ("atomic_min atom_min", ATOMIC_MIN),
        ("atomic_max atom_max", ATOMIC_MAX),
    ])),
    Row(ATOMIC_NUMBERS, ONE, T, &[ATOMIC, T], Are(&[("atomic_xchg atom_xchg", atomic(Atomic::Exchange))])),
    Row(ATOMIC_INTEGERS, ONE, T, &[ATOMIC, T, T], Are(&[("atomic_cmpxchg atom_cmpxchg", atomic(Atomic::CompareExchange))])),

    Row(&[Float], &[4], UINT, &[T], Are(&[("amd_pack", Builtin::Media(Media::Pack))])),
    Row(&[UInt], ALL, FLOAT_N, &[T], Are(&[
        ("amd_unpack0", Builtin::Media(Media::Unpack(0))),
        ("amd_unpack1", Builtin::Media(Media::Unpack(1))),
        ("amd_unpack2", Builtin::Media(Media::Unpack(2))),
        ("amd_unpack3", Builtin::Media(Media::Unpack(3))),
    ])),
    Row(&[UInt], ALL, T, &[T, T, T], Are(&[
        ("amd_bitalign", Builtin::Media(Media::BitAlign)),
        ("amd_bytealign", Builtin::Media(Media::ByteAlign)),
        ("amd_lerp", Builtin::Media(Media::Lerp)),
        ("amd_sad", Builtin::Media(Media::Sad(8))),
        ("amd_sadw", Builtin::Media(Media::Sad(16))),
        ("amd_sadd", Builtin::Media(Media::Sad(32))),
        ("amd_sadhi", Builtin::Media(Media::SadHi)),
        ("amd_msad", Builtin::Media(Media::MaskedSad)),
    ])),
    Row(&[UInt], &[4], UINT, &[T, T, UINT], Are(&[("amd_sad4", Builtin::Media(Media::Sad4))])),
    Row(&[ULong], ALL, T, &[T, UINTS, T], Are(&[
        ("amd_qsad", Builtin::Media(Media::QuadSad(false))),
        ("amd_mqsad", Builtin::Media(Media::QuadSad(true))),
    ])),
    Row(&[UInt], ALL, T, &[T, T], Are(&[("amd_bfm", Builtin::Media(Media::BitFieldMask))])),
    Row(WORDS, ALL, T, &[T, U, U], Are(&[("amd_bfe", Builtin::Media(Media::BitFieldExtract))])),
    Row(&[Int, UInt, Float], ALL, T, &[T, T, T], Are(&[
        ("amd_min3", of(Arithmetic::Min3)),
        ("amd_max3", of(Arithmetic::Max3)),
        ("amd_median3", of(Arithmetic::Median3)),
    ])),

    // The reductions and scans are a family.
    Row(&[Int], ONE, UINT, &[], Are(&[
        ("get_sub_group_size", sub_group(SubGroup::Size)),
        ("get_max_sub_group_size", sub_group(SubGroup::FullSize)),
        ("get_num_sub_groups", sub_group(SubGroup::Count)),
        ("get_enqueued_num_sub_groups", sub_group(SubGroup::EnqueuedCount)),
        ("get_sub_group_id", sub_group(SubGroup::Id)),
        ("get_sub_group_local_id", sub_group(SubGroup::Lane)),
    ])),
    Row(&[Int], ONE, VOID, &[UINT], Are(&[("sub_group_barrier", sub_group(SubGroup::Barrier))])),
    Row(&[Int], ONE, VOID, &[UINT, INT], Are(&[("sub_group_barrier", sub_group(SubGroup::Barrier))])),
    Row(&[Int], ONE, INT, &[], Are(&[("sub_group_elect", sub_group(SubGroup::Vote(WaveOp::IsFirstLane)))])),
    Row(&[Int], ONE, INT, &[INT], Are(&[
        ("sub_group_all sub_group_non_uniform_all", sub_group(SubGroup::Vote(WaveOp::All))),
        ("sub_group_any sub_group_non_uniform_any", sub_group(SubGroup::Vote(WaveOp::Any))),
    ])),
    Row(NUMBERS, ONE, INT, &[T], Are(&[("sub_group_non_uniform_all_equal", sub_group(SubGroup::Vote(WaveOp::AllEqual)))])),
    Row(NUMBERS, ALL, T, &[T], Are(&[("sub_group_broadcast_first", sub_group(SubGroup::BroadcastFirst))])),
    Row(NUMBERS, ALL, T, &[T, UINT], Are(&[
        ("sub_group_broadcast sub_group_non_uniform_broadcast intel_sub_group_shuffle", sub_group(SubGroup::Shuffle(Shuffle::From))),
        ("intel_sub_group_shuffle_xor", sub_group(SubGroup::Shuffle(Shuffle::By(Binary::Xor)))),
    ])),
    Row(NUMBERS, ALL, T, &[T, T, UINT], Are(&[
        ("intel_sub_group_shuffle_down", sub_group(SubGroup::Shuffle(Shuffle::DownPair))),
        ("intel_sub_group_shuffle_up", sub_group(SubGroup::Shuffle(Shuffle::UpPair))),
    ])),
    Row(NUMBERS, ONE, T, &[T, UINT], Are(&[
        ("sub_group_shuffle", sub_group(SubGroup::Shuffle(Shuffle::From))),
        ("sub_group_shuffle_xor", sub_group(SubGroup::Shuffle(Shuffle::By(Binary::Xor)))),
        ("sub_group_shuffle_up", sub_group(SubGroup::Shuffle(Shuffle::By(Binary::Subtract)))),
        ("sub_group_shuffle_down", sub_group(SubGroup::Shuffle(Shuffle::By(Binary::Add)))),
    ])),
    Row(NUMBERS, ONE, T, &[T, INT], Are(&[("sub_group_rotate", sub_group(SubGroup::Shuffle(Shuffle::By(Binary::Add))))])),
    Row(NUMBERS, ONE, T, &[T, INT, UINT], Are(&[("sub_group_clustered_rotate", sub_group(SubGroup::Shuffle(Shuffle::InCluster)))])),
    Row(&[Int], ONE, MASK, &[INT], Are(&[("sub_group_ballot", sub_group(SubGroup::Ballot))])),
    Row(&[Int], ONE, INT, &[MASK], Are(&[("sub_group_inverse_ballot", sub_group(SubGroup::Bit))])),
    Row(&[Int], ONE, INT, &[MASK, UINT], Are(&[("sub_group_ballot_bit_extract", sub_group(SubGroup::Bit))])),
    Row(&[Int], ONE, UINT, &[MASK], Are(&[
        ("sub_group_ballot_bit_count", sub_group(SubGroup::CountBits(Lanes::ALL))),
        ("sub_group_ballot_inclusive_scan", sub_group(SubGroup::CountBits(Lanes::EARLIER.and(Lanes::OWN)))),
        ("sub_group_ballot_exclusive_scan", sub_group(SubGroup::CountBits(Lanes::EARLIER))),
        ("sub_group_ballot_find_lsb", sub_group(SubGroup::LowestBit)),
        ("sub_group_ballot_find_msb", sub_group(SubGroup::HighestBit)),
    ])),
    Row(&[Int], ONE, MASK, &[], Are(&[
        ("get_sub_group_eq_mask", sub_group(SubGroup::Mask(Lanes::OWN))),
        ("get_sub_group_ge_mask", sub_group(SubGroup::Mask(Lanes::LATER.and(Lanes::OWN)))),
        ("get_sub_group_gt_mask", sub_group(SubGroup::Mask(Lanes::LATER))),
        ("get_sub_group_le_mask", sub_group(SubGroup::Mask(Lanes::EARLIER.and(Lanes::OWN)))),
        ("get_sub_group_lt_mask", sub_group(SubGroup::Mask(Lanes::EARLIER))),
    ])),

    // For the built-in library.
    Row(&[Int], ONE, PointerTo(&[Space::Global], Ty::of(UChar, 1)), &[], Are(&[("__builtin_print_buffer", Builtin::PrintBuffer)])),
    Row(&[Int], ONE, SIZE, &[BUFFER], Are(&[
        ("__builtin_describe_address", Builtin::Describe(Property::Address)),
        ("__builtin_describe_size", Builtin::Describe(Property::Size)),
    ])),
    Row(&[Int], ONE, INT, &[BUFFER], Are(&[
        ("__builtin_describe_width", Builtin::Describe(Property::Width)),
        ("__builtin_describe_height", Builtin::Describe(Property::Height)),
        ("__builtin_describe_depth", Builtin::Describe(Property::Depth)),
        ("__builtin_describe_layers", Builtin::Describe(Property::Layers)),
        ("__builtin_describe_row_pitch", Builtin::Describe(Property::RowPitch)),
        ("__builtin_describe_slice_pitch", Builtin::Describe(Property::SlicePitch)),
        ("__builtin_describe_channel_order", Builtin::Describe(Property::ChannelOrder)),
        ("__builtin_describe_channel_type", Builtin::Describe(Property::ChannelType)),
        ("__builtin_describe_levels", Builtin::Describe(Property::Levels)),
    ])),
];

#[rustfmt::skip]
const ROWS_3_0: &[Row] = &[
    Row(&[Int], ONE, SIZE, &[UINT], Are(&[("get_enqueued_local_size", Builtin::WorkItem(WorkItem::EnqueuedLocalSize))])),
    Row(&[Int], ONE, SIZE, &[], Are(&[
        ("get_global_linear_id", Builtin::LinearId(WorkItem::GlobalId, WorkItem::GlobalSize)),
        ("get_local_linear_id", Builtin::LinearId(WorkItem::LocalId, WorkItem::LocalSize)),
    ])),
    Row(&[Int], ONE, VOID, &[UINT], Are(&[("work_group_barrier", Builtin::Barrier)])),
    Row(&[Int], ONE, VOID, &[UINT, INT], Are(&[("work_group_barrier", Builtin::Barrier)])),
    Row(&[Int], ONE, VOID, &[UINT, INT, INT], Are(&[("atomic_work_item_fence", Builtin::Fence)])),
    Row(&[Int], ONE, INT, &[INT], Are(&[
        ("work_group_all", Builtin::WorkGroup(WorkGroup::Vote(Binary::And))),
        ("work_group_any", Builtin::WorkGroup(WorkGroup::Vote(Binary::Or))),
    ])),
    Row(WIDE_NUMBERS, ONE, T, &[T, SIZE], BROADCAST),
    Row(WIDE_NUMBERS, ONE, T, &[T, SIZE, SIZE], BROADCAST),
    Row(WIDE_NUMBERS, ONE, T, &[T, SIZE, SIZE, SIZE], BROADCAST),
    Row(ATOMIC_NUMBERS, ONE, VOID, &[ATOMIC, T], Are(&[("atomic_init", Builtin::AtomicStore(true))])),
];

/// The atomics of OpenCL C 3.0. Each also has an `_explicit` form, with memory orders and perhaps a scope.
#[rustfmt::skip]
const ORDERED_ROWS: &[Row] = &[
    Row(ATOMIC_NUMBERS, ONE, T, &[ATOMIC], Are(&[("atomic_load", Builtin::AtomicLoad)])),
    Row(ATOMIC_NUMBERS, ONE, VOID, &[ATOMIC, T], Are(&[("atomic_store", Builtin::AtomicStore(false))])),
    Row(ATOMIC_NUMBERS, ONE, T, &[ATOMIC, T], Are(&[("atomic_exchange", atomic(Atomic::Exchange))])),
    Row(ATOMIC_NUMBERS, ONE, BOOL, &[ATOMIC, OUT_T, T], Are(&[
        ("atomic_compare_exchange_strong atomic_compare_exchange_weak", Builtin::AtomicCompareExchange),
    ])),
    Row(ATOMIC_INTEGERS, ONE, T, &[ATOMIC, T], Are(&[
        ("atomic_fetch_add", atomic(Atomic::Add)),
        ("atomic_fetch_sub", atomic(Atomic::Subtract)),
        ("atomic_fetch_and", atomic(Atomic::And)),
        ("atomic_fetch_or", atomic(Atomic::Or)),
        ("atomic_fetch_xor", atomic(Atomic::Xor)),
        ("atomic_fetch_min", ATOMIC_MIN),
        ("atomic_fetch_max", ATOMIC_MAX),
    ])),
    Row(WIDE_FLOATS, ONE, T, &[ATOMIC, T], Are(&[
        ("atomic_fetch_add", Builtin::AtomicFloat(Binary::FloatAdd)),
        ("atomic_fetch_sub", Builtin::AtomicFloat(Binary::FloatSubtract)),
        ("atomic_fetch_min", Builtin::AtomicFloat(Binary::FloatMin)),
        ("atomic_fetch_max", Builtin::AtomicFloat(Binary::FloatMax)),
    ])),
    Row(&[Int], ONE, BOOL, &[ATOMIC], Are(&[("atomic_flag_test_and_set", Builtin::AtomicWith(Atomic::Exchange, 1))])),
    Row(&[Int], ONE, VOID, &[ATOMIC], Are(&[("atomic_flag_clear", Builtin::AtomicWith(Atomic::Exchange, 0))])),
];

impl Row {
    fn signature(&self, name: &str) -> Option<Signature> {
        let op = match self.4 {
            Library(names) if lists(names, name) => {
                Builtin::Math(*Math::ALL.iter().find(|function| function.name() == name)?)
            }
            Library(_) => return None,
            Are(entries) => entries.iter().find(|(names, _)| lists(names, name))?.1,
        };
        Some(Signature { bases: self.0, counts: self.1, result: self.2, parameters: self.3.to_vec(), op })
    }

    fn names(&self) -> Vec<&'static str> {
        match self.4 {
            Library(names) => names.split(' ').collect(),
            Are(entries) => entries.iter().flat_map(|(names, _)| names.split(' ')).collect(),
        }
    }
}

fn rows(version: Version) -> impl Iterator<Item = &'static Row> {
    ROWS.iter().chain(ROWS_3_0.iter().chain(ORDERED_ROWS).filter(move |_| version >= Version::V2_0))
}

pub(super) fn signatures(name: &str, version: Version) -> Vec<Signature> {
    let Some(name) = name.strip_suffix("_explicit").filter(|_| version >= Version::V2_0) else {
        return rows(version).filter_map(|row| row.signature(name)).collect();
    };
    let explicit = |signature: Signature| {
        let orders = if signature.op == Builtin::AtomicCompareExchange { 2 } else { 1 };
        [orders, orders + 1]
            .map(|extra| Signature { parameters: [&signature.parameters, &[INT; 3][..extra]].concat(), ..signature })
    };
    ORDERED_ROWS.iter().filter_map(|row| row.signature(name)).flat_map(explicit).collect()
}

pub(super) fn names(version: Version) -> impl Iterator<Item = &'static str> {
    rows(version).flat_map(Row::names)
}

/// Whether a function is an atomic one whose memory order is left out, and so is the strongest.
pub(crate) fn takes_order(name: &str) -> bool {
    name.starts_with("atomic_") && ORDERED_ROWS.iter().any(|row| row.signature(name).is_some())
}

pub(super) fn explicit_names() -> impl Iterator<Item = String> {
    ORDERED_ROWS.iter().flat_map(Row::names).map(|name| format!("{name}_explicit"))
}
