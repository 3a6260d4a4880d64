//! The simplifier: copies a function in one pass, and improves each instruction on the way.
//!
//! Operands are final by the time an instruction is copied, so folding, value numbering, load forwarding, inlining and
//! unrolling all feed each other within the pass, and code that turns out to be unreachable is never even read.
//!
//! The instructions of all open regions lie on one stack, and a region takes its own off when it closes. So the stack
//! holds exactly what is visible; a table entry is valid while its instruction is still at its place there; and a
//! construct that turns out to be needless is dissolved by leaving its contents where they are.

mod address;
mod algebra;
mod bits;
mod compare;
mod control;
mod convert;
mod divide;
mod facts;
mod fold;
mod forward;
mod inline;
mod known;
mod loops;
mod sink;
mod spaces;

use std::hash::{Hash, Hasher};

use abreast_ir::{
    Definition, Effect, Function, FunctionId, Global, GlobalId, Id, IdVec, Instruction, Op, Region, Remarks, Span,
    Type, Value,
};
use rustc_hash::{FxHashMap, FxHasher};

use self::control::Label;
use self::forward::Memory;
pub(crate) use self::inline::{Budget, Policy};
use crate::Options;
use crate::edit::{NO_VALUE, empty_copy};
use abreast_analysis::calls::CallGraph;
use abreast_analysis::memory::Aliasing;
use abreast_analysis::range::Range;

/// The entries at which a table of known values starts afresh. A larger one would miss the cache at every look-up, and
/// what it found would have to be held for very long.
const TABLE_LIMIT: usize = 28_000;

/// What the simplifier knows beyond one function.
pub(crate) struct Context<'a> {
    pub options: Options<'a>,
    pub functions: &'a IdVec<FunctionId, Function>,
    pub calls: &'a CallGraph,
    /// For each function, how many times its instructions have at most been copied from callee to caller.
    pub heights: &'a IdVec<FunctionId, u32>,
    pub globals: &'a IdVec<GlobalId, Global>,
    /// The program's constant data, in flat form.
    pub constants: &'a [u8],
    pub aliasing: &'a Aliasing,
    /// Whether a dropped write fails the launch. If not, reading a buffer need not give what was just written there.
    pub writes_succeed: bool,
}

/// A simplified function.
pub(crate) struct Outcome {
    pub function: Function,
    /// Whether another round is likely to find much more.
    pub is_unsettled: bool,
    /// The greatest height of what was inlined, plus one.
    pub height: u32,
}

/// Simplifies a function. `arguments` gives the parameters that are known to be a constant or a global's address.
pub(crate) fn run(
    context: &Context,
    source: &Function,
    arguments: &[Option<Definition>],
    policy: Policy,
    budget: &mut Budget,
    remarks: &mut Remarks,
) -> Outcome {
    let mut out = empty_copy(source);
    out.reserve_like(source);
    let mut frame = Frame::new(source, None);
    for (index, (old, new)) in source.parameters().iter().zip(out.parameters().to_vec()).enumerate() {
        let known = arguments.get(index).copied().flatten();
        frame.values[old.index()] = known.map_or(new, |definition| out.intern(out.ty(new), definition));
    }
    let mut simplifier = Simplifier {
        context,
        out,
        span: source.span,
        stack: Vec::new(),
        numbers: FxHashMap::with_capacity_and_hasher(
            TABLE_LIMIT.min(source.instructions.len() / 2),
            Default::default(),
        ),
        ranges: Vec::new(),
        equals: Vec::new(),
        assumed: Vec::new(),
        labels: Vec::new(),
        memory: Memory::default(),
        operands: Vec::new(),
        policy,
        budget,
        remarks,
        is_hot: false,
        limit: usize::MAX,
        is_unsettled: false,
        height: 0,
    };
    simplifier.function(&mut frame);
    let Simplifier { mut out, stack, is_unsettled, height, .. } = simplifier;
    let body = out.body;
    out.regions[body].instructions = stack;
    Outcome { function: out, is_unsettled, height }
}

