//! Units of OpenCL C that are checked, and of SPIR-V, that are not yet linked.

use std::sync::Arc;

use abreast_clc::{self as clc, Roots};
use abreast_ir::Module;
use abreast_source::{Diagnostics, Includes, Sources, Token, print_tokens};

use crate::{Binary, BinaryKind, Error, ErrorKind, Input, Options, on_large_stack, spirv};

/// A unit as a program binary holds it.
#[derive(Clone, Debug)]
pub(crate) struct Saved {
    pub(crate) name: String,
    pub(crate) flags: String,
    pub(crate) contents: Contents,
}

#[derive(Clone, Debug)]
pub(crate) enum Contents {
    Text(String),
    Spirv(Arc<spirv::Binary>),
}

/// What a unit needs in order to be saved later. Most are never saved, so the text is not printed until then.
pub(crate) struct Preprocessed {
    name: String,
    flags: String,
    sources: Arc<Sources>,
    tokens: Vec<Token>,
}

impl Preprocessed {
    pub(crate) fn save(&self) -> Saved {
        let contents = Contents::Text(print_tokens(&self.sources, &self.tokens));
        Saved { name: self.name.clone(), flags: self.flags.clone(), contents }
    }
}

/// A module of SPIR-V, which is read when it is linked.
pub(crate) struct Spirv {
    name: String,
    flags: String,
    binary: Arc<spirv::Binary>,
    options: clc::Options,
}

impl Spirv {
    fn new(name: &str, binary: Arc<spirv::Binary>, options: &Options) -> Result<Arc<Self>, Error> {
        Ok(Arc::new(Self { name: name.into(), flags: options.flags.clone(), binary, options: parse(options)? }))
    }

    fn save(&self) -> Saved {
        Saved { name: self.name.clone(), flags: self.flags.clone(), contents: Contents::Spirv(self.binary.clone()) }
    }
}

/// What a program binary is made from.
#[derive(Default)]
pub(crate) struct Inputs {
    texts: Vec<Arc<Preprocessed>>,
    modules: Vec<Arc<Spirv>>,
}

impl Inputs {
    pub(crate) fn save(&self) -> Vec<Saved> {
        self.texts.iter().map(|text| text.save()).chain(self.modules.iter().map(|module| module.save())).collect()
    }
}

struct Unit {
    preprocessed: Arc<Preprocessed>,
    options: clc::Options,
    tree: clc::Unit,
    log: String,
}

/// One compiled unit, or a library of several. Clones share them.
#[derive(Clone, Default)]
pub struct Object {
    units: Vec<Arc<Unit>>,
    modules: Vec<Arc<Spirv>>,
}

/// The front end's options.
fn parse(options: &Options) -> Result<clc::Options, Error> {
    let mut parsed = clc::Options::parse(&options.flags).map_err(|message| Error::new(ErrorKind::Options, message))?;
    parsed.keeps_exceptions = options.check_float;
    parsed.defines.extend_from_slice(&options.defines);
    parsed.include_dirs.extend_from_slice(&options.include_dirs);
    Ok(parsed)
}

fn preprocess(
    input: Input<'_>,
    options: &clc::Options,
    includes: &mut dyn Includes,
) -> (Sources, Vec<Token>, Diagnostics) {
    let (mut sources, mut diagnostics) = (Sources::new(), options.diagnostics());
    let file = sources.add(input.name, input.text);
    let tokens = clc::preprocess(&mut sources, file, options, input.headers, includes, &mut diagnostics);
    (sources, tokens, diagnostics)
}

impl Unit {
    fn check(
        preprocessed: Preprocessed,
        options: clc::Options,
        mut diagnostics: Diagnostics,
    ) -> Result<Arc<Self>, Error> {
        let tree = clc::check(&preprocessed.sources, preprocessed.tokens.clone(), &options, &mut diagnostics);
        let log = diagnostics.render(&preprocessed.sources);
        match tree {
            Some(tree) => Ok(Arc::new(Self { preprocessed: Arc::new(preprocessed), options, tree, log })),
            None => Err(Error { kind: ErrorKind::Source, log }),
        }
    }
}

/// Preprocesses and checks one unit of OpenCL C.
pub fn compile(input: Input<'_>, options: &Options, includes: &mut dyn Includes) -> Result<Object, Error> {
    on_large_stack(|| {
        let parsed = parse(options)?;
        let (sources, tokens, diagnostics) = preprocess(input, &parsed, includes);
        let (name, flags, sources) = (input.name.into(), options.flags.clone(), Arc::new(sources));
        let unit = Unit::check(Preprocessed { name, flags, sources, tokens }, parsed, diagnostics)?;
        Ok(Object { units: vec![unit], ..Object::default() })
    })
}

/// Takes a module of SPIR-V as a unit. Its faults are found when it is linked.
pub fn compile_spirv(name: &str, binary: spirv::Binary, options: &Options) -> Result<Object, Error> {
    Ok(Object { modules: vec![Spirv::new(name, binary.into(), options)?], ..Object::default() })
}

/// A unit's text after preprocessing.
pub(crate) fn preprocessed_text(
    input: Input<'_>,
    options: &Options,
    includes: &mut dyn Includes,
) -> Result<String, Error> {
    let (sources, tokens, diagnostics) = preprocess(input, &parse(options)?, includes);
    if diagnostics.has_errors() {
        return Err(Error::all(ErrorKind::Source, &diagnostics, &sources));
    }
    Ok(print_tokens(&sources, &tokens))
}

