//! The runtime, and the parts of the compile crate that only a launch can check.

mod card;
mod host;
mod pool;