/// A function that is being copied: the one being simplified, or a callee being inlined.
struct Frame<'a> {
    source: &'a Function,
    /// What each of its values has become.
    values: Vec<Value>,
    /// For each of its open constructs, an index into the labels. A loop's continues go to the next one.
    labels: Vec<u32>,
    /// The label that its returns become breaks to.
    exit: Option<usize>,
}

impl<'a> Frame<'a> {
    fn new(source: &'a Function, exit: Option<usize>) -> Self {
        Self { source, values: vec![NO_VALUE; source.value_count()], labels: vec![0; source.instructions.len()], exit }
    }

    fn bind(&mut self, old: &[Value], new: &[Value]) {
        for (old, &new) in old.iter().zip(new) {
            self.values[old.index()] = new;
        }
    }
}

struct Simplifier<'a> {
    context: &'a Context<'a>,
    out: Function,
    /// The span that new instructions get.
    span: Span,
    /// The instructions of the open regions.
    stack: Vec<Instruction>,
    /// Places on the stack of pure instructions, by their hashes.
    numbers: FxHashMap<u64, u32>,
    /// What is known of each integer, by value.
    ranges: Vec<Option<Range>>,
    /// The constant that a value is known to equal here, by value.
    equals: Vec<Value>,
    /// The values that have an entry in `equals`, oldest first.
    assumed: Vec<Value>,
    labels: Vec<Label>,
    memory: Memory,
    /// A buffer that is kept to spare an allocation for each instruction.
    operands: Vec<Value>,
    policy: Policy,
    budget: &'a mut Budget,
    remarks: &'a mut Remarks,
    /// Whether all calls here are to be inlined.
    is_hot: bool,
    /// The number of instructions at which an attempt to inline is given up.
    limit: usize,
    is_unsettled: bool,
    height: u32,
}

