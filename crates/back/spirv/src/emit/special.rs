//! Sends each operation to the code that writes it, and writes those that belong to no larger group.

use abreast_ir::shader::{ShaderOp, SpirvInstruction, SpirvOperand, Stage};
use abreast_ir::{Instruction, Layout, LayoutData, Op as Ir, Type, Value};
use spirv::{Capability, Decoration, Op, StorageClass};

use super::entry::Body;
use super::types::Node;
use super::values::Item;
use crate::Version;
use crate::writer::Id;

impl Body<'_, '_> {
    /// Writes an instruction that is neither a construct nor a terminator.
    pub fn operation(&mut self, instruction: Instruction) {
        let function = self.function;
        let (op, operands, results) =
            (function.op(instruction), function.operands(instruction), function.results(instruction));
        let first_id = self.shared.writer.bound();
        self.write_operation(op, operands, results);
        if self.marks.relaxed.is_empty() {
            return;
        }
        for &result in results.iter().filter(|result| self.marks.relaxed.contains(result)) {
            // An id from before belongs to another operation.
            if let Item::Id(id, _) | Item::Vector { matrix: id, .. } = self.items[result]
                && id >= first_id
            {
                self.shared.writer.decorate(id, Decoration::RelaxedPrecision, &[]);
            }
        }
    }

    fn write_operation(&mut self, op: Ir, operands: &[Value], results: &[Value]) {
        let function = self.function;
        let ty = results.first().map_or(Type::I32, |&result| function.ty(result));
        let item = match op {
            Ir::Extract(_) | Ir::Construct => return,
            _ if self.is_half_step(op, ty) => return,
            Ir::Unary(op) => Item::Id(self.unary(op, operands[0], results[0]), false),
            Ir::Binary(op) => Item::Id(self.binary(op, operands[0], operands[1], results[0]), false),
            Ir::Ternary(op) => Item::Id(self.ternary(op, operands, results[0]), false),
            Ir::Compare(op) => Item::Id(self.compare(op, operands[0], operands[1], ty), false),
            Ir::Select => self.select(operands[0], operands[1], operands[2]),
            Ir::Convert(_) | Ir::Bitcast => Item::Id(self.conversion(op, operands[0], ty), false),
            Ir::Math(math) => return self.math(math, operands, results),
            Ir::Offset | Ir::Field { .. } | Ir::Element { .. } => self.derive_pointer(op, operands),
            Ir::Load(access) => self.load(operands[0], ty, access.align.into()),
            Ir::Store(access) => return self.store(operands[0], operands[1], access.align.into()),
            Ir::Copy { size, .. } => return self.copy(operands[0], Some(operands[1]), size),
            Ir::Clear { size, .. } => return self.copy(operands[0], None, size),
            Ir::Atomic(op, _) => self.atomic(op, operands),
            Ir::Barrier(fence) => return self.barrier(fence, true),
            Ir::Fence(fence) => return self.barrier(fence, false),
            Ir::Wave(op) => self.wave_primitive(op, operands, ty),
            Ir::Print(format) => self.print(format, operands, results),
            Ir::Call(callee) => return self.call(callee, operands, results),
            Ir::Shader(op) => return self.shader_operation(op, operands, results),
            _ => {
                self.shared.fail(format!("SPIR-V for Vulkan cannot express {op:?}"));
                return self.give_up(results);
            }
        };
        if let Some(&result) = results.first() {
            self.items[result] = item;
        }
    }

    /// Gives stand-ins to the results of an operation for which an error was reported.
    fn give_up(&mut self, results: &[Value]) {
        results.iter().for_each(|&result| self.define(result, 0));
    }

