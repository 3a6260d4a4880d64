//! Passes over the IR. They decide much of how fast compiled code runs, and are built to take little time themselves.
//!
//! A kernel goes through [`optimize`] (or, unoptimised, [`prepare`]) in pointer form, through `abreast-lower`, and through
//! [`optimize_flat`] once it is specialised for a launch. A shader goes through [`optimize`] alone.
//!
//! | pass | what it does |
//! |---|---|
//! | `expand` | Inlines what must be: all of a shader that does not explode, and whatever reaches a barrier or a wave operation |
//! | `promote` | Cuts private variables by byte range and turns them into SSA values; shares constant tables |
//! | `simplify` | In one walk: folding, algebra, known bits, value numbering, load forwarding, control flow, selects, bit idioms, unrolling, inlining by cost |
//! | `thread` | Moves a branch on `a && b` or `a || b` into the arm that computes `b` |
//! | `dead` | Removes what no effect depends on |
//! | `signatures` | Folds in arguments that all callers agree on; drops unused parameters and results |
//! | `meld` | For lanes that disagree on a switch: makes its arms' common accesses once, and its cheap arms selects |
//! | `hoist` | Moves invariant operations and reads out of loops |
//! | `carry` | Keeps a place that a loop updates in a register, and writes it once |
//! | `stretch` | For a CPU: unrolls loops that walk a row, or spreads a lone work-item's loop over the lanes |
//! | `accesses` | Merges neighbouring reads and writes; drops overwritten writes |
//! | `regroup` | For a CPU: lets the operand that is ready last join a sum last |
//! | `logic` | Makes three-input logic, for targets that have it |
//!
//! No pass changes the value of a float operation, and none turns a sum into an `Or` or widens an index: the CPU back
//! end reads strides from those.

#![forbid(unsafe_code)]

mod accesses;
mod calls;
mod carry;
mod copy;
mod dead;
mod edit;
mod expand;
mod hoist;
mod logic;
mod meld;
mod memory;
mod options;
mod pipeline;
mod promote;
mod regroup;
mod shader_inlining;
mod signatures;
mod simplify;
mod stretch;
mod thread;

pub use expand::TooLarge;
pub use options::{Lanes, Options, Target, Timings};
pub use pipeline::{optimize, optimize_flat, prepare};
