//! Turns regions into jumps, and values into registers.
//!
//! There is no recursion, so each function has fixed registers, above those of all that it calls. Steps keep the
//! program's order, which wave operations rely on.

use abreast_analysis::usage::Summary;
use abreast_ir::{Binary, Function, Id, IdVec, Instruction, Op, Program, Region, Scalar, Span, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::registers::Registers;
use crate::step::{self, Address, Code, Iterations, List, Register, Step, Table, Target};

/// The registers of the constants 0 and 1. Undefined values are 0.
const ZERO: Register = 0;
const ONE: Register = 1;
/// The size of a wave in a kernel that states none.
const DEFAULT_WAVE_SIZE: u32 = 32;

/// How to call a function.
struct Callee {
    start: Target,
    parameters: Vec<Register>,
    results: Vec<Register>,
    end_of_registers: Register,
}

pub fn decode(program: &Program) -> Code {
    let mut code = Code {
        constants: vec![0, 1],
        private_size: program.private_size,
        wave_size: program.module.kernels[0].wave_size.unwrap_or(DEFAULT_WAVE_SIZE),
        ..Code::default()
    };
    let mut constants = FxHashMap::from_iter([(0, ZERO), (1, ONE)]);
    for function in &program.module.functions.items {
        function.walk(function.body, &mut |instruction| {
            for bits in function.operands(instruction).iter().filter_map(|&value| function.as_constant(value)) {
                constants.entry(bits).or_insert_with(|| {
                    code.constants.push(bits);
                    code.constants.len() as Register - 1
                });
            }
        });
    }

    let counts_iterations = Summary::of(program).waves;
    let mut callees: Vec<Callee> = Vec::new();
    for function in &program.module.functions.items {
        let mut first = code.constants.len() as Register;
        function.walk(function.body, &mut |instruction| {
            if let Op::Call(callee) = function.op(instruction) {
                first = first.max(callees[callee.index()].end_of_registers);
            }
        });
        let mut registers = Registers::new(function, first, &constants);
        let parameters = registers.define(function.parameters());
        let results: Vec<Register> = function.result_types.iter().map(|_| registers.take()).collect();
        let start = code.steps.len() as Target;
        let mut decoder = Decoder {
            function,
            callees: &callees,
            results: &results,
            code: &mut code,
            registers,
            span: function.span,
            constructs: IdVec::filled(Construct::default(), function.instructions.len()),
            exits: Vec::new(),
            open_loops: counts_iterations.then(Vec::new),
        };
        decoder.region(function.body, None);
        let end_of_registers = decoder.finish();
        callees.push(Callee { start, parameters, results, end_of_registers });
    }
    let entry = &callees[program.entry.index()];
    (code.entry, code.register_count) = (entry.start, entry.end_of_registers);
    code
}

/// Where a construct's `Continue`s and `Break`s go.
#[derive(Clone, Copy, Default)]
struct Construct {
    start: Target,
    end: Target,
}

struct Decoder<'a> {
    function: &'a Function,
    callees: &'a [Callee],
    results: &'a [Register],
    code: &'a mut Code,
    registers: Registers,
    span: Span,
    constructs: IdVec<Instruction, Construct>,
    /// The jumps that leave constructs, to be aimed once their ends are known.
    exits: Vec<(Target, Instruction)>,
    /// The loops that are open, if their turns are counted.
    open_loops: Option<Vec<Iterations>>,
}

