//! Splits an entry point's parameters and result into interface variables.

use abreast_ir::shader::{self, BuiltIn, ExecutionMode, ShaderOp, Stage, Storage, Variable, VariableAttributes};
use abreast_ir::{self as ir, LayoutData, Op, Space, Value};
use abreast_source::Span;

use super::memory::{Format, Memory};
use super::places::{Location, Node, NodeId, Place};
use super::semantics::{self, Form, SystemValue};
use super::signatures::{Element, Semantics};
use super::{Lowering, Unit};
use crate::ast::{Declaration, Modifiers};
use crate::types::{Scalar, Type};

/// The most variables that an entry point's interface may have.
const INTERFACE_LIMIT: usize = 4096;

const INTERFACE: Format = Format { interface: true, ..Format::PRIVATE };

/// A number or an array of them, and the variable that holds it.
#[derive(Clone, Copy, Debug)]
pub struct Leaf {
    variable: shader::VariableId,
    pub is_output: bool,
    /// The variable's own type, if it is built in.
    form: Option<Form>,
    /// The first element of a built-in array that is this leaf's.
    start: u32,
    precise: bool,
}

/// What is known about the entry point that is being lowered.
pub struct Pipeline {
    pub stage: Stage,
    pub interface: Vec<shader::VariableId>,
    pub modes: Vec<(ExecutionMode, Vec<u32>)>,
    /// A geometry shader's streams: their types and their outputs.
    pub streams: Vec<(Type, NodeId)>,
    /// Those of the function whose variables are being made.
    pub semantics: Semantics,
    /// The built-in variables so far, with the number of vertices that each is an array over.
    builtins: Vec<(BuiltIn, bool, shader::VariableId, Option<u32>)>,
    /// The leaves that are clip or cull distances, with their semantics' indices and their lengths.
    distances: Vec<(NodeId, u32, u32)>,
    ray_data: Vec<(Storage, Type, shader::VariableId)>,
}

impl Default for Pipeline {
    fn default() -> Self {
        let (interface, modes, streams, semantics, builtins, distances, ray_data) = Default::default();
        Pipeline { stage: Stage::Compute, interface, modes, streams, semantics, builtins, distances, ray_data }
    }
}

/// What the enclosing declarations say about a part of a parameter.
#[derive(Clone, Default)]
pub struct Context {
    pub is_output: bool,
    /// The length of the array over vertices or primitives.
    pub vertices: Option<u32>,
    pub patch: bool,
    pub per_primitive: bool,
    pub stream: Option<u32>,
    modifiers: Modifiers,
    /// The semantic and the location that the next leaf inherits.
    semantic: Option<(String, u32)>,
    location: Option<u32>,
}

impl Context {
    pub fn new(is_output: bool) -> Context {
        Context { is_output, ..Context::default() }
    }
}

