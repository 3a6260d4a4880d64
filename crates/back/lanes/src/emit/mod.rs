//! Builds a function of gang code.
//!
//! Pure operations are folded, shared with an equal one that is visible, and placed outside every loop that they do
//! not depend on. So callers ask for a value wherever they need it, and keep no caches.

mod arithmetic;
mod bits;
mod convert;
mod flow;
mod fold;
mod mask;
mod memory;
mod packed;
mod uniform;

use abreast_ir::{IdVec, Scalar};
use rustc_hash::FxHashMap;

pub use self::flow::{Join, either, for_each_lane};
pub use self::memory::{Address, CACHE_LINE};
use crate::code::{Block, BlockData, Definition, Function, InstructionData, Op, Type, Value, ValueData};
use crate::context::Layout;
use abreast_ir::Costs;

pub const INT: Type = Type::Uniform(Scalar::I32);
pub const LONG: Type = Type::Uniform(Scalar::I64);

/// The operations at which the table of those to share starts afresh, so that it stays in the cache.
const SHARED_LIMIT: usize = 28_000;

/// A block, with what decides which values it can see.
#[derive(Clone, Copy)]
struct Position {
    block: Block,
    scope: usize,
}

pub struct Emitter {
    pub costs: &'static Costs,
    pub width: u32,
    pub layout: Layout,
    pub function: Function,
    /// Whether control can get to the current block's end.
    pub reachable: bool,
    here: Position,
    /// The end of the block before each open loop, outermost first.
    preheaders: Vec<Position>,
    /// How many of the open loops new code must stay inside.
    floor: usize,
    cold: bool,
    /// Whether each scope is open. The values of an open scope dominate the current block.
    scopes: Vec<bool>,
    /// For each value, how many loops were around its definition.
    depths: IdVec<Value, u32>,
    shared: FxHashMap<(Op, Type, [Value; 3]), (Value, usize)>,
    interned: FxHashMap<(Type, Definition), Value>,
}

/// The type in which gang code holds a scalar of the IR.
pub fn held_as(scalar: Scalar) -> Scalar {
    if scalar.bits() < 32 { Scalar::I32 } else { scalar }
}

impl Emitter {
    pub fn new(name: &str, costs: &'static Costs, width: u32, layout: Layout) -> Self {
        let mut function = Function { name: name.to_owned(), ..Function::default() };
        let block = function.blocks.push(BlockData::default());
        function.order.push(block);
        Self {
            costs,
            width,
            layout,
            function,
            reachable: true,
            here: Position { block, scope: 0 },
            preheaders: Vec::new(),
            floor: 0,
            cold: false,
            scopes: vec![true],
            depths: IdVec::default(),
            shared: FxHashMap::default(),
            interned: FxHashMap::default(),
        }
    }

    pub fn ty(&self, value: Value) -> Type {
        self.function.ty(value)
    }

    pub fn as_constant(&self, value: Value) -> Option<u64> {
        self.function.as_constant(value)
    }

    /// Whether a vector has a constant of its own in each lane.
    pub fn is_table(&self, value: Value) -> bool {
        matches!(self.function.values[value].definition, Definition::Lanes(_))
    }

    /// The operands of a value's definition, if that is this operation.
    pub fn operands_of<const N: usize>(&self, value: Value, op: Op) -> Option<[Value; N]> {
        self.function.as_result(value).filter(|(found, _)| *found == op)?.1.try_into().ok()
    }

    fn new_value(&mut self, ty: Type, definition: Definition, depth: usize) -> Value {
        self.depths.push(depth as u32);
        self.function.values.push(ValueData { ty, definition, uses: 0 })
    }

    pub fn intern(&mut self, ty: Type, definition: Definition) -> Value {
        if let Some(&value) = self.interned.get(&(ty, definition)) {
            return value;
        }
        let value = self.new_value(ty, definition, 0);
        self.interned.insert((ty, definition), value);
        value
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.intern(ty, Definition::Constant(bits & self.ones(ty)))
    }

    /// The bits of a constant of this type with every bit, or every lane, set.
    fn ones(&self, ty: Type) -> u64 {
        if let Type::Mask(_) = ty { u64::MAX >> (64 - self.width) } else { ty.scalar().mask() }
    }

    pub fn long(&mut self, number: i64) -> Value {
        self.constant(LONG, number as u64)
    }

    /// An integer constant of another value's type.
    pub fn like(&mut self, other: Value, number: i64) -> Value {
        self.constant(self.ty(other), number as u64)
    }

    /// A vector with its own constant in each lane.
    pub fn lanes(&mut self, scalar: Scalar, lane: impl Fn(i64) -> i64) -> Value {
        let table: Vec<u64> = (0..self.width.into()).map(|index| lane(index) as u64 & scalar.mask()).collect();
        if table.iter().all(|&bits| bits == table[0]) {
            return self.constant(Type::Vector(scalar), table[0]);
        }
        let tables = &mut self.function.tables;
        let index = tables.iter().position(|known| *known == table).unwrap_or_else(|| {
            tables.push(table);
            tables.len() - 1
        });
        self.intern(Type::Vector(scalar), Definition::Lanes(index as u32))
    }

    fn append(&mut self, block: Block, depth: usize, op: Op, operands: &[Value], ty: Type, count: u32) -> Value {
        let result = self.function.values.next_id();
        let data = InstructionData { op, operands: operands.into(), result, result_count: count };
        let instruction = self.function.instructions.push(data);
        self.function.blocks[block].instructions.push(instruction);
        for _ in 0..count {
            self.new_value(ty, Definition::Result(instruction), depth);
        }
        result
    }

    /// Appends an instruction that must stay where it is, and returns the first of its `count` results.
    pub fn fixed(&mut self, op: Op, operands: &[Value], ty: Type, count: u32) -> Value {
        self.append(self.here.block, self.preheaders.len(), op, operands, ty, count)
    }

    pub fn effect(&mut self, op: Op, operands: &[Value]) {
        self.fixed(op, operands, INT, 0);
    }

    /// The value of a pure operation that the target has.
    pub fn pure(&mut self, op: Op, operands: &[Value], ty: Type) -> Value {
        if let Some(value) = self.fold(op, operands, ty) {
            return value;
        }
        let key = (op, ty, [0, 1, 2].map(|index| operands.get(index).copied().unwrap_or(operands[0])));
        if let Some(&(value, scope)) = self.shared.get(&key)
            && self.scopes[scope]
        {
            return value;
        }
        let depth = operands.iter().map(|&operand| self.depths[operand] as usize).fold(self.floor, usize::max);
        let position = self.preheaders.get(depth).copied().unwrap_or(self.here);
        let value = self.append(position.block, depth.min(self.preheaders.len()), op, operands, ty, 1);
        if self.shared.len() >= SHARED_LIMIT {
            self.shared.clear();
        }
        self.shared.insert(key, (value, position.scope));
        value
    }

    pub fn bitcast(&mut self, value: Value, to: Scalar) -> Value {
        self.pure(Op::Bitcast, &[value], self.ty(value).with(to))
    }
}
