//! Refuses the inputs and outputs of an entry point that its stage cannot have.
//!
//! What would be invalid SPIR-V is refused in both dialects. What only breaks HLSL's rules is left to glslang.

use abreast_ir::shader::{BuiltIn, ExecutionMode as Mode, Stage};
use abreast_source::Span;
use rustc_hash::FxHashMap;

use super::Unit;
use super::interface::Context;
use super::modes::PRIMITIVES;
use super::semantics::SystemValue;
use crate::ast::{Declaration, FunctionId, Modifiers};
use crate::objects::ObjectKind;
use crate::types::{Numeric, Patch, Scalar, Shape, Type};

/// The variables among which a semantic must be unique: outputs or inputs, of a patch, of primitives, of a stream.
type Signature = (bool, bool, bool, Option<u32>);

/// The semantics of one function, in upper case and with their indices, and how each was spelled.
pub type Semantics = FxHashMap<(Signature, String, u32), String>;

/// A number or an array of them that passes between stages.
pub struct Element<'a> {
    pub declaration: &'a Declaration,
    pub ty: Type,
    /// Its semantic as the source has it, and that semantic's name and index.
    pub spelled: Option<&'a str>,
    pub semantic: (&'a str, u32),
    pub location: Option<u32>,
    pub system: Option<SystemValue>,
}

/// Modes of which an entry point may have only one.
const EXCLUSIVE: &[(&str, &[Mode])] = &[
    (
        "front stencil references",
        &[Mode::StencilRefUnchangedFrontAMD, Mode::StencilRefGreaterFrontAMD, Mode::StencilRefLessFrontAMD],
    ),
    (
        "back stencil references",
        &[Mode::StencilRefUnchangedBackAMD, Mode::StencilRefGreaterBackAMD, Mode::StencilRefLessBackAMD],
    ),
    ("the depth", &[Mode::DepthUnchanged, Mode::DepthGreater, Mode::DepthLess]),
    ("the output primitive", &[Mode::OutputPoints, Mode::OutputLineStrip, Mode::OutputTriangleStrip]),
    ("the input primitive", &[PRIMITIVES[0].1, PRIMITIVES[1].1, PRIMITIVES[2].1, PRIMITIVES[3].1, PRIMITIVES[4].1]),
];

/// The arrays that a mesh shader fills.
const MESH_OUTPUTS: [(Modifiers, &str); 3] =
    [(Modifiers::VERTICES, "vertices"), (Modifiers::INDICES, "indices"), (Modifiers::PRIMITIVES, "primitives")];

const MESH_CORNERS: [(Mode, u8); 3] =
    [(Mode::OutputPoints, 1), (Mode::OutputLinesEXT, 2), (Mode::OutputTrianglesEXT, 3)];

