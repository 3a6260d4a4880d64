//! The operations. Each is documented as `(operands) -> results`.

use crate::shader::ShaderOp;
use crate::{FunctionId, ImageOp, Instruction, Math, Region, Space, Switch};

/// What an instruction does.
///
/// Arithmetic works on scalars and, component by component, on vectors; all operands then have the same count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `(T) -> T`
    Unary(Unary),
    /// `(T, T) -> T`
    Binary(Binary),
    /// `(T, T, T) -> T`
    Ternary(Ternary),
    /// `(T, T) -> bool`. Pointers compare as unsigned integers; `Bool`s do not compare (use `Xor`).
    Compare(Compare),
    /// `(bool, T, T) -> T`, for any `T`. The condition is a scalar, or a vector as long as `T`.
    Select,
    /// `(T) -> U`
    Convert(Conversion),
    /// `(T) -> U` of the same size, keeping the bits; component 0 is lowest. Not for `Bool`s or pointers.
    Bitcast,
    /// `(scalar, ...) -> vector`
    Construct,
    /// `(vector) -> scalar`
    Extract(u8),

    /// A library function; see [`Math`].
    Math(Math),
    /// `(T) -> U`: a library conversion to a float type, in a given direction.
    ConvertRounded(Conversion, Rounding),
    /// A library operation on an image; see [`ImageOp`].
    Image(ImageOp),
    /// `(arguments...) -> i32`: the library's `printf`, with an index into the module's formats. Vectors stay whole,
    /// and a string is a pointer to constant data.
    Print(u32),
    /// `()`: a library operation on each side of an atomic one that orders other accesses. A CPU's do so by themselves.
    Order,
    /// `() -> global pointer` to the launch's print buffer.
    PrintBuffer,
    /// `(i32)`: notes that the source at its span raised these floating-point exceptions, a bit for each.
    Raise,
    /// `(i64)`: notes, for a checked kernel, that the source accesses this element of an array that is a struct's member.
    Subscript {
        /// The number of its elements.
        length: u32,
    },

    /// `(pointer, i64) -> pointer`: adds bytes.
    Offset,
    /// `(pointer) -> pointer`: a typed step to a struct's field.
    Field {
        /// The field's number.
        index: u32,
        /// Its distance in bytes.
        offset: u32,
    },
    /// `(pointer, i32) -> pointer`: a typed step to an element of an array, matrix or vector. The index is unsigned.
    Element {
        /// The bytes between elements.
        stride: u32,
    },
    /// `(pointer) -> pointer`: the same place under another address space; or null, if it is not in that one.
    CastSpace,
    /// `(pointer) -> i64`
    PointerToInteger,
    /// `(i64) -> pointer`
    IntegerToPointer,
    /// `(pointer) -> T`
    Load(Access),
    /// `(pointer, T)`
    Store(Access),
    /// `(to, from)`: copies bytes between any two spaces. The ranges are equal or disjoint.
    Copy {
        /// The number of bytes.
        size: u32,
        /// The alignment of both pointers.
        align: u16,
    },
    /// `(pointer)`: clears bytes.
    Clear {
        /// The number of bytes.
        size: u32,
        /// The alignment of the pointer.
        align: u16,
    },
    /// `(pointer, T) -> T`, or in flat form `(origin, offset, T) -> T`: updates a 32- or 64-bit integer and gives its
    /// old value. `CompareExchange` has the expected value and then the new one.
    Atomic(Atomic, Space),
    /// `(pointer) -> T`, or in flat form `(origin) -> T`: a fact about the buffer or image that a pointer is in.
    Describe(Property),

    /// Flat form. `(origin, offset) -> (T, ...)`: reads up to 16 consecutive scalars of one type.
    Read(Space, Access),
    /// Flat form. `(origin, offset, T, ...)`: writes up to 16 consecutive scalars of one type.
    Write(Space, Access),
    /// Flat form. `() -> T`: the scalar at this byte of the launch's argument block.
    Argument(u32),

    /// `() -> i32` or `i64`, for a dimension from 0 to 2.
    WorkItem(WorkItem, u8),
    /// `()`: waits for the work-group, and orders the named memory.
    Barrier(Fence),
    /// `()`: orders the named memory.
    Fence(Fence),
    /// An operation across the active work-items of a wave; see [`Wave`].
    Wave(Wave),
    /// `(i32 or i64) -> bool`: a hint that the work-items which run together here all have this value. Either answer
    /// must lead to the same results.
    Agrees,
    /// An operation that only shaders have; see [`ShaderOp`].
    Shader(ShaderOp),

    /// `(arguments...) -> results...`
    Call(FunctionId),
    /// `() -> results...`: runs the region.
    Block(Region),
    /// `(bool) -> results...`: runs the first region if true, else the second.
    If(Region, Region),
    /// `(i32 or i64) -> results...`: runs one arm.
    Switch(Switch),
    /// `(initial values...) -> results...`: runs the region, whose parameters take the initial values and then those
    /// of each `Continue`.
    Loop(Region, Unroll),
    /// Terminator. `(results...)`: leaves the named construct.
    Break(Instruction),
    /// Terminator. `(next values...)`: starts the named loop's next iteration.
    Continue(Instruction),
    /// Terminator. `(results...)`: leaves the function.
    Return,
    /// Terminator that control never gets to, such as after a construct that no `Break` names.
    Unreachable,
}

