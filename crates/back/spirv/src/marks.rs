//! Spreads what the source says about single values over a function: `precise` back to all that leads to a value, and
//! `NonUniformResourceIndex` on to all that is computed from one. Also finds the operations that may be relaxed.
//!
//! A variable in memory counts as one value, which each store flows into. Marks are followed within a function only:
//! in a module that has calls and such a mark, all that may cross a call has it.

use abreast_ir::shader::{Mark, ShaderOp};
use abreast_ir::{Definition, Effect, Function, Instruction, Op, Space, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::survey::Survey;

/// The values of a function that SPIR-V says something about.
#[derive(Default)]
pub struct Marks {
    /// Those whose arithmetic may not be fused.
    pub precise: FxHashSet<Value>,
    /// Those that may differ within a wave.
    pub non_uniform: FxHashSet<Value>,
    /// Those that may be computed with 16 bits.
    pub relaxed: FxHashSet<Value>,
}

impl Marks {
    pub fn of(function: &Function, survey: &Survey) -> Self {
        let mut marks = Self::default();
        if survey.precise {
            marks.precise = precise(function, survey.calls);
        }
        if survey.non_uniform {
            marks.non_uniform = non_uniform(function, survey.calls);
        }
        if survey.relaxed {
            marks.relaxed = relaxed(function);
        }
        marks
    }
}

fn precise(function: &Function, has_calls: bool) -> FxHashSet<Value> {
    let (mut seeds, mut sources) = (Vec::new(), Edges::default());
    function.walk(function.body, &mut |instruction| {
        let op = function.op(instruction);
        let may_cross = matches!(op, Op::Call(_) | Op::Return | Op::Store(_) | Op::Copy { .. });
        if op == Op::Shader(ShaderOp::Precise) || (has_calls && may_cross) {
            seeds.extend(function.operands(instruction));
        }
        flows(function, instruction, &mut |from, to| sources.entry(to).or_default().push(from));
    });
    reach(seeds, &sources)
}

fn non_uniform(function: &Function, has_calls: bool) -> FxHashSet<Value> {
    let (mut seeds, mut targets) = (function.parameters().to_vec(), Edges::default());
    function.walk(function.body, &mut |instruction| {
        let (op, operands) = (function.op(instruction), function.operands(instruction));
        let may_cross = match op {
            Op::Load(_) => function.ty(operands[0]) == Type::Pointer(Space::Private),
            _ => matches!(op, Op::Call(_)),
        };
        if op == Op::Shader(ShaderOp::NonUniform) || (has_calls && may_cross) {
            seeds.extend(function.results(instruction));
        }
        // The mark stops at a texel, as in DXC, and at an operation across the wave, which may undo it.
        let stops = matches!(op, Op::Wave(_) | Op::Shader(_)) && op.effect() != Effect::Pure;
        if !stops {
            flows(function, instruction, &mut |from, to| targets.entry(from).or_default().push(to));
        }
    });
    reach(seeds, &targets)
}

fn relaxed(function: &Function) -> FxHashSet<Value> {
    let (mut marked, mut used_otherwise) = (FxHashSet::default(), FxHashSet::<Value>::default());
    function.walk(function.body, &mut |instruction| match function.op(instruction) {
        Op::Shader(ShaderOp::Mark(Mark::Relaxed)) => marked.extend(function.operands(instruction)),
        Op::Shader(ShaderOp::Note { .. } | ShaderOp::Observe) => {}
        _ => used_otherwise.extend(function.operands(instruction)),
    });
    // Arithmetic of the source has marks between its steps. Without one, an operand is a step that a pass has made,
    // which may need all 32 bits.
    let is_step = |value: &Value| matches!(function.as_result(*value), Some((Op::Binary(_), _)));
    let follows_step =
        |value| matches!(function.as_result(value), Some((Op::Binary(_), both)) if both.iter().any(is_step));
    marked.retain(|&value| !used_otherwise.contains(&value) && !follows_step(value));
    marked
}

type Edges = FxHashMap<Value, Vec<Value>>;

fn reach(mut work: Vec<Value>, edges: &Edges) -> FxHashSet<Value> {
    let mut reached = FxHashSet::default();
    while let Some(value) = work.pop() {
        if reached.insert(value) {
            work.extend(edges.get(&value).into_iter().flatten());
        }
    }
    reached
}

/// Calls `flow` with each value that an instruction reads, and each that it thereby decides.
fn flows(function: &Function, instruction: Instruction, flow: &mut impl FnMut(Value, Value)) {
    let operands = function.operands(instruction);
    let label = if let Op::Continue(label) = function.op(instruction) { label } else { instruction };
    let receivers = match function.op(label) {
        Op::Break(label) => function.results(label),
        Op::Loop(region, _) => &function.regions[region].parameters,
        Op::Store(_) | Op::Copy { .. } => {
            if let Some(variable) = variable_at(function, operands[0]) {
                operands.iter().for_each(|&operand| flow(operand, variable));
            }
            return;
        }
        _ => {
            let results = function.results(instruction);
            return operands.iter().for_each(|&operand| results.iter().for_each(|&result| flow(operand, result)));
        }
    };
    operands.iter().zip(receivers).for_each(|(&operand, &receiver)| flow(operand, receiver));
}

/// The address of the variable that a pointer points into, unless that is a buffer.
fn variable_at(function: &Function, mut pointer: Value) -> Option<Value> {
    while let Some((Op::Field { .. } | Op::Element { .. } | Op::Offset, operands)) = function.as_result(pointer) {
        pointer = operands[0];
    }
    let is_interface = matches!(function.as_result(pointer), Some((Op::Shader(ShaderOp::Variable(_)), _)));
    (is_interface || !matches!(function.definition(pointer), Definition::Result(_))).then_some(pointer)
}
