//! Makes a kernel find its own bugs, with ordinary IR that every back end can run.
//!
//! [`Checks`] is `--check`: stray accesses, races, uninitialised values and divergent barriers. [`Exceptions`] is
//! `--check-float`. Each has one step before optimisation, in pointer form, and one after flattening.

#![forbid(unsafe_code)]

mod checks;
mod exceptions;

pub use checks::{Bug, Checks, Finding, Site};
pub use exceptions::{Exception, Exceptions, Raised};
