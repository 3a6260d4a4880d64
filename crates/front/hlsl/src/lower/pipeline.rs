//! The intrinsics that talk to the pipeline: ray tracing, geometry streams, mesh dispatch and interpolation.

use abreast_ir::shader::spirv::{self, GlslStd450Op};
use abreast_ir::shader::{Capability, Requirements, ShaderOp, SpirvInstruction, SpirvOperand, Stage, Storage};
use abreast_ir::{self as ir, Binary, Compare, Effect, Op, Space, Value};

use super::copies::Stream;
use super::memory::Format;
use super::places::{Location, Place};
use super::{Lowering, Rows};
use crate::intrinsics::{Intrinsic, Operation};
use crate::types::{Numeric, Scalar, Shape, Type};

/// An instruction that is being put together.
#[derive(Default)]
pub struct Operands {
    pub kinds: Vec<SpirvOperand>,
    pub values: Vec<Value>,
}

impl Operands {
    fn add(&mut self, values: impl IntoIterator<Item = Value>) {
        for value in values {
            self.kinds.push(SpirvOperand::Value);
            self.values.push(value);
        }
    }
}

impl Lowering<'_, '_> {
    pub(super) fn require_stage(&mut self, what: &str, stages: &[Stage]) -> bool {
        let stage = self.unit.entry.pipeline.stage;
        if !stages.contains(&stage) {
            self.error(format!("{what} is not possible in a shader of the {stage:?} stage"));
        }
        stages.contains(&stage)
    }

    /// The numbers and objects in some arguments.
    pub(super) fn add_values(&mut self, operands: &mut Operands, arguments: &[Place]) {
        let mut stream = Stream::new();
        arguments.iter().for_each(|argument| self.drain(argument, &mut stream));
        stream.iter().for_each(|value| operands.add(self.load(value).to_vec()));
    }

    pub(super) fn add_pointer(&mut self, operands: &mut Operands, place: &Place) {
        let Location::Memory(memory) = place.location else { return self.error("this needs a variable") };
        operands.kinds.push(SpirvOperand::Pointer(self.unit.layout(place.ty, memory.format)));
        operands.values.push(memory.pointer);
    }

    fn emit(&mut self, opcode: u32, set: Option<&str>, capability: Capability, operands: Operands, ty: Type) -> Rows {
        let result = (ty != Type::Void).then(|| self.unit.layout(ty, Format::VALUE));
        let requirements = Requirements { capabilities: vec![capability as u32], extensions: Vec::new() };
        let instruction =
            SpirvInstruction { opcode, set: set.map(Into::into), operands: operands.kinds, result, requirements };
        let op = self.unit.module.shaders.spirv_op(instruction, Effect::Writes);
        self.rows_of(Op::Shader(op), &operands.values, ty)
    }