impl Decoder<'_> {
    fn finish(self) -> Register {
        for (jump, label) in self.exits {
            self.code.steps[jump as usize] = Step::Jump(self.constructs[label].end);
        }
        self.registers.end
    }

    fn here(&self) -> Target {
        self.code.steps.len() as Target
    }

    fn emit(&mut self, step: Step) -> Target {
        self.code.steps.push(step);
        self.code.spans.push(self.span);
        self.here() - 1
    }

    /// Emits a step whose place among the loops tells lanes apart.
    fn emit_placed(&mut self, step: Step) {
        let place = self.emit(step);
        self.code.loops_around.extend(self.open_loops.clone().map(|loops| (place, loops)));
    }

    fn list(&mut self, registers: &[Register]) -> List {
        self.code.lists.extend(registers);
        List { start: (self.code.lists.len() - registers.len()) as u32, length: registers.len() as u8 }
    }

    fn registers_of(&self, values: &[Value]) -> Vec<Register> {
        values.iter().map(|&value| self.registers.of(value)).collect()
    }

    /// Moves all at once: a source that is also a target is saved first.
    fn moves(&mut self, to: &[Register], from: &[Register]) {
        let mut moves: Vec<_> = to.iter().copied().zip(from.iter().copied()).filter(|(to, from)| to != from).collect();
        let targets: FxHashSet<Register> = moves.iter().map(|&(to, _)| to).collect();
        let mut saved = Vec::new();
        for (_, from) in moves.iter_mut().filter(|(_, from)| targets.contains(from)) {
            let copy = self.registers.take();
            self.emit(Step::Move(copy, std::mem::replace(from, copy)));
            saved.push(copy);
        }
        moves.into_iter().for_each(|(to, from)| _ = self.emit(Step::Move(to, from)));
        self.registers.give_back(&saved);
    }

    /// `ending` is the construct whose end comes right after this region.
    fn region(&mut self, region: Region, ending: Option<Instruction>) {
        let function = self.function;
        for &instruction in &function.regions[region].instructions {
            self.span = function.instructions[instruction].span;
            let operands = self.registers_of(function.operands(instruction));
            let results = self.registers.define(function.results(instruction));
            if function.op(instruction).is_construct() {
                self.construct(instruction, &operands);
                self.constructs[instruction].end = self.here();
            } else {
                self.instruction(instruction, &operands, &results, ending);
            }
            self.registers.retire(instruction);
        }
    }

    fn construct(&mut self, construct: Instruction, operands: &[Register]) {
        let function = self.function;
        match function.op(construct) {
            Op::Block(region) => self.region(region, Some(construct)),
            Op::If(then, otherwise) => {
                let test = self.emit(Step::Return);
                self.region(then, None);
                self.code.steps[test as usize] = Step::JumpUnless(operands[0], self.here());
                self.region(otherwise, Some(construct));
            }
            Op::Switch(switch) => {
                let (switch, jump) = (&function.switches[switch], self.emit(Step::Return));
                let mut starts = Vec::new();
                for &arm in &switch.arms {
                    starts.push(self.here());
                    self.region(arm, None);
                }
                let mut cases: Vec<_> =
                    switch.cases.iter().map(|&(value, arm)| (value, starts[arm as usize])).collect();
                cases.sort_unstable();
                self.code.steps[jump as usize] = Step::Switch(operands[0], self.code.switches.len() as u32);
                self.code.switches.push(Table { cases, default: starts[switch.default as usize] });
            }
            Op::Loop(region, _) => {
                let mut held = self.registers.define(&function.regions[region].parameters);
                self.moves(&held, operands);
                let counter = self.open_loops.is_some().then(|| self.registers.take());
                let iterations =
                    counter.map(|counter| Iterations { start: self.emit(Step::Move(counter, ZERO)), counter });
                self.constructs[construct].start = self.here();
                if let Some(counter) = counter {
                    self.emit(Step::Binary(step::binary(Binary::Add, Scalar::I64), counter, counter, ONE));
                    held.push(counter);
                }
                self.open_loops.iter_mut().for_each(|loops| loops.extend(iterations));
                self.region(region, Some(construct));
                self.open_loops.as_mut().map(Vec::pop);
                self.registers.give_back(&held);
            }
            _ => unreachable!("it is a construct"),
        }
    }

    /// Not inlined, so that the frames of `region`, which recurses, stay small.
    #[inline(never)]
    fn instruction(
        &mut self,
        instruction: Instruction,
        from: &[Register],
        to: &[Register],
        ending: Option<Instruction>,
    ) {
        let function = self.function;
        let operand = |index: usize| function.ty(function.operands(instruction)[index]).scalar();
        let result = || function.ty(function.result(instruction)).scalar();
        let address = || Address { origin: from[0], offset: from[1] };
        let step = match function.op(instruction) {
            Op::Binary(op) => Step::Binary(step::binary(op, result()), to[0], from[0], from[1]),
            Op::Compare(op) => Step::Binary(step::compare(op, operand(0)), to[0], from[0], from[1]),
            Op::Unary(op) => Step::Unary(op, result(), to[0], from[0]),
            Op::Ternary(op) => Step::Ternary(op, result(), to[0], [from[0], from[1], from[2]]),
            Op::Convert(op) => Step::Convert(op, operand(0), result(), to[0], from[0]),
            Op::Select => Step::Select(to[0], [from[0], from[1], from[2]]),
            Op::Bitcast => Step::Move(to[0], from[0]),
            Op::Argument(place) => Step::Argument(result(), to[0], place),
            Op::Describe(property) => Step::Describe(property, to[0], from[0]),
            Op::WorkItem(question, dimension) => Step::WorkItem(question, dimension, result(), to[0]),
            Op::Read(space, access) => Step::Read {
                space,
                scalar: result(),
                volatile: access.volatile,
                address: address(),
                results: self.list(to),
            },
            Op::Write(space, _) => {
                Step::Write { space, scalar: operand(2), address: address(), values: self.list(&from[2..]) }
            }
            Op::Atomic(op, space) => {
                let registers = self.list(&[to, &from[2..]].concat());
                Step::Atomic { op, space, scalar: result(), address: address(), registers }
            }
            // This way the code for lanes that disagree is compared with unoptimised code.
            Op::Agrees => Step::Move(to[0], ZERO),
            Op::Fence(_) => Step::Fence,
            Op::Barrier(_) => Step::Barrier,
            Op::Wave(op) => {
                let [value, lane] = [0, 1].map(|index| from.get(index).copied().unwrap_or(ZERO));
                return self.emit_placed(Step::Wave(op, to[0], value, lane));
            }
            Op::Call(callee) => {
                let callee = &self.callees[callee.index()];
                self.moves(&callee.parameters, from);
                self.emit_placed(Step::Call(callee.start));
                return self.moves(to, &callee.results);
            }
            Op::Break(label) => {
                self.moves(&self.registers_of(function.results(label)), from);
                if ending == Some(label) {
                    return;
                }
                self.exits.push((self.here(), label));
                Step::Return
            }
            Op::Continue(label) => {
                let Op::Loop(region, _) = function.op(label) else { unreachable!("only a loop continues") };
                self.moves(&self.registers_of(&function.regions[region].parameters), from);
                Step::Jump(self.constructs[label].start)
            }
            Op::Return | Op::Unreachable => {
                self.moves(self.results, from);
                Step::Return
            }
            op => unreachable!("the flat form lacks {op:?}"),
        };
        self.emit(step);
    }
}
