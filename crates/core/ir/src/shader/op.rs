//! The operations that only shaders have. Each is documented as `(operands) -> results`.
//!
//! Shaders also use `Math`, `Atomic`, `Barrier`, `Fence`, `Wave` (`Ballot` aside) and `Print`, whose result they ignore.

use super::{Note, Requirements, ResourceId, VariableId};
use crate::{Atomic, Binary, Effect, Function, Layout, Op, Unary, Value};

/// What [`Op::Shader`](crate::Op::Shader) does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ShaderOp {
    /// `() -> handle`, or `(i32) -> handle` for an element of an array or heap.
    Resource(ResourceId),
    /// `(buffer) -> pointer` to its contents.
    Contents,
    /// `(buffer) -> global pointer` to its counter, a signed `i32`.
    Counter,
    /// `(buffer) -> i32`: the length of the array that it holds.
    Length,
    /// `() -> pointer` to an interface variable.
    Variable(VariableId),
    /// `() -> T`: the specialisation constant with this index.
    Constant(u32),
    /// `(i64) -> global pointer` to an object of this layout at a device address. Accesses state their alignment.
    DeviceAddress(Layout),
    /// `(T) -> T`: marks an index of a resource as differing within a wave.
    NonUniform,
    /// `(T) -> T`: forbids fusing or reordering the arithmetic that leads to the value.
    Precise,
    /// `(T) -> T`: the same value, with a [`Mark`] for the SPIR-V back end. Passes drop the mark of a constant.
    Mark(Mark),
    /// `(values...)`: they were read from memory that other groups may be writing, so a loop may be waiting for them.
    Observe,
    /// A [`Note`] for a debugger. Only the SPIR-V back end takes it.
    Note {
        /// What it says.
        kind: Note,
        /// The scope or the variable that it is about.
        index: u32,
        /// Whether its operands are computed even if nothing else needs them. If not, those become undefined.
        is_kept: bool,
    },

    /// `(pointer) -> (vectors...)`, from a [`LayoutData::Matrix`](crate::LayoutData::Matrix) that is not private.
    LoadMatrix {
        /// As in the layout.
        stride: u16,
        /// As in the layout.
        transposed: bool,
    },
    /// `(pointer, vectors...)`
    StoreMatrix {
        /// As in the layout.
        stride: u16,
        /// As in the layout.
        transposed: bool,
    },
    /// `(rows of a..., rows of b...) -> (rows...)`: HLSL's `mul(a, b)`, where `a` has as many rows as there are
    /// results. With one row it is `mul(vector, b)`.
    MatrixProduct,
    /// `(rows..., vector) -> vector`: HLSL's `mul(matrix, vector)`.
    MatrixTimesVector,
    /// `(rows...) -> (rows...)`
    Transpose,
    /// `(rows...) -> scalar`
    Determinant,

    /// `(texture, sampler, coordinates, inputs...) -> texel`. Coordinates are `f32`, with the layer last. The texel is
    /// a vector of four 32-bit components (64-bit if so declared), or one `f32` for a comparison. This operation,
    /// `Gather` and `Fetch` may have a second result, the `i32` residency status.
    Sample(Inputs),
    /// `(texture, sampler, coordinates, inputs...) -> texel`: this component of four texels.
    Gather(Inputs, u8),
    /// `(texture, i32 coordinates, inputs...) -> texel`, from any kind of texture. A subpass input's are zero.
    Fetch(Inputs),
    /// `(texture, i32 coordinates, texel, inputs...)`: the texel has as many 32- or 64-bit components as are declared.
    WriteTexel(Inputs),
    /// `(texture, i32 coordinates, T) -> T`, as [`Op::Atomic`](crate::Op::Atomic).
    TexelAtomic(Atomic),
    /// `(texture) -> i32s`, or `(texture, level) -> i32s`: its size, and then its number of layers if it is arrayed.
    TextureSize,
    /// `(texture) -> i32`
    TextureLevels,
    /// `(texture) -> i32`
    TextureSamples,
    /// `(texture, sampler, coordinates) -> f32x2`: the level that sampling would use, clamped and unclamped.
    TextureLevelOfDetail,

    /// `(T) -> T`: the rate of change along x or y.
    Derivative(Axis, Precision),
    /// `()`: drops the pixel. What follows may or may not run, but has no effect.
    Discard,
    /// An operation across a wave.
    Wave(WaveOp),
    /// `(i32, i32, i32, pointer)`: launches mesh groups with the local global or the task payload at the pointer. Only
    /// returning may follow.
    DispatchMesh,
    /// A [`SpirvInstruction`], by its index. Only the SPIR-V back end takes it.
    Spirv(u32, Effect),
}

impl ShaderOp {
    /// What it does beside computing its results.
    pub fn effect(self) -> Effect {
        use ShaderOp::*;
        match self {
            Resource(_) | Contents | Counter | Length | Variable(_) | Constant(_) | DeviceAddress(_) => Effect::Pure,
            Mark(_) | NonUniform | Precise | MatrixProduct | MatrixTimesVector | Transpose | Determinant => {
                Effect::Pure
            }
            Sample(inputs) if !inputs.has(Inputs::LEVEL | Inputs::GRADIENTS) => Effect::Convergent,
            // Queries count as reads so that none is hoisted past the test that guards its descriptor.
            LoadMatrix { .. } | Sample(_) | Gather(..) | Fetch(_) => Effect::Reads,
            TextureSize | TextureLevels | TextureSamples => Effect::Reads,
            Note { .. } => Effect::Reads,
            TextureLevelOfDetail | Derivative(..) | Wave(_) => Effect::Convergent,
            StoreMatrix { .. } | WriteTexel(_) | TexelAtomic(_) | Discard | DispatchMesh | Observe => Effect::Writes,
            Spirv(_, effect) => effect,
        }
    }
}

