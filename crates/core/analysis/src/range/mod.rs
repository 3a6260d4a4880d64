//! The bounds and the known bits of integers.
//!
//! A [`Range`] is the fact, and [`Range::of`] says what each operation does to it; the simplifier uses that as it goes.
//! [`Ranges`] finds the facts of a whole program, following conditions, induction variables and calls.

mod conditions;
mod domain;
mod induction;
mod quotient;
mod solver;
mod transfer;

pub use self::domain::{Fact, Range};
pub(crate) use self::quotient::as_quotient;
pub use self::solver::{Environment, Ranges};
