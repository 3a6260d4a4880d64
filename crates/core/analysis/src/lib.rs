//! Facts about IR. Each has one owner here: a pass asks, and never keeps a guess or a count of its own.
//!
//! | module | what it finds |
//! |---|---|
//! | [`calls`] | Who calls whom, and what a call may do |
//! | [`floats`] | The bounds of floats |
//! | [`labels`] | Where jumps go |
//! | [`loops`] | Nesting, induction variables, counted loops and trip counts |
//! | [`memory`] | Where an access goes, and whether two may touch the same bytes |
//! | [`range`] | The bounds and the known bits of integers |
//! | [`uniformity`] | How values differ between lanes, and where lanes part |
//! | [`usage`] | What a whole program observes and touches |
//! | [`waiting`] | Loops that may wait for another work-item |
//!
//! Nothing here changes the IR, and a fact holds until something else does. All are proofs but a
//! [`LikelyStride`](uniformity::LikelyStride) and a [forecast](loops::Trips), which are types of their own.

#![forbid(unsafe_code)]

pub mod calls;
pub mod floats;
pub mod labels;
pub mod loops;
pub mod memory;
pub mod range;
pub mod uniformity;
pub mod usage;
pub mod waiting;
