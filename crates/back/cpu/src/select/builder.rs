//! Builds a function of machine IR, and knows which virtual registers hold each value of the vector code.

use abreast_ir::{Binary, IdVec, Scalar};
use abreast_lanes::code::{self, Code, Definition, InstructionData, Op, Type, Value};

use super::hoist;
use super::pool::Pool;
use crate::machine::{
    Address, CONTEXT_OPERAND, Class, FRAME_OPERAND, Function, Instruction, Kind, NONE, Operand, Role, VReg,
};

/// The shortest vector register that there is.
const SHORTEST: u8 = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Home {
    /// Nowhere yet; or it is a constant.
    None,
    /// From this index in the list of parts.
    Parts(u32),
    /// Its instruction is emitted at each use, which may absorb it.
    Deferred,
}

/// What an address starts from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Base {
    Register(VReg),
    Context,
    Frame,
}

/// `base + index * scale + displacement`
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Memory {
    pub base: Base,
    pub index: Option<VReg>,
    pub scale: u8,
    pub displacement: i32,
}

impl Memory {
    /// With no index.
    pub fn at(base: Base, displacement: i32) -> Self {
        Self { base, index: None, scale: 1, displacement }
    }

    /// This many bytes further on.
    pub fn plus(self, bytes: usize) -> Self {
        Self { displacement: self.displacement + bytes as i32, ..self }
    }
}

/// How far selection has come.
#[derive(Clone, Copy)]
pub struct Position {
    /// The number of the current block.
    pub block: usize,
    /// The number of the next instruction.
    pub instruction: usize,
}

/// The bits of one lane of a constant. A mask has all the bits of each true lane set.
pub fn constant_lane(function: &code::Function, value: Value, lane: usize) -> u64 {
    match (function.values[value].definition, function.ty(value)) {
        (Definition::Constant(bits), Type::Mask(_)) => (bits >> lane & 1).wrapping_neg(),
        (Definition::Constant(bits), _) => bits,
        (Definition::Lanes(table), _) => function.tables[table as usize][lane],
        (definition, _) => unreachable!("{definition:?} is used before it is selected"),
    }
}

/// The function that is being selected. An instruction is built by adding operands and forms, and then finishing it;
/// so every register that it needs must be in hand before its first operand is added.
pub struct Builder<'a, F> {
    /// The kernel.
    pub code: &'a Code,
    /// The function of it.
    pub function: &'a code::Function,
    pub(super) machine: Function,
    forms: &'a mut Vec<F>,
    pool: &'a mut Pool,
    homes: IdVec<Value, Home>,
    parts: Vec<VReg>,
    /// Where the operands and the forms of the instruction being built start.
    open: (u32, u32),
    /// What [`Self::preheader`] answers for each block, once it has been asked.
    preheaders: Option<Vec<Option<usize>>>,
    /// The instructions that will go to the ends of earlier blocks.
    hoisted: Vec<(usize, Instruction)>,
}

impl<'a, F> Builder<'a, F> {
    pub(crate) fn new(code: &'a Code, function: &'a code::Function, forms: &'a mut Vec<F>, pool: &'a mut Pool) -> Self {
        Self {
            code,
            function,
            machine: Function { vector_bytes: SHORTEST, ..Function::default() },
            open: (0, forms.len() as u32),
            forms,
            pool,
            homes: IdVec::filled(Home::None, function.values.len()),
            parts: Vec::new(),
            preheaders: None,
            hoisted: Vec::new(),
        }
    }

    pub(super) fn take_function(&mut self) -> Function {
        hoist::insert(&mut self.machine, std::mem::take(&mut self.hoisted));
        std::mem::take(&mut self.machine)
    }

    /// Where the next instruction goes.
    pub fn position(&self) -> Position {
        Position { block: self.machine.blocks.len(), instruction: self.machine.instructions.len() }
    }

    /// The block before the innermost loop, if the current block's constants are best made there.
    pub fn preheader(&mut self) -> Option<usize> {
        self.preheaders.get_or_insert_with(|| hoist::preheaders(self.function))[self.machine.blocks.len()]
    }

    /// Moves the instructions since `start`, which have no inputs, to the end of a preheader.
    pub fn hoist(&mut self, start: Position, preheader: usize) {
        let instructions = self.machine.instructions.drain(start.instruction..);
        self.hoisted.extend(instructions.map(|instruction| (preheader, instruction)));
    }

    /// A value's type.
    pub fn ty(&self, value: Value) -> Type {
        self.function.ty(value)
    }

    /// Whether a value's scalars have 64 bits.
    pub fn is_wide(&self, value: Value) -> bool {
        self.ty(value).scalar().size() == 8
    }

    /// The bytes of a register that each part uses.
    pub fn length(&self, ty: Type) -> u8 {
        let bytes = if ty.is_uniform() { SHORTEST.into() } else { self.code.plan.width * ty.scalar().size() };
        bytes.min(self.code.costs.register_bytes) as u8
    }

    /// The lanes in each part.
    pub fn lanes(&self, ty: Type) -> usize {
        usize::from(self.length(ty)) / ty.scalar().size() as usize
    }