impl Unit<'_> {
    /// Makes the variables for a parameter, a result or a field whose type, without any array over vertices, is `ty`.
    pub(super) fn flatten(&mut self, context: &mut Context, declaration: &Declaration, name: &str, ty: Type) -> NodeId {
        let outer = context.clone();
        context.modifiers |= declaration.modifiers;
        if let (None, Some(semantic)) = (&context.semantic, &declaration.semantic) {
            let (name, index) = semantics::split_index(semantic);
            context.semantic = Some((name.into(), index));
        }
        let location = self.attribute_number(declaration, "vk::location");
        context.location = location.or(context.location);
        let node = self.flatten_type(context, declaration, name, ty);
        context.modifiers = outer.modifiers;
        context.semantic = outer.semantic.and(context.semantic.take());
        context.location = outer.location.and(context.location);
        node
    }

    fn flatten_type(&mut self, context: &mut Context, declaration: &Declaration, name: &str, ty: Type) -> NodeId {
        let types = &self.program.types;
        let node = if self.entry.pipeline.interface.len() > INTERFACE_LIMIT {
            self.report.fatal(declaration.span, format!("the interface has more than {INTERFACE_LIMIT} variables"));
            Node::Nothing
        } else if types.components(ty) == 0 {
            Node::Nothing
        } else if types.innermost(ty).numeric().is_some() {
            return self.leaf(context, declaration, name, ty);
        } else if let Some(array) = types.array(ty) {
            let elements = 0..array.length.min(INTERFACE_LIMIT as u32 * 2);
            Node::Parts(
                elements
                    .map(|at| self.flatten_type(context, declaration, &format!("{name}[{at}]"), array.element))
                    .collect(),
            )
        } else if ty.is_aggregate() {
            let fields = types.fields(ty).iter().map(|field| &field.declaration);
            Node::Parts(
                fields.map(|field| self.flatten(context, field, &format!("{name}.{}", field.name), field.ty)).collect(),
            )
        } else {
            self.report.error(declaration.span, format!("`{}` cannot pass between stages", types.name(ty)));
            Node::Nothing
        };
        self.nodes.push(node)
    }

    /// The number of locations that a number or an array of them takes.
    fn locations(&self, ty: Type) -> u32 {
        let types = &self.program.types;
        let Some(numeric) = types.innermost(ty).numeric() else { return 1 };
        let rows = (types.components(ty) / u64::from(numeric.shape.grid().1)) as u32;
        rows * if numeric.scalar.bytes() == 8 && numeric.shape.grid().1 > 2 { 2 } else { 1 }
    }

    fn leaf(&mut self, context: &mut Context, declaration: &Declaration, name: &str, ty: Type) -> NodeId {
        let (options, stage, is_output) = (&self.program.options, self.entry.pipeline.stage, context.is_output);
        let (semantic, index) = context.semantic.clone().unwrap_or_default();
        let mut system = self.attribute_choice(declaration, "vk::builtin", semantics::NAMED);
        system = system.or_else(|| semantics::system_value(&semantic, stage, is_output, options));
        let is_own =
            declaration.semantic.as_deref().is_some_and(|own| semantics::split_index(own) == (&semantic, index));
        let spelled = if is_own {
            declaration.semantic.clone()
        } else {
            context.semantic.as_ref().map(|_| format!("{semantic}{index}"))
        };
        let (location, given) = (context.location, spelled.as_deref());
        self.check_element(
            context,
            &Element { declaration, ty, spelled: given, semantic: (&semantic, index), location, system },
        );
        let is = |modifier| context.modifiers.contains(modifier);
        let mut attributes = VariableAttributes {
            semantic: spelled,
            location: context.location,
            index: self.attribute_number(declaration, "vk::index"),
            patch: context.patch,
            per_primitive: context.per_primitive,
            flat: is(Modifiers::NOINTERPOLATION),
            no_perspective: is(Modifiers::NOPERSPECTIVE),
            centroid: is(Modifiers::CENTROID),
            sample: is(Modifiers::SAMPLE),
            invariant: is(Modifiers::PRECISE) && is_output && options.lenient(),
            stream: context.stream,
            decorations: self.decorations(declaration),
            ..VariableAttributes::default()
        };
        let precise = is(Modifiers::PRECISE);
        let taken = self.locations(ty);
        context.semantic.iter_mut().for_each(|semantic| semantic.1 = semantic.1.saturating_add(taken));
        if let Some(system) = system {
            let mut leaf = Leaf { precise, ..self.builtin(system, context, attributes, name, declaration.span) };
            let length = self.program.types.components(ty) as u32;
            if let Form::Array(_, room) = system.form {
                leaf.start = index;
                if index.saturating_add(length) > room && !options.lenient() || index >= room || length > room {
                    self.report.error(declaration.span, format!("`{semantic}` has at most {room} values"));
                }
            }
            let node = self.nodes.push(Node::Interface(leaf));
            if system.form == Form::Distances {
                self.entry.pipeline.distances.push((node, index, length));
            }
            return node;
        }
        context.location = context.location.map(|location| location.saturating_add(taken));
        if let Some(problem) = self.misplaced(&semantic, is_output) {
            if !options.lenient() {
                self.report.error(declaration.span, format!("`{name}` {problem}"));
            } else if matches!(stage, Stage::Compute) {
                return self.nodes.push(Node::Nothing);
            }
        }
        if stage == Stage::Pixel && is_output && options.dx9_compatible && semantic.eq_ignore_ascii_case("COLOR") {
            attributes.semantic = Some(format!("SV_Target{index}"));
        }
        attributes.per_vertex = self.per_vertex.contains(&self.module.shaders.variables.next_id());
        let vertices = if attributes.per_vertex { Some(3) } else { context.vertices };
        attributes.flat &= !attributes.per_vertex;
        attributes.decorations.extend(self.relaxed_precision(ty).filter(|it| !attributes.decorations.contains(it)));
        let variable = self.interface_variable(name, is_output, attributes, declaration.span);
        self.set_type(variable, ty, Format { rows_apart: self.detail.packed_interface, ..INTERFACE }, vertices);
        self.nodes.push(Node::Interface(Leaf { variable, is_output, form: None, start: 0, precise }))
    }

    /// Why an ordinary variable with this semantic cannot be here, if it cannot.
    fn misplaced(&self, semantic: &str, is_output: bool) -> Option<String> {
        let stage = self.entry.pipeline.stage;
        let is_system = semantic.get(..3).is_some_and(|prefix| prefix.eq_ignore_ascii_case("SV_"));
        let is_target = semantic.eq_ignore_ascii_case("SV_Target") || semantic.eq_ignore_ascii_case("COLOR");
        let fits = match (stage, is_output) {
            _ if semantic.is_empty() => return Some("needs a semantic".into()),
            _ if is_system && !semantics::is_known(semantic) => {
                return Some(format!("has the unknown semantic `{semantic}`"));
            }
            (Stage::Compute | Stage::Amplification, _) | (Stage::Mesh, false) => false,
            (Stage::Pixel, true) => is_target || !is_system,
            _ => true,
        };
        let direction = if is_output { "an output" } else { "an input" };
        (!fits).then(|| format!("cannot have `{semantic}` as {direction} of the {stage:?} stage"))
    }

    fn interface_variable(
        &mut self,
        name: &str,
        is_output: bool,
        attributes: VariableAttributes,
        span: Span,
    ) -> shader::VariableId {
        let storage = if is_output { Storage::Output } else { Storage::Input };
        let layout = self.layout(Type::UINT, INTERFACE);
        let variable =
            self.module.shaders.variables.push(Variable { name: name.into(), storage, layout, attributes, span });
        self.entry.pipeline.interface.push(variable);
        variable
    }

    fn set_type(&mut self, variable: shader::VariableId, ty: Type, format: Format, vertices: Option<u32>) {
        let (layout, size) = (self.layout(ty, format), self.extent(ty, format).size);
        self.set_layout(variable, layout, size, vertices);
    }

    fn set_layout(&mut self, variable: shader::VariableId, element: ir::Layout, stride: u32, length: Option<u32>) {
        let layout =
            length.map_or(element, |_| self.module.layouts.intern(LayoutData::Array { element, length, stride }));
        let variable = &mut self.module.shaders.variables[variable];
        (variable.layout, variable.attributes.arrayed) = (layout, length.is_some());
    }

    fn set_array(&mut self, variable: shader::VariableId, scalar: Scalar, length: u32, vertices: Option<u32>) {
        let element = self.layout(scalar.ty(), INTERFACE);
        let array = self.module.layouts.intern(LayoutData::Array { element, length: Some(length), stride: 4 });
        self.set_layout(variable, array, 4 * length, vertices);
    }

    /// The entry point's one variable for a system value.
    pub(super) fn builtin(
        &mut self,
        system: SystemValue,
        context: &Context,
        mut attributes: VariableAttributes,
        name: &str,
        span: Span,
    ) -> Leaf {
        let SystemValue { mut builtin, form, per_vertex, mode } = system;
        let is_output = context.is_output;
        if builtin == BuiltIn::BaryCoordKHR && std::mem::take(&mut attributes.no_perspective) {
            builtin = BuiltIn::BaryCoordNoPerspKHR;
        }
        let known = self.entry.pipeline.builtins.iter().find(|known| (known.0, known.1) == (builtin, is_output));
        let (is_known, by_sample) = (known.is_some(), attributes.sample);
        let variable = known.map(|known| known.2).unwrap_or_else(|| {
            attributes.patch &= matches!(form, Form::Array(..));
            let attributes = VariableAttributes { builtin: Some(builtin), location: None, ..attributes };
            let variable = self.interface_variable(name, is_output, attributes, span);
            let vertices = context.vertices.filter(|_| per_vertex || is_output);
            match form {
                Form::Number(ty) => self.set_type(variable, ty, Format { true_bool: true, ..INTERFACE }, vertices),
                Form::Array(scalar, length) => self.set_array(variable, scalar, length, vertices),
                Form::Distances => {}
            }
            self.entry.pipeline.builtins.push((builtin, is_output, variable, vertices));
            self.entry.pipeline.modes.extend(mode.map(|mode| (mode, Vec::new())));
            variable
        });
        let merged = &mut self.module.shaders.variables[variable].attributes;
        merged.sample |= by_sample;
        // Several distances in one array go by their common name.
        if let Some(semantic) = merged.semantic.as_mut().filter(|_| is_known && form == Form::Distances) {
            semantic.truncate(semantics::split_index(semantic).0.len());
        }
        Leaf { variable, is_output, form: Some(form), start: 0, precise: false }
    }

    /// Lays out the clip and cull distances in the order of their semantics' indices, once all are known.
    pub(super) fn place_distances(&mut self) {
        let mut distances = std::mem::take(&mut self.entry.pipeline.distances);
        distances.sort_by_key(|distance| distance.1);
        for (_, _, variable, vertices) in self.entry.pipeline.builtins.clone() {
            // A semantic that is declared twice names the same elements.
            let (mut end, mut last) = (0, None);
            for &(node, index, length) in &distances {
                if let Node::Interface(leaf) = &mut self.nodes[node]
                    && leaf.variable == variable
                {
                    leaf.start = last.filter(|&(last, _)| last == index).map_or(end, |(_, start)| start);
                    (end, last) = (end.max(leaf.start + length), Some((index, leaf.start)));
                }
            }
            if end > 0 {
                self.set_array(variable, Scalar::Float, end, vertices);
            }
        }
    }
}

