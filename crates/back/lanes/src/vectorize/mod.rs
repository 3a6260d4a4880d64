//! Emits the gang code of each function instance that the kernel reaches.

mod access;
mod atomic;
mod call;
mod control;
mod edge;
mod entry;
mod lookup;
mod narrow;
mod offsets;
mod packed;
mod prefetch;
mod private;
mod remarks;
mod switching;
mod table;
mod value;
mod wave;
mod window;

use abreast_analysis::waiting;
use abreast_ir::{self as ir, Costs, IdVec, Instruction, Op, Program, Region, Remarks, Specialization};

use self::call::{Callee, Callees, Entrance};
use self::control::Flow;
use self::packed::PackedReads;
use crate::Plan;
use crate::check::Check;
use crate::code::{self, Code, Exit, Function, Value};
use crate::context::Layout;
use crate::emit::Emitter;
use crate::instances::{Analysis, Facts, Instance};

/// The most instructions in a function whose ranges are worth several walks. In a larger one the checks that they
/// would remove seldom matter, and the time would.
const RANGE_EFFORT: usize = 2000;

/// Vectorises a program that is specialised for a launch. The code must then be swept.
pub fn vectorize(
    program: &Program,
    launch: &Specialization,
    costs: &'static Costs,
    plan: Plan,
    remarks: &mut Remarks,
) -> Code {
    let mut analysis = Analysis::new(&program.module, &plan, launch.global_size, RANGE_EFFORT);
    let entry = analysis.instance(program.entry, Vec::new());
    let waiting = if plan.waits { waiting::of_entry(program) } else { Vec::new() };
    let layout = Layout::new(program, &plan);
    let mut shared = Shared {
        callees: Callees::new(entry),
        checks: Vec::new(),
        context_size: layout.transfer,
        remarks: std::mem::take(remarks),
    };

    let mut finished: Vec<(u32, Function)> = Vec::new();
    // An instance is newer than all that it calls, so each is emitted once all its calls are known.
    for index in (0..=entry).rev() {
        let Some(Callee { number, entrance, loop_depth }) = shared.callees.get(index) else { continue };
        let instance = &analysis.instances[index];
        let facts = &*analysis.facts[instance.function];
        let mut emit = Emitter::new(&facts.function.name, costs, plan.width, layout);
        let mask = emit.all_lanes();
        let mut gang = Gang {
            program,
            launch,
            plan,
            analysis: &analysis,
            function: facts.function,
            facts,
            instance,
            waiting: if index == entry { &waiting } else { &[] },
            shared: &mut shared,
            emit,
            values: IdVec::filled(None, facts.function.value_count()),
            packed_reads: PackedReads::new(facts.function, costs.packed_arithmetic && plan.width > 1),
            mask,
            flow: Flow::new(entrance != Entrance::Diverged, index == entry),
            position: None,
            claimed: None,
            outer_loops: loop_depth,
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
        finished.push((number, gang.emit.function));
    }

    finished.sort_by_key(|(number, _)| *number);
    let functions = finished.into_iter().map(|(_, function)| function).collect();
    *remarks = shared.remarks;
    Code { costs, plan, functions, checks: shared.checks, layout, context_size: shared.context_size }
}

/// What the functions of one kernel add to together.
struct Shared {
    callees: Callees,
    checks: Vec<Check>,
    context_size: u32,
    remarks: Remarks,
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
    /// The loops in which it lets the group's other gangs run.
    waiting: &'a [Instruction],
    shared: &'a mut Shared,
    emit: Emitter,
    /// What the gang holds of each value: the scalar part of its shape, or else its vector or mask.
    values: IdVec<ir::Value, Option<Value>>,
    packed_reads: PackedReads,
    /// The active lanes. Only pure operations run when there are none.
    mask: Value,
    flow: Flow,
    /// Where in the task the gang is, if this is the entry.
    position: Option<[Value; 2]>,
    /// The gang's number in its group, if this is an entry that claims gangs.
    claimed: Option<Value>,
    /// The most loops around a call of this function.
    outer_loops: u32,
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
            let checks_before = self.shared.checks.len();
            self.instruction(instruction);
            if let Op::Read(..) | Op::Write(..) | Op::Atomic(..) = self.function.op(instruction) {
                self.record_check(instruction, checks_before);
            }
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
            Op::Read(_, promise) => return self.read(instruction, promise),
            Op::Write(_, promise) => return self.write(instruction, promise),
            Op::Barrier(_) => return self.barrier(),
            Op::Fence(fence) if fence.global => return self.emit.effect(code::Op::Fence, &[]),
            // A group runs on one thread, and the lanes of a gang in step.
            Op::Fence(_) => return,
            Op::Atomic(op, _) => self.atomic(instruction, op),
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
