//! What generated code and the host exchange. It lies just below the context; the constants are offsets from there.

use std::mem::offset_of;

/// The number that stands for a flush where that of a check would.
pub(crate) const FLUSH: u32 = u32::MAX;

#[repr(C, align(64))]
pub(crate) struct Host {
    /// A failed window's offset, origin, guarded index and active lanes.
    pub details: [u64; 4],
    /// Its number.
    pub check: u32,
    /// Whether writes wait in the bounce buffer.
    pub pending: u32,
    /// The address that the slow path gives.
    pub result: *mut u8,
    /// The slow path. It takes the context and the frame.
    pub slow_path: usize,
    /// The slow path's own state.
    pub state: *mut (),
    /// The trampoline's own.
    pub saved: [u64; 2],
}

const fn below(offset: usize) -> i32 {
    offset as i32 - size_of::<Host>() as i32
}

pub(crate) const DETAILS: i32 = below(offset_of!(Host, details));
pub(crate) const CHECK: i32 = below(offset_of!(Host, check));
pub(crate) const RESULT: i32 = below(offset_of!(Host, result));

/// 32 bits that are not zero while writes wait in the bounce buffer.
pub const PENDING: i32 = below(offset_of!(Host, pending));
/// The address that [`crate::Native::slow_path`] gave.
pub const SLOW_PATH: i32 = below(offset_of!(Host, slow_path));
/// 16 bytes in which the trampoline may keep its caller's state.
pub const SAVED: i32 = below(offset_of!(Host, saved));