    fn shader_operation(&mut self, op: ShaderOp, operands: &[Value], results: &[Value]) {
        use ShaderOp::*;
        let ty = results.first().map_or(Type::I32, |&result| self.function.ty(result));
        self.items[results[0]] = match op {
            Resource(resource) => self.select_resource(resource, operands.first().copied()),
            Contents | Counter | Variable(_) | DeviceAddress(_) => self.derive_pointer(Ir::Shader(op), operands),
            Length => match self.selected(operands[0]) {
                Some(selected) => {
                    let ((block, ..), word) = (self.descriptor_pointer(selected), self.ty(Type::I32));
                    Item::Id(self.emit(Op::ArrayLength, word, &[block, 0]), false)
                }
                None => Item::Id(0, false),
            },
            Constant(index) => {
                let constant = &self.shared.module.shaders.constants[index as usize];
                Item::Id(self.shared.specialization_constant(index), constant.signed && constant.scalar.is_integer())
            }
            Mark(abreast_ir::shader::Mark::Coherent) => self.coherent_view(self.items[operands[0]]),
            Observe => return,
            Note { kind, index, is_kept } => return self.note(kind, index, is_kept, operands, results),
            NonUniform | Precise | Mark(_) => match (ty, self.items[operands[0]]) {
                (Type::Handle(_) | Type::Pointer(_), item) | (_, item @ Item::Vector { .. }) => item,
                _ => {
                    let (id, signed) = self.typed(operands[0]);
                    Item::Id(id, signed)
                }
            },
            Derivative(axis, precision) => Item::Id(self.derivative(axis, precision, operands[0]), false),
            Wave(op) => Item::Id(self.wave(op, operands, ty), false),
            LoadMatrix { stride, transposed } => return self.load_matrix(operands[0], results, stride, transposed),
            StoreMatrix { stride, transposed } => {
                return self.store_matrix(operands[0], &operands[1..], stride, transposed);
            }
            MatrixProduct | MatrixTimesVector | Transpose | Determinant => {
                return self.matrix_arithmetic(op, operands, results);
            }
            Sample(_) | Gather(..) | Fetch(_) | WriteTexel(_) | TexelAtomic(_) | TextureSize | TextureLevels
            | TextureSamples | TextureLevelOfDetail => {
                return self.texture(op, operands, results).unwrap_or_else(|| self.give_up(results));
            }
            Discard => return self.discard(),
            DispatchMesh => return self.dispatch_mesh(operands),
            Spirv(index, _) => {
                let instruction = &self.shared.module.shaders.instructions[index as usize];
                return self.stated(instruction, operands, results).unwrap_or_else(|| self.give_up(results));
            }
        };
    }

    fn discard(&mut self) {
        if self.entry.stage != Stage::Pixel {
            self.shared.fail("only a pixel shader can discard");
        }
        if self.shared.options.demote || self.shared.version >= Version::V1_6 {
            self.shared.require(Capability::DemoteToHelperInvocation);
            self.code.put(Op::DemoteToHelperInvocation, &[]);
        } else {
            self.terminate(Op::Kill, &[]);
        }
    }

    fn dispatch_mesh(&mut self, operands: &[Value]) {
        let mut ids: Vec<Id> = operands[..3].iter().map(|&count| self.unsigned(count)).collect();
        if let Some(place) = operands.get(3).and_then(|&payload| self.place(payload)) {
            if place.class != StorageClass::TaskPayloadWorkgroupEXT || !place.is_exact() {
                self.shared.fail("the payload must be a whole `groupshared` variable");
            }
            ids.push(place.variable);
        }
        if self.entry.stage != Stage::Amplification {
            self.shared.fail("only an amplification shader can dispatch meshes");
        }
        self.terminate(Op::EmitMeshTasksEXT, &ids);
    }

    fn print(&mut self, format: u32, operands: &[Value], results: &[Value]) -> Item {
        let set = self.shared.import("NonSemantic.DebugPrintf");
        let text = self.shared.writer.string(&String::from_utf8_lossy(&self.shared.module.formats[format as usize]));
        let (void, arguments) = (self.shared.writer.void(), self.all(operands));
        self.emit(
            Op::ExtInst,
            void,
            &[vec![set, spirv::NonsemanticDebugprintfOp::DebugPrintf as u32, text], arguments].concat(),
        );
        Item::Id(if results.is_empty() { 0 } else { self.undefined(Type::I32) }, false)
    }

