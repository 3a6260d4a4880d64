//! A built program.

use abreast_compile::{Executable, Options, spirv};
use abreast_runtime::Variables;

use crate::{Device, Error, ErrorKind, Kernel, Result, Source};

/// A program that has been checked. A kernel's code is made when the kernel is first launched. Its kernels, and those of
/// its clones, share its program-scope variables.
#[derive(Clone)]
pub struct Program(Executable, Variables);

impl Source {
    /// Builds the program, and reports every error in it.
    pub fn build(&self) -> Result<Program> {
        let trace = self.options.trace.clone().or_else(abreast_runtime::trace_from_environment);
        let options = Options { trace, ..self.options.clone() };
        let executable = match &self.spirv {
            Some(bytes) => {
                let refuse = |error| {
                    abreast_compile::Error::new(abreast_compile::ErrorKind::Source, format!("{}: {error}", self.name))
                };
                abreast_compile::build_spirv(&self.name, spirv::Binary::new(bytes).map_err(refuse)?, &options)?
            }
            None => self.feed(|input, _, includes| abreast_compile::build(input, &options, includes))?,
        };
        Ok(Program(executable, Variables::default()))
    }

    /// The text after preprocessing.
    pub fn preprocessed(&self) -> Result<String> {
        self.feed(abreast_compile::preprocessed_text)
    }

    /// The typed syntax tree, for people to read.
    pub fn syntax_tree(&self) -> Result<String> {
        self.feed(abreast_compile::syntax_tree_text)
    }
}

impl Program {
    /// The warnings of its build, as text.
    pub fn warnings(&self) -> &str {
        self.0.log()
    }

    /// The names of its kernels, in the order of the source.
    pub fn kernel_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.module().kernels.iter().map(|kernel| kernel.name.as_str())
    }

    /// A kernel on a device. Keep it for further launches, since it holds the generated code.
    pub fn kernel(&self, name: &str, device: Device) -> Result<Kernel> {
        let Some(compiled) = self.0.kernel(name) else {
            let names = self.kernel_names().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");
            let known = if names.is_empty() { "none" } else { &names };
            return Err(Error::new(
                ErrorKind::NotFound,
                format!("there is no kernel `{name}`; the program has {known}"),
            ));
        };
        Ok(Kernel(device.0.kernel_sharing(compiled, &self.1)))
    }
}

impl std::fmt::Debug for Program {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Program").field(&self.kernel_names().collect::<Vec<_>>()).finish()
    }
}