impl Function {
    /// The mark on a value, or on the truth value that it negates.
    pub fn mark_of(&self, value: Value) -> Option<Mark> {
        match self.as_result(value)? {
            (Op::Shader(ShaderOp::Mark(mark)), _) => Some(mark),
            (Op::Unary(Unary::Not), &[negated]) => self.mark_of(negated),
            _ => None,
        }
    }
}

/// What the source says about a value, beyond its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mark {
    /// The operation that gives it may work with 16 bits, if that value has no other use.
    Relaxed,
    /// It was converted to a `min16` type. This keeps a later `Relaxed` from reaching the operation that gives it.
    Narrowed,
    /// A handle that is read from a `globallycoherent` variable.
    Coherent,
    /// The condition of an `if` or a switch that is to stay a branch.
    Branch,
    /// The condition of one whose arms should all run.
    Flatten,
}

/// The optional operands of a texture operation, which follow in the order of these flags.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Inputs(pub u8);

impl Inputs {
    /// No further operands.
    pub const NONE: Self = Self(0);
    /// An `f32` to compare the depth with.
    pub const COMPARE: Self = Self(1);
    /// An `f32` to add to the level.
    pub const BIAS: Self = Self(2);
    /// The level: an `f32` for sampling, an `i32` for fetching.
    pub const LEVEL: Self = Self(4);
    /// Two operands: the coordinates' derivatives along x and y.
    pub const GRADIENTS: Self = Self(8);
    /// `i32`s to add to the texel's position. They need not be constant.
    pub const OFFSET: Self = Self(16);
    /// Four operands: an offset for each texel of a gather.
    pub const FOUR_OFFSETS: Self = Self(32);
    /// The `i32` index of a sample.
    pub const SAMPLE: Self = Self(64);
    /// The least `f32` level.
    pub const MIN_LEVEL: Self = Self(128);

    /// Whether any of `inputs` is present.
    pub const fn has(self, inputs: Self) -> bool {
        self.0 & inputs.0 != 0
    }

    /// The operands that belong to one input, among the optional operands; none if it is absent.
    pub fn operands<T>(self, input: Self, optional: &[T]) -> &[T] {
        let count = |bits: u8| (bits.count_ones() + u32::from(bits >> 3 & 1) + 3 * u32::from(bits >> 5 & 1)) as usize;
        &optional[count(self.0 & (input.0 - 1))..][..count(self.0 & input.0)]
    }
}

impl std::ops::BitOr for Inputs {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// A direction on the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Axis {
    X,
    Y,
}

/// Whether a derivative is taken once for a quad, or for each of its rows and columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Precision {
    Default,
    Coarse,
    Fine,
}

/// An operation across the active lanes of a wave, on scalars or vectors. A mask is an `i32x4`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WaveOp {
    /// `() -> bool`
    IsFirstLane,
    /// `(bool) -> bool`
    Any,
    /// `(bool) -> bool`
    All,
    /// `(scalar) -> bool`
    AllEqual,
    /// `(bool) -> mask`
    Ballot,
    /// `(bool) -> i32`: the number of lanes in which it is true.
    Count,
    /// `(bool) -> i32`: the number of earlier lanes in which it is true.
    PrefixCount,
    /// `(T) -> T`: combines all lanes by a sum, product, minimum, maximum or bitwise operation.
    Reduce(Binary),
    /// `(T) -> T`: combines the earlier lanes.
    Prefix(Binary),
    /// `(T) -> mask`: the lanes that have the same value.
    Match,
    /// `(T, mask) -> T`: combines the earlier lanes that are in the mask.
    MaskedPrefix(Binary),
    /// `(T) -> T`: the value across the quad: 0 along x, 1 along y, 2 diagonally.
    QuadSwap(u8),
    /// `(T, i32) -> T`: the value in that lane of the quad.
    QuadRead,
}

/// A SPIR-V instruction that the IR has no other name for, such as those of ray tracing and geometry shaders.
///
/// If it ends a block in SPIR-V, as `OpIgnoreIntersectionKHR` does, the back end drops the rest of the region.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SpirvInstruction {
    /// Its number: a [`spirv::Op`], or an instruction of `set`.
    pub opcode: u32,
    /// The extended instruction set, such as `GLSL.std.450`.
    pub set: Option<String>,
    /// Its operands in SPIR-V.
    pub operands: Vec<SpirvOperand>,
    /// The type of its result. The operation's results are the scalars and vectors in it, in order.
    pub result: Option<Layout>,
    /// What it needs.
    pub requirements: Requirements,
}

/// An operand of a [`SpirvInstruction`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpirvOperand {
    /// The operation's next operand: a scalar, a vector or a handle.
    Value,
    /// The operation's next operands, which are the scalars and vectors of one object of this layout.
    Object(Layout),
    /// The operation's next operand, which points to an object of this layout.
    Pointer(Layout),
    /// The id of this type.
    Type(Layout),
    /// The id of the constant with this type and these bits.
    Constant(Layout, u64),
    /// A word.
    Literal(u32),
}
