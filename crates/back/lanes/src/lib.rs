//! Turns one work-item's IR into a gang's vector code.
//!
//! A work-item is a SIMD lane, and a *gang* is the work-items that run together. [`survey`] reads a flat program and
//! suggests a width; the caller settles a [`Plan`] for its launch; [`vectorize`] then produces [`code`] that has
//! masks in place of divergent control flow, a check on every access that needs one, and only operations that the
//! [`Target`] has. That code runs on a workspace laid out as [`context`] says.

#![forbid(unsafe_code)]

mod analysis;
pub mod check;
pub mod code;
pub mod context;
mod emit;
mod flatten;
mod plan;
mod schedule;
mod survey;
mod sweep;
mod vectorize;
mod waterfall;

pub use plan::{Gangs, Plan, Target};
pub use survey::{Survey, survey};
pub use vectorize::vectorize;
