//! Tests of the driver, called as a program calls it: through the system's ICD loader.

#![allow(clippy::undocumented_unsafe_blocks, reason = "each is a call of the C API")]

mod driver {
    #[macro_use]
    mod support;

    mod events;
    mod kernels;
    mod memory;
    mod process;
    mod programs;
}
