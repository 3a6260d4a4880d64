//! Control flow: branches, joins and loops, with block parameters made only where values differ.

use abreast_ir::{Binary, Compare, Scalar, Unary};

use super::{Emitter, INT, LONG, Position};
use crate::code::{Block, BlockData, Definition, Exit, Type, Value};

/// The edges into a block that is not yet started, each with its values. `None` stands for an undefined one.
#[derive(Default)]
pub struct Join {
    edges: Vec<(Block, Vec<Option<Value>>)>,
}

/// An open loop.
pub struct Loop {
    header: Block,
    outer_scope: usize,
    /// The values that change in each iteration.
    pub parameters: Vec<Value>,
}

/// What [`Emitter::leave`] restores.
pub struct Scope {
    scope: usize,
    floor: usize,
    cold: bool,
}

impl Emitter {
    pub fn new_block(&mut self) -> Block {
        self.function.blocks.push(BlockData::default())
    }

    /// Goes on in a block.
    pub fn start(&mut self, block: Block) {
        self.function.order.push(block);
        self.function.blocks[block].cold = self.cold;
        self.here.block = block;
        self.reachable = true;
    }

    /// Marks the current block as cold if its scope is, unless it holds earlier code.
    pub fn mark_if_cold(&mut self) {
        let block = &mut self.function.blocks[self.here.block];
        block.cold |= self.cold && block.instructions.is_empty() && !block.is_loop;
    }

    pub fn exit(&mut self, exit: Exit) {
        self.function.blocks[self.here.block].exit = exit;
        self.reachable = false;
    }

    /// Opens a scope, for code that not every later block is dominated by.
    pub fn enter(&mut self) -> Scope {
        let outer = Scope { scope: self.here.scope, floor: self.floor, cold: self.cold };
        self.here.scope = self.scopes.len();
        self.scopes.push(true);
        outer
    }

    /// Opens a scope whose code is not worth moving out of the open loops.
    pub fn enter_unlikely(&mut self, cold: bool) -> Scope {
        let outer = self.enter();
        self.floor = self.preheaders.len();
        self.cold |= cold;
        outer
    }

    pub fn leave(&mut self, outer: Scope) {
        self.scopes[self.here.scope] = false;
        (self.here.scope, self.floor, self.cold) = (outer.scope, outer.floor, outer.cold);
    }

    /// Ends the block with a branch, and returns the blocks for true and for false.
    pub fn branch(&mut self, condition: Value) -> (Block, Block) {
        let (then, otherwise) = (self.new_block(), self.new_block());
        self.exit(Exit::Branch(condition, then, otherwise));
        (then, otherwise)
    }

    /// Ends the block, if it is reachable, with an edge to a join.
    pub fn jump(&mut self, join: &mut Join, values: Vec<Option<Value>>) {
        if std::mem::take(&mut self.reachable) {
            join.edges.push((self.here.block, values));
        }
    }

    /// Goes to a join unless a uniform truth holds.
    pub fn jump_unless(&mut self, condition: Value, join: &mut Join, values: Vec<Option<Value>>) {
        self.jump_when(condition, false, join, values);
    }

    /// Goes to a join if a uniform truth has this value.
    pub fn jump_when(&mut self, condition: Value, truth: bool, join: &mut Join, values: Vec<Option<Value>>) {
        match self.as_constant(condition) {
            Some(bits) if (bits != 0) == truth => self.jump(join, values),
            Some(_) => {}
            None => {
                let (then, otherwise) = self.branch(condition);
                let (stay, away) = if truth { (otherwise, then) } else { (then, otherwise) };
                self.start(away);
                self.function.blocks[away].cold = true;
                self.jump(join, values);
                self.start(stay);
            }
        }
    }

