//! Turns a compute shader into a kernel.
//!
//! Resources become parameters, which every call passes on, and a handle becomes the index of its parameter, so that
//! handles may be stored and chosen between freely. Leaves no shader operation.

use abreast_ir::shader::{
    Axis, BuiltIn, Extent, Handle, Inputs, Precision, ResourceId, ShaderOp, Shaders, Stage, Texture, VariableId,
    WaveOp, spirv,
};
use abreast_ir::{
    Access, Binary, Builder, Compare, Function, IdVec, Instruction, Kernel, LayoutData, Layouts, Module, Op, Property,
    Region, Scalar, SlotData, Span, Type, Value, WorkItem,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::parameters::{self, Bound};
use super::{matrix, texture};
use crate::LowerError;
use crate::extract::Reach;

/// The lanes in a wave, unless the shader asks for another number.
const WAVE_SIZE: u32 = 32;

/// A module whose only kernel is a compute shader.
pub struct LoweredKernel {
    /// The module.
    pub module: Module,
    /// What each of the kernel's parameters stands for.
    pub bound: Vec<Bound>,
}

/// What the shader's operations use.
#[derive(Default)]
struct Survey {
    /// For each resource that is indexed, one more than its greatest index, if all are constant.
    lengths: FxHashMap<ResourceId, Option<u32>>,
    /// The buffers whose counters are used.
    counted: Uses,
    compared: Uses,
    sampled: Uses,
    waves: bool,
    quads: bool,
}

/// The resources that are used in some way.
#[derive(Default)]
struct Uses {
    evident: FxHashSet<ResourceId>,
    /// The types of the handles whose resource is not evident.
    types: Vec<Handle>,
}

impl Uses {
    fn add(&mut self, handle: Value, function: &Function, shaders: &Shaders) {
        match function.as_result(handle) {
            Some((Op::Shader(ShaderOp::Resource(resource)), _)) => drop(self.evident.insert(resource)),
            _ => self.types.extend(shaders.handle(function.ty(handle))),
        }
    }

    fn may_include(&self, id: ResourceId, shaders: &Shaders) -> bool {
        self.evident.contains(&id) || self.types.iter().any(|&ty| is_of_type(shaders.resources[id].handle, ty))
    }
}

impl Survey {
    fn add(&mut self, function: &Function, shaders: &Shaders) {
        function.walk(
            function.body,
            &mut |instruction| match (function.op(instruction), function.operands(instruction)) {
                (Op::Shader(ShaderOp::Resource(resource)), &[index]) => {
                    let length = self.lengths.entry(resource).or_insert(Some(0));
                    *length = length
                        .zip(function.as_constant(index))
                        .map(|(length, index)| length.max((index as u32).saturating_add(1)));
                }
                (Op::Shader(ShaderOp::Counter), &[buffer]) => self.counted.add(buffer, function, shaders),
                (Op::Shader(ShaderOp::Sample(inputs) | ShaderOp::Gather(inputs, _)), &[texture, ..]) => {
                    let uses = if inputs.has(Inputs::COMPARE) { &mut self.compared } else { &mut self.sampled };
                    uses.add(texture, function, shaders)
                }
                (Op::Shader(ShaderOp::Derivative(..) | ShaderOp::Wave(WaveOp::QuadSwap(_) | WaveOp::QuadRead)), _) => {
                    (self.waves, self.quads) = (true, true)
                }
                (Op::Shader(ShaderOp::Wave(_)) | Op::Wave(_), _) => self.waves = true,
                _ => {}
            },
        );
    }
}

/// Lowers the module's first entry point. `resources` are those that get parameters.
pub fn to_kernel(shader: &Module, resources: &[ResourceId]) -> Result<LoweredKernel, LowerError> {
    let shaders = &shader.shaders;
    let entry = shaders.entry_points.first().filter(|entry| entry.stage == Stage::Compute);
    let Some(entry) = entry else {
        let span = shaders.entry_points.first().map_or(Span::default(), |entry| entry.span);
        return Err(LowerError { message: "only a compute shader can be run".into(), span });
    };
    let wave_size = entry.wave_size.unwrap_or(WAVE_SIZE);
    if !wave_size.is_power_of_two() || !(4..=64).contains(&wave_size) {
        return Err(LowerError { message: format!("a wave has 4 to 64 lanes, not {wave_size}"), span: entry.span });
    }
    let reached = Reach::of(shader, entry.function).functions;
    let mut survey = Survey::default();
    reached.iter().for_each(|&id| survey.add(&shader.functions[id], shaders));
    let (mut parameters, mut types, mut bound, mut first) = (Vec::new(), Vec::new(), Vec::new(), FxHashMap::default());
    for &id in resources {
        let counted = survey.counted.may_include(id, shaders);
        let used = survey.lengths.get(&id).copied().unwrap_or(Some(0));
        let [is_compared, is_sampled] = [&survey.compared, &survey.sampled].map(|uses| uses.may_include(id, shaders));
        let start = bound.len();
        for (what, parameter, ty) in parameters::of_resource(shader, id, used, counted)? {
            types.push(ty);
            bound.push(Bound { is_compared, is_sampled, ..what });
            parameters.push(parameter);
        }
        first.insert(id, start..bound.len());
    }
    let local_size = entry.local_size.unwrap_or([Extent::Fixed(1); 3]).map(|extent| match extent {
        Extent::Fixed(size) => size,
        Extent::Constant(index) => shaders.constants[index as usize].default as u32,
    });

    let mut module = shader.clone();
    for id in reached {
        let function = &mut module.functions[id];
        let mut lowering = Lowering {
            shaders,
            layouts: &shader.layouts,
            bound: &bound,
            ranges: &first,
            local_size,
            wave_size,
            in_quads: survey.quads && local_size[0] % 2 == 0 && local_size[1] % 2 == 0,
            parameters: types.iter().map(|&ty| function.add_parameter(function.body, ty)).collect(),
            replaced: (0..function.value_count() as u32).map(Value).collect::<Vec<_>>().into(),
            original: &shader.functions[id],
        };
        for value in (0..function.value_count() as u32).map(Value) {
            if matches!(function.ty(value), Type::Handle(_)) {
                function.redefine(value, Type::I64, function.definition(value));
            }
        }
        lowering.region(function, function.body)?;
    }

    module.kernels = vec![Kernel {
        name: entry.name.clone(),
        function: entry.function,
        parameters,
        required_local_size: Some(local_size),
        wave_size: survey.waves.then_some(wave_size),
        faults_on_dropped_write: false,
        allows_short_groups: false,
        attributes: String::new(),
        span: entry.span,
    }];
    module.shaders.entry_points.clear();
    Ok(LoweredKernel { module, bound })
}

struct Lowering<'a> {
    shaders: &'a Shaders,
    layouts: &'a Layouts,
    bound: &'a [Bound],
    /// The parameters of each resource.
    ranges: &'a FxHashMap<ResourceId, std::ops::Range<usize>>,
    local_size: [u32; 3],
    wave_size: u32,
    /// Whether each four lanes in a row are to be a square of thread ids, as derivatives need.
    in_quads: bool,
    /// The current function's parameters that stand for the kernel's.
    parameters: Vec<Value>,
    replaced: IdVec<Value, Value>,
    /// The function as it was, which still knows the types of handles.
    original: &'a Function,
}

