//! A function: flat arrays of values, instructions and regions.
//!
//! Nothing is ever freed. An instruction that no region lists is simply dead, so passes walk the regions.

use rustc_hash::FxHashMap;

use crate::{GlobalId, IdVec, Instruction, Layout, Linkage, Op, Region, Scalar, Slot, Span, Switch, Type, Value};

/// Where a value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Definition {
    /// One of an instruction's results.
    Result(Instruction),
    /// One of the parameters of a loop's region or of the function's body.
    Parameter(Region),
    /// A scalar's bits, zero-extended; the same in every component of a vector; or null.
    Constant(u64),
    /// The address of a slot.
    Slot(Slot),
    /// The address of a global.
    Global(GlobalId),
    /// Any value at all, and not necessarily the same at each use.
    Undefined,
}

/// A run of values in the function's pool.
#[derive(Clone, Copy, Debug)]
struct List {
    start: u32,
    length: u32,
}

impl List {
    #[inline]
    fn range(self) -> std::ops::Range<usize> {
        self.start as usize..(self.start + self.length) as usize
    }
}

/// An instruction. Its operands and results are read through the [`Function`].
#[derive(Clone, Copy, Debug)]
pub struct InstructionData {
    /// What it does.
    pub op: Op,
    /// The source that it came from.
    pub span: Span,
    operands: List,
    results: List,
}

const _: () = assert!(size_of::<InstructionData>() <= 36);

/// A list of instructions.
#[derive(Clone, Debug, Default)]
pub struct RegionData {
    /// The values that change in each turn of a loop, or the function's parameters.
    pub parameters: Vec<Value>,
    /// The instructions, in order.
    pub instructions: Vec<Instruction>,
}

/// The arms of a switch. They do not fall through.
#[derive(Clone, Debug, Default)]
pub struct SwitchData {
    /// The regions.
    pub arms: Vec<Region>,
    /// Distinct selector values, zero-extended, each with the index of its arm.
    pub cases: Vec<(u64, u32)>,
    /// The index of the arm for every other value.
    pub default: u32,
}

/// A private variable, which lives until the function returns and starts undefined.
#[derive(Clone, Debug)]
pub struct SlotData {
    /// Its name in the source.
    pub name: Box<str>,
    /// Its length in bytes.
    pub size: u32,
    /// Its alignment in bytes.
    pub align: u32,
    /// Its type, where a shader needs one.
    pub layout: Option<Layout>,
    /// Its declaration.
    pub span: Span,
}

/// What the source asked about inlining a function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Inlining {
    #[default]
    Default,
    Always,
    Never,
}

/// A function.
#[derive(Clone, Debug)]
pub struct Function {
    /// Its symbol.
    pub name: String,
    /// Who can call it. An imported function has an empty body.
    pub linkage: Linkage,
    /// What the source asked about inlining it.
    pub inlining: Inlining,
    /// Its declaration.
    pub span: Span,
    /// The types that it returns.
    pub result_types: Vec<Type>,
    /// The outermost region.
    pub body: Region,
    /// Every region, dead ones too.
    pub regions: IdVec<Region, RegionData>,
    /// Every instruction, dead ones too.
    pub instructions: IdVec<Instruction, InstructionData>,
    /// Every switch, dead ones too.
    pub switches: IdVec<Switch, SwitchData>,
    /// Every slot, dead ones too.
    pub slots: IdVec<Slot, SlotData>,
    values: IdVec<Value, (Type, Definition)>,
    pool: Vec<Value>,
    interned: FxHashMap<(Type, Definition), Value>,
}

impl Function {
    /// A function with an empty body.
    pub fn new(name: impl Into<String>, parameters: &[Type], results: &[Type]) -> Self {
        let mut function = Self {
            name: name.into(),
            linkage: Linkage::Internal,
            inlining: Inlining::Default,
            span: Span::default(),
            result_types: results.to_vec(),
            body: Region(0),
            regions: IdVec::default(),
            instructions: IdVec::default(),
            switches: IdVec::default(),
            slots: IdVec::default(),
            values: IdVec::default(),
            pool: Vec::new(),
            interned: FxHashMap::default(),
        };
        function.body = function.new_region();
        for &ty in parameters {
            function.add_parameter(function.body, ty);
        }
        function
    }

    /// Makes room for as much as another function holds, so that copying it moves no array.
    pub fn reserve_like(&mut self, other: &Self) {
        self.instructions.items.reserve(other.instructions.len());
        self.regions.items.reserve(other.regions.len());
        self.values.items.reserve(other.values.len());
        self.pool.reserve(other.pool.len());
        self.interned.reserve(other.interned.len());
    }

    /// The function's parameters.
    pub fn parameters(&self) -> &[Value] {
        &self.regions[self.body].parameters
    }

    /// One more than the greatest value id.
    #[inline]
    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    /// Whether any of its values, dead ones too, has this type.
    pub fn has_type(&self, ty: Type) -> bool {
        self.values.items.iter().any(|value| value.0 == ty)
    }

