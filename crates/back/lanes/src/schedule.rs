//! Reorders a block whose values would not fit in the registers, so that each is made just before it is needed.
//!
//! Code that was written for `float16`, or that first reads all its inputs, keeps many values alive for no reason. Here
//! each effect pulls in what it depends on, the longest chain first, and an operation that frees a register follows as
//! soon as it can. The new order stays only if it is clearly better. Needs swept code.

use abreast_ir::{Binary, IdVec};
use smallvec::SmallVec;

use crate::code::{Code, Definition, Exit, Function, Instruction, Op, Spread, Type, Value};
use abreast_ir::Costs;

/// The new order must leave less than this share of the old one's excess.
const WORTHWHILE: f64 = 0.6;

/// The most instructions in a block that is reordered: the recursion is as deep as the longest chain.
const LONGEST: usize = 50_000;

/// The number in its block of an instruction that is in another.
const ELSEWHERE: u32 = u32::MAX;

/// Scalar code is left as it is.
pub fn schedule(code: &mut Code) {
    for function in code.functions.iter_mut().filter(|_| code.plan.width > 1) {
        schedule_function(function, code.costs, code.plan.width);
    }
}

fn schedule_function(function: &mut Function, costs: &Costs, width: u32) {
    let registers = |value: Value| match function.ty(value) {
        Type::Uniform(_) => 0,
        Type::Mask(_) if costs.predication => 0,
        ty => (width * ty.scalar().size()).div_ceil(costs.register_bytes),
    };
    let lengths = (8 * costs.registers / width) as usize + 1..=LONGEST;
    let is_long = |&block: &_| lengths.contains(&function.blocks[block].instructions.len());
    let mut scheduler = None;
    let mut orders = Vec::new();
    for block in function.order.iter().copied().filter(is_long).filter(|&block| !function.blocks[block].cold) {
        let scheduler = scheduler.get_or_insert_with(|| Scheduler {
            function,
            unchanging: &function.unchanging,
            sizes: (0..function.values.len() as u32).map(Value).map(registers).collect::<Vec<u32>>().into(),
            uses_left: IdVec::filled(0, function.values.len()),
            is_live: IdVec::filled(false, function.values.len()),
            numbers: IdVec::filled(ELSEWHERE, function.instructions.len()),
            nodes: Vec::new(),
            order: Vec::new(),
        });
        let data = &function.blocks[block];
        let before = scheduler.excess(&data.instructions, costs.registers);
        if before > data.instructions.len() as u64 {
            let arguments = if let Exit::Jump(_, arguments) = &data.exit { &arguments[..] } else { &[] };
            let order = scheduler.reorder(&data.instructions, arguments);
            if (scheduler.excess(&order, costs.registers) as f64) < WORTHWHILE * before as f64 {
                orders.push((block, order));
            }
        }
    }
    orders.into_iter().for_each(|(block, order)| function.blocks[block].instructions = order);
}

struct Node {
    instruction: Instruction,
    /// The length of the longest chain that ends in it.
    depth: u32,
    /// The instructions that use its results.
    users: SmallVec<[u32; 4]>,
    /// How many of its operands are not yet made.
    missing: u32,
    is_placed: bool,
}

struct Scheduler<'a> {
    function: &'a Function,
    unchanging: &'a [Value],
    /// The vector registers that each value takes.
    sizes: IdVec<Value, u32>,
    /// How many instructions of the block are still to use each value. All are zero between blocks.
    uses_left: IdVec<Value, u32>,
    is_live: IdVec<Value, bool>,
    numbers: IdVec<Instruction, u32>,
    nodes: Vec<Node>,
    order: Vec<Instruction>,
}