impl Lowering<'_> {
    fn region(&mut self, function: &mut Function, region: Region) -> Result<(), LowerError> {
        for instruction in std::mem::take(&mut function.regions[region].instructions) {
            function.operands_mut(instruction).iter_mut().for_each(|operand| *operand = self.replaced[*operand]);
            for child in function.children(instruction).collect::<Vec<_>>() {
                self.region(function, child)?;
            }
            let span = function.instructions[instruction].span;
            let mut b = Builder::at(function, region);
            b.span = span;
            match b.function.op(instruction) {
                Op::Shader(op) => {
                    let results = self.operation(&mut b, op, instruction).ok_or_else(|| LowerError {
                        message: "this operation needs a graphics or ray-tracing pipeline, and cannot be run".into(),
                        span,
                    })?;
                    self.original
                        .results(instruction)
                        .iter()
                        .zip(results)
                        .for_each(|(&old, new)| self.replaced[old] = new);
                    continue;
                }
                Op::Call(_) => {
                    let operands = [b.function.operands(instruction), &self.parameters].concat();
                    b.function.set_operands(instruction, &operands);
                }
                // An input has become a slot, so the pointers into it change their space.
                Op::Field { .. } | Op::Element { .. } | Op::Offset => {
                    let (result, ty) = (b.function.result(instruction), b.ty(b.function.operands(instruction)[0]));
                    b.function.redefine(result, ty, b.function.definition(result));
                }
                _ => {}
            }
            b.append(instruction);
        }
        Ok(())
    }

    fn operation(&mut self, b: &mut Builder, op: ShaderOp, instruction: Instruction) -> Option<Vec<Value>> {
        use ShaderOp::*;
        let operands = b.function.operands(instruction).to_vec();
        let types: Vec<Type> = b.function.results(instruction).iter().map(|&result| b.ty(result)).collect();
        let handles = self.original.operands(instruction);
        let handle = |position: usize| self.shaders.handle(self.original.ty(*handles.get(position)?)).copied();
        let value = match op {
            Resource(resource) => {
                let range = self.ranges.get(&resource)?.clone();
                let Some(&index) = operands.first() else {
                    return Some(vec![b.integer(Type::I64, range.start as i64)]);
                };
                let step = self.bound[range.clone()].iter().filter(|bound| bound.element == 0).count() as i64;
                match b.function.as_constant(index) {
                    Some(index) => b.integer(Type::I64, range.start as i64 + index as i64 * step),
                    None => {
                        let index = b.resize(index, false, Scalar::I64);
                        let index = b.binary_with(Binary::Multiply, index, step);
                        b.binary_with(Binary::Add, index, range.start as i64)
                    }
                }
            }
            Contents => self.parameter(b, handles[0], 0)?,
            Counter => self.parameter(b, handles[0], 1)?,
            Length => {
                let Handle::Buffer(buffer) = handle(0)? else { return None };
                let LayoutData::Array { stride, .. } = self.layouts[buffer.contents] else { return None };
                let pointer = self.parameter(b, handles[0], 0)?;
                length(b, pointer, stride)
            }
            Variable(variable) => self.input(b, variable)?,
            Constant(index) => b.constant(types[0], self.shaders.constants[index as usize].default),
            NonUniform | Precise | Mark(_) => operands[0],
            Observe => {
                b.effect(Op::Fence(abreast_ir::Fence { local: false, global: true }), &[]);
                return Some(Vec::new());
            }
            LoadMatrix { .. } | StoreMatrix { .. } | MatrixProduct | MatrixTimesVector | Transpose | Determinant => {
                return Some(matrix::lower(b, op, &operands, &types));
            }
            Derivative(axis, precision) => derivative(b, if axis == Axis::X { 1 } else { 2 }, precision, operands[0]),
            // The built-in library expands these.
            Wave(_) => b.value(Op::Shader(op), &operands, types[0]),
            // Every texel is resident, and a compute shader has no helper lanes.
            Spirv(index, _) => match spirv::Op::from_u32(self.shaders.instructions[index as usize].opcode)? {
                _ if self.shaders.instructions[index as usize].set.is_some() => return None,
                spirv::Op::ImageSparseTexelsResident => b.boolean(true),
                spirv::Op::IsHelperInvocationEXT => b.boolean(false),
                _ => return None,
            },
            DeviceAddress(_) | Discard | DispatchMesh | Note { .. } => return None,
            Sample(_) | Gather(..) | Fetch(_) | WriteTexel(_) | TexelAtomic(_) | TextureSize | TextureLevels
            | TextureSamples | TextureLevelOfDetail => {
                let (Handle::Texture(declared) | Handle::Combined(declared)) = handle(0)? else { return None };
                let (sampler, rest) = match (handle(0)?, handle(1)) {
                    (_, Some(_)) => (Some(self.parameter(b, handles[1], 0)?), &operands[2..]),
                    (Handle::Combined(_), _) => (Some(self.parameter(b, handles[0], 1)?), &operands[1..]),
                    _ => (None, &operands[1..]),
                };
                let image = self.parameter(b, handles[0], 0)?;
                return texture::lower(b, op, texture::Bound { declared, image, sampler }, rest, &types);
            }
        };
        Some(vec![value])
    }

    /// One part of the resource that a handle, as it was, stands for.
    fn parameter(&self, b: &mut Builder, handle: Value, part: u8) -> Option<Value> {
        let (index, ty) = (self.replaced[handle], self.shaders.handle(self.original.ty(handle))?);
        let range = match self.original.as_result(handle) {
            Some((Op::Shader(ShaderOp::Resource(resource)), _)) => self.ranges.get(&resource)?.clone(),
            _ => 0..self.bound.len(),
        };
        let fits = |&at: &usize| {
            self.bound[at].part == part && is_of_type(self.shaders.resources[self.bound[at].resource].handle, *ty)
        };
        let known = b.function.as_constant(index).map(|index| index as usize + usize::from(part));
        if let Some(at) = known.filter(|at| range.contains(at) && fits(at)) {
            return Some(self.parameters[at]);
        }
        let mut candidates = range.filter(fits);
        let first = self.parameters[candidates.next()?];
        Some(candidates.fold(first, |chosen, at| {
            let own = b.integer(Type::I64, at as i64 - i64::from(part));
            let is_it = b.compare(Compare::Equal, index, own);
            b.select(is_it, self.parameters[at], chosen)
        }))
    }

    /// A slot that holds a built-in input.
    fn input(&self, b: &mut Builder, variable: VariableId) -> Option<Value> {
        let variable = &self.shaders.variables[variable];
        let ask =
            |b: &mut Builder, question| [0, 1, 2].map(|axis| b.value(Op::WorkItem(question, axis), &[], Type::I32));
        let [width, height, depth] = self.local_size.map(i64::from);
        let linear = |b: &mut Builder, [x, y, z]: [Value; 3]| {
            let rows = scaled_sum(b, z, height, y);
            scaled_sum(b, rows, width, x)
        };
        let physical = ask(b, WorkItem::LocalId);
        let mut local = physical;
        if self.in_quads {
            // Two rows of threads are a run of quads.
            let pair = b.binary_with(Binary::And, physical[1], 1);
            let place = scaled_sum(b, pair, width, physical[0]);
            let [quad, down] = [2, 1].map(|shift| b.binary_with(Binary::UnsignedShiftRight, place, shift));
            let [right, down] = [place, down].map(|bits| b.binary_with(Binary::And, bits, 1));
            let top = b.binary_with(Binary::And, physical[1], !1);
            (local[0], local[1]) = (scaled_sum(b, quad, 2, right), b.binary(Binary::Or, top, down));
        }
        let components = match variable.attributes.builtin? {
            BuiltIn::LocalInvocationId => local.to_vec(),
            BuiltIn::LocalInvocationIndex => vec![linear(b, local)],
            BuiltIn::WorkgroupId => ask(b, WorkItem::GroupId).to_vec(),
            BuiltIn::NumWorkgroups => ask(b, WorkItem::GroupCount).to_vec(),
            BuiltIn::GlobalInvocationId if self.in_quads => {
                let group = ask(b, WorkItem::GroupId);
                (0..3).map(|axis| scaled_sum(b, group[axis], self.local_size[axis].into(), local[axis])).collect()
            }
            BuiltIn::GlobalInvocationId => ask(b, WorkItem::GlobalId).to_vec(),
            BuiltIn::SubgroupId => {
                let index = linear(b, physical);
                vec![b.binary_with(Binary::UnsignedDivide, index, self.wave_size.into())]
            }
            BuiltIn::NumSubgroups => {
                vec![b.constant(Type::I32, ((width * height * depth) as u64).div_ceil(self.wave_size.into()))]
            }
            BuiltIn::SubgroupSize => vec![b.integer(Type::I32, self.wave_size.into())],
            BuiltIn::SubgroupLocalInvocationId => {
                let index = linear(b, physical);
                vec![b.binary_with(Binary::UnsignedRemainder, index, self.wave_size.into())]
            }
            BuiltIn::DeviceIndex | BuiltIn::HelperInvocation => vec![b.integer(Type::I32, 0)],
            _ => return None,
        };
        let value = b.construct(&components);
        let slot = b.slot(SlotData {
            name: variable.name.as_str().into(),
            size: 16,
            align: 4,
            layout: None,
            span: variable.span,
        });
        b.store(slot, value, Access::aligned(4));
        Some(slot)
    }
}

