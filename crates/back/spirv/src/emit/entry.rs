//! Writes one entry point: its functions, its interface variables and its modes.

use std::collections::BTreeSet;

use abreast_ir::shader::{
    BuiltIn, Count, EntryPoint, ExecutionMode, Extent, Handle, ShaderOp, Stage, Storage, Variable, VariableId,
};
use abreast_ir::{
    Definition, Function, GlobalId, IdVec, Inlining, Layout, LayoutData, Module, Scalar, Slot, Type, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Capability, Decoration, FunctionControl, Op, StorageClass};

use super::call::Calls;
use super::control::Flow;
use super::interlock::Interlock;
use super::notes::Position;
use super::pointer::Pointer;
use super::types::Node;
use super::values::{Item, Scope};
use super::{Emitter, InterfaceKey};
use crate::bindings::Descriptor;
use crate::locations::Location;
use crate::marks::Marks;
use crate::writer::{Id, Section, text_words};
use crate::{Convention, Denormals, Version, capabilities, locations, reflect};

/// The state of one entry point, and of the function of it that is being written.
pub struct Body<'a, 'b> {
    pub shared: &'b mut Emitter<'a>,
    pub entry: &'a EntryPoint,
    pub calls: Calls,
    pub function: &'a Function,
    pub code: Section,
    /// The function's variables, which SPIR-V wants before all else.
    pub variables: Section,
    pub slots: FxHashMap<Slot, Id>,
    pub items: IdVec<Value, Item>,
    pub pointers: Vec<Pointer>,
    pub scope: Scope,
    pub flow: Flow,
    pub marks: Marks,
    /// The critical section, while a function that may need one is being written.
    pub interlock: Option<Interlock>,
    /// The local globals that are handed to a mesh shader.
    pub payloads: FxHashSet<GlobalId>,
    /// The global variables that the entry point lists.
    pub listed: BTreeSet<Id>,
    /// Its variable in each storage class that allows only one.
    only_variables: FxHashMap<StorageClass, Id>,
    pub modes: Vec<(ExecutionMode, Vec<u32>)>,
    pub position: Position,
    interface: FxHashMap<InterfaceKey, (Id, Node)>,
    locations: FxHashMap<VariableId, Location>,
}

pub fn write<'a>(shared: &mut Emitter<'a>, entry: &'a EntryPoint) -> reflect::EntryPoint {
    let module = shared.module;
    let function = &module.functions[entry.function];
    shared.span = entry.span;
    let (model, capability) = capabilities::of_stage(entry.stage);
    shared.require(capability);

    let mut body = Body {
        locations: locations::assign(module, entry, shared.options, &mut shared.errors),
        marks: Marks::of(function, shared.survey),
        shared,
        entry,
        function,
        code: Section::default(),
        variables: Section::default(),
        slots: FxHashMap::default(),
        items: IdVec::filled(Item::Pending, function.value_count()),
        pointers: Vec::new(),
        scope: Scope::default(),
        flow: Flow::new(function),
        calls: Calls::default(),
        interlock: None,
        payloads: if entry.stage == Stage::Amplification { payloads(module) } else { FxHashSet::default() },
        listed: BTreeSet::new(),
        only_variables: FxHashMap::default(),
        modes: Vec::new(),
        position: Position::default(),
        interface: FxHashMap::default(),
    };
    entry.modes.iter().for_each(|(mode, operands)| body.mode(*mode, operands));
    body.interlock = body.may_need_interlock().then(Interlock::default);
    let id = body.shared.writer.new_id();
    body.write_function(id, &[]);
    body.write_callees();
    body.shared.span = entry.span;
    body.declare_unused();
    let local_size = body.write_modes(id);
    let [inputs, outputs] = [Storage::Input, Storage::Output].map(|storage| body.describe(storage));

    let Body { shared, listed, .. } = body;
    let name =
        shared.options.entry_name.as_ref().filter(|_| module.shaders.entry_points.len() == 1).unwrap_or(&entry.name);
    shared.name(id, name);
    let tail: Vec<u32> = text_words(name).into_iter().chain(listed).collect();
    shared.writer.entry_points.raw(Op::EntryPoint as u32, &[model as u32, id], &tail);
    reflect::EntryPoint { name: name.clone(), stage: entry.stage, local_size, inputs, outputs }
}

