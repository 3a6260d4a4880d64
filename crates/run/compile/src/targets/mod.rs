//! Each target's whole list of passes.
//!
//! | target | its passes |
//! |---|---|
//! | SPIR-V | [`spirv`] |
//! | A CPU | [`flat`], once for a kernel; then [`cpu`], for each kind of launch |
//! | An NVIDIA card | [`flat`]; then [`cuda`] |
//! | The interpreter | [`flat`]; then [`interp`] |
//!
//! [`middle`] has the runs of the optimiser that they share.

#[cfg(feature = "jit")]
pub mod cpu;
#[cfg(feature = "jit")]
pub mod cuda;
#[cfg(feature = "jit")]
pub mod flat;
#[cfg(feature = "jit")]
pub mod interp;
pub mod middle;
pub mod spirv;
