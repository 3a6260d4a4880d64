//! Inlines the calls that a back end cannot make: in a shader most, and in a kernel those in which a work-item may
//! have to let others run, because they reach a convergent operation or a loop that polls.
//!
//! It copies and does nothing else, so unoptimised code owes nothing to the simplifier that it is the judge of. Only
//! the functions that remain are filled in, from the top down, which keeps a long chain of calls linear.

use std::fmt;

use abreast_analysis::calls::CallGraph;
use abreast_ir::{
    Definition, Function, FunctionId, Id, IdVec, Instruction, Linkage, Module, Op, Region, Span, SwitchData, Value,
};
use rustc_hash::FxHashMap;

use crate::edit::{NO_VALUE, empty_copy, types_of};
use crate::prune::sort_and_prune;
use crate::{Form, shader_inlining};

/// The most instructions that a function may have once all that must be is inlined into it.
const SIZE_LIMIT: u64 = 8_000_000;

/// The most that a kernel may have for all its calls to be inlined as a precaution.
const POLLING_SIZE_LIMIT: u64 = 100_000;

/// A function that would be too large with the calls inlined that have to be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TooLarge {
    /// Its name.
    pub function: String,
    /// Its declaration.
    pub span: Span,
}

impl fmt::Display for TooLarge {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "`{}` would have more than {SIZE_LIMIT} instructions with its calls inlined, as those must be that \
             reach a barrier, a wave operation or a loop that polls, or that keep resources in variables",
            self.function
        )
    }
}

impl std::error::Error for TooLarge {}

/// Does the least that back ends need, and nothing that changes an operation. It also drops the functions that no root
/// reaches, and leaves each of the others after its callees.
pub fn inline_required(module: &mut Module, form: Form) -> Result<(), TooLarge> {
    sort_and_prune(module);
    let calls = CallGraph::of(module);
    let chosen = (form == Form::Shader).then(|| shader_inlining::inlined(module, &calls));
    inline(module, &calls, |callee| {
        chosen.as_ref().map_or(calls[callee].is_convergent || calls[callee].polls_in_loop, |chosen| chosen[callee])
    })
}

/// Inlines every call of a kernel that polls in a loop, unless it would grow huge. In such a loop NVIDIA's assembler lets
/// lanes overtake each other, and later calls may then get the wrong arguments.
pub fn inline_beside_polls(module: &mut Module) -> Result<(), TooLarge> {
    sort_and_prune(module);
    let (calls, mut sizes) = (CallGraph::of(module), IdVec::<FunctionId, u64>::default());
    for id in module.functions.ids() {
        let size = calls
            .callees(id)
            .iter()
            .fold(u64::from(calls[id].size), |size, &callee| size.saturating_add(sizes[callee]));
        sizes.push(size);
    }
    let entry = module.kernels[0].function;
    inline(module, &calls, |_| calls[entry].polls_in_loop && sizes[entry] <= POLLING_SIZE_LIMIT)
}

fn inline(module: &mut Module, calls: &CallGraph, is_chosen: impl Fn(FunctionId) -> bool) -> Result<(), TooLarge> {
    let is_required = |callee: FunctionId| module.functions[callee].linkage != Linkage::Import && is_chosen(callee);
    if !module.functions.ids().any(|id| calls[id].sites > 0 && is_required(id)) {
        return Ok(());
    }
    let mut sizes: IdVec<FunctionId, u64> = IdVec::default();
    let mut expanded = Vec::new();
    for (id, function) in module.functions.iter() {
        let own = u64::from(calls[id].size);
        let inlined = calls.callees(id).iter().filter(|&&callee| is_required(callee));
        let size = inlined.fold(own, |size, &callee| size.saturating_add(sizes[callee]));
        sizes.push(size);
        if size > own && (calls[id].is_root || !is_required(id)) {
            if size > SIZE_LIMIT {
                return Err(TooLarge { function: function.name.clone(), span: function.span });
            }
            let mut copier =
                Copier { functions: &module.functions, is_required: &is_required, out: empty_copy(function) };
            let (body, parameters) = (copier.out.body, copier.out.parameters().to_vec());
            copier.region(&mut Frame::new(function, &parameters), function.body, body);
            expanded.push((id, copier.out));
        }
    }
    for (id, function) in expanded {
        module.functions[id] = function;
    }
    sort_and_prune(module);
    Ok(())
}

