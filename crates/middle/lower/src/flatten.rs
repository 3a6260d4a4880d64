//! Rewrites a kernel into flat form, splitting vectors and pointers in one walk.
//!
//! Needs library and shader operations to have been expanded. Each value becomes its *parts*: a vector's components,
//! or a pointer's number, extent and offset. An object that is known is left out of parameters and results.

use abreast_ir::{
    Access, Binary, Binding, Builder, Compare, Convention, Conversion, Definition, Function, FunctionId, Hidden, IdVec,
    Instruction, Kernel, Module, Op, Origin, Program, Region, Scalar, Space, Type, Value, Wave, WorkItem,
};

use crate::arithmetic::{repack, scalar_operation};
use crate::extract::Reach;
use crate::origins::{Origins, Pointees, Pointer};
use crate::placement::Placement;
use crate::pointer::{Place, object};
use crate::{LowerError, refuse};

/// The flat form of a module's first kernel.
pub fn flatten(module: &Module) -> Result<Program, LowerError> {
    flatten_with(module, Convention::default(), false)
}

/// As [`flatten`], for any launches. A kernel that will report its misaligned accesses `trusts_alignment`: private ones
/// stay as the source has them.
pub fn flatten_with(module: &Module, convention: Convention, trusts_alignment: bool) -> Result<Program, LowerError> {
    let kernel = &module.kernels[0];
    let reach = Reach::of(module, kernel.function);
    let mut placement = Placement::of(module, kernel, &reach, convention)?;
    let origins = Origins::of(module, &reach, kernel.function, &placement);

    let mut flat = Module { formats: module.formats.clone(), ..Module::default() };
    let (mut reads_directory, mut follows_pointers) = (false, false);
    for &id in &reach.functions {
        let source = &module.functions[id];
        let mut function = Function::new(&*source.name, &[], &[]);
        (function.inlining, function.span) = (source.inlining, source.span);
        let mut rewriter = Rewriter {
            module,
            reach: &reach,
            placement: &placement,
            origins: &origins,
            id,
            source,
            trusts_alignment,
            reads_directory: false,
            follows_pointers: false,
            builder: Builder::new(&mut function),
            starts: IdVec::filled(0, source.value_count()),
            pool: Vec::new(),
            labels: IdVec::filled(Instruction(0), source.instructions.len()),
        };
        rewriter.builder.span = source.span;
        if id == kernel.function {
            rewriter.receive_arguments();
        } else {
            rewriter.declare_signature();
        }
        rewriter.region(source.body)?;
        reads_directory |= rewriter.reads_directory;
        follows_pointers |= rewriter.follows_pointers;
        flat.functions.push(function);
    }
    let entry = reach.function_ids[&kernel.function];
    let required_local_size = kernel.required_local_size.filter(|_| !convention.is_part);
    flat.kernels.push(Kernel { function: entry, required_local_size, ..kernel.clone() });
    let directory = reads_directory.then(|| placement.append_directory());
    let Placement {
        bindings, hidden, argument_size, origin_count, constants, variables, private_size, local_size, ..
    } = placement;
    Ok(Program {
        module: flat,
        entry,
        bindings,
        hidden: Hidden { follows_pointers, ..hidden },
        argument_size,
        origin_count,
        constants,
        variables,
        directory,
        private_size,
        local_size,
    })
}

/// The parts of one value.
#[derive(Clone, Copy)]
struct Parts {
    count: usize,
    values: [Value; 16],
}

impl FromIterator<Value> for Parts {
    fn from_iter<I: IntoIterator<Item = Value>>(values: I) -> Self {
        let mut parts = Self { count: 0, values: [Value(0); 16] };
        for value in values {
            parts.values[parts.count] = value;
            parts.count += 1;
        }
        parts
    }
}

impl std::ops::Deref for Parts {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.values[..self.count]
    }
}

fn part_count(ty: Type) -> usize {
    if matches!(ty, Type::Pointer(_)) { 3 } else { ty.count().into() }
}

/// The type that a value's components have in memory.
fn stored(ty: Type) -> Scalar {
    if ty.scalar() == Scalar::Bool { Scalar::I32 } else { ty.scalar() }
}

