//! Writes a module: each entry point in turn, and declarations as they are first needed.

mod arithmetic;
mod call;
mod control;
mod conversion;
mod entry;
mod library;
mod matrix;
mod memory;
mod pointer;
mod resources;
mod special;
mod texture;
mod types;
mod values;
mod wave;

use abreast_ir::shader::{self, BuiltIn, Texture, VariableId};
use abreast_ir::{GlobalId, Module, Span};
use abreast_source::{Diagnostic, Sources};
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Capability, Op, StorageClass};

use crate::writer::{ID_LIMIT, Id, Writer};
use crate::{Options, Output, Reflection, Version, capabilities, reflect};

/// What came of writing a module in one version.
pub struct Attempt {
    pub output: Output,
    pub errors: Vec<Diagnostic>,
    /// A later version that it needs, the feature that needs it, and where.
    pub later_version: Option<(Version, &'static str, Span)>,
}

/// What the entry points of a module share.
pub struct Emitter<'a> {
    module: &'a Module,
    options: &'a Options,
    sources: &'a Sources,
    version: Version,
    writer: Writer,
    /// The source of what is being written.
    span: Span,
    errors: Vec<Diagnostic>,
    later_version: Option<(Version, &'static str, Span)>,
    types: types::Types,
    /// The variable of each descriptor, or of each of its elements, in the order of their first uses.
    descriptors: Vec<(resources::Key, Id)>,
    descriptor_ids: FxHashMap<resources::Key, Id>,
    globals: FxHashMap<(GlobalId, StorageClass), Id>,
    constants: FxHashMap<u32, Id>,
    /// The textures that atomics are used on, which cannot do without a format.
    atomic_textures: FxHashSet<Texture>,
}

/// An interface variable: one that the IR lists, or a built-in one, of which an entry point may have only one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum InterfaceKey {
    Listed(VariableId),
    BuiltIn(BuiltIn, StorageClass),
}

pub fn module(module: &Module, options: &Options, version: Version, sources: &Sources) -> Attempt {
    let mut emitter = Emitter {
        module,
        options,
        sources,
        version,
        writer: Writer::default(),
        span: Span::default(),
        errors: Vec::new(),
        later_version: None,
        types: types::Types::default(),
        descriptors: Vec::new(),
        descriptor_ids: FxHashMap::default(),
        globals: FxHashMap::default(),
        constants: FxHashMap::default(),
        atomic_textures: texture::with_atomics(module),
    };
    emitter.require(Capability::Shader);
    emitter.require_all(&module.shaders.requirements);
    let entry_points: Vec<_> =
        module.shaders.entry_points.iter().map(|entry| entry::write(&mut emitter, entry)).collect();
    if entry_points.is_empty() {
        emitter.fail("there is no entry point to compile");
    }
    let resources = emitter.bind_resources();
    emitter.finish(entry_points, resources)
}

impl Emitter<'_> {
    /// Reports an error at the current source, once. The id is a stand-in, since nothing will be output.
    fn fail(&mut self, message: impl Into<String>) -> Id {
        self.report(Diagnostic::error(self.span, message))
    }

    fn report(&mut self, error: Diagnostic) -> Id {
        if self.errors.len() < abreast_source::Diagnostics::LIMIT && !self.errors.contains(&error) {
            self.errors.push(error);
        }
        0
    }

    fn require(&mut self, capability: Capability) {
        self.writer.require(capability);
        if let Some((version, feature)) = capabilities::first_version(capability) {
            self.require_version(version, feature);
        }
    }

    fn require_version(&mut self, version: Version, feature: &'static str) {
        if version > self.later_version.map_or(self.version, |later| later.0) {
            self.later_version = Some((version, feature, self.span));
        }
    }

    fn require_all(&mut self, requirements: &shader::Requirements) {
        for &number in &requirements.capabilities {
            match Capability::from_u32(number) {
                Some(capability) => self.require(capability),
                None => drop(self.writer.capabilities.insert(number)),
            }
        }
        requirements.extensions.iter().for_each(|name| self.writer.extension(name));
    }

    fn name(&mut self, id: Id, name: &str) {
        if !self.options.strip_names && !name.is_empty() {
            self.writer.names.put_text(Op::Name, &[id], name);
        }
    }

    fn decorate_as_stated(&mut self, id: Id, decorations: &[shader::Decoration]) {
        for decoration in decorations {
            self.writer.decorations.raw(Op::Decorate as u32, &[id, decoration.number], &decoration.words);
        }
    }

    fn finish(mut self, entry_points: Vec<reflect::EntryPoint>, resources: Vec<reflect::Resource>) -> Attempt {
        self.span = Span::default();
        let known: Vec<_> = self.writer.capabilities.iter().filter_map(|&it| Capability::from_u32(it)).collect();
        for &capability in &known {
            self.writer.extensions.extend(capabilities::extension(capability, self.version).map(str::to_owned));
        }
        if let Some(allowed) = &self.options.allowed_extensions {
            // The two extensions for compute derivatives differ only in name.
            let (khronos, nvidia) = ("SPV_KHR_compute_shader_derivatives", "SPV_NV_compute_shader_derivatives");
            if allowed.iter().any(|name| name == nvidia) && self.writer.extensions.remove(khronos) {
                self.writer.extension(nvidia);
            }
            let stated = &self.module.shaders.requirements.extensions;
            for name in self.writer.extensions.clone() {
                let fits = |allowed: &String| *allowed == name || (allowed == "KHR" && name.starts_with("SPV_KHR_"));
                if !allowed.iter().chain(stated).any(fits) {
                    let error = Diagnostic::error(self.span, format!("the shader needs {name}, which is not allowed"));
                    self.report(error.with_help(format!("add -fspv-extension={name}")));
                }
            }
        }
        let mut used: Vec<u32> = self.constants.keys().copied().collect();
        used.sort_unstable();
        let reflection = Reflection {
            version: self.version,
            entry_points,
            resources,
            constants: used
                .iter()
                .map(|&it| reflect::Constant::new(&self.module.shaders.constants[it as usize]))
                .collect(),
            capabilities: known.iter().map(|capability| format!("{capability:?}")).collect(),
            extensions: self.writer.extensions.iter().cloned().collect(),
        };
        let binary = std::mem::take(&mut self.writer).finish(self.version);
        if binary.overflowed {
            self.fail("a name or a list is too long for one SPIR-V instruction (65,535 words)");
        }
        if binary.words[3] > ID_LIMIT {
            self.fail("the shader needs more than the 4,194,303 ids that SPIR-V allows");
        }
        Attempt {
            output: Output { words: binary.words, reflection },
            errors: self.errors,
            later_version: self.later_version,
        }
    }
}