    pub(super) fn on_pipeline(&mut self, intrinsic: &Intrinsic, arguments: &[Place], ty: Type) -> Option<Place> {
        use Stage::*;
        let mut operands = Operands::default();
        let name = intrinsic.name;
        let mut payload = None;
        let (op, capability) = match intrinsic.operation {
            Operation::BuiltIn(builtin) => return Some(self.intrinsic_input(builtin, ty)),
            Operation::Interpolate(op) => return Some(self.interpolate(op, arguments, ty)),
            Operation::AttributeAtVertex => return Some(self.attribute_at_vertex(&arguments[0], &arguments[1])),
            Operation::EmitVertex | Operation::EndPrimitive => return Some(self.stream_method(arguments)),
            Operation::DispatchMesh => return Some(self.dispatch_mesh(arguments)),
            Operation::StartQuery | Operation::CommitHit | Operation::Query(..) => {
                return Some(self.ray_query(intrinsic.operation, arguments, ty));
            }
            Operation::Spirv(op, capability) => {
                let stages: &[Stage] = match op {
                    spirv::Op::IsHelperInvocationEXT if self.unit.entry.pipeline.stage != Pixel => {
                        return Some(Place::value(ty, self.ir.boolean(false)));
                    }
                    spirv::Op::SetMeshOutputsEXT => &[Mesh],
                    spirv::Op::IgnoreIntersectionKHR | spirv::Op::TerminateRayKHR => &[AnyHit],
                    _ => &[self.unit.entry.pipeline.stage],
                };
                self.require_stage(&format!("`{name}`"), stages);
                self.add_values(&mut operands, arguments);
                (op, capability)
            }
            Operation::TraceRay | Operation::CallShader => {
                let (op, storage, stages) = match intrinsic.operation {
                    Operation::TraceRay => {
                        (spirv::Op::TraceRayKHR, Storage::RayPayload, &[RayGeneration, ClosestHit, Miss][..])
                    }
                    _ => (
                        spirv::Op::ExecuteCallableKHR,
                        Storage::CallableData,
                        &[RayGeneration, ClosestHit, Miss, Callable][..],
                    ),
                };
                self.require_stage(&format!("`{name}`"), stages);
                let (own, others) = arguments.split_last()?;
                let shared = self.ray_data(storage, own.ty);
                self.copy(&shared, own);
                self.add_values(&mut operands, others);
                self.add_pointer(&mut operands, &shared);
                payload = Some((own, shared));
                (op, Capability::RayTracingKHR)
            }
            Operation::ReportHit => {
                self.require_stage("`ReportHit`", &[Intersection]);
                let shared = self.ray_data(Storage::HitAttribute, arguments[2].ty);
                self.copy(&shared, &arguments[2]);
                self.add_values(&mut operands, &arguments[..2]);
                (spirv::Op::ReportIntersectionKHR, Capability::RayTracingKHR)
            }
            _ => return None,
        };
        let rows = self.emit(op as u32, None, capability, operands, ty);
        if let Some((own, shared)) = payload {
            self.copy(own, &shared);
        }
        Some(Place::value(ty, rows))
    }

    fn ray_query(&mut self, operation: Operation, arguments: &[Place], ty: Type) -> Place {
        let mut operands = Operands::default();
        self.add_pointer(&mut operands, &arguments[0]);
        self.add_values(&mut operands, &arguments[1..]);
        let op = match operation {
            Operation::Query(op, committed) => {
                operands.add(committed.map(|committed| self.number(committed.into())));
                op
            }
            Operation::CommitHit => spirv::Op::RayQueryGenerateIntersectionKHR,
            _ => {
                let always = self.types.object(arguments[0].ty).map_or(0, |query| query.number);
                if let Some(flags) = operands.values.get_mut(2) {
                    *flags = self.ir.binary_with(Binary::Or, *flags, always.into());
                }
                spirv::Op::RayQueryInitializeKHR
            }
        };
        // SPIR-V gives each transform as four vectors of three.
        let given =
            if ty == Scalar::Float.of(Shape::Matrix(3, 4)) { Scalar::Float.of(Shape::Matrix(4, 3)) } else { ty };
        let rows = self.emit(op as u32, None, Capability::RayQueryKHR, operands, given);
        Place::value(ty, if given == ty { rows } else { self.transpose(rows, given, ty) })
    }

    /// `Append` if there is a vertex, else `RestartStrip`. A stream's value is its number.
    fn stream_method(&mut self, arguments: &[Place]) -> Place {
        let streams = self.unit.entry.pipeline.streams.clone();
        let chosen = self.load(&arguments[0])[0];
        for (&(ty, node), number) in streams.iter().zip(0..).filter(|(stream, _)| stream.0 == arguments[0].ty) {
            let mut operands = Operands::default();
            if streams.len() > 1 {
                let number = self.number(number);
                let is_chosen = self.ir.compare(Compare::Equal, chosen, number);
                self.ir.begin_if(is_chosen, &[]);
                operands.add([number]);
            }
            if let (Some(vertex), Some(stream)) = (arguments.get(1), self.types.object(ty)) {
                let outputs = self.split(stream.element, node, None);
                self.copy(&outputs, vertex);
            }
            let (op, capability) = match (arguments.len() > 1, streams.len() > 1) {
                (true, false) => (spirv::Op::EmitVertex, Capability::Geometry),
                (true, true) => (spirv::Op::EmitStreamVertex, Capability::GeometryStreams),
                (false, false) => (spirv::Op::EndPrimitive, Capability::Geometry),
                (false, true) => (spirv::Op::EndStreamPrimitive, Capability::GeometryStreams),
            };
            self.emit(op as u32, None, capability, operands, Type::Void);
            if streams.len() > 1 {
                self.ir.end();
            }
        }
        Place::VOID
    }

