//! Measures the math library through the public API: its errors against MPFR, and its speed against SLEEF.
//!
//! Both are loaded at run time, so building needs neither.

mod arguments;
mod catalog;
mod measure;
mod mpfr;
mod real;
#[cfg(target_arch = "x86_64")]
pub mod speed;

pub use arguments::samples;
pub use catalog::{FUNCTIONS, Function};
pub use measure::{Worst, evaluate, measure, sweep};
pub use mpfr::Mpfr;
pub use real::Real;

/// A result whose error is fit to show to a person.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
