//! A gang's code: SSA over basic blocks, in which a value is either one scalar or one for each lane.
//!
//! Numbers are `I32`, `I64`, `F32` or `F64`. Narrower ones are zero-extended `I32`s, a uniform truth is an `I32` 0 or
//! 1, and a uniform `I64` may hold a bit for each lane. A *narrow vector*, of `I8` or `I16`, only meets loads,
//! unmasked stores, logic and [`Op::Packed`]. Every block is reachable, and follows its dominators. Only a jump
//! carries arguments, and the successors of any other exit have no other predecessor.

use abreast_ir::{Atomic, Binary, Compare, Conversion, Costs, IdVec, Scalar, Ternary, Unary, ids};
use smallvec::SmallVec;

use crate::Plan;
use crate::check::Check;
use crate::context::Layout;

ids! {
    /// A value of a function.
    Value,
    /// An instruction of a function.
    Instruction,
    /// A basic block of a function.
    Block,
}

/// A kernel, vectorised for one plan.
#[derive(Debug)]
pub struct Code {
    /// What it was compiled for.
    pub costs: &'static Costs,
    /// How it runs.
    pub plan: Plan,
    /// Its functions. The first runs a task.
    pub functions: Vec<Function>,
    /// The accesses that windows name.
    pub checks: Vec<Check>,
    /// The areas of its context.
    pub layout: Layout,
    /// The length of its context.
    pub context_size: u32,
}

/// A function, which passes arguments and results through the context.
#[derive(Debug, Default)]
pub struct Function {
    /// Its name in the source.
    pub name: String,
    /// The blocks; the first is the entry.
    pub blocks: IdVec<Block, BlockData>,
    /// The blocks in the order in which to lay them out.
    pub order: Vec<Block>,
    /// The instructions, dead ones too.
    pub instructions: IdVec<Instruction, InstructionData>,
    /// The values, dead ones too.
    pub values: IdVec<Value, ValueData>,
    /// The contents of [`Definition::Lanes`] values.
    pub tables: Vec<Vec<u64>>,
    /// The values that hold the start of a buffer that nothing writes.
    pub unchanging: Vec<Value>,
    /// Whether it has no dead code, and its values' uses are counted.
    pub is_swept: bool,
}

/// The type of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// One scalar for the whole gang.
    Uniform(Scalar),
    /// One scalar for each lane.
    Vector(Scalar),
    /// One truth for each lane, in the form that suits vectors of this integer type and of the float as wide.
    Mask(Scalar),
}

impl Type {
    /// The scalar that it holds or suits.
    pub fn scalar(self) -> Scalar {
        let (Self::Uniform(scalar) | Self::Vector(scalar) | Self::Mask(scalar)) = self;
        scalar
    }

    /// Whether it is one scalar.
    pub fn is_uniform(self) -> bool {
        matches!(self, Self::Uniform(_))
    }

    /// A uniform or vector type like this one, of another scalar.
    pub fn with(self, scalar: Scalar) -> Self {
        if self.is_uniform() { Self::Uniform(scalar) } else { Self::Vector(scalar) }
    }
}

/// Where a value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Definition {
    /// An instruction.
    Result(Instruction),
    /// A block's parameter, by its position.
    Parameter(Block, u32),
    /// These bits, in every lane; for a mask, a bit for each lane.
    Constant(u64),
    /// A constant for each lane: an index into the function's tables.
    Lanes(u32),
    /// The address of the context.
    Context,
    /// The address of the gang's frame.
    Frame,
}

/// A value.
#[derive(Clone, Copy, Debug)]
pub struct ValueData {
    /// Its type.
    pub ty: Type,
    /// Where it comes from.
    pub definition: Definition,
    /// How many times live code uses it.
    pub uses: u32,
}

/// An instruction.
#[derive(Clone, Debug)]
pub struct InstructionData {
    /// What it does.
    pub op: Op,
    /// Its operands.
    pub operands: SmallVec<[Value; 4]>,
    /// Its first result; the others have the next ids.
    pub result: Value,
    /// The number of its results.
    pub result_count: u32,
}

impl InstructionData {
    /// Its results.
    pub fn results(&self) -> impl Iterator<Item = Value> + use<> {
        (self.result.0..self.result.0 + self.result_count).map(Value)
    }
}