impl Unit<'_> {
    fn refuse(&mut self, span: Span, problem: Option<String>) {
        if let Some(problem) = problem {
            self.report.error(span, problem);
        }
    }

    pub(super) fn check_element(&mut self, context: &Context, element: &Element<'_>) {
        let problem = self.blending_problem(context, element);
        let problem = problem.or_else(|| self.built_in_problem(context, element));
        let problem = problem.or_else(|| self.placement_problem(context, element));
        let problem =
            problem.or_else(|| self.hlsl_problem(context, element).filter(|_| !self.program.options.lenient()));
        self.refuse(element.declaration.span, problem);
    }

    fn blending_problem(&mut self, context: &Context, element: &Element<'_>) -> Option<String> {
        let index = self.attribute_number(element.declaration, "vk::index")?;
        let problem = match element.location {
            _ if self.entry.pipeline.stage != Stage::Pixel || !context.is_output || element.system.is_some() => {
                "`vk::index` is only for the colours that a pixel shader writes"
            }
            _ if index > 1 => "`vk::index` must be 0 or 1",
            None | Some(1..) if !self.program.options.lenient() => "`vk::index` needs `vk::location(0)`",
            _ => return None,
        };
        Some(problem.into())
    }

    /// What is wrong with a variable that `vk::builtin` names.
    fn built_in_problem(&self, context: &Context, element: &Element<'_>) -> Option<String> {
        use Stage::*;
        let builtin = element.declaration.attribute("vk::builtin").and(element.system)?.builtin;
        let (stage, is_output) = (self.entry.pipeline.stage, context.is_output);
        let (is_possible, scalars): (bool, &[Scalar]) = match builtin {
            BuiltIn::PointSize => {
                let is_one = is_output && matches!(stage, Vertex | Domain | Geometry);
                let in_array = context.vertices.is_some() && !context.per_primitive;
                (is_one || in_array, &[Scalar::Float, Scalar::Half, Scalar::Min16Float])
            }
            BuiltIn::HelperInvocation => (stage == Pixel && !is_output, &[Scalar::Bool]),
            BuiltIn::DrawIndex => {
                (matches!(stage, Vertex | Mesh | Amplification) && !is_output, &[Scalar::Int, Scalar::Uint])
            }
            BuiltIn::DeviceIndex => (!is_output, &[Scalar::Int, Scalar::Uint]),
            BuiltIn::ViewportMaskNV => (context.per_primitive, &[Scalar::Int]),
            _ => (stage == Vertex && !is_output, &[Scalar::Int, Scalar::Uint]),
        };
        let inner = self.program.types.innermost(element.ty);
        let direction = if is_output { "an output" } else { "an input" };
        if !is_possible {
            Some(format!("{builtin:?} cannot be {direction} of the {stage:?} stage here"))
        } else if self.program.options.lenient() {
            None
        } else if !scalars.iter().any(|scalar| scalar.ty() == inner) {
            Some(format!("{builtin:?} must be a `{}`", scalars[0].name()))
        } else {
            element.declaration.attribute("vk::location").map(|_| "a built-in variable has no `vk::location`".into())
        }
    }

    /// What is wrong with an output that is in the wrong array, or that Vulkan does not let this stage write.
    fn placement_problem(&self, context: &Context, element: &Element<'_>) -> Option<String> {
        let (system, name) = (element.system.filter(|_| context.is_output)?, element.semantic.0);
        match self.entry.pipeline.stage {
            Stage::Mesh if system.per_vertex == context.per_primitive => Some(format!(
                "`{name}` belongs among the `{}`",
                if system.per_vertex { "vertices" } else { "primitives" }
            )),
            Stage::Hull if system.per_vertex == context.patch => {
                let owner = if system.per_vertex { "the hull shader" } else { "the patch constant function" };
                Some(format!("`{name}` can only be an output of {owner}"))
            }
            Stage::Domain if system.builtin == BuiltIn::PrimitiveShadingRateKHR => {
                Some(format!("in Vulkan a domain shader cannot write `{name}`"))
            }
            _ => None,
        }
    }

    fn hlsl_problem(&mut self, context: &Context, element: &Element<'_>) -> Option<String> {
        let (stage, is_output) = (self.entry.pipeline.stage, context.is_output);
        let Numeric { scalar, shape } = self.program.types.innermost(element.ty).numeric()?;
        let is_rasterized = stage == Stage::Pixel && !is_output;
        let is_interpolated =
            element.declaration.is(Modifiers::NOPERSPECTIVE | Modifiers::CENTROID | Modifiers::SAMPLE);
        let is_float4 =
            scalar.is_float() && scalar.bytes() == 4 && shape == Shape::Vector(4) && !element.ty.is_aggregate();
        match element.system.map(|system| system.builtin) {
            Some(BuiltIn::Position) if stage == Stage::Vertex && !is_float4 => {
                Some("a vertex shader's position must be a `float4`".into())
            }
            Some(BuiltIn::FullyCoveredEXT) if element.ty != Type::UINT => {
                Some("`SV_InnerCoverage` must be a `uint`".into())
            }
            // Several declarations may name the same distances.
            Some(BuiltIn::ClipDistance | BuiltIn::CullDistance) => None,
            None if is_rasterized && is_interpolated && !scalar.is_float() => {
                Some("an integer cannot be interpolated; only `nointerpolation` applies to it".into())
            }
            _ => self.repeated_semantic(context, element),
        }
    }

    fn repeated_semantic(&mut self, context: &Context, element: &Element<'_>) -> Option<String> {
        let spelled = element.spelled.filter(|_| element.declaration.attribute("vk::builtin").is_none())?;
        let signature = (context.is_output, context.patch, context.per_primitive, context.stream);
        // The semantics for the depth differ only in what they promise.
        let is_depth = element.system.is_some_and(|system| system.builtin == BuiltIn::FragDepth);
        let (name, spelled) = if is_depth { ("SV_Depth", "SV_Depth") } else { (element.semantic.0, spelled) };
        let key = (signature, name.to_ascii_uppercase(), element.semantic.1);
        let earlier = self.entry.pipeline.semantics.insert(key, spelled.into())?;
        let direction = if context.is_output { "outputs" } else { "inputs" };
        if earlier == spelled {
            return Some(format!("two {direction} have the semantic `{spelled}`"));
        }
        // DXC compares the spellings when it writes SPIR-V.
        self.report.warning(
            element.declaration.span,
            format!("`{spelled}` and `{earlier}` are one semantic, which two {direction} have"),
        );
        None
    }

    /// Checks the parameters of an entry point as a whole, once its variables and modes are known.
    pub(super) fn check_signature(&mut self, function: FunctionId, patch_function: Option<FunctionId>) {
        let program = self.program;
        let entry = &program[function].declaration;
        let parameters: Vec<_> = program[function].parameters.iter().map(|&it| &program[it].declaration).collect();
        for (what, modes) in EXCLUSIVE {
            let stated = self.entry.pipeline.modes.iter().filter(|known| modes.contains(&known.0)).count();
            self.refuse(entry.span, (stated > 1).then(|| format!("this says two different things about {what}")));
        }
        match self.entry.pipeline.stage {
            Stage::Mesh => self.check_mesh(entry, &parameters),
            Stage::Geometry => self.check_geometry(&parameters),
            _ if program.options.lenient() => {}
            Stage::Hull => self.check_hull(entry, &parameters, patch_function),
            Stage::RayGeneration | Stage::Intersection => self.check_ray_stage(entry, &parameters, 0),
            Stage::Miss | Stage::Callable => self.check_ray_stage(entry, &parameters, 1),
            Stage::AnyHit | Stage::ClosestHit => self.check_ray_stage(entry, &parameters, 2),
            _ => {}
        }
    }

    fn check_mesh(&mut self, entry: &Declaration, parameters: &[&Declaration]) {
        let types = &self.program.types;
        let mut arrays = [None; 3];
        for parameter in parameters {
            let role = MESH_OUTPUTS.iter().position(|role| parameter.is(role.0));
            let is_output = parameter.is(Modifiers::OUT) && !parameter.is(Modifiers::IN);
            let problem = match role {
                Some(role) if !is_output => Some(format!("`{}` must be an `out` parameter", MESH_OUTPUTS[role].1)),
                Some(role) if arrays[role].replace(*parameter).is_some() => {
                    Some(format!("only one parameter can be `{}`", MESH_OUTPUTS[role].1))
                }
                None if parameter.is(Modifiers::OUT) => {
                    Some("a mesh shader's only outputs are `vertices`, `indices` and `primitives`".into())
                }
                _ => None,
            };
            self.refuse(parameter.span, problem);
        }
        self.refuse(entry.span, (entry.ty != Type::Void).then(|| "a mesh shader cannot return a value".into()));
        let [vertices, indices, primitives] = arrays.map(|it| it.and_then(|it| Some((it.span, types.array(it.ty)?))));
        let Some((span, indices)) = indices.filter(|_| vertices.is_some()) else {
            let is_missing = arrays[..2].iter().any(Option::is_none);
            return self
                .refuse(entry.span, is_missing.then(|| "a mesh shader needs `out vertices` and `out indices`".into()));
        };
        let has = |mode| self.entry.pipeline.modes.iter().any(|known| known.0 == mode);
        let corners =
            MESH_CORNERS.iter().find(|topology| has(topology.0)).map(|topology| Scalar::Uint.times(topology.1));
        let is_wrong = |corners: &Type| types.components(*corners) != types.components(indices.element);
        self.refuse(
            span,
            corners.filter(is_wrong).map(|ty| format!("this topology needs an array of `{}`", types.name(ty))),
        );
        if let Some((span, _)) = primitives.filter(|primitives| primitives.1.length != indices.length) {
            self.report.error(span, "`primitives` must be as long as `indices`");
        }
    }

    /// Checks a shader that takes the first `count` of a payload and hit attributes.
    fn check_ray_stage(&mut self, entry: &Declaration, parameters: &[&Declaration], count: usize) {
        let directions = Modifiers::IN | Modifiers::OUT;
        let (span, problem) = match parameters {
            _ if entry.ty != Type::Void => (entry.span, "a shader of a ray-tracing stage cannot return a value"),
            _ if parameters.len() < count => {
                (entry.span, ["this needs a payload", "this needs a payload and hit attributes"][count - 1])
            }
            [payload, ..] if count > 0 && !payload.modifiers.contains(directions) => {
                (payload.span, "a payload must be `inout`")
            }
            [_, attributes] if attributes.is(Modifiers::OUT) => (attributes.span, "hit attributes can only be read"),
            _ => return,
        };
        self.report.error(span, problem);
    }

    fn check_geometry(&mut self, parameters: &[&Declaration]) {
        let types = &self.program.types;
        let is_stream = |parameter: &&&Declaration| matches!(types.kind(parameter.ty), Some(ObjectKind::Stream(_)));
        for parameter in parameters.iter().filter(is_stream).skip(4) {
            self.report.error(parameter.span, "a geometry shader has at most four streams");
        }
    }

    fn check_hull(&mut self, entry: &Declaration, parameters: &[&Declaration], patch_function: Option<FunctionId>) {
        let program = self.program;
        for name in ["outputtopology", "patchconstantfunc"] {
            let problem = || format!("a shader of the Hull stage needs the attribute `[{name}(…)]`");
            self.refuse(entry.span, entry.attribute(name).is_none().then(problem));
        }
        let patch =
            |declaration: &Declaration| program.types.array(declaration.ty).filter(|array| array.patch.is_some());
        let inputs = parameters.iter().find_map(|parameter| patch(parameter)).map(|array| array.length);
        let outputs = self.attribute_number(entry, "outputcontrolpoints");
        self.refuse(entry.span, outputs.filter(|&count| count > 32).map(|_| "a patch has at most 32 points".into()));
        for &parameter in patch_function.iter().flat_map(|&function| &program[function].parameters) {
            let declaration = &program[parameter].declaration;
            let Some(array) = patch(declaration) else { continue };
            let wanted = if array.patch == Some(Patch::Input) { inputs } else { outputs };
            let problem = wanted.filter(|&wanted| wanted != array.length);
            self.refuse(declaration.span, problem.map(|wanted| format!("the hull shader's patch has {wanted} points")));
        }
    }
}