impl Lowering<'_, '_> {
    /// The place of a leaf, at a vertex if it has several.
    pub(super) fn interface_place(&mut self, ty: Type, leaf: Leaf, vertex: Option<Value>) -> Place {
        let space = if leaf.is_output { Space::Global } else { Space::Constant };
        let mut pointer = self.shader(ShaderOp::Variable(leaf.variable), &[], ir::Type::Pointer(space));
        let variable = &self.unit.module.shaders.variables[leaf.variable];
        if let (true, &LayoutData::Array { stride, .. }) =
            (variable.attributes.arrayed, &self.unit.module.layouts[variable.layout])
        {
            let vertex = vertex.unwrap_or_else(|| self.number(0));
            pointer = self.step(pointer, vertex, stride);
        }
        let format = Format { precise: leaf.precise, ..INTERFACE };
        let (own, format) = match leaf.form {
            None => (ty, format),
            Some(Form::Number(own)) => (own, Format { true_bool: true, ..format }),
            Some(form) => {
                let start = self.number(leaf.start);
                pointer = self.step(pointer, start, 4);
                let scalar = if let Form::Array(scalar, _) = form { scalar } else { Scalar::Float };
                let inner = self.types.first_scalar(ty).unwrap_or(scalar);
                if ty.is_aggregate() && (inner.is_float() != scalar.is_float() || inner.bytes() != 4) {
                    self.error(format!("this system value must be made of `{}`", scalar.name()));
                }
                (ty.numeric().map_or(ty, |numeric| scalar.of(numeric.shape)), Format { step: Some(4), ..format })
            }
        };
        let place = Place::memory(own, pointer, format);
        if own == ty {
            return place;
        } else if ty.is_aggregate() {
            self.error(format!("this system value must be a `{}`", self.types.name(own)));
            return Place { ty, location: Location::Nowhere };
        }
        Place { ty, location: Location::Converted(place.into()) }
    }

