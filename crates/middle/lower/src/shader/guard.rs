//! Makes a compute shader safe to hand to a Vulkan driver, which checks only buffers and images.
//!
//! An access outside its own private, shared or constant variable reads zero or is dropped, as on the other devices.
//! An index of a resource or of a lane is brought into range, and operations get the results that they have there.
//! Needs unoptimised IR, in which every step goes forward.

use abreast_ir::shader::{Count, Inputs, ShaderOp, Shaders, WaveOp};
use abreast_ir::{
    Binary, Builder, Compare, Definition, Function, Global, GlobalId, IdVec, Instruction, Module, Op, Space, Type,
    Value, Wave,
};
use rustc_hash::FxHashMap;

use super::arithmetic::append_defined;
use super::rewrite::rewrite;

/// What the device allows.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The most bytes in a constant buffer.
    pub uniform_buffer: u32,
    /// The most bytes in a storage buffer.
    pub storage_buffer: u32,
    /// The most bytes of private variables.
    pub private_memory: u32,
    /// The lanes in a wave, a power of two.
    pub wave_size: u32,
}

/// Guards every function. Each pointer parameter is followed, after all the others, by one for its room.
pub fn guard(module: &mut Module, limits: Limits) {
    for function in &mut module.functions.items {
        let mut guard =
            Guard { shaders: &module.shaders, globals: &module.globals, limits, rooms: FxHashMap::default() };
        for pointer in pointers(function, function.parameters()) {
            guard.rooms.insert(pointer, function.add_parameter(function.body, Type::I32));
        }
        rewrite(function, function.body, &mut |b, instruction| guard.append(b, instruction));
    }
}

/// The bytes of the private variables that a module's code names.
pub fn private_bytes(module: &Module) -> u64 {
    let mut sizes = FxHashMap::default();
    for (id, function) in module.functions.iter() {
        function.walk(function.body, &mut |instruction| {
            for &operand in function.operands(instruction) {
                match function.definition(operand) {
                    slot @ Definition::Slot(index) => sizes.insert((Some(id), slot), function.slots[index].size),
                    global @ Definition::Global(index) if module.globals[index].space == Space::Private => {
                        sizes.insert((None, global), module.globals[index].size)
                    }
                    _ => None,
                };
            }
        });
    }
    sizes.into_values().map(u64::from).sum()
}

fn pointers(function: &Function, values: &[Value]) -> Vec<Value> {
    values.iter().copied().filter(|&value| matches!(function.ty(value), Type::Pointer(_))).collect()
}

struct Guard<'a> {
    shaders: &'a Shaders,
    globals: &'a IdVec<GlobalId, Global>,
    limits: Limits,
    /// For a pointer into a variable, its *room*: the bytes from there to the variable's end, or 0 beyond that.
    rooms: FxHashMap<Value, Value>,
}

