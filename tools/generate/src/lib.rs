//! A seeded generator of OpenCL C kernels, with their launch and inputs.
//!
//! Every kernel is valid, terminates, has no race and no undefined behaviour, and lets no NaN's payload reach its
//! output. So every device must leave the same bytes. Some kernels read out of range, which abreast defines as zero.

#![forbid(unsafe_code)]

mod case;
mod compare;
mod control;
mod expression;
mod generator;
mod machine;
mod memory;
mod reduce;
mod statement;
mod tree;
mod types;

pub use case::{Argument, Case, Input, Launch};
pub use compare::{Configuration, Difference, GANG_WIDTHS, compare};
pub use generator::generate;
pub use reduce::reduce;