    /// A built-in input that an intrinsic reads.
    pub(super) fn intrinsic_input(&mut self, builtin: BuiltIn, ty: Type) -> Place {
        use Stage::*;
        let stages: &[Stage] = match builtin {
            BuiltIn::SubgroupId | BuiltIn::NumSubgroups => &[Compute, Amplification, Mesh],
            BuiltIn::LaunchIdKHR | BuiltIn::LaunchSizeKHR => {
                &[RayGeneration, Intersection, AnyHit, ClosestHit, Miss, Callable]
            }
            BuiltIn::HitKindKHR => &[AnyHit, ClosestHit],
            BuiltIn::WorldRayOriginKHR | BuiltIn::WorldRayDirectionKHR | BuiltIn::IncomingRayFlagsKHR => {
                &[Intersection, AnyHit, ClosestHit, Miss]
            }
            BuiltIn::RayTminKHR | BuiltIn::RayTmaxKHR => &[Intersection, AnyHit, ClosestHit, Miss],
            _ => &[Intersection, AnyHit, ClosestHit],
        };
        self.require_stage("this call", stages);
        let system = SystemValue { builtin, form: Form::Number(ty), per_vertex: false, mode: None };
        let name = format!("{builtin:?}");
        let leaf = self.unit.builtin(system, &Context::new(false), VariableAttributes::default(), &name, self.ir.span);
        self.interface_place(ty, leaf, None)
    }

