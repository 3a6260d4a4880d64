//! Turns one work-item's IR into a gang's vector code.
//!
//! A work-item is a SIMD lane, and a *gang* is the work-items that run together. [`survey`] reads a flat program and
//! suggests a width; the caller settles a [`Plan`] for its launch; [`vectorize`] then produces [`code`] that has
//! masks in place of divergent control flow, a check on every access that needs one, and only operations that the
//! target has. [`sweep`], [`untranspose`], [`sink`] and [`schedule`] improve it.
//! It runs on a workspace laid out as [`context`] says.

#![forbid(unsafe_code)]

pub mod check;
pub mod code;
pub mod context;
mod emit;
mod ids;
mod instances;
mod plan;
mod print;
mod schedule;
mod sink;
mod survey;
mod sweep;
mod untranspose;
mod vectorize;
mod verify;

pub use plan::{Gangs, Plan};
pub use schedule::schedule;
pub use sink::sink;
pub use survey::{Survey, survey};
pub use sweep::sweep;
pub use untranspose::untranspose;
pub use vectorize::vectorize;
