//! The recipes for HLSL: to SPIR-V, and to a kernel for the devices that run one.

#[cfg(feature = "jit")]
mod compute;
mod flags;
mod options;
mod products;

use abreast_ir::Module;
use abreast_source::{Config, Diagnostics, Dialect, Includes, Sources, Token};
use abreast_spirv::DebugOptions;
pub use abreast_spirv::{Slot, Version, reflect};

#[cfg(feature = "jit")]
pub(crate) use compute::build;
#[cfg(feature = "jit")]
pub use compute::{Bound, ComputeShader, Limits};
pub use flags::{FlagError, Job, Product, Request, Tool};
pub use options::ShaderOptions;
pub use products::Made;

use crate::{Driver, Error, ErrorKind, Input, Options, on_large_stack, targets};

/// A shader compiled to SPIR-V.
#[derive(Clone, Debug, PartialEq)]
pub struct Shader {
    /// The SPIR-V.
    pub words: Vec<u32>,
    /// Its entry points, resources and constants.
    pub reflection: reflect::Reflection,
    /// The warnings, as text.
    pub warnings: String,
    /// The files that it included.
    pub included_files: Vec<String>,
}

impl Shader {
    /// The SPIR-V as a file holds it.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.words.iter().map(|word| word.to_le_bytes()).collect::<Vec<_>>().into_flattened()
    }
}

/// Compiles HLSL to SPIR-V.
pub fn spirv(input: Input<'_>, options: &Options, includes: &mut dyn Includes) -> Result<Shader, Error> {
    Unit::run(input, &shader_options(input, options)?, includes, Unit::spirv)
}

/// The optimised IR that SPIR-V is written from, for people to read.
pub fn ir_text(input: Input<'_>, options: &Options, includes: &mut dyn Includes) -> Result<String, Error> {
    Unit::run(input, &shader_options(input, options)?, includes, |unit| {
        let mut module = unit.module(Default::default())?;
        if !unit.options.unoptimized {
            targets::spirv::optimize(unit.driver(), &mut module, &mut unit.diagnostics)?;
        }
        Some(module.to_string())
    })
}

/// The text after preprocessing.
pub fn preprocessed_text(input: Input<'_>, options: &Options, includes: &mut dyn Includes) -> Result<String, Error> {
    Unit::run(input, &shader_options(input, options)?, includes, |unit| Some(unit.text()))
}

/// The typed syntax tree, for people to read.
pub fn syntax_tree_text(input: Input<'_>, options: &Options, includes: &mut dyn Includes) -> Result<String, Error> {
    Unit::run(input, &shader_options(input, options)?, includes, |unit| Some(unit.program()?.to_string()))
}

fn shader_options(input: Input<'_>, options: &Options) -> Result<ShaderOptions, Error> {
    ShaderOptions::new(input, options).map_err(|message| Error::new(ErrorKind::Options, message))
}

/// A shader on its way through the compiler. A step that gives `None` has reported why.
struct Unit<'a> {
    options: &'a ShaderOptions,
    sources: Sources,
    tokens: Vec<Token>,
    diagnostics: Diagnostics,
}

impl<'a> Unit<'a> {
    /// Preprocesses the input, and takes it through `steps`.
    fn run<T>(
        input: Input<'_>,
        options: &'a ShaderOptions,
        includes: &mut dyn Includes,
        steps: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Result<T, Error> {
        on_large_stack(|| {
            let mut sources = Sources::new();
            let mut diagnostics = Diagnostics::with_warnings(abreast_hlsl::WARNINGS, &options.warnings);
            options.remarks.iter().for_each(|remark| diagnostics.warning(Default::default(), remark));
            let file = sources.add(input.name, input.text);
            let spirv_version = (1, options.spirv.version.unwrap_or(Version::V1_0) as u32);
            let config = Config {
                dialect: Dialect::Hlsl,
                predefined: &(abreast_hlsl::predefined(&options.language, spirv_version) + &options.preamble.concat()),
                defines: &options.defines,
                undefines: &options.undefines,
                include_dirs: &options.include_dirs,
                headers: input.headers,
                expands_before_pasting: options.expands_before_pasting,
                ..Config::default()
            };
            let tokens = abreast_source::preprocess(&mut sources, file, &config, includes, &mut diagnostics);
            let mut unit = Self { options, sources, tokens, diagnostics };
            let result = unit.check().and_then(|()| steps(&mut unit));
            result.ok_or_else(|| Error::all(ErrorKind::Source, &unit.diagnostics, &unit.sources))
        })
    }

    /// Stops at errors, which flags may have made of warnings.
    fn check(&self) -> Option<()> {
        (!self.diagnostics.has_errors()).then_some(())
    }

    fn driver(&self) -> Driver<'a> {
        Driver::new(self.options.trace.as_ref())
    }

    fn text(&self) -> String {
        abreast_source::print_tokens(&self.sources, &self.tokens)
    }

    fn program(&mut self) -> Option<abreast_hlsl::Program> {
        let program = abreast_hlsl::parse(&self.sources, &self.tokens, &self.options.language, &mut self.diagnostics);
        self.check().and(program)
    }

    fn module(&mut self, detail: abreast_hlsl::Detail) -> Option<Module> {
        let driver = self.driver();
        let program = driver.time("parse", || self.program())?;
        let mut module = driver.time("front-end", || abreast_hlsl::lower(&program, detail, &mut self.diagnostics));
        if let Some(Err(message)) = module.as_mut().map(|module| self.options.specialize(&mut module.shaders.constants))
        {
            self.diagnostics.error(Default::default(), message);
        }
        self.check().and(module).inspect(|module| driver.inspect("front-end", module))
    }

    fn spirv(&mut self) -> Option<Shader> {
        let mut options = self.options.spirv.clone();
        if self.options.strips_debug {
            (options.debug, options.strip_names) = (Default::default(), true);
        }
        self.spirv_with(options)
    }

    /// The shader with its debug information, which is that of `-Zi` if the flags ask for none.
    fn debug_spirv(&mut self) -> Option<Shader> {
        let mut options = self.options.spirv.clone();
        if !options.debug.files {
            options.debug = DebugOptions::lines();
        }
        // The shader itself has given the same warnings.
        let given = self.diagnostics.clone();
        self.spirv_with(options).inspect(|_| self.diagnostics = given)
    }

    /// What a debugger needs survives optimisation as notes.
    fn spirv_with(&mut self, mut options: abreast_spirv::Options) -> Option<Shader> {
        options.shader_model = Some(self.options.language.shader_model);
        let module = self.module(self.options.detail(&options))?;
        let output = targets::spirv::compile(self.driver(), module, &options, &self.sources, &mut self.diagnostics)?;
        self.check()?;
        let (warnings, included_files) =
            (self.diagnostics.render(&self.sources), self.sources.included_files().to_vec());
        Some(Shader { words: output.words, reflection: output.reflection, warnings, included_files })
    }
}