/// A unit's typed syntax tree, for people to read.
pub(crate) fn syntax_tree_text(
    input: Input<'_>,
    options: &Options,
    includes: &mut dyn Includes,
) -> Result<String, Error> {
    let unit = &compile(input, options, includes)?.units[0];
    Ok(unit.tree.print(&unit.preprocessed.sources))
}

/// Linked units.
pub(crate) struct Linked {
    pub(crate) module: Module,
    pub(crate) sources: Arc<Sources>,
    pub(crate) options: Options,
    pub(crate) log: String,
    pub(crate) inputs: Inputs,
}

impl Object {
    /// Checks saved units again, with one source map for all. They give no warnings: those were given when the macros
    /// could still be seen, and a warning that is new must not fail a stored program under `-Werror`.
    pub(crate) fn restore(saved: &[Saved], check_float: bool) -> Result<Object, Error> {
        let (mut sources, mut read, mut modules) = (Sources::new(), Vec::new(), Vec::new());
        for Saved { name, flags, contents } in saved {
            let options = Options { flags: flags.clone(), check_float, ..Options::default() };
            match contents {
                Contents::Spirv(binary) => modules.push(Spirv::new(name, binary.clone(), &options)?),
                Contents::Text(text) => {
                    let (file, mut diagnostics) = (sources.add(name, text), clc::Options::silent().diagnostics());
                    read.push((name, options, clc::reread(&mut sources, file, &mut diagnostics), diagnostics));
                }
            }
        }
        let sources = Arc::new(sources);
        let check = |(name, options, tokens, diagnostics): (&String, Options, _, _)| {
            let preprocessed =
                Preprocessed { name: name.clone(), flags: options.flags.clone(), sources: sources.clone(), tokens };
            Unit::check(preprocessed, parse(&options)?, diagnostics)
        };
        Ok(Object { units: read.into_iter().map(check).collect::<Result<_, _>>()?, modules })
    }

    /// Gathers objects into a library.
    pub fn library(objects: &[&Object]) -> Object {
        let units = objects.iter().flat_map(|object| object.units.iter().cloned()).collect();
        Object { units, modules: objects.iter().flat_map(|object| object.modules.iter().cloned()).collect() }
    }

    /// The warnings.
    pub fn log(&self) -> String {
        self.units.iter().map(|unit| unit.log.as_str()).collect()
    }

    fn inputs(&self) -> Inputs {
        Inputs {
            texts: self.units.iter().map(|unit| unit.preprocessed.clone()).collect(),
            modules: self.modules.clone(),
        }
    }

    /// Its program binary, marked as `kind`.
    pub fn binary(&self, kind: BinaryKind) -> Vec<u8> {
        Binary::write(kind, &self.inputs().save())
    }

    /// Resolves names across the units, and lowers what their kernels reach.
    pub(crate) fn link(&self, options: &Options) -> Result<Linked, Error> {
        if self.units.is_empty() && self.modules.is_empty() {
            return Err(Error::new(ErrorKind::Link, "there is nothing to link"));
        }
        let sources = self.units.first().map_or_else(Arc::default, |first| first.preprocessed.sources.clone());
        // Names and spans mean something only within one source map.
        let shares_sources = self.units.iter().all(|unit| Arc::ptr_eq(&unit.preprocessed.sources, &sources));
        if !shares_sources || options.check_float && self.units.iter().any(|unit| !unit.options.keeps_exceptions) {
            let linked = Self::restore(&self.inputs().save(), options.check_float)?.link(options)?;
            return Ok(Linked { log: self.log() + &linked.log, ..linked });
        }
        let (trees, mut diagnostics) =
            (self.units.iter().map(|unit| &unit.tree).collect::<Vec<_>>(), Diagnostics::new());
        let imports: Vec<String> = self.modules.iter().flat_map(|module| module.binary.imports()).collect();
        let imports: Vec<&str> = imports.iter().map(String::as_str).collect();
        let roots =
            Roots::Kernels { are_checked: options.check, foreign: (!self.modules.is_empty()).then_some(&imports) };
        let module = clc::lower(&trees, &sources, roots, &mut diagnostics);
        let log = self.log() + &diagnostics.render(&sources);
        let Some(mut module) = module else { return Err(Error { kind: ErrorKind::Link, log }) };
        if !self.modules.is_empty() {
            self.add_spirv(&mut module).map_err(|error| Error { log: log.clone() + &error.log, ..error })?;
        }

        let own =
            || self.units.iter().map(|unit| &unit.options).chain(self.modules.iter().map(|module| &module.options));
        let options = Options {
            unoptimized: options.unoptimized || own().any(|options| options.no_optimisation),
            relaxed_math: options.relaxed_math || own().all(|options| options.fast_relaxed_math),
            ..options.clone()
        };
        Ok(Linked { module, sources, options, log, inputs: self.inputs() })
    }

    fn add_spirv(&self, module: &mut Module) -> Result<(), Error> {
        let (binaries, first): (Vec<_>, _) =
            (self.modules.iter().map(|module| &*module.binary).collect(), module.kernels.len());
        abreast_spirv_reader::lower(&binaries, module).map_err(|error| {
            let name = if let [only] = &self.modules[..] { &only.name } else { "SPIR-V" };
            Error::new(ErrorKind::Link, format!("{name}: {error}"))
        })?;
        let is_uniform = self.modules.iter().any(|module| module.options.uniform_groups);
        module.kernels[first..].iter_mut().for_each(|kernel| kernel.allows_short_groups = !is_uniform);
        Ok(())
    }
}
