//! Translation units that are checked but not yet linked.

use std::sync::Arc;

use abreast_source::Includes;

use crate::{Binary, BinaryKind, Error, ErrorKind, Input, Options};

/// A unit as a program binary holds it.
#[derive(Clone, Debug)]
pub(crate) struct Saved {
    pub(crate) name: String,
    pub(crate) flags: String,
    pub(crate) text: String,
}

impl Saved {
    pub(crate) fn compile(&self, includes: &mut dyn Includes) -> Result<Object, Error> {
        let options = Options { flags: self.flags.clone(), ..Options::default() };
        compile(Input::new(&self.name, &self.text), &options, includes)
    }
}

/// One compiled unit, or a library of several. Clones share them.
#[derive(Clone)]
pub struct Object {
    units: Vec<Arc<Saved>>,
}

/// Preprocesses and checks one unit of OpenCL C.
pub fn compile(input: Input<'_>, _: &Options, _: &mut dyn Includes) -> Result<Object, Error> {
    Err(Error::new(ErrorKind::Source, format!("{}: this build has no front end", input.name)))
}

impl Object {
    /// Gathers objects into a library.
    pub fn library(objects: &[&Object]) -> Object {
        Object { units: objects.iter().flat_map(|object| object.units.iter().cloned()).collect() }
    }

    /// The warnings.
    pub fn log(&self) -> String {
        String::new()
    }

    /// Its program binary, marked as `kind`.
    pub fn binary(&self, kind: BinaryKind) -> Vec<u8> {
        Binary::write(kind, &self.units.iter().map(|unit| Saved::clone(unit)).collect::<Vec<_>>())
    }
}

/// A unit's text after preprocessing.
pub fn preprocessed_text(input: Input<'_>, options: &Options, includes: &mut dyn Includes) -> Result<String, Error> {
    compile(input, options, includes).map(|object| object.log())
}

/// A unit's typed syntax tree, for people to read.
pub fn syntax_tree_text(input: Input<'_>, options: &Options, includes: &mut dyn Includes) -> Result<String, Error> {
    compile(input, options, includes).map(|object| object.log())
}
