//! Checks the built-in library against references: MPFR, the specification's formulas, and C's `printf`.

mod conversions;
mod formats;
mod math;
mod print;
mod sampling;

use abreast::Device;

/// The devices that promise the same bits: each of the CPU's instruction sets, CUDA and the interpreter.
fn devices() -> Vec<Device> {
    Device::all().into_iter().filter(|device| !device.id().starts_with("vulkan")).collect()
}
