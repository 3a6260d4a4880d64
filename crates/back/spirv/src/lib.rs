//! Turns the entry points of an IR module into SPIR-V for Vulkan, and describes their interface.
//!
//! Needs the pointer form, with the slots that held handles promoted and no call that returns a handle or a pointer. A
//! module that SPIR-V cannot express gives a diagnostic and no output.

#![forbid(unsafe_code)]

mod bindings;
mod capabilities;
mod emit;
mod locations;
mod marks;
mod options;
pub mod reflect;
mod survey;
mod switches;
mod writer;

use abreast_ir::Module;
use abreast_source::{Diagnostic, Diagnostics, Sources};

pub use options::{
    BindingOptions, Convention, DebugOptions, Denormals, Heap, Options, ResourceClass, Shift, Slot, Version,
};
pub use reflect::Reflection;

/// A SPIR-V module.
#[derive(Clone, Debug, PartialEq)]
pub struct Output {
    /// Its words.
    pub words: Vec<u32>,
    /// What a host needs to know about it.
    pub reflection: Reflection,
}

/// Compiles all of the module's entry points into one SPIR-V module.
pub fn compile(module: &Module, options: &Options, sources: &Sources, diagnostics: &mut Diagnostics) -> Option<Output> {
    let module = &*switches::split(module);
    let survey = survey::Survey::of(module);
    let mut version = options.version.unwrap_or(Version::V1_0);
    loop {
        let mut attempt = emit::module(module, &survey, options, version, sources);
        match attempt.later_version {
            // The version decides how buffers and interfaces are declared, so the whole module is written again.
            Some((needed, ..)) if options.version.is_none() || options.may_raise_version => version = needed,
            later => {
                if let Some((needed, feature, span)) = later {
                    let error = Diagnostic::error(span, format!("{feature} needs SPIR-V {needed}, not {version}"));
                    attempt.errors.push(error.with_help(format!("target {}", needed.environment())));
                }
                let output = attempt.errors.is_empty().then_some(attempt.output);
                attempt.errors.into_iter().for_each(|error| diagnostics.push(error));
                return output;
            }
        }
    }
}