impl Guard<'_> {
    fn room(&self, b: &mut Builder, pointer: Value) -> Option<Value> {
        let size = match b.function.definition(pointer) {
            Definition::Slot(slot) => b.function.slots[slot].size,
            Definition::Global(global) => self.globals[global].size,
            _ => return self.rooms.get(&pointer).copied(),
        };
        Some(b.constant(Type::I32, size.into()))
    }

    fn append(&mut self, b: &mut Builder, instruction: Instruction) {
        let operands = b.function.operands(instruction).to_vec();
        let results = b.function.results(instruction).to_vec();
        match b.function.op(instruction) {
            Op::Load(_) => return self.access(b, instruction, b.ty(results[0])),
            Op::Store(_) | Op::Atomic(..) => return self.access(b, instruction, b.ty(operands[1])),
            Op::Copy { size, .. } | Op::Clear { size, .. } => return self.access_bytes(b, instruction, size),
            // Matrices are moved whole only in buffers and in shared memory, where their rows are packed.
            Op::Shader(ShaderOp::LoadMatrix { .. } | ShaderOp::StoreMatrix { .. }) => {
                let size = operands[1..].iter().chain(&results).map(|&row| b.ty(row).size()).sum();
                return self.access_bytes(b, instruction, size);
            }
            Op::Field { offset, .. } => {
                if let Some(room) = self.room(b, operands[0]) {
                    let one = b.integer(Type::I32, 1);
                    self.rooms.insert(results[0], after_steps(b, room, one, offset));
                }
            }
            Op::Element { stride } => match self.room(b, operands[0]) {
                Some(room) => drop(self.rooms.insert(results[0], after_steps(b, room, operands[1], stride))),
                // A driver multiplies in 32 bits, and a stray index must not wrap back into its buffer.
                None => limit(b, instruction, self.limits.storage_buffer / stride.max(1)),
            },
            Op::Call(_) => {
                let unlimited = b.integer(Type::I32, -1);
                let rooms = pointers(b.function, &operands).into_iter().map(|it| self.room(b, it).unwrap_or(unlimited));
                let operands: Vec<_> = operands.iter().copied().chain(rooms).collect();
                b.function.set_operands(instruction, &operands);
            }
            Op::Shader(ShaderOp::Resource(resource)) => {
                if let (Count::Array(length), &[index]) = (self.shaders.resources[resource].count, &operands[..]) {
                    let [first, length] = [0, length].map(|number| b.constant(Type::I32, number.into()));
                    let exists = b.compare(Compare::UnsignedLess, index, length);
                    b.function.operands_mut(instruction)[0] = b.select(exists, index, first);
                }
            }
            Op::Shader(ShaderOp::Gather(inputs, component))
                if inputs.has(Inputs::FOUR_OFFSETS) && !inputs.has(Inputs::OFFSET) =>
            {
                return split_gather(b, instruction, inputs, component);
            }
            Op::Wave(Wave::ReadLane) => wrap(b, instruction, self.limits.wave_size),
            Op::Shader(ShaderOp::Wave(WaveOp::QuadRead)) => wrap(b, instruction, 4),
            _ => {}
        }
        append_defined(b, instruction);
    }

    /// A handle is never really in memory: the optimiser must follow it to its resource.
    fn access(&self, b: &mut Builder, instruction: Instruction, ty: Type) {
        match ty {
            Type::Handle(_) => b.append(instruction),
            _ => self.access_bytes(b, instruction, ty.size()),
        }
    }

    /// Appends an access, under a test that each of its pointers has room for it.
    fn access_bytes(&self, b: &mut Builder, instruction: Instruction, size: u32) {
        let mut fits = None;
        for pointer in pointers(b.function, b.function.operands(instruction)) {
            let Some(room) = self.room(b, pointer) else { continue };
            if b.function.as_constant(room).is_none_or(|room| room < size.into()) {
                let size = b.constant(Type::I32, size.into());
                let own = b.compare(Compare::UnsignedLessEqual, size, room);
                fits = Some(fits.map_or(own, |other| b.binary(Binary::And, own, other)));
            }
        }
        let Some(fits) = fits else { return b.append(instruction) };
        let (op, operands) = (b.function.op(instruction), b.function.operands(instruction).to_vec());
        let results = b.function.results(instruction).to_vec();
        let types: Vec<Type> = results.iter().map(|&result| b.ty(result)).collect();

        let label = b.begin_if(fits, &types);
        let access = b.instruction(op, &operands, &types);
        let values = b.function.results(access).to_vec();
        b.break_(label, &values);
        b.begin_else();
        let zeros: Vec<Value> = types.iter().map(|&ty| b.constant(ty, 0)).collect();
        if let Op::Copy { size, align } = op {
            // It may be the source that is out of range.
            let clear = b.function.new_instruction(Op::Clear { size, align }, &operands[..1], &[], b.span);
            self.access_bytes(b, clear, size);
        }
        b.break_(label, &zeros);
        b.end();
        b.function.set_results(label, &results);
    }
}

/// The room that is left after `count` steps of `stride` bytes.
fn after_steps(b: &mut Builder, room: Value, count: Value, stride: u32) -> Value {
    if let (Some(room), Some(count)) = (b.function.as_constant(room), b.function.as_constant(count)) {
        return b.constant(Type::I32, room.saturating_sub(count * u64::from(stride)));
    }
    let most = b.binary_with(Binary::UnsignedDivide, room, stride.max(1).into());
    let is_inside = b.compare(Compare::UnsignedLessEqual, count, most);
    let bytes = b.binary_with(Binary::Multiply, count, stride.into());
    let left = b.binary(Binary::Subtract, room, bytes);
    let none = b.integer(Type::I32, 0);
    b.select(is_inside, left, none)
}

/// With four offsets Direct3D takes another corner of each footprint, and Vulkan the same one. Four gathers do the first.
fn split_gather(b: &mut Builder, instruction: Instruction, inputs: Inputs, component: u8) {
    let (operands, results) = (b.function.operands(instruction).to_vec(), b.function.results(instruction).to_vec());
    let (common, offsets) = operands.split_at(operands.len() - 4);
    let op = Op::Shader(ShaderOp::Gather(Inputs(inputs.0 & !Inputs::FOUR_OFFSETS.0) | Inputs::OFFSET, component));
    let types: Vec<Type> = results.iter().map(|&result| b.ty(result)).collect();
    let texels = [0, 1, 2, 3].map(|corner| {
        let gather = b.instruction(op, &[common, &[offsets[usize::from(corner)]]].concat(), &types);
        let footprint = b.function.result(gather);
        // The first one gives the status of residency, if that is wanted.
        if let (0, Some(&status)) = (corner, results.get(1)) {
            b.function.set_results(gather, &[footprint, status]);
        }
        b.extract(footprint, corner)
    });
    let whole = b.instruction(Op::Construct, &texels, &[]);
    b.function.set_results(whole, &results[..1]);
}

/// Keeps the index of an element at or below `most`.
fn limit(b: &mut Builder, instruction: Instruction, most: u32) {
    let index = b.function.operands(instruction)[1];
    b.function.operands_mut(instruction)[1] = b.binary_with(Binary::UnsignedMin, index, most.into());
}

/// Takes the lane that an instruction reads modulo a power of two.
fn wrap(b: &mut Builder, instruction: Instruction, lanes: u32) {
    let lane = b.function.operands(instruction)[1];
    b.function.operands_mut(instruction)[1] = b.binary_with(Binary::And, lane, (lanes - 1).into());
}
