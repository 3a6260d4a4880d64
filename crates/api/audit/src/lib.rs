//! The readers of `abreast-audit`'s input files. They are a library so that they can be fuzzed, and are no promised API.

#![forbid(unsafe_code)]

pub mod lines;
pub mod rules;
pub mod scheme;

/// A result whose error is a message for the user.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
