//! Passes that keep the IR's form and only make it faster. They are built to take little time themselves.
//!
//! Each is a method of [`Optimizer`]. Their order is not here, but in each target's list in `abreast-compile`; what they
//! know comes from `abreast-analysis`, and what they choose from the target's [`Costs`](abreast_ir::Costs).
//!
//! No pass changes the value of a float operation, and none turns a sum into an `Or` or widens an index: the CPU back
//! end reads strides from those.

#![forbid(unsafe_code)]

mod accesses;
mod coarsen;
mod copy;
mod dead;
mod edit;
mod expand;
mod hoist;
mod if_convert;
mod logic;
mod meld;
mod optimizer;
mod options;
mod promote;
mod prune;
mod reassociate;
mod scalar_promotion;
mod shader_inlining;
mod signatures;
mod simplify;
mod sink;
mod spaces;
mod thread;
mod unroll;

pub use coarsen::Coarsening;
pub use expand::{TooLarge, inline_beside_polls, inline_required};
pub use optimizer::Optimizer;
pub use options::{Form, Gang, Options};
pub use signatures::Demands;
pub use spaces::{has_generic_pointers, infer_spaces};
