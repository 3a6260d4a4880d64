//! Loops: how they nest, their induction variables, and how often they run.

mod counted;
mod stride;
mod trips;

use abreast_ir::{Binary, Definition, Function, Id, IdVec, Instruction, Op, Region, Value};
use rustc_hash::FxHashMap;

pub use self::counted::Counted;
pub use self::trips::Trips;

/// One loop.
#[derive(Clone, Copy, Debug)]
pub struct Loop {
    /// Its instruction.
    pub construct: Instruction,
    /// Its region.
    pub body: Region,
    /// How many loops are around its body, itself included.
    pub depth: u32,
    /// The number of instructions in it.
    pub size: u32,
    /// Whether it holds no other loop.
    pub is_innermost: bool,
    /// The `Continue` that ends its body, if there is no other. All lanes then start each iteration together.
    pub latch: Option<Instruction>,
}

/// A loop's parameter to which each iteration adds the same.
#[derive(Clone, Copy, Debug)]
pub struct Induction {
    /// Its place among the parameters.
    pub position: usize,
    /// The parameter.
    pub parameter: Value,
    /// Its value in the first iteration.
    pub initial: Value,
    /// What is added: a value from before the loop.
    pub step: Value,
}

impl Induction {
    /// The step, if it is a constant.
    pub fn constant_step(&self, function: &Function) -> Option<i64> {
        Some(function.ty(self.step).scalar().signed(function.as_constant(self.step)?))
    }
}

/// The loops of one function.
pub struct Loops {
    /// Each after those that it holds.
    all: Vec<Loop>,
    by_body: FxHashMap<Region, usize>,
    /// For each value, how many loops are around its definition.
    depths: IdVec<Value, u32>,
}

impl Loops {
    /// Looks through a function.
    pub fn of(function: &Function) -> Self {
        let depths = IdVec::filled(0, function.value_count());
        let loops = Self { all: Vec::new(), by_body: FxHashMap::default(), depths };
        let mut walk = Walk { function, loops, continues: FxHashMap::default(), size: 0 };
        walk.region(function.body, 0);
        walk.loops
    }

    /// Every loop, each after those that it holds.
    pub fn all(&self) -> &[Loop] {
        &self.all
    }

    /// The loop that has this body.
    pub fn with_body(&self, body: Region) -> Option<&Loop> {
        Some(&self.all[*self.by_body.get(&body)?])
    }

    /// How many loops are around a value's definition.
    pub fn depth(&self, value: Value) -> u32 {
        self.depths.items.get(value.index()).copied().unwrap_or(0)
    }

    /// Whether a value that a loop can see is defined before it.
    pub fn is_invariant(&self, within: &Loop, value: Value) -> bool {
        self.depth(value) < within.depth
    }

    /// A loop's induction variables.
    pub fn inductions<'a>(&'a self, function: &'a Function, of: &'a Loop) -> impl Iterator<Item = Induction> + 'a {
        let positions = 0..function.regions[of.body].parameters.len();
        positions.filter_map(move |position| self.induction_at(function, of, position))
    }

    /// The induction variable that a value is, if it is one.
    pub fn induction(&self, function: &Function, value: Value) -> Option<Induction> {
        let Definition::Parameter(body) = function.definition(value) else { return None };
        let owner = self.with_body(body)?;
        let position = function.regions[body].parameters.iter().position(|&parameter| parameter == value)?;
        self.induction_at(function, owner, position)
    }

    fn induction_at(&self, function: &Function, owner: &Loop, position: usize) -> Option<Induction> {
        let parameter = function.regions[owner.body].parameters[position];
        let next = function.operands(owner.latch?)[position];
        let step = match function.as_result(next)? {
            (Op::Binary(Binary::Add), &[same, step]) if same == parameter => step,
            (Op::Binary(Binary::Add), &[step, same]) if same == parameter => step,
            _ => return None,
        };
        let initial = function.operands(owner.construct)[position];
        self.is_invariant(owner, step).then_some(Induction { position, parameter, initial, step })
    }
}

/// An `if` in a loop's own region, one of whose arms ends by leaving the loop.
#[derive(Clone, Copy, Debug)]
pub struct ExitTest {
    /// The `if`.
    pub branch: Instruction,
    /// What it tests.
    pub condition: Value,
    /// The truth for which it leaves.
    pub leaves_if: bool,
    /// The arm that leaves.
    pub leaving: Region,
    /// The other arm.
    pub staying: Region,
}

/// A loop's exit tests, in order.
pub fn exit_tests(function: &Function, body: Region) -> impl Iterator<Item = ExitTest> + '_ {
    function.regions[body].instructions.iter().filter_map(|&branch| {
        let Op::If(then, otherwise) = function.op(branch) else { return None };
        let leaves = |arm: Region| match function.regions[arm].instructions.last().map(|&last| function.op(last)) {
            Some(Op::Break(label)) => label != branch,
            last => last == Some(Op::Return),
        };
        let (leaves_if, leaving, staying) =
            if leaves(then) { (true, then, otherwise) } else { (false, otherwise, then) };
        let condition = function.operands(branch)[0];
        leaves(leaving).then_some(ExitTest { branch, condition, leaves_if, leaving, staying })
    })
}

struct Walk<'a> {
    function: &'a Function,
    loops: Loops,
    /// The `Continue`s so far of each open loop.
    continues: FxHashMap<Instruction, u32>,
    /// The instructions so far.
    size: u32,
}

impl Walk<'_> {
    fn region(&mut self, region: Region, depth: u32) {
        let function = self.function;
        for &instruction in &function.regions[region].instructions {
            self.size += 1;
            if depth > 0 {
                self.define(function.results(instruction), depth);
            }
            match function.op(instruction) {
                Op::Loop(body, _) => self.visit_loop(instruction, body, depth + 1),
                Op::Continue(label) => *self.continues.entry(label).or_default() += 1,
                op if op.is_construct() => function.children(instruction).for_each(|arm| self.region(arm, depth)),
                _ => {}
            }
        }
    }

    fn define(&mut self, values: &[Value], depth: u32) {
        for &value in values {
            self.loops.depths[value] = depth;
        }
    }

    fn visit_loop(&mut self, construct: Instruction, body: Region, depth: u32) {
        let function = self.function;
        let (size_before, loops_before) = (self.size, self.loops.all.len());
        self.define(&function.regions[body].parameters, depth);
        self.region(body, depth);

        let has_one_continue = self.continues.remove(&construct) == Some(1);
        let last = function.regions[body].instructions.last().copied();
        let latch = last.filter(|&last| has_one_continue && function.op(last) == Op::Continue(construct));
        let is_innermost = self.loops.all.len() == loops_before;
        self.loops.by_body.insert(body, self.loops.all.len());
        self.loops.all.push(Loop { construct, body, depth, size: self.size - size_before, is_innermost, latch });
    }
}
