//! Running x86-64 code on a host that is x86-64.

use std::arch::is_x86_feature_detected;

use abreast_cpu::Native;

use crate::X86;

pub fn is_present(set: X86) -> bool {
    macro_rules! has {
        ($($feature:tt)*) => { $(is_x86_feature_detected!($feature))&&* };
    }
    has!("avx2" "fma" "f16c" "bmi1" "bmi2" "lzcnt" "popcnt")
        && (set == X86::Avx2 || has!("avx512f" "avx512cd" "avx512vl" "avx512dq" "avx512bw"))
}

/// The floating-point state that kernels run in: round to nearest, subnormals kept, every exception masked.
const KERNEL_MXCSR: u64 = 0x1f80;

/// A function that takes the context and the frame.
type Call = unsafe extern "sysv64" fn(*mut u8, *mut u8);

unsafe extern "sysv64" fn slow_path(context: *mut u8, frame: *mut u8) {
    // SAFETY: only the thunk that stubs call has this function's address.
    unsafe { abreast_cpu::slow_path(context, frame) }
}

// Calls the trampoline, which is the third argument, with a stack that is aligned once that has pushed its six registers.
// Its frame then has the fixed size that unwind data needs.
#[cfg(windows)]
std::arch::global_asm!(
    ".globl abreast_x86_enter_aligned",
    ".seh_proc abreast_x86_enter_aligned",
    "abreast_x86_enter_aligned:",
    "push rbp",
    ".seh_pushreg rbp",
    "mov rbp, rsp",
    ".seh_setframe rbp, 0",
    ".seh_endprologue",
    "and rsp, -64",
    "sub rsp, 8",
    "call rdx",
    "lea rsp, [rbp]",
    "pop rbp",
    "ret",
    ".seh_endproc",
);

#[cfg(windows)]
unsafe extern "sysv64" {
    #[link_name = "abreast_x86_enter_aligned"]
    fn call(context: *mut u8, frame: *mut u8, trampoline: *const u8);
}

#[cfg(not(windows))]
unsafe fn call(context: *mut u8, frame: *mut u8, trampoline: *const u8) {
    // SAFETY: the trampoline is such a function.
    unsafe { std::mem::transmute::<*const u8, Call>(trampoline)(context, frame) }
}

pub struct SystemV;

impl Native for SystemV {
    fn slow_path(&self) -> usize {
        slow_path as Call as usize
    }

    /// The last four bytes are the state that the trampoline loads.
    fn saved(&self) -> [u64; 2] {
        [0, KERNEL_MXCSR << 32]
    }

    unsafe fn enter(&self, trampoline: *const u8, context: *mut u8, frame: *mut u8) {
        // SAFETY: the caller has prepared the trampoline's arguments.
        unsafe { call(context, frame, trampoline) }
    }

    fn finish_streaming(&self) {
        // SAFETY: every x86-64 CPU has this instruction.
        unsafe { std::arch::x86_64::_mm_sfence() };
    }
}
