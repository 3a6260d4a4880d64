//! Turns a gang's vector code into AVX2 or AVX-512 machine code, and runs it.
//!
//! Each function goes through instruction selection (`select`), register allocation (`allocate`) and assembly
//! (`assemble`, with `encode`). `r15` points to the context and `rbp` to the gang's frame; a call keeps no other
//! register. The entry spills into its frame, so that gangs can take turns by changing `rbp`.

mod allocate;
mod assemble;
mod encode;
mod host;
mod listing;
mod machine;
mod opcode;
mod operand;
mod run;
mod select;
mod slow_path;
mod thunks;

use abreast_lanes::Target;

pub use assemble::{MachineCode, TooLarge, compile};
pub use run::{Executable, Inputs, Runner, Workspace};
pub use slow_path::Fault;

/// An instruction set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum InstructionSet {
    /// AVX2, with FMA, F16C, BMI1, BMI2 and LZCNT.
    Avx2,
    /// Those, and AVX-512 F, CD, VL, DQ and BW.
    Avx512,
}

impl InstructionSet {
    /// What the vectoriser may assume of it.
    pub fn target(self) -> Target {
        match self {
            Self::Avx2 => Target { register_bytes: 32, registers: 16, predication: false, full_arithmetic: false },
            Self::Avx512 => Target { register_bytes: 64, registers: 32, predication: true, full_arithmetic: true },
        }
    }

    /// Whether this CPU runs it.
    pub fn is_present(self) -> bool {
        #[cfg(target_arch = "x86_64")]
        {
            macro_rules! has {
                ($($feature:tt)*) => { $(std::arch::is_x86_feature_detected!($feature))&&* };
            }
            has!("avx2" "fma" "f16c" "bmi1" "bmi2" "lzcnt" "popcnt")
                && (self == Self::Avx2 || has!("avx512f" "avx512cd" "avx512vl" "avx512dq" "avx512bw"))
        }
        #[cfg(not(target_arch = "x86_64"))]
        false
    }
}
