//! The bits of a sampler argument: OpenCL C's `CLK_` bits, and above them the test of a comparison sampler.

/// Coordinates run from 0 to 1.
pub const NORMALIZED: u32 = 1;
/// The bits of the address mode.
pub const ADDRESSING: u32 = 0xe;
/// The address mode that repeats the texels on the edge.
pub const CLAMP_TO_EDGE: u32 = 2;
/// The filter that takes one texel.
pub const NEAREST: u32 = 0x10;
/// The filter that blends neighbours.
pub const LINEAR: u32 = 0x20;

/// The first bit of the test. A test has a bit each for less, equal and greater, as `VkCompareOp` has.
pub const COMPARISON_SHIFT: u32 = 8;
/// The test of a sampler that names none. Every test is stored as its difference from this one.
pub const LESS_EQUAL: u32 = 0b011;

/// The bits that stand for a test.
pub const fn with_comparison(test: u32) -> u32 {
    (test ^ LESS_EQUAL) << COMPARISON_SHIFT
}

/// The test in a sampler's bits.
pub const fn comparison(bits: u32) -> u32 {
    (bits >> COMPARISON_SHIFT ^ LESS_EQUAL) & 0b111
}