struct Frame<'a> {
    source: &'a Function,
    values: Vec<Value>,
    labels: FxHashMap<Instruction, Instruction>,
    /// The block that returns leave, if this is a callee that needs one.
    exit: Option<Instruction>,
}

impl<'a> Frame<'a> {
    fn new(source: &'a Function, arguments: &[Value]) -> Self {
        let mut frame =
            Self { source, values: vec![NO_VALUE; source.value_count()], labels: FxHashMap::default(), exit: None };
        frame.bind(source.parameters(), arguments);
        frame
    }

    fn bind(&mut self, old: &[Value], new: &[Value]) {
        old.iter().zip(new).for_each(|(old, &new)| self.values[old.index()] = new);
    }
}

struct Copier<'a> {
    functions: &'a IdVec<FunctionId, Function>,
    is_required: &'a dyn Fn(FunctionId) -> bool,
    out: Function,
}

impl Copier<'_> {
    fn operands(&mut self, frame: &mut Frame, instruction: Instruction) -> Vec<Value> {
        let source = frame.source;
        let copy = |&value: &Value| {
            if frame.values[value.index()] == NO_VALUE {
                let definition = match source.definition(value) {
                    Definition::Slot(slot) => Definition::Slot(self.out.slots.push(source.slots[slot].clone())),
                    other => other,
                };
                frame.values[value.index()] = self.out.intern(source.ty(value), definition);
            }
            frame.values[value.index()]
        };
        source.operands(instruction).iter().map(copy).collect()
    }

    fn region(&mut self, frame: &mut Frame, from: Region, to: Region) {
        frame.source.regions[from]
            .instructions
            .iter()
            .for_each(|&instruction| self.instruction(frame, instruction, to));
    }

    fn nested(&mut self, frame: &mut Frame, from: Region) -> Region {
        let to = self.out.new_region();
        for &parameter in &frame.source.regions[from].parameters {
            frame.values[parameter.index()] = self.out.add_parameter(to, frame.source.ty(parameter));
        }
        self.region(frame, from, to);
        to
    }

    fn instruction(&mut self, frame: &mut Frame, instruction: Instruction, to: Region) {
        let source = frame.source;
        let (data, results) = (&source.instructions[instruction], source.results(instruction));
        let operands = self.operands(frame, instruction);
        if let Op::Call(callee) = data.op
            && (self.is_required)(callee)
        {
            return frame.bind(results, &self.inline(&self.functions[callee], &operands, data.span, to));
        }
        let copy = self.out.new_instruction(data.op, &operands, &types_of(source, results), data.span);
        self.out.regions[to].instructions.push(copy);
        frame.bind(results, self.out.results(copy));
        if data.op.is_construct() {
            frame.labels.insert(instruction, copy);
        }
        self.out.instructions[copy].op = match data.op {
            Op::Block(body) => Op::Block(self.nested(frame, body)),
            Op::Loop(body, unroll) => Op::Loop(self.nested(frame, body), unroll),
            Op::If(then, otherwise) => Op::If(self.nested(frame, then), self.nested(frame, otherwise)),
            Op::Switch(switch) => {
                let SwitchData { arms, cases, default } = &source.switches[switch];
                let arms = arms.iter().map(|&arm| self.nested(frame, arm)).collect();
                Op::Switch(self.out.switches.push(SwitchData { arms, cases: cases.clone(), default: *default }))
            }
            Op::Break(label) => Op::Break(frame.labels[&label]),
            Op::Continue(label) => Op::Continue(frame.labels[&label]),
            Op::Return => frame.exit.map_or(Op::Return, Op::Break),
            op => op,
        };
    }

    /// Appends a callee's body to a region, and gives its results.
    fn inline(&mut self, callee: &Function, arguments: &[Value], span: Span, to: Region) -> Vec<Value> {
        let mut frame = Frame::new(callee, arguments);
        let mut returns = 0;
        callee.walk(callee.body, &mut |instruction| returns += u32::from(callee.op(instruction) == Op::Return));
        if let [body @ .., last] = &callee.regions[callee.body].instructions[..]
            && (returns, callee.op(*last)) == (1, Op::Return)
        {
            body.iter().for_each(|&instruction| self.instruction(&mut frame, instruction, to));
            return self.operands(&mut frame, *last);
        }
        let body = self.out.new_region();
        let block = self.out.new_instruction(Op::Block(body), &[], &callee.result_types, span);
        self.out.regions[to].instructions.push(block);
        frame.exit = Some(block);
        self.region(&mut frame, callee.body, body);
        self.out.results(block).to_vec()
    }
}
