//! Emits the gang code of each function instance that the kernel reaches.

mod access;
mod atomic;
mod call;
mod control;
mod entry;
mod narrow;
mod offsets;
mod private;
mod value;
mod wave;
mod window;

use std::borrow::Cow;

use abreast_ir::{self as ir, IdVec, Instruction, Op, Program, Region, Specialization};

use self::call::{Callees, Entrance};
use self::control::Flow;
use crate::analysis::shape::{Analysis, Facts, Instance};
use crate::check::Check;
use crate::code::{self, Code, Exit, Function, Value};
use crate::context::Layout;
use crate::emit::Emitter;
use crate::flatten::flatten_bundles;
use crate::schedule::schedule;
use crate::sweep::sweep;
use crate::{Plan, Target, waterfall};

/// Vectorises a program that is specialised for a launch.
pub fn vectorize(program: &Program, launch: &Specialization, target: Target, plan: Plan) -> Code {
    let mut functions: Vec<Cow<'_, ir::Function>> = program.module.functions.items.iter().map(Cow::Borrowed).collect();
    for function in functions.iter_mut().filter(|function| plan.width > 1 && waterfall::has_large_switch(function)) {
        let body = function.body;
        waterfall::rewrite(function.to_mut(), body);
    }
    let mut analysis =
        Analysis::new(&functions.iter().map(AsRef::as_ref).collect::<Vec<&ir::Function>>(), plan, launch.global_size);
    let entry = analysis.instance(program.entry, Vec::new());

    let layout = Layout::new(program, &plan);
    let mut shared = Shared { callees: Callees::new(entry), checks: Vec::new(), context_size: layout.transfer };
    let mut finished: Vec<(u32, Function)> = Vec::new();
    // An instance is newer than all that it calls, so each is emitted once all its calls are known.
    for index in (0..=entry).rev() {
        let Some((number, entrance)) = shared.callees.get(index) else { continue };
        let instance = &analysis.instances[index];
        let facts = &*analysis.facts[instance.function];
        let mut emit = Emitter::new(&facts.function.name, target, plan.width, layout);
        let mask = emit.all_lanes();
        let mut gang = Gang {
            program,
            launch,
            plan,
            analysis: &analysis,
            function: facts.function,
            facts,
            instance,
            shared: &mut shared,
            emit,
            values: IdVec::filled(None, facts.function.value_count()),
            mask,
            flow: Flow::new(entrance != Entrance::Diverged, index == entry),
            position: None,
            unchanging: Vec::new(),
            span: ir::Span::default(),
        };
        if index == entry {
            gang.task()
        } else {
            gang.callee(entrance)
        }
        if gang.emit.reachable {
            gang.emit.exit(Exit::Return);
        }
        sweep(&mut gang.emit.function);
        if flatten_bundles(&mut gang.emit.function, plan.width, &layout) {
            sweep(&mut gang.emit.function);
        }
        if plan.width > 1 {
            schedule(&mut gang.emit.function, target, plan.width, &gang.unchanging);
        }
        finished.push((number, gang.emit.function));
    }
    finished.sort_by_key(|(number, _)| *number);
    let functions = finished.into_iter().map(|(_, function)| function).collect();
    Code { target, plan, functions, checks: shared.checks, layout, context_size: shared.context_size }
}

/// What the functions of one kernel add to together.
struct Shared {
    callees: Callees,
    checks: Vec<Check>,
    context_size: u32,
}

/// The state of vectorising one instance.
struct Gang<'a> {
    program: &'a Program,
    launch: &'a Specialization,
    plan: Plan,
    analysis: &'a Analysis<'a>,
    function: &'a ir::Function,
    facts: &'a Facts<'a>,
    instance: &'a Instance,
    shared: &'a mut Shared,
    emit: Emitter,
    /// What the gang holds of each value: the scalar part of its shape, or else its vector or mask.
    values: IdVec<ir::Value, Option<Value>>,
    /// The active lanes. Only pure operations run when there are none.
    mask: Value,
    flow: Flow,
    /// Where in the task the gang is, if this is the entry.
    position: Option<[Value; 2]>,
    /// The values that hold the start of a buffer that nothing writes.
    unchanging: Vec<Value>,
    span: ir::Span,
}

impl AsMut<Emitter> for Gang<'_> {
    fn as_mut(&mut self) -> &mut Emitter {
        &mut self.emit
    }
}

impl Gang<'_> {
    fn region(&mut self, region: Region) {
        for &instruction in &self.function.regions[region].instructions {
            if !self.emit.reachable {
                return;
            }
            self.instruction(instruction);
        }
    }

    fn instruction(&mut self, instruction: Instruction) {
        let function = self.function;
        let (op, operands) = (function.op(instruction), function.operands(instruction));
        self.span = function.instructions[instruction].span;
        let value = match op {
            _ if op.is_construct() => return self.construct(instruction),
            _ if op.is_terminator() => return self.terminator(op, operands),
            Op::Call(_) => return self.call(instruction),
            Op::Read(space, access) => return self.read(space, access, operands, function.results(instruction)),
            Op::Write(space, access) => return self.write(space, access, operands),
            Op::Barrier(_) if self.plan.gangs_per_group() > 1 => return self.emit.effect(code::Op::Yield, &[]),
            Op::Fence(fence) if fence.global => return self.emit.effect(code::Op::Fence, &[]),
            // A group runs on one thread, and the lanes of a gang in step.
            Op::Barrier(_) | Op::Fence(_) => return,
            Op::Atomic(op, space) => self.atomic(op, space, operands),
            Op::WorkItem(query, dimension) => self.work_item(query, dimension, function.result(instruction)),
            Op::Wave(op) => self.wave(op, operands, function.result(instruction)),
            Op::Agrees => self.agrees(operands[0]),
            Op::Describe(property) => self.describe(property, operands[0], function.result(instruction)),
            Op::Argument(offset) => {
                let address = self.emit.in_context(self.emit.layout.arguments + offset);
                self.emit.fetch(address, self.scalar(function.result(instruction)))
            }
            _ => self.operation(op, operands, function.result(instruction)),
        };
        self.define(function.result(instruction), value);
    }
}