    /// The registers that a value takes.
    pub fn part_count(&self, ty: Type) -> usize {
        if ty.is_uniform() { 1 } else { self.code.plan.width as usize / self.lanes(ty) }
    }

    /// The kind of those registers.
    pub fn class(&self, ty: Type) -> Class {
        match ty {
            Type::Uniform(Scalar::I32 | Scalar::I64) => Class::General,
            Type::Mask(_) if self.code.costs.predication => Class::Mask,
            _ => Class::Vector,
        }
    }

    /// Notes the registers that hold a value.
    pub fn define(&mut self, value: Value, parts: &[VReg]) {
        self.homes[value] = Home::Parts(self.parts.len() as u32);
        self.parts.extend_from_slice(parts);
    }

    /// The register that holds a part of a value, unless that is a constant or deferred.
    pub fn held(&self, value: Value, part: usize) -> Option<VReg> {
        if let Home::Parts(first) = self.homes[value] { Some(self.parts[first as usize + part]) } else { None }
    }

    /// Leaves a value's instruction to be emitted, or absorbed, at each use.
    pub fn defer(&mut self, value: Value) {
        self.homes[value] = Home::Deferred;
    }

    /// The instruction of a value that is deferred.
    pub fn deferred(&self, value: Value) -> Option<&'a InstructionData> {
        match self.function.values[value].definition {
            Definition::Result(id) if self.homes[value] == Home::Deferred => Some(&self.function.instructions[id]),
            _ => None,
        }
    }

    /// Whether an instruction gives a truth that the flags can hold: a comparison, or the negation of a deferred one.
    pub fn is_condition(&self, instruction: &InstructionData) -> bool {
        let is_test = |op: Op| matches!(op, Op::Compare(_) | Op::Any);
        match (instruction.op, &instruction.operands[..]) {
            (Op::Binary(Binary::Xor), &[inner, one]) => {
                self.function.as_constant(one) == Some(1) && self.deferred(inner).is_some_and(|it| is_test(it.op))
            }
            (op, _) => is_test(op) && self.ty(instruction.result).is_uniform(),
        }
    }

    /// Whether one register can stand for all the parts of a value.
    pub fn is_same_in_each_part(&self, value: Value) -> bool {
        let ty = self.ty(value);
        match self.homes[value] {
            Home::Parts(first) => {
                let parts = &self.parts[first as usize..][..self.part_count(ty)];
                parts.iter().all(|&part| part == parts[0])
            }
            _ => matches!(ty, Type::Vector(_)) && self.function.as_constant(value).is_some(),
        }
    }

    /// The offset in the pool of a vector of `length` bytes, from its elements of `size` bytes.
    pub fn pool_vector(&mut self, length: u8, size: u32, element: impl Fn(usize) -> u64) -> u32 {
        self.pool.vector(length, size, element)
    }

    /// A virtual register that nothing defines yet.
    pub fn new_register(&mut self, class: Class) -> VReg {
        self.machine.register_count += 1;
        VReg::new(self.machine.register_count - 1, class)
    }

    /// Adds an operand to the instruction being built, and returns its number.
    pub fn operand(&mut self, value: VReg, role: Role) -> u8 {
        self.machine.operands.push(Operand { value, role });
        (self.machine.operands.len() as u32 - 1 - self.open.0) as u8
    }

    /// Adds an input in a register, if there is one. Returns its number, or [`NONE`].
    pub fn input(&mut self, register: Option<VReg>) -> u8 {
        register.map_or(NONE, |register| self.operand(register, Role::Use))
    }

    /// Adds a first operand, and a result that takes its register.
    pub fn reuse(&mut self, input: VReg) -> VReg {
        let result = self.new_register(input.class());
        self.operand(input, Role::Use);
        self.operand(result, Role::Reuse);
        result
    }

    /// Adds the register that an address starts from, and returns its number.
    pub fn base_operand(&mut self, base: Base) -> u8 {
        match base {
            Base::Register(register) => self.operand(register, Role::Use),
            Base::Context => CONTEXT_OPERAND,
            Base::Frame => FRAME_OPERAND,
        }
    }

    /// Adds the registers of an address.
    pub fn address(&mut self, Memory { base, index, scale, displacement }: Memory) -> Address {
        Address { base: self.base_operand(base), index: self.input(index), scale, displacement }
    }

    /// Adds a form, which uses `vector_bytes` of the vector registers that it names.
    pub fn add_form(&mut self, form: F, vector_bytes: u8) {
        self.machine.vector_bytes = self.machine.vector_bytes.max(vector_bytes);
        self.forms.push(form);
    }

    /// Ends the instruction being built.
    pub fn finish(&mut self) {
        self.finish_as(Kind::Forms);
    }

    pub(super) fn finish_as(&mut self, kind: Kind) {
        let end = (self.machine.operands.len() as u32, self.forms.len() as u32);
        self.machine.instructions.push(Instruction { kind, operands: self.open.0..end.0, forms: self.open.1..end.1 });
        self.open = end;
    }

    /// A general register with these bits. The flags stay as they are.
    pub fn immediate(&mut self, bits: u64) -> VReg {
        let result = self.new_register(Class::General);
        self.operand(result, Role::Def);
        self.finish_as(Kind::Immediate(bits));
        result
    }
}