    /// A value's type.
    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.values[value].0
    }

    /// Where a value comes from.
    #[inline]
    pub fn definition(&self, value: Value) -> Definition {
        self.values[value].1
    }

    /// The bits of a constant.
    #[inline]
    pub fn as_constant(&self, value: Value) -> Option<u64> {
        if let Definition::Constant(bits) = self.definition(value) { Some(bits) } else { None }
    }

    /// The operation and operands of the instruction that defines a value.
    #[inline]
    pub fn as_result(&self, value: Value) -> Option<(Op, &[Value])> {
        let Definition::Result(instruction) = self.definition(value) else { return None };
        Some((self.op(instruction), self.operands(instruction)))
    }

    /// What an instruction does.
    #[inline]
    pub fn op(&self, instruction: Instruction) -> Op {
        self.instructions[instruction].op
    }

    /// An instruction's operands.
    #[inline]
    pub fn operands(&self, instruction: Instruction) -> &[Value] {
        &self.pool[self.instructions[instruction].operands.range()]
    }

    /// An instruction's operands, to be replaced one by one.
    #[inline]
    pub fn operands_mut(&mut self, instruction: Instruction) -> &mut [Value] {
        &mut self.pool[self.instructions[instruction].operands.range()]
    }

    /// An instruction's results.
    #[inline]
    pub fn results(&self, instruction: Instruction) -> &[Value] {
        &self.pool[self.instructions[instruction].results.range()]
    }

    /// An instruction's first result.
    #[inline]
    pub fn result(&self, instruction: Instruction) -> Value {
        self.results(instruction)[0]
    }

    /// The regions that an instruction holds, in order.
    pub fn children(&self, instruction: Instruction) -> impl Iterator<Item = Region> + '_ {
        let (fixed, arms): ([Option<Region>; 2], &[Region]) = match self.op(instruction) {
            Op::Block(region) | Op::Loop(region, _) => ([Some(region), None], &[]),
            Op::If(then, otherwise) => ([Some(then), Some(otherwise)], &[]),
            Op::Switch(switch) => ([None, None], &self.switches[switch].arms),
            _ => ([None, None], &[]),
        };
        fixed.into_iter().flatten().chain(arms.iter().copied())
    }

    /// Visits every instruction under a region in program order, a construct before its contents.
    pub fn walk(&self, region: Region, visit: &mut impl FnMut(Instruction)) {
        for &instruction in &self.regions[region].instructions {
            visit(instruction);
            if self.op(instruction).is_construct() {
                for child in self.children(instruction) {
                    self.walk(child, visit);
                }
            }
        }
    }

    /// The one value of this type with a definition that belongs to no region.
    pub fn intern(&mut self, ty: Type, definition: Definition) -> Value {
        *self.interned.entry((ty, definition)).or_insert_with(|| self.values.push((ty, definition)))
    }

    /// A constant; bits beyond the type's width are dropped.
    #[inline]
    pub fn constant(&mut self, ty: impl Into<Type>, bits: u64) -> Value {
        let ty = ty.into();
        self.intern(ty, Definition::Constant(bits & Scalar::mask(ty.scalar())))
    }

    /// An undefined value.
    pub fn undefined(&mut self, ty: Type) -> Value {
        self.intern(ty, Definition::Undefined)
    }

    /// An empty region that nothing holds yet.
    pub fn new_region(&mut self) -> Region {
        self.regions.push(RegionData::default())
    }

    /// Appends a parameter to a region.
    pub fn add_parameter(&mut self, region: Region, ty: Type) -> Value {
        let value = self.values.push((ty, Definition::Parameter(region)));
        self.regions[region].parameters.push(value);
        value
    }

    /// An instruction that no region lists yet, with new results.
    pub fn new_instruction(&mut self, op: Op, operands: &[Value], results: &[Type], span: Span) -> Instruction {
        let instruction = self.instructions.next_id();
        let operands = self.new_list(operands);
        let start = self.pool.len() as u32;
        for &ty in results {
            self.pool.push(self.values.push((ty, Definition::Result(instruction))));
        }
        let results = List { start, length: results.len() as u32 };
        self.instructions.push(InstructionData { op, span, operands, results })
    }

    /// Replaces an instruction's operands.
    pub fn set_operands(&mut self, instruction: Instruction, operands: &[Value]) {
        self.instructions[instruction].operands = self.refill(self.instructions[instruction].operands, operands);
    }

    /// Replaces an instruction's results, and makes it their definition.
    pub fn set_results(&mut self, instruction: Instruction, results: &[Value]) {
        self.instructions[instruction].results = self.refill(self.instructions[instruction].results, results);
        for &result in results {
            self.values[result].1 = Definition::Result(instruction);
        }
    }

    /// A value with no uses yet, to be given to [`Self::set_results`] or put among a region's parameters.
    pub fn new_value(&mut self, ty: Type, definition: Definition) -> Value {
        self.values.push((ty, definition))
    }

    /// Changes a result or a parameter, keeping its uses.
    pub fn redefine(&mut self, value: Value, ty: Type, definition: Definition) {
        self.values[value] = (ty, definition);
    }

    fn new_list(&mut self, values: &[Value]) -> List {
        let start = self.pool.len() as u32;
        self.pool.extend_from_slice(values);
        List { start, length: values.len() as u32 }
    }

    fn refill(&mut self, old: List, values: &[Value]) -> List {
        if values.len() > old.length as usize {
            return self.new_list(values);
        }
        let list = List { start: old.start, length: values.len() as u32 };
        self.pool[list.range()].copy_from_slice(values);
        list
    }
}
