//! Passes and analyses over the IR.

#![forbid(unsafe_code)]

pub mod lower;