/// Whether a resource can be the value of a handle, whose type leaves out formats and what a sampler is for.
fn is_of_type(resource: Handle, ty: Handle) -> bool {
    match (resource, ty) {
        (Handle::Sampler { .. }, Handle::Sampler { .. }) => true,
        (Handle::Texture(own), Handle::Texture(other)) | (Handle::Combined(own), Handle::Combined(other)) => {
            Texture { format: other.format, ..own } == other
        }
        _ => resource == ty,
    }
}

/// `value * scale + addend`
pub(super) fn scaled_sum(b: &mut Builder, value: Value, scale: i64, addend: Value) -> Value {
    let scaled = b.binary_with(Binary::Multiply, value, scale);
    b.binary(Binary::Add, scaled, addend)
}

/// The number of elements in a buffer.
pub(super) fn length(b: &mut Builder, buffer: Value, stride: u32) -> Value {
    let size = b.value(Op::Describe(Property::Size), &[buffer], Type::I64);
    let count = b.binary_with(Binary::UnsignedDivide, size, stride.max(1).into());
    b.resize(count, false, Scalar::I32)
}

/// The difference across a quad, between lanes whose indices differ in `bit`.
fn derivative(b: &mut Builder, bit: i64, precision: Precision, value: Value) -> Value {
    let lane = b.value(Op::Wave(abreast_ir::Wave::LaneIndex), &[], Type::I32);
    let near = b.binary_with(Binary::And, lane, if precision == Precision::Fine { !bit } else { !3 });
    let far = b.binary_with(Binary::Or, near, bit);
    let [near, far] =
        [near, far].map(|lane| b.value(Op::Wave(abreast_ir::Wave::ReadLane), &[value, lane], b.ty(value)));
    b.binary(Binary::FloatSubtract, far, near)
}
