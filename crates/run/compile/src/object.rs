//! Units of OpenCL C that are checked but not yet linked.

use std::sync::Arc;

use abreast_clc::{self as clc, Roots};
use abreast_ir::Module;
use abreast_source::{Diagnostics, Includes, Sources, Token, print_tokens};

use crate::{Binary, BinaryKind, Error, ErrorKind, Input, Options, on_large_stack};

/// A unit as a program binary holds it.
#[derive(Clone, Debug)]
pub(crate) struct Saved {
    pub(crate) name: String,
    pub(crate) flags: String,
    pub(crate) text: String,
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
        Saved { name: self.name.clone(), flags: self.flags.clone(), text: print_tokens(&self.sources, &self.tokens) }
    }
}

struct Unit {
    preprocessed: Arc<Preprocessed>,
    options: clc::Options,
    tree: clc::Unit,
    log: String,
}

/// One compiled unit, or a library of several. Clones share them.
#[derive(Clone)]
pub struct Object {
    units: Vec<Arc<Unit>>,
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
        Ok(Object { units: vec![Unit::check(Preprocessed { name, flags, sources, tokens }, parsed, diagnostics)?] })
    })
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
    pub(crate) units: Vec<Arc<Preprocessed>>,
}

impl Object {
    /// Checks saved units again, with one source map for all. They give no warnings: those were given when the macros
    /// could still be seen, and a warning that is new must not fail a stored program under `-Werror`.
    pub(crate) fn restore(saved: &[Saved], check_float: bool) -> Result<Object, Error> {
        let (mut sources, mut read) = (Sources::new(), Vec::new());
        for unit in saved {
            let (file, mut diagnostics) = (sources.add(&unit.name, &unit.text), clc::Options::silent().diagnostics());
            read.push((clc::reread(&mut sources, file, &mut diagnostics), diagnostics));
        }
        let sources = Arc::new(sources);
        let check = |(Saved { name, flags, .. }, (tokens, diagnostics)): (&Saved, _)| {
            let options = parse(&Options { flags: flags.clone(), check_float, ..Options::default() })?;
            let preprocessed =
                Preprocessed { name: name.clone(), flags: flags.clone(), sources: sources.clone(), tokens };
            Unit::check(preprocessed, options, diagnostics)
        };
        Ok(Object { units: saved.iter().zip(read).map(check).collect::<Result<_, _>>()? })
    }

    /// Gathers objects into a library.
    pub fn library(objects: &[&Object]) -> Object {
        Object { units: objects.iter().flat_map(|object| object.units.iter().cloned()).collect() }
    }

    /// The warnings.
    pub fn log(&self) -> String {
        self.units.iter().map(|unit| unit.log.as_str()).collect()
    }

    fn save(&self) -> Vec<Saved> {
        self.units.iter().map(|unit| unit.preprocessed.save()).collect()
    }

    /// Its program binary, marked as `kind`.
    pub fn binary(&self, kind: BinaryKind) -> Vec<u8> {
        Binary::write(kind, &self.save())
    }

    /// Resolves names across the units, and lowers what their kernels reach.
    pub(crate) fn link(&self, options: &Options) -> Result<Linked, Error> {
        let Some(first) = self.units.first() else {
            return Err(Error::new(ErrorKind::Link, "there is nothing to link"));
        };
        let sources = first.preprocessed.sources.clone();
        // Names and spans mean something only within one source map.
        let shares_sources = self.units.iter().all(|unit| Arc::ptr_eq(&unit.preprocessed.sources, &sources));
        if !shares_sources || options.check_float && self.units.iter().any(|unit| !unit.options.keeps_exceptions) {
            let linked = Self::restore(&self.save(), options.check_float)?.link(options)?;
            return Ok(Linked { log: self.log() + &linked.log, ..linked });
        }
        let (trees, mut diagnostics) =
            (self.units.iter().map(|unit| &unit.tree).collect::<Vec<_>>(), Diagnostics::new());
        let roots = if options.check { Roots::CheckedKernels } else { Roots::Kernels };
        let module = clc::lower(&trees, &sources, roots, &mut diagnostics);
        let log = self.log() + &diagnostics.render(&sources);
        let Some(module) = module else { return Err(Error { kind: ErrorKind::Link, log }) };
        let options = Options {
            unoptimized: options.unoptimized || self.units.iter().any(|unit| unit.options.no_optimisation),
            relaxed_math: options.relaxed_math || self.units.iter().all(|unit| unit.options.fast_relaxed_math),
            ..options.clone()
        };
        Ok(Linked {
            module,
            sources,
            options,
            log,
            units: self.units.iter().map(|unit| unit.preprocessed.clone()).collect(),
        })
    }
}
