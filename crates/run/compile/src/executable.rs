//! A built program, and its kernels.

use std::sync::Arc;

use abreast_builtins::Target;
use abreast_ir::{Kernel, Module};
use abreast_source::{Includes, Sources};
use once_cell::race::OnceBox;

use crate::object::{self, Linked, Preprocessed};
use crate::shader::{self, ComputeShader};
use crate::{Binary, BinaryKind, Driver, Error, Flat, Input, Language, Object, Options, compile, on_large_stack};

/// A program whose every source error has been reported. Clones share it.
#[derive(Clone)]
pub struct Executable(Arc<Built>);

struct Built {
    module: Module,
    sources: Arc<Sources>,
    options: Options,
    log: String,
    units: Vec<Arc<Preprocessed>>,
    shader: Option<Arc<ComputeShader>>,
    /// For each kernel and [`Target`]. Threads race to make each, so that the child of a `fork` never waits for one that it does not have.
    flat: Vec<[OnceBox<Arc<Flat>>; 2]>,
}

/// Builds a whole program from one unit.
pub fn build(input: Input<'_>, options: &Options, includes: &mut dyn Includes) -> Result<Executable, Error> {
    on_large_stack(|| match options.language {
        Language::OpenCl => {
            let driver = Driver::new(options.trace.as_ref());
            let executable = driver.time("front-end", || link(&[&compile(input, options, includes)?], options))?;
            driver.inspect("front-end", executable.module());
            Ok(executable)
        }
        Language::Hlsl => shader::build(input, options, includes),
    })
}

/// A unit's text after preprocessing.
pub fn preprocessed_text(input: Input<'_>, options: &Options, includes: &mut dyn Includes) -> Result<String, Error> {
    on_large_stack(|| match options.language {
        Language::OpenCl => object::preprocessed_text(input, options, includes),
        Language::Hlsl => shader::preprocessed_text(input, options, includes),
    })
}

/// A unit's typed syntax tree, for people to read.
pub fn syntax_tree_text(input: Input<'_>, options: &Options, includes: &mut dyn Includes) -> Result<String, Error> {
    on_large_stack(|| match options.language {
        Language::OpenCl => object::syntax_tree_text(input, options, includes),
        Language::Hlsl => shader::syntax_tree_text(input, options, includes),
    })
}

/// Links objects. Of `options`, only `check`, `check_float`, `unoptimized` and `relaxed_math` still matter.
pub fn link(objects: &[&Object], options: &Options) -> Result<Executable, Error> {
    let executable = on_large_stack(|| Object::library(objects).link(options)).map(Executable::of)?;
    // Only lowering can tell whether a kernel is past the limit, and the build must not succeed if one is.
    if executable.declared_bytes() > abreast_lower::MEMORY_LIMIT.into() {
        executable.kernels().try_for_each(|kernel| kernel.flat().map(drop))?;
    }
    Ok(executable)
}

impl Executable {
    /// The size of all its variables together.
    fn declared_bytes(&self) -> u64 {
        let module = self.module();
        let slots = module.functions.items.iter().flat_map(|function| &function.slots.items);
        slots.map(|slot| slot.size).chain(module.globals.items.iter().map(|global| global.size)).map(u64::from).sum()
    }

    /// Wraps the kernel that a compute shader has become.
    pub(crate) fn of_shader(
        module: Module,
        shader: ComputeShader,
        sources: Arc<Sources>,
        options: Options,
        log: String,
    ) -> Self {
        let (shader, flat) = (Some(Arc::new(shader)), vec![Default::default()]);
        Self(Arc::new(Built { module, sources, options, log, units: Vec::new(), shader, flat }))
    }

    fn of(Linked { module, sources, options, log, units }: Linked) -> Self {
        let flat = module.kernels.iter().map(|_| Default::default()).collect();
        Self(Arc::new(Built { module, sources, options, log, units, shader: None, flat }))
    }

    /// The compute shader that it was made from, if it is HLSL.
    pub fn shader(&self) -> Option<&Arc<ComputeShader>> {
        self.0.shader.as_ref()
    }

    /// The module as the front end made it. Its `kernels` are the program's.
    pub fn module(&self) -> &Module {
        &self.0.module
    }

    /// What gives meaning to its spans.
    pub fn sources(&self) -> &Sources {
        &self.0.sources
    }

    pub(crate) fn shared_sources(&self) -> Arc<Sources> {
        Arc::clone(&self.0.sources)
    }

    /// How it was built.
    pub fn options(&self) -> &Options {
        &self.0.options
    }

    /// The warnings.
    pub fn log(&self) -> &str {
        &self.0.log
    }

    /// Its program binary. Only OpenCL C has one.
    pub fn binary(&self) -> Option<Vec<u8>> {
        let saved: Vec<_> = self.0.units.iter().map(|unit| unit.save()).collect();
        (!saved.is_empty()).then(|| Binary::write(BinaryKind::Executable, &saved))
    }

    /// Its kernels, in the order of the source.
    pub fn kernels(&self) -> impl ExactSizeIterator<Item = CompiledKernel> + '_ {
        (0..self.0.flat.len()).map(|index| CompiledKernel { executable: self.clone(), index })
    }

    /// The kernel of this name.
    pub fn kernel(&self, name: &str) -> Option<CompiledKernel> {
        let index = self.module().kernels.iter().position(|kernel| kernel.name == name)?;
        Some(CompiledKernel { executable: self.clone(), index })
    }
}

/// One kernel of an [`Executable`], which it keeps alive.
#[derive(Clone)]
pub struct CompiledKernel {
    executable: Executable,
    index: usize,
}

impl CompiledKernel {
    /// The program that it is in.
    pub fn executable(&self) -> &Executable {
        &self.executable
    }

    /// Its place among the module's kernels.
    pub fn index(&self) -> usize {
        self.index
    }

    /// Its name and parameters.
    pub fn signature(&self) -> &Kernel {
        &self.executable.module().kernels[self.index]
    }

    /// Its optimised flat form, which the first call makes.
    pub fn flat(&self) -> Result<&Arc<Flat>, Error> {
        self.flat_for(Target::Any)
    }

    /// The same for an NVIDIA card, which has instructions for some math. HLSL keeps the CPU's bits, and so does a
    /// kernel whose exceptions are looked for.
    pub fn flat_for_card(&self) -> Result<&Arc<Flat>, Error> {
        let options = self.executable.options();
        self.flat_for(if options.language == Language::Hlsl || options.check_float {
            Target::Any
        } else {
            Target::Card
        })
    }

    fn flat_for(&self, target: Target) -> Result<&Arc<Flat>, Error> {
        let make = || Flat::new(&self.executable, self.index, target).map(|flat| Box::new(Arc::new(flat)));
        self.executable.0.flat[self.index][target as usize].get_or_try_init(|| on_large_stack(make))
    }
}