    fn dispatch_mesh(&mut self, arguments: &[Place]) -> Place {
        self.require_stage("`DispatchMesh`", &[Stage::Amplification]);
        let mut operands: Vec<Value> = arguments[..3].iter().map(|count| self.load(count)[0]).collect();
        let is_shared =
            |this: &Self, pointer| matches!(this.ir.function.definition(pointer), ir::Definition::Global(_));
        let payload = match arguments[3].location {
            Location::Memory(memory) if self.space(memory) == Space::Local && is_shared(self, memory.pointer) => {
                arguments[3].clone()
            }
            _ => {
                let shared = self.ray_data(Storage::TaskPayload, arguments[3].ty);
                self.copy(&shared, &arguments[3]);
                shared
            }
        };
        if let Location::Memory(memory) = payload.location {
            operands.push(memory.pointer);
        }
        self.ir.effect(Op::Barrier(ir::Fence { local: true, global: false }), &[]);
        self.ir.effect(Op::Shader(ShaderOp::DispatchMesh), &operands);
        Place::VOID
    }

    fn interpolate(&mut self, op: GlslStd450Op, arguments: &[Place], ty: Type) -> Place {
        self.require_stage("interpolation", &[Stage::Pixel]);
        let input = &arguments[0];
        match (&input.location, ty.numeric()) {
            (Location::Swizzle(whole, swizzle), _) => {
                let whole = self.interpolate(op, &[std::slice::from_ref(&**whole), &arguments[1..]].concat(), whole.ty);
                return self.swizzle(&whole, *swizzle, ty);
            }
            (_, Some(Numeric { shape: Shape::Matrix(count, _), .. })) => {
                let row = |index: u8| {
                    let row = self.part(input, index.into());
                    let row = self.interpolate(op, &[std::slice::from_ref(&row), &arguments[1..]].concat(), row.ty);
                    self.load(&row)[0]
                };
                return Place::value(ty, (0..count).map(row).collect::<Rows>());
            }
            // An integer is the same all over a primitive.
            (_, Some(Numeric { scalar, .. })) if !scalar.is_float() => return input.clone(),
            (_, Some(Numeric { scalar, .. })) if scalar.bytes() != 4 => {
                self.error("only a 32-bit input can be interpolated again")
            }
            (Location::Memory(memory), _) if memory.format.interface => {}
            _ => self.error("only an input of the shader that is never assigned to can be interpolated"),
        }
        let mut operands = Operands::default();
        self.add_pointer(&mut operands, input);
        if let Some(at) = arguments.get(1) {
            let mut value = self.load(at)[0];
            if op == GlslStd450Op::InterpolateAtOffset {
                // The low four bits are a signed number of sixteenths of a pixel.
                let sixteenths = self.ir.binary_with(Binary::ShiftLeft, value, 28);
                let scaled = self.convert_components(sixteenths, Scalar::Int, Scalar::Float);
                let scale = self.ir.float(self.ir.ty(scaled), 0.5f64.powi(32));
                value = self.ir.binary(Binary::FloatMultiply, scaled, scale);
            }
            operands.add([value]);
        }
        Place::value(ty, self.emit(op as u32, Some("GLSL.std.450"), Capability::InterpolationFunction, operands, ty))
    }
}