/// What an operation does beside computing its results, which limits how it may be moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    /// The results depend on the operands (and the launch) alone. It may be moved, merged, or run needlessly.
    Pure,
    /// It reads memory, and may be dropped when its results are unused.
    Reads,
    /// It depends on which work-items reach it together: it may be dropped, but never moved or merged across regions.
    Convergent,
    /// It must stay, in order with every access to memory that it may touch.
    Writes,
    /// A construct or a terminator.
    Control,
}

impl Op {
    /// What it does beside computing its results. A call is assumed to do anything.
    #[inline]
    pub fn effect(self) -> Effect {
        use Op::*;
        match self {
            Unary(_) | Binary(_) | Ternary(_) | Compare(_) | Select | Convert(_) | Bitcast | Construct => Effect::Pure,
            Extract(_) | Math(_) | ConvertRounded(..) | PrintBuffer | Offset | Field { .. } => Effect::Pure,
            Element { .. } | CastSpace | PointerToInteger | IntegerToPointer | Describe(_) | Argument(_) => {
                Effect::Pure
            }
            WorkItem(..) => Effect::Pure,
            Load(access) | Read(_, access) if !access.volatile => Effect::Reads,
            Agrees => Effect::Reads,
            Image(op) => op.effect(),
            Shader(op) => op.effect(),
            Wave(_) => Effect::Convergent,
            Load(_) | Read(..) | Store(_) | Write(..) | Copy { .. } | Clear { .. } | Atomic(..) => Effect::Writes,
            Print(_) | Order | Raise | Subscript { .. } | Barrier(_) | Fence(_) | Call(_) => Effect::Writes,
            Block(_) | If(..) | Switch(_) | Loop(..) | Break(_) | Continue(_) | Return | Unreachable => Effect::Control,
        }
    }

    /// Whether it ends a region.
    #[inline]
    pub fn is_terminator(self) -> bool {
        matches!(self, Op::Break(_) | Op::Continue(_) | Op::Return | Op::Unreachable)
    }

    /// Whether it holds regions.
    #[inline]
    pub fn is_construct(self) -> bool {
        matches!(self, Op::Block(_) | Op::If(..) | Op::Switch(_) | Op::Loop(..))
    }
}

/// An operation on one value. Those named `Float…`, and the roundings, take floats; the rest integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Unary {
    /// Also for `Bool`.
    Not,
    Negate,
    /// The most negative value stays.
    Abs,
    /// The width, for zero.
    LeadingZeros,
    /// The width, for zero.
    TrailingZeros,
    PopulationCount,
    ByteSwap,
    BitReverse,
    /// Flips the sign bit.
    FloatNegate,
    /// Clears the sign bit.
    FloatAbs,
    FloatSqrt,
    Floor,
    Ceiling,
    Trunc,
    RoundEven,
}

/// An operation on two values of one type. Integers wrap. Shift and rotate counts are taken modulo the width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    SignedMultiplyHigh,
    UnsignedMultiplyHigh,
    /// By zero: -1. The most negative value by -1: itself.
    SignedDivide,
    /// By zero: all ones.
    UnsignedDivide,
    /// Has the dividend's sign. By zero: the dividend.
    SignedRemainder,
    /// By zero: the dividend.
    UnsignedRemainder,
    SignedMin,
    SignedMax,
    UnsignedMin,
    UnsignedMax,
    /// Also for `Bool`.
    And,
    /// Also for `Bool`.
    Or,
    /// Also for `Bool`.
    Xor,
    ShiftLeft,
    SignedShiftRight,
    UnsignedShiftRight,
    RotateLeft,
    FloatAdd,
    FloatSubtract,
    FloatMultiply,
    FloatDivide,
    /// Ignores one NaN; -0 is less than +0. A `Select` on a `FloatLess` of the same two values is cheaper.
    FloatMin,
    /// Ignores one NaN; +0 is greater than -0.
    FloatMax,
}

