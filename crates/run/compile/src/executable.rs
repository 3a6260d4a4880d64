//! A built program, and its kernels.

use std::sync::Arc;

use abreast_builtins::Target;
use abreast_ir::{Convention, Global, GlobalId, IdVec, Kernel, Module};
use abreast_source::{Includes, Sources};
use once_cell::race::OnceBox;

use crate::object::{self, Inputs, Linked};
use crate::shader::{self, ComputeShader};
use crate::{
    Binary, BinaryKind, Driver, Error, Flat, Input, Language, Object, Options, compile, compile_spirv, on_large_stack,
    spirv,
};

/// A program whose every source error has been reported. Clones share it.
#[derive(Clone)]
pub struct Executable(Arc<Built>);

struct Built {
    module: Module,
    sources: Arc<Sources>,
    options: Options,
    log: String,
    inputs: Inputs,
    variables: IdVec<GlobalId, Global>,
    shader: Option<Arc<ComputeShader>>,
    /// For each kernel and [`Target`]. Threads race to make each, so that the child of a `fork` never waits for one that it does not have.
    flat: Vec<[OnceBox<Arc<Flat>>; 3]>,
}

/// Builds a whole program from one unit.
pub fn build(input: Input<'_>, options: &Options, includes: &mut dyn Includes) -> Result<Executable, Error> {
    match options.language {
        Language::OpenCl => build_opencl(input, options, includes),
        Language::Hlsl => on_large_stack(|| shader::build(input, options, includes)),
    }
}

/// As [`build`], for OpenCL C. A program that calls only this is linked without the HLSL front end.
pub fn build_opencl(input: Input<'_>, options: &Options, includes: &mut dyn Includes) -> Result<Executable, Error> {
    on_large_stack(|| {
        let driver = Driver::new(options.trace.as_ref());
        let executable = driver.time("front-end", || link(&[&compile(input, options, includes)?], options))?;
        driver.inspect("front-end", executable.module());
        Ok(executable)
    })
}

/// Builds a whole program from one module of SPIR-V.
pub fn build_spirv(name: &str, binary: spirv::Binary, options: &Options) -> Result<Executable, Error> {
    let driver = Driver::new(options.trace.as_ref());
    let executable = driver.time("front-end", || link(&[&compile_spirv(name, binary, options)?], options))?;
    on_large_stack(|| {
        driver.inspect("front-end", executable.module());
        Ok(executable)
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
        Self(Arc::new(Built {
            module,
            sources,
            options,
            log,
            inputs: Inputs::default(),
            variables: IdVec::default(),
            shader,
            flat,
        }))
    }

    fn of(Linked { mut module, sources, options, log, inputs }: Linked) -> Self {
        let variables = abreast_lower::detach_variables(&mut module);
        let flat = module.kernels.iter().map(|_| Default::default()).collect();
        Self(Arc::new(Built { module, sources, options, log, inputs, variables, shader: None, flat }))
    }

    /// The compute shader that it was made from, if it is HLSL.
    pub fn shader(&self) -> Option<&Arc<ComputeShader>> {
        self.0.shader.as_ref()
    }

    /// The module as the front end made it. Its `kernels` are the program's.
    pub fn module(&self) -> &Module {
        &self.0.module
    }

    /// The variables that outlive a launch, with their first contents. Its module has them as imports of the same names.
    pub fn variables(&self) -> &IdVec<GlobalId, Global> {
        &self.0.variables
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

    /// Its program binary. HLSL has none.
    pub fn binary(&self) -> Option<Vec<u8>> {
        let saved = self.0.inputs.save();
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
        self.usual_flat(Target::Any)
    }

    /// The same for any launches, and perhaps for an NVIDIA card. That has instructions for some math, but HLSL keeps
    /// the CPU's bits, and so does a kernel whose exceptions are looked for. Only the usual convention's is kept.
    pub fn flat_for(&self, is_card: bool, convention: Convention) -> Result<Arc<Flat>, Error> {
        let options = self.executable.options();
        let target = match (is_card, options.language == Language::Hlsl || options.check_float) {
            (false, _) => Target::Any,
            (true, false) => Target::Card,
            (true, true) => Target::ExactCard,
        };
        if convention == Convention::default() {
            self.usual_flat(target).cloned()
        } else {
            self.new_flat(target, convention)
        }
    }

    fn usual_flat(&self, target: Target) -> Result<&Arc<Flat>, Error> {
        let make = || self.new_flat(target, Convention::default()).map(Box::new);
        self.executable.0.flat[self.index][target as usize].get_or_try_init(make)
    }

    fn new_flat(&self, target: Target, convention: Convention) -> Result<Arc<Flat>, Error> {
        on_large_stack(|| Flat::new(&self.executable, self.index, target, convention).map(Arc::new))
    }
}