/// A parameter or a result, of a function or of a construct: its type, and what it points into if it is a pointer.
#[derive(Clone, Copy)]
struct Joint {
    ty: Type,
    pointees: Option<Pointees>,
}

impl Joint {
    /// The indices of the parts that pass through it.
    fn passed(self) -> impl Iterator<Item = usize> {
        let is_passed = move |&part: &usize| match (self.pointees, part) {
            (Some(pointees), 0) => pointees.only.is_none(),
            (Some(pointees), 1) => pointees.only.is_none() && pointees.has_variable,
            _ => true,
        };
        (0..part_count(self.ty)).filter(is_passed)
    }
}

fn passed_types(joints: &[Joint]) -> Vec<Type> {
    let part_type =
        |joint: Joint, part| if joint.pointees.is_some() && part == 0 { Type::I32 } else { joint.ty.scalar().into() };
    joints.iter().flat_map(|&joint| joint.passed().map(move |part| part_type(joint, part))).collect()
}

fn pointer_parts(place: Place) -> Parts {
    Parts::from_iter([place.number, place.extent, place.offset])
}

struct Rewriter<'a> {
    module: &'a Module,
    reach: &'a Reach,
    placement: &'a Placement,
    origins: &'a Origins<'a>,
    id: FunctionId,
    source: &'a Function,
    trusts_alignment: bool,
    reads_directory: bool,
    follows_pointers: bool,
    builder: Builder<'a>,
    /// Where the parts of each result and parameter start in `pool`.
    starts: IdVec<Value, u32>,
    pool: Vec<Value>,
    labels: IdVec<Instruction, Instruction>,
}

impl<'a> Rewriter<'a> {
    fn define(&mut self, value: Value, parts: &[Value]) {
        self.starts[value] = self.pool.len() as u32;
        self.pool.extend_from_slice(parts);
    }

    fn parts(&mut self, value: Value) -> Parts {
        let ty = self.source.ty(value);
        match (self.source.definition(value), ty) {
            (Definition::Result(_) | Definition::Parameter(_), _) => {
                self.pool[self.starts[value] as usize..][..part_count(ty)].iter().copied().collect()
            }
            (Definition::Constant(bits @ 1..), Type::Pointer(_)) => {
                let integer = self.builder.constant(Type::I64, bits);
                self.restored(&[integer], ty)
            }
            (_, Type::Pointer(_)) => {
                let number = self.origins.pointees(Pointer::Value(self.id, value)).only;
                self.start_of(number.expect("it is null, undefined or a variable's address"))
            }
            (definition, _) => {
                let part = self.builder.function.intern(ty.scalar().into(), definition);
                std::iter::repeat_n(part, ty.count().into()).collect()
            }
        }
    }

    /// The parts of a pointer to the first byte of an object.
    fn start_of(&mut self, number: u32) -> Parts {
        let [number, extent] = object(&mut self.builder, self.placement, number);
        Parts::from_iter([number, extent, self.builder.constant(Type::I64, 0)])
    }

    fn scalar(&mut self, value: Value) -> Value {
        self.parts(value)[0]
    }