fn payloads(module: &Module) -> FxHashSet<GlobalId> {
    let mut payloads = FxHashSet::default();
    for function in &module.functions.items {
        function.walk(function.body, &mut |instruction| {
            if function.op(instruction) == abreast_ir::Op::Shader(ShaderOp::DispatchMesh)
                && let Some(Definition::Global(global)) =
                    function.operands(instruction).get(3).map(|&it| function.definition(it))
            {
                payloads.insert(global);
            }
        });
    }
    payloads
}

pub fn storage_class(storage: Storage) -> StorageClass {
    match storage {
        Storage::Input => StorageClass::Input,
        Storage::Output => StorageClass::Output,
        Storage::RayPayload => StorageClass::RayPayloadKHR,
        Storage::IncomingRayPayload => StorageClass::IncomingRayPayloadKHR,
        Storage::HitAttribute => StorageClass::HitAttributeKHR,
        Storage::CallableData => StorageClass::CallableDataKHR,
        Storage::IncomingCallableData => StorageClass::IncomingCallableDataKHR,
        Storage::TaskPayload => StorageClass::TaskPayloadWorkgroupEXT,
    }
}

impl<'a> Body<'a, '_> {
    /// Turns to another function.
    pub fn begin(&mut self, function: &'a Function) {
        (self.function, self.flow) = (function, Flow::new(function));
        self.items = IdVec::filled(Item::Pending, function.value_count());
        self.marks = Marks::of(function, self.shared.survey);
        (self.slots, self.pointers, self.scope, self.position) = Default::default();
    }

    /// Writes the current function, whose parameters have these types and ids.
    pub fn write_function(&mut self, id: Id, parameters: &[(Id, Id)]) {
        let first_block = self.shared.writer.new_id();
        self.flow.block = Some(first_block);
        self.describe_function(id);
        self.region(self.function.body);
        self.finish_interlock();
        let result = self.result_type(&self.function.result_types);
        let signature: Vec<Id> = std::iter::once(result).chain(parameters.iter().map(|it| it.0)).collect();
        let ty = self.shared.writer.declare(Op::TypeFunction, None, &signature);
        let stays = self.function.inlining == Inlining::Never;
        let control = if stays { FunctionControl::DONT_INLINE } else { FunctionControl::NONE };
        let functions = &mut self.shared.writer.functions;
        functions.put(Op::Function, &[result, id, control.bits(), ty]);
        parameters.iter().for_each(|&(ty, id)| functions.put(Op::FunctionParameter, &[ty, id]));
        functions.put(Op::Label, &[first_block]);
        functions.append(std::mem::take(&mut self.variables));
        self.flow.append_code(std::mem::take(&mut self.code), functions);
        functions.put(Op::FunctionEnd, &[]);
    }

    /// Whether the stage runs in work-groups.
    pub fn has_groups(&self) -> bool {
        matches!(self.entry.stage, Stage::Compute | Stage::Amplification | Stage::Mesh)
    }

    pub fn mode(&mut self, mode: ExecutionMode, operands: &[u32]) {
        if !self.modes.iter().any(|known| known.0 == mode && known.1 == operands) {
            let (capability, extension) = capabilities::of_mode(mode);
            self.shared.require(capability);
            self.shared.writer.extensions.extend(extension.map(str::to_owned));
            self.modes.push((mode, operands.to_vec()));
        }
    }

    /// Notes that the entry point uses a global variable.
    pub fn list(&mut self, id: Id, class: StorageClass) {
        if self.shared.version >= Version::V1_4 || matches!(class, StorageClass::Input | StorageClass::Output) {
            self.listed.insert(id);
        }
        let what = match class {
            StorageClass::PushConstant => "block of push constants",
            StorageClass::ShaderRecordBufferKHR => "shader record",
            StorageClass::HitAttributeKHR => "type of hit attributes",
            StorageClass::TaskPayloadWorkgroupEXT => "payload",
            _ => return,
        };
        if class == StorageClass::ShaderRecordBufferKHR && !self.traces_rays() {
            self.shared.fail("only a shader of a ray-tracing stage has a shader record");
        } else if *self.only_variables.entry(class).or_insert(id) != id {
            self.shared.fail(format!("an entry point can use only one {what}"));
        }
    }

    fn traces_rays(&self) -> bool {
        capabilities::of_stage(self.entry.stage).1 == Capability::RayTracingKHR
    }

    /// The size of a work-group, with specialisation constants at their defaults.
    pub fn local_size(&self) -> [u32; 3] {
        self.entry.local_size.unwrap_or([Extent::Fixed(1); 3]).map(|extent| match extent {
            Extent::Fixed(size) => size,
            Extent::Constant(index) => self.shared.module.shaders.constants[index as usize].default as u32,
        })
    }

    /// The variable of an interface variable, and its type.
    pub fn interface_variable(&mut self, id: VariableId) -> (Id, Node) {
        let variable = &self.shared.module.shaders.variables[id];
        let class = storage_class(variable.storage);
        let key = variable.attributes.builtin.map_or(InterfaceKey::Listed(id), |it| InterfaceKey::BuiltIn(it, class));
        if let Some(&known) = self.interface.get(&key) {
            return known;
        }
        let node = self.shared.node(variable.layout, false);
        let declared = self.new_interface_variable(key, node, class);
        if matches!(class, StorageClass::Input | StorageClass::Output) {
            self.shared.require_for_16_bits(variable.layout, Capability::StorageInputOutput16);
            self.decorate_variable(declared, variable, self.locations.get(&id).copied());
        }
        let direction = if class == StorageClass::Input { "in" } else { "out" };
        match (&variable.attributes.semantic, self.shared.options.convention) {
            _ if variable.attributes.builtin.is_some() => {}
            (Some(semantic), Convention::Dxc) => self.shared.name(declared, &format!("{direction}.var.{semantic}")),
            _ => self.shared.name(declared, &variable.name),
        }
        self.shared.decorate_as_stated(declared, None, &variable.attributes.decorations);
        (declared, node)
    }

    /// The value of a built-in 32-bit input that the IR has no variable for.
    pub fn builtin_input(&mut self, builtin: BuiltIn) -> (Id, bool) {
        let key = InterfaceKey::BuiltIn(builtin, StorageClass::Input);
        let (variable, node) = self.interface.get(&key).copied().unwrap_or_else(|| {
            let node = Node::Value(Type::I32, false);
            let id = self.new_interface_variable(key, node, StorageClass::Input);
            if self.entry.stage == Stage::Pixel {
                self.shared.writer.decorate(id, Decoration::Flat, &[]);
            }
            (id, node)
        });
        let ty = self.shared.node_type(node, false);
        let volatile = self.shared.vulkan_memory_model && self.is_volatile(builtin);
        let operands: Vec<u32> =
            [variable].into_iter().chain(volatile.then_some(spirv::MemoryAccess::VOLATILE.bits())).collect();
        (self.emit(Op::Load, ty, &operands), matches!(node, Node::Value(_, true)))
    }

    fn new_interface_variable(&mut self, key: InterfaceKey, node: Node, class: StorageClass) -> Id {
        let ty = self.shared.node_type(node, false);
        let id = self.shared.writer.last_variable(class, ty);
        self.list(id, class);
        self.interface.insert(key, (id, node));
        let InterfaceKey::BuiltIn(builtin, _) = key else { return id };
        let stage = self.entry.stage;
        self.shared.writer.decorate(id, Decoration::BuiltIn, &[builtin as u32]);
        self.shared
            .require(capabilities::of_builtin(builtin, stage, self.shared.version).unwrap_or(Capability::Shader));

        match builtin {
            BuiltIn::FragDepth => self.mode(ExecutionMode::DepthReplacing, &[]),
            BuiltIn::FragStencilRefEXT => self.mode(ExecutionMode::StencilRefReplacingEXT, &[]),
            _ => {}
        }
        if self.is_volatile(builtin) && !self.shared.vulkan_memory_model {
            self.shared.writer.decorate(id, Decoration::Volatile, &[]);
        }
        id
    }

    /// Whether a built-in variable may change while the shader runs.
    pub fn is_volatile(&self, builtin: BuiltIn) -> bool {
        let in_ray_stage = self.traces_rays();
        match builtin {
            BuiltIn::HelperInvocation => self.shared.version >= Version::V1_6,
            BuiltIn::RayTmaxKHR => self.entry.stage == Stage::Intersection,
            BuiltIn::SubgroupSize | BuiltIn::SubgroupLocalInvocationId => in_ray_stage,
            _ => false,
        }
    }

    fn decorate_variable(&mut self, id: Id, variable: &Variable, location: Option<Location>) {
        let (attributes, stage) = (&variable.attributes, self.entry.stage);
        let pixel_input = stage == Stage::Pixel && variable.storage == Storage::Input;
        let user = attributes.builtin.is_none();
        let at_an_end =
            matches!((stage, variable.storage), (Stage::Vertex, Storage::Input) | (Stage::Pixel, Storage::Output));
        let discrete = self.shared.holds(variable.layout, &|ty| !matches!(ty.scalar(), Scalar::F16 | Scalar::F32));
        // DXC also says so where such a value leaves a vertex or a mesh shader.
        let feeds_pixels =
            matches!(stage, Stage::Vertex | Stage::Mesh) && self.shared.options.convention == Convention::Dxc;
        let is_flat_here = user && !at_an_end && (attributes.flat || (discrete && feeds_pixels));
        let flat = !attributes.per_vertex && (is_flat_here || (pixel_input && discrete));
        let interpolated = !flat && !at_an_end && !attributes.per_vertex && (user || pixel_input);
        let flags = [
            (flat, Decoration::Flat, Capability::Shader),
            (interpolated && attributes.no_perspective, Decoration::NoPerspective, Capability::Shader),
            (interpolated && attributes.centroid && !attributes.sample, Decoration::Centroid, Capability::Shader),
            (interpolated && attributes.sample, Decoration::Sample, Capability::SampleRateShading),
            (attributes.patch, Decoration::Patch, Capability::Tessellation),
            (attributes.invariant, Decoration::Invariant, Capability::Shader),
            (attributes.per_primitive, Decoration::PerPrimitiveEXT, Capability::MeshShadingEXT),
            (attributes.per_vertex, Decoration::PerVertexKHR, Capability::FragmentBarycentricKHR),
        ];
        for (_, decoration, capability) in flags.into_iter().filter(|flag| flag.0) {
            self.shared.require(capability);
            self.shared.writer.decorate(id, decoration, &[]);
        }
        let stream = attributes.stream.filter(|&stream| stream != 0);
        if stream.is_some() {
            self.shared.require(Capability::GeometryStreams);
        }
        let component = location.map(|location| location.component).filter(|&component| component != 0);
        let location = location.map(|location| location.number).or(attributes.location).filter(|_| user);
        for (decoration, number) in [
            (Decoration::Location, location),
            (Decoration::Component, component),
            (Decoration::Index, attributes.index),
            (Decoration::Stream, stream),
        ] {
            if let Some(number) = number {
                self.shared.writer.decorate(id, decoration, &[number]);
            }
        }
        if let Some(semantic) = attributes.semantic.as_ref().filter(|_| self.shared.options.semantics) {
            self.shared.require_semantics();
            self.shared.writer.decorations.put_text(
                Op::DecorateString,
                &[id, Decoration::UserSemantic as u32],
                semantic,
            );
        }
    }

    /// Declares what must exist though the code does not use it.
    fn declare_unused(&mut self) {
        let (shaders, options) = (&self.shared.module.shaders, self.shared.options);
        for &id in &self.entry.interface {
            let variable = &shaders.variables[id];
            // An input that asks for shading by sample has that effect whether or not it is read.
            let by_sample = variable.attributes.sample || variable.attributes.builtin == Some(BuiltIn::SampleId);
            let empty = self.is_empty(variable.layout);
            if !empty && (variable.storage != Storage::Input || options.preserve_interface || by_sample) {
                self.interface_variable(id);
            }
        }
        for (resource, data) in shaders.resources.iter().filter(|_| options.preserve_bindings) {
            let dropped =
                matches!(data.handle, Handle::Sampler { .. }) && (data.attributes.combined || options.combine_samplers);
            let elements = match data.count {
                _ if dropped => Vec::new(),
                Count::Array(length) if options.flatten_resource_arrays => (0..length.min(1 << 16)).map(Some).collect(),
                _ => vec![None],
            };
            let counters = if data.attributes.counter { &[false, true][..] } else { &[false] };
            for (element, counter) in
                elements.into_iter().flat_map(|it| counters.iter().map(move |&counter| (it, counter)))
            {
                let descriptor = Descriptor { resource, counter };
                let (class, _) = self.shared.descriptor_type(descriptor);
                let id = self.shared.descriptor_variable((descriptor, element));
                // These have no binding, and an entry point may list only one of each.
                if !matches!(class, StorageClass::PushConstant | StorageClass::ShaderRecordBufferKHR) {
                    self.list(id, class);
                }
            }
        }
    }

    fn is_empty(&self, layout: Layout) -> bool {
        matches!(&self.shared.module.layouts[layout], LayoutData::Struct { fields, .. } if fields.is_empty())
    }

    fn write_modes(&mut self, function: Id) -> Option<[u32; 3]> {
        if self.entry.stage == Stage::Pixel && !self.modes.iter().any(|mode| mode.0 == ExecutionMode::OriginLowerLeft) {
            self.mode(ExecutionMode::OriginUpperLeft, &[]);
        }
        // Tracing a ray may regroup the invocations.
        if self.shared.options.maximal_reconvergence && !self.traces_rays() {
            self.mode(ExecutionMode::MaximallyReconvergesKHR, &[]);
        }
        if self.shared.options.strict_floats {
            self.mode(ExecutionMode::SignedZeroInfNanPreserve, &[32]);
        }
        match self.shared.options.denormals {
            Some(Denormals::Preserved) => self.mode(ExecutionMode::DenormPreserve, &[32]),
            Some(Denormals::Flushed) => self.mode(ExecutionMode::DenormFlushToZero, &[32]),
            None => {}
        }
        let local_size = self.has_groups().then(|| self.local_size());
        match (self.entry.local_size, local_size) {
            (Some(extents), Some(defaults)) if extents.iter().any(|it| matches!(it, Extent::Constant(_))) => {
                self.specialized_local_size(function, extents, defaults)
            }
            (_, Some(size)) => self.mode(ExecutionMode::LocalSize, &size),
            _ => {}
        }
        for (mode, operands) in &self.modes {
            self.shared.writer.modes.raw(Op::ExecutionMode as u32, &[function, *mode as u32], operands);
        }
        local_size
    }

    fn specialized_local_size(&mut self, function: Id, extents: [Extent; 3], defaults: [u32; 3]) {
        let ids = extents.map(|extent| match extent {
            Extent::Fixed(size) => self.shared.writer.number(size),
            Extent::Constant(index) => {
                let id = self.shared.specialization_constant(index);
                if !self.shared.module.shaders.constants[index as usize].signed {
                    return id;
                }
                let (ty, zero) = (self.shared.writer.value_type(Type::I32, false), self.shared.writer.number(0));
                self.shared.writer.declare(Op::SpecConstantOp, Some(ty), &[Op::IAdd as u32, id, zero])
            }
        });
        // The built-in constant, which every Vulkan has, would hold for all of a module's entry points.
        if self.shared.module.shaders.entry_points.len() > 1 {
            self.shared.require_version(Version::V1_6, "a specialised group size in a library");
        }
        if self.shared.version >= Version::V1_6 {
            return self.shared.writer.modes.raw(
                Op::ExecutionModeId as u32,
                &[function, ExecutionMode::LocalSizeId as u32],
                &ids,
            );
        }
        let ty = self.shared.writer.value_type(Type::vector(Scalar::I32, 3), false);
        let size = self.shared.writer.distinct(Op::SpecConstantComposite, Some(ty), &ids);
        self.shared.writer.decorate(size, Decoration::BuiltIn, &[BuiltIn::WorkgroupSize as u32]);
        self.mode(ExecutionMode::LocalSize, &defaults);
    }

    fn describe(&self, storage: Storage) -> Vec<reflect::Variable> {
        let module = self.shared.module;
        let describe = |id: &VariableId| {
            let variable = &module.shaders.variables[*id];
            (variable.storage == storage).then(|| reflect::Variable {
                name: variable.name.clone(),
                semantic: variable.attributes.semantic.clone(),
                location: self.locations.get(id).map(|location| location.number),
                builtin: variable.attributes.builtin.map(|builtin| format!("{builtin:?}")),
                ty: reflect::DataType::new(module, variable.layout),
            })
        };
        self.entry.interface.iter().filter_map(describe).collect()
    }
}
