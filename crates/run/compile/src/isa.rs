//! The instruction sets that there is a back end for.

use abreast_arm::Neon;
use abreast_cpu::Isa;
use abreast_x86::X86;

/// Each instruction set, whether or not this CPU has it. Of those that a CPU has, the first is the best.
pub static INSTRUCTION_SETS: &[&dyn Isa] = &[&X86::Avx512, &X86::Avx2, &Neon::Best];
