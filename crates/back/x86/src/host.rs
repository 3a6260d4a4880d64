//! What generated code and the host exchange. It lies just below the context.

use std::mem::offset_of;

use crate::encode::{CONTEXT, Rm, at};

/// The number that stands for a flush where that of a check would.
pub const FLUSH: u32 = u32::MAX;

/// The floating-point state that kernels run in: round to nearest, subnormals kept, every exception masked.
pub const KERNEL_MXCSR: u32 = 0x1f80;

#[repr(C, align(64))]
pub struct Host {
    /// A failed window's offset, origin, guarded index and active lanes.
    pub details: [u64; 4],
    /// Its number.
    pub check: u32,
    /// Whether writes wait in the bounce buffer.
    pub pending: u32,
    /// The address that the slow path gives.
    pub result: *mut u8,
    /// The slow path. It takes the context and the frame.
    pub slow_path: unsafe extern "C" fn(*mut u8, *mut u8),
    /// The slow path's own state.
    pub state: *mut (),
    /// The caller's stack pointer.
    pub stack: usize,
    pub caller_mxcsr: u32,
    pub kernel_mxcsr: u32,
}

const fn below(offset: usize) -> i32 {
    offset as i32 - size_of::<Host>() as i32
}

pub fn detail(index: usize) -> Rm {
    at(CONTEXT, below(offset_of!(Host, details) + 8 * index))
}

macro_rules! fields {
    ($($name:ident)*) => {$(
        pub fn $name() -> Rm {
            at(CONTEXT, below(offset_of!(Host, $name)))
        }
    )*};
}

fields!(check pending result slow_path stack caller_mxcsr kernel_mxcsr);