impl Binary {
    /// Whether the operands may be swapped.
    pub fn is_commutative(self) -> bool {
        use Binary::*;
        matches!(self, Add | Multiply | SignedMultiplyHigh | UnsignedMultiplyHigh | And | Or | Xor)
            || matches!(self, SignedMin | SignedMax | UnsignedMin | UnsignedMax)
            || matches!(self, FloatAdd | FloatMultiply | FloatMin | FloatMax)
    }
}

/// An operation on three values `a, b, c` of one type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ternary {
    /// `a * b + c`, rounded once.
    Fma,
    /// The high half of `a:b << (c % width)`.
    FunnelLeft,
    /// The low half of `a:b >> (c % width)`.
    FunnelRight,
    /// For `I32`: byte `i` is byte `(c >> 4 * i) & 7` of `b:a`.
    BytePermute,
    /// Each bit is bit `4a + 2b + c` of this truth table.
    Logic(u8),
    /// For `I32`: `c` plus the four products of the bytes of `a` and `b`. Bit 0 says that those of `a` are signed, and
    /// bit 1 that those of `b` are.
    Dot(u8),
}

/// A comparison. "Greater" is "less" with the operands swapped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Compare {
    Equal,
    NotEqual,
    SignedLess,
    SignedLessEqual,
    UnsignedLess,
    UnsignedLessEqual,
    FloatEqual,
    /// The only one that is true of a NaN.
    FloatNotEqual,
    FloatLess,
    FloatLessEqual,
}

/// A change of type. Results that are floats are rounded to nearest even.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Conversion {
    /// To a narrower integer.
    Truncate,
    /// From `Bool` or a narrower integer.
    ZeroExtend,
    /// From `Bool` or a narrower integer.
    SignExtend,
    /// Rounds toward zero and saturates; a NaN gives zero.
    FloatToSigned,
    /// Rounds toward zero and saturates; a NaN gives zero.
    FloatToUnsigned,
    SignedToFloat,
    UnsignedToFloat,
    FloatToFloat,
}

/// A direction of rounding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Rounding {
    Nearest,
    TowardZero,
    Up,
    Down,
}

/// How memory is accessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    /// The alignment in bytes that the source promises.
    pub align: u16,
    /// Whether each access must happen, in order. Front ends never set it for private memory.
    pub volatile: bool,
    /// Whether it is a read that the source may not get to, so that even in a correct kernel it can be out of range.
    pub speculative: bool,
}

impl Access {
    /// An ordinary access.
    pub const fn aligned(align: u32) -> Self {
        Self { align: if align > 128 { 128 } else { align as u16 }, volatile: false, speculative: false }
    }
}

/// How an atomic operation combines the stored value with its operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Atomic {
    Add,
    Subtract,
    SignedMin,
    SignedMax,
    UnsignedMin,
    UnsignedMax,
    And,
    Or,
    Xor,
    Exchange,
    CompareExchange,
}

/// A fact about a buffer or an image. The first two are `i64`, the rest `i32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Property {
    /// The integer value of a pointer to its first byte.
    Address,
    /// Its length in bytes.
    Size,
    Width,
    Height,
    Depth,
    /// The length of an image array.
    Layers,
    RowPitch,
    /// The bytes between slices, or between layers.
    SlicePitch,
    /// OpenCL's number for it, such as `CL_RGBA`.
    ChannelOrder,
    /// OpenCL's number for it, such as `CL_FLOAT`.
    ChannelType,
    /// The number of mip levels.
    Levels,
}

/// A question about the launch, or a work-item's place in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum WorkItem {
    /// Includes the global offset.
    GlobalId,
    LocalId,
    GroupId,
    GlobalSize,
    LocalSize,
    GroupCount,
    GlobalOffset,
    Dimensions,
    /// The local size of all but the last, short groups. Only the pointer form has it.
    EnqueuedLocalSize,
}

/// The memory that a barrier or a fence orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Fence {
    pub local: bool,
    pub global: bool,
}

/// The wave operations that back ends implement; all others are built from them. A wave is a run of consecutive
/// work-items of one group, in the order x, y, z, of the kernel's wave size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wave {
    /// `() -> i32`
    LaneIndex,
    /// `() -> i32`: the wave size.
    LaneCount,
    /// `(bool) -> i64`: a bit for each active lane in which it is true.
    Ballot,
    /// `(T) -> T`: the value in the first active lane.
    ReadFirst,
    /// `(T, i32) -> T`: the value in that lane, modulo the wave size. It is unspecified if that lane is inactive.
    ReadLane,
}

/// What the source asked of a loop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Unroll {
    #[default]
    Default,
    Never,
    Fully,
    Times(u8),
}