    fn place(&mut self, pointer: Value) -> Place<'a> {
        let Type::Pointer(space) = self.source.ty(pointer) else { unreachable!("the operand is a pointer") };
        let (parts, mut pointees) = (self.parts(pointer), self.origins.pointees(Pointer::Value(self.id, pointer)));
        if self.trusts_alignment || !space.overlaps(Space::Private) {
            pointees.align = u32::MAX;
        }
        Place { placement: self.placement, space, pointees, number: parts[0], extent: parts[1], offset: parts[2] }
    }

    /// The parts of a value that was stored as these numbers.
    fn restored(&mut self, numbers: &[Value], ty: Type) -> Parts {
        if let Type::Pointer(space) = ty {
            let place = Place::from_integer(&mut self.builder, self.placement, space, numbers[0]);
            self.reads_directory |= place.pointees.has_variable;
            self.follows_pointers |= place.pointees.has_buffer;
            return pointer_parts(place);
        }
        if ty.scalar() != Scalar::Bool {
            return numbers.iter().copied().collect();
        }
        let zero = self.builder.constant(Type::I32, 0);
        numbers.iter().map(|&word| self.builder.compare(Compare::NotEqual, word, zero)).collect()
    }

    /// The numbers that a value is stored as.
    fn numbers(&mut self, value: Value) -> Parts {
        let ty = self.source.ty(value);
        if let Type::Pointer(_) = ty {
            return Parts::from_iter([self.place(value).to_integer(&mut self.builder)]);
        }
        self.parts(value).iter().map(|&part| self.builder.convert(Conversion::ZeroExtend, part, stored(ty))).collect()
    }

    fn joint(&self, ty: Type, pointer: Pointer) -> Joint {
        Joint { ty, pointees: matches!(ty, Type::Pointer(_)).then(|| self.origins.pointees(pointer)) }
    }

    fn joints(&self, id: FunctionId, values: &[Value]) -> Vec<Joint> {
        values.iter().map(|&value| self.joint(self.module.functions[id].ty(value), Pointer::Value(id, value))).collect()
    }

    fn result_joints(&self, id: FunctionId) -> Vec<Joint> {
        let types = self.module.functions[id].result_types.iter().enumerate();
        types.map(|(index, &ty)| self.joint(ty, Pointer::Result(id, index))).collect()
    }

    /// The scalars that pass values through joints.
    fn send(&mut self, values: &[Value], joints: &[Joint]) -> Vec<Value> {
        let mut scalars = Vec::new();
        for (&value, joint) in values.iter().zip(joints) {
            let parts = self.parts(value);
            scalars.extend(joint.passed().map(|part| parts[part]));
        }
        scalars
    }

    /// Defines values as the scalars that came through their joints.
    fn receive(&mut self, values: &[Value], joints: &[Joint], scalars: &[Value]) {
        let mut scalars = scalars.iter().copied();
        for (&value, joint) in values.iter().zip(joints) {
            let mut parts = match joint.pointees {
                Some(pointees) => self.start_of(pointees.only.unwrap_or(Origin::NULL)),
                None => std::iter::repeat_n(value, part_count(joint.ty)).collect(),
            };
            joint.passed().zip(&mut scalars).for_each(|(part, scalar)| parts.values[part] = scalar);
            self.define(value, &parts);
        }
    }

    fn declare_signature(&mut self) {
        let joints = self.joints(self.id, self.source.parameters());
        self.builder.function.result_types = passed_types(&self.result_joints(self.id));
        let function = &mut *self.builder.function;
        let scalars: Vec<Value> =
            passed_types(&joints).iter().map(|&ty| function.add_parameter(function.body, ty)).collect();
        self.receive(self.source.parameters(), &joints, &scalars);
    }

    /// The parts of a pointer argument into an object.
    fn argument(&mut self, number: u32) -> Parts {
        let mut parts = self.start_of(number);
        if let Some(&(_, place)) = self.placement.hidden.offsets.iter().find(|offset| offset.0 == number) {
            parts.values[2] = self.builder.value(Op::Argument(place), &[], Type::I64);
        }
        parts
    }

    /// The answer to a question about the launch, of which the one that runs may be only a part.
    fn work_item(&mut self, question: WorkItem, dimension: u8, ty: Type) -> Value {
        let builder = &mut self.builder;
        let Some(place) = self.placement.hidden.whole_place(question, dimension) else {
            let question = if question == WorkItem::EnqueuedLocalSize { WorkItem::LocalSize } else { question };
            return builder.value(Op::WorkItem(question, dimension), &[], ty);
        };
        let number = builder.value(Op::Argument(place), &[], Type::I64);
        let number = builder.resize(number, false, ty.scalar());
        if question != WorkItem::GroupId {
            return number;
        }
        let own = builder.value(Op::WorkItem(question, dimension), &[], ty);
        builder.binary(Binary::Add, own, number)
    }

    fn receive_arguments(&mut self) {
        for (index, &parameter) in self.source.parameters().iter().enumerate() {
            let (builder, ty) = (&mut self.builder, self.source.ty(parameter));
            let parts = match self.placement.bindings[index] {
                Binding::Origin(_) | Binding::Local(_) => self.argument(self.placement.parameters[index]),
                Binding::Value(start) => {
                    let places = (0..ty.count().into()).map(|index: u32| start + index * ty.scalar().size());
                    let numbers: Parts =
                        places.map(|place| builder.value(Op::Argument(place), &[], stored(ty))).collect();
                    self.restored(&numbers, ty)
                }
            };
            self.define(parameter, &parts);
        }
    }

    fn region(&mut self, region: Region) -> Result<(), LowerError> {
        let source = self.source;
        for &instruction in &source.regions[region].instructions {
            self.builder.span = source.instructions[instruction].span;
            if !source.op(instruction).is_construct() {
                self.instruction(instruction)?;
                continue;
            }
            let joints = self.joints(self.id, source.results(instruction));
            self.labels[instruction] = self.begin(instruction, &passed_types(&joints));
            for (index, child) in source.children(instruction).enumerate() {
                self.builder.begin_arm(index);
                self.region(child)?;
            }
            let scalars = self.builder.end();
            self.receive(source.results(instruction), &joints, &scalars);
        }
        Ok(())
    }

    #[inline(never)]
    fn begin(&mut self, construct: Instruction, results: &[Type]) -> Instruction {
        let operands = self.source.operands(construct);
        match self.source.op(construct) {
            Op::If(..) => {
                let condition = self.scalar(operands[0]);
                self.builder.begin_if(condition, results)
            }
            Op::Switch(switch) => {
                let (selector, switch) = (self.scalar(operands[0]), &self.source.switches[switch]);
                self.builder.begin_switch(selector, switch.arms.len(), switch.cases.clone(), switch.default, results)
            }
            Op::Loop(region, unroll) => {
                let parameters = &self.source.regions[region].parameters;
                let joints = self.joints(self.id, parameters);
                let initial = self.send(operands, &joints);
                let (label, scalars) = self.builder.begin_loop(&initial, results, unroll);
                self.receive(parameters, &joints, &scalars);
                label
            }
            _ => self.builder.begin_block(results),
        }
    }

    /// Not inlined, so that the frames of `region`, which recurses, stay small.
    #[inline(never)]
    fn instruction(&mut self, instruction: Instruction) -> Result<(), LowerError> {
        let source = self.source;
        let (op, operands, results) =
            (source.op(instruction), source.operands(instruction), source.results(instruction));
        match op {
            Op::Break(label) => {
                self.jump(Op::Break(self.labels[label]), operands, &self.joints(self.id, source.results(label)))
            }
            Op::Continue(label) => {
                let Op::Loop(region, _) = source.op(label) else { unreachable!("only a loop continues") };
                let joints = self.joints(self.id, &source.regions[region].parameters);
                self.jump(Op::Continue(self.labels[label]), operands, &joints);
            }
            Op::Return => self.jump(op, operands, &self.result_joints(self.id)),
            Op::Call(callee) => {
                let arguments = self.send(operands, &self.joints(callee, self.module.functions[callee].parameters()));
                let joints = self.result_joints(callee);
                let op = Op::Call(self.reach.function_ids[&callee]);
                let call = self.builder.instruction(op, &arguments, &passed_types(&joints));
                let scalars = self.builder.function.results(call).to_vec();
                self.receive(results, &joints, &scalars);
            }
            Op::Store(access) => self.store(operands[0], operands[1], access),
            Op::Copy { size, align } | Op::Clear { size, align } => {
                let from = operands.get(1).map(|&from| self.place(from));
                self.place(operands[0]).fill(&mut self.builder, from, size, align);
            }
            Op::Raise | Op::Subscript { .. } => {
                let operand = self.scalar(operands[0]);
                self.builder.effect(op, &[operand]);
            }
            Op::Barrier(_) | Op::Fence(_) | Op::Unreachable => self.builder.effect(op, &[]),
            _ => {
                let parts = results.first().and_then(|&result| self.compute(op, operands, source.ty(result)));
                let Some(parts) = parts else {
                    return refuse(self.builder.span, format!("a kernel cannot use this operation: {op:?}"));
                };
                self.define(results[0], &parts);
            }
        }
        Ok(())
    }

    fn jump(&mut self, op: Op, values: &[Value], joints: &[Joint]) {
        let scalars = self.send(values, joints);
        self.builder.effect(op, &scalars);
    }

    fn store(&mut self, pointer: Value, value: Value, access: Access) {
        let numbers = self.numbers(value);
        self.place(pointer).write(&mut self.builder, &numbers, access);
    }

    /// The parts of an operation's one result, unless the flat form lacks the operation.
    fn compute(&mut self, op: Op, operands: &[Value], ty: Type) -> Option<Parts> {
        let one = |value| Parts::from_iter([value]);
        Some(match op {
            Op::Compare(compare) if matches!(self.source.ty(operands[0]), Type::Pointer(_)) => {
                let (a, b) = (self.place(operands[0]), self.place(operands[1]));
                one(a.compare(&mut self.builder, compare, b))
            }
            Op::Unary(_) | Op::Binary(_) | Op::Ternary(_) | Op::Compare(_) | Op::Convert(_) | Op::Math(_) => {
                let parts = [0, 1, 2].map(|index| operands.get(index).map(|&operand| self.parts(operand)));
                let component = |index: usize| {
                    let scalars: Parts = parts.iter().flatten().map(|parts| parts[index]).collect();
                    scalar_operation(&mut self.builder, op, &scalars, ty.scalar())
                };
                (0..ty.count().into()).map(component).collect()
            }
            Op::Select => {
                let [conditions, then, otherwise] = [0, 1, 2].map(|index| self.parts(operands[index]));
                let choose = |((&then, &otherwise), &condition)| match then == otherwise {
                    true => then,
                    false => self.builder.select(condition, then, otherwise),
                };
                then.iter().zip(otherwise.iter()).zip(conditions.iter().cycle()).map(choose).collect()
            }
            Op::Bitcast => {
                let parts = self.parts(operands[0]);
                repack(&mut self.builder, &parts, ty.scalar()).into_iter().collect()
            }
            Op::Construct => operands.iter().map(|&operand| self.scalar(operand)).collect(),
            Op::Extract(index) => one(self.parts(operands[0])[usize::from(index)]),

            Op::PrintBuffer => self.start_of(Origin::PRINT),
            Op::Offset => {
                let bytes = self.scalar(operands[1]);
                pointer_parts(self.place(operands[0]).advanced(&mut self.builder, bytes))
            }
            Op::Field { offset, .. } => pointer_parts(self.place(operands[0]).displaced(&mut self.builder, offset)),
            Op::Element { stride } => {
                let index = self.scalar(operands[1]);
                pointer_parts(self.place(operands[0]).element(&mut self.builder, index, stride))
            }
            Op::CastSpace => pointer_parts(self.place(operands[0]).cast(&mut self.builder, ty.space()?)),
            Op::PointerToInteger => self.numbers(operands[0]),
            Op::IntegerToPointer => {
                let integer = self.parts(operands[0]);
                self.restored(&integer, ty)
            }
            Op::Describe(property) => one(self.place(operands[0]).describe(&mut self.builder, property, ty)),
            Op::Load(access) => {
                let numbers = self.place(operands[0]).read(&mut self.builder, stored(ty), ty.count().into(), access);
                self.restored(&numbers, ty)
            }
            Op::Atomic(op, _) => {
                let scalars: Parts = operands[1..].iter().map(|&operand| self.scalar(operand)).collect();
                one(self.place(operands[0]).update(&mut self.builder, op, &scalars))
            }
            Op::WorkItem(question, dimension) => one(self.work_item(question, dimension, ty)),
            Op::Wave(Wave::LaneIndex | Wave::LaneCount | Wave::Ballot) => {
                let scalars: Vec<Value> = operands.iter().flat_map(|&operand| self.parts(operand).to_vec()).collect();
                one(self.builder.value(op, &scalars, ty))
            }
            Op::Wave(Wave::ReadFirst | Wave::ReadLane) => {
                let lane = operands.get(1).map(|&lane| self.scalar(lane));
                self.parts(operands[0]).iter().map(|&part| self.exchange(op, part, lane)).collect()
            }
            _ => return None,
        })
    }

    /// One part's value in another lane.
    fn exchange(&mut self, op: Op, part: Value, lane: Option<Value>) -> Value {
        let (ty, builder) = (self.builder.ty(part), &mut self.builder);
        if builder.function.as_constant(part).is_some() {
            return part;
        }
        let bits = builder.bitcast(part, if ty == Type::F16 { Type::I16 } else { ty });
        let operands: Parts = [bits].into_iter().chain(lane).collect();
        let exchanged = builder.value(op, &operands, builder.ty(bits));
        builder.bitcast(exchanged, ty)
    }
}