    /// The entry point's variable of this type for a payload or for hit attributes.
    pub(super) fn ray_data(&mut self, storage: Storage, ty: Type) -> Place {
        let known = self.unit.entry.pipeline.ray_data.iter().find(|known| (known.0, known.1) == (storage, ty));
        let variable = known.map(|known| known.2).unwrap_or_else(|| {
            let variable =
                self.unit.interface_variable(&self.types.name(ty), true, VariableAttributes::default(), self.ir.span);
            self.unit.module.shaders.variables[variable].storage = storage;
            self.unit.set_type(variable, ty, INTERFACE, None);
            self.unit.entry.pipeline.ray_data.push((storage, ty, variable));
            variable
        });
        if self.types.contents(ty).resources {
            self.error("a resource cannot pass between stages");
        }
        let is_input = matches!((storage, self.unit.entry.pipeline.stage), (Storage::TaskPayload, Stage::Mesh))
            || storage == Storage::HitAttribute && self.unit.entry.pipeline.stage != Stage::Intersection;
        let space = if is_input { Space::Constant } else { Space::Global };
        Place::memory(ty, self.shader(ShaderOp::Variable(variable), &[], ir::Type::Pointer(space)), INTERFACE)
    }

    /// A place that is a whole input, as the node that it came from, so that a callee knows which input it has.
    pub(super) fn as_input(&self, place: Place) -> Place {
        let Location::Memory(Memory { pointer, format: INTERFACE }) = place.location else { return place };
        let base = match self.ir.function.as_result(pointer) {
            Some((Op::Element { .. }, &[base, _])) if !self.unit.per_vertex.is_empty() => base,
            _ => pointer,
        };
        let Some((Op::Shader(ShaderOp::Variable(variable)), _)) = self.ir.function.as_result(base) else {
            return place;
        };
        let is_whole = (base != pointer) == self.unit.per_vertex.contains(&variable);
        let is_its = |node: &Node| matches!(node, Node::Interface(leaf) if leaf.variable == variable && !leaf.is_output && leaf.form.is_none());
        match self.unit.nodes.iter().find(|node| is_whole && is_its(node.1)) {
            Some((node, _)) => Place { location: Location::Split(node, None), ..place },
            None => place,
        }
    }

    /// `GetAttributeAtVertex`: follows the input's pointer back to its variable, and takes the same steps from a vertex.
    pub(super) fn attribute_at_vertex(&mut self, input: &Place, vertex: &Place) -> Place {
        self.require_stage("`GetAttributeAtVertex`", &[Stage::Pixel]);
        let (mut steps, mut pointer) = (Vec::new(), None);
        if let Location::Memory(memory) = input.location {
            pointer = Some(memory.pointer);
        }
        while let Some((op, operands)) = pointer.and_then(|pointer| self.ir.function.as_result(pointer)) {
            if let Op::Shader(ShaderOp::Variable(variable)) = op
                && self.unit.module.shaders.variables[variable].attributes.builtin.is_none()
            {
                if self.unit.per_vertex.insert(variable) || steps.is_empty() {
                    return input.clone();
                }
                let mut pointer = self.shader(ShaderOp::Variable(variable), &[], ir::Type::Pointer(Space::Constant));
                let (stride, _) = steps.pop().unwrap_or((0, pointer));
                steps.push((stride, self.load(vertex)[0]));
                for (stride, index) in steps.into_iter().rev() {
                    pointer = self.step(pointer, index, stride);
                }
                return Place::memory(input.ty, pointer, INTERFACE);
            }
            let (Op::Element { stride }, &[base, index]) = (op, operands) else { break };
            steps.push((stride, index));
            pointer = Some(base);
        }
        if let Location::Swizzle(whole, swizzle) = &input.location {
            let whole = self.attribute_at_vertex(whole, vertex);
            return self.swizzle(&whole, *swizzle, input.ty);
        }
        self.error("`GetAttributeAtVertex` needs an input of the shader that is never assigned to");
        input.clone()
    }
}
