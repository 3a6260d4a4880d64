//! OpenCL's standard functions as IR. OpenCL C and SPIR-V name the same functions, so both front ends emit them here.
//!
//! Float math, images and `printf` are not here: each is one library operation, which `abreast-builtins` expands.

#![forbid(unsafe_code)]

pub mod arithmetic;
pub mod atomic;
mod base;
pub mod bytes;
pub mod memory;
mod scratch;
pub mod sub_group;
pub mod vector;
pub mod work_group;
pub mod work_item;

pub use base::Base;
pub use scratch::fit_scratch;

/// The sizes that a kernel may ask for its sub-groups. A warp has no room for more than 32.
pub const SUB_GROUP_SIZES: [u32; 4] = [4, 8, 16, 32];
/// The size in a kernel that asks for none: one AVX-512 register of words, two of AVX2, or half a warp.
pub const SUB_GROUP_SIZE: u32 = 16;
