//! What a module may declare. The driver's answers come from these lists.

use spirv::Capability::{self, *};

/// Each version from 1.0 to this one is read.
pub const LATEST_MINOR_VERSION: u8 = 6;

/// The extended instruction sets that mean something. Those of debug information are passed over.
pub const INSTRUCTION_SETS: &[&str] = &["OpenCL.std"];

/// The extensions that are known. A module may declare others: what they add is refused where it is used.
pub const EXTENSIONS: &[&str] = &[
    "SPV_EXT_shader_atomic_float_add",
    "SPV_EXT_shader_atomic_float_min_max",
    "SPV_INTEL_subgroups",
    "SPV_KHR_bit_instructions",
    "SPV_KHR_expect_assume",
    "SPV_KHR_integer_dot_product",
    "SPV_KHR_linkonce_odr",
    "SPV_KHR_no_integer_wrap_decoration",
    "SPV_KHR_non_semantic_info",
    "SPV_KHR_subgroup_rotate",
    "SPV_KHR_uniform_group_instructions",
];

/// The capabilities whose instructions are all supported.
#[rustfmt::skip]
pub const CAPABILITIES: &[Capability] = &[
    Addresses, Linkage, Kernel, Vector16, Float16Buffer, Float16, Float64, Int8, Int16, Int64, Int64Atomics,
    GenericPointer, ImageBasic, ImageReadWrite, LiteralSampler, Sampled1D, Image1D, SampledBuffer, ImageBuffer,
    Groups, SubgroupDispatch, GroupNonUniform, GroupNonUniformVote, GroupNonUniformArithmetic, GroupNonUniformBallot,
    GroupNonUniformShuffle, GroupNonUniformShuffleRelative, GroupNonUniformClustered, GroupNonUniformRotateKHR,
    GroupUniformArithmeticKHR, SubgroupShuffleINTEL, SubgroupBufferBlockIOINTEL, SubgroupImageBlockIOINTEL,
    DotProduct, DotProductInput4x8Bit, DotProductInput4x8BitPacked, BitInstructions, ExpectAssumeKHR, UniformDecoration,
    AtomicFloat32AddEXT, AtomicFloat64AddEXT, AtomicFloat32MinMaxEXT, AtomicFloat64MinMaxEXT,
];

/// Those that only give hints or permissions, and those of which compilers declare more than a module uses.
#[rustfmt::skip]
const TOLERATED: &[Capability] = &[
    DotProductInputAll, DenormPreserve, SignedZeroInfNanPreserve, RoundingModeRTE, FloatControls2,
    OptNoneEXT, FPFastMathModeINTEL, FPMaxErrorINTEL, ArithmeticFenceEXT, MemoryAccessAliasingINTEL,
    UnstructuredLoopControlsINTEL, KernelAttributesINTEL, CacheControlsINTEL, RegisterLimitsINTEL,
    DebugInfoModuleINTEL, RuntimeAlignedAttributeALTERA, FPGALoopControlsALTERA, FPGAKernelAttributesINTEL,
    GlobalVariableHostAccessINTEL, ArbitraryPrecisionIntegersALTERA, VectorAnyINTEL,
];

pub(crate) fn allows(capability: Capability) -> bool {
    CAPABILITIES.contains(&capability) || TOLERATED.contains(&capability)
}