/// A basic block.
#[derive(Clone, Debug, Default)]
pub struct BlockData {
    /// The values that jumps to it set.
    pub parameters: Vec<Value>,
    /// Its instructions.
    pub instructions: Vec<Instruction>,
    /// How it ends.
    pub exit: Exit,
    /// Whether it seldom runs.
    pub cold: bool,
    /// Whether it starts the general code that a test has tried to avoid.
    pub is_fallback: bool,
    /// Whether it starts a loop.
    pub is_loop: bool,
}

/// How a block ends.
#[derive(Clone, Debug, Default)]
pub enum Exit {
    /// Goes to a block, with its arguments.
    Jump(Block, Vec<Value>),
    /// Goes to the first block if a uniform truth holds, else to the second.
    Branch(Value, Block, Block),
    /// Goes to the block that an `I64`, which is in range, picks from the list.
    Table(Value, Vec<Block>),
    /// Leaves the function.
    #[default]
    Return,
}

/// The address `base + index * scale + displacement`, whose `I64` base and index are the first two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    /// 1, 2, 4 or 8.
    pub scale: u8,
    /// Bytes.
    pub displacement: i32,
}

/// Where each lane's bytes are, from a [`Place`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Spread {
    /// This many bytes after the lane before.
    Stride(i32),
    /// Two or three bytes after the lane before, in a load of one `I32`, for which each four lanes read 16 bytes. Or
    /// three, in a store of so many bytes of one, where there is [`Op::Packed`].
    Packed(u8),
    /// At its entry in the scratch table, times the place's scale. The place has no index.
    Table {
        /// Whether the entries have 64 bits; else they have 32, and none is negative.
        wide: bool,
    },
}

/// What an instruction does. Arithmetic is as in the IR, on operands that are all uniform or all vectors, except as
/// noted here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `Not` also takes a mask.
    Unary(Unary),
    /// `And`, `Or` and `Xor` also take masks. A vector shifted by its width or more is all fill. Only scalars divide
    /// or take a remainder, and never by zero or, if signed, by -1. `FloatMin` and `FloatMax` give a quiet NaN for a
    /// signalling one.
    Binary(Binary),
    /// `Fma` and `Logic`; and on vectors, where the target has it, `Dot` with the signs that it has.
    Ternary(Ternary),
    /// Vectors give a mask.
    Compare(Compare),
    /// Vectors take a mask.
    Select,
    /// A float out of range gives the most negative integer or, if unsigned, the greatest; unless the target
    /// has saturating conversions.
    Convert(Conversion),
    /// Keeps the bits.
    Bitcast,
    /// `!a & b`, of vectors or masks.
    AndNot,
    /// `a < b ? a : b`, of floats.
    Least,
    /// `a > b ? a : b`, of floats.
    Greatest,
    /// The product of the low halves of two `I64` vectors.
    MultiplyHalves {
        /// Whether the halves are signed.
        signed: bool,
    },
    /// Byte `i` of each lane becomes the byte that byte `i` of the pattern names, or zero for `0x80`.
    ShuffleBytes(u64),
    /// On the elements of this type that two vectors' bytes make up, whatever their lanes are.
    Packed(Packed, Scalar),
    /// Converts the half in the low bits of an `I32`.
    HalfToFloat,
    /// Converts to a half, zero-extended.
    FloatToHalf,
    /// A vector with a uniform value in every lane, or a narrow one with an `I32` in every four bytes.
    Splat,
    /// The value in lane 0.
    FirstLane,
    /// Gives every register of an `I32` vector the greatest, unsigned, that any of them has at each position. What
    /// follows from it is computed once.
    FoldParts,
    /// A mask as a bit for each lane.
    MaskBits,
    /// A mask from its bits, or from its other form.
    Mask,
    /// Whether any lane of a mask is true.
    Any,
    /// `(base, index)`: the scalar in memory that does not change while the function runs.
    Fetch(Place),

    /// `(base, index)`: one scalar of this type or, for a vector, consecutive ones.
    Load(Place, Scalar),
    /// `(base, index, value, mask?)`: the reverse of `Load`.
    Store(Place, Scalar),
    /// `(base, index, vector)`: stores whole, aligned cache lines past the caches.
    Stream(Place),
    /// `(base, index)`: asks the caches for a line. It may be anywhere, since nothing is read.
    Prefetch(Place),
    /// `(base, index) -> vectors`: each lane's consecutive scalars of this type.
    LoadLanes(Place, Scalar, Spread),
    /// `(base, index, vectors...)`: the reverse of `LoadLanes`, for every lane.
    StoreLanes(Place, Scalar, Spread),
    /// `(base, I32 vector, mask)`: a scalar for each true lane, and zero in the others.
    Gather(Place),
    /// `(base, index, I32 vector)`: for each lane, one of so many words, by the low bits of its number. They fill one or
    /// more whole registers.
    Lookup(Place, u8),
    /// `(base, I32 vector, mask, value)`: stores the true lanes, the last one last.
    Scatter(Place),
    /// `(base, index, operands...) -> old`: `Add`, `Exchange` or `CompareExchange`, on a scalar. Where
    /// ordering is weak also `Or` with zero, which is a read that acquires.
    Atomic(Place, Atomic),
    /// `(base, index, a, b, offset, origin, guard, active bits) -> address`: the place, if `a < b` unsigned and the
    /// guard holds. Otherwise an address from the slow path of the numbered check.
    Window(Place, u32, Guard),
    /// `(address)`: ends the writes to a window; if it was the bounce buffer, they are carried out.
    Flush,
    /// Orders earlier writes before later reads.
    Fence,
    /// Calls the numbered function. A cold call keeps all registers, which is slower but spares the code around it.
    Call {
        /// Its index.
        function: u32,
        /// Whether it is seldom made.
        cold: bool,
    },
    /// Lets every other gang of the group run until it yields too.
    Yield,
}