    /// Starts a join's block and returns its values; or returns `None` if nothing goes there.
    pub fn join(&mut self, join: Join) -> Option<Vec<Option<Value>>> {
        let mut edges = join.edges;
        let mut values = edges.first()?.1.clone();
        // A value leaves its loop as a parameter, so that its life ends in the loop and its register can be overwritten.
        let loops = self.preheaders.len() as u32;
        let is_visible =
            |emitter: &Self, value: Option<Value>| value.is_none_or(|value| emitter.depths[value] <= loops);
        if edges.len() == 1 && edges[0].0 == self.here.block && values.iter().all(|&value| is_visible(self, value)) {
            self.reachable = true;
            return Some(values);
        }
        let block = self.new_block();
        let mut arguments: Vec<Vec<Value>> = vec![Vec::new(); edges.len()];
        for (slot, value) in values.iter_mut().enumerate() {
            if edges.iter().all(|edge| edge.1[slot] == *value) && is_visible(self, *value) {
                continue;
            }
            // Only masks differ in type. A constant one suits any.
            let brought = || edges.iter().filter_map(|edge| edge.1[slot]);
            let model = brought().find(|&value| self.as_constant(value).is_none()).or(brought().next());
            let ty = model.map_or(INT, |model| self.ty(model));
            *value = Some(self.add_parameter(block, ty));
            for ((source, brought), arguments) in edges.iter_mut().zip(&mut arguments) {
                self.here.block = *source;
                arguments.push(self.argument(brought[slot], ty));
            }
        }
        for ((source, _), arguments) in edges.into_iter().zip(arguments) {
            self.function.blocks[source].exit = Exit::Jump(block, arguments);
        }
        self.start(block);
        Some(values)
    }

    fn add_parameter(&mut self, block: Block, ty: Type) -> Value {
        let position = self.function.blocks[block].parameters.len() as u32;
        let value = self.new_value(ty, Definition::Parameter(block, position), self.preheaders.len());
        self.function.blocks[block].parameters.push(value);
        value
    }

    fn argument(&mut self, value: Option<Value>, ty: Type) -> Value {
        match value {
            None => self.constant(ty, 0),
            Some(value) if self.ty(value) == ty => value,
            Some(mask) => {
                let outer = self.enter();
                let converted = self.mask_as(mask, ty);
                self.leave(outer);
                converted
            }
        }
    }

    pub fn begin_loop(&mut self, initial: Vec<Value>) -> Loop {
        let header = self.new_block();
        self.function.blocks[header].is_loop = true;
        self.preheaders.push(self.here);
        let parameters = initial.iter().map(|&value| self.add_parameter(header, self.ty(value))).collect();
        self.exit(Exit::Jump(header, initial));
        let outer_scope = self.here.scope;
        self.here = Position { block: header, scope: self.scopes.len() };
        self.scopes.push(true);
        self.start(header);
        Loop { header, outer_scope, parameters }
    }

    /// Ends the block by starting the loop's next iteration.
    pub fn repeat(&mut self, iterations: &Loop, next: &[Option<Value>]) {
        let arguments =
            next.iter().zip(&iterations.parameters).map(|(&value, &like)| self.argument(value, self.ty(like)));
        let arguments = arguments.collect();
        self.exit(Exit::Jump(iterations.header, arguments));
    }

    pub fn end_loop(&mut self, iterations: Loop) {
        self.preheaders.pop();
        self.scopes[self.here.scope] = false;
        self.here.scope = iterations.outer_scope;
    }

    /// Ends a loop that goes on while a uniform truth holds.
    pub fn end_loop_while(&mut self, iterations: Loop, condition: Value, next: &[Value]) {
        let (again, done) = self.branch(condition);
        self.start(again);
        self.repeat(&iterations, &next.iter().copied().map(Some).collect::<Vec<Option<Value>>>());
        self.end_loop(iterations);
        self.start(done);
    }

