//! Running NEON code on a host that is 64-bit ARM.

use abreast_cpu::Native;

/// A function that takes the context and the frame.
type Call = unsafe extern "C" fn(*mut u8, *mut u8);

unsafe extern "C" fn slow_path(context: *mut u8, frame: *mut u8) {
    // SAFETY: only the thunk that stubs call has this function's address.
    unsafe { abreast_cpu::slow_path(context, frame) }
}

/// ARM's procedure call standard, in which all systems agree on what two pointers need.
pub struct Aapcs;

impl Native for Aapcs {
    fn slow_path(&self) -> usize {
        slow_path as Call as usize
    }

    unsafe fn enter(&self, trampoline: *const u8, context: *mut u8, frame: *mut u8) {
        // SAFETY: the trampoline is such a function, and the caller has prepared its arguments. Another core may have
        // written it, so this one first drops the instructions that it has fetched ahead.
        unsafe {
            std::arch::asm!("isb", options(nostack, preserves_flags));
            std::mem::transmute::<*const u8, Call>(trampoline)(context, frame);
        }
    }
}