/// An operation on packed bytes or shorts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Packed {
    /// A sum, a difference or an extreme; or, of shorts, a product or a shift by a constant.
    Binary(Binary),
    /// Of unsigned numbers.
    SaturatingAdd,
    /// Of unsigned numbers.
    SaturatingSubtract,
    /// Gives all ones or zero.
    Equal,
    /// The same, of signed numbers.
    Greater,
}

/// A condition on a window's `I32` guard operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Guard {
    None,
    SignedAtMost(i32),
    SignedAtLeast(i32),
    UnsignedAtMost(u32),
    UnsignedAtLeast(u32),
}

impl Op {
    /// Whether, on vectors or masks, each lane's result depends only on that lane's operands.
    pub fn is_lanewise(self) -> bool {
        use Op::*;
        matches!(self, Unary(_) | Binary(_) | Ternary(_) | Compare(_) | Select | Convert(_) | Bitcast | AndNot | Mask)
            || matches!(self, Least | Greatest | MultiplyHalves { .. } | ShuffleBytes(_) | HalfToFloat | FloatToHalf)
            || matches!(self, Packed(..))
    }

    /// The address that its first two operands are part of, if it touches memory.
    pub fn place(self) -> Option<Place> {
        use Op::*;
        match self {
            Fetch(place) | Load(place, _) | Store(place, _) | Stream(place) | Gather(place) | Scatter(place) => {
                Some(place)
            }
            Lookup(place, _) | Prefetch(place) => Some(place),
            LoadLanes(place, ..) | StoreLanes(place, ..) | Atomic(place, _) | Window(place, ..) => Some(place),
            _ => None,
        }
    }

    /// Whether it must run even if its results are unused.
    pub fn has_effect(self) -> bool {
        use Op::*;
        matches!(
            self,
            Store(..)
                | Stream(_)
                | Prefetch(_)
                | StoreLanes(..)
                | Scatter(_)
                | Atomic(..)
                | Flush
                | Fence
                | Call { .. }
                | Yield
        )
    }
}

impl Function {
    /// A value's type.
    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.values[value].ty
    }

    /// The bits of a constant.
    #[inline]
    pub fn as_constant(&self, value: Value) -> Option<u64> {
        if let Definition::Constant(bits) = self.values[value].definition { Some(bits) } else { None }
    }

    /// The operation and operands of the instruction that defines a value.
    #[inline]
    pub fn as_result(&self, value: Value) -> Option<(Op, &[Value])> {
        let Definition::Result(instruction) = self.values[value].definition else { return None };
        Some((self.instructions[instruction].op, &self.instructions[instruction].operands))
    }
}
