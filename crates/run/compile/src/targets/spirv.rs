//! From a shader's IR to SPIR-V.

use abreast_ir::{Module, Remarks};
use abreast_opt::{Form, Options};
use abreast_source::{Diagnostics, Sources};
use abreast_spirv::Output;

use super::middle;
use crate::Driver;

/// Inlines what must be, or reports why it cannot be.
#[cfg(feature = "jit")]
pub(crate) fn prepare(driver: Driver, module: &mut Module, diagnostics: &mut Diagnostics) -> Option<()> {
    let outcome = middle::prepare(driver, module, Form::Shader);
    outcome.map_err(|error| diagnostics.error(error.span, error.to_string())).ok()
}

/// For the Vulkan device: guards what a driver would not, and optimises that.
#[cfg(feature = "jit")]
pub(crate) fn guard(
    driver: Driver,
    module: &mut Module,
    limits: abreast_lower::shader::Limits,
    diagnostics: &mut Diagnostics,
) -> Option<()> {
    prepare(driver, module, diagnostics)?;
    driver.run("guard", module, |module| abreast_lower::shader::guard(module, limits));
    optimize(driver, module, diagnostics)
}

/// Optimises a shader, or reports why it cannot be.
pub(crate) fn optimize(driver: Driver, module: &mut Module, diagnostics: &mut Diagnostics) -> Option<()> {
    let outcome = middle::optimize(driver, module, Options::generic(Form::Shader, false), &mut Remarks::default());
    outcome.map_err(|error| diagnostics.error(error.span, error.to_string())).ok()
}

/// SPIR-V is always optimised: a resource that passes through variables and branches has no other way into it.
pub(crate) fn compile(
    driver: Driver,
    mut module: Module,
    options: &abreast_spirv::Options,
    sources: &Sources,
    diagnostics: &mut Diagnostics,
) -> Option<Output> {
    optimize(driver, &mut module, diagnostics)?;
    emit(driver, &module, options, sources, diagnostics)
}

/// Encodes a shader that is optimised.
pub(crate) fn emit(
    driver: Driver,
    module: &Module,
    options: &abreast_spirv::Options,
    sources: &Sources,
    diagnostics: &mut Diagnostics,
) -> Option<Output> {
    driver.time("spirv", || abreast_spirv::compile(module, options, sources, diagnostics))
}
