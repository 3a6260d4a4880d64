//! The NEON instruction set of 64-bit ARM: registers, selection, encoding, the calling convention and costs.
//!
//! It needs only ARMv8.0, and uses the later atomic instructions (LSE) and dot products where the CPU has them. Memory
//! is weakly ordered there, so every atomic operation acquires and releases, and a fence is `dmb ish`.

mod assemble;
mod encode;
mod frame;
mod immediate;
mod listing;
#[cfg(target_arch = "aarch64")]
mod native;
mod opcode;
mod select;

use std::fmt;

use abreast_cpu::machine::{Class, RegisterSets};
use abreast_cpu::{Isa, Machine};
use abreast_ir::{Costs, DotProducts};
use abreast_lanes::code::Code;

/// NEON, by the later instructions that it uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Neon {
    /// Atomic operations and dot products are single instructions, unless this CPU is an ARM without them.
    Best,
    /// Only what every CPU has. An atomic operation is a loop of exclusive loads and stores.
    Baseline,
}

const NEON: Costs = Costs {
    register_bytes: 16,
    registers: 32,
    full_arithmetic: true,
    saturating_conversions: true,
    float_extremes: true,
    bit_counts: true,
    permuted_registers: 4,
    packed_arithmetic: true,
    weak_ordering: true,
    ..Costs::CPU
};

impl Neon {
    fn has_lse(self) -> bool {
        #[cfg(target_arch = "aarch64")]
        if !std::arch::is_aarch64_feature_detected!("lse") {
            return false;
        }
        self == Self::Best
    }

    fn has_dot_products(self) -> bool {
        #[cfg(target_arch = "aarch64")]
        if !std::arch::is_aarch64_feature_detected!("dotprod") {
            return false;
        }
        self == Self::Best
    }
}

impl Isa for Neon {
    fn name(&self) -> &'static str {
        "neon"
    }

    fn title(&self) -> &'static str {
        "NEON"
    }

    fn costs(&self) -> &'static Costs {
        if self.has_dot_products() { &Costs { dot_products: DotProducts::Alike, ..NEON } } else { &NEON }
    }

    fn registers(&self) -> RegisterSets {
        [encode::GENERAL_REGISTERS, u32::MAX, 0]
    }

    fn register_name(&self, class: Class, register: u8) -> String {
        format!("{}{register}", if class == Class::General { 'x' } else { 'v' })
    }

    fn select(&'static self, code: Code) -> Machine {
        Machine::select(self, code, |builder| select::select(builder, self.has_lse()))
    }

    fn disassemble(&self, bytes: &[u8], start: u32, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        listing::disassemble(bytes, start, out)
    }

    #[cfg(target_arch = "aarch64")]
    fn native(&self) -> Option<&'static dyn abreast_cpu::Native> {
        Some(&native::Aapcs)
    }
}
