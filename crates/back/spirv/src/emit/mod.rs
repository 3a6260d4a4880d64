//! Writes a module: each entry point in turn, and declarations as they are first needed.

mod arithmetic;
mod call;
mod control;
mod conversion;
mod debug_info;
mod entry;
mod flattened;
mod interlock;
mod library;
mod matrix;
mod memory;
mod notes;
mod pointer;
mod quads;
mod resources;
mod source;
mod special;
mod stated_types;
mod texture;
mod types;
mod values;
mod wave;

use abreast_ir::shader::{self, BuiltIn, DecorationOperands, VariableId};
use abreast_ir::{GlobalId, Module, Span};
use abreast_source::{Diagnostic, Sources};
use rustc_hash::FxHashMap;
use spirv::{Capability, Decoration, Op, Scope, StorageClass};

use crate::survey::Survey;
use crate::writer::{ID_LIMIT, Id, Writer, text_words};
use crate::{Options, Output, Reflection, Version, capabilities, reflect};

const NON_SEMANTIC: &str = "SPV_KHR_non_semantic_info";
const USER_TYPE: &str = "SPV_GOOGLE_user_type";

/// The extensions that only a flag or an attribute brings in, which therefore need no leave.
const ON_REQUEST: [&str; 5] = [
    "SPV_KHR_float_controls",
    "SPV_KHR_maximal_reconvergence",
    "SPV_KHR_quad_control",
    "SPV_KHR_vulkan_memory_model",
    USER_TYPE,
];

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
    survey: &'a Survey,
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
    vulkan_memory_model: bool,
    debug_info: debug_info::DebugInfo,
}

/// An interface variable: one that the IR lists, or a built-in one, of which an entry point may have only one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum InterfaceKey {
    Listed(VariableId),
    BuiltIn(BuiltIn, StorageClass),
}

pub fn module(module: &Module, survey: &Survey, options: &Options, version: Version, sources: &Sources) -> Attempt {
    let stated = module.shaders.instructions.iter().map(|instruction| &instruction.requirements);
    let asks_for_model =
        |stated: &shader::Requirements| stated.capabilities.contains(&(Capability::VulkanMemoryModel as u32));
    let vulkan_memory_model =
        options.vulkan_memory_model || stated.chain([&module.shaders.requirements]).any(asks_for_model);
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
        survey,
        vulkan_memory_model,
        debug_info: debug_info::DebugInfo::default(),
    };
    emitter.require(Capability::Shader);
    if vulkan_memory_model {
        emitter.require(Capability::VulkanMemoryModel);
    }
    emitter.write_sources();
    emitter.require_all(&module.shaders.requirements);
    emitter.declare_stated_types();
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

    /// The id of an extended instruction set.
    fn import(&mut self, name: &str) -> Id {
        if name.starts_with("NonSemantic.") && self.version < Version::V1_6 {
            self.writer.extension(NON_SEMANTIC);
        }
        self.writer.import(name)
    }

    /// The scope of all invocations that can share a buffer.
    fn device_scope(&self) -> Scope {
        if self.vulkan_memory_model { Scope::QueueFamily } else { Scope::Device }
    }

    /// Whether the module may use an extension: the options allow it, or it is there only on request.
    fn allows(&self, name: &str) -> bool {
        let Some(allowed) = &self.options.allowed_extensions else { return true };
        let fits = |allowed: &String| allowed == name || (allowed == "KHR" && name.starts_with("SPV_KHR_"));
        ON_REQUEST.contains(&name)
            || (name == NON_SEMANTIC && self.options.debug.scopes)
            || allowed.iter().chain(&self.module.shaders.requirements.extensions).any(fits)
    }

    /// Decorates something, or that member of it.
    fn decorate_as_stated(&mut self, id: Id, member: Option<u32>, decorations: &[shader::Decoration]) {
        for decoration in decorations {
            let (ops, words) = match &decoration.operands {
                DecorationOperands::Words(words) => ([Op::Decorate, Op::MemberDecorate], words.clone()),
                DecorationOperands::Strings(texts) => {
                    self.require_semantics();
                    let words = texts.iter().flat_map(|text| text_words(text)).collect();
                    ([Op::DecorateString, Op::MemberDecorateString], words)
                }
                DecorationOperands::Constants(numbers) => {
                    self.require_version(Version::V1_2, "`vk::ext_decorate_id`");
                    let ids = numbers.iter().map(|&number| self.writer.number(number)).collect();
                    ([Op::DecorateId, Op::MemberDecorateIdEXT], ids)
                }
            };
            if decoration.number == Decoration::UserTypeGOOGLE as u32 {
                self.writer.extension(USER_TYPE);
            }
            let head: Vec<u32> = [id].into_iter().chain(member).chain([decoration.number]).collect();
            self.writer.decorations.raw(ops[usize::from(member.is_some())] as u32, &head, &words);
        }
    }

    fn finish(mut self, entry_points: Vec<reflect::EntryPoint>, resources: Vec<reflect::Resource>) -> Attempt {
        self.span = Span::default();
        let known: Vec<_> = self.writer.capabilities.iter().filter_map(|&it| Capability::from_u32(it)).collect();
        for &capability in &known {
            self.writer.extensions.extend(capabilities::extension(capability, self.version).map(str::to_owned));
        }
        let is_named = |name: &String| name == quads::NVIDIA;
        if self.options.allowed_extensions.iter().flatten().any(is_named)
            && self.writer.extensions.remove(quads::KHRONOS)
        {
            self.writer.extension(quads::NVIDIA);
        }
        for name in self.writer.extensions.clone() {
            if !self.allows(&name) {
                let error = Diagnostic::error(self.span, format!("the shader needs {name}, which is not allowed"));
                self.report(error.with_help(format!("add -fspv-extension={name}")));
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
        match self.options.id_limit {
            Some(limit) if binary.words[3] > limit => {
                _ = self.fail(format!("the shader needs more than the {limit} ids that `-fspv-max-id` allows"))
            }
            None if binary.words[3] > ID_LIMIT => {
                _ = self.fail("the shader needs more than the 4,194,303 ids that SPIR-V allows")
            }
            _ => {}
        }
        Attempt {
            output: Output { words: binary.words, reflection },
            errors: self.errors,
            later_version: self.later_version,
        }
    }
}