impl Scheduler<'_> {
    fn count_uses(&mut self, instructions: &[Instruction]) {
        let operands = instructions.iter().flat_map(|&instruction| &self.function.instructions[instruction].operands);
        operands.for_each(|&operand| self.uses_left[operand] += 1);
    }

    /// The registers that are lacking at each instruction, summed. A value counts from when the block first touches it
    /// to its last use there; a constant can stay in memory.
    fn excess(&mut self, instructions: &[Instruction], registers: u32) -> u64 {
        self.count_uses(instructions);
        let (mut live, mut excess) = (0u32, 0);
        for &instruction in instructions {
            let data = &self.function.instructions[instruction];
            data.operands.iter().for_each(|&operand| self.uses_left[operand] -= 1);
            for value in data.operands.iter().copied().chain(data.results()) {
                let is_live = self.uses_left[value] > 0 && self.function.as_constant(value).is_none();
                let was_live = std::mem::replace(&mut self.is_live[value], is_live);
                live = live + self.sizes[value] * u32::from(is_live) - self.sizes[value] * u32::from(was_live);
            }
            excess += u64::from(live.saturating_sub(registers - 1));
        }
        excess
    }

    /// The node of the block that defines a value.
    fn node(&self, value: Value) -> Option<usize> {
        let Definition::Result(instruction) = self.function.values[value].definition else { return None };
        Some(self.numbers[instruction]).filter(|&number| number != ELSEWHERE).map(|number| number as usize)
    }

    fn is_unchanging(&self, address: Value) -> bool {
        match self.function.as_result(address) {
            Some((Op::Binary(Binary::Add), &[base, _])) => self.is_unchanging(base),
            _ => self.unchanging.contains(&address),
        }
    }

    fn reorder(&mut self, instructions: &[Instruction], arguments: &[Value]) -> Vec<Instruction> {
        let function = self.function;
        self.count_uses(instructions);
        self.nodes.clear();
        for (number, &instruction) in (0..).zip(instructions) {
            let (mut depth, mut missing) = (0, 0);
            for &operand in &function.instructions[instruction].operands {
                if let Some(source) = self.node(operand) {
                    (depth, missing) = (depth.max(self.nodes[source].depth + 1), missing + 1);
                    self.nodes[source].users.push(number);
                }
            }
            self.numbers[instruction] = number;
            self.nodes.push(Node { instruction, depth, users: SmallVec::new(), missing, is_placed: false });
        }

        // The reads that must come before the next effect. A window is one, since it may overwrite the bounce buffer.
        let mut reads = Vec::new();
        for (number, &instruction) in instructions.iter().enumerate() {
            let data = &function.instructions[instruction];
            match data.op {
                Op::Load(..) | Op::LoadLanes(_, _, Spread::Stride(_) | Spread::Packed(_))
                    if self.is_unchanging(data.operands[0]) => {}
                Op::Load(..) | Op::LoadLanes(..) | Op::Gather(_) | Op::Lookup(..) => reads.push(number),
                Op::Prefetch(_) => self.pull(number),
                op if op.has_effect() || matches!(op, Op::Window(..)) => {
                    self.pull_operands(number);
                    reads.drain(..).for_each(|read| self.pull(read));
                    self.place(number);
                }
                _ => {}
            }
        }
        for &argument in arguments {
            self.node(argument).into_iter().for_each(|node| self.pull(node));
        }
        (0..instructions.len()).for_each(|node| self.pull(node));
        instructions.iter().for_each(|&instruction| self.numbers[instruction] = ELSEWHERE);
        std::mem::take(&mut self.order)
    }

    fn pull(&mut self, node: usize) {
        if !self.nodes[node].is_placed {
            self.pull_operands(node);
            self.place(node);
        }
    }

    fn pull_operands(&mut self, node: usize) {
        let operands = &self.function.instructions[self.nodes[node].instruction].operands;
        let mut sources: SmallVec<[usize; 4]> = operands.iter().filter_map(|&operand| self.node(operand)).collect();
        sources.sort_by_key(|&source| std::cmp::Reverse(self.nodes[source].depth));
        sources.into_iter().for_each(|source| self.pull(source));
    }

    /// Appends a node whose operands are made, and then whatever that lets free a register.
    fn place(&mut self, first: usize) {
        let mut waiting: SmallVec<[usize; 8]> = SmallVec::from_slice(&[first]);
        while let Some(node) = waiting.pop() {
            if self.nodes[node].is_placed || (node != first && !self.frees_a_register(node)) {
                continue;
            }
            let instruction = self.nodes[node].instruction;
            self.nodes[node].is_placed = true;
            self.order.push(instruction);
            for &operand in &self.function.instructions[instruction].operands {
                self.uses_left[operand] -= 1;
                if let Some(source) = self.node(operand).filter(|_| self.uses_left[operand] == 1) {
                    waiting.extend(self.nodes[source].users.iter().map(|&user| user as usize));
                }
            }
            for user in self.nodes[node].users.clone() {
                self.nodes[user as usize].missing -= 1;
                waiting.push(user as usize);
            }
        }
    }

    /// Whether a pure node could be placed now, and takes no more registers than it frees.
    fn frees_a_register(&self, node: usize) -> bool {
        let data = &self.function.instructions[self.nodes[node].instruction];
        let dies = |&&operand: &&Value| self.uses_left[operand] == 1 && self.function.as_constant(operand).is_none();
        let freed = || data.operands.iter().filter(dies).map(|&operand| self.sizes[operand]).sum::<u32>();
        self.nodes[node].missing == 0 && data.op.is_lanewise() && freed() >= self.sizes[data.result].max(1)
    }
}
