//! The AVX2 and AVX-512 instruction sets: registers, selection, encoding, the calling convention and costs.
//!
//! `r15` points to the context and `rbp` to the gang's frame. On every system, generated code and the host call each
//! other in the System V convention; on Windows the Rust compiler keeps the further registers that its own asks for.

mod assemble;
mod encode;
mod frame;
mod listing;
#[cfg(target_arch = "x86_64")]
mod native;
mod opcode;
mod select;
mod unwind;

use std::fmt;

use abreast_cpu::machine::{Class, RegisterSets};
use abreast_cpu::{Isa, Machine, MachineCode, UnwindTable};
use abreast_ir::Costs;
#[cfg(target_arch = "x86_64")]
use abreast_ir::DotProducts;
use abreast_lanes::code::Code;

use crate::encode::{CONTEXT, FRAME, RSP};

/// An instruction set of x86-64.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum X86 {
    /// AVX2, with FMA, F16C, BMI1, BMI2 and LZCNT.
    Avx2,
    /// Those, and AVX-512 F, CD, VL, DQ and BW. VNNI is used if the host has it.
    Avx512,
}

const AVX_512: Costs = Costs {
    register_bytes: 64,
    registers: 32,
    predication: true,
    fast_gathers: true,
    full_arithmetic: true,
    float_extremes: true,
    compared_extremes: true,
    three_input_logic: true,
    permuted_registers: 2,
    packed_arithmetic: true,
    ..Costs::CPU
};

fn avx_512_of_host() -> &'static Costs {
    #[cfg(target_arch = "x86_64")]
    if std::arch::is_x86_feature_detected!("avx512vnni") {
        // Only AMD's have SSE4a, and their gathers are microcode.
        return match std::arch::is_x86_feature_detected!("sse4a") {
            true => &Costs { dot_products: DotProducts::Mixed, fast_gathers: false, ..AVX_512 },
            false => &Costs { dot_products: DotProducts::Mixed, ..AVX_512 },
        };
    }
    &AVX_512
}

impl Isa for X86 {
    fn name(&self) -> &'static str {
        match self {
            Self::Avx2 => "avx2",
            Self::Avx512 => "avx512",
        }
    }

    fn title(&self) -> &'static str {
        match self {
            Self::Avx2 => "AVX2",
            Self::Avx512 => "AVX-512",
        }
    }

    fn costs(&self) -> &'static Costs {
        match self {
            Self::Avx2 => &Costs {
                register_bytes: 32,
                registers: 16,
                permuted_registers: 1,
                packed_arithmetic: true,
                ..Costs::CPU
            },
            Self::Avx512 => avx_512_of_host(),
        }
    }

    fn registers(&self) -> RegisterSets {
        let general = 0xffff & !(1 << RSP | 1 << FRAME | 1 << CONTEXT);
        match self {
            Self::Avx2 => [general, 0xffff, 0],
            // `k0` in an instruction means no mask.
            Self::Avx512 => [general, u32::MAX, 0xfe],
        }
    }

    fn register_name(&self, class: Class, register: u8) -> String {
        listing::register_name(*self, class, register)
    }

    fn select(&'static self, code: Code) -> Machine {
        Machine::select(self, code, select::select)
    }

    fn disassemble(&self, bytes: &[u8], start: u32, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        listing::disassemble(bytes, start, out)
    }

    fn unwind_table(&self, code: &MachineCode, position: u32) -> UnwindTable {
        unwind::table(code, position)
    }

    #[cfg(target_arch = "x86_64")]
    fn native(&self) -> Option<&'static dyn abreast_cpu::Native> {
        native::is_present(*self).then_some(&native::SystemV)
    }
}