    /// Writes an instruction that the IR names by its number. Without a result, an error has been reported.
    fn stated(&mut self, instruction: &SpirvInstruction, mut values: &[Value], results: &[Value]) -> Option<()> {
        self.shared.require_all(&instruction.requirements);
        let (function, shared) = (self.function, &*self.shared);
        let is_pointee = |&layout: &Layout| values.iter().any(|&it| shared.points_into_buffer(function.ty(it), layout));
        let objects = instruction
            .operands
            .iter()
            .filter_map(|it| if let SpirvOperand::Object(layout) = *it { Some(layout) } else { None });
        let pointee = objects.chain(instruction.result).find(is_pointee);
        let mut operands = Vec::new();
        if let Some(set) = &instruction.set {
            operands.extend([self.shared.import(set), instruction.opcode]);
        }
        for &operand in &instruction.operands {
            operands.push(match operand {
                SpirvOperand::Literal(_) | SpirvOperand::Type(_) | SpirvOperand::Constant(..) => {
                    self.shared.fixed_operand(operand, false)
                }
                SpirvOperand::Object(layout) => {
                    self.object_of(self.shared.node(layout, false), pointee == Some(layout), &mut values)?
                }
                SpirvOperand::Value => match *values.split_off_first()? {
                    handle if self.shared.is_symbolic(self.function.ty(handle)) => self.load_handle(handle)?.0,
                    value => self.unsigned(value),
                },
                SpirvOperand::Pointer(layout) => {
                    let mut place = self.place(*values.split_off_first()?)?;
                    let wanted = self.shared.node(layout, super::types::is_explicit(place.class));
                    let is_it = |node: Node| {
                        node == wanted || matches!((node, wanted), (Node::Value(a, _), Node::Value(b, _)) if a == b)
                    };
                    if !self.descend_to(&mut place, |_, place| place.is_exact() && is_it(place.node)) {
                        self.shared.fail("this argument must name a whole object of the parameter's type");
                    }
                    self.access(&place).0
                }
            });
        }
        let opcode = if instruction.set.is_some() { Op::ExtInst as u32 } else { instruction.opcode };
        let ends_block =
            [Op::Kill, Op::TerminateInvocation, Op::IgnoreIntersectionKHR, Op::TerminateRayKHR, Op::EmitMeshTasksEXT];
        if let Some(&op) = ends_block.iter().find(|&&op| op as u32 == opcode) {
            self.terminate(op, &operands);
        } else if instruction.result.is_none() && instruction.set.is_none() {
            self.code.raw(opcode, &operands, &[]);
        } else {
            let node = instruction.result.map(|layout| self.shared.node(layout, false));
            let explicit = pointee == instruction.result;
            let ty =
                node.map(|node| self.shared.node_type(node, explicit)).unwrap_or_else(|| self.shared.writer.void());
            let constants = [Op::ConstantTrue, Op::ConstantFalse, Op::Constant, Op::ConstantNull];
            let id = match constants.into_iter().find(|&op| op as u32 == opcode) {
                Some(op) => self.shared.writer.declare(op, Some(ty), &operands),
                None => {
                    let id = self.shared.writer.new_id();
                    self.code.raw(opcode, &[ty, id], &operands);
                    id
                }
            };
            node.into_iter().for_each(|node| self.define_object(node, explicit, id, &mut &results[..]));
        }
        Some(())
    }

    fn matrix_count(&self, node: Node) -> Option<usize> {
        let Node::Aggregate(layout) = node else { return None };
        if let LayoutData::Matrix { count, .. } = self.shared.module.layouts[layout] {
            Some(count.into())
        } else {
            None
        }
    }

    /// Builds an object from the next values.
    fn object_of(&mut self, node: Node, explicit: bool, values: &mut &[Value]) -> Option<Id> {
        if let Node::Value(_, signed) = node {
            return Some(self.exact(*values.split_off_first()?, signed));
        }
        if let Some(count) = self.matrix_count(node) {
            return Some(self.matrix(values.split_off(..count)?));
        }
        let parts: Option<Vec<Id>> =
            self.shared.parts(node, false).iter().map(|part| self.object_of(part.0, explicit, values)).collect();
        let ty = self.shared.node_type(node, explicit);
        Some(self.pure(Op::CompositeConstruct, ty, &parts?))
    }

    /// Takes an object apart into the next results.
    fn define_object(&mut self, node: Node, explicit: bool, id: Id, results: &mut &[Value]) {
        if let Node::Value(_, signed) = node {
            return results.split_off_first().into_iter().for_each(|&result| self.items[result] = Item::Id(id, signed));
        }
        if let Some(vectors) = self.matrix_count(node).and_then(|count| results.split_off(..count)) {
            return self.define_matrix(vectors, id);
        }
        for ((part, _), index) in self.shared.parts(node, false).into_iter().zip(0..) {
            let ty = self.shared.node_type(part, explicit);
            let member = self.emit(Op::CompositeExtract, ty, &[id, index]);
            self.define_object(part, explicit, member, results);
        }
    }
}
