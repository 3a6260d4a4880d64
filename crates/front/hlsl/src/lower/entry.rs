//! Entry points: for each, a function that reads the inputs, calls the source's function and writes the outputs.

use abreast_ir::shader::{BuiltIn, EntryPoint, ExecutionMode as Mode, Stage, Storage, VariableAttributes};
use abreast_ir::{self as ir, Compare, Id, Op, Value};

use super::calls::Arguments;
use super::interface::Context;
use super::modes::{PRIMITIVES, STAGES};
use super::places::{Node, NodeId, Place};
use super::semantics::{self, Form, SystemValue};
use super::{EntryState, Lowering, Unit};
use crate::ast::{Declaration, FunctionId, Modifiers};
use crate::objects::{Object, ObjectKind};
use crate::types::{Patch, Scalar, Type};

/// Where an argument of an entry point, or of a patch constant function, comes from and goes to.
#[derive(Clone, Copy)]
enum Source {
    Variables { input: Option<NodeId>, output: Option<NodeId> },
    Shared(Storage),
    Stream(u32),
}

/// A function of the source with its interface.
struct Bound {
    function: FunctionId,
    sources: Vec<Source>,
    result: NodeId,
}

impl Unit<'_> {
    fn functions_named(&self, name: &str) -> Vec<FunctionId> {
        let functions = self.program.functions.iter().enumerate();
        let found = functions.filter(|(_, f)| f.body.is_some() && !f.is_method && f.declaration.name == name);
        found.map(|(index, _)| FunctionId::new(index)).collect()
    }

    pub(super) fn entry_points(&mut self) {
        let program = self.program;
        for declaration in program.functions.iter().map(|function| &function.declaration) {
            if declaration.is(Modifiers::EXPORT) && declaration.attribute("shader").is_none() {
                self.report.warning(declaration.span, "`export` is ignored, since Vulkan cannot link SPIR-V");
            }
        }
        let Some(stage) = program.options.stage else {
            for (index, function) in program.functions.iter().enumerate().filter(|each| each.1.body.is_some()) {
                let attribute = function.declaration.attribute("shader");
                if let Some(node) = attribute.filter(|it| program.string(it.arguments[0]) == Some("node")) {
                    self.report.error(node.span, "a node shader is part of work graphs, which is not supported");
                } else if let Some(stage) = self.attribute_choice(&function.declaration, "shader", STAGES) {
                    self.entry_point(FunctionId::new(index), stage);
                }
            }
            if self.module.shaders.entry_points.is_empty() && !self.report.has_errors() {
                self.report.error(program.end, "a library needs a function with the attribute `[shader(\"…\")]`");
            }
            return;
        };
        let name = &program.options.entry;
        match self.functions_named(name)[..] {
            [] => _ = self.report.error(program.end, format!("the entry point `{name}` is not defined")),
            [function] => self.entry_point(function, stage),
            [.., last] => _ = self.report.error(program[last].declaration.span, "an entry point cannot be overloaded"),
        }
    }

    fn entry_point(&mut self, function: FunctionId, stage: Stage) {
        let declaration = &self.program[function].declaration;
        self.entry = EntryState::default();
        self.entry.pipeline.stage = stage;
        self.entry.scope = self.detail.notes.then(|| (function, self.function_scope(function)));
        self.attributed_modes(declaration);
        let (local_size, wave_size) = (self.local_size(declaration), self.wave_size(declaration));
        let mut context = Context::new(true);
        if stage == Stage::Hull {
            context.vertices = self.attribute_number(declaration, "outputcontrolpoints");
        }
        let main = self.bind(function, context, None);
        let patch = self.patch_function(declaration).map(|patch| {
            let mut context = Context::new(true);
            context.patch = true;
            self.bind(patch, context, Some(&main))
        });
        self.check_stage(declaration);
        self.check_signature(function, patch.as_ref().map(|patch| patch.function));
        self.place_distances();
        if self.report.has_errors() {
            return;
        }
        let wrapper = self.new_function(&format!("@{}", declaration.name), &[], &[], declaration.span);
        self.build(wrapper, |this| this.wrapper(&main, patch.as_ref()));
        self.use_statics_with_effects();
        self.lower_waiting();
        self.refuse_recursion();
        let code = &mut self.module.functions[wrapper];
        // An instance of a template is declared within the initialiser that needs it, and is complete before that is.
        let mut statics: Vec<_> = self.entry.statics.iter().collect();
        statics.sort_by_key(|&(&variable, _)| self.program[variable].initializer);
        let initializers = statics.into_iter().filter_map(|(_, initializer)| initializer.as_ref());
        let calls: Vec<_> =
            initializers.map(|&each| code.new_instruction(Op::Call(each), &[], &[], declaration.span)).collect();
        code.regions[code.body].instructions.splice(0..0, calls);
        let (interface, modes) = (self.entry.pipeline.interface.clone(), self.entry.pipeline.modes.clone());
        let (name, span) = (declaration.name.clone(), declaration.span);
        let entry = EntryPoint { name, stage, function: wrapper, interface, local_size, wave_size, modes, span };
        self.module.shaders.entry_points.push(entry);
    }

    fn patch_function(&mut self, entry: &Declaration) -> Option<FunctionId> {
        let attribute = entry.attribute("patchconstantfunc").filter(|_| self.entry.pipeline.stage == Stage::Hull)?;
        let name = self.program.string(attribute.arguments[0]).unwrap_or_default();
        let found = self.functions_named(name).pop();
        if found.is_none() {
            self.report.error(attribute.span, format!("the function `{name}` is not defined"));
        }
        found
    }

    /// Checks that the parameters have told a geometry shader all that it needs.
    fn check_stage(&mut self, entry: &Declaration) {
        let pipeline = &self.entry.pipeline;
        let has = |mode| pipeline.modes.iter().any(|known| known.0 == mode);
        match pipeline.stage {
            Stage::Geometry if !PRIMITIVES.iter().any(|primitive| has(primitive.1)) => {
                self.report.error(entry.span, "a geometry shader needs an input such as `triangle Vertex input[3]`");
            }
            Stage::Geometry if pipeline.streams.is_empty() => self.add_mode(Mode::OutputPoints, &[]),
            _ => {}
        }
    }

    /// Makes the variables of a function's parameters and result. `main` is given for a patch constant function.
    fn bind(&mut self, function: FunctionId, mut result: Context, main: Option<&Bound>) -> Bound {
        let program = self.program;
        let declaration = &program[function].declaration;
        self.entry.pipeline.semantics.clear();
        // Outputs are numbered from the result on.
        let result_node = self.flatten(&mut result, declaration, "@entryPointOutput", declaration.ty);
        let mut bound = Bound { function, sources: Vec::new(), result: result_node };
        for &parameter in &program[function].parameters {
            let declaration = &program[parameter].declaration;
            let shared = main.zip(program.types.array(declaration.ty).and_then(|array| array.patch));
            let known = shared.and_then(|(main, patch)| self.shared_patch(main, patch, declaration));
            let source = known.unwrap_or_else(|| self.source(&bound, declaration, &result));
            bound.sources.push(source);
        }
        bound
    }

    /// The patch of the hull shader that its patch constant function sees.
    fn shared_patch(&mut self, main: &Bound, patch: Patch, declaration: &Declaration) -> Option<Source> {
        let (program, function) = (self.program, &self.program[main.function]);
        let element = |ty| program.types.array(ty).filter(|array| array.patch.is_some()).map(|array| array.element);
        let (given, source) = match patch {
            Patch::Output => {
                let input = Some(self.nodes.push(Node::Vertices(main.result)));
                (function.declaration.ty, Source::Variables { input, output: None })
            }
            Patch::Input => {
                let mut parameters = function.parameters.iter().zip(&main.sources);
                parameters
                    .find_map(|(&parameter, &source)| Some((element(program[parameter].declaration.ty)?, source)))?
            }
        };
        if Some(given) != element(declaration.ty) {
            self.report.error(declaration.span, format!("this must be a patch of `{}`", program.types.name(given)));
        }
        Some(source)
    }

    fn source(&mut self, bound: &Bound, declaration: &Declaration, result: &Context) -> Source {
        let (types, stage) = (&self.program.types, self.entry.pipeline.stage);
        let (ty, name) = (declaration.ty, &declaration.name);
        match (stage, bound.sources.len()) {
            (Stage::AnyHit | Stage::ClosestHit | Stage::Miss, 0) => return Source::Shared(Storage::IncomingRayPayload),
            (Stage::AnyHit | Stage::ClosestHit, 1) => return Source::Shared(Storage::HitAttribute),
            (Stage::Callable, 0) => return Source::Shared(Storage::IncomingCallableData),
            (Stage::Mesh, _) if declaration.is(Modifiers::PAYLOAD) => return Source::Shared(Storage::TaskPayload),
            (
                Stage::RayGeneration
                | Stage::Intersection
                | Stage::AnyHit
                | Stage::ClosestHit
                | Stage::Miss
                | Stage::Callable,
                _,
            ) => {
                self.report.error(declaration.span, format!("a shader of the {stage:?} stage has no such parameter"));
            }
            _ => {}
        }
        if let (Some(Object { kind: ObjectKind::Stream(corners), element, .. }), Stage::Geometry) =
            (types.object(ty), stage)
        {
            let number = self.entry.pipeline.streams.len() as u32;
            let mut context = Context::new(true);
            context.stream = Some(number).filter(|&number| number > 0);
            let node = self.flatten(&mut context, declaration, name, element);
            self.entry.pipeline.streams.push((ty, node));
            self.add_mode(
                [Mode::OutputPoints, Mode::OutputLineStrip, Mode::OutputTriangleStrip][usize::from(corners) - 1],
                &[],
            );
            return Source::Stream(number);
        }
        let is_output =
            declaration.is(Modifiers::OUT | Modifiers::VERTICES | Modifiers::PRIMITIVES | Modifiers::INDICES);
        let is_input = !is_output || declaration.is(Modifiers::IN);
        let input = is_input.then(|| self.variables(Context::new(false), declaration));
        let output = is_output.then(|| {
            let mut context = Context::new(true);
            (context.patch, context.vertices) = (result.patch, result.vertices);
            self.variables(context, declaration)
        });
        Source::Variables { input, output }
    }

    /// The variables of a parameter in one direction.
    fn variables(&mut self, mut context: Context, declaration: &Declaration) -> NodeId {
        let (name, stage) = (&declaration.name, self.entry.pipeline.stage);
        let primitive = PRIMITIVES.iter().find(|primitive| stage == Stage::Geometry && declaration.is(primitive.0));
        let is_mesh =
            stage == Stage::Mesh && declaration.is(Modifiers::VERTICES | Modifiers::PRIMITIVES | Modifiers::INDICES);
        let array = self.program.types.array(declaration.ty).filter(|array| match stage {
            Stage::Hull | Stage::Domain => array.patch.is_some(),
            Stage::Geometry => !context.is_output,
            _ => is_mesh,
        });
        primitive.into_iter().for_each(|primitive| self.add_mode(primitive.1, &[]));
        let Some(array) = array else {
            if is_mesh {
                self.report.error(declaration.span, "this must be an array");
            }
            context.patch |= stage == Stage::Domain && !context.is_output;
            return self.flatten(&mut context, declaration, name, declaration.ty);
        };
        context.vertices = Some(primitive.map_or(array.length, |primitive| primitive.2));
        context.per_primitive = declaration.is(Modifiers::PRIMITIVES);
        if is_mesh {
            let mode =
                if declaration.is(Modifiers::VERTICES) { Mode::OutputVertices } else { Mode::OutputPrimitivesEXT };
            self.add_mode(mode, &[array.length]);
        }
        let node = if declaration.is(Modifiers::INDICES) {
            let (builtin, corners) = match self.program.types.components(array.element) {
                1 => (BuiltIn::PrimitivePointIndicesEXT, 1),
                2 => (BuiltIn::PrimitiveLineIndicesEXT, 2),
                _ => (BuiltIn::PrimitiveTriangleIndicesEXT, 3),
            };
            let system =
                SystemValue { builtin, form: Form::Number(Scalar::Uint.times(corners)), per_vertex: true, mode: None };
            let leaf = self.builtin(system, &context, VariableAttributes::default(), name, declaration.span);
            self.nodes.push(Node::Interface(leaf))
        } else {
            self.flatten(&mut context, declaration, name, array.element)
        };
        self.nodes.push(Node::Vertices(node))
    }
}