    /// Ends the block by going to one of the joins. `cases` are sorted, and name joins as `default` does.
    pub fn dispatch(&mut self, selector: Value, cases: &[(u64, u32)], default: u32, arms: &mut [Join]) {
        let outer = self.enter_unlikely(false);
        let (first, last) = (cases.first().map_or(0, |case| case.0), cases.last().map_or(0, |case| case.0));
        if cases.len() <= 3 {
            for &(bits, arm) in cases {
                let differs = self.compare_with(Compare::NotEqual, selector, bits as i64);
                if self.reachable {
                    self.jump_unless(differs, &mut arms[arm as usize], Vec::new());
                }
            }
            self.jump(&mut arms[default as usize], Vec::new());
        } else if (last - first) / 8 < cases.len() as u64 {
            let index = self.binary_with(Binary::Subtract, selector, first as i64);
            let inside = self.compare_with(Compare::UnsignedLessEqual, index, (last - first) as i64);
            self.jump_unless(inside, &mut arms[default as usize], Vec::new());
            if self.reachable {
                let mut picks = vec![default; (last - first) as usize + 1];
                cases.iter().for_each(|&(bits, arm)| picks[(bits - first) as usize] = arm);
                self.table(index, &picks, arms);
            }
        } else {
            let (low, high) = cases.split_at(cases.len() / 2);
            let is_low = self.compare_with(Compare::UnsignedLess, selector, high[0].0 as i64);
            let (low_block, high_block) = self.branch(is_low);
            for (block, cases) in [(low_block, low), (high_block, high)] {
                self.start(block);
                self.dispatch(selector, cases, default, arms);
            }
        }
        self.leave(outer);
    }

    fn table(&mut self, index: Value, picks: &[u32], arms: &mut [Join]) {
        let index = self.resize(index, false, Scalar::I64);
        debug_assert_eq!(self.ty(index), LONG);
        let mut blocks = rustc_hash::FxHashMap::default();
        let mut used: Vec<(u32, Block)> = Vec::new();
        let mut block_of = |arm: &u32| {
            *blocks.entry(*arm).or_insert_with(|| {
                used.push((*arm, self.new_block()));
                used[used.len() - 1].1
            })
        };
        let targets = picks.iter().map(&mut block_of).collect();
        self.exit(Exit::Table(index, targets));
        for (arm, block) in used {
            self.start(block);
            self.jump(&mut arms[arm as usize], Vec::new());
        }
    }
}

/// Emits `body` for each set bit, of which there is at least one, with the lane's number and the carried values.
pub fn for_each_lane<C: AsMut<Emitter>>(
    owner: &mut C,
    bits: Value,
    carried: &[Value],
    body: impl FnOnce(&mut C, Value, &[Value]) -> Vec<Value>,
) -> Vec<Value> {
    let iterations = owner.as_mut().begin_loop([&[bits], carried].concat());
    let left = iterations.parameters[0];
    let lane = owner.as_mut().unary(Unary::TrailingZeros, left);
    let carried = body(owner, lane, &iterations.parameters[1..]);
    let emit = owner.as_mut();
    let below = emit.binary_with(Binary::Add, left, -1);
    let left = emit.binary(Binary::And, left, below);
    let more = emit.compare_with(Compare::NotEqual, left, 0);
    emit.end_loop_while(iterations, more, &[&[left], &carried[..]].concat());
    carried
}

/// Emits one of two pieces of code as a uniform truth decides, and returns the values of the one that ran.
pub fn either<C: AsMut<Emitter>>(
    owner: &mut C,
    condition: Value,
    second_is_rare: bool,
    first: impl FnOnce(&mut C) -> Vec<Value>,
    second: impl FnOnce(&mut C) -> Vec<Value>,
) -> Vec<Value> {
    match owner.as_mut().as_constant(condition) {
        Some(0) => return second(owner),
        Some(_) => return first(owner),
        None => {}
    }
    let (then, otherwise) = owner.as_mut().branch(condition);
    let mut join = Join::default();
    let mut finish = |emitter: &mut Emitter, outer: Scope, values: Vec<Value>| {
        emitter.jump(&mut join, values.into_iter().map(Some).collect());
        emitter.leave(outer);
    };
    let outer = owner.as_mut().enter();
    owner.as_mut().start(then);
    let values = first(owner);
    finish(owner.as_mut(), outer, values);
    let outer = owner.as_mut().enter_unlikely(second_is_rare);
    owner.as_mut().start(otherwise);
    owner.as_mut().function.blocks[otherwise].is_fallback = true;
    let values = second(owner);
    finish(owner.as_mut(), outer, values);
    owner.as_mut().join(join).into_iter().flatten().flatten().collect()
}

impl AsMut<Emitter> for Emitter {
    fn as_mut(&mut self) -> &mut Emitter {
        self
    }
}