impl Simplifier<'_> {
    /// Copies a region onto the stack, up to and including a terminator.
    fn region(&mut self, frame: &mut Frame, region: Region) {
        let source = frame.source;
        for &instruction in &source.regions[region].instructions {
            if self.out.instructions.len() > self.limit {
                self.append(Op::Unreachable, &[], &[]);
                return;
            }
            let data = &source.instructions[instruction];
            self.span = data.span;
            let results = match data.op {
                Op::Block(inner) => self.block(frame, instruction, inner),
                Op::If(then, otherwise) => self.branch(frame, instruction, then, otherwise),
                Op::Switch(switch) => self.switch(frame, instruction, switch),
                Op::Loop(body, unroll) => self.repeat(frame, instruction, body, unroll),
                Op::Call(callee) => self.call(frame, instruction, callee),
                op if op.is_terminator() => return self.terminator(frame, instruction),
                _ => {
                    self.plain(frame, instruction);
                    continue;
                }
            };
            match results {
                Some(results) => frame.bind(source.results(instruction), &results),
                None => return,
            }
        }
    }

    /// What a value of the source has become.
    #[inline]
    fn map(&mut self, frame: &mut Frame, value: Value) -> Value {
        match frame.values[value.index()] {
            NO_VALUE => self.import(frame, value),
            new => new,
        }
    }

    /// Copies a value that belongs to no region.
    fn import(&mut self, frame: &mut Frame, value: Value) -> Value {
        let definition = match frame.source.definition(value) {
            Definition::Slot(slot) => Definition::Slot(self.out.slots.push(frame.source.slots[slot].clone())),
            Definition::Result(_) | Definition::Parameter(_) => unreachable!("a value is used before its definition"),
            other => other,
        };
        frame.values[value.index()] = self.out.intern(frame.source.ty(value), definition);
        frame.values[value.index()]
    }

    /// What a value of the source has become, or the constant that it is known to equal here.
    #[inline]
    fn operand(&mut self, frame: &mut Frame, value: Value) -> Value {
        let value = self.map(frame, value);
        self.refine(value)
    }

    fn map_all(&mut self, frame: &mut Frame, values: &[Value]) -> Vec<Value> {
        values.iter().map(|&value| self.map(frame, value)).collect()
    }

    /// Copies an instruction that is no call, construct or terminator.
    fn plain(&mut self, frame: &mut Frame, instruction: Instruction) {
        let source = frame.source;
        let (mut op, results) = (source.op(instruction), source.results(instruction));
        let mut operands = std::mem::take(&mut self.operands);
        operands.clear();
        for &operand in source.operands(instruction) {
            operands.push(self.operand(frame, operand));
        }
        let is_generic = self.name_spaces(&mut op, &mut operands);
        if self.context.options.is_narrow()
            && !self.context.options.checked
            && matches!(op, Op::Read(..) | Op::Write(..))
        {
            let scalars = if results.is_empty() { &source.operands(instruction)[2..] } else { results };
            operands[1] = self.separate_constant(operands[1], scalars.len(), source.ty(scalars[0]));
        }
        match (op, results) {
            (_, &[result]) if op.effect() == Effect::Pure => {
                frame.values[result.index()] = self.pure(op, &operands, source.ty(result));
            }
            (Op::Load(access) | Op::Read(_, access), _) if !access.volatile && !is_generic => {
                self.read(frame, op, &operands, results)
            }
            (Op::Copy { .. }, _) if self.is_undefined(operands[1]) => {}
            (Op::Store(access) | Op::Write(_, access), _) if !access.volatile && !is_generic => {
                self.write(op, &operands)
            }
            _ => {
                let types = crate::edit::types_of(source, results);
                let new = match op.effect() {
                    Effect::Pure => self.number(op, &operands, &types),
                    _ => self.append(op, &operands, &types),
                };
                frame.bind(results, self.out.results(new));
                self.note_changes(new);
            }
        }
        self.operands = operands;
    }

    /// Pushes a new instruction, as it is.
    fn append(&mut self, op: Op, operands: &[Value], results: &[Type]) -> Instruction {
        let instruction = self.out.new_instruction(op, operands, results, self.span);
        self.stack.push(instruction);
        instruction
    }

    /// The value of a pure operation, in the simplest terms that the rules find.
    fn pure(&mut self, op: Op, operands: &[Value], ty: Type) -> Value {
        self.fold(op, operands, ty).unwrap_or_else(|| self.rewrite(op, operands, ty))
    }

    /// The value of a pure operation to which no rule applies.
    fn keep(&mut self, op: Op, operands: &[Value], ty: Type) -> Value {
        let range = self.find_range(op, operands, ty.scalar());
        if let Some(range) = range.filter(|range| range.min == range.max) {
            return self.out.constant(ty, range.min as u64);
        }
        let instruction = self.number(op, operands, &[ty]);
        let value = self.out.result(instruction);
        self.set_range(value, range);
        self.refine(value)
    }

    /// A visible instruction that is this pure one, which is made if there is none.
    fn number(&mut self, op: Op, operands: &[Value], results: &[Type]) -> Instruction {
        let hash = hash(op, operands, results.first().copied());
        self.find(hash, op, operands, results).unwrap_or_else(|| {
            if self.numbers.len() >= TABLE_LIMIT {
                self.numbers.clear();
            }
            self.numbers.insert(hash, self.stack.len() as u32);
            self.append(op, operands, results)
        })
    }

    fn find(&self, hash: u64, op: Op, operands: &[Value], results: &[Type]) -> Option<Instruction> {
        let found = *self.stack.get(*self.numbers.get(&hash)? as usize)?;
        let types = self.out.results(found).iter().map(|&result| self.out.ty(result));
        (self.out.op(found) == op && self.out.operands(found) == operands && types.eq(results.iter().copied()))
            .then_some(found)
    }

    /// Pushes back instructions that a region had taken.
    fn readmit(&mut self, instructions: &[Instruction]) {
        for &instruction in instructions {
            let op = self.out.op(instruction);
            if let (Effect::Pure, &[result]) = (op.effect(), self.out.results(instruction)) {
                let (operands, ty) = (self.out.operands(instruction), self.out.ty(result));
                let hash = hash(op, operands, Some(ty));
                if self.find(hash, op, operands, &[ty]).is_none() {
                    self.numbers.insert(hash, self.stack.len() as u32);
                }
            }
            self.stack.push(instruction);
        }
    }
}

fn hash(op: Op, operands: &[Value], result: Option<Type>) -> u64 {
    let mut hasher = FxHasher::default();
    (op, result).hash(&mut hasher);
    operands.iter().for_each(|operand| hasher.write_u32(operand.0));
    hasher.finish()
}