impl Lowering<'_, '_> {
    fn wrapper(&mut self, main: &Bound, patch: Option<&Bound>) {
        if self.unit.entry.pipeline.stage != Stage::Hull {
            return self.run(main, None);
        }
        let attributes = VariableAttributes::default();
        let leaf =
            self.unit.builtin(semantics::INVOCATION, &Context::new(false), attributes, "InvocationId", self.ir.span);
        let invocation = self.interface_place(Type::UINT, leaf, None);
        let invocation = self.load(&invocation)[0];
        self.run(main, Some(invocation));
        if let Some(patch) = patch {
            self.ir.effect(Op::Barrier(ir::Fence { local: false, global: false }), &[]);
            let zero = self.number(0);
            let is_first = self.ir.compare(Compare::Equal, invocation, zero);
            self.ir.begin_if(is_first, &[]);
            self.run(patch, None);
            self.ir.end();
        }
    }

    /// Calls a function with its inputs and stores its outputs, those of a hull shader at its own `vertex`.
    fn run(&mut self, bound: &Bound, vertex: Option<Value>) {
        let function = &self.program[bound.function];
        let (mut arguments, mut outputs) = (Arguments::default(), Vec::new());
        for (&parameter, &source) in function.parameters.iter().zip(&bound.sources) {
            let declaration = &self.program[parameter].declaration;
            let ty = declaration.ty;
            self.ir.span = declaration.span;
            let place = match source {
                Source::Shared(storage) => self.ray_data(storage, ty),
                Source::Stream(number) => Place::value(ty, self.number(number)),
                Source::Variables { input: Some(input), output: None } => self.split(ty, input, None),
                Source::Variables { output: Some(output), .. } if self.unit.entry.pipeline.stage == Stage::Mesh => {
                    self.split(ty, output, None)
                }
                Source::Variables { input, output } => {
                    let copy = self.slot(&declaration.name, ty);
                    if let Some(input) = input {
                        let input = self.split(ty, input, None);
                        self.copy(&copy, &input);
                    }
                    outputs.extend(output.map(|output| (output, copy.clone())));
                    copy
                }
            };
            let is_own = !matches!(source, Source::Variables { output: None, .. }) && ty.is_aggregate();
            self.pass(&mut arguments, parameter, place, is_own);
        }
        self.ir.span = function.declaration.span;
        let result = self.finish_call(bound.function, arguments, function.declaration.ty, None);
        for (node, value) in std::iter::once((bound.result, result)).chain(outputs) {
            let output = self.split(value.ty, node, vertex);
            self.copy(&output, &value);
        }
    }
}
