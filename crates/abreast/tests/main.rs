//! The public API, used as a program would.
