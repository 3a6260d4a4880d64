//! A seeded generator of OpenCL C kernels, with their launches and inputs.
//!
//! Every kernel is valid, terminates, has no race, and lets no NaN's payload reach its output. So every device must
//! leave the same bytes. Some kernels do two things that C leaves undefined and abreast defines: they read out of range,
//! or reach private memory at any byte offset.

#![forbid(unsafe_code)]

mod case;
mod clock;
mod compare;
mod configuration;
mod control;
mod coverage;
mod expression;
mod filters;
mod generator;
mod groups;
mod launches;
mod machine;
mod math;
mod memory;
mod reduce;
mod rows;
mod statement;
mod tree;
mod types;
mod waits;

pub use case::{Argument, Case, Grid, Input, Launch};
pub use compare::{Difference, compare};
pub use configuration::{Configuration, GANG_WIDTHS};
pub use coverage::Coverage;
pub use generator::generate;
pub use reduce::reduce;
